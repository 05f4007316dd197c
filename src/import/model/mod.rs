//! glTF files into scenes.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::scene::Scene;

/// Reads a side file, given its path relative to the manifest.
pub type ReadSideFile<'a> = &'a (dyn Fn(&str) -> Result<Arc<[u8]>> + Sync);

/// The side files that a model names, relative to the manifest, without decoding anything.
pub fn side_files(_path: &str, _bytes: &[u8]) -> Result<Vec<String>> {
    todo!()
}

pub fn scene(_path: &str, _bytes: &[u8], _read: ReadSideFile) -> Result<Scene> {
    todo!()
}
