//! A flipbook target: one grid of frames for each input.

use super::Piece;
use crate::diagnostic::Result;
use crate::export::{Composed, Exporter, sprites};
use crate::settings::FlipbookSettings;

pub fn compose<'a>(
    exporter: &Exporter,
    settings: &FlipbookSettings,
    piece: Piece<'a>,
) -> Result<Composed<'a>> {
    piece.each_sprite(|name, frames| sprites::flipbook(exporter, name, frames, settings))
}
