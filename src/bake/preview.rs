//! Bakes that are only to be looked at. They go through the same stages as a build, but for the last.

use std::sync::Mutex;

use super::context::Context;
use super::draw::device::Device;
use super::draw::pipeline;
use super::product::{self, Member};
use super::survey;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::files::lock;
use crate::plan::Target;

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
    for (task, (_, result)) in tasks.iter().zip(&results) {
        match result {
            Ok(baked) => {
                files.extend_from_slice(&baked.product.bundle.files);
                let (entry, drawings) = (&baked.entry, &baked.product.drawings[..]);
                members.extend(task.is_member().then_some(Member {
                    task,
                    entry,
                    drawings,
                }));
            }
            Err(error) => errors.push((task.input.name.clone(), error.clone())),
        }
    }
    let has_all = is_whole && errors.is_empty();
    files.extend(product::joint_files(context, target, &members, has_all, &mut Vec::new())?.files);
    Ok((files, errors))
}
