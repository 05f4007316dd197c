//! Writes the page's changes into the manifest, and takes them back.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path};

use super::Project;
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::files::Files;
use crate::manifest::paths::tidy;
use crate::manifest::{Change, Manifest};

const MOST_UNDOS: usize = 200;

#[derive(Default)]
pub struct Editor {
    undos: Vec<Edit>,
    redos: Vec<Edit>,
}

/// A change that was made, with the manifest's text on either side of it.
struct Edit {
    change: Change,
    before: String,
    after: String,
}

impl Editor {
    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    pub fn edit(&mut self, project: &Project, change: Change) -> Result<()> {
        let before = project.read()?;
        let after = change.applied_to(&before)?;
        refuse_outside_paths(&change)?;
        project.write(&before, &after, &change)?;
        if self.undos.len() == MOST_UNDOS {
            self.undos.remove(0);
        }
        self.undos.push(Edit {
            change,
            before,
            after,
        });
        self.redos.clear();
        Ok(())
    }

    /// Undoes or redoes. Where the file has been edited since, only the one value goes back, and
    /// only if it is as we left it. A step that cannot be taken is dropped, to free those behind it.
    pub fn travel(&mut self, project: &Project, back: bool) -> Result<()> {
        let (from, to) = match back {
            true => (&mut self.undos, &mut self.redos),
            false => (&mut self.redos, &mut self.undos),
        };
        let before = project.read()?;
        project.check(&before)?;
        let Some(edit) = from.pop() else {
            bail!("there is no change to take back");
        };
        let change = edit.change.reversed();
        let after = match before == edit.after {
            true => edit.before,
            false => change.applied_to(&before)?,
        };
        project.write(&before, &after, &change)?;
        to.push(Edit {
            change,
            before,
            after,
        });
        Ok(())
    }
}

/// A picture that a parameter names shows in the result, so the page may name only the project's own.
pub fn refuse_outside_paths(change: &Change) -> Result<()> {
    let path = tidy(change.value.as_str().unwrap_or_default());
    let is_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(&path).components().all(is_inside) {
        bail!("`{path}` is outside the project's folder; to use it, write it in a text editor");
    }
    Ok(())
}

impl Project {
    /// The text as it is on disk, with its byte order mark and line ends.
    fn read(&self) -> Result<String> {
        fs::read_to_string(self.root.join(&self.manifest_name))
            .map_err(|error| self.failure("read", &error))
    }

    fn check(&self, text: &str) -> Result<Manifest> {
        let files = Files::new(&self.root);
        let manifest = Manifest::of_text(&files, &self.manifest_name, &text.into());
        manifest.map_err(|mut errors| errors.remove(0))
    }

    /// Replaces `before` with `after`, if that is a valid manifest in which `change` set a parameter.
    fn write(&self, before: &str, after: &str, change: &Change) -> Result<()> {
        self.check(after)?.expect_parameter(change)?;
        let place = self.root.join(&self.manifest_name);
        replace_unchanged(&place, before, after).map_err(|error| self.failure("write", &error))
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
    file.persist(&place)?;
    Ok(())
}
