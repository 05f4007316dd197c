//! Proves that a pass keeps clear pixels clear, so that tiles with nothing near them need not be run.
//!
//! The proof propagates constants through the dataflow, with every load from some inputs giving zero. A shader that draws
//! fog, or anything else out of nothing, fails the proof and is run everywhere.

use super::flow::{Dataflow, Fold, Id, Node, Step};
use super::op::{Op, TRUE};
use super::tables::item;
use super::uses::Uses;

#[derive(Clone, Copy, PartialEq)]
enum Fact {
    /// A cell that no lane has written.
    Unset,
    Known(u32),
    Unknown,
}

use Fact::{Known, Unknown, Unset};

impl Fact {
    /// What is known of a value that may be either.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Unset, fact) | (fact, Unset) => fact,
            _ if self == other => self,
            _ => Unknown,
        }
    }

    fn is_zero_float(self) -> bool {
        matches!(self, Known(bits) if bits << 1 == 0)
    }
}

struct Proof<'a> {
    flow: &'a Dataflow,
    uses: &'a Uses,
    clear_inputs: u32,
    facts: Vec<Fact>,
}

impl Dataflow {
    /// Whether every one of `results` is zero wherever each input that has a bit in `clear_inputs` loads only zeros.
    pub fn keeps_clear(&self, uses: &Uses, results: &[Id], clear_inputs: u32) -> bool {
        let mut proof = Proof {
            flow: self,
            uses,
            clear_inputs,
            facts: vec![Unset; self.nodes.len()],
        };
        for id in uses
            .used()
            .filter(|&id| self.varies(id) != super::Varies::ByPixel)
        {
            proof.compute(id);
        }
        proof.run(&self.steps);
        results.iter().all(|&id| proof.fact(id) == Known(0))
    }
}

impl Proof<'_> {
    fn fact(&self, id: Id) -> Fact {
        self.facts[id as usize]
    }

    fn run(&mut self, mut steps: &[Step]) {
        while let Some(step) = steps.split_off_first() {
            match step {
                Step::Compute(id) if self.uses.count(*id) > 0 => self.compute(*id),
                Step::Assign(assignments) => {
                    for one in assignments {
                        self.facts[one.cell as usize] = select(
                            self.fact(one.mask),
                            self.fact(one.value),
                            self.fact(one.cell),
                        );
                    }
                }
                Step::Loop(..) => {
                    let mut depth = 1;
                    let is_end = |step: &Step| {
                        depth += i32::from(matches!(step, Step::Loop(..)))
                            - i32::from(matches!(step, Step::Repeat(_)));
                        depth == 0
                    };
                    let end = steps.iter().position(is_end).expect("a loop has an end");
                    self.repeat(&steps[..end]);
                    steps = &steps[end..];
                }
                _ => {}
            }
        }
    }

    /// Runs a loop's body until what is known of its cells holds for every iteration.
    fn repeat(&mut self, body: &[Step]) {
        let assignments = body.iter().filter_map(|step| match step {
            Step::Assign(assignments) => Some(assignments),
            _ => None,
        });
        let cells: Vec<Id> = assignments.flatten().map(|one| one.cell).collect();
        loop {
            let before: Vec<Fact> = cells.iter().map(|&cell| self.fact(cell)).collect();
            self.run(body);
            let mut is_settled = true;
            for (&cell, before) in cells.iter().zip(before) {
                self.facts[cell as usize] = before.or(self.fact(cell));
                is_settled &= self.fact(cell) == before;
            }
            if is_settled {
                return;
            }
        }
    }

    fn compute(&mut self, id: Id) {
        let node = self.flow.node(id);
        let is_clear = node
            .channel()
            .is_some_and(|channel| self.clear_inputs >> channel.input & 1 != 0);
        self.facts[id as usize] = match node {
            Node::Constant(bits) => Known(bits),
            Node::Op(op, operands) => apply(op, operands.map(|id| self.fact(id))),
            Node::Table(table, index) if let Known(index) = self.fact(index) => {
                Known(item(&self.flow.tables[table as usize], index))
            }
            Node::Derivative(_, id) if matches!(self.fact(id), Known(_)) => Known(0),
            Node::Near(..) | Node::Gather(..) | Node::Between(..) if is_clear => Known(0),
            Node::Tap {
                fold,
                weight,
                so_far,
                ..
            } if is_clear => match (fold, self.fact(so_far)) {
                (_, Known(so_far)) => Known(fold.eval(so_far, 0, weight)),
                (Fold::Sum, fact) => fact,
                _ => Unknown,
            },
            _ => Unknown,
        };
    }
}

fn select(condition: Fact, accept: Fact, reject: Fact) -> Fact {
    match condition {
        Known(0) => reject,
        Known(TRUE) => accept,
        _ => accept.or(reject),
    }
}

/// Like constant folding, this takes anything times zero for zero.
fn apply(op: Op, [a, b, c]: [Fact; 3]) -> Fact {
    let has_zero_factor = a.is_zero_float() || b.is_zero_float();
    match (op, a, b, c) {
        (_, Known(a), Known(b), Known(c)) => Known(op.eval(a, b, c)),
        (Op::Select, ..) => select(a, b, c),
        (Op::And | Op::IMul, Known(0), ..) | (Op::And | Op::IMul, _, Known(0), _) => Known(0),
        (Op::Or, Known(TRUE), ..) | (Op::Or, _, Known(TRUE), _) => Known(TRUE),
        (Op::FMul, ..) if has_zero_factor => Known(0),
        (Op::FMulAdd, ..) if has_zero_factor => c,
        (Op::FDiv, ..) if a.is_zero_float() => Known(0),
        (Op::FMix, ..) if c.is_zero_float() || matches!((a, b), (Known(a), Known(b)) if a == b) => {
            a
        }
        _ => Unknown,
    }
}
