//! Bytes into frames or scenes. No library's own types leave this module.

pub mod model;
pub mod picture;
