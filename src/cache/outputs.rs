//! The output folder as a whole, and what the folders of its targets share.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};

use super::record::Parsed;
use super::state::State;
use crate::files::{Digest, Files, lock};

const KEPT_FOLDER: &str = ".fxbake-kept";

pub struct Outputs<'a> {
    pub(super) files: &'a Files,
    state: &'a State,
    /// The manifest's file name.
    pub(super) manifest: &'a str,
    pub(super) folder: &'a str,
    /// Where edited outputs are kept, relative to the manifest.
    pub(super) kept_folder: String,
    /// Whether the system refused to write or remove a file, which may work later.
    pub has_io_error: AtomicBool,
    sources: OnceLock<HashSet<String>>,
    real_sources: OnceLock<HashSet<PathBuf>>,
    obstacles: Mutex<Vec<(String, Option<Digest>)>>,
}

impl<'a> Outputs<'a> {
    /// Every source must have been looked at through `files` before anything is written.
    /// `home` is the folder that contains the state folder, `.fxbake`.
    pub fn new(
        files: &'a Files,
        state: &'a State,
        manifest: &'a str,
        folder: &'a str,
        home: &str,
    ) -> Self {
        Self {
            files,
            state,
            manifest,
            folder,
            kept_folder: join(home, KEPT_FOLDER),
            has_io_error: AtomicBool::new(false),
            sources: OnceLock::new(),
            real_sources: OnceLock::new(),
            obstacles: Mutex::default(),
        }
    }

    /// A target's folder, relative to the manifest.
    pub fn path_of(&self, target: &str) -> String {
        join(self.folder, target)
    }

    /// Other people's files that stood where an output belongs, each with its digest.
    pub fn obstacles(&self) -> Vec<(String, Option<Digest>)> {
        lock(&self.obstacles).clone()
    }

    pub(super) fn note_obstacle(&self, path: String, digest: Option<Digest>) {
        lock(&self.obstacles).push((path, digest));
    }

    pub(super) fn place(&self, path: &str) -> PathBuf {
        self.files.root().join(path)
    }

    pub(super) fn is_source(&self, path: &str) -> bool {
        self.sources
            .get_or_init(|| self.files.sources())
            .contains(path)
    }

    /// Whether `path` is the same file as some input, through a symlink or another spelling.
    pub(super) fn is_linked_source(&self, path: &str) -> bool {
        let real = |path: &str| self.place(path).canonicalize().ok();
        let sources = || {
            self.files
                .sources()
                .iter()
                .filter_map(|source| real(source))
                .collect()
        };
        real(path).is_some_and(|place| self.real_sources.get_or_init(sources).contains(&place))
    }

    /// The state's copy of a folder's record. The copy tells which files are ours after the record is lost, or `output` changes.
    pub(super) fn copy_of_record(&self, path: &str) -> Option<String> {
        Some(read_copy(self.state, &self.copy_name(path))?.1)
    }

    pub(super) fn keep_copy_of_record(&self, path: &str, text: Option<&str>) {
        match text {
            Some(text) => self
                .state
                .save(&self.copy_name(path), format!("{path}\0{text}").into()),
            None => self.state.forget(&self.copy_name(path)),
        }
    }

    /// The folders that the state has a record of, other than `current`.
    pub(super) fn remembered(&self, current: &[String]) -> BTreeSet<String> {
        let known: HashSet<_> = current.iter().map(|path| self.copy_name(path)).collect();
        let names = self.state.names(&self.copy_prefix()).into_iter();
        let others = names.filter(|name| !known.contains(name));
        others
            .filter_map(|name| Some(read_copy(self.state, &name)?.0))
            .collect()
    }

    /// Whether the state has a record of the folder, even one from before the project was moved.
    pub(super) fn ever_wrote(&self, path: &str) -> bool {
        let ending = Digest::of(path).short();
        self.state
            .names("record-")
            .iter()
            .any(|name| name.ends_with(&ending))
    }

    /// The prefix of this manifest's record copies. It hashes the manifest's absolute path, because otherwise a project
    /// that was copied with its state would remove the original's outputs.
    fn copy_prefix(&self) -> String {
        let manifest = self.files.root().join(self.manifest);
        format!(
            "record-{}-",
            Digest::of(manifest.as_os_str().as_encoded_bytes()).short()
        )
    }

    fn copy_name(&self, path: &str) -> String {
        self.copy_prefix() + &Digest::of(path).short()
    }
}

/// The cache entries behind the outputs of every folder that the state has a record of.
pub(super) fn recorded_keys(state: &State) -> HashSet<Digest> {
    let names = state.names("record-").into_iter();
    names
        .filter_map(|name| read_copy(state, &name))
        .flat_map(|(_, text)| Parsed::of_intact(&text).record.cache_keys())
        .collect()
}

/// The folder's path, and the record's text.
fn read_copy(state: &State, name: &str) -> Option<(String, String)> {
    let mut text = String::from_utf8(state.load(name)?).ok()?;
    let end = text.find('\0')?;
    let path = text[..end].to_owned();
    text.drain(..=end);
    Some((path, text))
}

pub(super) fn join(folder: &str, name: &str) -> String {
    match folder {
        "" | "." => name.to_owned(),
        _ => format!("{}/{name}", folder.trim_end_matches('/')),
    }
}
