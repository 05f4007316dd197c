//! The import and draw stages: an input's files into jobs, and jobs into drawings.

pub mod device;
pub mod drawing;
pub mod pipeline;

mod cap_weights;
mod caps;
mod cycle;
mod job;
mod limits;
mod load;
mod masks;
mod picture;
mod recipes;
mod retries;
mod runtime_map;
mod sprite;
mod texture;
mod tileset;
mod timing;
mod view;

pub use job::Job;
pub use limits::is_within_limits;
pub use load::{Drawn, Loaded, load};
