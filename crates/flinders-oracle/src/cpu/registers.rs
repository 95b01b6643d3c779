//! The registers of both processors, and their names.

use flinders_console::{Accumulator, EeFloat, Gte};

use super::coprocessor::STATUS;
use super::fpu::Fpu;
use super::vu0::{self, Vu0, from_quad, to_quad};
use super::{Cpu, extend};
use crate::Error;

pub(crate) const V0: usize = 2;
pub(crate) const GP: usize = 28;
pub(crate) const SP: usize = 29;
pub(crate) const RA: usize = 31;

const GENERAL_NAMES: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "s0", "s1", "s2",
    "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
];

#[rustfmt::skip]
const GTE_NAMES: [&str; 64] = [
    "vxy0", "vz0", "vxy1", "vz1", "vxy2", "vz2", "rgbc", "otz", "ir0", "ir1", "ir2", "ir3", "sxy0", "sxy1", "sxy2", "sxyp",
    "sz0", "sz1", "sz2", "sz3", "rgb0", "rgb1", "rgb2", "res1", "mac0", "mac1", "mac2", "mac3", "irgb", "orgb", "lzcs", "lzcr",
    "r11r12", "r13r21", "r22r23", "r31r32", "r33", "trx", "try", "trz", "l11l12", "l13l21", "l22l23", "l31l32", "l33", "rbk",
    "gbk", "bbk", "lr1lr2", "lr3lg1", "lg2lg3", "lb1lb2", "lb3", "rfc", "gfc", "bfc", "ofx", "ofy", "h", "dqa", "dqb", "zsf3",
    "zsf4", "flag",
];

#[derive(Clone)]
pub(crate) struct Registers {
    /// The low halves of the general registers. Any byte indexes it, which spares a bounds check.
    pub(crate) low: [u64; 256],
    high: [u64; 32],
    /// One of each for each multiply pipeline.
    pub(crate) hi: [u64; 2],
    pub(crate) lo: [u64; 2],
    /// In bytes.
    pub(super) shift_amount: u32,
    pub(crate) system: [u32; 32],
    pub(crate) fpu: Fpu,
    pub(super) vu0: Vu0,
    pub(crate) gte: Gte,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Register {
    General(usize),
    Hi,
    Lo,
    ShiftAmount,
    Float(usize),
    Accumulator,
    FloatStatus,
    Vector(usize),
    VectorAccumulator,
    VectorControl(usize),
    Gte(usize),
}

impl Register {
    pub(crate) fn parse(cpu: Cpu, name: &str) -> Result<Self, Error> {
        let plain = name.trim_start_matches('$').to_ascii_lowercase();
        let numbered =
            |prefix: &str, count| plain.strip_prefix(prefix)?.parse().ok().filter(|&number: &usize| number < count);
        let among = |names: &[&str]| names.iter().position(|&known| known == plain);
        let general = among(&GENERAL_NAMES).or_else(|| numbered("r", 32)).or_else(|| numbered("", 32));
        let found = general.map(Self::General).or_else(|| match (plain.as_str(), cpu) {
            ("s8", _) => Some(Self::General(30)),
            ("hi", _) => Some(Self::Hi),
            ("lo", _) => Some(Self::Lo),
            (_, Cpu::R3000) => numbered("gte", 64).or_else(|| among(&GTE_NAMES)).map(Self::Gte),
            ("sa", _) => Some(Self::ShiftAmount),
            ("acc", _) => Some(Self::Accumulator),
            ("fcr31", _) => Some(Self::FloatStatus),
            ("vacc", _) => Some(Self::VectorAccumulator),
            ("status", _) => Some(Self::VectorControl(vu0::STATUS)),
            ("mac", _) => Some(Self::VectorControl(vu0::MAC)),
            ("clip", _) => Some(Self::VectorControl(vu0::CLIP)),
            ("r", _) => Some(Self::VectorControl(vu0::R)),
            ("i", _) => Some(Self::VectorControl(vu0::I)),
            ("q", _) => Some(Self::VectorControl(vu0::Q)),
            _ => (numbered("f", 32).map(Self::Float))
                .or_else(|| numbered("vf", 32).map(Self::Vector))
                .or_else(|| numbered("vi", 32).map(Self::VectorControl)),
        });
        found.ok_or_else(|| Error::Invalid(format!("the {cpu} has no register `{name}`")))
    }

    pub(crate) fn name(self) -> String {
        match self {
            Self::General(number) => GENERAL_NAMES[number].into(),
            Self::Hi => "hi".into(),
            Self::Lo => "lo".into(),
            Self::ShiftAmount => "sa".into(),
            Self::Float(number) => format!("f{number}"),
            Self::Accumulator => "acc".into(),
            Self::FloatStatus => "fcr31".into(),
            Self::Vector(number) => format!("vf{number}"),
            Self::VectorAccumulator => "vacc".into(),
            Self::VectorControl(number) => format!("vi{number}"),
            Self::Gte(number) => GTE_NAMES[number].into(),
        }
    }

    /// In bytes.
    pub(crate) fn size(self, cpu: Cpu) -> usize {
        match self {
            Self::General(_) | Self::Hi | Self::Lo if cpu == Cpu::Ee => 16,
            Self::Vector(_) | Self::VectorAccumulator => 16,
            _ => 4,
        }
    }

    /// All that coprocessor 2 holds, leaving out the GTE's views of other registers.
    pub(crate) fn of_cop2(cpu: Cpu) -> Vec<Self> {
        match cpu {
            Cpu::R3000 => (0..64).filter(|number| ![15, 28, 29, 31].contains(number)).map(Self::Gte).collect(),
            Cpu::Ee => {
                let control = (1..=vu0::Q).map(Self::VectorControl);
                (1..32).map(Self::Vector).chain([Self::VectorAccumulator]).chain(control).collect()
            }
        }
    }
}

fn join([low, high]: [u64; 2]) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

const fn split(quad: u128) -> [u64; 2] {
    [quad as u64, (quad >> 64) as u64]
}

impl Registers {
    pub(crate) fn new(cpu: Cpu) -> Self {
        let mut system = [0; 32];
        // The status and the processor's revision, as a game finds them.
        (system[STATUS], system[15]) = if cpu == Cpu::Ee { (0x7003_0c11, 0x2e20) } else { (0x4000_0401, 2) };
        Self {
            low: [0; 256],
            high: [0; 32],
            hi: [0; 2],
            lo: [0; 2],
            shift_amount: 0,
            system,
            fpu: Fpu::default(),
            vu0: Vu0::default(),
            gte: Gte::default(),
        }
    }

    /// As `clone_from`, but without the spare part of `low`, which is most of the bytes.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        let Self { low, high, hi, lo, shift_amount, system, fpu, vu0, gte } = other;
        self.low[..32].copy_from_slice(&low[..32]);
        (self.high, self.hi, self.lo, self.shift_amount, self.system) = (*high, *hi, *lo, *shift_amount, *system);
        self.fpu.clone_from(fpu);
        self.vu0.clone_from(vu0);
        self.gte.clone_from(gte);
    }

    /// Takes another thread's registers. VU0 and the system coprocessor are shared.
    pub(crate) fn switch_to(&mut self, other: &Self) {
        *self = Self { system: self.system, vu0: self.vu0.clone(), ..other.clone() };
    }

    #[inline(always)]
    pub(super) fn quad(&self, number: usize) -> u128 {
        join([self.low[number % 32], self.high[number % 32]])
    }

    #[inline(always)]
    pub(super) fn set_quad(&mut self, number: usize, quad: u128) {
        if (1..32).contains(&number) {
            [self.low[number], self.high[number]] = split(quad);
        }
    }

    pub(super) fn hi_quad(&self) -> u128 {
        join(self.hi)
    }

    pub(super) fn lo_quad(&self) -> u128 {
        join(self.lo)
    }

    pub(super) const fn set_hi(&mut self, quad: u128) {
        self.hi = split(quad);
    }

    pub(super) const fn set_lo(&mut self, quad: u128) {
        self.lo = split(quad);
    }

    pub(crate) fn get(&self, cpu: Cpu, register: Register) -> u128 {
        let value = match register {
            Register::General(number) => self.quad(number),
            Register::Hi => self.hi_quad(),
            Register::Lo => self.lo_quad(),
            Register::ShiftAmount => self.shift_amount.into(),
            Register::Float(number) => self.fpu.values[number].to_bits().into(),
            Register::Accumulator => self.fpu.accumulator.value().to_bits().into(),
            Register::FloatStatus => self.fpu.status().into(),
            Register::Vector(number) => to_quad(self.vu0.vectors[number]),
            Register::VectorAccumulator => to_quad(self.vu0.accumulator.map(Accumulator::value)),
            Register::VectorControl(number) => self.vu0.control[number].into(),
            Register::Gte(number) => self.gte.read(number as u8).into(),
        };
        if cpu == Cpu::R3000 { (value as u32).into() } else { value }
    }

    pub(crate) fn set(&mut self, cpu: Cpu, register: Register, value: u128) {
        let word = value as u32;
        let value = if cpu == Cpu::R3000 { extend(word).into() } else { value };
        match register {
            Register::General(number) => self.set_quad(number, value),
            Register::Hi => self.set_hi(value),
            Register::Lo => self.set_lo(value),
            Register::ShiftAmount => self.shift_amount = word & 15,
            Register::Float(number) => self.fpu.values[number] = EeFloat::from_bits(word),
            Register::Accumulator => self.fpu.accumulator = EeFloat::from_bits(word).into(),
            Register::FloatStatus => self.fpu.set_status(word),
            Register::Vector(number) => self.vu0.set_vector(number, from_quad(value)),
            Register::VectorAccumulator => self.vu0.accumulator = from_quad(value).map(Accumulator::from),
            // Code cannot write these flags, but a state taken from a console holds them.
            Register::VectorControl(vu0::STATUS) => self.vu0.control[vu0::STATUS] = word & 0xfff,
            Register::VectorControl(vu0::MAC) => self.vu0.control[vu0::MAC] = word & 0xffff,
            Register::VectorControl(number) => self.vu0.set_control(number, word),
            Register::Gte(number) => self.gte.write(number as u8, word),
        }
    }
}
