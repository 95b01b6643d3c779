//! Skipping the turns of a loop that only waits or counts, with the very result of running them.
//!
//! One turn is stepped to see how much each register and each word written changes by: its stride.
//! A second is stepped with the strides carried through its instructions. If the strides come out as
//! they went in, every later turn does the same, until a comparison of something that moves turns
//! out otherwise.

use super::decode::SINK;
use super::{Blocks, Core, Kind, Op, Pause, Word, decode, extend};
use crate::Cause;

/// In instructions. The libraries' longest waits call a function or two in each turn.
const LONGEST_TURN: usize = 160;

/// A word of memory that the loop writes.
#[derive(Clone, Copy)]
struct Cell {
    /// Canonical.
    address: u32,
    /// At the start of the turn.
    value: u32,
    stride: u32,
}

struct Turn {
    /// By register, with room for the sink.
    strides: [u32; 34],
    cells: Vec<Cell>,
    /// The register of a load that has not landed, and its stride.
    landing: Option<(u8, u32)>,
    /// How many more turns take the same path.
    alike: u64,
    /// The cycle until which the devices that it reads stay as they are.
    steady_until: u64,
}

impl Turn {
    /// Notes that `value` must stay on the same side of 0 as it moves by `stride`.
    fn keep_sign(&mut self, value: i64, stride: i64) {
        let room = match (value.signum(), stride.signum()) {
            (_, 0) => return,
            (0, _) => 0,
            (sign, way) if sign == way => return,
            _ => (value.abs() - 1) / stride.abs(),
        };
        self.alike = self.alike.min(room as u64);
    }

    /// Notes that two numbers must keep their order, and so must not wrap round.
    fn keep_order(&mut self, pair: [(u32, u32); 2], signed: bool) {
        let [(a, a_stride), (b, b_stride)] = pair.map(|(value, stride)| {
            let (value, stride) = (i64::from(if signed { value ^ 1 << 31 } else { value }), i64::from(stride as i32));
            self.keep_sign(value + 1, stride);
            self.keep_sign(value - (1 << 32), stride);
            (value, stride)
        });
        self.keep_sign(a - b, a_stride - b_stride);
    }

    fn cell(&mut self, address: u32) -> Option<&mut Cell> {
        self.cells.iter_mut().find(|cell| cell.address == address & !3)
    }

    /// The stride of what an instruction is about to give, or `None` if the loop cannot be skipped.
    fn follow(&mut self, op: &Op, core: &Core) -> Option<u32> {
        use Kind::*;
        let [s, t] = [op.s, op.t]
            .map(|number| (core.registers.low[usize::from(number)] as u32, self.strides[usize::from(number)]));
        let (address, constant) = (core.memory.map.canonical(s.0.wrapping_add(op.immediate)), (op.immediate, 0));
        match op.kind {
            Nop | Lui | J | Jal | Mfhi | Mflo => {}
            Addiu => return Some(s.1),
            Addu => return Some(s.1.wrapping_add(t.1)),
            Subu => return Some(s.1.wrapping_sub(t.1)),
            Or if op.s == 0 || op.t == 0 => return Some(s.1 | t.1),
            Sll => return Some(t.1 << op.immediate),
            Beq | Bne | Slt | Sltu => self.keep_order([s, t], op.kind != Sltu),
            Slti | Sltiu => self.keep_order([s, constant], op.kind == Slti),
            Blez | Bgtz | Bltz | Bgez => self.keep_order([s, (0, 0)], true),
            Andi | Ori | Xori | Jr | Jalr | Return if s.1 == 0 => {}
            Srl | Sra if t.1 == 0 => {}
            And | Or | Xor | Nor | Sllv | Srlv | Srav if s.1 | t.1 == 0 => {}
            Lb | Lbu | Lh | Lhu | Lw if s.1 == 0 => {
                if core.memory.map.locate(address).is_none() {
                    self.steady_until = self.steady_until.min(core.memory.steady_until(address)?);
                }
                return Some(self.cell(address).map_or(0, |cell| cell.stride))
                    .filter(|&stride| stride == 0 || op.kind == Lw);
            }
            Sb | Sh | Sw if s.1 == 0 => {
                if self.cell(address).is_none() {
                    self.cells.push(Cell {
                        address: address & !3,
                        value: core.memory.peek_word(address & !3)?,
                        stride: 0,
                    });
                }
                let cell = self.cell(address).filter(|cell| op.kind == Sw || cell.stride | t.1 == 0)?;
                cell.stride = t.1;
            }
            _ => return None,
        }
        Some(0)
    }
}

/// How looking for an idle loop ended. The instructions that were stepped have run in any case.
pub(crate) enum Idle {
    /// So many instructions were skipped, which may be none.
    Skipped(u64),
    Paused(Pause),
}

impl Core {
    /// If the processor is in a loop that can be skipped, skips as much of it as the budget allows.
    pub(crate) fn skip_idle_turns(&mut self, blocks: &Blocks) -> Result<Idle, Cause> {
        let mut turn =
            Turn { strides: [0; 34], cells: Vec::new(), landing: None, alike: u64::MAX, steady_until: u64::MAX };
        let (mut earlier, mut length) = (None, 0);
        // The first pass only gets clear of delays.
        for pass in 0..3 {
            let (start, registers, budget) = (self.pipeline.pc, self.general_words(), self.budget);
            loop {
                if self.pipeline.is_settled() && (pass == 0 || self.pipeline.pc == start && self.budget < budget) {
                    break;
                }
                let pc = self.pipeline.pc;
                let word = self.memory.instruction(pc).filter(|_| !blocks.stops_at(pc, &self.memory));
                let Some(op) = word.map(|word| decode(self.cpu, Word(word), pc.wrapping_add(4))) else {
                    return Ok(Idle::Skipped(0));
                };
                let Some(stride) = turn.follow(&op, self).filter(|_| budget - self.budget < LONGEST_TURN as u64) else {
                    return Ok(Idle::Skipped(0));
                };
                if let Some((register, stride)) = turn.landing.take().filter(|&(register, _)| register != op.d) {
                    turn.strides[usize::from(register)] = stride;
                }
                if op.is_delayed_load(self.cpu) {
                    turn.landing = Some((op.d, stride));
                } else if op.d != SINK {
                    turn.strides[usize::from(op.d)] = stride;
                }
                if let Some(pause) = self.step()? {
                    return Ok(Idle::Paused(pause));
                }
            }
            let now = self.general_words();
            let moved: Vec<_> = (now.iter().zip(registers).map(|(now, then)| now.wrapping_sub(then)))
                .chain(
                    turn.cells
                        .iter()
                        .map(|cell| self.memory.peek_word(cell.address).unwrap_or(0).wrapping_sub(cell.value)),
                )
                .collect();
            let carried = turn.strides[..32].iter().copied().chain(turn.cells.iter().map(|cell| cell.stride));
            match pass {
                0 => turn.cells.clear(),
                1 => {
                    turn.strides[..32].copy_from_slice(&moved[..32]);
                    for (cell, &stride) in turn.cells.iter_mut().zip(&moved[32..]) {
                        (cell.value, cell.stride) = (cell.value.wrapping_add(stride), stride);
                    }
                    earlier = Some(moved);
                }
                _ if earlier.as_ref() != Some(&moved) || !carried.eq(moved) => return Ok(Idle::Skipped(0)),
                _ => length = budget - self.budget,
            }
        }
        Ok(Idle::Skipped(self.repeat(&turn, length)))
    }

    fn general_words(&self) -> [u32; 32] {
        std::array::from_fn(|number| self.registers.low[number] as u32)
    }

    fn repeat(&mut self, turn: &Turn, length: u64) -> u64 {
        // Code that rewrites itself takes another path in each turn.
        if turn.cells.iter().any(|cell| self.memory.holds_code(cell.address)) {
            return 0;
        }
        let steady = turn.steady_until.saturating_sub(self.now()) / super::CYCLES_PER_INSTRUCTION;
        let count = turn.alike.min(self.budget.min(steady) / length);
        let moved = |value: u32, stride: u32| value.wrapping_add(stride.wrapping_mul(count as u32));
        for (register, &stride) in self.registers.low.iter_mut().zip(&turn.strides[..32]) {
            *register = extend(moved(*register as u32, stride));
        }
        for cell in &turn.cells {
            self.memory.write_word(cell.address, moved(cell.value.wrapping_add(cell.stride), cell.stride));
        }
        self.budget -= count * length;
        count * length
    }
}
