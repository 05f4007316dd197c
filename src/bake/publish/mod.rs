//! The last stage: a target's files and its record are written to its folder.

pub mod budget;
pub mod target;
pub mod target_build;
