//! Unity's `.meta` files, which we share with Unity and its users.

mod merge;
mod meta;
mod yaml;

pub use merge::merge_meta;
pub use meta::{Import, Sprite, meta};
