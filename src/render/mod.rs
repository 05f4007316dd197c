//! The draw stage, and the only module that touches a device.
//!
//! A *step* is one effect of a recipe, and a *pass* one draw of a step. A *moment* is an index into a job's times. The
//! *prelude* is the WGSL in `shader/prelude`, which every effect may call.

mod device;
mod image;
mod jobs;
mod mesh;
mod recipe;
mod renderer;

pub use device::adapter::adapters;
pub use device::threads::with_helpers;
pub use image::pictures::prepare as prepare_picture;
pub use image::test_card::Ends;
pub use jobs::{PictureJob, TextureJob, ViewJob};
pub use mesh::environment::Environment;
pub use mesh::skipped_steps::SkippedSteps;
pub use mesh::view_planes::prepare_views;
pub use recipe::LoadedRecipe;
pub use renderer::{CPU, Renderer, is_cpu, may_have_gpu, on_cpu, test_cpu};
