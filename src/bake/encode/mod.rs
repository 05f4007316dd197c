//! The encode stage as a build runs it: behind the caches, and beside a watcher.

pub mod background;
pub mod encoder;
pub mod preview_format;
