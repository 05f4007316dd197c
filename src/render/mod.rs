//! The draw stage, and the only module that touches a device.
//!
//! | Files | Job |
//! | --- | --- |
//! | `pictures`, `view`, `uv_bake` | The three kinds of job: pictures, a model through a camera, and a model's maps |
//! | `image_chain`, `image_step`, `cpu_chain` | Image effects, over batches of frames |
//! | `surface`, `materials`, `meshes`, `rasterizer` | A mesh, with surface effects in its fragment shader |
//! | `shadows`, `environment`, `surroundings` | What light and surface effects know of the rest of the model |
//! | `gpu`, `batch`, `program`, `pipelines` and the rest | The device, its textures and its shaders |
//!
//! A *step* is one effect of a recipe, and a *pass* one draw of a step. A *moment* is an index into a job's times. A
//! frame's *auxiliary* image is its normal map or G-buffer. The *prelude* is the WGSL in `shader/prelude`, which
//! every effect may call.
//!
//! A *pattern* is an effect's threshold map. It is read back and histogram-equalised on the CPU, and a pixel's *rank* is its
//! value in the cumulative histogram. An animation uses the histogram of the frame that has the most visible pixels.

mod adapter;
mod batch;
mod bindings;
mod breadcrumbs;
mod conservative;
mod cpu_chain;
mod curvature;
mod dilation;
mod environment;
mod frame_input;
mod gpu;
mod heights;
mod image_chain;
mod image_step;
mod inlining;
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
mod projection;
mod ranks;
mod rasterizer;
mod render_targets;
mod renderer;
mod scene_info;
mod self_test;
mod shadows;
mod surface;
mod surroundings;
mod texture;
mod transfer;
mod uv_bake;
mod view;
mod view_batches;
mod view_planes;
mod viewports;
mod visibility_maps;

pub use adapter::adapters;
pub use environment::Environment;
pub use jobs::{LoadedRecipe, PictureJob, TextureJob, ViewJob};
pub use pending::PendingFrames;
pub use renderer::Renderer;
pub use view_planes::prepare_views;
