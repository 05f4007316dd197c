//! The maps that take a coat away where the mask covers it.

use glam::{Vec2, Vec3};

use super::alpha::for_each_texel;
use super::baked::BakedModel;
use crate::pixels::{Plane, RgbaImage};
use crate::scene::coats::Coat;
use crate::scene::triangles;

/// How far past a triangle's edge its map is carried, in texels, for filtering to read.
const MARGIN: f32 = 2.0;

/// Whether the material has the coat, and the mask lies on that material.
pub fn is_covered(coat: &Coat, model: &BakedModel, set: usize, material: usize) -> bool {
    let mut is_covered = false;
    if let Some(mask) = model.sets[set]
        .plane(Plane::Mask)
        .filter(|_| coat.of(&model.scene.materials[material]).is_some())
    {
        for_each_texel(model, set, material, mask, |[mask, ..]| {
            is_covered |= mask > 0
        });
    }
    is_covered
}

/// A coat's new map in a set's UVs: the old ones, times what the mask leaves. `None` if it is covered nowhere.
pub fn masked_map(coat: &Coat, model: &BakedModel, set: usize) -> Option<RgbaImage> {
    let mask = model.sets[set].plane(Plane::Mask).filter(|_| {
        model
            .materials(set)
            .into_iter()
            .any(|material| is_covered(coat, model, set, material))
    })?;
    let mut result = RgbaImage::from_pixel(mask.width(), mask.height(), [255; 4].into());
    let size = Vec2::new(mask.width() as f32, mask.height() as f32);
    for (margin, mapped) in [MARGIN, 0.0].into_iter().flat_map(|margin| {
        model.layout.sets[set]
            .parts
            .iter()
            .map(move |mapped| (margin, mapped))
    }) {
        let Some(map) = coat
            .of(&model.scene.materials[mapped.part.material])
            .flatten()
        else {
            continue;
        };
        let locate = map.locator();
        for corners in triangles(&mapped.part.indices) {
            let old = corners.map(|corner| locate(&mapped.part.vertices[corner].uv));
            rasterize(
                corners.map(|corner| Vec2::from(mapped.places[corner].uv) * size),
                margin,
                size,
                |texel, weights| {
                    let uv =
                        (old[0] * weights.x + old[1] * weights.y + old[2] * weights.z).fract_gl();
                    result[texel] = image::imageops::sample_bilinear(
                        &*model.scene.images[map.image],
                        uv.x,
                        uv.y,
                    )
                    .unwrap_or([255; 4].into());
                },
            );
        }
    }
    for (texel, mask) in result.pixels_mut().zip(mask.pixels()) {
        texel.0 = [0, 1, 2, 3].map(|at| {
            if at == 3 {
                255
            } else {
                (u32::from(texel[at]) * u32::from(255 - mask[0]) / 255) as u8
            }
        });
    }
    Some(result)
}

/// Visits the texels within `margin` of a triangle, each with the weights of its corners at the nearest point.
fn rasterize(
    [a, b, c]: [Vec2; 3],
    margin: f32,
    size: Vec2,
    mut visit: impl FnMut((u32, u32), Vec3),
) {
    let [low, high] = [a.min(b).min(c) - margin, a.max(b).max(c) + margin]
        .map(|point| point.clamp(Vec2::ZERO, size - 1.0).as_uvec2());
    let side = (b - a).perp_dot(c - a).signum();
    let lengths = Vec3::new(b.distance(c), c.distance(a), a.distance(b));
    for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
        let center = Vec2::new(x as f32, y as f32) + 0.5;
        let areas = Vec3::from(
            [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(center - from) * side),
        );
        if areas.cmpge(-margin * lengths).all() {
            let inside = areas.max(Vec3::splat(1e-9));
            visit((x, y), inside / inside.element_sum());
        }
    }
}
