//! Tests of the real binary, linked as one program.
//!
//! Tests marked `#[ignore]` need the third-party corpus, a browser, an engine or a server.
//! `.ci/run` sets those up and runs them.

mod authoring;
mod building;
mod delivery;
mod effects;
mod importing;
mod models;
mod pictures;
mod runtime;
mod sprites;
mod support;
mod workbench;
