//! The system's file events for what a build read and wrote.

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
};

use super::interests::{Hint, IS_INOTIFY, Interests};
use super::message::Message;
use crate::bake::Report;

/// Linux's `EMFILE`, which is how it says that there are no more inotify instances.
const TOO_MANY_OPEN: i32 = 24;

pub struct Follower {
    sender: Sender<Message>,
    watcher: Option<RecommendedWatcher>,
    interests: Interests,
    /// A watched folder was replaced or events were lost, so some watch may be dead.
    is_stale: bool,
}

impl Follower {
    pub fn new(sender: Sender<Message>) -> Self {
        Self {
            sender,
            watcher: None,
            interests: Interests::default(),
            is_stale: false,
        }
    }

    /// Says whether it had to watch anew.
    pub fn follow(&mut self, report: &Report) -> notify::Result<bool> {
        let before = std::mem::replace(&mut self.interests, Interests::of(report));
        if !std::mem::take(&mut self.is_stale) && before.folders == self.interests.folders {
            return Ok(!self.interests.inputs.is_subset(&before.inputs));
        }
        self.watcher = None;
        let sender = self.sender.clone();
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let mut watcher = RecommendedWatcher::new(
            move |event| drop(sender.send(Message::Files(event))),
            config,
        )?;

        let mut covered: Option<&PathBuf> = None;
        for folder in &self.interests.folders {
            if !IS_INOTIFY && covered.is_some_and(|above| folder.starts_with(above)) {
                continue;
            }
            let mode = if IS_INOTIFY {
                RecursiveMode::NonRecursive
            } else {
                RecursiveMode::Recursive
            };
            match watcher.watch(folder, mode) {
                Ok(()) => covered = Some(folder),
                // It has just gone, or we may not read it. The build says so if that matters.
                Err(_) if folder.read_dir().is_err() => {}
                Err(error) => return Err(error),
            }
        }

        self.watcher = Some(watcher);
        Ok(true)
    }

    pub fn hints(&mut self, event: &notify::Event) -> Vec<Hint> {
        if event.need_rescan() {
            self.is_stale = true;
            return vec![Hint::Other];
        }
        let interests = &self.interests;
        let moves = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let holds_folder = |path: &PathBuf| {
            interests
                .folders
                .range(path.clone()..)
                .next()
                .is_some_and(|folder| folder.starts_with(path))
        };
        self.is_stale |= moves && event.paths.iter().any(holds_folder);
        event
            .paths
            .iter()
            .filter_map(|path| interests.hint(event.kind, path))
            .collect()
    }
}

/// Why events are given up for polling, and how to get them back.
pub fn explain(error: &notify::Error) -> String {
    let is_out_of_instances = matches!(&error.kind, ErrorKind::Io(error) if IS_INOTIFY && error.raw_os_error() == Some(TOO_MANY_OPEN));
    let (cause, fix) = match error.kind {
        ErrorKind::MaxFilesWatch => (
            "the system has run out of file watches".into(),
            "max_user_watches=524288",
        ),
        _ if is_out_of_instances => (
            "the system has run out of file watchers".into(),
            "max_user_instances=1024",
        ),
        _ => (format!("cannot watch for changes: {error}"), ""),
    };
    let advice = match fix {
        "" => String::new(),
        fix => format!("raise the limit with `sudo sysctl fs.inotify.{fix}`, or "),
    };
    format!(
        "{cause}, so fxbake polls instead, which is slower; {advice}pass --poll to do so from the start"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_watches_says_how_to_fix_it() {
        let advice = explain(&notify::Error::new(ErrorKind::MaxFilesWatch));
        assert!(advice.contains("sysctl fs.inotify.max_user_watches") && advice.contains("--poll"));
    }
}
