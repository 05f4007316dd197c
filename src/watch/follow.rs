//! Which folders to watch for a build's files, and which of their events matter.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::{AccessKind, CreateKind, ModifyKind, RenameMode};
use notify::{
    Config, ErrorKind, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
};

use super::Message;
use crate::bake::Report;

/// inotify watches one folder at a time and tells when a writer closes a file.
/// Elsewhere a few recursive watches are cheaper, and do not hold folders open.
const IS_INOTIFY: bool = cfg!(target_os = "linux");

/// What an event says.
pub enum Hint {
    /// An input is being written, or is gone and may be about to come back.
    Unsettled(PathBuf),
    /// An input is whole again.
    Settled(PathBuf),
    /// Something happened in a folder of inputs.
    Added,
    Other,
}

pub struct Follower {
    sender: Sender<Message>,
    watcher: Option<RecommendedWatcher>,
    interests: Interests,
    /// A watched folder was replaced or events were lost, so some watch may be dead.
    is_stale: bool,
}

/// Every path has its links resolved, because a folder reached in two ways is reported under only one.
#[derive(Default)]
struct Interests {
    /// The files that were read or found missing.
    inputs: HashSet<PathBuf>,
    /// The folders whose listing matters.
    listed: HashSet<PathBuf>,
    /// Outputs, links, and the folders on the way to anything else.
    others: HashSet<PathBuf>,
    /// The existing folders that hold any of them.
    folders: BTreeSet<PathBuf>,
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
        self.is_stale |= moves
            && event
                .paths
                .iter()
                .any(|path| interests.folders.contains(path));
        event
            .paths
            .iter()
            .filter_map(|path| interests.hint(event.kind, path))
            .collect()
    }
}

impl Interests {
    fn of(report: &Report) -> Self {
        let mut interests = Self::default();
        let mut resolver = Resolver::default();
        for path in report.dependencies() {
            let path = resolver.resolve(&path, &mut interests.others);
            if path.is_dir() {
                interests.listed.insert(path);
            } else {
                interests.inputs.insert(path);
            }
        }
        let guarded = report
            .guarded
            .iter()
            .map(|(path, _)| report.root.join(path));
        for path in report.outputs().chain(guarded) {
            let path = resolver.resolve(&path, &mut interests.others);
            interests.others.insert(path);
        }

        let root = resolver.resolve(&report.root, &mut HashSet::new());
        interests
            .others
            .retain(|path| !report.root.starts_with(path));
        interests.add_folders(&root);
        interests
    }

    /// Adds the nearest existing folder of every path and, since any of them may be renamed, the folders above.
    fn add_folders(&mut self, root: &Path) {
        // Above the project, only its own folder's coming and going is of interest.
        let is_too_high = |folder: &Path| root.ancestors().skip(2).any(|above| above == folder);
        let parents = self
            .inputs
            .iter()
            .chain(&self.others)
            .filter_map(|path| path.parent());
        let starts: HashSet<_> = parents
            .chain(self.listed.iter().map(PathBuf::as_path))
            .collect();
        let mut on_the_way = Vec::new();
        for start in starts {
            let mut existing = start.ancestors().filter(|folder| folder.is_dir());
            self.folders.extend(existing.next().map(Path::to_owned));
            let above = existing.take_while(|folder| IS_INOTIFY && !is_too_high(folder));
            self.folders.extend(above.map(Path::to_owned));
            on_the_way.extend(start.ancestors().map(Path::to_owned));
        }
        self.others.extend(on_the_way);
    }

    fn hint(&self, kind: EventKind, path: &Path) -> Option<Hint> {
        if self.inputs.contains(path) {
            return Some(match kind {
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(RenameMode::From)) => {
                    Hint::Unsettled(path.into())
                }
                EventKind::Create(CreateKind::File) | EventKind::Modify(ModifyKind::Data(_))
                    if IS_INOTIFY =>
                {
                    Hint::Unsettled(path.into())
                }
                EventKind::Modify(ModifyKind::Metadata(_) | ModifyKind::Name(RenameMode::Both)) => {
                    Hint::Other
                }
                _ => Hint::Settled(path.into()),
            });
        }
        if self.others.contains(path) || self.listed.contains(path) {
            return Some(Hint::Other);
        }
        // Writing to a file that the build passed over cannot change the listing.
        let is_write = matches!(
            kind,
            EventKind::Modify(ModifyKind::Data(_)) | EventKind::Access(AccessKind::Close(_))
        );
        (!is_write && self.listed.contains(path.parent()?)).then_some(Hint::Added)
    }
}

/// Resolves the links in paths that need not exist, looking at each folder once.
#[derive(Default)]
struct Resolver(HashMap<PathBuf, PathBuf>);

impl Resolver {
    /// Adds the links that it goes through to `links`.
    fn resolve(&mut self, path: &Path, links: &mut HashSet<PathBuf>) -> PathBuf {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return path.canonicalize().unwrap_or_else(|_| path.into());
        };
        if !self.0.contains_key(parent) {
            let real = self.resolve(parent, links);
            self.0.insert(parent.into(), real);
        }
        let place = self.0[parent].join(name);
        let Ok(target) = place.read_link() else {
            return place;
        };
        let target = place
            .canonicalize()
            .unwrap_or_else(|_| self.0[parent].join(target));
        links.insert(place);
        target
    }
}

/// Why events are given up for polling, and how to get them back.
pub fn explain(error: &notify::Error) -> String {
    let is_out_of_instances = matches!(&error.kind, ErrorKind::Io(error) if IS_INOTIFY && error.raw_os_error() == Some(24));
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
