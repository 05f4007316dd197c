//! The last stage: a target's files and its record are written to its folder.

pub mod budget;
mod index;
mod joint;
mod memory;
mod target;
mod target_build;

pub use index::Index;
pub use memory::Memory;
pub use target::OpenTarget;
pub use target_build::TargetBuild;
