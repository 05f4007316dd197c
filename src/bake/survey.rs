//! The inputs as they are now, each with the keys of the results that it should have.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::Context;
use super::keys::{self, InputMethod};
use super::task::{Task, picture_files, recipe_files};
use crate::cache::RecordEntry;
use crate::diagnostic::{Result, contain_panic};
use crate::files::Digest;
use crate::import;
use crate::manifest::paths::has_extension;
use crate::plan::names::check_globs;
use crate::plan::{Input, Plan, Source, Target};
use crate::scene::Names;
use crate::settings::TargetKind;

pub struct Survey<'a> {
    pub targets: Vec<(&'a Target, Vec<Task<'a>>)>,
    /// The name of every target in the manifest, if the build is of them all.
    pub all_targets: Option<&'a [String]>,
}

impl<'a> Survey<'a> {
    pub fn new(context: &Context, plan: &'a Plan, is_whole: bool) -> Self {
        Self {
            targets: plan
                .targets
                .par_iter()
                .map(|target| (target, tasks(context, target)))
                .collect(),
            all_targets: is_whole.then_some(&plan.all_names),
        }
    }
}

pub fn task<'a>(context: &Context, target: &'a Target, input: &'a Input) -> Task<'a> {
    described_task(context, target, input, method(target, input))
}

fn tasks<'a>(context: &Context, target: &'a Target) -> Vec<Task<'a>> {
    let inputs = target.inputs.par_iter().zip(methods(target));
    let mut tasks: Vec<_> = inputs
        .map(|(input, method)| described_task(context, target, input, method))
        .collect();
    for key in ["clips", "hide"] {
        check_names(context, &mut tasks, key);
    }
    tasks
}

fn described_task<'a>(
    context: &Context,
    target: &'a Target,
    input: &'a Input,
    method: Result<InputMethod>,
) -> Task<'a> {
    let wanted = entry(context, target, input, &method).map_err(|error| error.in_file(&input.path));
    Task {
        target,
        input,
        method,
        wanted,
    }
}

fn method(target: &Target, input: &Input) -> Result<InputMethod> {
    Ok(InputMethod::new(
        &target.delivery,
        &input.kind,
        &input.source,
        &input.variants.clone()?,
    ))
}

/// Inputs that share their settings and recipes are described once.
fn methods(target: &Target) -> Vec<Result<InputMethod>> {
    let mut described = HashMap::new();
    let shared_method = |input: &Input| {
        let settings: *const () = match &input.source {
            Source::Picture(settings) => Arc::as_ptr(settings).cast(),
            Source::Model(view) => Arc::as_ptr(view).cast(),
        };
        let addresses = (
            Arc::as_ptr(&input.kind),
            settings,
            input.variants.clone()?.as_ptr(),
        );
        described
            .entry(addresses)
            .or_insert_with(|| method(target, input))
            .clone()
    };
    target.inputs.iter().map(shared_method).collect()
}

fn entry(
    context: &Context,
    target: &Target,
    input: &Input,
    method: &Result<InputMethod>,
) -> Result<RecordEntry> {
    let digest = context.files.digest(&input.path)?;
    let method = method.as_ref().map_err(Clone::clone)?;
    let side_files: Vec<String> = match input.source {
        Source::Model(_) => remember(context, "side files", &input.path, digest, |bytes| {
            import::model::side_files(&input.path, bytes)
        })?,
        Source::Picture(_) => Vec::new(),
    };
    let side_files: Vec<_> = side_files
        .iter()
        .map(|path| context.locate(path))
        .collect::<Result<_>>()?;
    let others = side_files
        .iter()
        .map(String::as_str)
        .chain(picture_files(input))
        .chain(recipe_files(input));
    let others = others.map(|path| (path.to_owned(), context.files.digest(path).ok()));
    Ok(method.entry(
        target,
        input,
        std::iter::once((input.path.clone(), Some(digest)))
            .chain(others)
            .collect(),
    ))
}

/// Fails the inputs that share one line of `clips` or `hide` if a glob matches nothing in any of them, cached or not.
fn check_names(context: &Context, tasks: &mut [Task], key: &str) {
    let mut lines = HashMap::<_, (&[String], Vec<&mut Task>)>::new();
    for task in tasks {
        let input = task.input;
        let globs = match &input.source {
            Source::Model(_) if matches!(task.target.kind, TargetKind::Texture(_)) => continue,
            Source::Model(view) => {
                if key == "clips" {
                    &view.clips
                } else {
                    &view.hide
                }
            }
            Source::Picture(picture)
                if key == "hide" && has_extension(&input.path, &["ase", "aseprite"]) =>
            {
                &picture.hide
            }
            Source::Picture(_) => continue,
        };
        if !globs.is_empty() {
            lines
                .entry(input.written.keys.get(key))
                .or_insert((globs, Vec::new()))
                .1
                .push(task);
        }
    }
    for (globs, tasks) in lines.into_values() {
        // A file that cannot be read fails by itself, and may be the one with the name.
        let files: Option<Vec<_>> = tasks.par_iter().map(|task| names(context, task)).collect();
        let Some(files) = files else { continue };
        let checked = match key {
            "clips" => check_globs(
                key,
                "clip",
                globs,
                files.iter().flat_map(|names| &names.clips),
            ),
            _ => check_globs(
                key,
                if tasks[0].input.is_model() {
                    "node"
                } else {
                    "layer"
                },
                globs,
                files.iter().flat_map(|names| &names.nodes),
            ),
        };
        if let Err(error) = checked {
            tasks
                .into_iter()
                .for_each(|task| task.wanted = Err(error.clone()));
        }
    }
}

fn names(context: &Context, task: &Task) -> Option<Names> {
    let (path, digest) = task.wanted.as_ref().ok()?.files.first()?;
    let names = |bytes: &[u8]| match task.input.source {
        Source::Model(_) => import::model::names(path, bytes),
        Source::Picture(_) => Ok(Names {
            nodes: import::picture::layer_names(bytes)?,
            ..Names::default()
        }),
    };
    remember(context, "names", path, (*digest)?, names).ok()
}

/// Something that a file's own bytes decide, so that an unchanged file need not be read.
fn remember<T: Serialize + DeserializeOwned>(
    context: &Context,
    what: &str,
    path: &str,
    digest: Digest,
    find: impl Fn(&[u8]) -> Result<T>,
) -> Result<T> {
    let key = |digest: Digest| keys::key(&[what.as_bytes(), path.as_bytes(), &digest.0]);
    if let Some(known) = context
        .recall(key(digest))
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
    {
        return Ok(known);
    }
    let contents = context.files.read(path)?;
    let found = contain_panic("cannot read it", || find(&contents.bytes))?;
    context.keep(
        key(contents.digest),
        serde_json::to_vec(&found).expect("names are plain data"),
        &[],
    );
    Ok(found)
}
