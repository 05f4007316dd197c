//! `pipeline.toml` into a checked [`Manifest`], with every error reported at its line.

use crate::diagnostic::Diagnostic;
use crate::files::Files;

pub struct Manifest {
    /// The output folder, relative to the manifest.
    pub output: String,
    /// The team's shared cache.
    pub cache: Option<String>,
}

impl Manifest {
    /// Reads the manifest called `name` in the project's root, and the shaders that it names.
    pub fn load(_files: &Files, _name: &str) -> Result<Self, Vec<Diagnostic>> {
        todo!()
    }
}
