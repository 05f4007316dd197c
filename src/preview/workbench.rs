//! What the pages share: the waiting edits, the last build and its progress.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use super::changes;
use super::check::check;
use super::editor::Editor;
use super::last_build::LastBuild;
use super::project::Project;
use super::protocol::{Job, Status};
use super::queue::{Queue, Work};
use crate::bake::{Event, Report};
use crate::diagnostic::{Result, contain_panic};
use crate::files::lock;
use crate::watch::Handle;

/// A page is told of progress no more often than this.
const STATUS_INTERVAL: Duration = Duration::from_millis(15);

pub struct Workbench {
    pub url: String,
    pub(super) project: Project,
    pub(super) baker: Handle,
    /// An open page remembers ids from before a restart, so they go on from the time.
    first_id: u64,
    news: Mutex<News>,
    changed: Condvar,
}

/// See [`Status`].
#[derive(Default)]
struct News {
    /// Counts every change to the status.
    edition: u64,
    revision: u64,
    baking: Option<[usize; 2]>,
    /// The pages that the running build has left to slow encoders.
    encoding: usize,
    queue: Queue,
    is_unbuilt: bool,
    /// The manifest as the last edit left it.
    edited: String,
    notice: Option<Job>,
    history: [Option<String>; 2],
    last_build: LastBuild,
}

impl Workbench {
    /// `manifest` is absolute.
    pub(super) fn new(url: String, manifest: &Path, baker: Handle) -> Self {
        let mut news = News::default();
        news.queue.accepted = milliseconds();
        Self {
            url,
            project: Project {
                root: manifest.parent().unwrap_or(manifest).into(),
                manifest_name: file_name(manifest),
            },
            baker,
            first_id: news.queue.accepted,
            news: Mutex::new(news),
            changed: Condvar::new(),
        }
    }

    pub fn event(&self, event: Event) {
        match event {
            Event::Started => {
                self.announce(|news| (news.baking, news.encoding) = (Some([0, 0]), 0))
            }
            Event::Baking { inputs } => self.announce(|news| news.baking = Some([0, inputs])),
            Event::Baked { .. } => self.announce(|news| {
                news.baking = news.baking.map(|[done, all]| [all.min(done + 1), all]);
            }),
            Event::Encoding { pages } => self.announce(|news| news.encoding = pages),
            _ => {}
        }
    }

    pub fn finish(&self, report: Arc<Report>) {
        let text = self.project.read().unwrap_or_default();
        self.announce(|news| {
            news.revision = milliseconds().max(news.revision + 1);
            news.baking = None;
            news.last_build.replace(report, news.encoding);
            if text != news.edited && news.queue.first().is_none() {
                news.queue.outdate(&text);
            }
        });
    }

    fn announce<T>(&self, change: impl FnOnce(&mut News) -> T) -> T {
        let mut news = lock(&self.news);
        news.edition += 1;
        self.changed.notify_all();
        change(&mut news)
    }

    fn wait_while(&self, condition: impl FnMut(&mut News) -> bool) -> MutexGuard<'_, News> {
        let news = self.changed.wait_while(lock(&self.news), condition);
        news.unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts `work` in the queue. Its outcome comes through the receiver, and in the status.
    pub(super) fn submit(&self, work: Work) -> (Job, Receiver<Result<()>>) {
        let (reply, outcome) = mpsc::channel();
        (self.announce(|news| news.queue.push(work, reply)), outcome)
    }

    pub(super) fn dismiss(&self, id: u64) {
        self.announce(|news| news.queue.dismiss(id));
    }

    /// Checks and writes each edit in turn, for as long as the program runs.
    pub(super) fn work_through_edits(&self) {
        let (project, mut editor) = (&self.project, Editor::default());
        let check = |before: &str, after: &str| {
            check(project, &self.baker, &self.last_build(), before, after)
        };
        loop {
            let first = self
                .wait_while(|news| news.queue.first().is_none())
                .queue
                .first();
            let (job, work) = first.expect("it was waited for");
            let outcome = contain_panic("cannot make this edit", || match &work {
                Work::Edit(change) => editor.edit(project, change, &check).map(|()| None),
                Work::Undo => editor
                    .travel(project, true, &check)
                    .map(|what| Some(format!("Undid {what}"))),
                Work::Redo => editor
                    .travel(project, false, &check)
                    .map(|what| Some(format!("Redid {what}"))),
            });
            let text = project.read().unwrap_or_default();
            let is_sound = outcome.is_ok() || project.plan(&text, &[]).is_ok();
            let must_build = self.announce(|news| {
                news.notice = outcome
                    .clone()
                    .ok()
                    .flatten()
                    .map(|what| Job { what, ..job });
                news.history = editor.next_steps();
                news.is_unbuilt |= outcome.is_ok();
                news.edited.clone_from(&text);
                news.queue
                    .finish(outcome.map(drop), is_sound.then_some(text));
                news.is_unbuilt && news.queue.first().is_none()
            });
            if must_build {
                self.baker.catch_up();
                self.announce(|news| news.is_unbuilt = false);
            }
        }
    }

    /// The manifest as it will be if every waiting edit builds.
    pub(super) fn hoped_text(&self) -> Result<String> {
        let waiting = lock(&self.news).queue.changes();
        let found = self.project.read()?;
        let hoped = waiting.iter().fold(found.clone(), |text, change| {
            changes::applied(&self.project, &text, change).map_or(text, |(after, _)| after)
        });
        let is_sound = hoped == found || self.project.plan(&hoped, &[]).is_ok();
        Ok(if is_sound { hoped } else { found })
    }

    pub(super) fn last_build(&self) -> LastBuild {
        lock(&self.news).last_build.clone()
    }

    /// Waits for an edition other than `seen`.
    pub(super) fn next_status(&self, seen: &mut Option<u64>) -> Status {
        thread::sleep(STATUS_INTERVAL);
        let news = self.wait_while(|news| Some(news.edition) == *seen);
        *seen = Some(news.edition);
        let [undo, redo] = news.history.clone();
        Status {
            project: file_name(&self.project.root),
            revision: news.revision,
            baking: news.baking.or((news.revision == 0).then_some([0, 0])),
            waiting: news.queue.jobs(),
            first_id: self.first_id,
            accepted: news.queue.accepted,
            is_unbuilt: news.is_unbuilt,
            refusals: news.queue.refusals(),
            notice: news.notice.clone(),
            undo,
            redo,
        }
    }
}

fn milliseconds() -> u64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_millis() as u64
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}
