//! Finds the files that pictures name, such as a packed atlas's pages, so that they are in the inputs' keys.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use crate::bake::context::Context;
use crate::import::picture::{self, Link};
use crate::manifest::paths::{PACKED_EXTENSIONS, has_extension};
use crate::plan::{Source, Target};
use crate::settings::PictureSettings;

/// Also drops the inputs that are only part of a packed atlas: its pages, and its later data files.
pub fn follow(context: &Context, target: &mut Target) {
    let inputs = target.inputs.par_iter_mut();
    inputs
        .filter(|input| picture::may_link(&input.path))
        .for_each(|input| {
            if let Source::Picture(settings) = &mut input.source {
                add_links(context, &input.path, Arc::make_mut(settings));
            }
        });

    // If several data files refer to each other, the first is kept as the input.
    let mut parts = HashSet::new();
    for input in &target.inputs {
        if let Source::Picture(settings) = &input.source
            && settings.implied.unpacking.is_some()
            && !parts.contains(&input.path)
        {
            let links = settings.implied.links.values();
            parts.extend(links.filter(|&path| *path != input.path).cloned());
        }
    }
    // A page that an entry lists with a `name` is wanted as an input too.
    let is_asked_for = |input: &crate::plan::Input| input.written.keys.contains_key("name");
    target.inputs.retain(|input| {
        !parts.contains(&input.path) || (is_asked_for(input) && !picture::may_link(&input.path))
    });
}

fn add_links(context: &Context, path: &str, settings: &mut PictureSettings) {
    let own = found_links(context, path);
    let data_files = own.iter().map(|(_, path)| path);
    let data_files = data_files.filter(|path| has_extension(path, &PACKED_EXTENSIONS));
    let further = Vec::from_iter(data_files.flat_map(|path| found_links(context, path)));
    settings.implied.links = own.into_iter().chain(further).collect();
    let series = settings.implied.series.iter_mut();
    for file in series.flat_map(|series| &mut series.files) {
        add_links(context, &file.path, Arc::make_mut(&mut file.settings));
    }
}

/// Each link's key, and the first of its candidate paths that exists. An unreadable file gives none, and fails when baked.
fn found_links(context: &Context, path: &str) -> Vec<(String, String)> {
    let links = context.files.digest(path).and_then(|digest| {
        context.remember("links", path, digest, |bytes| picture::links(path, bytes))
    });
    let find = |link: Link| {
        let mut places = link
            .candidates
            .iter()
            .filter_map(|path| context.locate(path).ok());
        let found = places.find(|path| context.files.digest(path).is_ok());
        (
            link.key().to_owned(),
            found.unwrap_or_else(|| link.key().into()),
        )
    };
    links.unwrap_or_default().into_iter().map(find).collect()
}
