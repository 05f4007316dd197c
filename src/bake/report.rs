//! The events that a build sends while it runs, and the report that it returns.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::cache::{Output, RecordEntry, Size};
use crate::diagnostic::Diagnostic;
use crate::files::Digest;
use crate::manifest::Manifest;
use crate::plan::{Plan, Target};

/// Called from any thread.
pub type OnEvent<'a> = &'a (dyn Fn(Event) + Sync);

/// The stages that a result goes through after its files are read, in order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Stage {
    Draw,
    Compose,
    Encode,
    Describe,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Draw => "draw",
            Self::Compose => "compose",
            Self::Encode => "encode",
            Self::Describe => "describe",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Another build holds the lock.
    Waiting,
    Started,
    /// This many inputs are in no cache.
    Baking {
        inputs: usize,
    },
    /// A newly opened device is put to use.
    Adapter {
        name: &'a str,
    },
    Baked {
        target: &'a str,
        input: &'a str,
        path: &'a str,
        /// The first stage that had to run.
        stage: Stage,
        /// Why no earlier result would do.
        reason: &'a str,
        /// What the baker decided, such as to unwrap a mesh.
        note: Option<&'a str>,
    },
    /// Output files were made again from existing drawings, with nothing drawn.
    Exported {
        target: &'a str,
        /// `None` for an atlas's pages.
        input: Option<&'a str>,
        /// The first stage that had to run.
        stage: Stage,
        reason: &'a str,
    },
    /// This many pages are left to slow encoders, and a later build will write them.
    Encoding {
        pages: usize,
    },
    Warning(&'a str),
}

/// What one build did.
#[derive(Default)]
pub struct Report {
    /// The inputs that were baked. One that is in several targets counts once for each.
    pub baked: usize,
    /// The inputs that were up to date or came from a cache.
    pub cached: usize,
    /// The inputs that failed. Each keeps its last good output.
    pub failed: usize,
    /// The output files that were written.
    pub written: usize,
    /// The output files that were removed.
    pub removed: usize,
    /// The adapter that was used, if any was needed.
    pub adapter: Option<String>,
    /// How long the build took.
    pub seconds: f64,
    /// Problems that fail nothing.
    pub warnings: Vec<String>,

    /// The manifest's folder.
    pub(crate) root: PathBuf,
    pub(crate) manifest: Option<Arc<Manifest>>,
    /// `None` when the call or the manifest is wrong.
    pub(crate) plan: Option<Arc<Plan>>,
    /// The errors that belong to no one input.
    pub(crate) errors: Vec<Diagnostic>,
    /// The call or the manifest is wrong, so nothing was built.
    pub(crate) rejected: bool,
    /// The system refused to write a file, which it may allow later.
    pub(crate) has_io_error: bool,
    /// A refresh found nothing to do.
    pub(crate) skipped: bool,
    pub(crate) targets: Vec<TargetReport>,
    /// The index's files, relative to the manifest, if it has one. `index.json` comes first.
    pub(crate) index: Vec<(String, Digest)>,
    /// What a check found out of date.
    pub(crate) outdated: Vec<String>,
    /// Every path that was read, listed or found missing, relative to the manifest. They are in no order, and repeat.
    pub(crate) dependencies: Vec<Box<str>>,
    /// The paths and digests of the records, and of foreign files that block outputs. A watcher builds again if one changes.
    pub(crate) guarded: Vec<(String, Option<Digest>)>,
}

pub struct TargetReport {
    pub name: String,
    /// Relative to the manifest.
    pub folder: String,
    pub inputs: Vec<InputReport>,
    /// An atlas's pages or a shared set's maps. All other outputs are listed with their inputs.
    pub outputs: Vec<Output>,
    /// One for each picture format and resolution.
    pub sizes: Vec<Size>,
}

pub struct InputReport {
    pub name: String,
    pub path: String,
    pub state: InputState,
    /// For a failed input, its last good outputs.
    pub outputs: Vec<Output>,
    /// For a failed input, the record entry of its last good outputs.
    pub last_good: Option<Arc<RecordEntry>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InputState {
    Baked,
    Cached,
    Failed(Arc<Diagnostic>),
    /// Out of date, but not to be baked by this run.
    Skipped,
}

impl TargetReport {
    pub(super) fn without_outputs(
        folder: String,
        target: &Target,
        states: impl IntoIterator<Item = InputState>,
    ) -> Self {
        let inputs = target
            .inputs
            .iter()
            .zip(states)
            .map(|(input, state)| InputReport {
                name: input.name.clone(),
                path: input.path.clone(),
                state,
                outputs: Vec::new(),
                last_good: None,
            });
        Self {
            name: target.name.clone(),
            folder,
            inputs: inputs.collect(),
            sizes: Vec::new(),
            outputs: Vec::new(),
        }
    }

    /// Every output's path relative to the manifest.
    pub fn output_paths(&self) -> impl Iterator<Item = (String, &Output)> {
        let outputs = self
            .inputs
            .iter()
            .flat_map(|input| &input.outputs)
            .chain(&self.outputs);
        outputs.map(|output| (format!("{}/{}", self.folder, output.name), output))
    }
}

impl Report {
    /// Whether every input was baked or cached, and every output is in place.
    pub fn is_ok(&self) -> bool {
        self.failed == 0 && self.errors.is_empty() && self.outdated.is_empty()
    }

    /// Every error, in the manifest or in an input.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.errors
            .iter()
            .chain(self.failures().map(|(_, _, error)| error))
    }

    /// The absolute path of every output file.
    pub fn outputs(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self.targets.iter().flat_map(TargetReport::output_paths);
        let index = self.index.iter().map(|(path, _)| path.clone());
        let paths = paths.map(|(path, _)| path).chain(index);
        paths.map(|path| self.root.join(path))
    }

    /// The absolute path of `index.json`, if the build wrote it or found it current.
    pub fn index(&self) -> Option<PathBuf> {
        let (path, _) = self.index.first()?;
        Some(self.root.join(path))
    }

    /// The absolute path of every file and folder that was read, listed or found missing.
    pub fn dependencies(&self) -> impl Iterator<Item = PathBuf> {
        let paths = BTreeSet::from_iter(self.dependencies.iter().map(|path| &**path));
        paths
            .into_iter()
            .map(|path| self.root.join(path).components().collect())
    }

    pub(crate) fn failures(
        &self,
    ) -> impl Iterator<Item = (&TargetReport, &InputReport, &Diagnostic)> {
        self.targets.iter().flat_map(|target| {
            target
                .inputs
                .iter()
                .filter_map(move |input| match &input.state {
                    InputState::Failed(error) => Some((target, input, &**error)),
                    _ => None,
                })
        })
    }

    /// Whether the manifest asks for what cannot work. That may show only while baking, as when `jpeg` meets a picture with alpha.
    pub(crate) fn is_manifest_wrong(&self) -> bool {
        self.rejected
            || self
                .failures()
                .any(|(.., error)| error.key.as_deref() == Some("images"))
    }

    pub(super) fn add(&mut self, target: TargetReport) {
        for input in &target.inputs {
            match input.state {
                InputState::Baked => self.baked += 1,
                InputState::Cached => self.cached += 1,
                InputState::Failed(_) => self.failed += 1,
                InputState::Skipped => {}
            }
        }
        self.targets.push(target);
    }

    /// Adds in the counts of an `earlier` build whose report was never shown.
    pub(crate) fn absorb(&mut self, earlier: &Self) {
        let inputs = earlier.targets.iter().flat_map(|target| {
            let baked = |input: &&InputReport| input.state == InputState::Baked;
            let inputs = target.inputs.iter().filter(baked);
            inputs.map(|input| (&target.name, &input.name))
        });
        let baked: HashSet<_> = inputs.collect();
        for target in &mut self.targets {
            for input in &mut target.inputs {
                if input.state == InputState::Cached && baked.contains(&(&target.name, &input.name))
                {
                    input.state = InputState::Baked;
                    self.cached -= 1;
                    self.baked += 1;
                }
            }
        }
        self.written += earlier.written;
        self.removed += earlier.removed;
        self.seconds += earlier.seconds;
        self.adapter = self.adapter.take().or_else(|| earlier.adapter.clone());
    }

    pub(super) fn reject(&mut self, errors: Vec<Diagnostic>) {
        self.errors = errors;
        self.rejected = true;
    }
}
