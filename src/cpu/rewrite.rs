//! Rewrites a program's body so that fewer instructions run over fewer tiles. No rule changes a bit of the result.
//!
//! Most values are *steady*: one instruction writes them. The rest are cells, and values that a branch updates in place.

use super::arithmetic::has_pair;
use super::program::{Action, Instruction, Output, is_along};
use crate::dataflow::{Dataflow, Id, Node, Op, Varies, ZERO};

type Code = Vec<Instruction<Id>>;

/// The most masks that a guard tests together.
const MOST_MASKS: usize = 3;

pub fn rewrite(flow: &Dataflow, code: &mut Code, outputs: &mut [Output<Id>]) {
    let is_steady = flow.nodes.iter().map(|&node| node != Node::Cell).collect();
    let mut body = Body {
        flow,
        code,
        outputs,
        is_steady,
    };
    body.leave_clamps_to_outputs();
    body.split_guards();
    body.drop_unused();
    body.sink();
    body.merge_in_place();
    body.sink();
    body.join_pairs();
    body.drop_unused();
}

struct Body<'a> {
    flow: &'a Dataflow,
    code: &'a mut Code,
    outputs: &'a mut [Output<Id>],
    is_steady: Vec<bool>,
}

/// A guard or a loop. The first region is the whole body.
#[derive(Clone, Copy, Default)]
struct Region {
    parent: usize,
    depth: usize,
    /// The innermost loop that it is or lies in, or 0.
    within_loop: usize,
    start: usize,
    end: usize,
}

impl Body<'_> {
    /// The operands of the node that made a value, if that is this operation on steady values.
    fn operands_of(&self, id: Id, wanted: Op) -> Option<[Id; 3]> {
        match self.flow.node(id) {
            Node::Op(op, operands)
                if op == wanted && self.varies(id) && self.are_steady(&operands) =>
            {
                Some(operands)
            }
            _ => None,
        }
    }

    fn varies(&self, id: Id) -> bool {
        self.flow.varies(id) == Varies::ByPixel
    }

    fn are_steady(&self, ids: &[Id]) -> bool {
        ids.iter().all(|&id| self.is_steady[id as usize])
    }

    /// The regions, and the one that each instruction lies in. The start of a region lies outside it.
    fn regions(&self) -> (Vec<Region>, Vec<usize>) {
        let (mut regions, mut current) = (vec![Region::default()], 0);
        let mut region_of = Vec::new();
        for (place, one) in self.code.iter().enumerate() {
            region_of.push(current);
            match one.action {
                Action::Guard { .. } | Action::Loop(..) => {
                    let is_loop = matches!(one.action, Action::Loop(..));
                    regions.push(Region {
                        parent: current,
                        depth: regions[current].depth + 1,
                        within_loop: if is_loop {
                            regions.len()
                        } else {
                            regions[current].within_loop
                        },
                        start: place,
                        end: place,
                    });
                    current = regions.len() - 1;
                }
                Action::End | Action::Repeat(_) => {
                    regions[current].end = place;
                    current = regions[current].parent;
                }
                _ => {}
            }
        }
        (regions, region_of)
    }

    /// For each value, the places that read it. An output is read at the place after the last.
    fn readers(&self) -> Vec<Vec<usize>> {
        let mut readers = vec![Vec::new(); self.flow.nodes.len()];
        for (place, one) in self.code.iter().enumerate() {
            for &id in one.operands().iter().filter(|&&id| self.varies(id)) {
                readers[id as usize].push(place);
            }
        }
        for output in self.outputs.iter() {
            readers[output.register as usize].push(self.code.len());
        }
        readers
    }

    /// For each value, the last place that writes it.
    fn writers(&self) -> Vec<Option<usize>> {
        let mut writers = vec![None; self.flow.nodes.len()];
        for (place, one) in self
            .code
            .iter()
            .enumerate()
            .filter(|(_, one)| one.result() != ZERO)
        {
            writers[one.result() as usize] = Some(place);
        }
        writers
    }

    /// Sorts the instructions by their keys, and keeps the order of those with equal keys.
    fn reorder(&mut self, keys: Vec<usize>) {
        let mut keyed = Vec::from_iter(keys.into_iter().zip(self.code.drain(..)));
        keyed.sort_by_key(|(key, _)| *key);
        self.code.extend(keyed.into_iter().map(|(_, one)| one));
    }

    fn drop_unused(&mut self) {
        let mut is_used = Vec::from_iter(self.is_steady.iter().map(|is_steady| !is_steady));
        is_used[ZERO as usize] = true;
        for output in self.outputs.iter() {
            is_used[output.register as usize] = true;
        }
        for one in self.code.iter().rev() {
            if is_used[one.result() as usize] {
                one.operands()
                    .iter()
                    .for_each(|&id| is_used[id as usize] = true);
            }
        }
        self.code.retain(|one| is_used[one.result() as usize]);
    }

    fn leave_clamps_to_outputs(&mut self) {
        let writers = self.writers();
        for index in 0..self.outputs.len() {
            let Output { register, .. } = self.outputs[index];
            if let Node::Op(Op::FClamp, [value, low, high]) = self.flow.node(register)
                && let [Some(low), Some(high)] = [low, high].map(|id| self.flow.constant(id))
                && let bounds @ [(..=0.0), (1.0..)] = [low, high].map(f32::from_bits)
                && self.varies(value)
                && writers[value as usize] < writers[register as usize]
            {
                self.outputs[index].register = value;
                self.outputs[index].bounds = Some(bounds);
            }
        }
    }

    /// A guard tests the masks of which its own is the `And`, so that this is stored only where something else needs it.
    fn split_guards(&mut self) {
        let readers = self.readers();
        for place in 0..self.code.len() {
            let Action::Guard { end, .. } = self.code[place].action else {
                continue;
            };
            let mut masks = vec![self.code[place].operands()[0]];
            // A mask that an earlier instruction reads is stored anyway.
            let parts = |mask: Id| {
                let others = readers[mask as usize]
                    .iter()
                    .filter(|&&reader| reader < place);
                self.operands_of(mask, Op::And)
                    .filter(|_| others.count() <= 1)
            };
            while masks.len() < MOST_MASKS
                && let Some((index, [one, other, _])) = (0..masks.len())
                    .rev()
                    .find_map(|index| Some((index, parts(masks[index])?)))
            {
                masks.splice(index..=index, [one, other]);
            }
            self.code[place] = Instruction::new(
                Action::Guard {
                    masks: masks.len(),
                    end,
                },
                ZERO,
                &masks,
            );
        }
    }

    /// Moves each instruction into the innermost guard that holds all its readers.
    fn sink(&mut self) {
        let (regions, region_of) = self.regions();
        let common = |mut one: usize, mut other: usize| {
            while one != other {
                let deeper = if regions[one].depth > regions[other].depth {
                    &mut one
                } else {
                    &mut other
                };
                *deeper = regions[*deeper].parent;
            }
            one
        };
        let mut needed_in: Vec<Option<usize>> = vec![None; self.flow.nodes.len()];
        for output in self.outputs.iter() {
            needed_in[output.register as usize] = Some(0);
        }
        let mut keys = Vec::from_iter((0..self.code.len()).map(|place| 2 * place));
        for (place, one) in self.code.iter().enumerate().rev() {
            let own = region_of[place];
            let may_move = one.result() != ZERO && self.are_steady(&one.registers);
            let inner = needed_in[one.result() as usize]
                .filter(|&region| may_move && common(region, own) == own);
            let mut region = inner.unwrap_or(own);
            while regions[region].within_loop != regions[own].within_loop {
                region = regions[region].parent;
            }
            if region != own {
                keys[place] = 2 * regions[region].start + 1;
            }
            for &id in one.operands().iter().filter(|&&id| self.varies(id)) {
                let needed = &mut needed_in[id as usize];
                *needed = Some(needed.map_or(region, |other| common(other, region)));
            }
        }
        self.reorder(keys);
    }

    /// After a branch, a select takes the new value where the branch was taken and the old one elsewhere.
    /// If nothing else needs the old one, the select can update it inside the branch's guard.
    fn merge_in_place(&mut self) {
        let ((regions, region_of), readers, writers) =
            (self.regions(), self.readers(), self.writers());
        let mut keys = Vec::from_iter((0..self.code.len()).map(|place| 2 * place + 1));
        let mut renamed = Vec::from_iter(0..self.flow.nodes.len() as Id);
        let mut merged = Vec::new();
        // For each region, the guard that closed in it last.
        let mut last_guard = vec![None; regions.len()];
        for (place, one) in self.code.iter().enumerate() {
            let own = region_of[place];
            if matches!(one.action, Action::End) {
                last_guard[regions[own].parent] = Some(regions[own]);
            }
            let (Action::Op(Op::Select, Op::Copy), Some(guard)) = (&one.action, last_guard[own])
            else {
                continue;
            };
            let [result, condition, accepted, rejected, ..] = one.registers;
            let writer = |id: Id| writers[id as usize];
            // A value that is made inside the guard is garbage in the tiles that it leaves out, so no lane there takes it.
            let can_merge = |&(new, old): &(Id, Id)| {
                let is_ready = |writer: usize| {
                    writer < guard.start
                        && regions[region_of[writer]].within_loop == regions[own].within_loop
                };
                self.are_steady(&one.registers)
                    && writer(new).is_some_and(|writer| (guard.start..guard.end).contains(&writer))
                    && writer(old).is_some_and(is_ready)
                    && writer(condition) < Some(guard.end)
                    && readers[old as usize]
                        .iter()
                        .all(|&reader| reader < guard.end || reader == place)
            };
            if let Some((_, old)) = [(accepted, rejected), (rejected, accepted)]
                .into_iter()
                .find(can_merge)
            {
                keys[place] = 2 * guard.end;
                renamed[result as usize] = renamed[old as usize];
                merged.push(renamed[old as usize]);
            }
        }
        for id in merged {
            self.is_steady[id as usize] = false;
        }
        let outputs = self.outputs.iter_mut().map(|output| &mut output.register);
        for id in self
            .code
            .iter_mut()
            .flat_map(|one| &mut one.registers)
            .chain(outputs)
        {
            *id = renamed[*id as usize];
        }
        self.reorder(keys);
    }

    /// Joins an instruction to the one that makes an operand for it alone.
    fn join_pairs(&mut self) {
        let ((_, region_of), readers, writers) = (self.regions(), self.readers(), self.writers());
        for place in 0..self.code.len() {
            let Action::Op(then, Op::Copy) = self.code[place].action else {
                continue;
            };
            let [result, a, b, c, ..] = self.code[place].registers;
            // The instruction that makes a value, if it could just as well run here.
            let maker = |id: Id| {
                let writer = writers[id as usize].filter(|&writer| writer < place)?;
                let (maker, between) = (&self.code[writer], &self.code[writer + 1..place]);
                let is_alone = self.are_steady(&[id])
                    && readers[id as usize] == [place]
                    && region_of[writer] == region_of[place];
                let overwrites = |one: &Instruction<Id>| {
                    one.result() != ZERO && maker.operands().contains(&one.result())
                };
                (is_alone && (self.are_steady(maker.operands()) || !between.iter().any(overwrites)))
                    .then_some(maker)
            };
            let pair = |(inner, other): (Id, Id)| {
                let maker = maker(inner)?;
                let Action::Op(first, Op::Copy) = maker.action else {
                    return None;
                };
                let operands = [maker.operands()[0], maker.operands()[1], other];
                has_pair(first, then)
                    .then(|| Instruction::new(Action::Op(first, then), result, &operands))
            };
            let smooth = || {
                let (upper, lower) = (maker(a)?, maker(b)?);
                let (&Action::Between(channel, true), &Action::Between(other, true)) =
                    (&upper.action, &lower.action)
                else {
                    return None;
                };
                let ([_, x, top, shares, ..], [_, same_x, bottom, same_shares, ..]) =
                    (upper.registers, lower.registers);
                let is_one_sample = then == Op::FMix
                    && (channel, x, shares) == (other, same_x, same_shares)
                    && is_along(self.flow, shares, 0);
                is_one_sample.then(|| {
                    Instruction::new(
                        Action::Smooth(channel),
                        result,
                        &[x, top, shares, bottom, c],
                    )
                })
            };
            let swapped = || pair((b, a)).filter(|_| then.commutes());
            let joined = pair((a, b)).or_else(swapped).or_else(smooth);
            let mut one = joined.unwrap_or_else(|| {
                Instruction::new(Action::Op(then, Op::Copy), result, &[a, b, c])
            });
            // The forms of a loop have the varying operand first.
            if matches!(one.action, Action::Op(first, _) if first.commutes())
                && !self.varies(one.operands()[0])
            {
                one.registers.swap(1, 2);
            }
            self.code[place] = one;
        }
    }
}
