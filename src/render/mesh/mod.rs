//! Models, through a camera and in UV space.
//!
//! | Files | Job |
//! | --- | --- |
//! | `view`, `uv_bake` | The two kinds of job: a model through a camera, and a model's maps |
//! | `surface`, `materials`, `meshes`, `rasterizer` | A mesh, with surface effects in its fragment shader |
//! | `shadows`, `environment`, `surroundings` | What light and surface effects know of the rest of the model |

pub mod conservative;
pub mod curvature;
pub mod environment;
pub mod materials;
pub mod meshes;
pub mod plane_chain;
pub mod projection;
pub mod rasterizer;
pub mod scene_info;
pub mod shadows;
pub mod skipped_steps;
mod surface;
pub mod surroundings;
pub mod uv_bake;
pub mod view;
pub mod view_batches;
mod view_effects;
pub mod view_planes;
pub mod viewports;
pub mod visibility_maps;
