//! Scalar values in single assignment, simplified and shared as they are built.

use wgpu::naga::{FastHashMap, Span};

use super::op::{Op, TRUE};

/// The index of a [`Node`].
pub type Id = u32;
/// The constant 0, which is also `false` and `0.0`.
pub const ZERO: Id = 0;
/// The constant with every bit set, which is `true`.
pub const ALL: Id = 1;
pub const X: Id = 2;
pub const Y: Id = 3;

/// The input that holds the parameters' pictures, ramps and palettes. Unlike other inputs, it is known before any pass runs.
pub const LOOKUPS: u8 = 0;

/// The farthest fixed offset. A plane has a border of zeros as wide as the offsets at which it is read.
const FARTHEST: u32 = 1024;

/// Each can be turned off, so that tests can show that none changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimizations {
    pub unroll_loops: bool,
    /// Loads at a fixed offset, and sums of such loads, get instructions of their own.
    pub fixed_offsets: bool,
    /// A branch leaves out the tiles that have no lane in it.
    pub guard_branches: bool,
    /// Arithmetic on a value that is rounded to a few steps becomes a table.
    pub tabulate_steps: bool,
    /// The processor moves instructions into branches, and joins pairs of them.
    pub rewrite_code: bool,
    pub skip_clear_tiles: bool,
    /// A pass that does not change over time runs once.
    pub share_moments: bool,
    pub fuse_steps: bool,
    /// A large picture is drawn in bands of rows, on several threads.
    pub bands: bool,
    /// Use the widest vectors that the processor has.
    pub wide_vectors: bool,
}

impl Default for Optimizations {
    fn default() -> Self {
        Self {
            unroll_loops: true,
            fixed_offsets: true,
            guard_branches: true,
            tabulate_steps: true,
            rewrite_code: true,
            skip_clear_tiles: true,
            share_moments: true,
            fuse_steps: true,
            bands: true,
            wide_vectors: true,
        }
    }
}

/// What a value may differ by within one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Varies {
    Never,
    /// By the lane's x (0) alone, or by its y (1) alone.
    Along(u8),
    ByPixel,
}

impl Varies {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, varies) | (varies, Self::Never) => varies,
            _ if self == other => self,
            _ => Self::ByPixel,
        }
    }
}

/// One channel of one of a pass's inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Channel {
    pub input: u8,
    pub index: u8,
}

/// How a [`Node::Tap`] joins a loaded value to the result so far.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Fold {
    /// `so_far + loaded * weight`
    Sum,
    /// `min(so_far, loaded + weight)`
    Min,
    /// `max(so_far, loaded + weight)`
    Max,
}

impl Fold {
    #[inline(always)]
    pub fn eval(self, so_far: u32, loaded: u32, weight: u32) -> u32 {
        match self {
            Self::Sum => Op::FMulAdd.eval(loaded, weight, so_far),
            Self::Min => Op::FMin.eval(so_far, Op::FAdd.eval(loaded, weight, 0), 0),
            Self::Max => Op::FMax.eval(so_far, Op::FAdd.eval(loaded, weight, 0), 0),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Node {
    Constant(u32),
    /// One of the words that are given for each frame.
    Uniform(u32),
    /// The lane's x (0) or y (1).
    Coordinate(u8),
    Op(Op, [Id; 3]),
    /// A load at a fixed offset from the lane's own pixel.
    Near(Channel, [i32; 2]),
    /// Such a load as one term of a blur or of a search.
    Tap {
        channel: Channel,
        offset: [i32; 2],
        fold: Fold,
        weight: u32,
        so_far: Id,
    },
    /// What an x (0) or a y (1) adds to the index of a texel of an input. Outside the input, that texel is zero.
    Address {
        input: u8,
        axis: u8,
        coordinate: Id,
    },
    /// A load at the sum of two addresses.
    Gather(Channel, [Id; 2]),
    /// That load, mixed by a share with the load of the pixel to its right. Two of these make a smooth sample.
    Between(Channel, [Id; 3]),
    /// An item of one of [`Dataflow::tables`].
    Table(u32, Id),
    /// The difference across each pair of lanes along x (0) or y (1), as a GPU takes it within each block of 2 x 2.
    Derivative(u8, Id),
    /// A variable that [`Step::Assign`] writes, where lanes that took different paths meet.
    Cell,
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        match self {
            Self::Op(_, operands) | Self::Between(_, operands) => operands,
            Self::Gather(_, addresses) => addresses,
            Self::Tap { so_far: id, .. }
            | Self::Address { coordinate: id, .. }
            | Self::Table(_, id)
            | Self::Derivative(_, id) => std::slice::from_ref(id),
            _ => &[],
        }
    }

    /// The channel that it loads from.
    pub fn channel(&self) -> Option<Channel> {
        match *self {
            Self::Near(channel, _)
            | Self::Tap { channel, .. }
            | Self::Gather(channel, _)
            | Self::Between(channel, _) => Some(channel),
            _ => None,
        }
    }
}

/// Writes `value` to `cell` in the lanes of `mask`.
#[derive(Clone, Copy)]
pub struct Assignment {
    pub cell: Id,
    pub mask: Id,
    pub value: Id,
}

pub enum Step {
    Compute(Id),
    Assign(Vec<Assignment>),
    /// Until the matching `End`, the tiles that have no lane in the mask may be left out. Their values are then garbage.
    Guard(Id),
    End,
    /// Holds the place of the loop in its shader, and which of the lowered shaders that is.
    Loop(usize, Span),
    /// Goes back to the matching `Loop` with the tiles that have a lane in the mask.
    Repeat(Id),
}

#[derive(Default)]
pub struct Dataflow {
    pub nodes: Vec<Node>,
    /// The varying values in order. Those that never vary are computed once for a frame, before these.
    pub steps: Vec<Step>,
    /// Constant arrays that are read at an index that varies.
    pub tables: Vec<Vec<u32>>,
    pub optimizations: Optimizations,
    varies: Vec<Varies>,
    known: FastHashMap<Node, Id>,
    /// The values that each open guard or loop has made, which nothing after it may share.
    regions: Vec<Vec<Node>>,
}

impl Dataflow {
    pub fn new(optimizations: Optimizations) -> Self {
        let mut flow = Self {
            optimizations,
            ..Self::default()
        };
        for node in [
            Node::Constant(0),
            Node::Constant(TRUE),
            Node::Coordinate(0),
            Node::Coordinate(1),
        ] {
            flow.add(node);
        }
        flow
    }

    pub fn node(&self, id: Id) -> Node {
        self.nodes[id as usize]
    }

    pub fn varies(&self, id: Id) -> Varies {
        self.varies[id as usize]
    }

    pub fn add(&mut self, node: Node) -> Id {
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let id = self.nodes.len() as Id;
        let varies = match node {
            Node::Coordinate(axis) => Varies::Along(axis),
            Node::Cell => Varies::ByPixel,
            _ if node
                .channel()
                .is_some_and(|channel| channel.input != LOOKUPS) =>
            {
                Varies::ByPixel
            }
            _ => node
                .operands()
                .iter()
                .fold(Varies::Never, |all, &id| all.and(self.varies(id))),
        };
        self.nodes.push(node);
        self.varies.push(varies);
        if node == Node::Cell {
            return id;
        }
        self.known.insert(node, id);
        if varies == Varies::ByPixel {
            self.steps.push(Step::Compute(id));
            if let Some(region) = self.regions.last_mut() {
                region.push(node);
            }
        }
        id
    }

    pub(super) fn open(&mut self, step: Step) {
        self.steps.push(step);
        self.regions.push(Vec::new());
    }

    pub(super) fn close(&mut self, step: Step) {
        self.steps.push(step);
        for node in self.regions.pop().expect("a region is open") {
            self.known.remove(&node);
        }
    }

    pub fn word(&mut self, bits: u32) -> Id {
        self.add(Node::Constant(bits))
    }

    pub fn float(&mut self, value: f32) -> Id {
        self.word(value.to_bits())
    }

    pub fn constant(&self, id: Id) -> Option<u32> {
        match self.node(id) {
            Node::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn op1(&mut self, op: Op, a: Id) -> Id {
        self.op3(op, a, ZERO, ZERO)
    }

    pub fn op2(&mut self, op: Op, a: Id, b: Id) -> Id {
        self.op3(op, a, b, ZERO)
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.op2(Op::Xor, a, ALL)
    }

    /// `x * 0` folds to 0. WGSL allows that, since it lets an implementation assume that no NaN or infinity occurs.
    pub fn op3(&mut self, op: Op, a: Id, b: Id, c: Id) -> Id {
        use Op::*;
        const ONE: u32 = 1f32.to_bits();
        let constants = [a, b, c].map(|id| self.constant(id));
        if let [Some(a), Some(b), Some(c)] = constants {
            return self.word(op.eval(a, b, c));
        }
        if matches!(
            (op, constants),
            (
                FAdd | FMul | IAdd | IMul | And | Or | Xor | IMin | IMax,
                [Some(_), None, _]
            )
        ) {
            return self.op2(op, b, a);
        }
        match (op, self.node(a), self.node(b)) {
            (Select, ..) if a == ZERO => c,
            (Select, ..) if a == ALL || b == c => b,
            (Select, Node::Op(Xor, [opposite, ALL, _]), _) => self.op3(Select, opposite, c, b),
            (Select, ..) if c == ZERO => self.op2(And, a, b),
            (Select, ..) if b == ALL => self.op2(Or, a, c),
            (FAdd | FSub | IAdd | ISub | Or | Xor | Shl | IShr | UShr, ..) if b == ZERO => a,
            (FMul | IMul | And, ..) if b == ZERO => ZERO,
            (FMul | FDiv, _, Node::Constant(ONE)) | (IMul | IDiv | UDiv, _, Node::Constant(1)) => a,
            (And, ..) if b == ALL || a == b => a,
            (Or, ..) if b == ALL => ALL,
            (FMix, ..) if c == ZERO || a == b => a,
            (FMix, Node::Gather(channel, [left, row]), Node::Gather(other, [right, same]))
                if (channel, row) == (other, same) && self.are_neighbours(left, right) =>
            {
                self.add(Node::Between(channel, [left, row, c]))
            }
            _ if let Some(table) = self.tabulate(op, [a, b, c]) => table,
            (FToI, ..) if self.is_small(a) => {
                let whole = self.op1(Trunc, a);
                self.add(Node::Op(WholeToI, [whole, ZERO, ZERO]))
            }
            (FDiv, _, Node::Constant(bits))
                if f32::from_bits(bits).is_normal() && bits << 9 == 0 =>
            {
                let exact_inverse = self.float(1.0 / f32::from_bits(bits));
                self.op2(FMul, a, exact_inverse)
            }
            (Xor, Node::Op(Xor, [inner, same, _]), _) if same == b => inner,
            (ISub, _, Node::Constant(bits)) => {
                let negated = self.word(bits.wrapping_neg());
                self.op2(IAdd, a, negated)
            }
            (FSub, _, Node::Constant(bits)) => {
                let negated = self.float(-f32::from_bits(bits));
                self.op2(FAdd, a, negated)
            }
            (IAdd, Node::Op(IAdd, [inner, first, _]), Node::Constant(_))
                if self.constant(first).is_some() =>
            {
                let both = self.op2(IAdd, first, b);
                self.op2(IAdd, inner, both)
            }
            (FAdd, _, Node::Op(FMul, [x, y, _])) if self.varies(b) == Varies::ByPixel => {
                self.multiply_add(x, y, a)
            }
            (FAdd, Node::Op(FMul, [x, y, _]), _) if self.varies(a) == Varies::ByPixel => {
                self.multiply_add(x, y, b)
            }
            (FMin | FMax, _, Node::Op(FAdd, [x, y, _])) => {
                let fold = if op == FMin { Fold::Min } else { Fold::Max };
                self.tap(fold, a, x, y)
                    .unwrap_or_else(|| self.add(Node::Op(op, [a, b, c])))
            }
            _ => self.add(Node::Op(op, [a, b, c])),
        }
    }

    fn multiply_add(&mut self, x: Id, y: Id, mut sum: Id) -> Id {
        // A blur's first term becomes a tap like the rest. Adding it to -0 changes none of its bits.
        if let Node::Op(Op::FMul, [loaded, weight, _]) = self.node(sum)
            && self.node(loaded).channel() == self.node(x).channel()
        {
            let nothing = self.float(-0.0);
            sum = self.tap(Fold::Sum, nothing, loaded, weight).unwrap_or(sum);
        }
        self.tap(Fold::Sum, sum, x, y)
            .unwrap_or_else(|| self.add(Node::Op(Op::FMulAdd, [x, y, sum])))
    }

    /// `None` unless `loaded` is a load at a fixed offset and `weight` a constant.
    fn tap(&mut self, fold: Fold, so_far: Id, loaded: Id, weight: Id) -> Option<Id> {
        let (Node::Near(channel, offset), Node::Constant(weight)) =
            (self.node(loaded), self.node(weight))
        else {
            return None;
        };
        Some(self.add(Node::Tap {
            channel,
            offset,
            fold,
            weight,
            so_far,
        }))
    }

    /// `is_aligned` says that the input has the size of the pass's own result, so that a fixed offset stays near it.
    pub fn load(&mut self, channel: Channel, at: [Id; 2], is_aligned: bool) -> Id {
        let offset = |id: Id, axis: Id| match self.node(id) {
            Node::Op(Op::IAdd, [base, by, _]) if base == axis => {
                Some(self.constant(by)? as i32).filter(|by| by.unsigned_abs() <= FARTHEST)
            }
            _ => (id == axis).then_some(0),
        };
        if let (Some(x), Some(y)) = (offset(at[0], X), offset(at[1], Y))
            && is_aligned
            && self.optimizations.fixed_offsets
        {
            return self.add(Node::Near(channel, [x, y]));
        }
        let addresses = [0, 1].map(|axis| {
            self.add(Node::Address {
                input: channel.input,
                axis,
                coordinate: at[usize::from(axis)],
            })
        });
        self.add(Node::Gather(channel, addresses))
    }

    /// Whether the second address is that of the pixel to the right of the first.
    fn are_neighbours(&self, left: Id, right: Id) -> bool {
        let coordinate = |id| match self.node(id) {
            Node::Address { coordinate, .. } => Some(coordinate),
            _ => None,
        };
        let (Some(left), Some(right)) = (coordinate(left), coordinate(right)) else {
            return false;
        };
        let parts = |id| match self.node(id) {
            Node::Op(Op::IAdd, [base, by, _]) if let Some(by) = self.constant(by) => (base, by),
            _ => (id, 0),
        };
        let ((base, offset), right) = (parts(left), parts(right));
        let is_next = right == (base, offset.wrapping_add(1));
        is_next && self.optimizations.fixed_offsets
    }
}
