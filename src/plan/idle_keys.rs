//! Keys that can do nothing for any of the files that they stand for.

use std::collections::BTreeMap;

use super::model::{Input, Source};
use crate::diagnostic::Diagnostic;
use crate::manifest::Manifest;
use crate::manifest::keys::{Family, Key, PICTURE, VIEW};
use crate::manifest::paths::has_extension;
use crate::pixels::Plane;
use crate::settings::{Projection, TargetKind};

pub fn warnings(manifest: &Manifest, inputs: &[Input]) -> Vec<Diagnostic> {
    // By where each key stands, with why it is idle, or `None` once an input has used it.
    let mut keys = BTreeMap::new();
    let is_alike = |one: &Input, next: &Input| {
        std::sync::Arc::ptr_eq(&one.written, &next.written)
            && one.is_model() == next.is_model()
            && has_layers(one) == has_layers(next)
    };
    for input in inputs.chunk_by(is_alike).map(|alike| &alike[0]) {
        for (key, span) in &input.written.keys {
            let reason = why_idle(key, input);
            let (_, _, verdict) = keys.entry(span.start).or_insert((key, span, reason));
            *verdict = verdict.and(reason);
        }
    }
    let idle = keys.into_values().filter_map(|(key, span, reason)| {
        Some(manifest.error(span, format!("`{key}` does nothing {}", reason?)))
    });
    idle.collect()
}

fn has_layers(input: &Input) -> bool {
    has_extension(&input.path, &["ase", "aseprite"])
}

fn why_idle(key: &str, input: &Input) -> Option<&'static str> {
    let is_among = |keys: &[Key]| keys.iter().any(|known| known.name == key);
    let is_texture = matches!(*input.kind, TargetKind::Texture(_));
    let has_steps = input
        .variants()
        .iter()
        .any(|variant| !variant.recipe.steps.is_empty());
    match &input.source {
        Source::Picture(picture) => match key {
            "maps" if input.kind.maps().contains(&Plane::Normal) => None,
            _ if is_among(&VIEW) || (is_texture && is_among(Family::Texture.own_keys())) => {
                Some("for pictures")
            }
            "margin" | "spacing" | "tileset" if picture.cell.is_none() => Some("without `cell`"),
            "animations" if picture.frame.is_some() => Some("beside `frame`"),
            "hide" if !has_layers(input) => Some("for pictures that are not Aseprite files"),
            "normal" if !has_steps && !input.kind.maps().contains(&Plane::Normal) => {
                Some("without a recipe or `maps = [\"normal\"]`")
            }
            "maps"
                if !input.kind.maps().is_empty()
                    && !input
                        .kind
                        .maps()
                        .iter()
                        .any(|map| matches!(map, Plane::Normal | Plane::Albedo)) =>
            {
                Some("for pictures, which have only `normal` and `albedo`")
            }
            "pivot" | "borders" if is_texture => Some("in a texture target"),
            _ => None,
        },
        Source::Model(view) => {
            let is_at_rest = view.clips.is_empty() && !view.plays_all();
            match key {
                _ if is_among(&PICTURE) || key == "animate" => Some("for models"),
                "fps" | "pivot" | "loop" | "filter" | "hide" if is_texture => {
                    Some("for a model in a texture target")
                }
                "camera.fov" if view.camera.projection == Projection::Orthographic => {
                    Some("without `projection = \"perspective\"`")
                }
                "camera.size" | "camera.pixels_per_unit" if view.camera.height.is_some() => {
                    Some("beside `height`")
                }
                "texels_per_unit" if matches!(&*input.kind, TargetKind::Texture(texture) if texture.size.is_some()) => {
                    Some("beside `size`")
                }
                "root_motion" if is_at_rest => Some("without `clips`"),
                _ => None,
            }
        }
    }
}
