//! A texture target: each picture as one page, and each model as a `.glb` with its maps.

use super::Piece;
use crate::bake::survey::task::is_redrawn;
use crate::diagnostic::Result;
use crate::export::model::{self, BakedModel};
use crate::export::{Composed, Exporter, sprites};
use crate::settings::TextureSettings;

pub fn compose<'a>(
    exporter: &Exporter<'a>,
    settings: &'a TextureSettings,
    piece: Piece<'a>,
) -> Result<Composed<'a>> {
    let input = piece.task.input;
    if !input.is_model() {
        let (maps, is_baked) = (input.kind.maps(), is_redrawn(input));
        return piece
            .each_sprite(|name, frames| sprites::picture(exporter, name, frames, maps, is_baked));
    }
    let (scene, layout) = piece
        .model
        .expect("the draw stage lays out a texture target's models");
    let model = BakedModel {
        scene,
        layout,
        settings,
        drawing: piece.key,
        sets: &piece.frames().frames,
        cell: piece.task.cell.map(|cell| cell.at(exporter.resolution)),
    };
    model::files(exporter, &input.name, model)
}
