//! A picture's import settings and sprites, as a new Unity `.meta`. [`crate::sidecar`] merges that with the file on disk.

use std::fmt::Write;

use crate::export::OutputFile;
use crate::files::Digest;
use crate::pixels::{Content, Filter};
use crate::sidecar::unity::scalar;

pub struct Import<'a> {
    pub size: [u32; 2],
    pub content: Content,
    pub filter: Filter,
    pub has_mips: bool,
    pub repeats: bool,
    /// The resolution, which a sprite's size in the world must not follow.
    pub scale: f32,
    pub sprites: Vec<Sprite<'a>>,
    /// Whether Unity must not compress it.
    pub is_exact: bool,
    /// The sprites' companion pages: each one's name in a shader, and its file.
    pub secondary: Vec<(&'static str, String)>,
}

pub struct Sprite<'a> {
    pub name: &'a str,
    /// x, y, width and height.
    pub rect: [u32; 4],
    pub pivot: [f64; 2],
    /// Left, bottom, right and top.
    pub border: [u32; 4],
}

impl Default for Import<'_> {
    fn default() -> Self {
        Self {
            size: [1, 1],
            content: Content::Color,
            filter: Filter::Smooth,
            has_mips: false,
            repeats: true,
            scale: 1.0,
            sprites: Vec::new(),
            is_exact: false,
            secondary: Vec::new(),
        }
    }
}

/// It only tells the pictures of one input or atlas apart. Each is replaced by a lasting GUID when the file is written.
fn provisional_guid(picture: &str) -> String {
    Digest::of(picture).to_string()[..32].into()
}

/// Scenes refer to it, so it comes from the name alone. It is never 0, and never one of the small numbers that Unity keeps for itself.
fn internal_id(name: &str) -> i64 {
    let bytes = *Digest::of(name)
        .0
        .first_chunk()
        .expect("a digest is longer");
    i64::from_le_bytes(bytes) & i64::MAX | 1 << 62
}

pub fn meta(picture: &str, import: &Import) -> OutputFile {
    let is_color = import.content == Content::Color;
    let has_sprites = !import.sprites.is_empty();
    let texture_type = match import.content {
        _ if has_sprites => 8,
        Content::Normal => 1,
        _ => 0,
    };
    let (mut table, mut sprites, mut names) = (String::new(), String::new(), String::new());
    for sprite in &import.sprites {
        let (name, id) = (scalar(sprite.name), internal_id(sprite.name));
        let _ = write!(table, "\n  - first:\n      213: {id}\n    second: {name}");
        let _ = write!(names, "\n      {name}: {id}");
        sprites += &sprite_text(sprite, id);
    }
    let or_empty = |text: String, empty: &str| if text.is_empty() { empty.into() } else { text };
    let secondary = import.secondary.iter().map(|(name, map)| {
        format!(
            "\n    - texture: {{fileID: 2800000, guid: {}, type: 3}}\n      name: {name}",
            provisional_guid(map)
        )
    });
    let secondary = or_empty(secondary.collect(), " []");
    let text = format!(
        "\
fileFormatVersion: 2
guid: {guid}
TextureImporter:
  internalIDToNameTable:{table}
  externalObjects: {{}}
  serializedVersion: 12
  mipmaps:
    mipMapMode: 0
    enableMipMap: {mips}
    sRGBTexture: {color}
  isReadable: 0
  maxTextureSize: {side}
  textureSettings:
    serializedVersion: 2
    filterMode: {smooth}
    aniso: 1
    mipBias: 0
    wrapU: {clamps}
    wrapV: {clamps}
    wrapW: {clamps}
  nPOTScale: 0
  spriteMode: {mode}
  spriteExtrude: 1
  spriteMeshType: 0
  alignment: 0
  spritePivot: {{x: 0.5, y: 0.5}}
  spritePixelsToUnits: {pixels_per_unit}
  spriteBorder: {{x: 0, y: 0, z: 0, w: 0}}
  alphaUsage: 1
  alphaIsTransparency: {color}
  textureType: {texture_type}
  textureShape: 1
  platformSettings:
  - serializedVersion: 3
    buildTarget: DefaultTexturePlatform
    maxTextureSize: {side}
    resizeAlgorithm: 0
    textureFormat: -1
    textureCompression: {compresses}
    compressionQuality: 50
    overridden: 0
  spriteSheet:
    serializedVersion: 2
    sprites:{sprites}
    outline: []
    physicsShape: []
    bones: []
    secondaryTextures:{secondary}
    nameFileIdTable:{names}
  userData:
  assetBundleName:
  assetBundleVariant:
",
        guid = provisional_guid(picture),
        table = or_empty(table, " []"),
        sprites = or_empty(sprites, " []"),
        names = or_empty(names, " {}"),
        mips = u8::from(import.has_mips),
        color = u8::from(is_color),
        side = import.size[0]
            .max(import.size[1])
            .next_power_of_two()
            .max(2048),
        smooth = u8::from(import.filter == Filter::Smooth),
        compresses = u8::from(import.filter == Filter::Smooth && !import.is_exact),
        clamps = u8::from(!import.repeats),
        mode = 2 * u8::from(has_sprites),
        pixels_per_unit = 100.0 * import.scale,
    );
    OutputFile::new(format!("{picture}.meta"), text)
}

fn sprite_text(sprite: &Sprite, id: i64) -> String {
    let Sprite {
        rect: [x, y, width, height],
        pivot: [pivot_x, pivot_y],
        border: [left, bottom, right, top],
        ..
    } = sprite;
    let reversed: String = format!("{id:016x}").chars().rev().collect();
    format!(
        "
    - serializedVersion: 2
      name: {}
      rect:
        serializedVersion: 2
        x: {x}
        y: {y}
        width: {width}
        height: {height}
      alignment: 9
      pivot: {{x: {pivot_x}, y: {pivot_y}}}
      border: {{x: {left}, y: {bottom}, z: {right}, w: {top}}}
      outline: []
      physicsShape: []
      tessellationDetail: 0
      bones: []
      spriteID: {reversed}0800000000000000
      internalID: {id}",
        scalar(sprite.name)
    )
}
