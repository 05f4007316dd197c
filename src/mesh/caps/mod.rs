//! Snow as geometry.
//!
//! | Files | Job |
//! | --- | --- |
//! | `bed` | Collects a scene's triangles in the rest pose, and binds the caps to its nodes, skins and morph targets |
//! | `build` | Runs the stages below in order, on plain triangles |
//! | `terrain`, `bvh`, `samples` | Cast rays to find the points that face the sky, and link neighbouring points |
//! | `cover`, `balls`, `noise` | Choose the points that have snow, and shape it as a ball on each |
//! | `field`, `smooth`, `trim`, `holes`, `simplify`, `sheet` | Mesh the balls, cut away what is inside the model, and simplify |
//! | `joins`, `icicles` | Cut the snow square at the ends of modules, and hang icicles from its lip |
//!
//! The result is the same on every machine: the stages use no maths function that differs between processors, and no sum
//! whose order depends on the threads.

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
