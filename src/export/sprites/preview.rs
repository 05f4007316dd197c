//! A flipbook as an animated picture, to look at and to share.

use rayon::prelude::*;

use crate::diagnostic::{Diagnostic, Result};
use crate::export::{OutputFile, png};
use crate::pixels::RgbaImage;
use crate::settings::Preview;

/// Browsers slow a GIF's frames right down if they are shorter than 2 hundredths of a second.
const FASTEST_GIF_FPS: f32 = 50.0;
/// How sparsely the palette's search samples a frame, from 1 to 30.
const PALETTE_SPEED: i32 = 10;

/// The pictures are of one size.
pub fn write(name: &str, images: &[&RgbaImage], fps: f32, kind: Preview) -> Result<OutputFile> {
    let (extension, bytes) = match kind {
        Preview::Apng => {
            let timed: Vec<_> = images.iter().map(|&image| (image, 1000.0 / fps)).collect();
            ("apng", png::encode_animation(&timed, true))
        }
        Preview::Gif => {
            let failed = |error| Diagnostic::new(format!("cannot make the GIF preview: {error}"));
            ("gif", encode_gif(images, fps).map_err(failed)?)
        }
    };
    let name = format!("{name}.{extension}");
    Ok(OutputFile { name, bytes })
}

fn encode_gif(images: &[&RgbaImage], fps: f32) -> Result<Vec<u8>, gif::EncodingError> {
    // Rounding when frames start, and not how long they last, keeps the whole to its true length.
    let start = |index: usize| (index as f32 * 100.0 / fps.min(FASTEST_GIF_FPS)).round();
    let frames: Vec<gif::Frame> = (images.par_iter().enumerate())
        .map(|(index, image)| gif_frame(image, (start(index + 1) - start(index)) as u16))
        .collect();
    let mut encoder = gif::Encoder::new(Vec::new(), frames[0].width, frames[0].height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for frame in &frames {
        encoder.write_lzw_pre_encoded_frame(frame)?;
    }
    encoder.into_inner()
}

/// A GIF's pixels are clear or opaque, so soft alpha is dithered.
fn gif_frame(image: &RgbaImage, delay: u16) -> gif::Frame<'static> {
    const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    let mut pixels = RgbaImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image[(x, y)].0;
        let shown = alpha >= BAYER[y as usize % 4][x as usize % 4] * 16 + 8;
        if shown {
            [red, green, blue, 255]
        } else {
            [0; 4]
        }
        .into()
    });
    let (width, height) = (image.width() as u16, image.height() as u16);
    let mut frame = gif::Frame::from_rgba_speed(width, height, &mut pixels, PALETTE_SPEED);
    frame.delay = delay;
    frame.dispose = gif::DisposalMethod::Background;
    frame.make_lzw_pre_encoded();
    frame
}
