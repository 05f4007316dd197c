//! Runs image effects one after another over a page of frames.

use std::collections::HashMap;
use std::fmt::Write;

use half::f16;
use wgpu::TextureFormat;

use super::Look;
use super::bindings::Bindings;
use super::gpu::Gpu;
use super::page::{Page, Targets};
use super::pipelines::Spec;
use super::program::Program;
use super::ranks::Ranks;
use super::tile::{Instance, Tile};
use crate::diagnostic::{Result, bail};
use crate::effects::{Pass, Step};
use crate::limits::{self, EFFECT_PIXELS};
use crate::pixels::RgbaImage;

/// Linear light with premultiplied alpha.
pub const WORKING_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Straight alpha, with sRGB converted by the adapter.
pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

pub struct Chain<'a> {
    gpu: &'a Gpu,
    links: Vec<Link<'a>>,
    times: &'a [f32],
    result_format: TextureFormat,
    /// By step and by [`Tile::ranking`].
    shared_ranks: HashMap<(usize, usize), Ranks>,
}

struct Link<'a> {
    step: &'a Step,
    program: Program<'a>,
    passes: Vec<Pass>,
    reach: u32,
}

/// One distinct result of a step.
#[derive(Clone, Copy)]
struct Item {
    /// The first tile that needs it.
    tile: Tile,
    instance: Instance,
}

impl<'a> Chain<'a> {
    pub fn new(
        gpu: &'a Gpu,
        steps: &'a [Step],
        look: &Look,
        times: &'a [f32],
        result_format: TextureFormat,
    ) -> Result<Self> {
        let link = |step: &'a Step| {
            let moments: Vec<_> = times.iter().map(|&time| step.at(time)).collect();
            let passes = (step.effect.behaviour.passes)(&moments);
            let reach = moments
                .iter()
                .map(|values| step.effect.reach(values))
                .max()
                .unwrap_or(0);
            let program = Program::new(
                gpu,
                std::slice::from_ref(step),
                &entry_points(&passes),
                look,
                times,
            )?;
            Ok(Link {
                step,
                program,
                passes,
                reach: reach.min(limits::PICTURE_SIDE),
            })
        };
        let links = steps.iter().map(link).collect::<Result<_>>()?;
        Ok(Self {
            gpu,
            links,
            times,
            result_format,
            shared_ranks: HashMap::new(),
        })
    }

    /// The pixels by which every canvas grows on each side.
    pub fn growth(&self) -> u32 {
        self.links.iter().map(|link| link.reach).sum()
    }

    /// The grown size of `count` frames, unless they are past a limit.
    pub fn grown(&self, size: [u32; 2], count: usize) -> Result<[u32; 2]> {
        let [width, height] = size.map(|side| side + 2 * self.growth());
        limits::check_frames(width, height, count)?;
        if u64::from(width) * u64::from(height) > EFFECT_PIXELS {
            bail!(
                "a frame of {width} x {height} is past the limit of {EFFECT_PIXELS} pixels for effects"
            );
        }
        self.gpu.check_side(width.max(height))?;
        Ok([width, height])
    }

    /// One picture for each tile.
    pub fn run(
        &mut self,
        source: &Page,
        side: Option<&Page>,
        tiles: &[Tile],
    ) -> Result<Vec<RgbaImage>> {
        let mut page = None;
        let mut rect_of: Vec<usize> = tiles.iter().map(|tile| tile.source).collect();
        let mut growth = 0;
        for index in 0..self.links.len() {
            let link = &self.links[index];
            let input = page.as_ref().unwrap_or(source);
            growth += link.reach;
            let made_glass = self.links[..index]
                .iter()
                .any(|link| link.step.effect.behaviour.is_translucent);
            let alpha_is_cover = !made_glass && tiles.iter().all(|tile| tile.alpha_is_cover);
            let needs_peaks =
                index > 0 && !alpha_is_cover && link.step.effect.behaviour.needs_peak_alpha;
            let peaks = needs_peaks
                .then(|| peak_alphas(self.gpu, input))
                .transpose()?;

            let keys = tiles
                .iter()
                .zip(&rect_of)
                .map(|(tile, &rect)| (rect, link.program.distinct(tile.moment)));
            let (firsts, item_of) = distinct(keys);
            let item = |&first: &usize| {
                let (tile, rect) = (tiles[first], rect_of[first]);
                let [left, top] =
                    if index == 0 { tile.offset } else { [0, 0] }.map(|start| start + link.reach);
                let flags = u32::from(tile.has_hard_alpha)
                    | u32::from(tile.is_tiling && growth == 0) << 1
                    | u32::from(alpha_is_cover) << 2;
                let peak = peaks.as_ref().map_or(tile.peak_alpha, |peaks| peaks[rect]);
                let instance = Instance {
                    source: input.rects[rect],
                    canvas: [
                        tile.size[0] + 2 * growth,
                        tile.size[1] + 2 * growth,
                        left,
                        top,
                    ],
                    side: side
                        .zip(tile.side)
                        .map_or([0; 4], |(page, rect)| page.rects[rect]),
                    side_layout: [
                        tile.offset[0] + growth,
                        tile.offset[1] + growth,
                        tile.lens.samples.max(1),
                        flags,
                    ],
                    facts: [
                        self.times[tile.moment],
                        peak,
                        tile.lens.depth_range[0],
                        tile.lens.depth_range[1],
                    ],
                    lens: tile.lens.terms,
                    pixel_width: tile.lens.pixel_width,
                    ..Instance::default()
                };
                Item { tile, instance }
            };
            let mut items: Vec<Item> = firsts.iter().map(item).collect();
            page = Some(self.run_step(index, input, side, &mut items)?);
            rect_of = item_of;
        }
        pictures(self.gpu, page.as_ref().unwrap_or(source), &rect_of)
    }

    fn run_step(
        &mut self,
        index: usize,
        source: &Page,
        side: Option<&Page>,
        items: &mut [Item],
    ) -> Result<Page> {
        let (gpu, link) = (self.gpu, &self.links[index]);
        let bindings = Bindings {
            source: Some(source),
            side,
            ..link.program.bindings()
        };
        let ranked_by = link.step.effect.behaviour.ranked_by;
        let mut work = Vec::new();
        for (slot, pass) in link.passes.iter().enumerate() {
            // A pattern is drawn once for all the moments at which it is the same.
            let is_constant =
                !ranked_by.is_empty() && !ranked_by.iter().any(|name| link.step.is_keyed(name));
            let moment = |item: &Item| {
                if is_constant {
                    0
                } else {
                    link.program.distinct(item.tile.moment)
                }
            };
            let (firsts, rect_of) = distinct(
                items
                    .iter()
                    .map(|item| (item.instance.source, moment(item))),
            );
            let drawn: Vec<Item> = firsts.iter().map(|&first| items[first]).collect();
            let format = if pass.is_wide {
                TextureFormat::Rgba32Uint
            } else {
                TextureFormat::R32Uint
            };
            let mut page = link.draw(
                gpu,
                Some(pass),
                format,
                Bindings {
                    work: &work,
                    ..bindings
                },
                &drawn,
            )?;
            if !ranked_by.is_empty() {
                page = rank(gpu, &page, &drawn, index, &mut self.shared_ranks)?;
            }
            for (item, rect) in items.iter_mut().zip(rect_of) {
                item.instance.work[slot] = [page.rects[rect][0], page.rects[rect][1]];
            }
            work.push(page);
        }
        let format = if index + 1 == self.links.len() {
            self.result_format
        } else {
            WORKING_FORMAT
        };
        link.draw(
            gpu,
            None,
            format,
            Bindings {
                work: &work,
                ..bindings
            },
            items,
        )
    }
}

impl Link<'_> {
    /// Draws one pass, or with none `fn image`, to a new page with a rectangle for each item.
    fn draw(
        &self,
        gpu: &Gpu,
        pass: Option<&Pass>,
        format: TextureFormat,
        bindings: Bindings,
        items: &[Item],
    ) -> Result<Page> {
        let moment = |item: &Item| self.program.distinct(item.tile.moment);
        let size = |item: &Item| {
            let shrink = pass.map_or([1, 1], |pass| {
                (pass.shrink)(&self.program.values[0][moment(item)])
            });
            [0, 1].map(|axis| item.instance.canvas[axis].div_ceil(shrink[axis]))
        };
        let page = Page::new(gpu, format, &items.iter().map(size).collect::<Vec<_>>());
        let place = |(item, &drawn): (&Item, _)| {
            (
                moment(item),
                Instance {
                    drawn,
                    page_size: page.size(),
                    ..item.instance
                },
            )
        };
        let mut placed: Vec<_> = items.iter().zip(&page.rects).map(place).collect();
        placed.sort_by_key(|&(moment, _)| moment);
        let instances: Vec<Instance> = placed.iter().map(|&(_, instance)| instance).collect();
        let instances = gpu.buffer(wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&instances));

        let reads_straight = bindings
            .source
            .is_some_and(|source| source.texture.format() != WORKING_FORMAT);
        let fragment = format!("draw_{}", pass.map_or("image", |pass| pass.function));
        let spec = Spec {
            vertex: "place_tile",
            fragment: Some(&fragment),
            constants: vec![
                ("SOURCE_IS_STRAIGHT".into(), reads_straight.into()),
                (
                    "RESULT_IS_STRAIGHT".into(),
                    (format != WORKING_FORMAT).into(),
                ),
                ("WORK_PASSES".into(), self.passes.len() as u32),
            ],
            buffers: &[Some(Instance::LAYOUT)],
            targets: vec![format],
            ..Spec::default()
        };
        let pipeline = self.program.pipeline(gpu, spec)?;
        let group = bindings.group(gpu);
        gpu.submit(|encoder| {
            let mut drawing = Targets {
                colors: &[&page],
                ..Targets::default()
            }
            .begin(encoder);
            drawing.set_pipeline(&pipeline);
            drawing.set_vertex_buffer(0, instances.slice(..));
            let mut start = 0;
            for run in placed.chunk_by(|one, next| one.0 == next.0) {
                drawing.set_bind_group(0, &group, &[self.program.offset(run[0].0), 0]);
                drawing.draw(0..6, start..start + run.len() as u32);
                start += run.len() as u32;
            }
        });
        Ok(page)
    }
}

fn entry_points(passes: &[Pass]) -> String {
    let mut text = include_str!("shaders/tile.wgsl").to_owned();
    for Pass { function, .. } in passes {
        let _ = writeln!(
            text,
            "@fragment fn draw_{function}(in: PlacedTile) -> @location(0) vec4u {{ return step0_{function}(enter(in)); }}"
        );
    }
    text
}

/// The position of each key's first use, and for each key its index among those.
fn distinct<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<usize>, Vec<usize>) {
    let mut indices = HashMap::new();
    let mut firsts = Vec::new();
    let index_of = keys.enumerate().map(|(position, key)| {
        *indices.entry(key).or_insert_with(|| {
            firsts.push(position);
            firsts.len() - 1
        })
    });
    let index_of = index_of.collect();
    (firsts, index_of)
}

fn peak_alphas(gpu: &Gpu, page: &Page) -> Result<Vec<f32>> {
    // Half floats that are not negative sort as their bits do.
    let peak = |bytes: &Vec<u8>| {
        let alphas = bytes
            .chunks_exact(8)
            .map(|texel| u16::from_le_bytes([texel[6], texel[7]]) & 0x7fff);
        (f16::from_bits(alphas.max().unwrap_or(0)).to_f32() * 255.0).round() / 255.0
    };
    Ok(page.download(gpu)?.iter().map(peak).collect())
}

/// The same page with each pattern's values replaced by their ranks.
fn rank(
    gpu: &Gpu,
    page: &Page,
    items: &[Item],
    step: usize,
    shared: &mut HashMap<(usize, usize), Ranks>,
) -> Result<Page> {
    let mut fields: Vec<Vec<u32>> = page
        .download(gpu)?
        .iter()
        .map(|bytes| bytemuck::pod_collect_to_vec(bytes))
        .collect();
    for (field, item) in fields.iter_mut().zip(items) {
        match item.tile.ranking {
            Some(ranking) => shared
                .entry((step, ranking))
                .or_insert_with(|| Ranks::of(field))
                .apply(field),
            None => Ranks::of(field).apply(field),
        }
    }
    let frames = page
        .rects
        .iter()
        .zip(&fields)
        .map(|(rect, field)| ([rect[2], rect[3]], bytemuck::cast_slice(field)));
    Ok(Page::upload(
        gpu,
        TextureFormat::R32Uint,
        &frames.collect::<Vec<_>>(),
    ))
}

fn pictures(gpu: &Gpu, page: &Page, rect_of: &[usize]) -> Result<Vec<RgbaImage>> {
    let mut frames = page.download(gpu)?;
    let mut uses = vec![0; frames.len()];
    rect_of.iter().for_each(|&rect| uses[rect] += 1);
    let picture = |&rect: &usize| {
        uses[rect] -= 1;
        let bytes = if uses[rect] == 0 {
            std::mem::take(&mut frames[rect])
        } else {
            frames[rect].clone()
        };
        let [_, _, width, height] = page.rects[rect];
        RgbaImage::from_raw(width, height, bytes).expect("a page returns whole frames")
    };
    Ok(rect_of.iter().map(picture).collect())
}
