//! The manifest on disk, as the workbench reads and writes it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::protocol::Subject;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{Files, patiently};
use crate::manifest::Manifest;
use crate::plan::{Plan, Selection, Target};

pub struct Project {
    pub root: PathBuf,
    pub manifest_name: String,
}

/// The place of the picked input among `target`'s.
pub fn place(subject: &Subject, target: &Target) -> Result<Option<usize>> {
    let find = |name: &String| {
        let place = target.inputs.iter().position(|input| input.name == *name);
        place.ok_or_else(|| {
            Diagnostic::new(format!("`{}` has no input called `{name}`", target.name))
        })
    };
    subject.input.as_ref().map(find).transpose()
}

impl Project {
    /// The text as it is on disk, with its byte order mark and line ends.
    pub fn read(&self) -> Result<String> {
        fs::read_to_string(self.root.join(&self.manifest_name))
            .map_err(|error| self.failure("read", &error))
    }

    /// Plans the named targets of `text`, or with none all.
    pub fn plan(&self, text: &str, targets: &[String]) -> Result<(Manifest, Vec<Target>)> {
        let selection = Selection {
            targets,
            out_dir: None,
        };
        let planned = Plan::of_text(
            &Files::new(&self.root),
            &self.manifest_name,
            &text.into(),
            selection,
        );
        planned
            .map(|(manifest, plan)| (manifest, plan.targets))
            .map_err(|mut errors| errors.remove(0))
    }

    pub fn plan_target(&self, text: &str, name: &str) -> Result<(Manifest, Target)> {
        self.plan(text, &[name.into()])
            .map(|(manifest, mut targets)| (manifest, targets.remove(0)))
    }

    pub fn replace(&self, before: &str, after: &str) -> Result<()> {
        replace_unchanged(&self.root.join(&self.manifest_name), before, after)
            .map_err(|error| self.failure("write", &error))
    }

    fn failure(&self, verb: &str, error: &io::Error) -> Diagnostic {
        Diagnostic::new(format!("cannot {verb} the file: {error}")).in_file(&self.manifest_name)
    }
}

/// Writes beside the file and renames, so that a crash or a full disk never leaves half a manifest.
fn replace_unchanged(place: &Path, before: &str, after: &str) -> io::Result<()> {
    let place = fs::canonicalize(place)?;
    let permissions = fs::metadata(&place)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut file = tempfile::Builder::new()
        .prefix(".fxbake-")
        .tempfile_in(place.parent().unwrap_or(&place))?;
    file.write_all(after.as_bytes())?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    if fs::read(&place)? != before.as_bytes() {
        return Err(io::Error::other("it was saved by another program just now"));
    }
    let written = file.into_temp_path();
    patiently(|| fs::rename(&written, &place))
}
