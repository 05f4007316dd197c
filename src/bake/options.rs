//! What a caller can ask of a build.

use std::path::PathBuf;

/// What to build, and how. Start from [`Options::new`] and set the fields that differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The path of `pipeline.toml`.
    pub manifest: PathBuf,
    /// The targets to build. With none, all are built, and the outputs of removed targets are removed.
    pub targets: Vec<String>,
    /// Bakes every input again, whatever is cached.
    pub force: bool,
    /// Part of the name of the adapter to use, in place of the best one. It then draws image effects too, even if it is
    /// a software adapter. `cpu` runs image effects on the processor, whatever else the machine has.
    pub adapter: Option<String>,
    /// A team's shared cache, in place of the manifest's: a folder or a URL. An empty one turns it off.
    pub cache: Option<String>,
    /// Takes results from the shared cache, but adds none.
    pub cache_read_only: bool,
    /// The most bytes that the local cache may hold after a build.
    pub cache_size: u64,
    /// A folder that takes both the outputs and the disposable state, such as a build script's `OUT_DIR`.
    /// Nothing is then written beside the manifest.
    pub out_dir: Option<PathBuf>,
}

impl Options {
    const DEFAULT_CACHE_SIZE: u64 = 2 << 30;

    /// Builds every target of the manifest at this path.
    pub fn new(manifest: impl Into<PathBuf>) -> Self {
        Self {
            manifest: manifest.into(),
            targets: Vec::new(),
            force: false,
            adapter: None,
            cache: None,
            cache_read_only: false,
            cache_size: Self::DEFAULT_CACHE_SIZE,
            out_dir: None,
        }
    }
}
