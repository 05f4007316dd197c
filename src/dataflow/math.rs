//! WGSL's built-in functions. The simplest are single operations, and `math.wgsl` makes the rest of those.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use wgpu::naga::{BinaryOperator, Function, MathFunction, Module, ScalarKind as Kind, TypeInner};

use super::flow::{ALL, Dataflow, Id, ZERO};
use super::lowering::{Lowered, Lowering};
use super::op::Op;
use super::value::{Value, by_kind, zip};

static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    wgpu::naga::front::wgsl::parse_str(include_str!("math.wgsl"))
        .expect("the tests run every function")
});

fn library_function(name: &str) -> Option<&'static Function> {
    let mut functions = LIBRARY.functions.iter().map(|(_, function)| function);
    functions.find(|function| function.name.as_deref() == Some(name))
}

impl Lowering<'_> {
    pub(super) fn math(&mut self, function: MathFunction, arguments: &[Value]) -> Lowered<Value> {
        use MathFunction as M;
        let [a, b, c] = [0, 1, 2].map(|index| arguments.get(index).unwrap_or(&arguments[0]));
        let kind = a.kind();
        let sixteen = self.flow.word(16);
        match function {
            M::Dot => Ok(self.flow.dot(a, b)),
            M::Transpose => Ok(a.transposed()),
            M::Determinant => self.library(&format!("Determinant{}", a.items().len()), arguments),
            M::Modf => ["ModfFract", "ModfWhole"]
                .iter()
                .map(|name| self.library(name, arguments))
                .collect(),
            M::Frexp => ["FrexpFract", "FrexpExponent"]
                .iter()
                .map(|name| self.library(name, arguments))
                .collect(),
            M::FirstLeadingBit | M::ExtractBits if kind == Kind::Sint => {
                self.library(&format!("{function:?}Signed"), arguments)
            }
            M::CountTrailingZeros | M::FirstTrailingBit | M::InsertBits => {
                let unsigned: Vec<Value> = arguments
                    .iter()
                    .map(|value| value.map(Some(Kind::Uint), &mut |id| id))
                    .collect();
                Ok(self
                    .library(&format!("{function:?}"), &unsigned)?
                    .map(Some(kind), &mut |id| id))
            }
            M::Pack2x16float => {
                let [low, high] =
                    [0, 1].map(|index| self.flow.op1(Op::ToHalf, a.items()[index].id()));
                let high = self.flow.op2(Op::Shl, high, sixteen);
                Ok(Value::Scalar(Kind::Uint, self.flow.op2(Op::Or, low, high)))
            }
            M::Unpack2x16float => {
                let halves = [a.id(), self.flow.op2(Op::UShr, a.id(), sixteen)];
                let widened = halves
                    .map(|half| Value::Scalar(Kind::Float, self.flow.op1(Op::FromHalf, half)));
                Ok(widened.into_iter().collect())
            }
            _ => match primitive(function, kind) {
                Some(apply) => Ok(zip([a, b, c], Some(kind), &mut |ids| {
                    apply(&mut self.flow, ids)
                })),
                None => self.library(&format!("{function:?}"), arguments),
            },
        }
    }

    /// Calls a function of `math.wgsl`, fitting the arguments to its parameters as that file describes.
    fn library(&mut self, name: &str, arguments: &[Value]) -> Lowered<Value> {
        let function = library_function(name)
            .ok_or_else(|| self.unsupported(&format!("the function {name}")))?;
        let width = |index: usize| match LIBRARY.types[function.arguments[index].ty].inner {
            TypeInner::Vector { size, .. } => size as usize,
            TypeInner::Matrix { columns, .. } => columns as usize,
            _ => 1,
        };
        let components = arguments[0].items().len();
        if width(0) == 1 && components > 1 {
            let of_component = |index: usize| {
                let scalars = arguments
                    .iter()
                    .map(|value| value.items().get(index).unwrap_or(value).clone());
                self.call(&LIBRARY, function, scalars.collect())
            };
            return (0..components).map(of_component).collect();
        }
        let padded = |(index, value): (usize, &Value)| match width(index) {
            1 => value.clone(),
            width => {
                let zeros = std::iter::repeat(Value::Scalar(value.kind(), ZERO));
                value
                    .items()
                    .iter()
                    .cloned()
                    .chain(zeros)
                    .take(width)
                    .collect()
            }
        };
        let result = self.call(
            &LIBRARY,
            function,
            arguments.iter().enumerate().map(padded).collect(),
        )?;
        Ok(match &result {
            Value::List(items) if components < width(0) => {
                items[..components].iter().cloned().collect()
            }
            _ => result,
        })
    }
}

type Primitive = Box<dyn Fn(&mut Dataflow, [Id; 3]) -> Id>;

/// The functions that take no more than a few operations on each component.
fn primitive(function: MathFunction, kind: Kind) -> Option<Primitive> {
    use MathFunction as M;
    use Op::*;
    let unary = |op| -> Primitive { Box::new(move |flow, [a, ..]| flow.op1(op, a)) };
    let binary = |op| -> Primitive { Box::new(move |flow, [a, b, _]| flow.op2(op, a, b)) };
    let ternary = |op| -> Primitive { Box::new(move |flow, [a, b, c]| flow.op3(op, a, b, c)) };
    let [min, max] = [[FMin, IMin, UMin], [FMax, IMax, UMax]].map(|ops| by_kind(kind, ops));
    Some(match (function, kind) {
        (M::Floor, _) => unary(Floor),
        (M::Ceil, _) => unary(Ceil),
        (M::Round, _) => unary(Round),
        (M::Trunc, _) => unary(Trunc),
        (M::Sqrt, _) => unary(Sqrt),
        (M::Exp2, _) => unary(Exp2),
        (M::Log2, _) => unary(Log2),
        (M::CountOneBits, _) => unary(CountOnes),
        (M::CountLeadingZeros, _) => unary(LeadingZeros),
        (M::ReverseBits, _) => unary(ReverseBits),
        (M::Min, _) => binary(min),
        (M::Max, _) => binary(max),
        (M::Mix, _) => ternary(FMix),
        (M::Fma, _) => ternary(FMulAdd),
        (M::Clamp, Kind::Float) => ternary(FClamp),
        (M::Clamp, _) => Box::new(move |flow, [a, low, high]| {
            let raised = flow.op2(max, a, low);
            flow.op2(min, raised, high)
        }),
        (M::Saturate, _) => Box::new(|flow, [a, ..]| {
            let one = flow.float(1.0);
            flow.op3(FClamp, a, ZERO, one)
        }),
        (M::Abs, Kind::Float) => Box::new(|flow, [a, ..]| {
            let magnitude = flow.word(0x7fff_ffff);
            flow.op2(And, a, magnitude)
        }),
        (M::Abs, Kind::Sint) => Box::new(move |flow, [a, ..]| {
            let negated = flow.negate(kind, a);
            flow.op2(IMax, a, negated)
        }),
        (M::Abs, _) => Box::new(|_, [a, ..]| a),
        (M::Cos | M::Sin, _) => Box::new(move |flow, [angle, ..]| {
            let per_radian = flow.float(1.0 / TAU);
            let phase = flow.float(if function == M::Sin { 0.25 } else { 0.0 });
            let turns = flow.op2(FMul, angle, per_radian);
            let turns = flow.op2(FSub, turns, phase);
            flow.op1(CosTurns, turns)
        }),
        (M::Sign, _) => Box::new(move |flow, [a, ..]| {
            let is_negative = flow.scalar_binary(BinaryOperator::Less, kind, a, ZERO);
            let is_positive = flow.scalar_binary(BinaryOperator::Less, kind, ZERO, a);
            let minus_one = if kind == Kind::Float {
                flow.float(-1.0)
            } else {
                ALL
            };
            let one = flow.one(kind);
            let one_or_zero = flow.op2(And, is_positive, one);
            flow.op3(Select, is_negative, minus_one, one_or_zero)
        }),
        _ => return None,
    })
}

pub fn is_library(module: &Module) -> bool {
    std::ptr::eq(module, &*LIBRARY)
}
