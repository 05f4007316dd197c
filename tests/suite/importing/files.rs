//! Small files of each format.

use std::io::{Cursor, Write};

use image::codecs::gif::GifEncoder;
use image::{Delay, DynamicImage, Frame, ImageFormat, RgbaImage};
use png::{BlendOp, DisposeOp};

use crate::sprites::art::*;

pub fn encoded(image: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut image = DynamicImage::from(image.clone());
    if format == ImageFormat::Jpeg {
        image = image.into_rgb8().into();
    }
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Red for 50 ms, then blue for 200.
pub fn gif() -> Vec<u8> {
    let frames = [(RED, 50), (BLUE, 200)].map(|(color, duration)| {
        Frame::from_parts(
            solid(4, 2, color),
            0,
            0,
            Delay::from_numer_denom_ms(duration, 1),
        )
    });
    let mut bytes = Vec::new();
    GifEncoder::new(&mut bytes).encode_frames(frames).unwrap();
    bytes
}

/// The same animation as [`gif`].
pub fn webp() -> Vec<u8> {
    let chunk =
        |kind: &[u8], data: &[u8]| [kind, &(data.len() as u32).to_le_bytes(), data].concat();
    let frames = [(RED, 50), (BLUE, 200)].map(|(color, duration)| {
        let still = encoded(&solid(4, 2, color), ImageFormat::WebP);
        let header = [0, 0, 0, 0, 0, 0, 3, 0, 0, 1, 0, 0, duration, 0, 0, 2];
        chunk(b"ANMF", &[&header, &still[12..]].concat())
    });
    let canvas = chunk(b"VP8X", &[0x12, 0, 0, 0, 3, 0, 0, 1, 0, 0]);
    let body = [
        b"WEBP".to_vec(),
        canvas,
        chunk(b"ANIM", &[0; 6]),
        frames.concat(),
    ];
    chunk(b"RIFF", &body.concat())
}

/// A white picture that is no frame, a red frame, and then three blue dots that are disposed of in each way.
pub fn apng() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(4, 0).unwrap();
    encoder.set_sep_def_img(true).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&solid(3, 1, WHITE)).unwrap();
    writer.set_frame_delay(1, 4).unwrap();
    writer.write_image_data(&solid(3, 1, RED)).unwrap();

    writer.set_frame_dimension(1, 1).unwrap();
    writer.set_blend_op(BlendOp::Over).unwrap();
    for (x, dispose) in (0..).zip([DisposeOp::Previous, DisposeOp::Background, DisposeOp::None]) {
        writer.set_frame_position(x, 0).unwrap();
        writer.set_dispose_op(dispose).unwrap();
        writer.write_image_data(&[0, 0, 255, 51]).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

/// A drawing of 32 x 16.
pub fn svg(body: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 16'>{body}</svg>")
}

/// A ZIP archive of one file, as Krita and OpenRaster files are of several.
pub fn zipped(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    archive.start_file(name, options).unwrap();
    archive.write_all(bytes).unwrap();
    archive.finish().unwrap().into_inner()
}

pub struct Psd<'a> {
    /// 1 is greyscale, 3 RGB and 4 CMYK.
    pub mode: u8,
    pub bits: u8,
    /// Negative when the first extra channel is transparency.
    pub layer_count: i16,
    pub packed: bool,
    /// Two samples for each channel of a 2 x 1 picture.
    pub channels: &'a [[u8; 2]],
}

pub const RGB_PSD: Psd = Psd {
    mode: 3,
    bits: 8,
    layer_count: -1,
    packed: true,
    channels: &[[255, 10], [127, 20], [127, 30], [128, 255]],
};

impl Psd<'_> {
    pub fn bytes(&self) -> Vec<u8> {
        let count = self.channels.len() as u8;
        let mut bytes = b"8BPS\0\x01\0\0\0\0\0\0".to_vec();
        bytes.extend([0, count, 0, 0, 0, 1, 0, 0, 0, 2, 0, self.bits, 0, self.mode]);
        bytes.extend([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 0, 0, 0, 2]);
        bytes.extend(self.layer_count.to_be_bytes());
        bytes.extend([0, self.packed.into()]);
        let row_bytes = self.bits / 4;
        if self.packed {
            bytes.extend([0, row_bytes + 1].repeat(count.into()));
        }
        for row in self.channels {
            bytes.extend(self.packed.then_some(row_bytes - 1));
            bytes.extend(
                row.iter()
                    .flat_map(|&sample| vec![sample; usize::from(self.bits / 8)]),
            );
        }
        bytes
    }
}
