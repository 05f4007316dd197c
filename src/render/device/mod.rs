//! The graphics device: its textures, its shaders and its errors.

pub mod adapter;
pub mod batch;
pub mod bindings;
pub mod breadcrumbs;
pub mod gpu;
pub mod inlining;
pub mod layouts;
pub mod loop_guard;
pub mod pipelines;
pub mod program;
pub mod render_targets;
pub mod spares;
pub mod texture;
pub mod threads;
pub mod transfer;
