//! Runs a program over batches of tiles.

use std::ops::Range;

use bytemuck::cast;
use wgpu::naga::Span;

use super::gather::Words;
use super::plane::{Layout, Plane};
use super::program::{Action, Footprint, Instruction, Program, Tap};
use super::registers::{Bank, Register};
use super::unchecked::{File, Operand, Spread, Tile, Vectors};
use super::{BATCH, Corner, LANES, Lanes, TILE_HEIGHT, TILE_WIDTH, each_lane, for_tiles};
use crate::dataflow::{Channel, Fold, Op, for_each_op};
use crate::limits::ITERATIONS;

/// A loop that went past [`ITERATIONS`]: the step of the stage, and the place in that step's shader.
pub struct Endless(pub usize, pub Span);

/// One of the planes that a pass reads.
#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub layout: Layout,
    /// What is added to a place that the shader names, to give the place in the plane.
    pub shift: i32,
    /// Only its layout is used until the pass's tiles are run.
    pub plane: &'a Plane,
}

pub struct Context<'a> {
    pub vectors: Vectors,
    /// By [`Channel::input`].
    pub inputs: Vec<Binding<'a>>,
    pub uniforms: &'a [u32],
    /// Of the plane that is drawn.
    pub layout: Layout,
}

/// The registers of one program.
#[derive(Default)]
pub struct Machine {
    file: Vec<Tile>,
    /// By [`Bank`].
    spreads: [Spread; 4],
    /// The columns and the rows of tiles that have registers, and where the registers of each axis start.
    lines: [Range<usize>; 2],
    line_starts: [usize; 2],
    /// The tiles that were active outside each open guard and loop.
    outer: Vec<u32>,
}

impl Machine {
    /// Computes all that does not depend on the inputs' pixels, for some rows of tiles.
    pub fn begin(&mut self, program: &Program, context: &Context, rows: Range<usize>) {
        let own_rows = context.layout.own_tiles(1);
        self.lines = [
            context.layout.own_tiles(0),
            rows.start.max(own_rows.start)..rows.end.min(own_rows.end),
        ];
        let lengths = [0, 1].map(|axis| program.line_registers[axis] * self.lines[axis].len());
        self.line_starts = [program.tiles, program.tiles + lengths[0]];
        let length = self.file.len().max(program.tiles + lengths[0] + lengths[1]);
        self.file.resize(length, Tile([0; LANES]));
        self.spreads[Bank::Varying as usize] = Spread::new(0..BATCH as u32);
        // Only the body has loops.
        let _ = self.execute(&program.prologue, context, &[[0, 0]]);
        for (axis, side) in [TILE_WIDTH, TILE_HEIGHT]
            .into_iter()
            .enumerate()
            .filter(|&(axis, _)| lengths[axis] > 0)
        {
            let corners: Vec<Corner> = self.lines[axis]
                .clone()
                .map(|line| [(line * side) as i32; 2])
                .collect();
            for batch in corners.chunks(BATCH) {
                self.aim(program, axis, batch);
                let _ = self.execute(&program.lines[axis], context, batch);
            }
        }
    }

    /// The columns and the rows of tiles that [`Machine::begin`] was given, as far as they touch the plane's own canvas.
    pub fn lines(&self) -> [Range<usize>; 2] {
        self.lines.clone()
    }

    /// For each of those columns (0) or rows (1), the columns or the rows of an input's tiles that it may read.
    pub fn visible(
        &self,
        program: &Program,
        footprint: &Footprint,
        input: Layout,
        axis: usize,
    ) -> Vec<Range<usize>> {
        let (side, count) = (
            [TILE_WIDTH, TILE_HEIGHT][axis] as i32,
            input.tiles()[axis] as i32,
        );
        let (lane_step, unit) = [(1, 1), (TILE_WIDTH, input.stride() as i32)][axis];
        let visible = |line: usize| {
            if footprint.is_unbounded {
                return 0..count as usize;
            }
            let start = line as i32 * side;
            let [mut least, mut greatest] = [i32::MAX, i32::MIN];
            for register in &footprint.addresses {
                let own = if register.bank == Bank::Uniform {
                    0
                } else {
                    self.line_start(program, axis, line)
                };
                let lanes = &self.file[own + register.start as usize].0;
                for lane in 0..side as usize {
                    let address = lanes[lane * lane_step] as i32;
                    [least, greatest] = [least.min(address), greatest.max(address)];
                }
            }
            if !footprint.addresses.is_empty() {
                [least, greatest] = [least / unit, greatest / unit + footprint.beyond];
            }
            if let Some([before, after]) = footprint.offsets {
                [least, greatest] = [
                    least.min(start + before),
                    greatest.max(start + side - 1 + after),
                ];
            }
            // It is never empty, so that a band of the input that holds it also has the border that lies beyond it.
            let [first, last] =
                [least, greatest].map(|pixel| pixel.div_euclid(side).clamp(0, count - 1) as usize);
            first..last + 1
        };
        self.lines[axis].clone().map(visible).collect()
    }

    /// Runs the body over at most [`BATCH`] tiles.
    pub fn run(
        &mut self,
        program: &Program,
        context: &Context,
        corners: &[Corner],
    ) -> Result<(), Endless> {
        for axis in (0..2).filter(|&axis| program.line_registers[axis] > 0) {
            self.aim(program, axis, corners);
        }
        self.execute(&program.body, context, corners)
    }

    /// A register, as the last batch left it.
    #[inline(always)]
    pub fn results<const N: usize>(&mut self, registers: [Register; N]) -> [Operand<'_>; N] {
        let file = File::new(&mut self.file);
        registers
            .map(|register| file.operand(register.start, &self.spreads[register.bank as usize]))
    }

    fn line_start(&self, program: &Program, axis: usize, line: usize) -> usize {
        self.line_starts[axis] + (line - self.lines[axis].start) * program.line_registers[axis]
    }

    /// Points the registers of columns (0) or of rows (1) at those of some tiles.
    fn aim(&mut self, program: &Program, axis: usize, corners: &[Corner]) {
        let side = [TILE_WIDTH, TILE_HEIGHT][axis];
        let starts = corners.iter().map(|corner| {
            self.line_start(program, axis, corner[axis] as usize >> side.ilog2()) as u32
        });
        self.spreads[[Bank::Column, Bank::Row][axis] as usize] = Spread::new(starts);
    }

    fn execute(
        &mut self,
        code: &[Instruction],
        context: &Context,
        corners: &[Corner],
    ) -> Result<(), Endless> {
        let (file, spreads, outer) = (File::new(&mut self.file), &self.spreads, &mut self.outer);
        context.vectors.run(
            #[inline(always)]
            || execute(code, file, spreads, outer, context, corners),
        )
    }
}

#[inline(always)]
fn execute(
    code: &[Instruction],
    file: File,
    spreads: &[Spread; 4],
    outer: &mut Vec<u32>,
    context: &Context,
    corners: &[Corner],
) -> Result<(), Endless> {
    let mut active = u32::MAX >> (32 - corners.len());
    let (mut place, mut iterations) = (0, 0);
    while let Some(Instruction {
        action,
        result,
        operands: [a, b, c],
    }) = code.get(place)
    {
        let operand =
            |register: &Register| file.operand(register.start, &spreads[register.bank as usize]);
        let (result, a, b, c) = (operand(result), operand(a), operand(b), operand(c));
        place += 1;
        macro_rules! each {
            ($op:expr) => {
                for_tiles!(tile in active => {
                    let (a, b, c) = (a.get(tile), b.get(tile), c.get(tile));
                    result.set(tile, each_lane(#[inline(always)] |lane| $op.eval(a[lane], b[lane], c[lane])));
                })
            };
        }
        let batch = Batch {
            active,
            corners,
            result,
        };
        match *action {
            Action::Op(op) => for_each_op!(op, each),
            Action::Constant(bits) => result.set(0, [bits; LANES]),
            Action::Uniform(word) => result.set(0, [context.uniforms[word as usize]; LANES]),
            Action::Coordinate(axis) => batch.coordinates(usize::from(axis), context.layout.inset),
            Action::Near(channel, offset) => {
                batch.near(context.plane(channel), channel.index, offset)
            }
            Action::Taps(channel, Fold::Sum, ref taps) => {
                batch.taps(context.plane(channel), channel.index, Fold::Sum, taps, a)
            }
            Action::Taps(channel, Fold::Min, ref taps) => {
                batch.taps(context.plane(channel), channel.index, Fold::Min, taps, a)
            }
            Action::Taps(channel, Fold::Max, ref taps) => {
                batch.taps(context.plane(channel), channel.index, Fold::Max, taps, a)
            }
            Action::Address { input, axis } => {
                batch.addresses(&context.inputs[usize::from(input)], usize::from(axis), a)
            }
            Action::Gather(channel) => {
                batch.gather::<false>(context.words(channel), false, [a, b, c])
            }
            Action::Grid(channel) => batch.gather::<false>(context.words(channel), true, [a, b, c]),
            Action::Between(channel, is_grid) => {
                batch.gather::<true>(context.words(channel), is_grid, [a, b, c])
            }
            Action::Table(ref items, last) => {
                let words = Words {
                    vectors: context.vectors,
                    words: items,
                    start: 0,
                };
                for_tiles!(tile in active => words.table(a.get(tile), last, result, tile))
            }
            Action::Derivative(axis) => for_tiles!(tile in active => {
                let (values, step) = (a.get(tile), [1, TILE_WIDTH][usize::from(axis)]);
                result.set(tile, each_lane(|lane| Op::FSub.eval(values[lane | step], values[lane & !step], 0)));
            }),
            Action::Guard(end) => {
                outer.push(active);
                active = with_any_lane(context.vectors, active, a);
                if active == 0 {
                    place = end;
                }
            }
            Action::End => active = outer.pop().expect("a guard is open"),
            Action::Loop(..) => outer.push(active),
            Action::Repeat(start) => {
                active = with_any_lane(context.vectors, active, a);
                iterations += 1;
                match code[start].action {
                    _ if active == 0 => active = outer.pop().expect("a loop is open"),
                    Action::Loop(step, span) if iterations > ITERATIONS => {
                        return Err(Endless(step, span));
                    }
                    _ => place = start + 1,
                }
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn with_any_lane(vectors: Vectors, active: u32, mask: Operand) -> u32 {
    let mut found = 0;
    for_tiles!(tile in active => found |= u32::from(vectors.is_any(&mask.get(tile))) << tile);
    found
}

impl Context<'_> {
    #[inline(always)]
    fn plane(&self, channel: Channel) -> &Plane {
        self.inputs[usize::from(channel.input)].plane
    }

    #[inline(always)]
    fn words(&self, channel: Channel) -> Words<'_> {
        let plane = self.plane(channel);
        Words {
            vectors: self.vectors,
            words: &plane.words,
            start: plane.start(channel.index) as u32,
        }
    }
}

/// The tiles that one instruction runs over, and where it writes.
#[derive(Clone, Copy)]
struct Batch<'a> {
    active: u32,
    corners: &'a [Corner],
    result: Operand<'a>,
}

impl Batch<'_> {
    #[inline(always)]
    fn coordinates(self, axis: usize, inset: i32) {
        let within: [Lanes; 2] = [
            each_lane(|lane| (lane % TILE_WIDTH) as u32),
            each_lane(|lane| (lane / TILE_WIDTH) as u32),
        ];
        for_tiles!(tile in self.active => {
            let first = (self.corners[tile][axis] - inset) as u32;
            self.result.set(tile, each_lane(|lane| first.wrapping_add(within[axis][lane])));
        })
    }

    #[inline(always)]
    fn near(self, plane: &Plane, channel: u8, offset: [i32; 2]) {
        let (rows, start) = (plane.rows(), plane.start(channel) + plane.distance(offset));
        for_tiles!(tile in self.active => self.result.set(tile, rows.tile(start + plane.distance(self.corners[tile]))))
    }

    #[inline(always)]
    fn taps(self, plane: &Plane, channel: u8, fold: Fold, taps: &[Tap], so_far: Operand) {
        let (rows, first, stride) = (plane.rows(), plane.start(channel), plane.stride as isize);
        for_tiles!(tile in self.active => {
            let (start, mut folded) = (first + plane.distance(self.corners[tile]), so_far.get(tile));
            for &Tap { offset: [x, y], weight } in taps {
                let loaded = rows.tile(start + y as isize * stride + x as isize);
                folded = each_lane(#[inline(always)] |lane| fold.eval(folded[lane], loaded[lane], weight));
            }
            self.result.set(tile, folded);
        })
    }

    #[inline(always)]
    fn gather<const MIXES: bool>(
        self,
        words: Words,
        is_grid: bool,
        [across, down, shares]: [Operand; 3],
    ) {
        for_tiles!(tile in self.active => {
        let (across, down, shares) = (cast(across.get(tile)), cast(down.get(tile)), cast(shares.get(tile)));
        words.gather::<MIXES>(is_grid, [&across, &down, &shares], self.result, tile)
        })
    }

    /// A place outside the plane gives an address in its border.
    #[inline(always)]
    fn addresses(self, input: &Binding, axis: usize, coordinates: Operand) {
        let (shift, unit) = (input.shift, [1, input.layout.stride() as i32][axis]);
        // The pixel to the right of a place that is further left than this lies outside too.
        let [least, greatest] = [axis as i32 - 2 - shift, input.layout.size[axis] - shift];
        for_tiles!(tile in self.active => {
            let places = coordinates.get(tile);
            let address = |lane: usize| (places[lane] as i32).max(least).min(greatest).wrapping_add(shift).wrapping_mul(unit) as u32;
            self.result.set(tile, each_lane(address));
        })
    }
}
