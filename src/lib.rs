//! Bakes outlined sprite atlases, snowy meshes and dissolve flipbooks from a `pipeline.toml`.

// In the order that data flows: a module imports only from the groups above its own.
mod diagnostic;
mod limits;

mod files;
mod keyframe;
mod pixels;

mod scene;
mod settings;
mod shader;

mod effects;

mod manifest;

mod plan;

mod cache;
mod import;
mod mesh;
mod pack;

mod export;
mod render;

mod bake;

mod watch;

mod preview;

#[doc(hidden)]
pub mod cli;

pub use diagnostic::Diagnostic;
