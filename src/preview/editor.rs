//! Writes the page's changes into the manifest, and takes them back.

use serde::Deserialize;

use super::permissions;
use super::project::{Project, Subject};
use crate::diagnostic::{Result, bail};
use crate::manifest::Change;

const MOST_UNDOS: usize = 200;

#[derive(Default)]
pub struct Editor {
    undos: Vec<Step>,
    redos: Vec<Step>,
}

#[derive(Deserialize)]
pub struct Edit {
    #[serde(flatten)]
    pub subject: Subject,
    pub change: Change,
}

/// An edit that leads back from the manifest's text `from` to `to`.
struct Step {
    edit: Edit,
    from: String,
    to: String,
    /// The text on which it could not be taken. While that stands, the steps behind it come first.
    refused_on: Option<String>,
}

/// Fails unless the manifest's text, which an edit has led to, builds.
pub type Check<'a> = &'a dyn Fn(&str, &Edit) -> Result<()>;

impl Editor {
    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    pub fn edit(&mut self, project: &Project, edit: &Edit, check: Check) -> Result<()> {
        let before = project.read()?;
        permissions::check(project, &before, &edit.change)?;
        let (after, reverse) = edit.change.applied_to(&before)?;
        check(&after, edit)?;
        let step = write(project, before, after, edit, reverse)?;
        if self.undos.len() == MOST_UNDOS {
            self.undos.remove(0);
        }
        self.undos.push(step);
        self.redos.clear();
        Ok(())
    }

    /// Undoes or redoes. Where the file has been edited since, only the one value goes back, and only if it is as we left it.
    pub fn travel(&mut self, project: &Project, back: bool, check: Check) -> Result<()> {
        let (from, to) = match back {
            true => (&mut self.undos, &mut self.redos),
            false => (&mut self.redos, &mut self.undos),
        };
        let before = project.read()?;
        project.plan(&before, &[])?;
        let open = from
            .iter()
            .rposition(|step| step.refused_on.as_ref() != Some(&before));
        let Some(index) = open.or(from.len().checked_sub(1)) else {
            bail!("there is no change to take back");
        };
        let step = &mut from[index];
        let applied = step
            .edit
            .change
            .applied_to(&before)
            .and_then(|(after, reverse)| {
                let after = if before == step.from {
                    step.to.clone()
                } else {
                    after
                };
                check(&after, &step.edit).map(|()| (after, reverse))
            });
        let (after, reverse) = applied.map_err(|error| {
            step.refused_on = Some(before.clone());
            if index > 0 {
                error.hint("once more passes over it")
            } else {
                error
            }
        })?;
        to.push(write(project, before, after.clone(), &step.edit, reverse)?);
        from.remove(index);
        from[index..]
            .iter_mut()
            .for_each(|step| step.refused_on = Some(after.clone()));
        Ok(())
    }
}

/// Gives the step that leads back.
fn write(
    project: &Project,
    before: String,
    after: String,
    edit: &Edit,
    reverse: Change,
) -> Result<Step> {
    project.replace(&before, &after)?;
    Ok(Step {
        edit: Edit {
            subject: edit.subject.clone(),
            change: reverse,
        },
        from: after,
        to: before,
        refused_on: None,
    })
}
