//! One input as the manifest has it now: its recipe, and trial bakes of it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Project;
use super::editor::refuse_outside_paths;
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::export::OutputFile;
use crate::files::Files;
use crate::manifest::keys::Family;
use crate::manifest::{Change, Manifest, WrittenStep, can_move, literal};
use crate::plan::{Input, Plan, Selection, Target, Variant};
use crate::settings::{Delivery, Format, TargetKind, TextureMap, UvMode};
use crate::watch::Handle;

#[derive(Deserialize)]
pub struct Subject {
    target: String,
    input: String,
    /// Leaves the recipe out, to show the source as the baker sees it.
    #[serde(default)]
    plain: bool,
    /// A change to try without writing it.
    change: Option<Change>,
}

impl Subject {
    /// The input, and its target without any.
    fn plan(&self, project: &Project) -> Result<(Manifest, Target, Input)> {
        let files = Files::new(&project.root);
        let mut text = files.read_text(&project.manifest_name)?;
        if let Some(change) = &self.change {
            refuse_outside_paths(change)?;
            text = change.applied_to(&text)?.into();
        }
        let selected = std::slice::from_ref(&self.target);
        let planned = Plan::of_text(
            &files,
            &project.manifest_name,
            &text,
            Selection {
                targets: selected,
                out_dir: None,
            },
        );
        let (manifest, mut plan) = planned.map_err(|mut errors| errors.remove(0))?;
        if let Some(change) = &self.change {
            manifest.expect_parameter(change)?;
        }
        let mut target = plan.targets.remove(0);
        let mut inputs = std::mem::take(&mut target.inputs).into_iter();
        let Some(input) = inputs.find(|input| input.name == self.input) else {
            bail!("`{}` has no input called `{}`", self.target, self.input);
        };
        Ok((manifest, target, input))
    }
}

/// The input's steps and then its variants', with each parameter's declaration and written value.
pub fn recipe(project: &Project, subject: &Subject) -> Result<Json> {
    let (manifest, target, input) = subject.plan(project)?;
    let written = manifest.target(&target.name).expect("it was just planned");
    let own = [(
        None,
        &input.written.steps,
        written.family == Family::Flipbook,
    )];
    let variants = input
        .written
        .variants
        .iter()
        .map(|(name, variant)| (Some(&**name), &variant.steps, variant.timing.is_some()));
    let mut described = Vec::new();
    for (variant, steps, is_timed) in own.into_iter().chain(variants) {
        described.extend(
            steps
                .iter()
                .map(|written| step(&manifest, written, variant, is_timed)),
        );
    }
    Ok(described.into())
}

fn step(manifest: &Manifest, written: &WrittenStep, variant: Option<&str>, is_timed: bool) -> Json {
    let (address, table) = manifest.table_of(written);
    let effect = written.step.as_ref().ok().map(|step| &step.effect);
    let params = effect
        .iter()
        .flat_map(|effect| &effect.params)
        .map(|param| {
            json!({
                "name": param.name,
                "description": param.description,
                "kind": param.kind,
                "default": param.default.as_ref().map(literal::of_value),
                "written": table[&param.name],
                "movable": is_timed && can_move(&param.kind),
            })
        });
    json!({
        "address": address,
        "effect": table["effect"],
        "description": effect.map_or("", |effect| &effect.description),
        "line": manifest.error(&written.span, "").line(),
        "variant": variant,
        "broken": effect.is_none(),
        "params": Vec::from_iter(params),
    })
}

/// The files that the input would give alone, from the baker that makes the outputs.
pub fn preview(project: &Project, baker: &Handle, subject: &Subject) -> Result<Vec<OutputFile>> {
    let (_, mut target, mut input) = subject.plan(project)?;
    if subject.plain {
        let timing = input
            .variants()
            .first()
            .filter(|plain| plain.name.is_none())
            .and_then(|plain| plain.timing);
        input.variants = Ok([Variant {
            timing,
            ..Variant::default()
        }]
        .into());
    }
    // The page shows plain PNG at full size.
    target.delivery = Delivery::default();
    for kind in [&mut target.kind, Arc::make_mut(&mut input.kind)] {
        suit_the_page(kind, subject.plain);
    }
    let baked = baker.with_baker(move |baker| baker.preview(&target, &input));
    baked.ok_or_else(|| Diagnostic::new("the watch has ended"))?
}

/// The page finds frames through the `json` format, and shows a source model whole.
fn suit_the_page(kind: &mut TargetKind, is_source: bool) {
    match kind {
        TargetKind::Atlas(atlas) => atlas.formats = vec![Format::Json],
        TargetKind::Flipbook(flipbook) => {
            flipbook.formats = vec![Format::Json];
            flipbook.preview = None;
        }
        TargetKind::Texture(texture) if is_source => {
            texture.uv = UvMode::Auto;
            texture.maps = Some(vec![TextureMap::Glb]);
        }
        TargetKind::Texture(_) => {}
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
