//! Bakes that write nothing, to show on the page.

use std::collections::HashMap;
use std::sync::Arc;

use super::changes;
use super::last_build::LastBuild;
use super::project::place;
use super::protocol::{Names, Part, Stage, StepPlace, Subject, Trial};
use super::scopes::is_joined;
use super::workbench::Workbench;
use crate::bake::{Baker, Preview, PreviewFormat};
use crate::cache::RecordEntry;
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::{self, Recipe};
use crate::export::OutputFile;
use crate::manifest::{FileSettings, Steps};
use crate::pixels::Plane;
use crate::plan::{Input, Played, ShaderLanguage, Source, Target, Variant};
use crate::settings::{
    AtlasSettings, Format, ImageFormat, PictureSettings, Resolution, TargetKind, TextureMap, UvMode,
};
use crate::watch::Handle;

/// Runs `errand` between builds.
pub fn on_baker<T: Send + 'static>(
    baker: &Handle,
    errand: impl FnOnce(&mut Baker) -> Result<T> + Send + 'static,
) -> Result<T> {
    baker
        .with_baker(errand)
        .ok_or_else(|| Diagnostic::new("the watch has ended"))?
}

/// The subject's files as plain PNG with the `json` format, in the layout that a build gives them.
/// Unless the trial is about an edit they are the last build's, whatever has become of the manifest since.
pub fn preview(workbench: &Workbench, trial: Trial) -> Result<Vec<OutputFile>> {
    let (project, last, name) = (
        &workbench.project,
        workbench.last_build(),
        &trial.subject.target,
    );
    let is_built = trial.change.is_none() && trial.selection.is_none();
    let mut target = if is_built {
        last.plan(name)?.clone()
    } else {
        let mut text = workbench.hoped_text()?;
        if let Some(change) = &trial.change {
            text = changes::applied(project, &text, change)?.0;
        }
        let (manifest, mut target) = project.plan_target(&text, name)?;
        if let Some(step) = &trial.selection {
            let written = manifest.target(&target.name).expect("it was just planned");
            let entries = place(&trial.subject, &target)?
                .map_or(&[][..], |place| &target.inputs[place].written.entries);
            let shown = written.settings(entries);
            show_selection(&mut target, &trial.subject, &shown, step)?;
        }
        target
    };
    let (files, mut errors) = on_baker(&workbench.baker, move |baker| {
        if !is_built {
            baker.inspect(&mut target)?;
        }
        let last = (is_built && trial.stage.is_none()).then_some(&last);
        baker.preview(&for_the_page(target, &trial, last)?)
    })?;
    // As in a build, an atlas goes on without an input that fails.
    match errors.pop().filter(|_| files.is_empty()) {
        Some((_, error)) => Err(error),
        None => Ok(files),
    }
}

pub fn names(workbench: &Workbench, subject: &Subject) -> Result<Names> {
    let mut target = workbench.last_build().plan(&subject.target)?.clone();
    narrow(&mut target, subject, false)?;
    let keys = ["clips", "nodes", "materials", "slices"];
    let [clips, nodes, materials, slices] =
        on_baker(&workbench.baker, move |baker| baker.names(&target, keys))?;
    Ok(Names {
        clips,
        nodes,
        materials,
        slices,
    })
}

/// Leaves only the picked input, and if `has_series` the numbered files that play with it.
fn narrow(target: &mut Target, subject: &Subject, has_series: bool) -> Result<()> {
    if let Some(place) = place(subject, target)? {
        let picked = target.inputs[place].clone();
        let series = picked.series.as_ref().filter(|_| has_series);
        target.inputs.retain(|input| {
            input.name == picked.name
                || input
                    .series
                    .as_ref()
                    .zip(series)
                    .is_some_and(|(one, other)| Arc::ptr_eq(one, other))
        });
    }
    Ok(())
}

/// With the `last` build, an input that failed in it is shown as it last was.
fn for_the_page(mut target: Target, trial: &Trial, last: Option<&LastBuild>) -> Result<Preview> {
    let is_atlas = matches!(target.kind, TargetKind::Atlas(_));
    narrow(
        &mut target,
        &trial.subject,
        is_atlas && matches!(trial.stage, None | Some(Stage::Source)),
    )?;
    if let Some(stage) = trial.stage {
        strip(&mut target, stage);
    }
    if !target.played.runtime.is_empty() {
        // Godot's material tells the page whether a lone picture is pixel art.
        target.played.languages = vec![
            ShaderLanguage::Workbench,
            ShaderLanguage::Godot { is_atlas },
        ];
    }
    let delivery = &mut target.delivery;
    let format = PreviewFormat {
        through: delivery
            .images
            .iter()
            .copied()
            .find(|image| trial.image.as_deref() == Some(image.codec.name())),
        engine: delivery.engine(),
        premultiply: matches!(&target.kind, TargetKind::Atlas(atlas) if atlas.premultiply),
        // As in the build, so that a slow encoder's file is found in the cache.
        has_mips: delivery.mipmaps.unwrap_or(
            target
                .inputs
                .iter()
                .any(|input| input.subject() == effects::Subject::Texture),
        ),
        is_kept: false,
    };
    // The other formats stay listed for what they ask of a sheet's layout, and are not encoded.
    delivery.images.retain(|image| {
        *image != ImageFormat::PNG && !matches!(target.kind, TargetKind::Texture(_))
    });
    delivery.images.insert(0, ImageFormat::PNG);
    let place = delivery
        .resolutions
        .iter()
        .position(|known| known.0 == trial.resolution.unwrap_or(1.0));
    delivery.resolutions =
        vec![place.map_or(Resolution::FULL, |place| delivery.resolutions[place])];
    let kinds = target
        .inputs
        .iter_mut()
        .map(|input| Arc::make_mut(&mut input.kind));
    kinds
        .chain([&mut target.kind])
        .for_each(|kind| suit_the_page(kind, trial.stage));

    let reports = last
        .and_then(|last| last.report(&target.name))
        .into_iter()
        .flat_map(|report| &report.inputs);
    let last_good: HashMap<_, _> = reports
        .filter_map(|input| {
            let entry = input.last_good.as_deref()?.clone();
            let drawings = [*entry.drawings.get(place?)?].into();
            Some((input.name.clone(), RecordEntry { drawings, ..entry }))
        })
        .collect();
    Ok(Preview {
        target,
        format,
        is_whole: trial.subject.input.is_none(),
        last_good,
    })
}

/// Leaves the inputs that have one step of the `shown` settings, each with one recipe, which shows where that step acts.
fn show_selection(
    target: &mut Target,
    subject: &Subject,
    shown: &FileSettings,
    place: &StepPlace,
) -> Result<()> {
    let steps_of = |settings: &FileSettings| -> Steps {
        let variant = place
            .variant
            .as_ref()
            .and_then(|name| settings.variants.get(name));
        let added = variant.into_iter().flat_map(|variant| &variant.steps);
        settings
            .steps
            .iter()
            .chain(added)
            .chain(&settings.runtime)
            .cloned()
            .collect()
    };
    let step = steps_of(shown)
        .get(place.step)
        .cloned()
        .ok_or_else(|| Diagnostic::new("that step is gone"))?;
    target.played = Played::default();
    for mut input in std::mem::take(&mut target.inputs) {
        let steps = steps_of(&input.written);
        let index = steps.iter().position(|other| Arc::ptr_eq(other, &step));
        let Some(index) =
            index.filter(|_| !is_joined(&input) || subject.input.as_ref() == Some(&input.name))
        else {
            continue;
        };
        let steps = steps
            .iter()
            .map(|written| written.step.clone())
            .collect::<Result<_>>()?;
        let plain = input
            .variants()
            .iter()
            .find(|variant| variant.name.is_none());
        let variant = Variant {
            recipe: Arc::new(Recipe::new(steps).selection_shown(index)),
            timing: plain.and_then(|plain| plain.timing),
            ..Variant::default()
        };
        input.variants = Ok([variant].into());
        target.inputs.push(input);
    }
    Ok(())
}

fn strip(target: &mut Target, stage: Stage) {
    (target.delivery, target.played) = Default::default();
    if stage != Stage::Source {
        target.kind = TargetKind::Atlas(AtlasSettings {
            max_size: crate::limits::PICTURE_SIDE,
            maps: Vec::from_iter((stage == Stage::Colors).then_some(Plane::Albedo)),
            ..AtlasSettings::default()
        });
    }
    for input in &mut target.inputs {
        // A timed variant keeps its timing, so that each of its frames stands beside the one that it was made from.
        let kept = input.variants().iter().filter(|variant| {
            stage == Stage::Source && (variant.name.is_none() || variant.timing.is_some())
        });
        let mut variants = Vec::from_iter(kept.map(|variant| Variant {
            recipe: Arc::default(),
            ..variant.clone()
        }));
        if variants.is_empty() {
            variants.push(Variant::default());
        }
        input.variants = Ok(variants.into());
        if stage != Stage::Source {
            input.kind = Arc::new(target.kind.clone());
            unscale(input, stage != Stage::Unscaled);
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
fn suit_the_page(kind: &mut TargetKind, stage: Option<Stage>) {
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
            if stage.is_some() {
                (texture.uv, texture.maps) = (UvMode::Auto, Some(vec![TextureMap::Glb]));
            }
        }
    }
}

/// Files as one answer: the length of an index, the index of names and sizes, then the bytes.
pub fn bundle(files: &[OutputFile]) -> Vec<u8> {
    let index = Vec::from_iter(files.iter().map(|file| Part {
        name: file.name.clone(),
        length: file.bytes.len(),
    }));
    let index = serde_json::to_vec(&index).expect("it is plain data");
    let length = (index.len() as u32).to_le_bytes();
    let mut parts = vec![&length[..], &index];
    parts.extend(files.iter().map(|file| &file.bytes[..]));
    parts.concat()
}
