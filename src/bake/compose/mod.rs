//! The compose stage: drawings into the pages and data of a target.

pub mod atlas;
pub mod bundle;
pub mod per_input;
pub mod product;
pub mod shared_set;
