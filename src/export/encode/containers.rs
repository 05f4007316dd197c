//! The files that hold a block format's levels: DDS, KTX 1 and KTX 2.

use dds::header::{AlphaMode, Dx10Header, DxgiFormat};
use ktx2::dfd::{Basic, Block, DataFormatFlags};
use ktx2::{ColorModel, ColorPrimaries, Format, Index, LevelIndex, SupercompressionScheme};

use super::encoding::Encoding;
use crate::diagnostic::Result;
use crate::pixels::Content;
use crate::settings::{Codec, Container};

/// `levels` start with the largest.
pub fn write(
    size: [u32; 2],
    levels: &[Vec<u8>],
    has_alpha: bool,
    encoding: &Encoding,
) -> Result<Vec<u8>> {
    match encoding.container {
        Some(Container::Dds) => Ok(dds(size, levels, encoding)),
        Some(Container::Ktx) => Ok(ktx(size, levels, encoding)),
        _ => ktx2(size, levels, has_alpha, encoding),
    }
}

/// The blocks of the largest level of a file that [`write`] made, and perhaps more after them.
pub fn first_level<'a>(file: &'a [u8], encoding: &Encoding) -> Option<&'a [u8]> {
    let start = match encoding.container? {
        Container::Dds => 148,
        Container::Ktx => 68,
        Container::Ktx2 => {
            LevelIndex::from_bytes(file.get(ktx2::Header::LENGTH..)?.first_chunk()?).byte_offset
                as usize
        }
    };
    file.get(start..)
}

fn dds([width, height]: [u32; 2], levels: &[Vec<u8>], encoding: &Encoding) -> Vec<u8> {
    let format = if encoding.tags_srgb {
        DxgiFormat::BC7_UNORM_SRGB
    } else {
        DxgiFormat::BC7_UNORM
    };
    let alpha = if encoding.premultiplies {
        AlphaMode::Premultiplied
    } else {
        AlphaMode::Straight
    };
    let header = dds::header::Header::from(
        Dx10Header::new_image(width, height, format).with_alpha_mode(alpha),
    );
    let mut file = Vec::new();
    header
        .with_mipmap_count(levels.len() as u32)
        .write(&mut file)
        .expect("a vector takes any bytes");
    levels.iter().for_each(|level| file.extend(level));
    file
}

/// The format's number in OpenGL and in Vulkan.
fn format_numbers(encoding: &Encoding) -> (u32, u32) {
    let srgb = u32::from(encoding.tags_srgb);
    // Its place in both lists of ASTC's block sizes.
    let astc = |place: u32| (0x93b0 + 0x20 * srgb + place, 157 + 2 * place + srgb);
    match (encoding.format.codec, encoding.format.block_side()) {
        (Codec::Bc7, _) => (0x8e8c + srgb, 145 + srgb),
        (_, Some(5)) => astc(2),
        (_, Some(6)) => astc(4),
        (_, Some(8)) => astc(7),
        _ => astc(0),
    }
}

fn ktx([width, height]: [u32; 2], levels: &[Vec<u8>], encoding: &Encoding) -> Vec<u8> {
    const BYTE_ORDER: u32 = 0x0403_0201;
    const GL_RGBA: u32 = 0x1908;
    let mut file = b"\xabKTX 11\xbb\r\n\x1a\n".to_vec();
    let fields = [
        BYTE_ORDER,
        0,
        1,
        0,
        format_numbers(encoding).0,
        GL_RGBA,
        width,
        height,
        0,
        0,
        1,
        levels.len() as u32,
        0,
    ];
    file.extend(fields.map(u32::to_le_bytes).as_flattened());
    for level in levels {
        file.extend((level.len() as u32).to_le_bytes());
        file.extend(level);
    }
    file
}

fn ktx2(
    [width, height]: [u32; 2],
    levels: &[Vec<u8>],
    has_alpha: bool,
    encoding: &Encoding,
) -> Result<Vec<u8>> {
    const WRITER: &[u8] = b"\x11\0\0\0KTXwriter\0fxbake\0\0\0\0";
    let format = Format::new(format_numbers(encoding).1).expect("no format is 0");
    let is_basis = encoding.format.codec == Codec::Basis;
    let descriptor = Block::Basic(descriptor(format, has_alpha, encoding)).to_vec();
    let descriptor = [
        &(descriptor.len() as u32 + 4).to_le_bytes()[..],
        &descriptor,
    ]
    .concat();
    let start = ktx2::Header::LENGTH + levels.len() * LevelIndex::LENGTH;
    let header = ktx2::Header {
        format: (!is_basis).then_some(format),
        type_size: 1,
        pixel_width: width,
        pixel_height: height,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: levels.len() as u32,
        supercompression_scheme: is_basis.then_some(SupercompressionScheme::Zstandard),
        index: Index {
            dfd_byte_offset: start as u32,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset: (start + descriptor.len()) as u32,
            kvd_byte_length: WRITER.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let mut file = header.as_bytes().to_vec();
    file.resize(start, 0);
    file.extend(descriptor);
    file.extend(WRITER);
    // The smallest level comes first in the file, and last in its index.
    for (number, level) in levels.iter().enumerate().rev() {
        if !is_basis {
            file.resize(file.len().next_multiple_of(16), 0);
        }
        let offset = file.len();
        if is_basis {
            file.extend(supercompress(level)?);
        } else {
            file.extend(level);
        }
        let index = LevelIndex {
            byte_offset: offset as u64,
            byte_length: (file.len() - offset) as u64,
            uncompressed_byte_length: level.len() as u64,
        };
        file[ktx2::Header::LENGTH + number * LevelIndex::LENGTH..][..LevelIndex::LENGTH]
            .copy_from_slice(&index.as_bytes());
    }
    Ok(file)
}

fn descriptor(format: Format, has_alpha: bool, encoding: &Encoding) -> Basic {
    const UASTC_RGBA: u8 = 3;
    let (mut descriptor, _) =
        Basic::from_format(format).expect("every block format has a descriptor");
    descriptor
        .flags
        .set(DataFormatFlags::ALPHA_PREMULTIPLIED, encoding.premultiplies);
    descriptor.color_primaries =
        (encoding.content == Content::Color).then_some(ColorPrimaries::BT709);
    if encoding.format.codec == Codec::Basis {
        descriptor.color_model = Some(ColorModel::UASTC);
        descriptor.sample_information[0].channel_type = if has_alpha { UASTC_RGBA } else { 0 };
    }
    descriptor
}

#[cfg(feature = "basis")]
fn supercompress(level: &[u8]) -> Result<Vec<u8>> {
    zstd::bulk::compress(level, 15).map_err(|error| {
        crate::diagnostic::Diagnostic::new(format!("cannot compress Basis: {error}"))
    })
}

#[cfg(not(feature = "basis"))]
fn supercompress(_: &[u8]) -> Result<Vec<u8>> {
    crate::diagnostic::bail!("this fxbake was built without `basis`")
}
