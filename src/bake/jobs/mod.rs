//! The import and prepare stages: an input's files into jobs for the device.

mod job;
mod limits;
mod load;
mod picture;
mod texture;
mod tileset;
mod timing;
mod view;

pub use job::Job;
pub use limits::is_within_limits;
pub use load::{Drawn, Loaded, load};
