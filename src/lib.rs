//! Bakes outlined sprite atlases, snowy meshes and dissolve flipbooks from a `pipeline.toml`.
//!
//! ```no_run
//! let report = fxbake::build(fxbake::Options::new("pipeline.toml"));
//! for error in report.errors() {
//!     eprintln!("{}", error.render(false));
//! }
//! assert!(report.is_ok());
//! ```

#![warn(missing_docs)]

// In the order that data flows: a module imports only from the groups above its own.
mod diagnostic;
mod disjoint_sets;
mod keyframe;

mod limits;
mod pixels;
#[cfg(test)]
mod random;

mod files;
mod scene;
mod settings;

mod listing;

mod shader;
mod sidecar;

mod dataflow;
mod effects;

mod manifest;

mod cache;

mod plan;

mod import;
mod mesh;
mod pack;

mod graph;

mod cpu;

mod export;
mod render;

mod bake;

mod watch;

mod preview;

#[cfg(fuzzing)]
#[path = "../tools/fuzz/targets.rs"]
mod fuzz;

#[doc(hidden)]
pub mod cli;

pub use bake::{Options, Report};
pub use diagnostic::Diagnostic;

/// Bakes what is out of date, as `fxbake build` does. It prints nothing: see [`Report::errors`].
///
/// It blocks, and does its work on rayon's global pool, so call it from a thread that is not one of that pool's.
pub fn build(options: Options) -> Report {
    bake::Baker::new(options).build(&|_| ())
}
