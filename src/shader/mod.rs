//! WGSL text into checked modules and parameter lists. Needs no device.

mod param;

pub use param::{Bounds, Kind, Param, Value};
