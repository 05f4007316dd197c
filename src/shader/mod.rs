//! WGSL text into checked modules and parameter lists. Needs no device.

mod declaration;
mod link;
mod names;
mod param;
mod reflect;
mod values;

pub use link::{Linked, link};
pub use names::mentions;
pub use param::{Bounds, Kind, Param, Value};
pub use reflect::{Reach, Reflection, check, reflect};
pub use values::{Swatch, Values};

/// All of the prelude that declarations need.
const TYPES: &str = include_str!("prelude/types.wgsl");
/// What every effect can call. It follows the effect's text, so spans need no mapping.
const PRELUDE: &str = concat!(
    include_str!("prelude/types.wgsl"),
    include_str!("prelude/common.wgsl"),
    include_str!("prelude/image.wgsl"),
    include_str!("prelude/surface.wgsl"),
);
