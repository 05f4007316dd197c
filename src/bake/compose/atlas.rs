//! An atlas target: the frames of all its inputs, packed into pages.

use std::collections::BTreeMap;

use super::Piece;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::sprites::{self, AtlasMemory, Playback, Sprite};
use crate::export::{Composed, Exporter};
use crate::manifest::paths::has_extension;
use crate::plan::{Source, variant_key};
use crate::settings::AtlasSettings;

pub fn compose(
    exporter: &Exporter,
    settings: &AtlasSettings,
    members: &[Piece],
    has_all: bool,
    memory: &mut AtlasMemory,
) -> Result<Composed<'static>> {
    if has_all {
        check_only(members)?;
    }
    let sprites = members.iter().flat_map(|member| sprites(member, settings));
    sprites::atlas(exporter, &Vec::from_iter(sprites), settings, memory)
}

/// The input's sprites in each variant that has frames.
fn sprites<'a>(
    member: &Piece<'a>,
    settings: &AtlasSettings,
) -> impl Iterator<Item = Sprite> + use<'a> {
    let input = member.task.input;
    let (fps, looping, is_tileset) = match &input.source {
        Source::Picture(picture) => (picture.fps, picture.looping, picture.is_tileset()),
        Source::Model(view) => (view.fps, None, false),
        Source::File => (None, None, false),
    };
    let sprite = input.written.sprite;
    // Regions of a Spine atlas are not trimmed by default: a mesh may cover the clear border, and would then show a neighbour.
    let may_have_meshes = has_extension(&input.path, &["atlas"]);
    let trims = (sprite.trim).unwrap_or(settings.trim && !is_tileset && !may_have_meshes);
    let variants = member.drawing.variants.iter();
    variants
        .filter(|(_, frames)| !frames.frames.is_empty())
        .map(move |(variant, frames)| Sprite {
            name: input.name_of(&frames.part),
            path: input.path.clone(),
            folder: input.folder.clone(),
            variant: variant.clone(),
            trims,
            sets_pivot: matches!(&input.source, Source::Picture(picture) if picture.pivot.is_some()),
            is_tileset,
            playback: sprite.animate.then_some(Playback { fps, looping }),
            frames: frames.clone(),
        })
}

/// Refuses a variant whose `only` picks nothing in any input.
fn check_only(members: &[Piece]) -> Result<()> {
    let mut picks = BTreeMap::new();
    for member in members {
        let variants = member.task.input.variants().iter();
        for variant in variants.filter(|variant| !variant.only.is_empty()) {
            let mut drawn = member.drawing.variants.iter();
            let name = variant.name.as_deref().unwrap_or_default();
            *picks.entry((name, &variant.only)).or_insert(false) |=
                drawn.any(|(own, frames)| *own == variant.name && !frames.frames.is_empty());
        }
    }
    if let Some(((name, only), _)) = picks.into_iter().find(|(_, picks)| !picks) {
        let lists = Vec::from_iter(only.iter().map(|globs| globs.join("`, `")));
        let message = format!(
            "variant `{name}` is `only` for `{}`, which matches no input or animation",
            lists.join("` and at the same time for `")
        );
        return Err(Diagnostic::new(message).about(&variant_key(name)));
    }
    Ok(())
}
