//! What each engine loads, and what it needs of a file.

use serde::{Deserialize, Serialize};

use super::formats::Format;
use super::images::Codec::{self, Astc, Basis, Bc7, Jpeg, Png, Webp};
use super::images::Container::{self, Dds, Ktx, Ktx2};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Pixi,
    Phaser,
    Phaser4,
    Godot,
    Unity,
    Unreal,
    Three,
    Bevy,
    Libgdx,
    Love,
}

pub struct EngineTraits {
    pub name: &'static str,
    /// The default `formats`.
    pub formats: &'static [Format],
    /// The picture formats that it decodes on loading.
    pub decodes: &'static [Codec],
    /// The block formats that it loads, each in this container.
    pub blocks: &'static [(Codec, Container)],
    /// Whether colour in blocks is tagged sRGB. An engine that blends in sRGB would draw that too dark.
    pub tags_srgb: bool,
    /// Whether colour in blocks is multiplied by alpha. The engine does that itself for other pictures.
    pub premultiplies: bool,
    /// Whether it filters a WebP with straight alpha, so that the colour beside the art shows.
    pub filters_hidden_color: bool,
    /// Whether the rows of blocks run from the bottom up.
    pub flips: bool,
    /// Whether it refuses BC7 and Basis pictures whose sides are not multiples of 4, as WebGL and WebGPU do.
    pub needs_whole_blocks: bool,
    /// Whether a page with mip levels must have sides that are powers of two.
    pub mips_need_power_of_two: bool,
    /// Whether it wants metal in red, occlusion in green and smoothness in alpha, in place of glTF's packing.
    pub packs_smoothness: bool,
    /// Whether green in its normal maps points down.
    pub normals_point_down: bool,
}

/// What is written when no engine is named.
pub const ANY: EngineTraits = EngineTraits {
    name: "",
    formats: &[Format::Json],
    decodes: &[Png, Webp, Jpeg],
    blocks: &[(Bc7, Dds), (Astc, Ktx2), (Basis, Ktx2)],
    tags_srgb: true,
    premultiplies: false,
    filters_hidden_color: false,
    flips: false,
    needs_whole_blocks: false,
    mips_need_power_of_two: false,
    packs_smoothness: false,
    normals_point_down: false,
};

/// What a `.glb` holds, whichever engine loads it.
pub const GLTF: EngineTraits = EngineTraits {
    filters_hidden_color: true,
    needs_whole_blocks: true,
    ..ANY
};

const PHASER: EngineTraits = EngineTraits {
    name: "phaser",
    formats: &[Format::Phaser],
    blocks: &[(Bc7, Ktx), (Astc, Ktx)],
    tags_srgb: false,
    premultiplies: true,
    needs_whole_blocks: true,
    mips_need_power_of_two: true,
    ..ANY
};

#[rustfmt::skip]
const TABLE: [(Engine, EngineTraits); 10] = [
    (Engine::Pixi, EngineTraits { name: "pixi", needs_whole_blocks: true, blocks: &[(Bc7, Dds), (Astc, Ktx), (Basis, Ktx2)], tags_srgb: false, ..ANY }),
    (Engine::Phaser, PHASER),
    (Engine::Phaser4, EngineTraits { name: "phaser4", flips: true, ..PHASER }),
    (Engine::Godot, EngineTraits { name: "godot", formats: &[Format::Godot], tags_srgb: false, ..ANY }),
    (Engine::Unity, EngineTraits { name: "unity", formats: &[Format::Json, Format::Unity], packs_smoothness: true, decodes: &[Png, Jpeg], blocks: &[], ..ANY }),
    (Engine::Unreal, EngineTraits { name: "unreal", formats: &[Format::Unreal], normals_point_down: true, decodes: &[Png, Jpeg], blocks: &[], ..ANY }),
    (Engine::Three, EngineTraits { name: "three", filters_hidden_color: true, needs_whole_blocks: true, blocks: &[(Bc7, Ktx2), (Astc, Ktx2), (Basis, Ktx2)], ..ANY }),
    (Engine::Bevy, EngineTraits { name: "bevy", filters_hidden_color: true, needs_whole_blocks: true, blocks: &[(Bc7, Ktx2), (Astc, Ktx2), (Basis, Ktx2)], ..ANY }),
    (Engine::Libgdx, EngineTraits { name: "libgdx", formats: &[Format::Libgdx], decodes: &[Png, Jpeg], blocks: &[], ..ANY }),
    (Engine::Love, EngineTraits { name: "love", decodes: &[Png, Jpeg], blocks: &[(Bc7, Dds), (Astc, Ktx)], tags_srgb: false, ..ANY }),
];

impl Engine {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|(engine, _)| *engine)
    }

    pub fn traits(self) -> &'static EngineTraits {
        let row = TABLE.iter().find(|(engine, _)| *engine == self);
        &row.expect("every engine has a row").1
    }
}

impl EngineTraits {
    /// Whether every picture needs Unity's import settings beside it.
    pub fn reads_meta(&self) -> bool {
        self.formats.contains(&Format::Unity)
    }

    pub fn codecs(&self) -> impl Iterator<Item = Codec> {
        let blocks = self.blocks.iter().map(|(codec, _)| codec);
        self.decodes.iter().chain(blocks).copied()
    }

    pub fn container(&self, codec: Codec) -> Option<Container> {
        let row = self.blocks.iter().find(|(known, _)| *known == codec);
        row.map(|(_, container)| *container)
    }
}
