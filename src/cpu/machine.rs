//! Runs a program over batches of tiles.

use std::ops::Range;

use smallvec::SmallVec;
use wgpu::naga::Span;

use super::gather::Words;
use super::plane::{Layout, Plane};
use super::program::{Action, Footprint, Instruction, Program, Tap};
use super::registers::{Bank, Register};
use super::unchecked::{File, Operand, Spread, Spreads, Tile, Vectors};
use super::{
    BATCH, Corner, LANES, Lanes, TILE_HEIGHT, TILE_WIDTH, each_in_row, each_lane, for_tiles,
};
use crate::dataflow::{Channel, Fold, Op};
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
    pub inputs: SmallVec<[Binding<'a>; 8]>,
    pub uniforms: &'a [u32],
    /// Of the plane that is drawn.
    pub layout: Layout,
}

/// The registers of one program.
#[derive(Default)]
pub struct Machine {
    file: Vec<Tile>,
    spreads: Spreads,
    /// The columns and the rows of tiles that have registers, and where the registers of each axis start.
    lines: [Range<usize>; 2],
    line_starts: [usize; 2],
    /// The tiles that were active outside each open guard and loop.
    outer: Vec<u32>,
    /// What [`Machine::visible`] gives.
    visible: Vec<[Vec<Range<usize>>; 2]>,
    begun: Beginning,
}

/// All that [`Machine::begin`] depends on. Most passes begin alike for every frame of a picture.
#[derive(Default)]
struct Beginning {
    /// The program's address, the rows and the layout of the plane that is drawn.
    pass: (usize, Range<usize>, Layout),
    /// The words that the program reads.
    uniforms: Vec<u32>,
    inputs: Vec<(Layout, i32)>,
}

impl Machine {
    /// Computes all that does not depend on the inputs' pixels, for some rows of tiles.
    pub fn begin(&mut self, program: &Program, context: &Context, rows: Range<usize>) {
        let pass = (
            std::ptr::from_ref(program).addr(),
            rows.clone(),
            context.layout,
        );
        let uniforms = program.uniforms.iter().map(|&word| context.uniforms[word]);
        let inputs = context
            .inputs
            .iter()
            .map(|input| (input.layout, input.shift));
        if self.begun.pass == pass
            && uniforms.clone().eq(self.begun.uniforms.iter().copied())
            && inputs.clone().eq(self.begun.inputs.iter().copied())
        {
            return;
        }
        self.begun.uniforms.splice(.., uniforms);
        self.begun.inputs.splice(.., inputs);
        self.begun.pass = pass;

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
            let lines = self.lines[axis].clone();
            let corners: SmallVec<[Corner; 4 * BATCH]> =
                lines.map(|line| [(line * side) as i32; 2]).collect();
            for batch in corners.chunks(BATCH) {
                self.aim(program, axis, batch);
                let _ = self.execute(&program.lines[axis], context, batch);
            }
        }
        let mut visible = std::mem::take(&mut self.visible);
        visible.resize_with(program.inputs.len(), Default::default);
        for (read, axes) in visible.iter_mut().enumerate() {
            let layout = context.inputs[program.inputs[read]].layout;
            for (axis, ranges) in axes.iter_mut().enumerate() {
                ranges.clear();
                ranges.extend(self.find_visible(
                    program,
                    &program.footprints[read][axis],
                    layout,
                    axis,
                ));
            }
        }
        self.visible = visible;
    }

    /// The columns and the rows of tiles that [`Machine::begin`] was given, as far as they touch the plane's own canvas.
    pub fn lines(&self) -> [Range<usize>; 2] {
        self.lines.clone()
    }

    /// For each of those columns (0) and rows (1), the columns or the rows of tiles that it may read in one of the program's reads.
    pub fn visible(&self, read: usize) -> &[Vec<Range<usize>>; 2] {
        &self.visible[read]
    }

    fn find_visible(
        &self,
        program: &Program,
        footprint: &Footprint,
        input: Layout,
        axis: usize,
    ) -> impl Iterator<Item = Range<usize>> {
        let (side, count) = (
            [TILE_WIDTH, TILE_HEIGHT][axis] as i32,
            input.tiles()[axis] as i32,
        );
        let (lane_step, unit) = [(1, 1), (TILE_WIDTH, input.stride() as i32)][axis];
        let visible = move |line: usize| {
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
                if unit > 1 {
                    [least, greatest] = [least / unit, greatest / unit];
                }
                greatest += footprint.beyond;
            }
            if let Some([before, after]) = footprint.offsets {
                [least, greatest] = [
                    least.min(start + before),
                    greatest.max(start + side - 1 + after),
                ];
            }
            // It is never empty, so that a band of the input that holds it also has the border that lies beyond it.
            let line_of = |pixel: i32| (pixel >> side.ilog2()).clamp(0, count - 1) as usize;
            line_of(least)..line_of(greatest) + 1
        };
        self.lines[axis].clone().map(visible)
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
        registers.map(|register| file.operand(register, &self.spreads))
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
        let mut active = u32::MAX >> (32 - corners.len());
        let (mut place, mut iterations) = (0, 0);
        while let Some(Instruction { action, registers }) = code.get(place) {
            place += 1;
            // Runs a loop with the result and as many operands as it takes. Each loop is a function of its own.
            macro_rules! run {
                (|$($operand:ident),*| $work:expr) => { run!(_, |$($operand),*| $work) };
                ($vectors:pat, |$($operand:ident),*| $work:expr) => {
                    context.vectors.run(
                        #[inline(always)]
                        move |$vectors| {
                            let mut registers = registers.iter();
                            $(let $operand = file.operand(*registers.next().expect("it has that many"), spreads);)*
                            $work
                        },
                    )
                };
            }
            let batch = Batch { active, corners };
            match *action {
                Action::Routine(routine) => routine.run(file, spreads, registers, active),
                Action::Op(..) => unreachable!("it has become a routine"),
                Action::Constant(bits) => run!(|result| result.set(0, [bits; LANES])),
                Action::Uniform(word) => {
                    run!(|result| result.set(0, [context.uniforms[word as usize]; LANES]))
                }
                Action::Coordinate(axis) => run!(|result| batch.coordinates(
                    result,
                    usize::from(axis),
                    context.layout.inset
                )),
                Action::Near(channel, offset) => {
                    run!(|result| batch.near(result, context.plane(channel), channel.index, offset))
                }
                Action::Taps(channel, fold, ref taps) => run!(|result, so_far| {
                    let (plane, operands) = (context.plane(channel), [result, so_far]);
                    match fold {
                        Fold::Sum => batch.taps(operands, plane, channel.index, Fold::Sum, taps),
                        Fold::Min => batch.taps(operands, plane, channel.index, Fold::Min, taps),
                        Fold::Max => batch.taps(operands, plane, channel.index, Fold::Max, taps),
                    }
                }),
                Action::Address { input, axis } => run!(|result, places| {
                    batch.addresses(
                        [result, places],
                        &context.inputs[usize::from(input)],
                        usize::from(axis),
                    )
                }),
                Action::Gather(channel) => run!(vectors, |result, x, y| context
                    .words(vectors, channel)
                    .gather::<false>(active, [result, x, y, x])),
                Action::Grid(channel) => run!(vectors, |result, x, y| context
                    .words(vectors, channel)
                    .grid::<false>(active, [result, x, y, x])),
                Action::Between(channel, false) => run!(vectors, |result, x, y, shares| context
                    .words(vectors, channel)
                    .gather::<true>(active, [result, x, y, shares])),
                Action::Between(channel, true) => run!(vectors, |result, x, y, shares| context
                    .words(vectors, channel)
                    .grid::<true>(active, [result, x, y, shares])),
                Action::Smooth(channel) => {
                    run!(vectors, |result, x, upper, shares, lower, row_shares| {
                        context
                            .words(vectors, channel)
                            .smooth(active, [result, x, upper, shares, lower, row_shares])
                    })
                }
                Action::Table(ref items, last) => run!(vectors, |result, indices| {
                    let words = Words {
                        vectors,
                        words: items,
                        start: 0,
                    };
                    words.table(active, last, [result, indices])
                }),
                Action::Derivative(axis) => run!(|result, values| for_tiles!(tile in active => {
                    let (values, step) = (values.get(tile), [1, TILE_WIDTH][usize::from(axis)]);
                    result.set(tile, each_lane(|lane| Op::FSub.eval(values[lane | step], values[lane & !step], 0)));
                })),
                Action::Guard { masks, end } => {
                    outer.push(active);
                    active = match masks {
                        1 => run!(vectors, |_result, a| with_any_lane(vectors, active, [a])),
                        2 => run!(vectors, |_result, a, b| with_any_lane(
                            vectors,
                            active,
                            [a, b]
                        )),
                        _ => run!(vectors, |_result, a, b, c| with_any_lane(
                            vectors,
                            active,
                            [a, b, c]
                        )),
                    };
                    if active == 0 {
                        place = end;
                    }
                }
                Action::End => active = outer.pop().expect("a guard is open"),
                Action::Loop(..) => outer.push(active),
                Action::Repeat(start) => {
                    active = run!(vectors, |_result, mask| with_any_lane(
                        vectors,
                        active,
                        [mask]
                    ));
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
}

/// Those of the `active` tiles that have a lane which is in all of `masks`.
#[inline(always)]
fn with_any_lane<const N: usize>(vectors: Vectors, active: u32, masks: [Operand; N]) -> u32 {
    let mut found = 0;
    for_tiles!(tile in active => {
        let mut all = masks[0].get(tile);
        for mask in &masks[1..] {
            let mask = mask.get(tile);
            all = each_lane(|lane| all[lane] & mask[lane]);
        }
        found |= u32::from(vectors.is_any(&all)) << tile
    });
    found
}

impl Context<'_> {
    #[inline(always)]
    fn plane(&self, channel: Channel) -> &Plane {
        self.inputs[usize::from(channel.input)].plane
    }

    #[inline(always)]
    fn words(&self, vectors: Vectors, channel: Channel) -> Words<'_> {
        let plane = self.plane(channel);
        Words {
            vectors,
            words: &plane.words,
            start: plane.start(channel.index) as u32,
        }
    }
}

/// The tiles that one instruction runs over.
#[derive(Clone, Copy)]
struct Batch<'a> {
    active: u32,
    corners: &'a [Corner],
}

impl Batch<'_> {
    #[inline(always)]
    fn coordinates(self, result: Operand, axis: usize, inset: i32) {
        let within: [Lanes; 2] = [
            each_lane(|lane| (lane % TILE_WIDTH) as u32),
            each_lane(|lane| (lane / TILE_WIDTH) as u32),
        ];
        for_tiles!(tile in self.active => {
            let first = (self.corners[tile][axis] - inset) as u32;
            result.set(tile, each_lane(|lane| first.wrapping_add(within[axis][lane])));
        })
    }

    #[inline(always)]
    fn near(self, result: Operand, plane: &Plane, channel: u8, offset: [i32; 2]) {
        let (rows, first, stride) = (
            plane.rows(),
            plane.start(channel) + plane.distance(offset),
            plane.stride as isize,
        );
        for_tiles!(tile in self.active => {
            let [x, y] = self.corners[tile];
            let start = first + y as isize * stride + x as isize;
            // The tile below is in one of the next batches.
            rows.prefetch(start + TILE_HEIGHT as isize * stride);
            result.set_rows(tile, rows.tile(start));
        })
    }

    #[inline(always)]
    fn taps(
        self,
        [result, so_far]: [Operand; 2],
        plane: &Plane,
        channel: u8,
        fold: Fold,
        taps: &[Tap],
    ) {
        let (rows, first) = (plane.rows(), plane.start(channel));
        let taps = taps
            .iter()
            .map(|tap| (plane.distance(tap.offset), tap.weight));
        let taps = &SmallVec::<[_; 32]>::from_iter(taps)[..];
        for_tiles!(tile in self.active => {
            let start = first + plane.distance(self.corners[tile]);
            let mut folded = [so_far.row(tile, 0), so_far.row(tile, 1), so_far.row(tile, 2), so_far.row(tile, 3)];
            for &(distance, weight) in taps {
                let loaded = rows.tile(start + distance);
                for (row, folded) in folded.iter_mut().enumerate() {
                    let loaded = loaded(row);
                    *folded = each_in_row(#[inline(always)] |lane| fold.eval(folded[lane], loaded[lane], weight));
                }
            }
            for (row, &folded) in folded.iter().enumerate() {
                result.set_row(tile, row, folded);
            }
        })
    }

    /// A place outside the plane gives an address in its border.
    #[inline(always)]
    fn addresses(self, [result, coordinates]: [Operand; 2], input: &Binding, axis: usize) {
        let (shift, unit) = (input.shift, [1, input.layout.stride() as i32][axis]);
        // The pixel to the right of a place that is further left than this lies outside too.
        let [least, greatest] = [axis as i32 - 2 - shift, input.layout.size[axis] - shift];
        for_tiles!(tile in self.active => {
            let places = coordinates.get(tile);
            let address = |lane: usize| (places[lane] as i32).max(least).min(greatest).wrapping_add(shift).wrapping_mul(unit) as u32;
            result.set(tile, each_lane(address));
        })
    }
}
