//! Bakes for the workbench's previews. They go through the same stages as a build, except `publish`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::context::Context;
use super::draw::device::Device;
use super::draw::{Drawn, pipeline};
use super::encode::PreviewFormat;
use super::product::{self, Baked, Member};
use super::survey::{self, task::Task};
use crate::cache::RecordEntry;
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::Subject;
use crate::export::OutputFile;
use crate::files::lock;
use crate::plan::Target;

pub struct Preview {
    pub target: Target,
    pub format: PreviewFormat,
    /// Whether the target has all of its inputs.
    pub is_whole: bool,
    /// Maps the name of each failing input to its last good entry, whose cached drawings are shown in its place.
    pub last_good: HashMap<String, RecordEntry>,
}

/// The files, and the name and error of each input that is not among them.
pub type Previewed = (Vec<OutputFile>, Vec<(String, Diagnostic)>);

impl Preview {
    pub(super) fn bake(&self, context: &Context, device: &mut Device) -> Result<Previewed> {
        let target = &self.target;
        let tasks = match self.is_whole {
            true => survey::tasks(context, target),
            false => target
                .inputs
                .iter()
                .map(|input| survey::task(context, target, input))
                .collect(),
        };
        let known = |task: &Task| match self.last_good(context, task) {
            None => task.wanted.as_ref().err().cloned().map(Err),
            baked => baked,
        };
        let results = Vec::from_iter(tasks.iter().map(known));
        let open = tasks
            .iter()
            .enumerate()
            .filter(|(index, _)| results[*index].is_none());
        let (places, open): (Vec<_>, Vec<_>) = open.unzip();
        let results = Mutex::new(results);
        let deliver = |index: usize, result| lock(&results)[places[index]] = Some(result);
        pipeline::bake(context, device, &open, &deliver);
        device.finish_build();
        let results = std::mem::take(&mut *lock(&results));

        let (mut files, mut members, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        for (task, result) in tasks.iter().zip(results.iter().flatten()) {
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
        let has_all = self.is_whole && errors.is_empty() && self.last_good.is_empty();
        files.extend(
            product::joint_files(context, target, &members, has_all, &mut Vec::new())?.files,
        );
        Ok((files, errors))
    }

    /// The task's last good result, from the cache. Never for a texture bake, whose maps cannot be composed without the model.
    fn last_good(&self, context: &Context, task: &Task) -> Option<Result<Baked>> {
        let entry = self
            .last_good
            .get(&task.input.name)
            .filter(|_| task.input.subject() != Subject::Texture)?;
        let cached = |&key| Some((Arc::new(context.drawing(key)?), false));
        let drawn = Drawn {
            drawings: entry.drawings.iter().map(cached).collect::<Option<_>>()?,
            entry: entry.clone(),
            model: None,
            source: None,
            notes: Vec::new(),
        };
        Some(Baked::new(context, task, drawn))
    }
}
