//! The output folder as a whole: which of its folders belong to this manifest.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::folder::TargetFolder;
use super::record::{self, Header};
use super::state::State;
use crate::diagnostic::Result;
use crate::files::{Digest, Files, RECORD_NAME, lock};

pub struct Outputs<'a> {
    pub(super) files: &'a Files,
    state: &'a State,
    /// The manifest's file name.
    manifest: &'a str,
    folder: &'a str,
    sources: OnceLock<HashSet<String>>,
    real_sources: OnceLock<HashSet<PathBuf>>,
    obstacles: Mutex<Vec<(String, Option<Digest>)>>,
}

impl<'a> Outputs<'a> {
    /// Every source must have been looked at through `files` before anything is written.
    pub fn new(files: &'a Files, state: &'a State, manifest: &'a str, folder: &'a str) -> Self {
        Self {
            files,
            state,
            manifest,
            folder,
            sources: OnceLock::new(),
            real_sources: OnceLock::new(),
            obstacles: Mutex::default(),
        }
    }

    /// A target's folder, relative to the manifest.
    pub fn path_of(&self, target: &str) -> String {
        join(self.folder, target)
    }

    pub fn open(&'a self, target: &str) -> Result<TargetFolder<'a>> {
        self.open_path(self.path_of(target))
    }

    fn open_path(&'a self, path: String) -> Result<TargetFolder<'a>> {
        let header = self.header(&path);
        TargetFolder::open(self, path, header)
    }

    /// The folders that this manifest wrote for targets other than `current`, or under an earlier `output`.
    pub fn abandoned(&'a self, current: &[String]) -> Vec<TargetFolder<'a>> {
        let current: Vec<_> = current.iter().map(|target| self.path_of(target)).collect();
        let copies: HashSet<_> = current.iter().map(|path| self.copy_name(path)).collect();
        let other_copies = self.state.names(&self.copy_prefix()).into_iter();
        let other_copies = other_copies.filter(|name| !copies.contains(name));
        let remembered: BTreeSet<_> = other_copies
            .filter_map(|name| Some(self.read_copy(&name)?.0))
            .collect();

        let listing = fs::read_dir(self.place(self.folder))
            .into_iter()
            .flatten()
            .flatten();
        let listed = listing.filter_map(|entry| Some(self.path_of(entry.file_name().to_str()?)));
        let recorded = listed
            .filter(|path| !current.contains(path) && self.place(path).join(RECORD_NAME).is_file());

        let candidates: BTreeSet<_> = recorded.chain(remembered.iter().cloned()).collect();
        let real = |path: &String| self.place(path).canonicalize().ok();
        let is_current = |path: &String| {
            real(path).is_some_and(|place| {
                current
                    .iter()
                    .any(|other| real(other).as_ref() == Some(&place))
            })
        };
        let folders = candidates.into_iter().filter(|path| !is_current(path));
        let folders = folders.filter_map(|path| self.open_path(path).ok());
        // A copy of one of our folders, or another manifest's folder, has another header.
        let is_ours = |folder: &TargetFolder| match &folder.found_header {
            Some(found) => {
                *found == self.header(&folder.path)
                    && (found.manifest.is_some() || remembered.contains(&folder.path))
            }
            None => remembered.contains(&folder.path),
        };
        folders.filter(is_ours).collect()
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
            .get_or_init(|| self.files.sources().into_iter().collect())
            .contains(path)
    }

    /// Whether an input leads to `path` by a link or another spelling.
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

    fn header(&self, path: &str) -> Header {
        let is_below = Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        Header {
            version: record::VERSION,
            target: path.rsplit('/').next().unwrap_or_default().to_owned(),
            manifest: is_below.then(|| "../".repeat(path.split('/').count()) + self.manifest),
        }
    }

    /// The state's copy of a folder's record. It finds our files after the record is lost or `output` changes.
    pub(super) fn copy_of_record(&self, path: &str) -> Option<Vec<u8>> {
        Some(self.read_copy(&self.copy_name(path))?.1)
    }

    pub(super) fn keep_copy_of_record(&self, path: &str, text: Option<&str>) {
        match text {
            Some(text) => self
                .state
                .save(&self.copy_name(path), format!("{path}\0{text}").into()),
            None => self.state.forget(&self.copy_name(path)),
        }
    }

    fn read_copy(&self, name: &str) -> Option<(String, Vec<u8>)> {
        let bytes = self.state.load(name)?;
        let end = bytes.iter().position(|&byte| byte == 0)?;
        Some((
            str::from_utf8(&bytes[..end]).ok()?.to_owned(),
            bytes[end + 1..].into(),
        ))
    }

    /// A project that was copied elsewhere with its state must not clean up after the original.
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

pub(super) fn join(folder: &str, name: &str) -> String {
    match folder {
        "" | "." => name.to_owned(),
        _ => format!("{}/{name}", folder.trim_end_matches('/')),
    }
}
