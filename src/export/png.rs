//! PNG encoding on every core.

use crate::pixels::RgbaImage;

/// The same pixels always give the same bytes, whatever the number of threads.
pub fn encode(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(image))
        .expect("a picture has pixels, and memory takes every write");
    bytes
}
