//! WGSL text into checked modules and parameter lists. Needs no device.

mod declaration;
pub mod interface;
mod link;
mod names;
mod param;
mod parse;
mod passes;
mod prelude;
mod reflect;
mod usage;
mod values;

pub use link::{Space, link};
pub use names::linked_name;
pub use param::{Bounds, Kind, Param, Value};
pub use passes::Pass;
pub use prelude::WITHOUT_PLANES;
pub use reflect::{Analysis, Reach, Reflection, check, reflect};
pub use usage::Usage;
pub use values::{Lookup, Values};
