//! The vertex colours of a repainted material, which stay out of its pictures.

use glam::Vec3;

use super::baked::BakedModel;
use crate::mesh::Piece;
use crate::pixels::{Color, linear_to_srgb, texels};

/// In sRGB. A vertex colour that already gives the recipe's result this nearly is left as it is.
const ROUNDING: f32 = 1.5 / 255.0;

/// What the recipe made of one vertex, in linear light.
struct Outcome {
    own: [f32; 4],
    wanted: Vec3,
    /// The repainted picture's colour there.
    picture: Vec3,
}

impl Outcome {
    fn is_unchanged(&self) -> bool {
        let shown = self.picture * Vec3::from_slice(&self.own);
        (shown.map(linear_to_srgb)).abs_diff_eq(self.wanted.map(linear_to_srgb), ROUNDING)
    }
}

fn outcomes<'a>(
    model: &'a BakedModel,
    piece: &Piece,
) -> Option<impl Iterator<Item = Outcome> + use<'a>> {
    let placement = piece.placement;
    let swatches = model.layout.swatches.as_ref()?;
    let pairs = swatches
        .texels
        .get(&(placement.mesh, placement.primitive))?;
    let drawn = texels(&model.sets.get(model.layout.sets.len())?.image);
    let color = move |texel: u32| {
        let stored = drawn[texel as usize].map(|byte| f32::from(byte) / 255.0);
        Vec3::from_slice(&Color(stored).linear())
    };
    let vertices = placement.primitive(model.scene).vertices.iter();
    Some(vertices.zip(pairs).map(move |(vertex, pair)| Outcome {
        own: vertex.color,
        wanted: color(pair[0]),
        picture: color(pair[1]),
    }))
}

/// Whether the recipe does more to a material's vertex colours than a factor could.
pub fn are_changed(model: &BakedModel, material: usize) -> bool {
    let pieces = model.layout.pieces.iter();
    let own = pieces.filter(|piece| piece.placement.primitive(model.scene).material == material);
    (own.filter_map(|piece| outcomes(model, piece)).flatten()).any(|it| !it.is_unchanged())
}

/// `None` if the piece's vertex colours are in its maps. With `are_whole`, the material's own colour is white.
pub fn repainted(model: &BakedModel, piece: &Piece, are_whole: bool) -> Option<Vec<[f32; 4]>> {
    let color = |outcome: Outcome| {
        let own = Vec3::from_slice(&outcome.own);
        let color = if are_whole {
            outcome.wanted
        } else if outcome.is_unchanged() {
            own
        } else {
            let is_lit = outcome.picture.cmpgt(Vec3::ZERO);
            Vec3::select(is_lit, outcome.wanted / outcome.picture, own)
        };
        (color.extend(outcome.own[3]).to_array()).map(|channel| channel.clamp(0.0, 1.0))
    };
    Some(outcomes(model, piece)?.map(color).collect())
}
