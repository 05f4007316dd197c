//! The inputs as they are now, each with the key of the result that it should have.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::Context;
use super::describe;
use crate::cache::{Entry, Method};
use crate::diagnostic::{Result, contain_panic};
use crate::files::Digest;
use crate::import;
use crate::mesh;
use crate::plan::{Input, Plan, Source, Target};
use crate::scene::Names;
use crate::settings::{TargetKind, ViewSettings};

/// One input of one target.
pub struct Task<'a> {
    pub target: &'a Target,
    pub input: &'a Input,
    /// Its entry in the record, without outputs.
    pub wanted: Result<Entry>,
}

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
    described_task(context, target, input, method(input))
}

fn tasks<'a>(context: &Context, target: &'a Target) -> Vec<Task<'a>> {
    let inputs = target.inputs.par_iter().zip(methods(target));
    let mut tasks: Vec<_> = inputs
        .map(|(input, method)| described_task(context, target, input, method))
        .collect();
    if !matches!(target.kind, TargetKind::Texture(_)) {
        check_patterns(context, &mut tasks);
    }
    tasks
}

fn described_task<'a>(
    context: &Context,
    target: &'a Target,
    input: &'a Input,
    method: Result<Arc<Method>>,
) -> Task<'a> {
    let wanted = entry(context, target, input, method).map_err(|error| error.in_file(&input.path));
    Task {
        target,
        input,
        wanted,
    }
}

fn method(input: &Input) -> Result<Arc<Method>> {
    Ok(describe::method(
        &input.kind,
        &input.source,
        &input.variants.clone()?,
    ))
}

/// Inputs that share their settings and recipes are described once.
fn methods(target: &Target) -> Vec<Result<Arc<Method>>> {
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
            .or_insert_with(|| method(input))
            .clone()
    };
    target.inputs.iter().map(shared_method).collect()
}

fn entry(
    context: &Context,
    target: &Target,
    input: &Input,
    method: Result<Arc<Method>>,
) -> Result<Entry> {
    let digest = context.files.digest(&input.path)?;
    let (method, variants) = (method?, input.variants.clone()?);
    let side_files = match input.source {
        Source::Model(_) => side_files(context, &input.path, digest)?,
        Source::Picture(_) => Vec::new(),
    };
    let named = describe::named_files(&input.source, &variants).map(str::to_owned);
    let mut files = vec![(input.path.clone(), Some(digest))];
    files.extend(side_files.into_iter().chain(named).map(|path| {
        let digest = context.files.digest(&path).ok();
        (path, digest)
    }));
    Ok(describe::input_entry(target, input, &method, files))
}

fn side_files(context: &Context, path: &str, digest: Digest) -> Result<Vec<String>> {
    remember_about_model(context, "side files", path, digest, |bytes| {
        import::model::side_files(path, bytes)
    })
}

/// Fails the models of an entry whose `clips` or `hide` match nothing in any of them, cached or not.
fn check_patterns(context: &Context, tasks: &mut [Task]) {
    let mut entries = BTreeMap::<usize, (&ViewSettings, Vec<&mut Task>)>::new();
    for task in tasks {
        if let Source::Model(view) = &task.input.source
            && !(view.clips.is_empty() && view.hide.is_empty())
        {
            entries
                .entry(task.input.entry)
                .or_insert((view, Vec::new()))
                .1
                .push(task);
        }
    }
    for (view, tasks) in entries.into_values() {
        // A model that cannot be read fails by itself, and may be the one with the name.
        let models: Option<Vec<_>> = tasks.par_iter().map(|task| names(context, task)).collect();
        let Some(models) = models else { continue };
        if let Err(error) = mesh::check_patterns(view, &models.iter().collect::<Vec<_>>()) {
            for task in tasks {
                task.wanted = Err(error.clone());
            }
        }
    }
}

fn names(context: &Context, task: &Task) -> Option<Names> {
    let (path, digest) = task.wanted.as_ref().ok()?.files.first()?;
    let names = |bytes: &[u8]| import::model::names(path, bytes);
    remember_about_model(context, "names", path, (*digest)?, names).ok()
}

/// Something that a model's own file decides, so that an unchanged model need not be read.
fn remember_about_model<T: Serialize + DeserializeOwned>(
    context: &Context,
    what: &str,
    path: &str,
    digest: Digest,
    find: impl Fn(&[u8]) -> Result<T>,
) -> Result<T> {
    let key = |digest: Digest| Context::key(&[what.as_bytes(), path.as_bytes(), &digest.0]);
    if let Some(known) = context
        .recall(key(digest))
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
    {
        return Ok(known);
    }
    let contents = context.files.read(path)?;
    let found = contain_panic("cannot read the model", || find(&contents.bytes))?;
    context.keep(
        key(contents.digest),
        serde_json::to_vec(&found).expect("names are plain data"),
    );
    Ok(found)
}
