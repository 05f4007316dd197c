//! A flipbook as an animated picture, to look at and to share.

use rayon::prelude::*;

use super::cells::largest;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::OutputFile;
use crate::export::encode::png;
use crate::pixels::{Frame, RgbaImage};
use crate::settings::Preview;

/// Browsers slow a GIF's frames right down if they are shorter than this.
const SHORTEST_GIF_MS: f32 = 20.0;
/// How sparsely the palette's search samples a frame, from 1 to 30.
const PALETTE_SPEED: i32 = 10;

pub fn write(stem: &str, frames: &[&Frame], kind: Preview) -> Result<OutputFile> {
    let [width, height] = largest(frames);
    let whole = |frame: &&Frame| {
        let mut image = RgbaImage::new(width, height);
        for (x, y, pixel) in frame
            .image
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[3] > 0)
        {
            image[(x, y)] = *pixel;
        }
        image
    };
    let images: Vec<_> = frames.par_iter().map(whole).collect();
    let timed: Vec<_> = images
        .iter()
        .zip(frames.iter().map(|frame| frame.duration_ms.unwrap_or(0.0)))
        .collect();
    Ok(match kind {
        Preview::Apng => {
            OutputFile::new(format!("{stem}.apng"), png::encode_animation(&timed, true))
        }
        Preview::Gif => {
            let failed = |error| Diagnostic::new(format!("cannot make the GIF preview: {error}"));
            OutputFile::new(format!("{stem}.gif"), encode_gif(&timed).map_err(failed)?)
        }
    })
}

fn encode_gif(timed: &[(&RgbaImage, f32)]) -> Result<Vec<u8>, gif::EncodingError> {
    // Rounding when frames start, and not how long they last, keeps the whole to its true length.
    let mut end_ms = 0.0_f32;
    let delay = |(_, duration_ms): &(_, f32)| {
        let start = (end_ms / 10.0).round();
        end_ms += duration_ms.max(SHORTEST_GIF_MS);
        ((end_ms / 10.0).round() - start) as u16
    };
    let delays: Vec<u16> = timed.iter().map(delay).collect();
    let frames: Vec<gif::Frame> = timed
        .par_iter()
        .zip(delays)
        .map(|((image, _), delay)| gif_frame(image, delay))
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
