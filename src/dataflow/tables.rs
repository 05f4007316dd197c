//! Values that are one of a few known numbers, such as an entry of a ramp or a strength that is rounded to steps.
//!
//! Arithmetic on such a value is done once for each of its numbers, and a pixel then only looks its result up.

use super::flow::{Dataflow, Id, Node, Varies, ZERO};
use super::op::Op;

/// A rounded value counts as a table if it has at most this many steps.
const MOST_STEPS: f32 = 32.0;
/// How many operations back the search for a value's bounds goes.
const DEPTH: u32 = 5;
/// [`Op::WholeToI`] is right up to four times this.
const SMALL: f32 = (1 << 20) as f32;

/// What picks one of a value's numbers.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    Index(Id),
    /// A whole float, and the least that it can be.
    Rounded(Id, i32),
}

impl Dataflow {
    /// The item at `index`, or the last if there is none there.
    pub fn table(&mut self, items: Vec<u32>, index: Id) -> Id {
        if items.iter().all(|&item| item == items[0]) {
            return self.word(items[0]);
        }
        if let Node::Table(inner, index) = self.node(index) {
            let indices = self.tables[inner as usize].iter();
            return self.table(indices.map(|&index| item(&items, index)).collect(), index);
        }
        let known = self.tables.iter().position(|table| *table == items);
        let table = known.unwrap_or_else(|| {
            self.tables.push(items);
            self.tables.len() - 1
        });
        self.add(Node::Table(table as u32, index))
    }

    /// The result as a table, if each operand is a constant or a table, and one key picks from them all.
    pub(super) fn tabulate(&mut self, op: Op, operands: [Id; 3]) -> Option<Id> {
        let mut keys = operands
            .into_iter()
            .filter(|&id| self.constant(id).is_none())
            .map(|id| self.key(id));
        let key = keys.next()??;
        if !keys.all(|other| other == Some(key)) {
            return None;
        }
        let [a, b, c] = operands.map(|id| self.items(id));
        let results = (0..a.len().max(b.len()).max(c.len()) as u32)
            .map(|index| op.eval(item(&a, index), item(&b, index), item(&c, index)));
        let index = match key {
            Key::Index(index) => index,
            Key::Rounded(whole, least) => {
                let number = self.add(Node::Op(Op::WholeToI, [whole, ZERO, ZERO]));
                let least = self.word(least as u32);
                self.op2(Op::ISub, number, least)
            }
        };
        Some(self.table(results.collect(), index))
    }

    /// Whether a float is sure to fit [`Op::WholeToI`].
    pub(super) fn is_small(&self, id: Id) -> bool {
        self.bounds(id, DEPTH)
            .is_some_and(|[least, greatest]| -SMALL < least && greatest < SMALL)
    }

    fn key(&self, id: Id) -> Option<Key> {
        match self.node(id) {
            Node::Table(_, index) => Some(Key::Index(index)),
            _ => Some(Key::Rounded(id, *self.steps_of(id)?.start())),
        }
    }

    fn items(&self, id: Id) -> Vec<u32> {
        match self.node(id) {
            Node::Constant(bits) => vec![bits],
            Node::Table(table, _) => self.tables[table as usize].clone(),
            _ => self
                .steps_of(id)
                .into_iter()
                .flatten()
                .map(|step| (step as f32).to_bits())
                .collect(),
        }
    }

    /// The whole numbers that a rounded float can be, if they are few.
    fn steps_of(&self, id: Id) -> Option<std::ops::RangeInclusive<i32>> {
        let is_rounded = matches!(
            self.node(id),
            Node::Op(Op::Floor | Op::Ceil | Op::Round | Op::Trunc, _)
        );
        if !(is_rounded
            && self.optimizations.tabulate_steps
            && self.varies(id) == Varies::ByPixel
            && self.is_small(id))
        {
            return None;
        }
        let [least, greatest] = self.bounds(id, DEPTH)?;
        (greatest - least < MOST_STEPS).then_some(least as i32..=greatest as i32)
    }

    /// The least and the greatest that a float can be. They come from a clamp, which also removes a NaN.
    fn bounds(&self, id: Id, depth: u32) -> Option<[f32; 2]> {
        use Op::*;
        let of = |id: Id| self.bounds(id, depth.checked_sub(1)?);
        let (op, [a, b, c]) = match self.node(id) {
            Node::Constant(bits) => {
                return Some([f32::from_bits(bits); 2]).filter(|[number, _]| number.is_finite());
            }
            Node::Op(FClamp, [_, low, high]) => {
                let ([low, _], [lowest_high, high]) = (of(low)?, of(high)?);
                return Some([low.min(lowest_high), high]);
            }
            Node::Op(
                op @ (FAdd | FSub | FMul | FMulAdd | FMin | FMax | Floor | Ceil | Round | Trunc),
                operands,
            ) => (op, operands),
            _ => return None,
        };
        // Each of these only rises or only falls with each operand, so its extremes lie at the operands' own.
        let [a, b, c] = [of(a)?, of(b)?, of(c)?].map(|bounds| bounds.map(f32::to_bits));
        let corners: [f32; 8] = std::array::from_fn(|corner| {
            f32::from_bits(op.eval(a[corner & 1], b[corner >> 1 & 1], c[corner >> 2]))
        });
        let bounds =
            [f32::min, f32::max].map(|extreme| corners.into_iter().fold(corners[0], extreme));
        corners
            .iter()
            .all(|corner| corner.is_finite())
            .then_some(bounds)
    }
}

pub(super) fn item(items: &[u32], index: u32) -> u32 {
    items[(index as usize).min(items.len() - 1)]
}
