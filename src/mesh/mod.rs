//! Pure geometry: posing, framing, tangents and UV layouts.

mod fitness;
mod framing;
mod grouping;
mod layout;
mod material_groups;
mod motion;
mod playback;
mod pose;
mod projection;
mod shots;
mod sizing;
mod steady;
mod texture_set;
mod unwrap;

pub use layout::{layout, surface_area};
pub use pose::{carry_normal, carry_tangent, handedness, wound};
pub use shots::{Shot, ShotList};
pub use sizing::{DEFAULT_DENSITY, LayoutRequest, USUAL_COVER};
pub use texture_set::{BakeVertex, Layout, MappedPart, Mapping, Piece, SplitMesh, TextureSet};
