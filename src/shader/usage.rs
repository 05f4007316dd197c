//! Which members of `Pixel` and `Surface` a shader reads and writes, and what it calls, from naga's IR.

use std::collections::{BTreeSet, HashSet};

use wgpu::naga::valid::{FunctionInfo, ModuleInfo};
use wgpu::naga::{
    BinaryOperator, Block, Expression, Function, Handle, Module, Statement, StructMember, Type,
    TypeInner,
};

/// It errs towards more: code that can never run counts too.
#[derive(Debug, Default)]
pub struct Usage {
    /// Apart from reading a member only to change that member.
    reads: BTreeSet<String>,
    writes: BTreeSet<String>,
    /// Written other than by multiplying, so that zero may not stay zero.
    sets: BTreeSet<String>,
    calls: BTreeSet<String>,
    pub has_loops: bool,
    pub discards: bool,
    has_derivatives: bool,
}

impl Usage {
    /// Of `pending` and all that they call.
    pub(super) fn of(
        module: &Module,
        info: &ModuleInfo,
        mut pending: Vec<Handle<Function>>,
    ) -> Self {
        let (mut usage, mut seen) = (Self::default(), HashSet::new());
        while let Some(handle) = pending.pop() {
            if seen.insert(handle) {
                let function = &module.functions[handle];
                usage.calls.extend(function.name.clone());
                let mut visitor = Visitor {
                    module,
                    function,
                    info: &info[handle],
                    usage: &mut usage,
                    callees: &mut pending,
                    updates: HashSet::new(),
                    assigned: HashSet::new(),
                };
                visitor.block(&function.body);
                visitor.expressions();
            }
        }
        usage
    }

    /// Whether it uses what only a fragment shader has.
    pub fn needs_fragments(&self) -> bool {
        self.discards || self.has_derivatives
    }

    pub fn reads(&self, member: &str) -> bool {
        self.reads.contains(member)
    }

    pub fn writes(&self, member: &str) -> bool {
        self.writes.contains(member)
    }

    /// Whether it may make a member that was zero something else.
    pub fn sets(&self, member: &str) -> bool {
        self.sets.contains(member)
    }

    /// Whether it calls this function of the prelude, itself or through another.
    pub fn calls(&self, function: &str) -> bool {
        self.calls.contains(function)
    }
}

struct Visitor<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
    usage: &'a mut Usage,
    callees: &'a mut Vec<Handle<Function>>,
    /// Loads that only feed a store to the same member.
    updates: HashSet<Handle<Expression>>,
    /// The indices of the locals that are assigned as a whole.
    assigned: HashSet<usize>,
}

impl<'a> Visitor<'a> {
    fn members(&self, declared: Handle<Type>) -> &'a [StructMember] {
        match &self.module.types[declared] {
            Type {
                name: Some(name),
                inner: TypeInner::Struct { members, .. },
            } if name == "Surface" || name == "Pixel" => members,
            _ => &[],
        }
    }

    /// The member that an access, or a chain of them, leads into.
    fn member(&self, expression: Handle<Expression>) -> Option<String> {
        match self.function.expressions[expression] {
            Expression::AccessIndex { base, index } => {
                let resolution = &self.info[base].ty;
                let holder = match *resolution.inner_with(&self.module.types) {
                    TypeInner::Pointer { base, .. } => Some(base),
                    _ => resolution.handle(),
                };
                let member = holder.and_then(|holder| self.members(holder).get(index as usize));
                member.map_or_else(|| self.member(base), |member| member.name.clone())
            }
            Expression::Access { base, .. } => self.member(base),
            _ => None,
        }
    }

    fn set(&mut self, members: impl IntoIterator<Item = String> + Clone) {
        self.usage.writes.extend(members.clone());
        self.usage.sets.extend(members);
    }

    fn set_all(&mut self, declared: Handle<Type>) {
        self.set(
            self.members(declared)
                .iter()
                .filter_map(|member| member.name.clone()),
        );
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            match statement {
                Statement::Block(block) => self.block(block),
                Statement::If { accept, reject, .. } => [accept, reject]
                    .into_iter()
                    .for_each(|block| self.block(block)),
                Statement::Switch { cases, .. } => {
                    cases.iter().for_each(|case| self.block(&case.body))
                }
                Statement::Loop {
                    body, continuing, ..
                } => {
                    self.usage.has_loops = true;
                    [body, continuing]
                        .into_iter()
                        .for_each(|block| self.block(block));
                }
                Statement::Call {
                    function,
                    arguments,
                    ..
                } => {
                    self.callees.push(*function);
                    for &pointer in arguments.iter().filter(|&&argument| {
                        self.info[argument]
                            .ty
                            .inner_with(&self.module.types)
                            .pointer_space()
                            .is_some()
                    }) {
                        self.usage.reads.extend(self.member(pointer));
                        self.set(self.member(pointer));
                    }
                }
                &Statement::Store { pointer, value } => self.store(pointer, value),
                Statement::Kill => self.usage.discards = true,
                _ => {}
            }
        }
    }

    fn store(&mut self, pointer: Handle<Expression>, value: Handle<Expression>) {
        let expressions = &self.function.expressions;
        if let Expression::LocalVariable(local) = expressions[pointer] {
            self.assigned.insert(local.index());
        }
        let Some(member) = self.member(pointer) else {
            return;
        };
        let (operand, multiplies) = match expressions[value] {
            Expression::Binary { op, left, .. } => (left, op == BinaryOperator::Multiply),
            Expression::Math { arg, .. } => (arg, false),
            _ => (value, false),
        };
        let is_named = [operand, value]
            .iter()
            .any(|handle| self.function.named_expressions.contains_key(handle));
        let is_update = !is_named
            && matches!(expressions[operand], Expression::Load { pointer } if self.member(pointer).as_ref() == Some(&member));
        self.updates.extend(is_update.then_some(operand));
        self.usage
            .sets
            .extend((!(is_update && multiplies)).then(|| member.clone()));
        self.usage.writes.insert(member);
    }

    fn expressions(&mut self) {
        for (handle, expression) in self.function.expressions.iter() {
            match *expression {
                Expression::Load { pointer } if !self.updates.contains(&handle) => {
                    self.usage.reads.extend(self.member(pointer))
                }
                Expression::AccessIndex { .. }
                    if self.info[handle]
                        .ty
                        .inner_with(&self.module.types)
                        .pointer_space()
                        .is_none() =>
                {
                    self.usage.reads.extend(self.member(handle))
                }
                Expression::Derivative { .. } => self.usage.has_derivatives = true,
                Expression::Compose { ty, .. } | Expression::ZeroValue(ty) => self.set_all(ty),
                Expression::Constant(constant) => self.set_all(self.module.constants[constant].ty),
                Expression::GlobalVariable(global) => {
                    self.set_all(self.module.global_variables[global].ty)
                }
                _ => {}
            }
        }
        // One that is filled in member by member starts from nothing.
        for (handle, local) in self.function.local_variables.iter() {
            if !self.assigned.contains(&handle.index()) {
                self.set_all(local.ty);
            }
        }
    }
}
