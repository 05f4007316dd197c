//! The compose stage: drawings into pages and data files.
//!
//! Each kind of target has one file here, with one function called `compose`. Builds and previews both come through this module.

mod atlas;
mod copy;
mod flipbook;
mod shared_set;
mod texture;

use super::draw::drawing::Drawing;
use super::survey::task::Task;
use crate::diagnostic::{Result, bail};
use crate::export::sprites::AtlasMemory;
use crate::export::{Composed, Exporter};
use crate::files::Digest;
use crate::manifest::spelling::unportable;
use crate::mesh::Layout;
use crate::pixels::Frames;
use crate::scene::Scene;
use crate::settings::TargetKind;

/// One input, drawn at the resolution that is being composed.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub task: &'a Task<'a>,
    pub drawing: &'a Drawing,
    /// The drawing's key in the cache.
    pub key: Digest,
    /// The model and its UV layout, if the drawing is a model's maps and the model's own files are being composed.
    pub model: Option<(&'a Scene, &'a Layout)>,
    /// The bytes of the input's file, if that may be copied to the output unchanged.
    pub source: Option<&'a [u8]>,
}

/// The files that belong to one input.
pub fn own_files<'a>(exporter: &Exporter<'a>, piece: Piece<'a>) -> Result<Composed<'a>> {
    match &*piece.task.input.kind {
        TargetKind::Atlas(_) => Ok(Composed::default()),
        TargetKind::Flipbook(settings) => flipbook::compose(exporter, settings, piece),
        TargetKind::Texture(settings) => texture::compose(exporter, settings, piece),
        TargetKind::Copy => Ok(copy::compose(exporter, piece)),
    }
}

/// The files that a target's members have in common: an atlas's pages, or a shared set's maps.
/// `members` is not empty. `has_all` says that no member of the target is missing from it.
pub fn joint_files(
    exporter: &Exporter,
    members: &[Piece],
    has_all: bool,
    memory: &mut AtlasMemory,
) -> Result<Composed<'static>> {
    match &members[0].task.target.kind {
        TargetKind::Atlas(settings) => atlas::compose(exporter, settings, members, has_all, memory),
        _ => shared_set::compose(exporter, members),
    }
}

impl<'a> Piece<'a> {
    /// The files of each of the input's sprites. `compose` is given a sprite's name, and its frames with their key.
    fn each_sprite(
        &self,
        compose: impl Fn(&str, (Digest, &'a Frames)) -> Result<Composed<'a>>,
    ) -> Result<Composed<'a>> {
        let mut all = Composed::default();
        for (_, frames) in &self.drawing.variants {
            let name = self.task.input.name_of(&frames.part);
            // A layer's name comes from inside a file, so the plan has not checked it.
            if let Some(reason) = format!("{name}.png").split('/').find_map(unportable) {
                bail!("the outputs of one of its sprites cannot be called `{name}`: {reason}");
            }
            let key = Digest::of_parts([self.key.as_ref(), frames.part.as_bytes()]);
            let composed = compose(&name, (key, frames))?;
            if self.drawing.variants.len() == 1 {
                return Ok(composed);
            }
            all.sets.extend(composed.sets);
            all.other_files.extend(composed.other_files);
        }
        Ok(all)
    }

    /// The frames made with the input's main recipe. Only an atlas has further variants.
    fn frames(&self) -> &'a Frames {
        &self.drawing.variants[0].1
    }
}
