//! What the pages share: the editor, the last build and its progress.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::{Value as Json, json};

use super::editor::{self, Editor};
use super::last_build::LastBuild;
use super::project::Project;
use super::trial;
use crate::bake::{Event, Report};
use crate::diagnostic::Result;
use crate::files::lock;
use crate::watch::Handle;

/// A page is told of progress no more often than this.
const STATUS_INTERVAL: Duration = Duration::from_millis(15);

pub struct Workbench {
    pub url: String,
    pub(super) project: Project,
    pub(super) baker: Handle,
    editor: Mutex<Editor>,
    news: Mutex<News>,
    changed: Condvar,
}

#[derive(Default)]
struct News {
    /// Counts every change to the status.
    edition: u64,
    /// When the last build ended, which tells it from those of an earlier run too.
    revision: u128,
    /// How many inputs have been baked, of how many.
    baking: Option<[usize; 2]>,
    /// Whether there is a change to undo, and one to redo.
    history: [bool; 2],
    last_build: LastBuild,
}

impl Workbench {
    /// `manifest` is absolute.
    pub(super) fn new(url: String, manifest: &Path, baker: Handle) -> Self {
        Self {
            url,
            project: Project {
                root: manifest.parent().unwrap_or(manifest).into(),
                manifest_name: file_name(manifest),
            },
            baker,
            editor: Mutex::default(),
            news: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    pub fn event(&self, event: Event) {
        match event {
            Event::Baking { inputs } => self.announce(|news| news.baking = Some([0, inputs])),
            Event::Baked { .. } => self.announce(|news| {
                news.baking = news.baking.map(|[done, all]| [all.min(done + 1), all]);
            }),
            _ => {}
        }
    }

    pub fn finish(&self, report: Arc<Report>) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.announce(|news| {
            news.revision = now.as_millis().max(news.revision + 1);
            news.baking = None;
            news.last_build.replace(report);
        });
    }

    fn announce(&self, change: impl FnOnce(&mut News)) {
        let mut news = lock(&self.news);
        change(&mut news);
        news.edition += 1;
        self.changed.notify_all();
    }

    /// Runs `work` on the editor, with the check that whatever it writes builds.
    pub(super) fn edit(
        &self,
        work: impl FnOnce(&mut Editor, editor::Check) -> Result<()>,
    ) -> Result<()> {
        let check = |text: &str, edit: &editor::Edit| {
            trial::check(
                &self.project,
                &self.baker,
                text,
                edit,
                &self.last_build().failed(&edit.subject.target),
            )
        };
        let mut editor = lock(&self.editor);
        let outcome = work(&mut editor, &check);
        self.announce(|news| news.history = [editor.can_undo(), editor.can_redo()]);
        outcome
    }

    pub(super) fn last_build(&self) -> LastBuild {
        lock(&self.news).last_build.clone()
    }

    /// Waits for an edition other than `seen`.
    pub(super) fn next_status(&self, seen: &mut Option<u64>) -> Json {
        thread::sleep(STATUS_INTERVAL);
        let is_old = |news: &mut News| Some(news.edition) == *seen;
        let news = self.changed.wait_while(lock(&self.news), is_old);
        let news = news.unwrap_or_else(PoisonError::into_inner);
        *seen = Some(news.edition);

        json!({
            "project": file_name(&self.project.root),
            "revision": news.revision,
            "baking": news.baking.or((news.revision == 0).then_some([0, 0])),
            "undo": news.history[0],
            "redo": news.history[1],
        })
    }
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}
