//! A written material's alpha mode, from the alpha that was baked onto its triangles.

use glam::Vec2;

use super::baked::BakedModel;
use crate::mesh::spans;
use crate::pixels::{Plane, RgbaImage};
use crate::scene::{AlphaMode, triangles};

/// Baked alpha this near to either end is taken for that end.
const SLACK: u8 = 5;

#[derive(Clone, Copy, PartialEq)]
pub struct BakedAlpha {
    pub mode: AlphaMode,
    /// Whether the recipe cut holes, through which the inside shows.
    pub has_holes: bool,
}

pub fn baked_alpha(model: &BakedModel, set: usize, material: usize) -> BakedAlpha {
    let own = model.scene.materials[material].alpha;
    let (mut has_holes, mut is_faded) = (false, false);
    if let Some(opacity) = model.sets[set]
        .plane(Plane::Opacity)
        .filter(|_| own != AlphaMode::Blend)
    {
        for_each_texel(model, set, material, opacity, |[alpha, ..]| {
            has_holes |= alpha <= SLACK;
            is_faded |= alpha > SLACK && alpha < 255 - SLACK;
        });
    }
    let mode = match own {
        _ if is_faded => AlphaMode::Blend,
        AlphaMode::Opaque if has_holes => AlphaMode::Mask { cutoff: 0.5 },
        AlphaMode::Mask { cutoff } if has_holes => AlphaMode::Mask {
            cutoff: cutoff.max(0.01),
        },
        own => own,
    };
    BakedAlpha { mode, has_holes }
}

/// Visits the texels of `map` under a material's triangles, and the one nearest to each that is too small for any.
pub fn for_each_texel(
    model: &BakedModel,
    set: usize,
    material: usize,
    map: &RgbaImage,
    mut visit: impl FnMut([u8; 4]),
) {
    let size = Vec2::new(map.width() as f32, map.height() as f32);
    let texels = map.as_raw().as_chunks::<4>().0;
    let texel = |point: Vec2| point.clamp(Vec2::ZERO, size - 1.0).as_uvec2();
    for mapped in model.layout.sets[set]
        .parts
        .iter()
        .filter(|mapped| mapped.part.material == material)
    {
        for corners in triangles(&mapped.part.indices) {
            let [a, b, c] = corners.map(|corner| Vec2::from(mapped.places[corner].uv) * size);
            visit(map[texel((a + b + c) / 3.0).into()].0);
            for span in spans([a, b, c], [map.width() as usize, map.height() as usize]) {
                texels[span].iter().copied().for_each(&mut visit);
            }
        }
    }
}
