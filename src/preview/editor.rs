//! Writes the page's changes into the manifest, and takes them back.

use std::thread;
use std::time::Duration;

use serde_json::Value as Json;

use super::project::Project;
use super::{changes, protocol};
use crate::diagnostic::{Result, bail};
use crate::manifest::Change;

const MOST_UNDOS: usize = 200;
/// How long a text editor may take between emptying the file and filling it.
const SAVE_TIME: Duration = Duration::from_millis(60);

#[derive(Default)]
pub struct Editor {
    undos: Vec<Step>,
    redos: Vec<Step>,
}

/// A change that leads back from the manifest's text `from` to `to`.
struct Step {
    change: Change,
    /// The edit, as it was first made.
    what: String,
    from: String,
    to: String,
    /// The text on which it could not be taken. While that stands, the steps behind it come first.
    refused_on: Option<String>,
}

/// Fails unless the manifest builds when it goes from the one text to the other.
pub type Check<'a> = &'a dyn Fn(&str, &str) -> Result<()>;

impl Editor {
    /// What would be undone, and what redone.
    pub fn next_steps(&self) -> [Option<String>; 2] {
        [&self.undos, &self.redos].map(|steps| Some(steps.last()?.what.clone()))
    }

    pub fn edit(
        &mut self,
        project: &Project,
        change: &protocol::Change,
        check: Check,
    ) -> Result<()> {
        let step = write(project, changes::described(change), check, |before| {
            let (after, reverse) = changes::applied(project, before, change)?;
            let earlier = self.earlier_text(before, &reverse, &change.value);
            Ok((earlier.map_or(after, String::from), reverse))
        })?;
        if self.undos.len() == MOST_UNDOS {
            self.undos.remove(0);
        }
        self.undos.push(step);
        self.redos.clear();
        Ok(())
    }

    /// The text from when the key last had `value`, if nothing else has changed since.
    /// One value has many spellings, and only this knows which it had.
    fn earlier_text<'a>(
        &'a self,
        mut text: &'a str,
        reverse: &Change,
        value: &Json,
    ) -> Option<&'a str> {
        for step in self.undos.iter().rev() {
            let back = &step.change;
            if step.from != text
                || (&back.at, &back.file, &back.key) != (&reverse.at, &reverse.file, &reverse.key)
            {
                break;
            }
            if back.gives(value) {
                return Some(&step.to);
            }
            text = &step.to;
        }
        None
    }

    /// Undoes or redoes, and says what. Where the file has been edited since, only the one value goes back, and only if it is as we left it.
    pub fn travel(&mut self, project: &Project, back: bool, check: Check) -> Result<String> {
        let (from, to) = match back {
            true => (&mut self.undos, &mut self.redos),
            false => (&mut self.redos, &mut self.undos),
        };
        let found = project.read()?;
        project.plan(&found, &[])?;
        let open = from
            .iter()
            .rposition(|step| step.refused_on.as_ref() != Some(&found));
        let Some(index) = open.or(from.len().checked_sub(1)) else {
            bail!("there is no change to take back");
        };
        let step = &mut from[index];
        let written = write(project, step.what.clone(), check, |before| {
            let (after, reverse) = step.change.applied_to(before)?;
            Ok((
                if before == step.from {
                    step.to.clone()
                } else {
                    after
                },
                reverse,
            ))
        });
        let taken = written.map_err(|error| {
            step.refused_on = Some(found);
            if index > 0 {
                error.hint("once more passes over it")
            } else {
                error
            }
        })?;
        let what = from.remove(index).what;
        from[index..]
            .iter_mut()
            .for_each(|step| step.refused_on = Some(taken.from.clone()));
        to.push(taken);
        Ok(what)
    }
}

/// Writes what `apply` makes of the manifest, and gives the step that leads back.
/// If the file is saved meanwhile, it starts again from the new text.
fn write(
    project: &Project,
    what: String,
    check: Check,
    apply: impl Fn(&str) -> Result<(String, Change)>,
) -> Result<Step> {
    loop {
        let before = project.read()?;
        let written = apply(&before).and_then(|(after, reverse)| {
            check(&before, &after)?;
            project.replace(&before, &after).map(|()| (after, reverse))
        });
        match written {
            Ok((after, change)) => {
                return Ok(Step {
                    change,
                    what,
                    from: after,
                    to: before,
                    refused_on: None,
                });
            }
            Err(error) => {
                thread::sleep(SAVE_TIME);
                if project.read()? == before {
                    return Err(error);
                }
            }
        }
    }
}
