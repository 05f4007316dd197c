//! WGSL values as trees of scalars, and the operators on them.

use std::rc::Rc;

use wgpu::naga::{BinaryOperator, ScalarKind as Kind};

use super::flow::{Dataflow, Id, ZERO};
use super::op::Op;

/// A constant array of fewer items than this is read by comparing the index with each position.
const SMALLEST_TABLE: usize = 5;

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Kind, Id),
    /// A vector, a matrix's columns, an array or a struct.
    List(Rc<[Value]>),
    /// A variable, and the indices that lead into it.
    Pointer(usize, Vec<Id>),
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(_, one), Self::Scalar(_, other)) => one == other,
            // Every branch and call compares all the variables, of which most are the very same list.
            (Self::List(one), Self::List(other)) => Rc::ptr_eq(one, other) || one == other,
            _ => false,
        }
    }
}

impl FromIterator<Self> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

impl Value {
    /// A scalar is a list of itself.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn id(&self) -> Id {
        match self {
            Self::Scalar(_, id) => *id,
            _ => unreachable!("validation allows only a scalar here"),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Scalar(kind, _) => *kind,
            _ => self.items()[0].kind(),
        }
    }

    /// Its scalars, in order.
    pub fn leaves(&self) -> Vec<Id> {
        fn collect(value: &Value, leaves: &mut Vec<Id>) {
            match value {
                Value::List(items) => items.iter().for_each(|item| collect(item, leaves)),
                scalar => leaves.push(scalar.id()),
            }
        }
        let mut leaves = Vec::new();
        collect(self, &mut leaves);
        leaves
    }

    /// The same shape, with each scalar replaced. Scalars keep their kinds unless `kind` is given.
    pub fn map(&self, kind: Option<Kind>, each: &mut impl FnMut(Id) -> Id) -> Self {
        match self {
            Self::List(items) => items.iter().map(|item| item.map(kind, each)).collect(),
            scalar => Self::Scalar(kind.unwrap_or(scalar.kind()), each(scalar.id())),
        }
    }

    pub fn transposed(&self) -> Self {
        let row = |row: usize| {
            self.items()
                .iter()
                .map(|column| column.items()[row].clone())
                .collect()
        };
        (0..self.items()[0].items().len()).map(row).collect()
    }

    fn is_matrix(&self) -> bool {
        matches!(self.items()[0], Self::List(_))
    }
}

/// Applies `each` to matching scalars. A scalar beside a list is repeated. The result's kind is `kind`, or else the last operand's.
pub fn zip<const N: usize>(
    values: [&Value; N],
    kind: Option<Kind>,
    each: &mut impl FnMut([Id; N]) -> Id,
) -> Value {
    let Some(list) = values.iter().find(|value| matches!(value, Value::List(_))) else {
        return Value::Scalar(
            kind.unwrap_or(values[N - 1].kind()),
            each(values.map(Value::id)),
        );
    };
    let item = |index| {
        zip(
            values.map(|value| value.items().get(index).unwrap_or(value)),
            kind,
            each,
        )
    };
    (0..list.items().len()).map(item).collect()
}

pub fn by_kind(kind: Kind, [float, signed, unsigned]: [Op; 3]) -> Op {
    match kind {
        Kind::Float => float,
        Kind::Sint => signed,
        _ => unsigned,
    }
}

impl Dataflow {
    pub(super) fn select(&mut self, condition: &Value, accept: &Value, reject: &Value) -> Value {
        zip([condition, accept, reject], None, &mut |[
            condition,
            accept,
            reject,
        ]| {
            self.op3(Op::Select, condition, accept, reject)
        })
    }

    pub(super) fn negate(&mut self, kind: Kind, a: Id) -> Id {
        self.op2(by_kind(kind, [Op::FSub, Op::ISub, Op::ISub]), ZERO, a)
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: &Value,
        right: &Value,
    ) -> Value {
        use BinaryOperator::*;
        if let (Multiply, Value::List(_), Value::List(columns)) = (operator, left, right) {
            match (left.is_matrix(), right.is_matrix()) {
                (true, true) => {
                    return columns
                        .iter()
                        .map(|column| self.binary(operator, left, column))
                        .collect();
                }
                (true, false) => {
                    return left
                        .transposed()
                        .items()
                        .iter()
                        .map(|row| self.dot(row, right))
                        .collect();
                }
                (false, true) => {
                    return columns
                        .iter()
                        .map(|column| self.dot(left, column))
                        .collect();
                }
                (false, false) => {}
            }
        }
        let kind = left.kind();
        let compares = matches!(
            operator,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual
        );
        let result = if compares { Kind::Bool } else { kind };
        zip([left, right], Some(result), &mut |[a, b]| {
            self.scalar_binary(operator, kind, a, b)
        })
    }

    pub(super) fn scalar_binary(
        &mut self,
        operator: BinaryOperator,
        kind: Kind,
        a: Id,
        b: Id,
    ) -> Id {
        use BinaryOperator as B;
        use Op::*;
        let ops = match operator {
            B::Add => [FAdd, IAdd, IAdd],
            B::Subtract => [FSub, ISub, ISub],
            B::Multiply => [FMul, IMul, IMul],
            B::Divide => [FDiv, IDiv, UDiv],
            B::Equal => [FEqual, IEqual, IEqual],
            B::Less => [FLess, ILess, ULess],
            B::And | B::LogicalAnd => [And; 3],
            B::InclusiveOr | B::LogicalOr => [Or; 3],
            B::ExclusiveOr => [Xor; 3],
            B::ShiftLeft => [Shl; 3],
            B::ShiftRight => [IShr, IShr, UShr],
            B::LessEqual if kind == Kind::Float => [FLessEqual; 3],
            B::Greater => return self.scalar_binary(B::Less, kind, b, a),
            B::GreaterEqual => return self.scalar_binary(B::LessEqual, kind, b, a),
            B::LessEqual | B::NotEqual => {
                let opposite = if operator == B::NotEqual {
                    B::Equal
                } else {
                    B::Less
                };
                let opposite = self.scalar_binary(opposite, kind, b, a);
                return self.not(opposite);
            }
            B::Modulo => {
                let mut quotient = self.scalar_binary(B::Divide, kind, a, b);
                if kind == Kind::Float {
                    quotient = self.op1(Trunc, quotient);
                }
                let product = self.scalar_binary(B::Multiply, kind, quotient, b);
                let rest = self.scalar_binary(B::Subtract, kind, a, product);
                // WGSL's remainder of a division by zero is zero.
                let is_by_zero = self.op2(IEqual, b, ZERO);
                return self.op3(Select, is_by_zero, ZERO, rest);
            }
        };
        self.op2(by_kind(kind, ops), a, b)
    }

    pub(super) fn dot(&mut self, left: &Value, right: &Value) -> Value {
        let kind = left.kind();
        let products = self.binary(BinaryOperator::Multiply, left, right).leaves();
        let add = |sum, product| self.scalar_binary(BinaryOperator::Add, kind, sum, product);
        Value::Scalar(kind, products.into_iter().fold(ZERO, add))
    }

    pub(super) fn one(&mut self, kind: Kind) -> Id {
        if kind == Kind::Float {
            self.float(1.0)
        } else {
            self.word(1)
        }
    }

    pub(super) fn convert(&mut self, value: &Value, to: Kind) -> Value {
        let from = value.kind();
        value.map(Some(to), &mut |a| match (from, to) {
            (Kind::Bool, Kind::Bool) => a,
            (Kind::Bool, _) => {
                let one = self.one(to);
                self.op2(Op::And, a, one)
            }
            (_, Kind::Bool) => self.scalar_binary(BinaryOperator::NotEqual, from, a, ZERO),
            (Kind::Float, Kind::Sint) => self.op1(Op::FToI, a),
            (Kind::Float, Kind::Uint) => self.op1(Op::FToU, a),
            (Kind::Sint, Kind::Float) => self.op1(Op::IToF, a),
            (Kind::Uint, Kind::Float) => self.op1(Op::UToF, a),
            _ => a,
        })
    }

    /// An item of a list, or a pointer to one. An index past the end gives the last item, as wgpu's bounds checks do.
    pub(super) fn index(&mut self, base: Value, index: Id) -> Value {
        if let Value::Pointer(variable, mut path) = base {
            path.push(index);
            return Value::Pointer(variable, path);
        }
        let items = base.items();
        let last = &items[items.len() - 1];
        if let Some(index) = self.constant(index) {
            return items.get(index as usize).unwrap_or(last).clone();
        }
        let leaves: Vec<Vec<Id>> = items.iter().map(Value::leaves).collect();
        let mut leaf = 0;
        last.map(None, &mut |_| {
            let choices: Vec<Id> = leaves.iter().map(|item| item[leaf]).collect();
            leaf += 1;
            self.choose(&choices, index)
        })
    }

    fn choose(&mut self, choices: &[Id], index: Id) -> Id {
        let constants: Option<Vec<u32>> = choices.iter().map(|&id| self.constant(id)).collect();
        if let Some(table) = constants.filter(|table| table.len() >= SMALLEST_TABLE) {
            return self.table(table, index);
        }
        let (&last, others) = choices.split_last().expect("a list has items");
        others
            .iter()
            .enumerate()
            .fold(last, |other, (position, &chosen)| {
                let is_chosen = self.is_at(index, position);
                self.op3(Op::Select, is_chosen, chosen, other)
            })
    }

    fn is_at(&mut self, index: Id, position: usize) -> Id {
        let position = self.word(position as u32);
        self.op2(Op::IEqual, index, position)
    }

    /// `whole` with `part` in the place that `path` leads to.
    pub(super) fn replaced(&mut self, whole: &Value, path: &[Id], part: &Value) -> Value {
        let Some((&index, rest)) = path.split_first() else {
            return part.clone();
        };
        let item = |(position, item): (usize, &Value)| {
            let is_chosen = self.is_at(index, position);
            if is_chosen == ZERO {
                return item.clone();
            }
            let new = self.replaced(item, rest, part);
            self.select(&Value::Scalar(Kind::Bool, is_chosen), &new, item)
        };
        whole.items().iter().enumerate().map(item).collect()
    }
}
