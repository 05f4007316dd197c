//! The compose, encode and describe stages: drawn frames into named bytes.

pub mod encode;
mod exporter;
pub mod model;
pub mod sprites;
mod unity;

pub use exporter::{Encoded, Encoder, Export, Exporter, OutputFile, PageCopy};
pub use unity::merge_meta;
