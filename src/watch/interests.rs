//! Which folders to watch for a build's files, and which of their events matter.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use notify::EventKind;
use notify::event::{CreateKind, ModifyKind, RenameMode};

use crate::bake::Report;

/// inotify watches one folder at a time and tells when a writer closes a file.
/// Elsewhere a few recursive watches are cheaper, and do not hold folders open.
pub const IS_INOTIFY: bool = cfg!(target_os = "linux");

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// What an event says.
pub enum Hint {
    /// A file among the inputs is being written, or is gone and may be about to come back.
    Unsettled(PathBuf),
    /// It is whole again.
    Settled(PathBuf),
    Other,
}

/// Every path has its links resolved, because a folder reached in two ways is reported under only one.
#[derive(Default)]
pub struct Interests {
    /// The files that were read or found missing.
    pub inputs: HashSet<PathBuf>,
    /// The folders whose listing matters.
    listed: HashSet<PathBuf>,
    /// Outputs, links, and the folders on the way to anything else.
    others: HashSet<PathBuf>,
    /// The existing folders that hold any of them.
    pub folders: BTreeSet<PathBuf>,
}

impl Interests {
    pub fn of(report: &Report) -> Self {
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

    pub fn hint(&self, kind: EventKind, path: &Path) -> Option<Hint> {
        if self.others.contains(path) || self.listed.contains(path) {
            return Some(Hint::Other);
        }
        let is_input = self.inputs.contains(path);
        if !is_input && !self.listed.contains(path.parent()?) {
            return None;
        }
        let is_unsettled = match kind {
            // Writing to a file that the build passed over, such as a log, cannot change the listing.
            EventKind::Modify(ModifyKind::Data(_)) if !is_input => return None,
            EventKind::Modify(ModifyKind::Metadata(_) | ModifyKind::Name(RenameMode::Both)) => {
                return Some(Hint::Other);
            }
            EventKind::Create(CreateKind::File) | EventKind::Modify(ModifyKind::Data(_)) => {
                IS_INOTIFY
            }
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(RenameMode::From)) => {
                is_input
            }
            _ => false,
        };
        Some(if is_unsettled {
            Hint::Unsettled(path.into())
        } else {
            Hint::Settled(path.into())
        })
    }
}

/// Resolves the links in paths that need not exist, looking at each folder once.
#[derive(Default)]
struct Resolver(HashMap<PathBuf, PathBuf>);

impl Resolver {
    /// Adds the links that it goes through to `links`.
    fn resolve(&mut self, path: &Path, links: &mut HashSet<PathBuf>) -> PathBuf {
        self.follow(path, links, MOST_LINKS)
    }

    fn follow(&mut self, path: &Path, links: &mut HashSet<PathBuf>, hops_left: usize) -> PathBuf {
        let Some(parent) = path.parent() else {
            return path.canonicalize().unwrap_or_else(|_| path.into());
        };
        if !self.0.contains_key(parent) {
            let real = self.follow(parent, links, hops_left);
            self.0.insert(parent.into(), real);
        }
        let folder = &self.0[parent];
        let Some(name) = path.file_name() else {
            return folder.parent().unwrap_or(folder).into();
        };
        let place = folder.join(name);
        match place.read_link() {
            Ok(target) if hops_left > 0 => {
                let target = folder.join(target);
                links.insert(place);
                self.follow(&target, links, hops_left - 1)
            }
            _ => place,
        }
    }
}
