//! Pure geometry: posing, framing, tangents and UV layouts.

mod caps;
mod cell;
mod fitness;
mod framing;
mod grouping;
mod layout;
mod material_groups;
mod modules;
mod motion;
mod planes;
mod playback;
mod pose;
mod projection;
mod repaint;
mod seams;
mod shots;
mod sides;
mod sizing;
mod steady;
mod texture_set;
mod unwrap;

pub use caps::{Bed, SurfacePoint};
pub use cell::Cell;
pub use layout::{layout, surface_area};
pub use planes::{describes, planes_to_draw};
pub use pose::{carry_normal, carry_tangent, handedness, wound};
pub use seams::Seams;
pub use shots::{Caps, Shot, ShotList};
pub use sizing::{DEFAULT_DENSITY, LayoutRequest, USUAL_COVER};
pub use texture_set::{BakeVertex, Layout, MappedPart, Mapping, Piece, SplitMesh, TextureSet};
