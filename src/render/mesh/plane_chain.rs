//! From a rendered model's samples to one plane of its frames: a resolve on the device, then any image effects.

use wgpu::TextureFormat;

use super::projection::projection_terms;
use super::rasterizer::{Samples, Shading};
use super::view_effects::ViewEffects;
use crate::diagnostic::Result;
use crate::effects::Step;
use crate::graph::{FrameSpec, Function, Input, Parameters, RankTables, Source, Texels};
use crate::pixels::{Content, Plane, RgbaImage};
use crate::render::device::batch::{BatchTexture, COLOR_FORMAT, Rect};
use crate::render::device::gpu::Gpu;
use crate::render::image::quads::{self, Quad, Slot};
use crate::render::image::raster;
use crate::render::jobs::ViewJob;
use crate::shader::interface::{FrameInfo, PLANE_AUX, PLANE_SOURCE};

pub struct PlaneChain<'a> {
    pub plane: Plane,
    pub shading: Shading,
    job: &'a ViewJob,
    resolve: [Step; 1],
    parameters: Parameters,
    effects: Option<&'a ViewEffects<'a>>,
    /// For each run of time.
    ranks: Vec<RankTables>,
}

/// One frame of a batch of samples.
pub struct Rendered {
    /// The frame's index in the job.
    pub index: usize,
    /// The pixels that have samples.
    pub crop: Rect,
    pub moment: usize,
}

impl<'a> PlaneChain<'a> {
    pub fn new(
        job: &'a ViewJob,
        plane: Plane,
        shading: Shading,
        resolve: Step,
        effects: Option<&'a ViewEffects<'a>>,
    ) -> Result<Self> {
        let resolve = [resolve];
        let parameters = Parameters::new(&resolve, &[0.0], &job.recipe.pictures)?;
        let ranks = RankTables::for_each_run(&job.timeline);
        Ok(Self {
            plane,
            shading,
            job,
            resolve,
            parameters,
            effects,
            ranks,
        })
    }

    pub fn run(&self, gpu: &Gpu, samples: &Samples, frames: &[Rendered]) -> Result<Vec<RgbaImage>> {
        let size = self.job.shots.size;
        let Some(effects) = self.effects else {
            let is_color = self.plane.content() == Content::Color || self.plane == Plane::Opacity;
            let format = if is_color {
                COLOR_FORMAT
            } else {
                TextureFormat::Rgba8Unorm
            };
            let blank = if is_color { [0; 4] } else { self.plane.blank() };
            let crops = self.resolved(gpu, samples, frames, format)?.download(gpu)?;
            let picture = |(crop, frame): (Vec<_>, &Rendered)| {
                RgbaImage::from_raw(size[0], size[1], padded(&crop, frame.crop, size, blank))
            };
            return Ok(crops.into_iter().zip(frames).filter_map(picture).collect());
        };
        let crops = self
            .resolved(gpu, samples, frames, TextureFormat::Rgba32Uint)?
            .download(gpu)?;
        let gbuffer = samples
            .gbuffer
            .as_ref()
            .filter(|_| effects.steps.reads_geometry());
        let mut geometries = gbuffer
            .map(|texture| texture.download(gpu))
            .transpose()?
            .into_iter()
            .flatten();

        let source = |(position, (crop, frame)): (usize, (Vec<_>, &Rendered))| {
            let aux = gbuffer.zip(geometries.next()).map(|(texture, words)| {
                let [.., width, height] = texture.rects[position];
                Texels::Words {
                    size: [width, height],
                    words,
                }
            });
            let art = Texels::Words {
                size,
                words: padded(&crop, frame.crop, size, [0; 4]),
            };
            let mut source = Source {
                aux,
                ..effects.source(self.job, frame.index, art)
            };
            source.info.aux_corner = [frame.crop[0], frame.crop[1]];
            source
        };
        let sources: Vec<Source> = crops
            .into_iter()
            .zip(frames)
            .enumerate()
            .map(source)
            .collect();
        let specs = sources.iter().zip(frames).map(|(source, frame)| FrameSpec {
            source,
            moment: frame.moment,
            ranks: self.ranks.get(self.job.timeline.specs[frame.index].run),
        });
        effects.steps.run(effects.executor, &Vec::from_iter(specs))
    }

    fn projection(&self, frame: &Rendered) -> FrameInfo {
        projection_terms(
            self.job,
            &self.job.shots.shots[self.job.timeline.specs[frame.index].source],
        )
    }

    /// The crop of each frame, with its samples averaged.
    fn resolved(
        &self,
        gpu: &Gpu,
        samples: &Samples,
        frames: &[Rendered],
        format: TextureFormat,
    ) -> Result<BatchTexture> {
        let textures = [
            (PLANE_SOURCE, Some(&samples.color)),
            (PLANE_AUX, samples.gbuffer.as_ref()),
        ];
        let slots = textures.into_iter().filter_map(|(plane, texture)| {
            Some(Slot {
                input: Input::Plane(plane),
                texture: texture?,
                is_on_canvas: false,
                is_color: false,
            })
        });
        let quad = |(position, frame): (usize, &Rendered)| {
            let size = [frame.crop[2], frame.crop[3]];
            let info = FrameInfo {
                canvas: size,
                size,
                shrink: 1,
                ..self.projection(frame)
            };
            Quad {
                info,
                moment: 0,
                inputs: slots.clone().map(|slot| (slot, Some(position))).collect(),
            }
        };
        let functions = [
            Function::Prelude("enter"),
            Function::Own(0, "image".into()),
            Function::Prelude("leave"),
        ];
        let shading = quads::Shading {
            steps: &self.resolve,
            parameters: &self.parameters,
            functions: &functions,
            format,
        };
        raster::draw(
            gpu,
            &shading,
            &Vec::from_iter(frames.iter().enumerate().map(quad)),
        )
    }
}

/// The pixels of a crop, in their place on a canvas of `size` that is otherwise `blank`.
fn padded<T: Copy>(pixels: &[[T; 4]], crop: Rect, size: [u32; 2], blank: [T; 4]) -> Vec<T> {
    let ([left, top, width, _], stride) = (crop.map(|length| length as usize), size[0] as usize);
    let mut canvas = vec![blank; stride * size[1] as usize];
    for (y, row) in (top..).zip(pixels.chunks_exact(width)) {
        canvas[y * stride + left..][..width].copy_from_slice(row);
    }
    canvas.into_flattened()
}
