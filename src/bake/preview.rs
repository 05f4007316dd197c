//! Bakes that are only to be looked at.

use std::sync::Mutex;

use super::compose::atlas;
use super::context::Context;
use super::draw::device::Device;
use super::draw::pipeline;
use super::encode::encoder::CachedEncoder;
use super::survey;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::files::lock;
use crate::plan::Target;
use crate::settings::TargetKind;

/// The files, and the name and error of each input that is not among them.
pub type Previewed = (Vec<OutputFile>, Vec<(String, Diagnostic)>);

pub(super) fn bake(
    context: &Context,
    device: &mut Device,
    target: &Target,
    is_whole: bool,
) -> Result<Previewed> {
    let tasks = match is_whole {
        true => survey::tasks(context, target),
        false => target
            .inputs
            .iter()
            .map(|input| survey::task(context, target, input))
            .collect(),
    };
    let results = Mutex::new(Vec::new());
    let deliver = |index: usize, result| lock(&results).push((index, result));
    pipeline::bake(context, device, &Vec::from_iter(&tasks), &deliver);
    device.finish_build();
    let mut results = std::mem::take(&mut *lock(&results));
    results.sort_by_key(|(index, _)| *index);

    let (mut files, mut members, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for (input, (_, result)) in target.inputs.iter().zip(&results) {
        match result {
            Ok(baked) => {
                files.extend_from_slice(&baked.product.bundle.files);
                members.push((input, &baked.product.drawings[..]));
            }
            Err(error) => errors.push((input.name.clone(), error.clone())),
        }
    }
    if let TargetKind::Atlas(settings) = &target.kind
        && !members.is_empty()
    {
        if is_whole && errors.is_empty() {
            atlas::check_only(&members)?;
        }
        files = atlas::pack(
            &CachedEncoder::new(context),
            target,
            settings,
            &members,
            &mut Vec::new(),
        )?
        .files;
    }
    Ok((files, errors))
}
