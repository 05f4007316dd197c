//! Bakes that write nothing: to show on the page, and to see that an edit builds.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::editor::Edit;
use super::permissions;
use super::project::{Project, Subject};
use crate::bake::PreviewFormat;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::manifest::Change;
use crate::plan::{Input, Source, Target, Variant};
use crate::settings::{
    AtlasSettings, Delivery, Format, ImageFormat, PictureSettings, Resolution, TargetKind,
    TextureMap, UvMode,
};
use crate::watch::Handle;

#[derive(Deserialize)]
pub struct Trial {
    #[serde(flatten)]
    subject: Subject,
    #[serde(default)]
    stage: Stage,
    /// A change to try without writing it.
    change: Option<Change>,
    /// One of the target's picture formats, to see the pixels as it gives them back.
    image: Option<String>,
    resolution: Option<f32>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    #[default]
    Result,
    /// With no recipe.
    Source,
    /// That, at the size of the file.
    Unscaled,
    /// That, and not cut into cells.
    Uncut,
}

/// The subject's files as plain PNG with the `json` format, in the layout that a build gives them.
pub fn preview(project: &Project, baker: &Handle, trial: &Trial) -> Result<Vec<OutputFile>> {
    let mut text = project.read()?;
    if let Some(change) = &trial.change {
        permissions::check(project, &text, change)?;
        text = change.applied_to(&text)?.0;
    }
    let (_, mut target) = project.plan_target(&text, &trial.subject.target)?;
    if let Some(place) = trial.subject.place(&target)? {
        target.inputs = vec![target.inputs.swap_remove(place)];
    }
    if trial.stage != Stage::Result {
        strip(&mut target, trial.stage);
    }
    let delivery = &mut target.delivery;
    let preview = PreviewFormat {
        through: delivery
            .images
            .iter()
            .copied()
            .find(|image| trial.image.as_deref() == Some(image.codec.name())),
        engine: delivery.engine(),
        premultiply: matches!(&target.kind, TargetKind::Atlas(atlas) if atlas.premultiply),
    };
    // The other formats stay listed for what they ask of a sheet's layout, and are not encoded.
    delivery.images.retain(|image| {
        *image != ImageFormat::PNG && !matches!(target.kind, TargetKind::Texture(_))
    });
    delivery.images.insert(0, ImageFormat::PNG);
    let resolution = delivery
        .resolutions
        .iter()
        .find(|known| Some(known.0) == trial.resolution);
    delivery.resolutions = vec![resolution.copied().unwrap_or(Resolution::FULL)];
    let kinds = target
        .inputs
        .iter_mut()
        .map(|input| Arc::make_mut(&mut input.kind));
    kinds
        .chain([&mut target.kind])
        .for_each(|kind| suit_the_page(kind, trial.stage));

    let is_whole = trial.subject.input.is_none();
    let (files, mut errors) = bake(baker, target, preview, is_whole)?;
    // As in a build, an atlas goes on without an input that fails.
    match errors.pop().filter(|_| files.is_empty()) {
        Some((_, error)) => Err(error),
        None => Ok(files),
    }
}

/// Fails unless `text` builds. A step is tried on the picked input, and any other key on the whole target.
/// The inputs in `failed` are at fault already, and an edit may be what mends them.
pub fn check(
    project: &Project,
    baker: &Handle,
    text: &str,
    edit: &Edit,
    failed: &HashSet<String>,
) -> Result<()> {
    let (_, targets) = project.plan(text, &[])?;
    let missing = || {
        Diagnostic::new(format!(
            "the manifest has no target called `{}`",
            edit.subject.target
        ))
    };
    let mut target = targets
        .into_iter()
        .find(|target| target.name == edit.subject.target)
        .ok_or_else(missing)?;
    let is_whole = edit
        .change
        .at
        .follow(&edit.change.seen)
        .get("effect")
        .is_none();
    if !is_whole {
        let place = edit.subject.place(&target).ok().flatten().unwrap_or(0);
        target.inputs = vec![target.inputs.swap_remove(place)];
    }
    let preview = PreviewFormat {
        through: None,
        engine: target.delivery.engine(),
        premultiply: false,
    };
    let is_sound = target
        .inputs
        .iter()
        .all(|input| !failed.contains(&input.name));
    match bake(baker, target, preview, is_whole) {
        Ok((_, errors)) => errors
            .into_iter()
            .find(|(name, _)| !failed.contains(name))
            .map_or(Ok(()), |(_, error)| Err(error)),
        Err(error) if is_sound => Err(error),
        Err(_) => Ok(()),
    }
}

fn bake(
    baker: &Handle,
    target: Target,
    preview: PreviewFormat,
    is_whole: bool,
) -> Result<crate::bake::Previewed> {
    let baked = baker.with_baker(move |baker| baker.preview(target, preview, is_whole));
    baked.ok_or_else(|| Diagnostic::new("the watch has ended"))?
}

fn strip(target: &mut Target, stage: Stage) {
    target.delivery = Delivery::default();
    if stage != Stage::Source {
        target.kind = TargetKind::Atlas(AtlasSettings {
            max_size: crate::limits::PICTURE_SIDE,
            ..AtlasSettings::default()
        });
    }
    for input in &mut target.inputs {
        let plain = input
            .variants()
            .first()
            .filter(|plain| plain.name.is_none() && stage == Stage::Source);
        input.variants = Ok([Variant {
            timing: plain.and_then(|plain| plain.timing),
            ..Variant::default()
        }]
        .into());
        if stage != Stage::Source {
            input.kind = Arc::new(target.kind.clone());
            unscale(input, stage == Stage::Uncut);
        }
    }
}

fn unscale(input: &mut Input, is_uncut: bool) {
    if let Source::Picture(picture) = &mut input.source {
        *picture = Arc::new(match is_uncut {
            true => PictureSettings {
                color_key: picture.color_key,
                hide: picture.hide.clone(),
                icc: picture.icc,
                content: picture.content,
                implied: picture.implied.clone(),
                ..PictureSettings::default()
            },
            false => PictureSettings {
                scale: None,
                ..(**picture).clone()
            },
        });
    }
}

/// The page finds frames through the `json` format, and shows a model with its own maps.
fn suit_the_page(kind: &mut TargetKind, stage: Stage) {
    let add_json = |formats: &mut Vec<Format>| {
        if !formats.contains(&Format::Json) {
            formats.push(Format::Json);
        }
    };
    match kind {
        TargetKind::Atlas(atlas) => {
            atlas.premultiply = false;
            add_json(&mut atlas.formats);
        }
        TargetKind::Flipbook(flipbook) => {
            flipbook.preview = None;
            add_json(&mut flipbook.formats);
        }
        TargetKind::Copy => {}
        TargetKind::Texture(texture) => {
            texture.shared = false;
            if stage != Stage::Result {
                (texture.uv, texture.maps) = (UvMode::Auto, Some(vec![TextureMap::Glb]));
            }
        }
    }
}

/// Files as one answer: the length of an index, the index of names and sizes, then the bytes.
pub fn bundle(files: &[OutputFile]) -> Vec<u8> {
    let index = files
        .iter()
        .map(|file| json!([file.name, file.bytes.len()]));
    let index = Json::from_iter(index).to_string();
    let length = (index.len() as u32).to_le_bytes();
    let mut parts = vec![&length[..], index.as_bytes()];
    parts.extend(files.iter().map(|file| &file.bytes[..]));
    parts.concat()
}
