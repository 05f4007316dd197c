//! What the compose, encode and describe stages do to frames. Nothing here knows of caches or of the disk.

mod composed;
mod editors;
pub mod encode;
mod exporter;
pub mod index;
pub mod model;
pub mod runtime;
pub mod sprites;
mod unity;

pub use composed::{Composed, Container, FileSet, OutputFile, Picture};
pub use exporter::Exporter;
