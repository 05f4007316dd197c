//! Pure geometry: posing, framing, tangents and UV layouts.

mod fitness;
mod framing;
mod grouping;
mod layout;
mod motion;
mod names;
mod playback;
mod pose;
mod projection;
mod shoot;
mod surface;
mod unwrap;

use bytemuck::{Pod, Zeroable};
use glam::Mat4;

use crate::diagnostic::Result;
use crate::pixels::Animation;
use crate::scene::{Part, Wrap};
pub use layout::layout;
pub use names::check_patterns;
use playback::Moment;
use pose::Figure;
pub use pose::{Placement, carry_normal, carry_tangent, handedness, wound};
pub use shoot::shoot;

/// Gives the bytes stored under a key, or makes them with the function and stores them.
/// The key is a hash in hexadecimal of all that the bytes depend on, except the version of fxbake.
pub type Remember<'a> = &'a dyn Fn(&str, &dyn Fn() -> Result<Vec<u8>>) -> Result<Vec<u8>>;

/// Where each triangle of a model at rest lies in the baked textures.
pub struct Layout {
    pub sets: Vec<TextureSet>,
    /// Which UVs are used and why, for people: "unwrapped, because 74% of ...".
    pub note: String,
    /// The geometry to write. What is not here, such as lines or another scene, stays as it was.
    pub pieces: Vec<Piece>,
    /// Whether a piece stands for every copy of its primitive, and not for its own placement alone.
    pub copies_share: bool,
}

pub struct Piece {
    pub placement: Placement,
    /// An index into [`Layout::sets`].
    pub set: usize,
    pub cut: Cut,
}

/// A primitive's triangles, with vertices doubled along new seams.
pub struct Cut {
    /// Which of the primitive's vertices each one is a copy of.
    pub origins: Vec<u32>,
    pub indices: Vec<u32>,
    /// Empty when the primitive's own UVs are kept.
    pub uvs: Vec<[f32; 2]>,
    /// In the mesh's own space. Empty when the primitive's own tangents serve.
    pub tangents: Vec<[f32; 4]>,
}

/// How the baked pictures of a set lie on its triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    /// In new UVs.
    Unwrapped,
    /// Just as each material's main map lay, or in its first UV set if it had none.
    Kept { wrap: [Wrap; 2], nearest: bool },
}

/// Triangles that share one picture of each map.
pub struct TextureSet {
    /// Its first material's name, made unique and fit for a file.
    pub name: String,
    pub mapping: Mapping,
    pub parts: Vec<LaidPart>,
}

pub struct LaidPart {
    pub part: Part,
    /// One for each of the part's vertices.
    pub places: Vec<Place>,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Place {
    /// From 0 to 1 over the baked picture, from its top left.
    pub uv: [f32; 2],
    /// The world-space tangent in which the baked normal map is expressed.
    pub tangent: [f32; 4],
}

/// Every frame to take of one model, with one scale and one pivot.
pub struct Shoot {
    pub size: [u32; 2],
    pub pivot: [f32; 2],
    /// In the order of the resulting frames.
    pub shots: Vec<Shot>,
    pub animations: Vec<Animation>,
    /// The least and greatest distance in front of the camera of any vertex in any shot.
    pub depth_range: [f32; 2],
    figure: Figure,
    moments: Vec<Moment>,
}

pub struct Shot {
    /// The frame's name.
    pub name: String,
    pub duration_ms: Option<f32>,
    /// What to give [`Shoot::pose`]. Shots of one pose from several directions share it.
    pub pose: usize,
    /// The flipbook's time from 0 to 1, or `None` in an atlas.
    pub time: Option<f32>,
    /// From the world to the camera, which looks along -z with y up.
    pub view: Mat4,
    /// To clip space: y up, depth from 0 at the near plane to 1.
    pub projection: Mat4,
}
