//! Runs image effects one after another over a page of frames.

use std::collections::HashMap;
use std::mem::take;
use std::sync::Arc;

use half::f16;
use wgpu::TextureFormat;

use super::Look;
use super::bindings::Bindings;
use super::gpu::Gpu;
use super::link::{Item, Link};
use super::page::{Page, WORKING_FORMAT};
use super::prints::Print;
use super::ranks::Ranks;
use super::sweep::{Deck, Sweep};
use super::tile::{Instance, Tile};
use crate::diagnostic::{Result, bail};
use crate::effects::{Pass, Step};
use crate::limits::{self, EFFECT_PIXELS};
use crate::pixels::RgbaImage;

pub struct Chain<'a> {
    gpu: &'a Gpu,
    links: Vec<Link<'a>>,
    sweep: Option<Arc<Sweep>>,
    times: &'a [f32],
    result_format: TextureFormat,
    /// By step and by [`Tile::ranking`].
    shared_ranks: HashMap<(usize, usize), Ranks>,
}

impl<'a> Chain<'a> {
    pub fn new(
        gpu: &'a Gpu,
        steps: &'a [Step],
        look: &Look,
        times: &'a [f32],
        result_format: TextureFormat,
    ) -> Result<Self> {
        let links: Vec<Link> = steps
            .iter()
            .map(|step| Link::new(gpu, step, look, times))
            .collect::<Result<_>>()?;
        let sweep = links.split_last().and_then(|(last, earlier)| {
            let is_still = !earlier.iter().any(|link| link.step.changes_over_time());
            Sweep::of(last.step, &last.program.values[0])
                .filter(|_| is_still)
                .map(Arc::new)
        });
        Ok(Self {
            gpu,
            links,
            sweep,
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

    /// Whether more moments of one source take no more room on a page.
    pub fn shares_moments(&self) -> bool {
        self.sweep.is_some()
    }

    /// One picture for each tile. Tiles that share a source must be neighbours.
    pub fn run(
        &mut self,
        source: &Page,
        side: Option<&Page>,
        tiles: &[Tile],
    ) -> Result<Vec<Print>> {
        let mut page = None;
        let mut rect_of: Vec<usize> = tiles.iter().map(|tile| tile.source).collect();
        for index in 0..self.links.len() {
            let input = page.as_ref().unwrap_or(source);
            let is_swept = self.sweep.is_some() && index + 1 == self.links.len();
            let moment = |tile: &Tile| {
                if is_swept {
                    0
                } else {
                    self.links[index].program.distinct(tile.moment)
                }
            };
            let (firsts, item_of) = distinct(
                tiles
                    .iter()
                    .zip(&rect_of)
                    .map(|(tile, &rect)| (rect, moment(tile))),
            );
            let firsts = firsts.iter().map(|&first| (tiles[first], rect_of[first]));
            let mut items = self.items(index, input, side, firsts.collect())?;
            if is_swept {
                let wanted = tiles
                    .iter()
                    .zip(item_of)
                    .map(|(tile, item)| (item, tile.moment));
                return self.run_sweep(input, &mut items, &wanted.collect::<Vec<_>>());
            }
            page = Some(self.run_step(index, input, side, &mut items)?);
            rect_of = item_of;
        }
        pictures(self.gpu, page.as_ref().unwrap_or(source), &rect_of)
    }

    /// What a step is told of each tile, given with its rectangle on the step's input.
    fn items(
        &self,
        index: usize,
        input: &Page,
        side: Option<&Page>,
        tiles: Vec<(Tile, usize)>,
    ) -> Result<Vec<Item>> {
        let (earlier, link) = (&self.links[..index], &self.links[index]);
        let growth = link.reach + earlier.iter().map(|link| link.reach).sum::<u32>();
        let made_glass = earlier
            .iter()
            .any(|link| link.step.effect.behaviour.is_translucent);
        let alpha_is_cover = !made_glass && tiles.iter().all(|(tile, _)| tile.alpha_is_cover);
        let needs_peaks =
            index > 0 && !alpha_is_cover && link.step.effect.behaviour.needs_peak_alpha;
        let peaks = needs_peaks
            .then(|| peak_alphas(self.gpu, input))
            .transpose()?;
        let item = |(tile, rect): (Tile, usize)| {
            let [left, top] =
                if index == 0 { tile.offset } else { [0, 0] }.map(|start| start + link.reach);
            let flags = u32::from(tile.has_hard_alpha)
                | u32::from(tile.is_tiling && growth == 0) << 1
                | u32::from(alpha_is_cover) << 2;
            let peak = peaks.as_ref().map_or(tile.peak_alpha, |peaks| peaks[rect]);
            let [nearest, farthest] = tile.lens.depth_range;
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
                facts: [self.times[tile.moment], peak, nearest, farthest],
                lens: tile.lens.terms,
                pixel_width: tile.lens.pixel_width,
                ..Instance::default()
            };
            Item { tile, instance }
        };
        Ok(tiles.into_iter().map(item).collect())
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
        let mut work = Vec::new();
        for (slot, pass) in link.passes.iter().enumerate() {
            let drawn: Vec<Item> = firsts.iter().map(|&first| items[first]).collect();
            let mut page = link.draw(
                gpu,
                Some(pass),
                pass_format(pass),
                Bindings {
                    work: &work,
                    ..bindings
                },
                &drawn,
            )?;
            if !ranked_by.is_empty() {
                let ranks = ranked(gpu, &page, &drawn, index, &mut self.shared_ranks)?;
                page = page.with_words(gpu, &ranks, |rank| rank);
            }
            for (item, &rect) in items.iter_mut().zip(&rect_of) {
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

    /// Runs the last step as a [`Sweep`]. Each of `wanted` is an item and a moment.
    fn run_sweep(
        &mut self,
        source: &Page,
        items: &mut [Item],
        wanted: &[(usize, usize)],
    ) -> Result<Vec<Print>> {
        let (gpu, index) = (self.gpu, self.links.len() - 1);
        let (link, sweep) = (
            &self.links[index],
            self.sweep.as_ref().expect("only a sweep is swept"),
        );
        let bindings = Bindings {
            source: Some(source),
            ..link.program.bindings()
        };
        let pass = &link.passes[0];
        let field = link.draw(gpu, Some(pass), pass_format(pass), bindings, items)?;
        let mut ranks = ranked(gpu, &field, items, index, &mut self.shared_ranks)?;
        for (item, rect) in items.iter_mut().zip(&field.rects) {
            item.instance.work[0] = [rect[0], rect[1]];
            item.tile.moment = sweep.drawn_moment();
        }
        let draw_layer = |layer| {
            let shifted = sweep.ranks_for_layer(layer);
            let work = [field.with_words(gpu, &ranks, |rank| shifted[rank as usize])];
            link.draw(
                gpu,
                None,
                self.result_format,
                Bindings {
                    work: &work,
                    ..bindings
                },
                items,
            )
        };
        let layers: Vec<Page> = sweep.layers().map(draw_layer).collect::<Result<_>>()?;
        let mut layers: Vec<_> = layers
            .iter()
            .map(|page| page.download(gpu))
            .collect::<Result<_>>()?;
        let deck = |run: &[(usize, usize)]| {
            let item = run[0].0;
            let [_, _, width, height] = field.rects[item];
            Print::Undealt(Deck {
                sweep: sweep.clone(),
                size: [width, height],
                ranks: take(&mut ranks[item]),
                layers: layers
                    .iter_mut()
                    .map(|items| take(&mut items[item]))
                    .collect(),
                moments: run.iter().map(|&(_, moment)| moment).collect(),
            })
        };
        Ok(wanted
            .chunk_by(|one, next| one.0 == next.0)
            .map(deck)
            .collect())
    }
}

fn pass_format(pass: &Pass) -> TextureFormat {
    if pass.is_wide {
        TextureFormat::Rgba32Uint
    } else {
        TextureFormat::R32Uint
    }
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

/// The rank of each pixel of each pattern on a page.
fn ranked(
    gpu: &Gpu,
    page: &Page,
    items: &[Item],
    step: usize,
    shared: &mut HashMap<(usize, usize), Ranks>,
) -> Result<Vec<Vec<u32>>> {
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
    Ok(fields)
}

fn pictures(gpu: &Gpu, page: &Page, rect_of: &[usize]) -> Result<Vec<Print>> {
    let mut frames = page.download(gpu)?;
    let mut uses = vec![0; frames.len()];
    rect_of.iter().for_each(|&rect| uses[rect] += 1);
    let print = |&rect: &usize| {
        uses[rect] -= 1;
        let bytes = if uses[rect] == 0 {
            take(&mut frames[rect])
        } else {
            frames[rect].clone()
        };
        let [_, _, width, height] = page.rects[rect];
        Print::Whole(
            RgbaImage::from_raw(width, height, bytes).expect("a page returns whole frames"),
        )
    };
    Ok(rect_of.iter().map(print).collect())
}
