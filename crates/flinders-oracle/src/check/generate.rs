//! Inputs from a seed: edge values, the code's own constants, and variations on cases that reached new code.

use flinders_console::{CLibrary, Rand};

use super::plan::Limits;
use crate::{Scalar, Value};

const MOST_KEPT: usize = 256;
/// Zero, the ends of the denormals, the least normal, a half, about one, 2^31, and the greatest of `f32` and the PS2.
const FLOAT_EDGES: [u32; 12] = [
    0,
    1,
    0x007f_ffff,
    0x0080_0000,
    0x3f00_0000,
    0x3f7f_ffff,
    0x3f80_0000,
    0x3f80_0001,
    0x4f00_0000,
    0x7f7f_ffff,
    0x7f80_0000,
    0x7fff_ffff,
];

/// The inputs of one call.
#[derive(Clone)]
pub(crate) struct Case {
    /// Which captured call it starts from.
    pub(crate) start: usize,
    /// The [`Value::rank`](crate::Value::rank) of each leaf.
    pub(crate) ranks: Vec<i128>,
}

/// The cases that can start from one state.
pub(crate) struct Space {
    pub(crate) limits: Vec<Limits>,
    /// The ranks that the call had, if it was captured.
    pub(crate) captured: Option<Vec<i128>>,
}

impl AsRef<Self> for Space {
    fn as_ref(&self) -> &Self {
        self
    }
}

pub(crate) struct Generator {
    rand: Rand,
    constants: Vec<u32>,
    /// Cases that reached something new.
    kept: Vec<Case>,
    made: usize,
    timeouts: usize,
    discards: usize,
    /// A recording cannot be shrunk later, so a share of its cases are simple from the start.
    pub(super) makes_simple_cases: bool,
    /// The simplest cases that go each way of each branch. Simple cases are these, and then start from them.
    pub(super) witnesses: Vec<Case>,
    witnesses_given: usize,
    /// The witness whose leaves are each being tried at 1 and at -1, and how many of those tries have been made.
    swept: (usize, usize),
}

impl Generator {
    pub(crate) fn new(seed: u64, constants: Vec<u32>) -> Self {
        Self {
            rand: Rand::new(CLibrary::Newlib, seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)),
            constants,
            kept: Vec::new(),
            made: 0,
            timeouts: 0,
            discards: 0,
            makes_simple_cases: false,
            witnesses: Vec::new(),
            witnesses_given: 0,
            swept: (0, 0),
        }
    }

    pub(crate) fn keep(&mut self, case: &Case) {
        if self.kept.len() < MOST_KEPT {
            self.kept.push(case.clone());
        }
    }

    /// While too many cases run out of instructions, the next are small: the cause is usually a large count.
    pub(crate) fn note_timeout(&mut self) {
        self.timeouts += 1;
    }

    pub(crate) fn note_discard(&mut self) {
        self.discards += 1;
    }

    /// Whether most cases are being discarded. Then more are small, or like those that were kept.
    pub(crate) const fn is_starved(&self) -> bool {
        3 * self.discards > 2 * self.made + 30
    }

    fn below(&mut self, count: usize) -> usize {
        ((self.rand.draw() as u64 * count as u64) >> 31) as usize
    }

    fn bits(&mut self) -> u64 {
        (0..3).fold(0, |bits, _| bits << 31 | self.rand.draw() as u64)
    }

    fn one_of<const N: usize>(&mut self, choices: [i128; N]) -> i128 {
        choices[self.below(N)]
    }

    fn power_of_two(&mut self, kind: Scalar) -> i128 {
        self.one_of([1, -1]) << self.below(8 * kind.size() as usize)
    }

    /// The number itself, or its negation or a neighbour.
    fn near(&mut self, rank: i128) -> i128 {
        self.one_of([rank, rank, rank, -rank]) + self.one_of([0, 0, 1, -1])
    }

    pub(crate) fn next(&mut self, starts: &[impl AsRef<Space>]) -> Case {
        self.made += 1;
        if let Some(ranks) = starts.get(self.made - 1).and_then(|start| start.as_ref().captured.clone()) {
            return Case { start: self.made - 1, ranks };
        }
        if self.makes_simple_cases && self.made > 5 && self.made % 5 < 2 && !self.witnesses.is_empty() {
            return self.simple_case(starts);
        }
        let start = self.below(starts.len());
        let Space { limits: leaves, captured } = starts[start].as_ref();
        let limits = leaves.iter().copied();
        let ranks = match (captured, self.made, self.below(4)) {
            (None, 1..=5, _) => {
                limits.map(|limits| limits.clamp([0, 1, -1, i128::MAX, i128::MIN][self.made - 1])).collect()
            }
            (None, _, 2) if self.is_starved() => {
                let width = 1 + self.below(6) as u32;
                limits
                    .map(|limits| self.within(limits, |generator| generator.sized(limits.kind, width).abs()))
                    .collect()
            }
            (None, _, choice) if (choice > 0 || !self.is_starved()) && self.timeouts > 10 + self.made / 200 => {
                limits.map(|limits| self.within(limits, |generator| generator.sized(limits.kind, 12).abs())).collect()
            }
            (_, _, choice) if !self.kept.is_empty() && (choice == 0 || choice == 1 && self.is_starved()) => {
                let index = self.below(self.kept.len());
                let Case { start, ranks } = self.kept[index].clone();
                return Case { start, ranks: self.vary(&starts[start].as_ref().limits, ranks) };
            }
            (Some(ranks), _, 0..=2) => self.vary(leaves, ranks.clone()),
            // Numbers of one size, as the components of a vector have.
            (_, _, 1) => {
                let width = self.below(33) as u32;
                limits.map(|limits| self.within(limits, |generator| generator.sized(limits.kind, width))).collect()
            }
            _ => limits.fold(Vec::new(), |mut ranks, limits| {
                ranks.push(self.value(limits, &ranks));
                ranks
            }),
        };
        Case { start, ranks }
    }

    /// A witness that has not been given yet, or else one with a leaf changed in its turn, or with a few at random.
    fn simple_case(&mut self, starts: &[impl AsRef<Space>]) -> Case {
        if let Some(witness) = self.witnesses.get(self.witnesses_given) {
            self.witnesses_given += 1;
            return witness.clone();
        }
        if self.made.is_multiple_of(5)
            && let Some(mut case) = self.witnesses.get(self.swept.0).cloned()
        {
            let ((witness, tries), leaves) = (self.swept, &starts[case.start].as_ref().limits);
            self.swept = if tries + 1 < 2 * leaves.len() { (witness, tries + 1) } else { (witness + 1, 0) };
            if let Some(limits) = leaves.get(tries / 2) {
                case.ranks[tries / 2] = limits.clamp(Value::from_f64(limits.kind, [1.0, -1.0][tries % 2]).rank());
            }
            return case;
        }
        let index = self.below(self.witnesses.len());
        let mut case = self.witnesses[index].clone();
        let leaves = &starts[case.start].as_ref().limits;
        // With many leaves, changing few would seldom find the two or three that a fault needs.
        let most = if self.below(2) == 0 { 3 } else { leaves.len().div_ceil(3) };
        let width = self.one_of([1, 1, 2, 7, 0]) as usize;
        for _ in 0..leaves.len().min(1 + self.below(most)) {
            let index = self.below(leaves.len());
            case.ranks[index] = self.simple(leaves[index], width);
        }
        case
    }

    /// A power of two of up to `width` bits, or with no width an edge or a constant of the code.
    fn simple(&mut self, limits: Limits, width: usize) -> i128 {
        if width == 0 {
            let (edge, constant) = (self.edge(limits.kind), self.constant(limits.kind));
            return limits.clamp(self.one_of([edge, constant, limits.least, limits.greatest]));
        }
        let sign = if limits.least >= 0 { 1 } else { self.one_of([1, -1]) };
        limits.clamp(Value::from_f64(limits.kind, (sign << self.below(width)) as f64).rank())
    }

    fn vary(&mut self, leaves: &[Limits], mut ranks: Vec<i128>) -> Vec<i128> {
        for _ in 0..leaves.len().min(1 + self.below(3)) {
            let index = self.below(leaves.len());
            let (limits, old) = (leaves[index], ranks[index]);
            ranks[index] = match self.below(4) {
                0 => self.within(limits, |generator| old + generator.power_of_two(limits.kind)),
                1 => self.within(limits, |generator| generator.constant(limits.kind)),
                _ => self.value(limits, &ranks),
            };
        }
        ranks
    }

    /// What `make` gives, if the limits allow it.
    fn within(&mut self, limits: Limits, make: impl FnOnce(&mut Self) -> i128) -> i128 {
        let rank = make(self);
        if limits.allow(rank) { rank } else { self.uniform(limits) }
    }

    fn value(&mut self, limits: Limits, others: &[i128]) -> i128 {
        let Limits { kind, least, greatest } = limits;
        self.within(limits, |generator| match generator.below(16) {
            0..4 => generator.uniform(limits),
            4 => generator.one_of([least, least + 1, greatest - 1, greatest]),
            5..8 => generator.edge(kind),
            8..10 => generator.constant(kind),
            10 if !others.is_empty() => {
                let other = others[generator.below(others.len())];
                generator.near(other)
            }
            _ => {
                let width = generator.below(8 * kind.size() as usize + 1) as u32;
                generator.sized(kind, width)
            }
        })
    }

    fn uniform(&mut self, limits: Limits) -> i128 {
        let (Limits { kind, least, greatest }, bits) = (limits, self.bits());
        let [low, high] = [least, greatest].map(|rank| Value::from_rank(kind, rank).to_f64());
        if kind.is_float() && (high - low).is_finite() {
            let fraction = (bits >> 11) as f64 / (1u64 << 53) as f64;
            return limits.clamp(Value::from_f64(kind, low + (high - low) * fraction).rank());
        }
        least + ((u128::from(bits) * (greatest - least + 1) as u128) >> 64) as i128
    }

    /// Up to `width` bits; for a float, about 2 to the power of `width` - 12.
    fn sized(&mut self, kind: Scalar, width: u32) -> i128 {
        if kind.is_float() {
            return Value::from_f64(kind, self.bits() as i64 as f64 / (1u128 << (75 - width)) as f64).rank();
        }
        let magnitude = i128::from(self.bits()) >> (64 - width);
        if kind.is_signed() { self.one_of([magnitude, -magnitude]) } else { magnitude }
    }

    fn edge(&mut self, kind: Scalar) -> i128 {
        if kind.is_float() {
            return float_rank(kind, FLOAT_EDGES[self.below(FLOAT_EDGES.len())] | (self.below(2) as u32) << 31);
        }
        let power = if self.below(4) == 0 { 0 } else { self.power_of_two(kind) };
        Value::from_rank(kind, self.near(power)).rank()
    }

    fn constant(&mut self, kind: Scalar) -> i128 {
        let index = self.below(self.constants.len());
        let Some(&constant) = self.constants.get(index) else { return self.edge(kind) };
        let rank = if kind.is_float() { float_rank(kind, constant) } else { (constant as i32).into() };
        Value::from_rank(kind, self.near(rank)).rank()
    }
}

/// Of an `f32`'s bits. Hosts differ in how they widen a NaN, so only finite numbers are widened.
fn float_rank(kind: Scalar, bits: u32) -> i128 {
    let single = Value::new(Scalar::F32, bits.into());
    if single.to_f64().is_finite() { Value::from_f64(kind, single.to_f64()).rank() } else { single.rank() }
}
