//! A pass's dataflow as instructions: what is unused is dropped, and the terms of a blur or a search become one instruction.

use wgpu::naga::Span;

use super::gather::WINDOW;
use super::registers::{Bank, Register, Registers};
use super::unchecked::{Routine, Vectors};
use super::{arithmetic, rewrite};
use crate::dataflow::{ALL, Channel, Dataflow, Fold, Id, Node, Op, Step, Uses, Varies, ZERO};
use crate::graph::Pass;

pub struct Tap {
    pub offset: [i32; 2],
    pub weight: u32,
}

/// `R` is a value's id until registers are allotted.
pub struct Instruction<R = Register> {
    pub action: Action,
    /// The result, and then the operands.
    pub registers: [R; 6],
}

impl Instruction<Id> {
    pub fn new(action: Action, result: Id, operands: &[Id]) -> Self {
        let mut registers = [result, ZERO, ZERO, ZERO, ZERO, ZERO];
        registers[1..=operands.len()].copy_from_slice(operands);
        Self { action, registers }
    }

    pub fn result(&self) -> Id {
        self.registers[0]
    }

    pub fn operands(&self) -> &[Id] {
        &self.registers[1..]
    }
}

/// One channel of the plane that a program draws.
#[derive(Clone, Copy)]
pub struct Output<R = Register> {
    pub channel: u8,
    pub register: R,
    /// What it is still to be clamped to, which costs next to nothing while it is stored. The bounds take in 0 to 1.
    pub bounds: Option<[f32; 2]>,
}

/// Most are the [`Node`] or the [`Step`] of the same name.
pub enum Action {
    Constant(u32),
    Uniform(u32),
    Coordinate(u8),
    /// `then(first(a, b, c), c)`, where `then` is [`Op::Copy`] for a single operation.
    Op(Op, Op),
    /// What an `Op` becomes once its registers are known.
    Routine(Routine),
    Near(Channel, [i32; 2]),
    Taps(Channel, Fold, Vec<Tap>),
    Address {
        input: u8,
        axis: u8,
    },
    Gather(Channel),
    /// A gather of which one address is the same down each column, and the other along each row.
    Grid(Channel),
    /// Says whether its addresses are as a grid's.
    Between(Channel, bool),
    /// Two such grids with the same columns, mixed. Its operands are those of the first, the rows of the second, and its share.
    Smooth(Channel),
    /// The items, padded to whole windows, and the index of the last.
    Table(Vec<u32>, u32),
    Derivative(u8),
    /// Holds how many of its operands a lane must be in, and the place of its `End`.
    Guard {
        masks: usize,
        end: usize,
    },
    End,
    /// Holds the step of the stage, and the place in that step's shader.
    Loop(usize, Span),
    /// Holds the place of its `Loop`.
    Repeat(usize),
}

/// Which of an input's pixels a tile may read, along one axis.
#[derive(Default)]
pub struct Footprint {
    /// The least and the greatest fixed offset.
    pub offsets: Option<[i32; 2]>,
    /// Addresses that depend on the lane's place along this axis alone.
    pub addresses: Vec<Register>,
    /// How many pixels past those addresses are read too.
    pub beyond: i32,
    /// Whether some address depends on more than that, so that it may be anywhere.
    pub is_unbounded: bool,
}

pub struct Program {
    /// Runs once for a frame.
    pub prologue: Vec<Instruction>,
    /// The uniform words that the prologue reads.
    pub uniforms: Vec<usize>,
    /// Runs once for each column of tiles, and once for each row of tiles.
    pub lines: [Vec<Instruction>; 2],
    /// Runs for each batch of tiles.
    pub body: Vec<Instruction>,
    /// Each channel of the plane that is read.
    pub outputs: Vec<Output>,
    /// The tiles that the uniform and the varying registers take together.
    pub tiles: usize,
    /// How many registers each column has, and each row.
    pub line_registers: [usize; 2],
    /// For each of [`Pass::reads`], along x and along y.
    pub footprints: Vec<[Footprint; 2]>,
    /// For each of the same, its index among the inputs.
    pub inputs: Vec<usize>,
    /// Indices into [`Pass::reads`]. The result is zero wherever all of those inputs are zero over a tile's footprint.
    pub clear_when: Option<Vec<usize>>,
}

impl Program {
    pub fn new(pass: &Pass, vectors: Vectors) -> Self {
        let Pass { flow, uses, .. } = pass;
        let results: Vec<Id> = pass.results.iter().map(|&(_, id)| id).collect();
        let code = |varies: Varies| {
            Vec::from_iter(
                uses.used()
                    .filter(|&id| flow.varies(id) == varies)
                    .map(|id| instruction(flow, id)),
            )
        };
        let (prologue, lines) = (
            code(Varies::Never),
            [0, 1].map(|axis| code(Varies::Along(axis))),
        );
        let outputs = pass.results.iter().map(|&(channel, register)| Output {
            channel,
            register,
            bounds: None,
        });
        let (mut body, mut outputs) = (schedule(flow, uses), Vec::from_iter(outputs));
        if flow.optimizations.rewrite_code {
            rewrite::rewrite(flow, &mut body, &mut outputs);
        }
        link(&mut body);

        let drawn = Vec::from_iter(outputs.iter().map(|output| output.register));
        let registers = Registers::allot(flow, &prologue, &lines, &body, &drawn);
        let place = |code: Vec<Instruction<Id>>| {
            let placed = code.into_iter().map(|one| {
                let registers = one.registers.map(|id| registers.of(id));
                let action = match one.action {
                    Action::Op(first, then) => {
                        Action::Routine(arithmetic::routine(vectors, first, then, &registers))
                    }
                    other => other,
                };
                Instruction { action, registers }
            });
            placed.collect()
        };
        let output = |Output {
                          channel,
                          register,
                          bounds,
                      }| Output {
            channel,
            register: registers.of(register),
            bounds,
        };
        let uniform = |one: &Instruction<Id>| match one.action {
            Action::Uniform(word) => Some(word as usize),
            _ => None,
        };
        Self {
            uniforms: prologue.iter().filter_map(uniform).collect(),
            prologue: place(prologue),
            lines: lines.map(place),
            body: place(body),
            outputs: outputs.into_iter().map(output).collect(),
            tiles: registers.tiles,
            line_registers: registers.line_registers,
            footprints: pass
                .reads
                .iter()
                .map(|read| footprints(flow, uses, read.index, &registers))
                .collect(),
            inputs: pass.reads.iter().map(|read| read.index.into()).collect(),
            clear_when: fewest_clear_inputs(pass, &results),
        }
    }
}

fn footprints(flow: &Dataflow, uses: &Uses, input: u8, registers: &Registers) -> [Footprint; 2] {
    let mut footprints = <[Footprint; 2]>::default();
    let nodes = uses.used().map(|id| flow.node(id));
    for node in nodes.filter(|node| node.channel().is_some_and(|channel| channel.input == input)) {
        for (axis, footprint) in footprints.iter_mut().enumerate() {
            match node {
                Node::Near(_, offset) | Node::Tap { offset, .. } => {
                    let [least, greatest] = footprint.offsets.unwrap_or([offset[axis]; 2]);
                    footprint.offsets = Some([least.min(offset[axis]), greatest.max(offset[axis])]);
                }
                _ if is_along(flow, node.operands()[axis], axis) => {
                    let address = registers.of(node.operands()[axis]);
                    footprint.beyond |= i32::from(axis == 0 && matches!(node, Node::Between(..)));
                    debug_assert_ne!(address.bank, Bank::Varying);
                    if !footprint.addresses.contains(&address) {
                        footprint.addresses.push(address);
                    }
                }
                _ => footprint.is_unbounded = true,
            }
        }
    }
    footprints
}

/// The fewer inputs need be clear, the more tiles are skipped.
fn fewest_clear_inputs(pass: &Pass, results: &[Id]) -> Option<Vec<usize>> {
    let keeps_clear = |reads: &[usize]| {
        let inputs = reads
            .iter()
            .fold(0, |bits, &read| bits | 1 << pass.reads[read].index);
        pass.flow.keeps_clear(&pass.uses, results, inputs)
    };
    let all: Vec<usize> = (0..pass.reads.len()).collect();
    let mut needed =
        Some(all).filter(|all| pass.flow.optimizations.skip_clear_tiles && keeps_clear(all))?;
    for read in (0..pass.reads.len()).rev() {
        let fewer: Vec<usize> = needed
            .iter()
            .copied()
            .filter(|&other| other != read)
            .collect();
        if keeps_clear(&fewer) {
            needed = fewer;
        }
    }
    Some(needed)
}

pub fn is_along(flow: &Dataflow, id: Id, axis: usize) -> bool {
    [Varies::Never, Varies::Along(axis as u8)].contains(&flow.varies(id))
}

fn instruction(flow: &Dataflow, id: Id) -> Instruction<Id> {
    let node = flow.node(id);
    let action = match node {
        Node::Constant(bits) => Action::Constant(bits),
        Node::Uniform(word) => Action::Uniform(word),
        Node::Coordinate(axis) => Action::Coordinate(axis),
        Node::Op(op, _) => Action::Op(op, Op::Copy),
        Node::Near(channel, offset) => Action::Near(channel, offset),
        Node::Tap {
            channel,
            offset,
            fold,
            weight,
            ..
        } => Action::Taps(channel, fold, vec![Tap { offset, weight }]),
        Node::Address { input, axis, .. } => Action::Address { input, axis },
        Node::Gather(channel, [x, y]) if is_along(flow, x, 0) && is_along(flow, y, 1) => {
            Action::Grid(channel)
        }
        Node::Gather(channel, _) => Action::Gather(channel),
        Node::Between(channel, [x, y, _]) => {
            Action::Between(channel, is_along(flow, x, 0) && is_along(flow, y, 1))
        }
        Node::Table(table, _) => {
            let mut items = flow.tables[table as usize].clone();
            let last = items.len() as u32 - 1;
            items.resize(items.len().next_multiple_of(WINDOW), 0);
            Action::Table(items, last)
        }
        Node::Derivative(axis, _) => Action::Derivative(axis),
        Node::Cell => unreachable!("cells are only assigned"),
    };
    Instruction::new(action, id, node.operands())
}

/// The tap that this one continues, if nothing else uses it, so that both can be one instruction.
fn earlier_tap(flow: &Dataflow, uses: &Uses, id: Id) -> Option<Id> {
    let Node::Tap {
        channel,
        fold,
        so_far,
        ..
    } = flow.node(id)
    else {
        return None;
    };
    let is_alike = matches!(flow.node(so_far), Node::Tap { channel: other, fold: way, .. } if (other, way) == (channel, fold));
    (is_alike && uses.count(so_far) == 1).then_some(so_far)
}

/// The instruction for a value, which for a tap also does all the taps that lead up to it.
fn chained(flow: &Dataflow, uses: &Uses, id: Id) -> Instruction<Id> {
    let chain: Vec<Id> =
        std::iter::successors(Some(id), |&later| earlier_tap(flow, uses, later)).collect();
    let mut whole = instruction(flow, chain[chain.len() - 1]);
    whole.registers[0] = id;
    for &later in chain.iter().rev().skip(1) {
        if let (Action::Taps(.., taps), Node::Tap { offset, weight, .. }) =
            (&mut whole.action, flow.node(later))
        {
            taps.push(Tap { offset, weight });
        }
    }
    whole
}

fn schedule(flow: &Dataflow, uses: &Uses) -> Vec<Instruction<Id>> {
    let mut is_chained = vec![false; flow.nodes.len()];
    for earlier in uses.used().filter_map(|id| earlier_tap(flow, uses, id)) {
        is_chained[earlier as usize] = true;
    }
    let control = |action, mask| Instruction::new(action, ZERO, &[mask]);
    let (mut body, mut are_kept) = (Vec::new(), Vec::new());
    for (place, step) in flow.steps.iter().enumerate() {
        match *step {
            Step::Compute(id) if uses.count(id) == 0 || is_chained[id as usize] => {}
            Step::Compute(id) => body.push(chained(flow, uses, id)),
            Step::Assign(ref all) => body.extend(
                all.iter()
                    .filter(|one| uses.count(one.cell) > 0)
                    .map(|one| {
                        let (op, operands) = match one.mask {
                            ALL => (Op::Copy, [one.value, ZERO, ZERO]),
                            mask => (Op::Select, [mask, one.value, one.cell]),
                        };
                        Instruction::new(Action::Op(op, Op::Copy), one.cell, &operands)
                    }),
            ),
            Step::Guard(mask) => {
                are_kept.push(uses.is_kept(place));
                body.extend(
                    uses.is_kept(place)
                        .then(|| control(Action::Guard { masks: 1, end: 0 }, mask)),
                );
            }
            Step::End => {
                body.extend((are_kept.pop() == Some(true)).then(|| control(Action::End, ZERO)))
            }
            Step::Loop(step, span) => body.push(control(Action::Loop(step, span), ZERO)),
            Step::Repeat(mask) => body.push(control(Action::Repeat(0), mask)),
        }
    }
    body
}

/// Tells each guard where it ends, and the end of each loop where the loop starts.
fn link(body: &mut [Instruction<Id>]) {
    let mut open = Vec::new();
    for place in 0..body.len() {
        match &mut body[place].action {
            Action::Guard { .. } | Action::Loop(..) => open.push(place),
            Action::Repeat(start) => *start = open.pop().expect("a loop is open"),
            Action::End => {
                if let Action::Guard { end, .. } =
                    &mut body[open.pop().expect("a guard is open")].action
                {
                    *end = place;
                }
            }
            _ => {}
        }
    }
}
