//! Warnings for keys that can do nothing for any of the files that they apply to.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::model::{Input, Source, Target};
use crate::diagnostic::Diagnostic;
use crate::manifest::Manifest;
use crate::manifest::keys::{DELIVERY, Family, Key, MODEL, PICTURE, VIEW};
use crate::manifest::paths::{LAYERED_EXTENSIONS, has_extension};
use crate::pixels::Plane;
use crate::settings::{
    Delivery, Pick, PictureSettings, Pivot, Projection, Resolution, TargetKind, ViewSettings,
};

/// `targets` may be only some of the manifest's.
pub fn warnings(manifest: &Manifest, targets: &[Target]) -> Vec<Diagnostic> {
    // `pivot` or a key of delivery may stand at the top, for the sake of a target that is not among these.
    let has_all = targets.len() == manifest.targets.len();
    // `input.scale` is the target's own record of the key `scale` in its one entry.
    let is_judged = |key: &str| {
        !key.starts_with("input.") && (has_all || !(is_among(key, &DELIVERY) || key == "pivot"))
    };

    // By where each key stands: why it is idle, or `None` once any input has used it.
    let mut keys = BTreeMap::new();
    for target in targets {
        for input in target.inputs.chunk_by(is_alike).map(|alike| &alike[0]) {
            for (key, span) in input.written.keys.iter().filter(|(key, _)| is_judged(key)) {
                let reason = why_idle(key, input, &target.delivery);
                let (_, _, verdict) = keys.entry(span.start).or_insert((key, span, reason));
                *verdict = verdict.and(reason);
            }
        }
    }
    let idle = keys.into_values().filter_map(|(key, span, reason)| {
        Some(manifest.error(span, format!("`{key}` does nothing {}", reason?)))
    });
    idle.chain(idle_parameters(targets).into_iter().filter(|_| has_all))
        .collect()
}

/// Warnings for steps' parameters that do nothing for any input.
fn idle_parameters(targets: &[Target]) -> Vec<Diagnostic> {
    // By each step's line and the parameter's name: the warning, or `None` once any input has used it.
    let mut verdicts = BTreeMap::new();
    for input in targets
        .iter()
        .flat_map(|target| target.inputs.chunk_by(is_alike))
        .map(|alike| &alike[0])
    {
        for step in input.variants().iter().flat_map(|variant| {
            variant
                .recipe
                .steps
                .iter()
                .chain(&variant.recipe.runtime.steps)
        }) {
            for (name, reason) in step.idle_parameters(input.subject()) {
                let warning = reason.map(|reason| {
                    step.blame(Diagnostic::new(format!("`{name}` does nothing {reason}")))
                });
                let line = step.place.as_ref().and_then(Diagnostic::line);
                let verdict = verdicts.entry((line, name)).or_insert(warning);
                verdict.take_if(|_| reason.is_none());
            }
        }
    }
    verdicts.into_values().flatten().collect()
}

/// Whether [`why_idle`] says the same of both, so that it need not be asked of every file.
fn is_alike(one: &Input, other: &Input) -> bool {
    let traits = |input: &Input| {
        (
            input.is_model(),
            has_layers(input),
            has_slices(input),
            input.folder.is_some(),
            input.variants().len(),
        )
    };
    Arc::ptr_eq(&one.written, &other.written) && traits(one) == traits(other)
}

fn is_among(key: &str, keys: &[Key]) -> bool {
    keys.iter().any(|known| known.name == key)
}

fn has_layers(input: &Input) -> bool {
    has_extension(&input.path, &LAYERED_EXTENSIONS)
}

fn has_slices(input: &Input) -> bool {
    has_extension(&input.path, &["ase", "aseprite"])
}

/// The end of the sentence "`key` does nothing ...", if that is so for this input.
fn why_idle(key: &str, input: &Input, delivery: &Delivery) -> Option<&'static str> {
    match &input.source {
        _ if key == "split" && input.folder.is_none() => {
            Some("for files that lie in no folder below their entry's")
        }
        Source::Picture(picture) => why_idle_for_picture(key, input, picture, delivery),
        Source::Model(view) => why_idle_for_model(key, input, view),
        Source::File => match key {
            "budget.video_memory" | "images" | "resolutions" | "mipmaps" | "pivot" => {
                Some("for files that are copied")
            }
            _ => None,
        },
    }
}

fn why_idle_for_picture(
    key: &str,
    input: &Input,
    picture: &PictureSettings,
    delivery: &Delivery,
) -> Option<&'static str> {
    let is_texture = matches!(*input.kind, TargetKind::Texture(_));
    let is_atlas = matches!(*input.kind, TargetKind::Atlas(_));
    let has_steps = input
        .variants()
        .iter()
        .any(|variant| variant.recipe.all_steps().next().is_some());
    let maps = input.kind.maps();
    let uses_normals = has_steps || maps.contains(&Plane::Normal);
    // A texture target has no data file in which to say how a picture is sampled, but an engine's settings may.
    let has_blocks = delivery
        .images
        .iter()
        .any(|image| image.block_side().is_some());
    let is_bare = is_texture && delivery.engine.is_none() && !has_blocks;
    let is_resized = picture.scale.is_some() || delivery.resolutions != [Resolution::FULL];
    let is_picked = picture.frame.is_some() || !picture.animations.is_empty();
    let is_described = picture.is_tileset() && delivery.engine().is_godot();
    let stays_whole = !(uses_normals || is_resized || is_picked || is_described);
    let is_retimed = matches!(&*input.kind, TargetKind::Flipbook(book) if book.frames.is_some() || book.fps.is_some());
    let sets_rate = || {
        let animation = key
            .strip_prefix("animations.")
            .and_then(|name| picture.animations.get(name));
        animation.is_some_and(|animation| animation.fps.is_some())
    };
    match key {
        "maps" if maps.is_empty() && !is_texture => None,
        "maps"
            if maps
                .iter()
                .any(|map| matches!(map, Plane::Normal | Plane::Albedo)) =>
        {
            None
        }
        "maps" if !is_texture => Some("for pictures, which have only `normal` and `albedo`"),
        _ if is_among(key, &MODEL) => Some("for pictures"),
        "pivot"
            if matches!(
                input.written.view.pivot,
                Some(Pivot::Origin | Pivot::Ground)
            ) =>
        {
            Some("for pictures, which take two numbers")
        }
        "loop" if matches!(input.written.view.looping, Some(Pick::Globs(_))) => {
            Some("for pictures, which take true or false")
        }
        _ if is_among(key, &VIEW) || (is_texture && is_among(key, Family::Texture.own_keys())) => {
            Some("for pictures")
        }
        "margin" | "spacing" | "tileset" if picture.cell.is_none() => Some("without `cell`"),
        "cell" | "margin" | "spacing" if is_texture && stays_whole => {
            Some("in a texture target that has no recipe and resizes nothing")
        }
        "tileset" if is_texture && delivery.engine().is_godot() => None,
        "tileset" if !is_atlas && !uses_normals => Some("without a recipe"),
        "animations" if picture.frame.is_some() => Some("beside `frame`"),
        _ if is_retimed && sets_rate() => {
            Some("with its `fps`, since the flipbook's `frames` or `fps` sets the rate")
        }
        "hide" | "layers" if !has_layers(input) => {
            Some("for pictures that are not Photoshop or Aseprite files")
        }
        "slices" if !has_slices(input) => Some("for pictures that are not Aseprite files"),
        "normal" if !uses_normals => Some("without a recipe or `maps = [\"normal\"]`"),
        "pivot" | "borders" if is_texture => Some("in a texture target"),
        "fps" | "loop" if is_texture && picture.cell.is_some() => {
            Some("for a sheet in a texture target")
        }
        "filter" if is_bare && !is_resized && !has_steps => {
            Some("in a texture target that has no recipe or `engine`, and resizes nothing")
        }
        "mipmaps" if is_bare && delivery.budget.video_memory.is_none() => {
            Some("for a texture target's pictures without a block format or an `engine`")
        }
        _ => None,
    }
}

fn why_idle_for_model(key: &str, input: &Input, view: &ViewSettings) -> Option<&'static str> {
    let is_texture = matches!(*input.kind, TargetKind::Texture(_));
    let is_at_rest = view.clips.is_empty() && !view.plays_all();
    let is_timed = input
        .variants()
        .iter()
        .any(|variant| variant.timing.is_some());
    let is_isometric = view.camera.isometric.is_some();
    let is_orthographic = is_isometric || view.camera.projection == Projection::Orthographic;
    match key {
        _ if is_among(key, &PICTURE) || key == "animate" => Some("for models"),
        "fps" | "pivot" | "loop" | "filter" | "hide" if is_texture => {
            Some("for a model in a texture target")
        }
        "size" | "texels_per_unit" | "uv" | "shared" if input.draws_no_maps() => {
            Some("for a model that only gets snow with `form = \"mesh\"`, which has no maps")
        }
        "camera.height"
        | "camera.pixels_per_unit"
        | "camera.pitch"
        | "camera.roll"
        | "camera.projection"
        | "camera.fov"
            if is_isometric =>
        {
            Some("beside `isometric`")
        }
        "camera.size" if is_isometric => None,
        "camera.distance" if input.kind.maps().contains(&Plane::Depth) => None,
        "camera.fov" | "camera.distance" if is_orthographic => {
            Some("without `projection = \"perspective\"`")
        }
        "camera.size" | "camera.pixels_per_unit" if view.camera.height.is_some() => {
            Some("beside `height`")
        }
        "texels_per_unit" if matches!(&*input.kind, TargetKind::Texture(texture) if texture.size.is_some()) => {
            Some("beside `size`")
        }
        "root_motion" if is_at_rest => Some("without `clips`"),
        "fps" | "loop" if is_at_rest && !is_timed => Some("without `clips`"),
        _ => None,
    }
}
