//! The workbench: a page on loopback that shows the bakes and edits the manifest.

mod editor;
mod fields;
mod http;
mod inspect;
mod last_build;
mod permissions;
mod project;
mod routes;
mod trial;

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::{Value as Json, json};

use crate::bake::{Event, Report};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::lock;
use crate::watch::Handle;
use editor::Editor;
use last_build::LastBuild;
use project::Project;

/// Tried first, so that a bookmark works.
const USUAL_PORT: u16 = 7227;
/// A page is told of progress no more often than this.
const STATUS_INTERVAL: Duration = Duration::from_millis(15);

pub struct Workbench {
    pub url: String,
    project: Project,
    baker: Handle,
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
    /// Starts serving on `port`, or with none on the usual port or else any free one.
    pub fn open(manifest: &Path, port: Option<u16>, baker: Handle) -> Result<Arc<Self>> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
        let failure = |error| {
            let report =
                Diagnostic::new(format!("cannot serve the workbench on that port: {error}"));
            report.hint("give another port, or none")
        };
        let listener = listener.map_err(failure)?;
        let manifest = std::path::absolute(manifest).map_err(failure)?;
        let workbench = Arc::new(Self {
            url: format!("http://{}/", listener.local_addr().map_err(failure)?),
            project: Project {
                root: manifest.parent().unwrap_or(&manifest).into(),
                manifest_name: file_name(&manifest),
            },
            baker,
            editor: Mutex::default(),
            news: Mutex::default(),
            changed: Condvar::new(),
        });
        let shared = workbench.clone();
        thread::spawn(move || shared.accept(&listener));
        Ok(workbench)
    }

    fn accept(&self, listener: &TcpListener) {
        thread::scope(|scope| {
            for stream in listener.incoming() {
                let started = stream.and_then(|stream| {
                    // An error here is a page that has gone away.
                    let serve = move || drop(routes::serve(self, &stream));
                    thread::Builder::new().spawn_scoped(scope, serve)
                });
                if started.is_err() {
                    // Out of threads or of file handles, until some connection ends.
                    thread::sleep(Duration::from_millis(100));
                }
            }
        });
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
    fn edit(&self, work: impl FnOnce(&mut Editor, editor::Check) -> Result<()>) -> Result<()> {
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

    fn last_build(&self) -> LastBuild {
        lock(&self.news).last_build.clone()
    }

    /// Waits for an edition other than `seen`.
    fn next_status(&self, seen: &mut Option<u64>) -> Json {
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
