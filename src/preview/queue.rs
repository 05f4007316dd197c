//! The edits that wait their turn, and those that were refused. They are kept here so that they outlive the page.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::changes::described;
use super::protocol::{Change, Job, Refusal};
use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::Address;

/// A refusal that is younger than this has not been read, so an edit elsewhere leaves it.
const READING_TIME: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub enum Work {
    Edit(Box<Change>),
    Undo,
    Redo,
}

struct Waiting {
    job: Job,
    work: Work,
    reply: Sender<Result<()>>,
}

struct Refused {
    refusal: Refusal,
    time: Instant,
    /// The manifest at that time. `None` if that was broken, so that the edit itself may have been sound.
    text: Option<String>,
}

#[derive(Default)]
pub struct Queue {
    /// The id of the last job.
    pub accepted: u64,
    waiting: VecDeque<Waiting>,
    refused: Vec<Refused>,
}

impl Queue {
    pub fn push(&mut self, work: Work, reply: Sender<Result<()>>) -> Job {
        self.accepted += 1;
        let plain = |what: &str| (what.into(), Address::default(), None, Vec::new());
        let (what, at, file, key) = match work.clone() {
            Work::Edit(change) => (described(&change), change.at, change.file, change.key),
            Work::Undo => plain("the undo"),
            Work::Redo => plain("the redo"),
        };
        let job = Job {
            id: self.accepted,
            what,
            at,
            file,
            key,
        };
        self.refused.retain(|refused| {
            refused.time.elapsed() < READING_TIME && !is_same_key(&refused.refusal.job, &job)
        });
        self.waiting.push_back(Waiting {
            job: job.clone(),
            work,
            reply,
        });
        job
    }

    pub fn first(&self) -> Option<(Job, Work)> {
        let first = self.waiting.front()?;
        Some((first.job.clone(), first.work.clone()))
    }

    /// Takes the first job off. `text` is the manifest as the job left it, unless that is broken.
    pub fn finish(&mut self, outcome: Result<()>, text: Option<String>) {
        let Some(done) = self.waiting.pop_front() else {
            return;
        };
        if let Err(error) = &outcome {
            self.refuse(&done, error, text);
        }
        // A page does not wait for the reply.
        let _ = done.reply.send(outcome);
    }

    fn refuse(&mut self, done: &Waiting, error: &Diagnostic, text: Option<String>) {
        // The next edit of that key started from a value that never came to be.
        let next = self
            .waiting
            .iter_mut()
            .find(|next| is_same_key(&next.job, &done.job));
        if let (Work::Edit(refused), Some(Work::Edit(next))) =
            (&done.work, next.map(|next| &mut next.work))
            && next.was == refused.value
        {
            next.was = refused.was.clone();
        }
        let refusal = Refusal {
            job: done.job.clone(),
            reason: sentence(error),
        };
        self.refused.push(Refused {
            refusal,
            time: Instant::now(),
            text,
        });
    }

    /// The waiting changes, up to the first undo or redo.
    pub fn changes(&self) -> Vec<Change> {
        let change = |waiting: &Waiting| match &waiting.work {
            Work::Edit(change) => Some(Change::clone(change)),
            _ => None,
        };
        self.waiting.iter().map_while(change).collect()
    }

    pub fn jobs(&self) -> Vec<Job> {
        self.waiting
            .iter()
            .map(|waiting| waiting.job.clone())
            .collect()
    }

    pub fn refusals(&self) -> Vec<Refusal> {
        self.refused
            .iter()
            .map(|refused| refused.refusal.clone())
            .collect()
    }

    pub fn dismiss(&mut self, id: u64) {
        self.refused.retain(|refused| refused.refusal.job.id != id);
    }

    /// Drops the refusals of other texts than `text`, which was saved in an editor. Mending a broken manifest does not bring an edit back, so its refusal stays.
    pub fn outdate(&mut self, text: &str) {
        self.refused
            .retain(|refused| refused.text.as_ref().is_none_or(|own| own == text));
    }
}

fn is_same_key(one: &Job, other: &Job) -> bool {
    (&one.at, &one.file, &one.key) == (&other.at, &other.file, &other.key)
}

/// An error with its hints, on one line.
pub fn sentence(error: &Diagnostic) -> String {
    let hints = error.hints.iter().map(|hint| format!("; {hint}"));
    format!("{error}{}", String::from_iter(hints))
}
