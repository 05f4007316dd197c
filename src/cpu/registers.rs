//! Gives each value of a program a register, and reuses the registers of values that are no longer needed.

use super::BATCH;
use super::program::{Action, Instruction};
use crate::dataflow::{Dataflow, Id, Varies, ZERO};

/// How a register's tiles are shared among the tiles of a batch. So one form of each instruction serves all four banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    /// One tile for the whole frame.
    Uniform,
    /// One for each tile of the batch.
    Varying,
    /// One for each column of tiles, and one for each row.
    Column,
    Row,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub bank: Bank,
    /// In tiles, from the start of the file or of a line's registers.
    pub start: u32,
}

/// Its tile stays zero, for the operands that an instruction ignores.
const UNUSED: Register = Register {
    bank: Bank::Uniform,
    start: 0,
};

pub struct Registers {
    of_value: Vec<Option<Register>>,
    /// The tiles that the uniform and the varying registers take together.
    pub tiles: usize,
    /// How many registers each column has, and each row.
    pub line_registers: [usize; 2],
}

impl Registers {
    pub fn allot(
        flow: &Dataflow,
        prologue: &[Instruction<Id>],
        lines: &[Vec<Instruction<Id>>; 2],
        body: &[Instruction<Id>],
        results: &[Id],
    ) -> Self {
        let mut registers = Self {
            of_value: vec![None; flow.nodes.len()],
            tiles: 1,
            line_registers: [0; 2],
        };
        registers.of_value[ZERO as usize] = Some(UNUSED);
        // Of the values of the prologue and of a line, only those that later code reads are kept.
        // The rest take varying registers while their own code runs.
        fn read(code: &[Instruction<Id>]) -> impl Iterator<Item = Id> {
            code.iter().flat_map(|one| one.operands().iter().copied())
        }
        let by_lines = lines
            .iter()
            .flat_map(|code| read(code))
            .filter(|&id| flow.varies(id) == Varies::Never);
        for id in read(body).chain(results.iter().copied()).chain(by_lines) {
            let (bank, count) = match flow.varies(id) {
                Varies::Never => (Bank::Uniform, &mut registers.tiles),
                Varies::Along(0) => (Bank::Column, &mut registers.line_registers[0]),
                Varies::Along(_) => (Bank::Row, &mut registers.line_registers[1]),
                Varies::ByPixel => continue,
            };
            registers.of_value[id as usize].get_or_insert_with(|| {
                *count += 1;
                Register {
                    bank,
                    start: *count as u32 - 1,
                }
            });
        }
        let uniforms = registers.tiles;
        for (code, results) in [
            (prologue, &[][..]),
            (&lines[0], &[]),
            (&lines[1], &[]),
            (body, results),
        ] {
            registers.allot_varying(&lifetimes(flow, code, results), code.len(), uniforms);
        }
        registers
    }

    pub fn of(&self, id: Id) -> Register {
        self.of_value[id as usize].unwrap_or(UNUSED)
    }

    /// Gives a varying register, from tile `end` on, to each value that has none.
    fn allot_varying(&mut self, lifetimes: &[([usize; 2], Id)], length: usize, mut end: usize) {
        let (mut free, mut ending, mut now) = (Vec::new(), vec![Vec::new(); length + 2], 0);
        for &([first, last], id) in lifetimes {
            while now < first {
                now += 1;
                free.append(&mut ending[now]);
            }
            self.of_value[id as usize].get_or_insert_with(|| {
                let register = free.pop().unwrap_or_else(|| {
                    end += BATCH;
                    Register {
                        bank: Bank::Varying,
                        start: (end - BATCH) as u32,
                    }
                });
                ending[last.max(first + 1)].push(register);
                register
            });
        }
        self.tiles = self.tiles.max(end);
    }
}

/// The first and the last instruction that each value must live through, in order of the first.
fn lifetimes(flow: &Dataflow, code: &[Instruction<Id>], results: &[Id]) -> Vec<([usize; 2], Id)> {
    let mut spans = vec![[usize::MAX, 0]; flow.nodes.len()];
    let touched = code
        .iter()
        .enumerate()
        .flat_map(|(place, one)| one.registers.map(|id| (place, id)));
    for (place, id) in touched.chain(results.iter().map(|&id| (code.len(), id))) {
        spans[id as usize] = [spans[id as usize][0].min(place), place];
    }
    let is_touched = |&(span, _): &([usize; 2], Id)| span[0] != usize::MAX;
    let mut spans: Vec<_> = spans.into_iter().zip(0..).filter(is_touched).collect();
    // A value that crosses either end of a loop must last through all of the loop.
    for (end, one) in code.iter().enumerate() {
        let Action::Repeat(start) = one.action else {
            continue;
        };
        for ([first, last], _) in &mut spans {
            if (start..=end).contains(first) != (start..=end).contains(last) {
                (*first, *last) = (start.min(*first), (end + 1).min(code.len()).max(*last));
            }
        }
    }
    spans.sort_unstable();
    spans
}
