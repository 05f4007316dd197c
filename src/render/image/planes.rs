//! Runs a graph on a GPU. Each plane is one texture, which holds its distinct versions for a batch of frames.

use std::collections::HashMap;

use wgpu::TextureFormat;

use super::compute::Dispatches;
use super::quads::{Quad, Shading, Slot};
use crate::diagnostic::Result;
use crate::graph::{
    Alphas, FrameSpec, Function, Given, Graph, Input, Kind, RankTables, Texels, Version,
};
use crate::pixels::{AlphaSummary, RgbaImage};
use crate::render::device::batch::{self, BatchTexture};
use crate::render::device::gpu::Gpu;
use crate::shader::interface::{FrameInfo, PLANE_SOURCE};

/// One plane of a batch.
#[derive(Default)]
struct Drawn {
    texture: Option<BatchTexture>,
    summaries: Vec<AlphaSummary>,
    /// For each frame, its index among the texture's rectangles or among the summaries.
    index_of: Vec<Option<usize>>,
}

struct Batch<'a> {
    gpu: &'a Gpu,
    graph: &'a Graph,
    frames: &'a [FrameSpec<'a>],
    planes: Vec<Drawn>,
}

/// The pictures of `frames`, in order.
pub fn run(gpu: &Gpu, graph: &Graph, frames: &[FrameSpec]) -> Result<Vec<RgbaImage>> {
    let sizes: Vec<_> = frames
        .iter()
        .map(|frame| graph.canvas(graph.result(), frame.source))
        .collect();
    let mut pictures = Vec::new();
    for range in batch::batches(gpu, &sizes) {
        let mut batch = Batch {
            gpu,
            graph,
            frames: &frames[range],
            planes: Vec::new(),
        };
        let mut dispatches = Dispatches::new(gpu);
        for plane in 0..graph.planes.len() {
            let drawn = batch.draw(plane, &mut dispatches)?;
            batch.planes.push(drawn);
            batch.release_spent_textures(&mut dispatches);
        }
        pictures.extend(batch.pictures(&mut dispatches)?);
        dispatches.finish();
    }
    Ok(pictures)
}

impl Batch<'_> {
    fn version(&self, plane: usize, frame: usize) -> &Version {
        self.graph.planes[plane]
            .version(self.frames[frame].moment)
            .expect("whatever is read at a moment has a version then")
    }

    fn draw(&self, index: usize, dispatches: &mut Dispatches) -> Result<Drawn> {
        let plane = &self.graph.planes[index];
        // `firsts` has the first frame of each distinct version of the plane. `index_of` maps every frame to an index into it.
        let (mut firsts, mut known) = (Vec::new(), HashMap::new());
        let index_of = self.frames.iter().enumerate().map(|(position, frame)| {
            if let Kind::Given(given) = plane.kind {
                frame.source.given(given)?;
            }
            let key = (
                std::ptr::from_ref(frame.source),
                frame.ranks.map(std::ptr::from_ref),
                plane.version_at[frame.moment]?,
            );
            Some(*known.entry(key).or_insert_with(|| {
                firsts.push(position);
                firsts.len() - 1
            }))
        });
        let mut drawn = Drawn {
            index_of: index_of.collect(),
            ..Drawn::default()
        };
        match &plane.kind {
            Kind::Given(given) => drawn.texture = Some(self.upload(*given, &firsts)?),
            _ if firsts.is_empty() => {}
            Kind::Summary => {
                let needs_haze = self.graph.needs_haze(index);
                drawn.summaries = self
                    .alphas(index, 0, &firsts, dispatches)?
                    .iter()
                    .map(|alphas| alphas.summary(needs_haze))
                    .collect();
            }
            Kind::Ranks => drawn.texture = Some(self.rank(index, &firsts, dispatches)?),
            Kind::Drawn(functions) => {
                let is_result = index == self.graph.result();
                let mut functions = functions.clone();
                functions.extend(is_result.then_some(Function::Prelude("pack_color")));
                let format = match plane.channels {
                    _ if is_result => TextureFormat::R32Uint,
                    0b0001 => TextureFormat::R32Uint,
                    0b0010 | 0b0011 => TextureFormat::Rg32Uint,
                    _ => TextureFormat::Rgba32Uint,
                };
                let quads: Vec<Quad> = firsts
                    .iter()
                    .map(|&frame| self.quad(index, frame))
                    .collect();
                drawn.texture =
                    Some(dispatches.draw(&self.shading(index, &functions, format), &quads)?);
            }
        }
        Ok(drawn)
    }

    /// Frees the textures that none of the remaining planes reads.
    fn release_spent_textures(&mut self, dispatches: &mut Dispatches) {
        let count = self.planes.len();
        let later = self.graph.planes[count..]
            .iter()
            .flat_map(|plane| &plane.versions);
        let needed: Vec<usize> = later
            .flat_map(|version| version.inputs.iter().copied())
            .collect();
        for (_, plane) in self.planes[..count - 1]
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| !needed.contains(index))
        {
            if let Some(spent) = plane.texture.take() {
                dispatches.release(spent);
            }
        }
    }

    fn shading<'s>(
        &'s self,
        plane: usize,
        functions: &'s [Function],
        format: TextureFormat,
    ) -> Shading<'s> {
        let stage = &self.graph.stages[self.graph.planes[plane]
            .stage
            .expect("only a given plane has no stage")];
        Shading {
            steps: &stage.steps,
            parameters: &stage.parameters,
            functions,
            format,
        }
    }

    fn texture(&self, plane: usize) -> &BatchTexture {
        self.planes[plane]
            .texture
            .as_ref()
            .expect("a plane is drawn before it is read, and kept until then")
    }

    fn slot(&self, input: Input, plane: usize, frame: usize) -> (Slot<'_>, Option<usize>) {
        let own = &self.graph.planes[plane];
        let is_color = matches!(own.kind, Kind::Given(given) if matches!(self.frames[frame].source.given(given), Some(Texels::Color(_))));
        let is_on_canvas = own.is_on_canvas(self.version(plane, frame));
        (
            Slot {
                input,
                texture: self.texture(plane),
                is_on_canvas,
                is_color,
            },
            self.planes[plane].index_of[frame],
        )
    }

    fn quad(&self, plane: usize, frame: usize) -> Quad<'_> {
        let version = self.version(plane, frame);
        let summary = version.summary.map(|summary| &self.planes[summary]);
        let alpha = summary.and_then(|summary| Some(summary.summaries[summary.index_of[frame]?]));
        let reads = self.graph.planes[plane].passes[version.pass]
            .reads
            .iter()
            .zip(&version.inputs);
        Quad {
            info: self.graph.frame_info(
                plane,
                version,
                self.frames[frame].source,
                alpha.unwrap_or(AlphaSummary::SOLID),
            ),
            moment: version.moment,
            inputs: reads
                .map(|(read, &input)| self.slot(read.input, input, frame))
                .collect(),
        }
    }

    fn upload(&self, given: Given, frames: &[usize]) -> Result<BatchTexture> {
        let all: Vec<&Texels> = frames
            .iter()
            .filter_map(|&frame| self.frames[frame].source.given(given))
            .collect();
        let format = match all.first() {
            Some(words @ Texels::Words { .. }) if words.words_per_pixel() == 4 => {
                TextureFormat::Rgba32Uint
            }
            Some(Texels::Words { .. }) => TextureFormat::Rg32Uint,
            _ => TextureFormat::Rgba8Uint,
        };
        all.iter()
            .flat_map(|texels| texels.size())
            .try_for_each(|side| self.gpu.check_side(side))?;
        let frames: Vec<_> = all
            .iter()
            .map(|texels| (texels.size(), texels.bytes()))
            .collect();
        Ok(BatchTexture::upload(
            self.gpu,
            "given plane",
            format,
            &frames,
        ))
    }

    /// For each of `frames`, the alphas of one of the inputs of the plane `reader`.
    fn alphas(
        &self,
        reader: usize,
        input: usize,
        frames: &[usize],
        dispatches: &mut Dispatches,
    ) -> Result<Vec<Alphas>> {
        let plane = self.version(reader, frames[0]).inputs[input];
        if self.graph.planes[plane].kind == Kind::Given(Given::Art) {
            return Ok(frames
                .iter()
                .map(|&frame| self.frames[frame].source.art.alphas())
                .collect());
        }
        let quad = |&frame: &usize| {
            let canvas = self.graph.canvas(plane, self.frames[frame].source);
            let inputs = vec![self.slot(Input::Plane(PLANE_SOURCE), plane, frame)];
            Quad {
                info: FrameInfo {
                    canvas,
                    size: canvas,
                    ..FrameInfo::default()
                },
                moment: 0,
                inputs,
            }
        };
        let functions = [Function::Prelude("source_alpha_byte")];
        let texture = dispatches.draw(
            &self.shading(reader, &functions, TextureFormat::R32Uint),
            &Vec::from_iter(frames.iter().map(quad)),
        )?;
        dispatches.submit()?;
        let words = texture
            .download::<u32>(self.gpu)?
            .into_iter()
            .zip(&texture.rects);
        let alphas = Vec::from_iter(words.map(|(words, rect)| Alphas {
            bytes: words.into_iter().map(|word| word as u8).collect(),
            width: rect[2] as usize,
        }));
        dispatches.release(texture);
        Ok(alphas)
    }

    /// A histogram needs atomics, which OpenGL 3.3 lacks, so patterns are read back to be ranked.
    fn rank(
        &self,
        plane: usize,
        frames: &[usize],
        dispatches: &mut Dispatches,
    ) -> Result<BatchTexture> {
        dispatches.submit()?;
        let pattern = self.version(plane, frames[0]).inputs[0];
        let (patterns, mut ranked) = (self.texture(pattern).download::<u32>(self.gpu)?, Vec::new());
        for (&frame, alphas) in frames
            .iter()
            .zip(self.alphas(plane, 1, frames, dispatches)?)
        {
            let mut words = patterns
                [self.planes[pattern].index_of[frame].expect("the pattern is drawn")]
            .clone();
            let (size, own_tables) = (
                self.graph.canvas(plane, self.frames[frame].source),
                RankTables::default(),
            );
            self.frames[frame].ranks.unwrap_or(&own_tables).equalize(
                plane,
                &mut words,
                size[0] as usize,
                || alphas,
            );
            ranked.push((size, words));
        }
        let frames: Vec<_> = ranked
            .iter()
            .map(|(size, words)| (*size, bytemuck::cast_slice(words)))
            .collect();
        Ok(BatchTexture::upload(
            self.gpu,
            "ranks",
            TextureFormat::R32Uint,
            &frames,
        ))
    }

    fn pictures(&mut self, dispatches: &mut Dispatches) -> Result<Vec<RgbaImage>> {
        dispatches.submit()?;
        let result = self.graph.result();
        let indices: Vec<usize> = self.planes[result]
            .index_of
            .iter()
            .flatten()
            .copied()
            .collect();
        let pictures = self.texture(result).download_pictures(self.gpu, &indices)?;
        for spent in self.planes.drain(..).filter_map(|plane| plane.texture) {
            dispatches.release(spent);
        }
        Ok(pictures)
    }
}
