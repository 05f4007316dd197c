//! A model's height map, smoothed, from which the prelude's `relief` reads the shape around a point in a few loads.
//!
//! Each cell has two texels. The first holds the mean and variance of the heights after erosion, so that a wall does
//! not shelter its own foot, then the highest and lowest height close by. The second holds the slope of the smoothed
//! heights, scaled so that a cliff of any depth gives about 45 degrees, then their mean and standard deviation.

use glam::{DVec2, Mat4, UVec2, Vec2, Vec3};
use rayon::prelude::*;
use wgpu::TextureFormat;

use super::meshes::{Mesh, VERTEX_LAYOUT};
use super::scene_info;
use super::surface::SurfaceShader;
use super::viewports::{self, Viewport};
use super::visibility_maps::basis_with_z_up;
use crate::diagnostic::Result;
use crate::render::device::batch::BatchTexture;
use crate::render::device::bindings::Bindings;
use crate::render::device::gpu::Gpu;
use crate::render::device::pipelines::{DEPTH_FORMAT, PipelineDescription};
use crate::render::device::render_targets::RenderTargets;
use crate::scene::Part;
use crate::shader::interface::SceneInfo;

/// In cells: the smoothing's standard deviation, how far it reaches, how far erosion does, and what is close by.
const SIGMA: f32 = 3.0;
const BLUR_REACH: usize = 9;
const EROSION: usize = 4;
const CLOSE_BY: usize = 2;
/// Cells beyond each side of the model, for the filters to read.
const BORDER: usize = BLUR_REACH + EROSION + 1;
const MOST_CELLS: f32 = 1000.0;
/// Where there is no model, the height is this many radii below its lowest point.
const VOID_DEPTH: f32 = 5.0;
/// How near a length must be to a module's, as a share of that, to count as one.
const SLACK: f32 = 0.02;

pub struct Heights {
    /// From the world to a cell and a height.
    pub to_cells: Mat4,
    pub size: [u32; 2],
    pub texels: Vec<[f32; 4]>,
}

/// What lies past one end of the model.
#[derive(Clone, Copy, PartialEq)]
enum EdgeMode {
    Nothing,
    /// A module like its own end.
    Mirror,
    /// Another of itself.
    Repeat,
}

/// Submits the height map's draw, and returns a closure that reads it back and filters it.
/// `period` is the size of a modular kit's module along each of the world's axes, or 0.
pub fn measure<'a>(
    gpu: &'a Gpu,
    surface: &SurfaceShader,
    parts: &[&Part],
    meshes: &[Mesh],
    (up, radius, period): (Vec3, f32, Vec3),
) -> Result<impl FnOnce() -> Result<Heights> + use<'a>> {
    let rotation = basis_with_z_up(up);
    let (low, high) = scene_info::bounds(parts, |vertex| rotation * Vec3::from(vertex.position));
    let cell = (radius / SIGMA)
        .max((high - low).truncate().max_element() / MOST_CELLS)
        .max(f32::MIN_POSITIVE);
    let ends = [0, 1].map(|axis| {
        let along = rotation.row(axis).abs();
        edge_mode(
            low[axis],
            high[axis],
            if along.max_element() > 0.999 {
                along.dot(period)
            } else {
                0.0
            },
        )
    });
    let extent = (high - low).max(Vec3::splat(cell));
    let count = (extent.truncate() / cell).round().as_uvec2();
    // From 0 to 1 over the model. Depth runs from 0.25 at its top to 0.75, and the shader stores 2 less that.
    let to_unit = Mat4::from_translation(Vec3::new(0.0, 0.0, 0.75))
        * Mat4::from_scale(Vec3::new(1.0, 1.0, -0.5) / extent)
        * Mat4::from_translation(-low)
        * Mat4::from_mat3(rotation);
    let texture = draw(gpu, surface, meshes, to_unit, count)?;

    Ok(move || {
        let drawn: Vec<f32> = texture.download(gpu)?.remove(0);
        let [width, height] = count.to_array().map(|count| count as usize + 2 * BORDER);
        let height_at = |index: usize| {
            let found = source_cell(index % width, count.x, ends[0])
                .zip(source_cell(index / width, count.y, ends[1]))
                .map(|(x, y)| drawn[y * count.x as usize + x]);
            found
                .filter(|&stored| stored != 0.0)
                .map_or(-VOID_DEPTH * SIGMA * cell, |stored| {
                    (stored - 1.25) * 2.0 * extent.z
                })
        };
        let scale = count.as_vec2() / extent.truncate();
        Ok(Heights {
            to_cells: Mat4::from_translation(Vec2::splat(BORDER as f32).extend(0.0))
                * Mat4::from_scale(scale.extend(1.0))
                * Mat4::from_translation(-low)
                * Mat4::from_mat3(rotation),
            size: [2 * width as u32, height as u32],
            texels: smoothed(
                &Vec::from_iter((0..width * height).map(height_at)),
                width,
                scale,
                SIGMA * cell,
            ),
        })
    })
}

/// For both ends of an axis. A side that lies half a module from a module's middle joins another.
fn edge_mode(low: f32, high: f32, period: f32) -> [EdgeMode; 2] {
    let is_whole = |modules: f32| (modules - modules.round()).abs() < SLACK;
    if period > 0.0 && high - low > period / 2.0 && is_whole((high - low) / period) {
        return [EdgeMode::Repeat; 2];
    }
    [low, high].map(|end| {
        if period > 0.0 && is_whole(end / period + 0.5) {
            EdgeMode::Mirror
        } else {
            EdgeMode::Nothing
        }
    })
}

/// The drawn cell that stands for one of the bordered map.
fn source_cell(bordered: usize, count: u32, ends: [EdgeMode; 2]) -> Option<usize> {
    let (at, count) = (bordered as isize - BORDER as isize, count as isize);
    let found = match ends[usize::from(at >= 0)] {
        _ if (0..count).contains(&at) => at,
        EdgeMode::Nothing => return None,
        EdgeMode::Repeat => at.rem_euclid(count),
        EdgeMode::Mirror => if at < 0 { -1 - at } else { 2 * count - 1 - at }.clamp(0, count - 1),
    };
    Some(found as usize)
}

/// 2 less the depth of each cell, or 0 where there is nothing.
fn draw(
    gpu: &Gpu,
    surface: &SurfaceShader,
    meshes: &[Mesh],
    to_clip: Mat4,
    count: UVec2,
) -> Result<BatchTexture> {
    let [heights, depths] = [TextureFormat::R32Uint, DEPTH_FORMAT]
        .map(|format| BatchTexture::new(gpu, "heights", format, &[count.into()]));
    let pipeline = &surface.pipeline(PipelineDescription {
        vertex: "vs_height_map",
        fragment: Some("fs_height_map"),
        buffers: &[Some(VERTEX_LAYOUT)],
        targets: vec![TextureFormat::R32Uint],
        tests_depth: true,
        culls_back: surface.culls_back(),
        ..PipelineDescription::default()
    })?;
    let viewport = Viewport {
        pipeline,
        rect: heights.rects[0],
        scene: SceneInfo {
            to_clip,
            ..SceneInfo::default()
        },
        moment: 0,
        meshes: Some(meshes),
        instances: 1,
    };
    let targets = RenderTargets {
        colors: &[&heights],
        depth: Some(&depths),
        ..RenderTargets::default()
    };
    viewports::draw(
        gpu,
        "heights",
        &surface.program,
        &targets,
        Bindings::default(),
        &[viewport],
    );
    Ok(heights)
}

/// `scale` is in cells for each unit.
fn smoothed(heights: &[f32], width: usize, scale: Vec2, radius: f32) -> Vec<[f32; 4]> {
    let extreme = |reach, pick: fn(f32, f32) -> f32| {
        filter(
            heights,
            width,
            reach,
            |so_far, next, _| pick(so_far, next),
            |first| first,
        )
    };
    let weights = Vec::from_iter(
        (0..=BLUR_REACH).map(|away| f64::from(-0.5 * (away as f32 / SIGMA).powi(2)).exp()),
    );
    let total = 2.0 * weights.iter().sum::<f64>() - 1.0;
    // The mean and the mean square, in doubles because their difference is wanted.
    let moments = |heights: &[f32]| {
        let powers = Vec::from_iter(
            heights
                .iter()
                .map(|&height| DVec2::new(height.into(), f64::from(height).powi(2))),
        );
        let blurred = filter(
            &powers,
            width,
            BLUR_REACH,
            |sum, next, away| sum + next * weights[away] / total,
            |_| DVec2::ZERO,
        );
        Vec::from_iter(
            blurred
                .iter()
                .map(|both| [both.x as f32, (both.y - both.x * both.x).max(0.0) as f32]),
        )
    };
    let (plain, eroded) = (moments(heights), moments(&extreme(EROSION, f32::min)));
    let (highest, lowest) = (extreme(CLOSE_BY, f32::max), extreme(CLOSE_BY, f32::min));
    let cell = |at: usize| {
        let change = |stride: usize| {
            (plain[(at + stride).min(plain.len() - 1)][0] - plain[at.saturating_sub(stride)][0])
                / 2.0
        };
        // A cliff must not tilt the ground beside it, so slopes fade where heights vary by more than about the radius.
        let ([mean, variance], softness) = (plain[at], radius / 0.75);
        let slope = Vec2::new(change(1), change(width)) * scale * softness
            / (variance + softness * softness).sqrt();
        [
            [eroded[at][0], eroded[at][1], highest[at], lowest[at]],
            [slope.x, slope.y, mean, variance.sqrt()],
        ]
    };
    (0..heights.len()).flat_map(cell).collect()
}

/// A separable filter. `add` takes the result so far, a neighbour and its distance, and `start` a cell's own value.
fn filter<T: Copy + Send + Sync>(
    values: &[T],
    width: usize,
    reach: usize,
    add: impl Fn(T, T, usize) -> T + Sync,
    start: impl Fn(T) -> T + Sync,
) -> Vec<T> {
    let along = |values: &[T], stride: usize, length: usize| -> Vec<T> {
        let filtered = |at: usize| {
            let place = at / stride % length;
            let neighbour = |near: usize| {
                values[at - place * stride + near.saturating_sub(reach).min(length - 1) * stride]
            };
            (place..=place + 2 * reach).fold(start(values[at]), |so_far, near| {
                add(so_far, neighbour(near), near.abs_diff(place + reach))
            })
        };
        (0..values.len())
            .into_par_iter()
            .with_min_len(1 << 14)
            .map(filtered)
            .collect()
    };
    along(&along(values, 1, width), width, values.len() / width)
}
