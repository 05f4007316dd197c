//! Branches and loops as masks.

use std::collections::{BTreeSet, HashSet};

use wgpu::naga::{
    Block, Expression, Function, Handle, Module, ScalarKind as Kind, Span, Statement, SwitchCase,
    SwitchValue,
};

use super::flow::{ALL, Assignment, Id, Node, Step, Varies, ZERO};
use super::lowering::{Call, Lowered, Lowering};
use super::op::Op;
use super::value::{Value, zip};

/// The most iterations that are unrolled, of a loop that all lanes run together and of a loop that some have left.
const MOST_UNROLLED: usize = 1100;
const MOST_UNROLLED_DIVERGENT: usize = 72;
/// Past this many steps the instructions would no longer fit the processor's cache.
const MOST_STEPS_TO_UNROLL: usize = 40_000;
/// A loop of constants adds no steps, but takes time to unroll.
const MOST_ITERATIONS_TO_UNROLL: usize = 20_000;

/// A place where lanes meet again: the end of a function, a `switch`, a loop, or a loop's body.
pub struct Join {
    /// An empty `Step::Assign` before the construct.
    start: usize,
    /// The lanes that entered it.
    mask: Id,
    guards: usize,
    /// How many variables outlive it.
    variables: usize,
    /// How many arrivals the joins outside this one had when it began.
    outer_arrivals: usize,
    /// Values from this one on may differ between the iterations of a loop inside it.
    first_in_loop: Id,
    arrivals: Vec<Arrival>,
}

/// Some lanes that have gone to a join, and what they saw.
struct Arrival {
    /// An empty `Step::Assign` at the place where they left.
    step: usize,
    mask: Id,
    variables: Vec<Value>,
    /// Whether that place is inside a loop, so that lanes leave at different times.
    is_repeated: bool,
}

pub struct Loop<'a> {
    pub body: &'a Block,
    pub continuing: &'a Block,
    pub break_if: Option<Handle<Expression>>,
    pub span: Span,
}

/// Lowers one side of a branch: the accepted one if it is given `true`.
type Side<'s, 'a> = &'s mut dyn FnMut(&mut Lowering<'a>, bool) -> Lowered<()>;

impl<'a> Lowering<'a> {
    /// Lets what follows leave out the tiles that have no running lane.
    pub(super) fn guard(&mut self) {
        if self.mask != ZERO && self.guards.last() != Some(&self.mask) {
            self.flow.open(Step::Guard(self.mask));
            self.guards.push(self.mask);
        }
    }

    /// A mask that was made under a guard is garbage in the tiles that the guard left out, so the guard's mask clears those.
    fn close_guards(&mut self, depth: usize) {
        for guard in self.guards.split_off(depth).into_iter().rev() {
            self.flow.close(Step::End);
            self.mask = self.flow.op2(Op::And, self.mask, guard);
        }
    }

    pub(super) fn branch(&mut self, condition: Id, side: Side<'_, 'a>) -> Lowered<()> {
        if self.flow.constant(condition).is_some() {
            return side(self, condition == ALL);
        }
        let (mask, before, depth) = (self.mask, self.variables.clone(), self.guards.len());
        let mut some_left = false;
        let mut take = |this: &mut Self, is_accepted: bool| {
            let taken = if is_accepted {
                condition
            } else {
                this.flow.not(condition)
            };
            let entered = this.flow.op2(Op::And, mask, taken);
            this.mask = entered;
            this.guard();
            side(this, is_accepted)?;
            some_left |= this.mask != entered;
            this.close_guards(depth);
            Ok((
                this.mask,
                std::mem::replace(&mut this.variables, before.clone()),
            ))
        };
        let ((accepted, accept), (rejected, reject)) = (take(self, true)?, take(self, false)?);
        self.mask = if some_left {
            self.flow.op2(Op::Or, accepted, rejected)
        } else {
            mask
        };
        self.variables = match (accepted, rejected) {
            (ZERO, _) => reject,
            (_, ZERO) => accept,
            _ => {
                let condition = Value::Scalar(Kind::Bool, condition);
                let merge = |(accept, reject): (Value, Value)| match accept == reject {
                    true => accept,
                    false => self.flow.select(&condition, &accept, &reject),
                };
                accept.into_iter().zip(reject).map(merge).collect()
            }
        };
        Ok(())
    }

    pub(super) fn switch(
        &mut self,
        call: &mut Call<'a>,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
    ) -> Lowered<()> {
        let (selector, end) = (self.value(call, selector)?.id(), self.joins.len());
        self.begin_join();
        call.breaks.push(end);
        let mut default = None;
        // naga gives `case 1, 2:` as an empty case that falls through to the next.
        for group in cases.split_inclusive(|case| !case.fall_through) {
            let (body, mut is_chosen) = (&group[group.len() - 1].body, ZERO);
            for case in group {
                let value = match case.value {
                    SwitchValue::I32(value) => self.flow.word(value as u32),
                    SwitchValue::U32(value) => self.flow.word(value),
                    SwitchValue::Default => {
                        (default, is_chosen) = (Some(body), ZERO);
                        break;
                    }
                };
                let is_equal = self.flow.op2(Op::IEqual, selector, value);
                is_chosen = self.flow.op2(Op::Or, is_chosen, is_equal);
            }
            self.branch(is_chosen, &mut |this, is_accepted| {
                if is_accepted {
                    this.block(call, body)?;
                    this.arrive(end);
                }
                Ok(())
            })?;
        }
        if let Some(body) = default {
            self.guard();
            self.block(call, body)?;
        }
        self.arrive(end);
        call.breaks.pop();
        self.end_join();
        Ok(())
    }

    fn placeholder(&mut self) -> usize {
        self.flow.steps.push(Step::Assign(Vec::new()));
        self.flow.steps.len() - 1
    }

    fn assign(&mut self, step: usize, cell: Id, mask: Id, value: Id) {
        let Step::Assign(assignments) = &mut self.flow.steps[step] else {
            unreachable!("the step is a placeholder")
        };
        assignments.push(Assignment { cell, mask, value });
    }

    fn arrivals(&self) -> usize {
        self.joins.iter().map(|join| join.arrivals.len()).sum()
    }

    pub(super) fn begin_join(&mut self) {
        let join = Join {
            start: self.placeholder(),
            mask: self.mask,
            guards: self.guards.len(),
            variables: self.variables.len(),
            outer_arrivals: self.arrivals(),
            first_in_loop: Id::MAX,
            arrivals: Vec::new(),
        };
        self.joins.push(join);
    }

    /// Sends the running lanes to a join.
    pub(super) fn arrive(&mut self, join: usize) {
        if self.mask == ZERO {
            return;
        }
        let arrival = Arrival {
            step: self.placeholder(),
            mask: std::mem::replace(&mut self.mask, ZERO),
            variables: self.variables[..self.joins[join].variables].to_vec(),
            is_repeated: self.rolled.last().is_some_and(|&outside| join < outside),
        };
        self.joins[join].arrivals.push(arrival);
    }

    /// Goes on with all the lanes that have arrived at the innermost join.
    pub(super) fn end_join(&mut self) {
        let join = self.joins.pop().expect("a join is open");
        self.close_guards(join.guards);
        if join.arrivals.is_empty() {
            return;
        }
        for index in 0..join.variables {
            self.variables[index] = self.merged(&join, index);
        }
        self.mask = join.mask;
        let some_went_further = self.arrivals() > join.outer_arrivals;
        if some_went_further {
            self.mask = self.flow.add(Node::Cell);
            self.assign(join.start, self.mask, ALL, ZERO);
            for arrival in &join.arrivals {
                self.assign(arrival.step, self.mask, arrival.mask, ALL);
            }
        }
    }

    /// One variable after a join. Each of its scalars that differs between arrivals becomes a cell.
    fn merged(&mut self, join: &Join, variable: usize) -> Value {
        let values = || {
            join.arrivals
                .iter()
                .map(|arrival| &arrival.variables[variable])
        };
        let first = &join.arrivals[0].variables[variable];
        if join.first_in_loop == Id::MAX && values().all(|value| value == first) {
            return first.clone();
        }
        let mut leaves: Vec<_> = values().map(|value| value.leaves().into_iter()).collect();
        first.map(None, &mut |id| {
            let ids: Vec<Id> = leaves.iter_mut().filter_map(Iterator::next).collect();
            let is_steady = id < join.first_in_loop || self.flow.varies(id) != Varies::ByPixel;
            if is_steady && ids.iter().all(|&other| other == id) {
                return id;
            }
            let cell = self.flow.add(Node::Cell);
            for (order, (arrival, id)) in join.arrivals.iter().zip(ids).enumerate() {
                // The first write may fill every lane, since each lane that arrives later writes its own.
                let mask = if order == 0 && !arrival.is_repeated {
                    ALL
                } else {
                    arrival.mask
                };
                self.assign(arrival.step, cell, mask, id);
            }
            cell
        })
    }

    fn iteration(&mut self, call: &mut Call<'a>, parts: &Loop<'a>) -> Lowered<()> {
        let next = self.joins.len();
        self.begin_join();
        call.continues.push(next);
        self.block(call, parts.body)?;
        call.continues.pop();
        if self.joins[next].arrivals.is_empty() {
            self.joins.pop();
        } else {
            self.arrive(next);
            self.end_join();
        }
        self.block(call, parts.continuing)?;
        if let Some(condition) = parts.break_if.filter(|_| self.mask != ZERO) {
            let (mask, leaves) = (self.mask, self.value(call, condition)?.id());
            let stays = self.flow.not(leaves);
            self.mask = self.flow.op2(Op::And, mask, leaves);
            self.arrive(next - 1);
            self.mask = self.flow.op2(Op::And, mask, stays);
            if self.mask != mask {
                self.guard();
            }
        }
        Ok(())
    }

    /// Unrolls for as long as some constant counts the iterations, and runs whatever is left as a real loop.
    pub(super) fn repeat(&mut self, call: &mut Call<'a>, parts: &Loop<'a>) -> Lowered<()> {
        let (entered, arrivals) = (self.mask, self.arrivals());
        call.breaks.push(self.joins.len());
        self.begin_join();
        let (mut count, mut is_counted) = (0, self.flow.optimizations.unroll_loops);
        while is_counted
            && self.mask != ZERO
            && count
                < if self.mask == entered {
                    MOST_UNROLLED
                } else {
                    MOST_UNROLLED_DIVERGENT
                }
            && self.flow.steps.len() < MOST_STEPS_TO_UNROLL
            && self.unrolled < MOST_ITERATIONS_TO_UNROLL
        {
            let before = self.variables[call.result..].to_vec();
            self.iteration(call, parts)?;
            is_counted = self.has_counted(&before, &self.variables[call.result..]);
            count += 1;
            self.unrolled += 1;
        }
        if self.mask != ZERO {
            self.roll(call, parts)?;
        }
        if self.arrivals() == arrivals && entered == ALL {
            return Err(self.fail("this loop never ends"));
        }
        call.breaks.pop();
        self.end_join();
        Ok(())
    }

    /// Whether some scalar has gone from one constant to another.
    fn has_counted(&self, before: &[Value], after: &[Value]) -> bool {
        let mut has_counted = false;
        for (old, new) in before.iter().zip(after).filter(|(old, new)| old != new) {
            zip([old, new], None, &mut |ids| {
                has_counted |=
                    ids[0] != ids[1] && ids.iter().all(|&id| self.flow.constant(id).is_some());
                ZERO
            });
        }
        has_counted
    }

    fn roll(&mut self, call: &mut Call<'a>, parts: &Loop<'a>) -> Lowered<()> {
        let on_canvas = self.host.on_canvas(&mut self.flow);
        let entering = self.flow.op2(Op::And, self.mask, on_canvas);
        let first = self.flow.nodes.len() as Id;
        for join in &mut self.joins {
            join.first_in_loop = join.first_in_loop.min(first);
        }
        let mut written = Written {
            module: call.module,
            variables: BTreeSet::new(),
            searched: HashSet::new(),
        };
        for block in [parts.body, parts.continuing] {
            written.search(block, call.function, Some(call));
        }

        // Each scalar that the loop may change lives in a cell, and so does the mask.
        let (start, mut cells) = (self.placeholder(), Vec::new());
        let mut carry = |this: &mut Self, id: Id| {
            let cell = this.flow.add(Node::Cell);
            this.assign(start, cell, ALL, id);
            cells.push(cell);
            cell
        };
        for &variable in &written.variables {
            self.variables[variable] = self.variables[variable]
                .clone()
                .map(None, &mut |id| carry(self, id));
        }
        let running = carry(self, entering);
        self.mask = running;

        let depth = self.guards.len();
        self.flow.open(Step::Loop(self.shader, parts.span));
        self.rolled.push(self.joins.len());
        self.iteration(call, parts)?;
        self.rolled.pop();
        self.close_guards(depth);

        let values = written
            .variables
            .iter()
            .flat_map(|&variable| self.variables[variable].leaves());
        let mut values: Vec<Id> = values.chain([self.mask]).collect();
        // A cell that takes another's value must read that value before it is overwritten.
        for (value, cell) in values.iter_mut().zip(&cells) {
            if value != cell && (first..=running).contains(value) {
                *value = self.flow.op1(Op::Copy, *value);
            }
        }
        let end = self.placeholder();
        for (cell, value) in cells
            .into_iter()
            .zip(values)
            .filter(|(cell, value)| cell != value)
        {
            self.assign(end, cell, ALL, value);
        }
        self.flow.close(Step::Repeat(running));
        self.mask = ZERO;
        Ok(())
    }
}

/// Finds the variables that a loop stores to, or lends to a function.
struct Written<'a> {
    module: &'a Module,
    variables: BTreeSet<usize>,
    searched: HashSet<Handle<Function>>,
}

impl Written<'_> {
    /// Without `call` the block is of a function that the loop calls, of whose variables only the globals matter.
    fn search(&mut self, block: &Block, function: &Function, call: Option<&Call>) {
        for statement in block {
            match statement {
                Statement::Store { pointer, .. } => {
                    self.variables.extend(root(function, call, *pointer))
                }
                Statement::Call {
                    function: callee,
                    arguments,
                    ..
                } => {
                    self.variables.extend(
                        arguments
                            .iter()
                            .filter_map(|&argument| root(function, call, argument)),
                    );
                    if self.searched.insert(*callee) {
                        let callee = &self.module.functions[*callee];
                        self.search(&callee.body, callee, None);
                    }
                }
                Statement::Block(block) => self.search(block, function, call),
                Statement::Switch { cases, .. } => cases
                    .iter()
                    .for_each(|case| self.search(&case.body, function, call)),
                Statement::If {
                    accept: one,
                    reject: other,
                    ..
                }
                | Statement::Loop {
                    body: one,
                    continuing: other,
                    ..
                } => {
                    self.search(one, function, call);
                    self.search(other, function, call);
                }
                _ => {}
            }
        }
    }
}

/// The variable that an expression points into, if it is a pointer.
fn root(function: &Function, call: Option<&Call>, pointer: Handle<Expression>) -> Option<usize> {
    match function.expressions[pointer] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
            root(function, call, base)
        }
        Expression::GlobalVariable(global) => Some(global.index()),
        Expression::LocalVariable(local) => Some(call?.result + 1 + local.index()),
        Expression::FunctionArgument(index) => match call?.arguments[index as usize] {
            Value::Pointer(variable, _) => Some(variable),
            _ => None,
        },
        _ => None,
    }
}
