//! Snow as geometry.
//!
//! | Files | Job |
//! | --- | --- |
//! | `bed` | A scene's triangles at rest, and the way back from the world to its nodes, skins and morph targets |
//! | `build` | The stages below in order, as a function of bare triangles |
//! | `terrain`, `bvh`, `samples` | Casting rays, to find the points that face the sky and how they adjoin |
//! | `cover`, `balls`, `noise` | Which of those points have snow, and its shape there, as a ball on each |
//! | `field`, `smooth`, `trim`, `holes`, `simplify`, `sheet` | One skin over the balls, cut off where it enters the model, within the budget |
//! | `joins`, `icicles` | The square ends of modules, and what hangs from the lip |
//!
//! The stages use no function that differs between processors, and no sum whose order depends on the threads.

mod balls;
mod bed;
mod build;
mod bvh;
mod cover;
mod field;
mod holes;
mod icicles;
mod joins;
mod noise;
mod samples;
mod sheet;
mod simplify;
mod smooth;
mod terrain;
mod trim;

pub use bed::{Bed, SurfacePoint};
