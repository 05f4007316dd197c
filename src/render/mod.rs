//! The draw stage, and the only module that touches a device.
//!
//! Each kind of job has a file: `pictures`, `view` and `texture`. Image effects run in `image_chain`, and surface
//! effects in the mesh's own fragment shader, which `surface` builds.

mod adapter;
mod batch;
mod bindings;
mod conservative;
mod curvature;
mod dilation;
mod environment;
mod frame_input;
mod gpu;
mod heights;
mod image_chain;
mod image_step;
mod jobs;
mod layouts;
mod lookups;
mod loop_guard;
mod materials;
mod meshes;
mod pending;
mod pictures;
mod pipelines;
mod program;
mod ranks;
mod rasterizer;
mod receipts;
mod renderer;
mod scene_info;
mod self_test;
mod shadows;
mod sky;
mod surface;
mod surroundings;
mod sweep;
mod texture;
mod transfer;
mod view;
mod view_planes;
mod viewports;

pub use adapter::adapters;
pub use environment::Environment;
pub use jobs::{LoadedRecipe, PictureJob, TextureJob, ViewJob};
pub use pending::PendingFrames;
pub use renderer::Renderer;
