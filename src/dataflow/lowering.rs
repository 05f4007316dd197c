//! Runs naga's expressions, statements and calls on symbolic values. `control.rs` has the branches and loops.
//!
//! `variables` always holds what the lanes that are still running see, so a loop's counter stays a constant after some
//! lanes have left the loop. Lanes that leave early put their values into cells.

use wgpu::naga::{
    self, ArraySize, Block, Expression, Function, Handle, Literal, Module, ScalarKind as Kind,
    Span, Statement, Type, TypeInner,
};

use super::control::Join;
use super::flow::{ALL, Dataflow, Id, Node, Optimizations, ZERO};
use super::op::Op;
use super::value::Value;

/// Calls are inlined, so a short shader can come to any number of operations.
const MOST_OPERATIONS: usize = 1 << 20;
const MOST_CALLS: usize = 1 << 21;
/// The numbers in one variable, each of which is followed on its own.
const MOST_SCALARS: u32 = 1 << 16;

/// Functions of one module, each of which takes the result of the one before.
pub struct Shader<'a> {
    pub module: &'a Module,
    pub functions: Vec<String>,
}

/// What a shader gets from outside.
pub trait Host {
    /// One word of a global variable that has no value in the shader's text. `None` leaves it zero.
    fn global(&mut self, shader: usize, name: &str, word: usize) -> Option<Node>;

    /// The value that is set for an `override`.
    fn constant(&self, shader: usize, name: &str) -> Option<u32>;

    /// The scalars that a function gives, if it is one that the host provides.
    fn intrinsic(
        &mut self,
        flow: &mut Dataflow,
        name: &str,
        arguments: &[Id],
    ) -> Option<Result<Vec<Id>, String>>;

    /// The mask of the lanes that lie on the canvas. Only these enter a loop, which others might never leave.
    fn on_canvas(&mut self, flow: &mut Dataflow) -> Id;
}

/// Why a shader cannot be run.
#[derive(Debug)]
pub struct Failure {
    pub message: String,
    /// The index of the shader.
    pub shader: usize,
    /// The statement at fault, then each statement that holds or calls it.
    pub spans: Vec<Span>,
}

pub(super) type Lowered<T> = Result<T, Failure>;

/// One inlined call.
pub(super) struct Call<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub arguments: Vec<Value>,
    values: Vec<Option<Value>>,
    /// The variable for the result. The locals follow it.
    pub result: usize,
    /// The joins that `return`, `break` and `continue` lead to.
    returns: usize,
    pub breaks: Vec<usize>,
    pub continues: Vec<usize>,
}

pub(super) struct Lowering<'a> {
    pub host: &'a mut dyn Host,
    pub flow: Dataflow,
    pub shader: usize,
    /// The shader's globals, then the result and the locals of each open call.
    pub variables: Vec<Value>,
    /// The lanes that are running.
    pub mask: Id,
    pub guards: Vec<Id>,
    pub joins: Vec<Join>,
    /// The length of `joins` at the start of each open loop that was not unrolled.
    pub rolled: Vec<usize>,
    /// The iterations that have been unrolled, of all loops together.
    pub unrolled: usize,
    calls: usize,
}

/// Calls the functions of each shader in turn, and gives the scalars of the last result. The very first takes no argument.
pub fn lower<'a>(
    shaders: &[Shader<'a>],
    host: &'a mut dyn Host,
    optimizations: Optimizations,
) -> Lowered<(Dataflow, Vec<Id>)> {
    let mut lowering = Lowering {
        host,
        flow: Dataflow::new(optimizations),
        shader: 0,
        variables: Vec::new(),
        mask: ALL,
        guards: Vec::new(),
        joins: Vec::new(),
        rolled: Vec::new(),
        unrolled: 0,
        calls: 0,
    };
    let mut value = Vec::new();
    for (index, Shader { module, functions }) in shaders.iter().enumerate() {
        lowering.shader = index;
        lowering.bind_globals(module)?;
        for name in functions {
            let mut known = module.functions.iter().map(|(_, function)| function);
            let function = known.find(|function| function.name.as_ref() == Some(name));
            value = vec![lowering.call(
                module,
                function.expect("the caller names its own functions"),
                value,
            )?];
        }
    }
    Ok((
        lowering.flow,
        value.iter().flat_map(Value::leaves).collect(),
    ))
}

impl<'a> Lowering<'a> {
    pub fn fail(&self, message: impl Into<String>) -> Failure {
        Failure {
            message: message.into(),
            shader: self.shader,
            spans: Vec::new(),
        }
    }

    pub fn unsupported(&self, what: &str) -> Failure {
        self.fail(format!("an image effect cannot use {what}"))
    }

    fn bind_globals(&mut self, module: &Module) -> Lowered<()> {
        self.variables.clear();
        for (handle, global) in module.global_variables.iter() {
            let name = global.name.as_deref().unwrap_or_default();
            let value = match global.init {
                Some(init) => self.global_expression(module, init),
                // Only a texture has no layout, and only the host's functions read one.
                None if matches!(module.types[global.ty].inner, TypeInner::Image { .. }) => {
                    Ok(Value::Scalar(Kind::Uint, ZERO))
                }
                None => self.build(module, global.ty, 0, &mut |this, word| {
                    this.host
                        .global(this.shader, name, word)
                        .map_or(ZERO, |node| this.flow.add(node))
                }),
            };
            let spans = vec![module.global_variables.get_span(handle)];
            self.variables
                .push(value.map_err(|failure| Failure { spans, ..failure })?);
        }
        Ok(())
    }

    /// A value of a type that starts at byte `offset` of a buffer, with `word` giving each of the buffer's words.
    fn build(
        &mut self,
        module: &Module,
        ty: Handle<Type>,
        offset: u32,
        word: &mut dyn FnMut(&mut Self, usize) -> Id,
    ) -> Lowered<Value> {
        let mut vector = |this: &mut Self, kind, offset: u32, length: usize| -> Value {
            (0..length)
                .map(|index| Value::Scalar(kind, word(this, offset as usize / 4 + index)))
                .collect()
        };
        Ok(match module.types[ty].inner {
            TypeInner::Scalar(scalar) => vector(self, scalar.kind, offset, 1).items()[0].clone(),
            TypeInner::Vector { size, scalar } => vector(self, scalar.kind, offset, size as usize),
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => {
                let stride = 4 * (rows as u32).next_power_of_two();
                (0..columns as u32)
                    .map(|column| {
                        vector(self, scalar.kind, offset + column * stride, rows as usize)
                    })
                    .collect()
            }
            TypeInner::Array {
                base,
                size: ArraySize::Constant(size),
                stride,
            } => {
                if size.get().saturating_mul(stride) / 4 > MOST_SCALARS {
                    return Err(
                        self.unsupported(&format!("an array of more than {MOST_SCALARS} numbers"))
                    );
                }
                (0..size.get())
                    .map(|index| self.build(module, base, offset + index * stride, word))
                    .collect::<Lowered<_>>()?
            }
            TypeInner::Struct { ref members, .. } => members
                .iter()
                .map(|member| self.build(module, member.ty, offset + member.offset, word))
                .collect::<Lowered<_>>()?,
            _ => return Err(self.unsupported("this type")),
        })
    }

    fn zero(&mut self, module: &Module, ty: Handle<Type>) -> Lowered<Value> {
        self.build(module, ty, 0, &mut |_, _| ZERO)
    }

    fn global_expression(&mut self, module: &Module, handle: Handle<Expression>) -> Lowered<Value> {
        let expression = &module.global_expressions[handle];
        self.expression(module, expression, &mut |this, handle| {
            this.global_expression(module, handle)
        })
    }

    pub fn value(&mut self, call: &Call, handle: Handle<Expression>) -> Lowered<Value> {
        match &call.values[handle.index()] {
            Some(value) => Ok(value.clone()),
            None => self.evaluate(call, handle),
        }
    }

    fn evaluate(&mut self, call: &Call, handle: Handle<Expression>) -> Lowered<Value> {
        match call.function.expressions[handle] {
            Expression::FunctionArgument(index) => Ok(call.arguments[index as usize].clone()),
            Expression::LocalVariable(local) => {
                Ok(Value::Pointer(call.result + 1 + local.index(), Vec::new()))
            }
            ref other => self.expression(call.module, other, &mut |this, handle| {
                this.value(call, handle)
            }),
        }
    }

    fn expression(
        &mut self,
        module: &Module,
        expression: &Expression,
        get: &mut dyn FnMut(&mut Self, Handle<Expression>) -> Lowered<Value>,
    ) -> Lowered<Value> {
        Ok(match *expression {
            Expression::Literal(literal) => self.literal(literal)?,
            Expression::Constant(constant) => {
                self.global_expression(module, module.constants[constant].init)?
            }
            Expression::Override(handle) => self.overridden(module, &module.overrides[handle])?,
            Expression::ZeroValue(ty) => self.zero(module, ty)?,
            Expression::GlobalVariable(global) => Value::Pointer(global.index(), Vec::new()),
            Expression::Compose { ty, ref components } => {
                let parts: Vec<Value> = components
                    .iter()
                    .map(|&part| get(self, part))
                    .collect::<Lowered<_>>()?;
                match module.types[ty].inner {
                    TypeInner::Vector { .. } => {
                        parts.iter().flat_map(Value::items).cloned().collect()
                    }
                    _ => parts.into_iter().collect(),
                }
            }
            Expression::Splat { size, value } => {
                std::iter::repeat_n(get(self, value)?, size as usize).collect()
            }
            Expression::Swizzle {
                size,
                vector,
                pattern,
            } => {
                let vector = get(self, vector)?;
                pattern[..size as usize]
                    .iter()
                    .map(|&index| vector.items()[index as usize].clone())
                    .collect()
            }
            Expression::Access { base, index } => {
                let (base, index) = (get(self, base)?, get(self, index)?.id());
                self.flow.index(base, index)
            }
            Expression::AccessIndex { base, index } => {
                let (base, index) = (get(self, base)?, self.flow.word(index));
                self.flow.index(base, index)
            }
            Expression::Load { pointer } => {
                let (variable, path) = target(get(self, pointer)?);
                let whole = self.variables[variable].clone();
                path.into_iter()
                    .fold(whole, |value, index| self.flow.index(value, index))
            }
            Expression::Unary { op, expr } => {
                let value = get(self, expr)?;
                value.map(None, &mut |id| match op {
                    naga::UnaryOperator::Negate => self.flow.negate(value.kind(), id),
                    _ => self.flow.not(id),
                })
            }
            Expression::Binary { op, left, right } => {
                let (left, right) = (get(self, left)?, get(self, right)?);
                self.flow.binary(op, &left, &right)
            }
            Expression::Select {
                condition,
                accept,
                reject,
            } => {
                let (condition, accept, reject) = (
                    get(self, condition)?,
                    get(self, accept)?,
                    get(self, reject)?,
                );
                self.flow.select(&condition, &accept, &reject)
            }
            Expression::Relational { fun, argument } => {
                let (op, neutral) = if fun == naga::RelationalFunction::All {
                    (Op::And, ALL)
                } else {
                    (Op::Or, ZERO)
                };
                let leaves = get(self, argument)?.leaves();
                Value::Scalar(
                    Kind::Bool,
                    leaves
                        .into_iter()
                        .fold(neutral, |a, b| self.flow.op2(op, a, b)),
                )
            }
            Expression::Math {
                fun,
                arg,
                arg1,
                arg2,
                arg3,
            } => {
                let handles = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let arguments: Vec<Value> = handles
                    .map(|handle| get(self, handle))
                    .collect::<Lowered<_>>()?;
                self.math(fun, &arguments)?
            }
            Expression::Derivative { axis, expr, .. } => {
                get(self, expr)?.map(None, &mut |id| self.derivative(axis, id))
            }
            Expression::As { expr, target } => {
                let value = get(self, expr)?;
                self.flow.convert(&value, target.kind)
            }
            Expression::Bitcast { expr, ty } => {
                get(self, expr)?.map(module.types[ty].inner.scalar_kind(), &mut |id| id)
            }
            _ => return Err(self.unsupported("textures, atomics or subgroups")),
        })
    }

    fn literal(&mut self, literal: Literal) -> Lowered<Value> {
        let (kind, bits) = match literal {
            Literal::F32(value) => (Kind::Float, value.to_bits()),
            Literal::I32(value) => (Kind::Sint, value as u32),
            Literal::U32(value) => (Kind::Uint, value),
            Literal::Bool(value) => (Kind::Bool, u32::from(value).wrapping_neg()),
            _ => return Err(self.unsupported("numbers that are not of 32 bits")),
        };
        Ok(Value::Scalar(kind, self.flow.word(bits)))
    }

    fn overridden(&mut self, module: &Module, declared: &naga::Override) -> Lowered<Value> {
        let set = declared
            .name
            .as_deref()
            .and_then(|name| self.host.constant(self.shader, name));
        if let (None, Some(init)) = (set, declared.init) {
            return self.global_expression(module, init);
        }
        let whole = Value::Scalar(Kind::Uint, self.flow.word(set.unwrap_or(0)));
        let kind = self.zero(module, declared.ty)?.kind();
        Ok(self.flow.convert(&whole, kind))
    }

    fn derivative(&mut self, axis: naga::DerivativeAxis, id: Id) -> Id {
        let flow = &mut self.flow;
        let [across, down] = [0, 1].map(|axis| flow.add(Node::Derivative(axis, id)));
        match axis {
            naga::DerivativeAxis::X => across,
            naga::DerivativeAxis::Y => down,
            naga::DerivativeAxis::Width => {
                let magnitude = flow.word(0x7fff_ffff);
                let [across, down] =
                    [across, down].map(|slope| flow.op2(Op::And, slope, magnitude));
                flow.op2(Op::FAdd, across, down)
            }
        }
    }

    pub fn call(
        &mut self,
        module: &'a Module,
        function: &'a Function,
        arguments: Vec<Value>,
    ) -> Lowered<Value> {
        self.calls += 1;
        if self.calls > MOST_CALLS {
            return Err(self.too_long());
        }
        let nothing = match &function.result {
            Some(result) => self.zero(module, result.ty)?,
            None => Value::Scalar(Kind::Uint, ZERO),
        };
        if let Some(scalars) = self.intrinsic(function, &arguments)? {
            let mut scalars = scalars.into_iter();
            return Ok(nothing.map(None, &mut |zero| scalars.next().unwrap_or(zero)));
        }
        let mut call = Call {
            module,
            function,
            arguments,
            values: vec![None; function.expressions.len()],
            result: self.variables.len(),
            returns: self.joins.len(),
            breaks: Vec::new(),
            continues: Vec::new(),
        };
        self.variables.push(nothing);
        self.begin_join();
        for (handle, local) in function.local_variables.iter() {
            let value = match local.init {
                Some(init) => self.value(&call, init)?,
                None => self.zero(module, local.ty).map_err(|failure| Failure {
                    spans: vec![function.local_variables.get_span(handle)],
                    ..failure
                })?,
            };
            self.variables.push(value);
        }
        self.block(&mut call, &function.body)?;
        self.arrive(call.returns);
        self.end_join();
        self.variables.truncate(call.result + 1);
        Ok(self.variables.pop().expect("the result was pushed"))
    }

    fn intrinsic(&mut self, function: &Function, arguments: &[Value]) -> Lowered<Option<Vec<Id>>> {
        // The prefix spares every other call the list of its arguments.
        let Some(name) = function
            .name
            .as_deref()
            .filter(|name| name.starts_with("host_"))
        else {
            return Ok(None);
        };
        let scalars: Vec<Id> = arguments.iter().flat_map(Value::leaves).collect();
        let provided = self.host.intrinsic(&mut self.flow, name, &scalars);
        provided.transpose().map_err(|message| self.fail(message))
    }

    fn too_long(&self) -> Failure {
        self.fail(format!("with every call written out, this shader comes to more than {MOST_OPERATIONS} operations"))
    }

    pub fn block(&mut self, call: &mut Call<'a>, block: &'a Block) -> Lowered<()> {
        for (statement, &span) in block.span_iter() {
            if self.mask == ZERO {
                break;
            }
            let mask = self.mask;
            let outcome = match self.flow.nodes.len() > MOST_OPERATIONS {
                true => Err(self.too_long()),
                false => self.statement(call, statement, span),
            };
            if let Err(mut failure) = outcome {
                // A function of `math.wgsl` has spans of its own text.
                failure
                    .spans
                    .extend((!super::math::is_library(call.module)).then_some(span));
                return Err(failure);
            }
            if self.mask != mask {
                self.guard();
            }
        }
        Ok(())
    }

    fn statement(
        &mut self,
        call: &mut Call<'a>,
        statement: &'a Statement,
        span: Span,
    ) -> Lowered<()> {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    call.values[handle.index()] = Some(self.evaluate(call, handle)?);
                }
            }
            Statement::Block(ref block) => self.block(call, block)?,
            Statement::Store { pointer, value } => {
                let ((variable, path), value) =
                    (target(self.value(call, pointer)?), self.value(call, value)?);
                self.variables[variable] =
                    self.flow.replaced(&self.variables[variable], &path, &value);
            }
            Statement::Call {
                function,
                ref arguments,
                result,
            } => {
                let arguments = arguments
                    .iter()
                    .map(|&argument| self.value(call, argument))
                    .collect::<Lowered<_>>()?;
                let value = self.call(call.module, &call.module.functions[function], arguments)?;
                if let Some(result) = result {
                    call.values[result.index()] = Some(value);
                }
            }
            Statement::Return { value } => {
                if let Some(value) = value {
                    self.variables[call.result] = self.value(call, value)?;
                }
                self.arrive(call.returns);
            }
            // The outermost function's result is still zero, which is a clear pixel.
            Statement::Kill => self.arrive(0),
            Statement::Break => self.arrive(call.breaks[call.breaks.len() - 1]),
            Statement::Continue => self.arrive(call.continues[call.continues.len() - 1]),
            Statement::If {
                condition,
                ref accept,
                ref reject,
            } => {
                let condition = self.value(call, condition)?.id();
                self.branch(condition, &mut |this, is_accepted| {
                    this.block(call, if is_accepted { accept } else { reject })
                })?;
            }
            Statement::Switch {
                selector,
                ref cases,
            } => self.switch(call, selector, cases)?,
            Statement::Loop {
                ref body,
                ref continuing,
                break_if,
            } => {
                self.repeat(
                    call,
                    &super::control::Loop {
                        body,
                        continuing,
                        break_if,
                        span,
                    },
                )?;
            }
            _ => return Err(self.unsupported("barriers, atomics or subgroups")),
        }
        Ok(())
    }
}

/// The variable that a pointer leads into, and the indices on the way.
fn target(pointer: Value) -> (usize, Vec<Id>) {
    match pointer {
        Value::Pointer(variable, path) => (variable, path),
        _ => unreachable!("validation allows only a pointer here"),
    }
}
