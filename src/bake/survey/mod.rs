//! The inputs as they are now, each with the keys of the results that it should have.

mod cells;
mod facts;
mod inspect;
mod links;
mod model_links;
mod names;

pub mod explain;
pub mod keys;
pub mod task;

pub use inspect::inspect;
pub use names::offered_names;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use self::keys::InputMethod;
use self::names::{check_names, check_parts};
use self::task::{Task, model_files, named_files, recipe_files};
use crate::bake::context::Context;
use crate::cache::RecordEntry;
use crate::diagnostic::Result;
use crate::import;
use crate::manifest::Indexed;
use crate::plan::{Input, Plan, Source, Target};

pub struct Survey<'a> {
    pub targets: Vec<(&'a Target, Vec<Task<'a>>)>,
    /// The name of every target in the manifest, if the build is of them all.
    pub all_targets: Option<&'a [String]>,
    pub index: Option<&'a Indexed>,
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
            index: plan.index.as_ref(),
        }
    }
}

pub fn task<'a>(context: &Context, target: &'a Target, input: &'a Input) -> Task<'a> {
    described_task(
        context,
        target,
        input,
        InputMethod::new(target, input).into(),
    )
}

pub fn tasks<'a>(context: &Context, target: &'a Target) -> Vec<Task<'a>> {
    let inputs = target.inputs.par_iter().zip(methods(target));
    let mut tasks: Vec<_> = inputs
        .map(|(input, method)| described_task(context, target, input, method))
        .collect();
    for key in ["clips", "hide", "layers", "loop", "slices", "textures"] {
        check_names(context, &mut tasks, key);
    }
    check_parts(context, &mut tasks);
    cells::assign(context, &mut tasks);
    tasks
}

fn described_task<'a>(
    context: &Context,
    target: &'a Target,
    input: &'a Input,
    method: Arc<Result<InputMethod>>,
) -> Task<'a> {
    let wanted = entry(context, target, input, &method).map_err(|error| error.in_file(&input.path));
    Task {
        target,
        input,
        method,
        wanted: wanted.map(Arc::new),
        cell: None,
    }
}

/// Each input's method. It is computed once for all inputs that share their settings and recipes.
fn methods(target: &Target) -> Vec<Arc<Result<InputMethod>>> {
    let mut described = HashMap::new();
    let shared_method = |input: &Input| {
        let settings: *const () = match &input.source {
            Source::Picture(settings) => Arc::as_ptr(settings).cast(),
            Source::Model(view) => Arc::as_ptr(view).cast(),
            Source::File => std::ptr::null(),
        };
        let describe = || Arc::new(InputMethod::new(target, input));
        let Ok(variants) = &input.variants else {
            return describe();
        };
        let addresses = (Arc::as_ptr(&input.kind), settings, variants.as_ptr());
        described.entry(addresses).or_insert_with(describe).clone()
    };
    target.inputs.iter().map(shared_method).collect()
}

fn entry(
    context: &Context,
    target: &Target,
    input: &Input,
    method: &Result<InputMethod>,
) -> Result<RecordEntry> {
    let digest = match input.source {
        Source::File => context.files.digest_any(&input.path)?,
        _ => context.files.digest(&input.path)?,
    };
    let method = method.as_ref().map_err(Clone::clone)?;
    let mut side_files = BTreeSet::new();
    for path in model_files(input) {
        let own: Vec<String> =
            context.remember("side files", path, context.files.digest(path)?, |bytes| {
                import::model::side_files(path, bytes)
            })?;
        side_files.extend(own);
    }
    let side_files: Vec<_> = side_files
        .iter()
        .map(|path| context.locate(path))
        .collect::<Result<_>>()?;
    let others = named_files(input)
        .chain(side_files.iter().map(String::as_str))
        .chain(recipe_files(input));
    let others = others.map(|path| (path.to_owned(), context.files.digest(path).ok()));
    Ok(method.entry(
        target,
        input,
        std::iter::once((input.path.clone(), Some(digest)))
            .chain(others)
            .collect(),
        None,
    ))
}
