//! Atlases, flipbooks and engines' formats.

pub mod art;
pub mod atlas;
mod corpus;
mod engines;
mod faults;
mod flipbooks;
mod formats;
mod inputs;
mod normals;
mod packing;
mod sample;
mod timing;
