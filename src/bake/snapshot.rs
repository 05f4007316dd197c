//! The state of the files after a build, so that a watcher can tell a real change from a false alarm.

use rayon::prelude::*;

use super::report::{InputState, Report};
use crate::diagnostic::Diagnostic;
use crate::files::{Digest, Files};

pub struct Snapshot {
    inputs: Digest,
    /// The errors that stopped the build before it came to any input.
    rejection: Vec<Diagnostic>,
    outputs: Vec<(String, Option<Digest>)>,
}

impl Snapshot {
    pub fn new(files: &Files, report: &Report) -> Self {
        let mut outputs = report.guarded.clone();
        for target in &report.targets {
            // After a failure, note what is on disk: outputs may be left damaged, and building again would not mend them.
            let has_failed = target
                .inputs
                .iter()
                .any(|input| matches!(input.state, InputState::Failed(_)));
            outputs.extend(target.output_paths().map(|(path, output)| {
                let digest = if has_failed {
                    files.output_digest(&path)
                } else {
                    Some(output.digest)
                };
                (path, digest)
            }));
        }
        Self {
            inputs: files.fingerprint(),
            rejection: if report.plan.is_none() {
                report.errors.clone()
            } else {
                Vec::new()
            },
            outputs,
        }
    }

    /// Whether a new build would only repeat the last one. `files` and `report` are the new build's, after its survey.
    pub fn still_holds(&self, files: &Files, report: &Report) -> bool {
        self.inputs == files.fingerprint()
            && self.rejection == report.errors
            && self
                .outputs
                .par_iter()
                .all(|(path, digest)| files.output_digest(path) == *digest)
    }
}
