//! Checks that globs of clips, nodes, layers and materials match something, whether or not their inputs are cached.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::task::Task;
use crate::bake::context::Context;
use crate::effects::{CAP_MATERIAL, Step};
use crate::import;
use crate::manifest::paths::{LAYERED_EXTENSIONS, has_extension};
use crate::plan::names::check_globs;
use crate::plan::{Input, Source, Target};
use crate::scene::{Names, borrowed_clip_names, file_stem};
use crate::settings::{Pick, TargetKind};

/// Checks the globs of `key`, such as `clips` or `hide`. If one matches nothing in any of the inputs that share its line of
/// the manifest, all of those inputs fail.
pub fn check_names(context: &Context, tasks: &mut [Task], key: &str) {
    let mut lines = HashMap::<_, (Cow<[String]>, Vec<&mut Task>)>::new();
    for task in tasks {
        let input = task.input;
        let globs: Cow<[String]> = match &input.source {
            Source::Model(view) if key == "textures" => view.textures.keys().cloned().collect(),
            Source::Model(_) if matches!(task.target.kind, TargetKind::Texture(_)) => continue,
            Source::Model(view) if key == "clips" => Cow::from(&view.clips),
            Source::Model(view) if key == "loop" => view
                .looping
                .as_ref()
                .and_then(Pick::globs)
                .unwrap_or_default()
                .into(),
            Source::Model(view) if key == "hide" => Cow::from(&view.hide),
            Source::Picture(picture) => match key {
                "hide" => Cow::from(&picture.hide),
                "layers" => picture.layers.globs().unwrap_or_default().into(),
                "slices" => picture.slices.globs().unwrap_or_default().into(),
                _ => continue,
            },
            _ => continue,
        };
        if !globs.is_empty() && has_names(input) {
            lines
                .entry(input.written.keys.get(key))
                .or_insert((globs, Vec::new()))
                .1
                .push(task);
        }
    }
    for (globs, tasks) in lines.into_values() {
        // Skip the check if a file cannot be read: that input fails anyway, and may be the one that has the name.
        let listed = tasks.par_iter().map(|task| names_for(context, task, key));
        let Some(files) = listed.collect::<Option<Vec<_>>>() else {
            continue;
        };
        let kind = match key {
            "clips" | "loop" => "clip",
            "textures" => "material",
            "slices" => "slice",
            _ if tasks[0].input.is_model() => "node",
            _ => "layer",
        };
        let checked = check_globs(key, kind, &globs, files.iter().flatten());
        if let Err(error) = checked {
            tasks
                .into_iter()
                .for_each(|task| task.wanted = Err(error.clone()));
        }
    }
}

/// Like [`check_names`], for the `materials` and `nodes` of each step and of its selectors.
pub fn check_parts(context: &Context, tasks: &mut [Task]) {
    let mut lists = HashMap::<_, (&Step, Vec<usize>)>::new();
    let inputs = tasks.iter().map(|task| task.input).enumerate();
    for (index, input) in inputs.filter(|(_, input)| input.is_model()) {
        for step in input
            .variants()
            .iter()
            .flat_map(|variant| variant.recipe.all_steps())
        {
            let tables = step
                .selection
                .iter()
                .flat_map(|selection| selection.tables());
            let selectors = tables.flat_map(|(_, table)| {
                [
                    ("material", table.materials.as_deref()),
                    ("node", table.nodes.as_deref()),
                ]
            });
            for (kind, globs) in selectors.chain([("material", step.materials())]) {
                if let Some(globs) = globs {
                    lists
                        .entry((kind, globs))
                        .or_insert((step, Vec::new()))
                        .1
                        .push(index);
                }
            }
        }
    }
    for ((kind, globs), (step, users)) in lists {
        let listed = users.par_iter().map(|&index| names(context, &tasks[index]));
        let Some(files) = listed.collect::<Option<Vec<_>>>() else {
            continue;
        };
        let names = files.iter().flat_map(|names| {
            if kind == "node" {
                &names.nodes
            } else {
                &names.materials
            }
        });
        if let Err(error) = check_globs(&format!("{kind}s"), kind, globs, names) {
            for index in users {
                tasks[index].wanted =
                    Err(step.blame(error.clone().in_file(&tasks[index].input.path)));
            }
        }
    }
}

/// The names in all of `target`'s inputs that the globs of `key` can match.
pub fn offered_names(context: &Context, target: &Target, key: &str) -> Vec<String> {
    let inputs = target.inputs.par_iter().filter(|input| has_names(input));
    let names =
        inputs.filter_map(|input| names_for(context, &super::task(context, target, input), key));
    Vec::from_iter(names.flatten().collect::<BTreeSet<_>>())
}

fn has_names(input: &Input) -> bool {
    input.is_model() || has_extension(&input.path, &LAYERED_EXTENSIONS)
}

/// The names in one input that the globs of `key` can match. `None` if the input cannot be read.
fn names_for(context: &Context, task: &Task, key: &str) -> Option<Vec<String>> {
    match key {
        "slices" => {
            let (path, digest) = task.wanted.as_ref().ok()?.files.first()?;
            let read = import::picture::slice_names;
            context.remember(key, path, (*digest)?, read).ok()
        }
        "clips" | "loop" => Some(names(context, task)?.clips),
        "materials" | "textures" => Some(names(context, task)?.materials),
        _ => Some(names(context, task)?.nodes),
    }
}

fn names(context: &Context, task: &Task) -> Option<Names> {
    let files = &task.wanted.as_ref().ok()?.files;
    let of_file = |path: &str| {
        let read = |bytes: &[u8]| match task.input.source {
            Source::Model(_) => import::model::names(path, bytes),
            _ => Ok(Names {
                nodes: import::picture::layer_names(bytes)?,
                ..Names::default()
            }),
        };
        context
            .remember(
                "names",
                path,
                files.iter().find(|(known, _)| known == path)?.1?,
                read,
            )
            .ok()
    };
    let mut names = of_file(&task.input.path)?;
    if let Source::Model(view) = &task.input.source {
        let mut variants = task.input.variants().iter();
        let has_caps = variants.any(|variant| variant.recipe.adds_caps());
        names
            .materials
            .extend(has_caps.then(|| CAP_MATERIAL.into()));
        for attachment in &view.attach {
            let attached = of_file(&attachment.path)?;
            names.nodes.extend(
                attached
                    .nodes
                    .into_iter()
                    .chain([file_stem(&attachment.path).into()]),
            );
            names.materials.extend(attached.materials);
        }
        for path in view
            .clips_from
            .iter()
            .filter(|path| **path != task.input.path)
        {
            names.clips.extend(borrowed_clip_names(
                &names.clips,
                path,
                &of_file(path)?.clips,
            ));
        }
    }
    Some(names)
}
