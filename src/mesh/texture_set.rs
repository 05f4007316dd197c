//! A UV layout as plain data.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::overlay::Overlay;
use super::pose::Placement;
use super::repaint::Swatches;
use crate::diagnostic::Result;
use crate::files::Digest;
use crate::scene::{Addition, Filters, MapRef, Material, Part, Primitive, Wrap};

/// Gives the bytes stored under a key, or makes them with the function and stores them.
/// The key is a hash in hexadecimal of all that the bytes depend on, except the version of fxbake.
pub type Memoize<'a> = &'a dyn Fn(&str, &dyn Fn() -> Result<Vec<u8>>) -> Result<Vec<u8>>;

/// Where each triangle of a model at rest lies in the baked textures.
pub struct Layout {
    pub sets: Vec<TextureSet>,
    /// For the vertex colours of repainted materials. They are drawn after `sets`.
    pub swatches: Option<Swatches>,
    /// Which UVs are used and why, for people: "unwrapped, because 74% of ...".
    pub note: String,
    /// The geometry to write. Anything not listed here, such as lines or another scene, is written unchanged.
    pub pieces: Vec<Piece>,
    /// Whether a piece stands for every copy of its primitive, and not for its own placement alone.
    pub copies_share: bool,
    /// Whether every material has tangents, for a normal map that the recipe makes.
    pub bends_normals: bool,
    /// Geometry to write beside the model's own. It takes none of the maps.
    pub additions: Arc<[Addition]>,
    /// The layout of the runtime map, if the recipe has runtime effects. It lays out `Scene::with_added_nodes`, in one set.
    pub runtime: Option<Arc<Layout>>,
    /// Snow that lies over the model's own materials. Its probes are drawn last.
    pub overlay: Option<Overlay>,
}

pub struct Piece {
    pub placement: Placement,
    /// An index into [`Layout::sets`].
    pub set: usize,
    pub cut: SplitMesh,
}

/// A primitive's triangles, with vertices doubled along new seams.
pub struct SplitMesh {
    /// Which of the primitive's vertices each one is a copy of.
    pub origins: Vec<u32>,
    pub indices: Vec<u32>,
    /// Empty when the primitive's own UVs are kept.
    pub uvs: Vec<[f32; 2]>,
    /// In the mesh's own space. Empty when the primitive's own tangents serve.
    pub tangents: Vec<[f32; 4]>,
}

impl SplitMesh {
    /// A primitive with no new seam.
    pub fn whole(primitive: &Primitive) -> Self {
        Self {
            origins: (0..primitive.vertices.len() as u32).collect(),
            indices: primitive.indices.clone(),
            uvs: Vec::new(),
            tangents: Vec::new(),
        }
    }
}

/// How the baked pictures of a set lie on its triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    /// In new UVs.
    Unwrapped,
    /// In the UVs of each material's main map, or in its first UV set if it had no map.
    Kept { wrap: [Wrap; 2], has_own_size: bool },
    /// Each texture keeps the mapping of the one that it replaces. Vertex colours are not baked in.
    Repainted,
}

impl Mapping {
    /// How a material is to sample the baked picture that replaces its map `own`.
    pub fn sampling(self, material: &Material, own: Option<&MapRef>) -> ([Wrap; 2], Filters) {
        let main = material.maps().next();
        let filters = |keeps: bool| {
            let kept = main.filter(|_| keeps || material.shows_squares);
            kept.map(|main| main.filters).unwrap_or_default()
        };
        match (self, own.or(main)) {
            (Self::Unwrapped, _) => ([Wrap::Clamp; 2], filters(false)),
            (Self::Kept { wrap, has_own_size }, _) => (wrap, filters(has_own_size)),
            (Self::Repainted, Some(map)) => (map.wrap, map.filters),
            (Self::Repainted, None) => ([Wrap::Repeat; 2], Filters::default()),
        }
    }
}

/// Triangles that share one picture of each map.
pub struct TextureSet {
    /// Its first material's name, made unique and fit for a file.
    pub name: String,
    pub size: [u32; 2],
    pub mapping: Mapping,
    pub parts: Vec<MappedPart>,
}

impl TextureSet {
    pub fn texels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }
}

pub struct MappedPart {
    pub part: Part,
    /// One for each of the part's vertices.
    pub places: Vec<BakeVertex>,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct BakeVertex {
    /// From 0 to 1 over the baked picture, from its top left.
    pub uv: [f32; 2],
    /// The world-space tangent in which the baked normal map is expressed.
    pub tangent: [f32; 4],
}

impl Layout {
    /// A layout with no maps: the model is written with its original materials, UVs and textures.
    pub fn untouched() -> Self {
        Self {
            sets: Vec::new(),
            swatches: None,
            note: "kept its own materials".into(),
            pieces: Vec::new(),
            copies_share: true,
            bends_normals: false,
            additions: Arc::default(),
            runtime: None,
            overlay: None,
        }
    }

    /// The sets that are drawn, one frame each. An overlay's probes are not included.
    pub fn drawn_sets(&self) -> impl Iterator<Item = &TextureSet> {
        let swatches = self.swatches.iter().map(|swatches| &swatches.set);
        self.sets.iter().chain(swatches)
    }

    /// A hash of the UVs and tangents. Maps baked for one layout fit any other with the same digest.
    pub fn digest(&self) -> Digest {
        let probes = self.overlay.iter().map(|overlay| &overlay.probes);
        let runtime = self.runtime.iter().flat_map(|runtime| &runtime.sets);
        let parts = self
            .drawn_sets()
            .chain(probes)
            .chain(runtime)
            .flat_map(|set| &set.parts);
        Digest::of_parts(parts.map(|mapped| bytemuck::cast_slice::<_, u8>(&mapped.places)))
    }
}
