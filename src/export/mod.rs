//! Baked frames and maps into named bytes.

pub mod encode;
pub mod model;
pub mod png;
pub mod sprites;

/// One output, named relative to its target's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputFile {
    pub name: String,
    pub bytes: Vec<u8>,
}
