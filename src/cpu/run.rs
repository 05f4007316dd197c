//! Draws a graph's planes for each frame.
//!
//! A small picture keeps every plane whole, and draws again only those whose version changes. A large one is drawn in
//! bands of rows, on several threads. Each band then draws just the rows that it needs of most planes, which stay in the
//! processor's cache and take little memory.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::compiled::Compiled;
use super::convert::{self, PictureRows};
use super::machine::{Binding, Context, Endless, Machine};
use super::plane::{Layout, Plane};
use super::tiles::TileSet;
use super::{BATCH, Corner, TILE_HEIGHT};
use crate::diagnostic::Result;
use crate::files::lock;
use crate::graph::{Alphas, FrameSpec, Given, Graph, Kind, RankTables, Source, Texels, Version};
use crate::limits::ITERATIONS;
use crate::pixels::{AlphaSummary, RgbaImage};

/// A canvas of more pixels than this is drawn in bands of about half as many.
const MOST_WHOLE_PIXELS: usize = 1 << 17;
/// A decoded source takes 16 bytes a pixel. To bound memory, a source of more pixels than this is not kept between frames.
const MOST_KEPT_PIXELS: usize = 1 << 20;
/// A band is at least this many times as high as the rows that it shares with its neighbours.
const BAND_TO_OVERLAP: usize = 3;
/// Fewer pixels than this are not worth handing to another thread, which needs planes and registers to itself.
const PIXELS_PER_THREAD: usize = 1 << 20;

/// The pictures of `frames`, in order. Frames of one source should be neighbours.
pub fn run<'a>(
    graph: &'a Graph,
    compiled: &'a Compiled,
    frames: &[FrameSpec<'a>],
) -> Result<Vec<RgbaImage>> {
    let Some(&first) = frames.first() else {
        return Ok(Vec::new());
    };
    let pixels = area(graph.canvas(graph.result(), first.source));
    let per_thread = PIXELS_PER_THREAD.div_ceil(pixels);
    if frames.len() < 2 * per_thread || pixels > MOST_WHOLE_PIXELS {
        return Drawing::new(graph, compiled, first).pictures(frames);
    }
    // The first frame of each run makes the run's tables of ranks, and the planes that stand still.
    let draw_run = |run: &[FrameSpec<'a>]| {
        let mut drawing = Drawing::new(graph, compiled, run[0]);
        let first = drawing.pictures(&run[..1])?;
        let per_thread = per_thread.max(run.len().div_ceil(2 * rayon::current_num_threads()));
        let rest: Vec<_> = run[1..]
            .par_chunks(per_thread)
            .map(|chunk| drawing.fork().pictures(chunk))
            .collect();
        joined([Ok(first)].into_iter().chain(rest))
    };
    let runs = frames.chunk_by(|one, next| {
        one.ranks.map(std::ptr::from_ref) == next.ranks.map(std::ptr::from_ref)
    });
    joined(
        Vec::from_iter(runs)
            .into_par_iter()
            .map(draw_run)
            .collect::<Vec<_>>(),
    )
}

fn joined(parts: impl IntoIterator<Item = Result<Vec<RgbaImage>>>) -> Result<Vec<RgbaImage>> {
    let parts: Vec<_> = parts.into_iter().collect::<Result<_>>()?;
    Ok(parts.into_iter().flatten().collect())
}

fn area([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize
}

/// What is kept from one frame to the next.
struct Drawing<'a> {
    graph: &'a Graph,
    compiled: &'a Compiled,
    frame: FrameSpec<'a>,
    /// The rows of tiles in a band of the last canvas. `None` if the picture is small.
    band: Option<usize>,
    /// Whether a large source is kept decoded for the frames after it. Otherwise each band decodes the rows that it needs.
    keeps_source: bool,
    /// Of each plane that the frame reads.
    layouts: Vec<Layout>,
    /// A fork shares each until it draws that plane again.
    wholes: Vec<Arc<Plane>>,
    /// The version that each whole plane holds.
    held: Vec<Option<usize>>,
    summaries: Vec<AlphaSummary>,
    /// One for each band that is being drawn at once.
    benches: Mutex<Vec<Bench>>,
}

/// The memory of one band. A small sprite's pass is so short that allocating any of this for it would show.
#[derive(Default)]
struct Bench {
    planes: Vec<Plane>,
    machines: Vec<Machine>,
    uniforms: Vec<Vec<u32>>,
    /// The rows of tiles to draw of each plane.
    wanted: Vec<Option<Range<usize>>>,
    /// The tiles to draw in the current pass, as a set and as a list.
    tiles: TileSet,
    corners: Vec<Corner>,
}

impl<'a> Drawing<'a> {
    fn new(graph: &'a Graph, compiled: &'a Compiled, frame: FrameSpec<'a>) -> Self {
        let count = graph.planes.len();
        Self {
            graph,
            compiled,
            frame,
            band: None,
            keeps_source: false,
            layouts: vec![Layout::default(); count],
            wholes: (0..count).map(|_| Arc::default()).collect(),
            held: vec![None; count],
            summaries: vec![AlphaSummary::SOLID; count],
            benches: Mutex::default(),
        }
    }

    /// A copy for another thread.
    fn fork(&self) -> Self {
        Self {
            layouts: self.layouts.clone(),
            wholes: self.wholes.clone(),
            held: self.held.clone(),
            summaries: self.summaries.clone(),
            benches: Mutex::default(),
            ..*self
        }
    }

    fn pictures(&mut self, frames: &[FrameSpec<'a>]) -> Result<Vec<RgbaImage>> {
        let mut pictures = Vec::with_capacity(frames.len());
        for run in frames.chunk_by(FrameSpec::shares_planes) {
            self.keeps_source = run.len() > 1 && area(run[0].source.size()) <= MOST_KEPT_PIXELS;
            for &frame in run {
                pictures.push(self.picture(frame)?);
            }
        }
        Ok(pictures)
    }

    fn picture(&mut self, frame: FrameSpec<'a>) -> Result<RgbaImage> {
        if !frame.shares_planes(&self.frame) {
            self.held.fill(None);
        }
        let (graph, [width, height]) = (
            self.graph,
            self.graph.canvas(self.graph.result(), frame.source),
        );
        let rows =
            (MOST_WHOLE_PIXELS / 2 / width as usize).max(BAND_TO_OVERLAP * self.compiled.overlap);
        let is_large = area([width, height]) > MOST_WHOLE_PIXELS && graph.setup.optimizations.bands;
        (self.frame, self.band) = (frame, is_large.then_some(rows.div_ceil(TILE_HEIGHT)));
        for (index, plane) in graph.planes.iter().enumerate() {
            if let Some(version) = plane.version(frame.moment) {
                self.layouts[index] = self.layout(index, version);
            }
        }
        for index in 0..graph.result() {
            let version = graph.planes[index].version_at[frame.moment];
            if version.is_some() && self.held[index] != version && self.is_whole(index) {
                self.draw_whole(index)?;
                self.held[index] = version;
                self.drop_spent_planes(index);
            }
        }
        let mut pixels = vec![0u8; 4 * area([width, height])];
        let band_rows = self.band.map_or(height as usize, |band| band * TILE_HEIGHT);
        let draw = |(band, pixels): (usize, &mut [[u8; 4]])| {
            let (top, bottom) = (
                band * band_rows,
                band * band_rows + pixels.len() / width as usize,
            );
            let mut picture = PictureRows {
                pixels,
                width: width as usize,
                top,
            };
            self.with_bench(|bench| {
                self.draw_band(
                    bench,
                    graph.result(),
                    top / TILE_HEIGHT..bottom.div_ceil(TILE_HEIGHT),
                    Some(&mut picture),
                )
            })
        };
        let words = pixels.as_chunks_mut().0;
        match self.band {
            None => draw((0, words))?,
            Some(_) => first_error(
                words
                    .par_chunks_mut(band_rows * width as usize)
                    .enumerate()
                    .map(draw),
            )?,
        }
        Ok(RgbaImage::from_raw(width, height, pixels).expect("it was made for this size"))
    }

    fn source(&self) -> &'a Source<'a> {
        self.frame.source
    }

    fn version(&self, plane: usize) -> &'a Version {
        self.graph.planes[plane]
            .version(self.frame.moment)
            .expect("whatever is read at a moment has a version then")
    }

    fn is_whole(&self, plane: usize) -> bool {
        let keeping = &self.compiled.planes[plane];
        self.band.is_none() || keeping.is_whole || (keeping.is_reread && self.keeps_source)
    }

    /// Of a large still picture, frees each plane that nothing after `drawn` can need.
    fn drop_spent_planes(&mut self, drawn: usize) {
        if self.band.is_none() || self.graph.setup.times.len() > 1 {
            return;
        }
        let mut is_needed = vec![false; self.wholes.len()];
        is_needed[self.graph.result()] = true;
        for plane in (0..self.wholes.len()).rev() {
            if is_needed[plane] && (plane > drawn || !self.is_whole(plane)) {
                let version = self.version(plane);
                version
                    .inputs
                    .iter()
                    .chain(&version.summary)
                    .for_each(|&input| is_needed[input] = true);
            }
        }
        for plane in (0..drawn).filter(|&plane| !is_needed[plane]) {
            (self.wholes[plane], self.held[plane]) = (Arc::default(), None);
        }
    }

    fn layout(&self, index: usize, version: &Version) -> Layout {
        let (graph, source) = (self.graph, self.source());
        let plane = &graph.planes[index];
        let (size, inset) = match plane.kind {
            Kind::Given(Given::Aux) => (source.aux.as_ref().map_or([1, 1], Texels::size), 0),
            _ if plane.is_on_canvas(version) => {
                (graph.canvas(graph.result(), source), self.inset(index))
            }
            _ => (version.extent.of(graph.canvas(index, source)), 0),
        };
        Layout {
            size: size.map(|side| side as i32),
            inset,
            border: self.compiled.planes[index].border,
            channels: plane.channels,
        }
    }

    /// How far a plane's canvas lies inside the last one.
    fn inset(&self, plane: usize) -> i32 {
        (self.graph.growth(self.graph.result(), self.source())
            - self.graph.growth(plane, self.source())) as i32
    }

    fn alphas(&self, plane: usize) -> Alphas {
        if let Kind::Given(given) = self.graph.planes[plane].kind
            && let Some(texels) = self.source().given(given)
        {
            return texels.alphas();
        }
        let size = self.graph.canvas(plane, self.source());
        let mut bytes = Vec::with_capacity(area(size));
        self.compiled.vectors.run(
            #[inline(always)]
            |_| {
                for row in self.wholes[plane].own_rows(3) {
                    bytes.extend(row.iter().map(|&alpha| Alphas::byte(alpha)));
                }
            },
        );
        Alphas {
            bytes,
            width: size[0] as usize,
        }
    }

    fn draw_whole(&mut self, index: usize) -> Result<()> {
        let (graph, inputs) = (self.graph, &self.version(index).inputs);
        if graph.planes[index].kind == Kind::Summary {
            self.summaries[index] = self.alphas(inputs[0]).summary(graph.needs_haze(index));
            return Ok(());
        }
        let layout = self.layouts[index];
        let mut whole = Arc::get_mut(&mut self.wholes[index])
            .map(std::mem::take)
            .unwrap_or_default();
        let rows = layout.tiles()[1];
        if graph.planes[index].kind == Kind::Ranks {
            let (size, own_tables) = (graph.canvas(index, self.source()), RankTables::default());
            let mut words = Vec::from_iter(self.wholes[inputs[0]].own_rows(0)).concat();
            self.frame.ranks.unwrap_or(&own_tables).equalize(
                index,
                &mut words,
                size[0] as usize,
                || self.alphas(inputs[1]),
            );
            whole.prepare(layout, 0..rows);
            convert::load(
                self.compiled.vectors,
                &Texels::Words { size, words },
                &mut whole,
            );
        } else if let Some(band) = self.band {
            whole.prepare(layout, 0..rows);
            let band = band.div_ceil(self.version(index).extent.shrink[1] as usize);
            let whole = Mutex::new(&mut whole);
            first_error((0..rows).into_par_iter().step_by(band).map(|top| {
                self.with_bench(|bench| {
                    self.draw_band(bench, index, top..rows.min(top + band), None)?;
                    lock(&whole).copy_rows(&std::mem::take(&mut bench.planes[index]));
                    Ok(())
                })
            }))?;
        } else {
            whole = self.with_bench(|bench| {
                bench.planes[index] = whole;
                self.draw_band(bench, index, 0..rows, None)
                    .map(|()| std::mem::take(&mut bench.planes[index]))
            })?;
        }
        match Arc::get_mut(&mut self.wholes[index]) {
            Some(own) => *own = whole,
            None => self.wholes[index] = Arc::new(whole),
        }
        Ok(())
    }

    fn with_bench<T>(&self, work: impl FnOnce(&mut Bench) -> T) -> T {
        let count = self.wholes.len();
        let free = lock(&self.benches).pop();
        let mut bench = free.unwrap_or_else(|| Bench {
            planes: (0..count).map(|_| Plane::default()).collect(),
            machines: (0..count).map(|_| Machine::default()).collect(),
            uniforms: vec![Vec::new(); count],
            ..Bench::default()
        });
        let result = work(&mut bench);
        lock(&self.benches).push(bench);
        result
    }

    /// Draws some rows of tiles of plane `last`, after the rows that those need of each plane that is not kept whole.
    fn draw_band(
        &self,
        bench: &mut Bench,
        last: usize,
        rows: Range<usize>,
        mut picture: Option<&mut PictureRows>,
    ) -> Result<()> {
        bench.wanted.clear();
        bench.wanted.resize(last, None);
        bench.wanted.push(Some(rows));
        for index in (0..=last).rev() {
            if let Some(rows) = bench.wanted[index].clone() {
                self.begin(bench, index, rows);
            }
        }
        for index in 0..=last {
            if let Some(rows) = bench.wanted[index].take() {
                self.draw_rows(bench, index, rows, picture.take_if(|_| index == last))?;
            }
        }
        Ok(())
    }

    /// Readies a plane's machine for some rows, and adds the rows that it will read to those wanted.
    fn begin(&self, bench: &mut Bench, index: usize, rows: Range<usize>) {
        let (plane, version) = (&self.graph.planes[index], self.version(index));
        let (Some(program), Some(stage)) = (
            self.compiled.planes[index].programs.get(version.pass),
            plane.stage,
        ) else {
            return;
        };
        let alpha = version
            .summary
            .map_or(AlphaSummary::SOLID, |summary| self.summaries[summary]);
        let info = self.graph.frame_info(index, version, self.source(), alpha);
        let parameters = self.graph.stages[stage].parameters.at(version.moment);
        let (machine, uniforms, wanted) = (
            &mut bench.machines[index],
            &mut bench.uniforms[index],
            &mut bench.wanted,
        );
        uniforms.clear();
        uniforms.extend_from_slice(bytemuck::cast_slice(bytemuck::bytes_of(&info)));
        uniforms.extend_from_slice(parameters);
        machine.begin(
            program,
            &self.context(index, &bench.planes, uniforms),
            rows.clone(),
        );
        let reads = version.inputs.iter().enumerate();
        for (read, &input) in reads.filter(|&(_, &input)| !self.is_whole(input)) {
            // A load at a fixed offset lands in the input's border only if the input has the reader's own rows.
            let own = program.footprints[read][1].offsets.map(|_| rows.clone());
            let visible = machine.visible(read)[1].iter().cloned();
            let all = visible.chain(own).chain(wanted[input].clone());
            wanted[input] =
                all.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end));
        }
    }

    fn context<'c>(&'c self, index: usize, bands: &'c [Plane], uniforms: &'c [u32]) -> Context<'c> {
        let (plane, version) = (&self.graph.planes[index], self.version(index));
        let reads = &plane.passes[version.pass].reads;
        let lookups = &self.compiled.lookups[plane.stage.unwrap_or(0)];
        // The lookups are input 0, and also fill the places of the inputs that turned out to be unused.
        let count = reads.last().map_or(0, |read| usize::from(read.index)) + 1;
        let mut inputs: SmallVec<_> = smallvec![
            Binding {
                layout: lookups.layout,
                shift: 0,
                plane: lookups
            };
            count
        ];
        for (read, &input) in reads.iter().zip(&version.inputs) {
            inputs[usize::from(read.index)] = Binding {
                layout: self.layouts[input],
                shift: if self.graph.planes[input].is_on_canvas(self.version(input)) {
                    self.inset(index)
                } else {
                    0
                },
                plane: if self.is_whole(input) {
                    &self.wholes[input]
                } else {
                    &bands[input]
                },
            };
        }
        Context {
            vectors: self.compiled.vectors,
            inputs,
            uniforms,
            layout: self.layouts[index],
        }
    }

    fn draw_rows(
        &self,
        bench: &mut Bench,
        index: usize,
        rows: Range<usize>,
        mut picture: Option<&mut PictureRows>,
    ) -> Result<()> {
        let (plane, version, vectors) = (
            &self.graph.planes[index],
            self.version(index),
            self.compiled.vectors,
        );
        let (earlier, [target, ..]) = bench.planes.split_at_mut(index) else {
            unreachable!("the plane is one of these")
        };
        if picture.is_none() {
            target.prepare(self.layouts[index], rows.clone());
        }
        if let Kind::Given(given) = plane.kind {
            match self.source().given(given) {
                Some(texels) => convert::load(vectors, texels, target),
                None => target.clear_except(&TileSet::new(target.layout.tiles()[0], rows)),
            }
            return Ok(());
        }
        let (program, machine) = (
            &self.compiled.planes[index].programs[version.pass],
            &mut bench.machines[index],
        );
        let context = self.context(index, earlier, &bench.uniforms[index]);
        let ([columns, own_rows], tiles) = (machine.lines(), &mut bench.tiles);
        tiles.reset(context.layout.tiles()[0], rows);
        match &program.clear_when {
            None => own_rows.for_each(|row| tiles.insert_all(columns.clone(), row)),
            Some(reads) => {
                for &read in reads.iter().filter(|_| !own_rows.is_empty()) {
                    let (occupied, first) = (
                        &context.inputs[program.inputs[read]].plane.occupied,
                        [columns.start, own_rows.start],
                    );
                    vectors.run(
                        #[inline(always)]
                        |_| tiles.insert_near(occupied, first, machine.visible(read)),
                    );
                }
            }
        }
        if picture.is_none() {
            target.clear_except(tiles);
        }
        tiles.list(&mut bench.corners);
        for batch in bench.corners.chunks(BATCH) {
            machine
                .run(program, &context, batch)
                .map_err(|Endless(step, span)| {
                    let message = format!(
                        "this loop did not end within {ITERATIONS} iterations for one pixel"
                    );
                    self.graph.stages[plane.stage.unwrap_or(0)].error_at(step, &[span], message)
                })?;
            match &mut picture {
                Some(picture) => convert::encode(vectors, machine, program, batch, picture),
                None => convert::store(vectors, machine, program, batch, target),
            }
        }
        Ok(())
    }
}

/// The error of the first band that has one, whichever thread met an error first.
fn first_error(bands: impl ParallelIterator<Item = Result<()>>) -> Result<()> {
    bands.find_map_first(Result::err).map_or(Ok(()), Err)
}
