//! What each engine loads, and what it needs of a file. The manifest's checks and the writers all follow this one table.

use serde::{Deserialize, Serialize};

use super::formats::Format;
use super::images::Codec::{self, Astc, Basis, Bc7, Jpeg, Png, Webp};
use super::images::Container::{self, Dds, Ktx, Ktx2};
use super::images::ImageFormat;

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
    /// The picture formats that it loads from inside a `.glb`.
    pub in_gltf: &'static [Codec],
    pub astc: AstcSupport,
    pub tags_srgb: SrgbTag,
    /// Whether colour in blocks is multiplied by alpha. The engine does that itself for other pictures.
    pub premultiplies: bool,
    /// The picture formats in which it can draw a page of an atlas with `premultiply`.
    pub draws_premultiplied: &'static [Codec],
    /// Whether it can draw a frame that lies on its side.
    pub draws_turned: bool,
    /// Whether it loads a sprite's normal page in a block format.
    pub loads_normal_blocks: bool,
    /// Whether it keeps Basis with alpha compressed. On a phone Godot takes that for HDR, and draws it too dark if it is tagged as sRGB.
    pub loads_basis_alpha: bool,
    /// Whether it multiplies a block picture's size by the `@2x` in that picture's address, and then fails to upload it.
    pub misreads_scale_in_name: bool,
    /// Whether it chooses among picture formats by the names of data files, such as `heroes.webp.json`.
    pub finds_format_in_name: bool,
    /// Whether it filters a WebP with straight alpha, so that the colour beside the art shows.
    pub filters_hidden_color: bool,
    /// Whether it draws a greyscale file as it draws the same pixels in colour.
    pub draws_grey: bool,
    /// Whether the rows of blocks run from the bottom up.
    pub flips: bool,
    /// Whether it refuses BC7 and Basis pictures whose sides are not multiples of 4, as WebGL and WebGPU do.
    pub needs_whole_blocks: bool,
    /// Whether it compresses a page as it imports it. That needs sides that are multiples of 4, and powers of two with mips.
    pub compresses_pages: bool,
    /// Whether it can make mip levels for a picture that holds none.
    pub makes_mips: bool,
    /// Whether a page with mip levels must have sides that are powers of two.
    pub mips_need_power_of_two: bool,
    /// Whether it wants metal in red, occlusion in green and smoothness in alpha, in place of glTF's packing.
    pub packs_smoothness: bool,
    /// Whether green in its normal maps points down.
    pub normals_point_down: bool,
}

/// The sides of the ASTC blocks that an engine loads.
pub struct AstcSupport {
    pub blocks: &'static [u32],
    pub blocks_with_mips: &'static [u32],
    /// For the side of a block, the number of which a picture's sides must be multiples.
    pub side_unit: fn(u32) -> u32,
}

/// Which block pictures are tagged as sRGB. An engine that blends in sRGB would draw tagged colour too dark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SrgbTag {
    Never,
    Color,
    /// Every ASTC picture, data too, and no other. Godot ignores the tag, but takes ASTC without it for HDR.
    Astc,
}

impl AstcSupport {
    const fn only(blocks: &'static [u32]) -> Self {
        Self {
            blocks,
            blocks_with_mips: blocks,
            side_unit: |_| 1,
        }
    }
}

const EVERY_CODEC: &[Codec] = &[Png, Webp, Jpeg, Bc7, Astc, Basis];
const ALL_IN_KTX2: &[(Codec, Container)] = &[(Bc7, Ktx2), (Astc, Ktx2), (Basis, Ktx2)];

/// What is written when no engine is named.
pub const ANY: EngineTraits = EngineTraits {
    name: "",
    formats: &[Format::Json],
    decodes: &[Png, Webp, Jpeg],
    blocks: &[(Bc7, Dds), (Astc, Ktx2), (Basis, Ktx2)],
    in_gltf: &[Png, Webp, Jpeg, Basis],
    astc: AstcSupport::only(&[4, 5, 6, 8]),
    tags_srgb: SrgbTag::Color,
    premultiplies: false,
    draws_premultiplied: EVERY_CODEC,
    draws_turned: true,
    loads_normal_blocks: true,
    loads_basis_alpha: true,
    misreads_scale_in_name: false,
    finds_format_in_name: false,
    filters_hidden_color: false,
    draws_grey: true,
    flips: false,
    needs_whole_blocks: false,
    compresses_pages: false,
    makes_mips: true,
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

/// An engine that is given only PNG and JPEG.
const PLAIN: EngineTraits = EngineTraits {
    decodes: &[Png, Jpeg],
    blocks: &[],
    in_gltf: &[Png, Jpeg],
    ..ANY
};

const PIXI: EngineTraits = EngineTraits {
    name: "pixi",
    blocks: &[(Bc7, Dds), (Astc, Ktx), (Basis, Ktx2)],
    // Its KTX parser reckons a level's length from sides rounded up to 4, and has no exact figure for blocks of 6.
    astc: AstcSupport {
        blocks: &[4, 5, 8],
        blocks_with_mips: &[4],
        side_unit: |block| match block {
            4 => 1,
            5 => 20,
            _ => block,
        },
    },
    tags_srgb: SrgbTag::Never,
    draws_premultiplied: ANY.decodes,
    misreads_scale_in_name: true,
    finds_format_in_name: true,
    needs_whole_blocks: true,
    ..ANY
};

const PHASER: EngineTraits = EngineTraits {
    name: "phaser",
    formats: &[Format::Phaser],
    blocks: &[(Bc7, Ktx), (Astc, Ktx)],
    tags_srgb: SrgbTag::Never,
    premultiplies: true,
    draws_premultiplied: &[],
    draws_turned: false,
    loads_normal_blocks: false,
    needs_whole_blocks: true,
    mips_need_power_of_two: true,
    ..ANY
};

const THREE: EngineTraits = EngineTraits {
    name: "three",
    blocks: ALL_IN_KTX2,
    astc: AstcSupport::only(&[4, 6]),
    ..GLTF
};

const BEVY: EngineTraits = EngineTraits {
    name: "bevy",
    formats: &[Format::Json, Format::Bevy],
    blocks: ALL_IN_KTX2,
    in_gltf: &[Png, Jpeg],
    astc: AstcSupport {
        side_unit: |block| block,
        ..ANY.astc
    },
    draws_premultiplied: &[],
    draws_turned: false,
    makes_mips: false,
    ..GLTF
};

#[rustfmt::skip]
const TABLE: [(Engine, EngineTraits); 10] = [
    (Engine::Pixi, PIXI),
    (Engine::Phaser, PHASER),
    (Engine::Phaser4, EngineTraits { name: "phaser4", flips: true, ..PHASER }),
    (Engine::Godot, EngineTraits { name: "godot", formats: &[Format::Godot], astc: AstcSupport::only(&[4]), tags_srgb: SrgbTag::Astc, loads_basis_alpha: false, ..ANY }),
    (Engine::Unity, EngineTraits { name: "unity", formats: &[Format::Json, Format::Unity], compresses_pages: true, packs_smoothness: true, ..PLAIN }),
    (Engine::Unreal, EngineTraits { name: "unreal", formats: &[Format::Unreal], normals_point_down: true, draws_grey: false, ..PLAIN }),
    (Engine::Three, THREE),
    (Engine::Bevy, BEVY),
    (Engine::Libgdx, EngineTraits { name: "libgdx", formats: &[Format::Libgdx], draws_grey: false, ..PLAIN }),
    (Engine::Love, EngineTraits { name: "love", blocks: &[(Bc7, Dds), (Astc, Ktx)], tags_srgb: SrgbTag::Never, ..PLAIN }),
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

    /// Whether a picture needs Godot's `.import` to get mip levels, and a resource to get its filter.
    pub fn is_godot(&self) -> bool {
        self.formats.contains(&Format::Godot)
    }

    /// The number of which the sides of an atlas's or a flipbook's page are made multiples, whatever its format.
    pub fn page_unit(&self) -> u32 {
        if self.compresses_pages { 4 } else { 1 }
    }

    /// The number of which a picture's sides must be multiples, in one format.
    pub fn side_unit(&self, image: ImageFormat) -> u32 {
        match (image.codec, image.block_side()) {
            (Astc, Some(block)) => (self.astc.side_unit)(block),
            (_, Some(block)) if self.needs_whole_blocks => block,
            _ => 1,
        }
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
