//! A frame as it is between two image effects, for the steps that run on the CPU.

use super::texel::{Linear, Srgb, Texel, convert};
use super::{RgbaImage, texels};

/// Work on fewer pixels than this is not worth handing to another core.
pub const MIN_PARALLEL_PIXELS: usize = 1 << 20;

#[derive(Clone)]
pub enum Texels {
    Srgb(Vec<Srgb>),
    Linear(Vec<Linear>),
}

impl Default for Texels {
    fn default() -> Self {
        Self::Srgb(Vec::new())
    }
}

/// Texels on a canvas that is clear around them.
#[derive(Clone)]
pub struct WorkingFrame {
    pub canvas: [usize; 2],
    /// The x, y, width and height of `texels` on the canvas.
    pub rect: [usize; 4],
    pub texels: Texels,
}

impl WorkingFrame {
    /// `texels` fill the canvas.
    pub fn new(canvas: [usize; 2], texels: Texels) -> Self {
        Self {
            canvas,
            rect: [0, 0, canvas[0], canvas[1]],
            texels,
        }
    }

    pub fn of_image(image: &RgbaImage) -> Self {
        Self::new(
            [image.width() as usize, image.height() as usize],
            Texels::Srgb(texels(image).into()),
        )
    }

    /// Adds this many clear pixels on every side.
    pub fn grow(&mut self, pixels: usize) {
        self.canvas = self.canvas.map(|side| side + 2 * pixels);
        self.rect[..2].iter_mut().for_each(|start| *start += pixels);
    }

    /// The frame's own `texels` on the whole canvas, with all zeros where they are clear.
    pub fn on_canvas<T: Texel>(&self, texels: &[T]) -> Vec<T> {
        self.placed(texels, |from, to| {
            to.iter_mut()
                .zip(from)
                .for_each(|(to, from)| *to = from.zeroed_if_clear())
        })
    }

    fn placed<From, To: Texel>(
        &self,
        texels: &[From],
        copy: impl Fn(&[From], &mut [To]),
    ) -> Vec<To> {
        let [left, top, width, _] = self.rect;
        let mut whole = bytemuck::zeroed_vec(self.canvas[0] * self.canvas[1]);
        for (to, from) in whole
            .chunks_exact_mut(self.canvas[0])
            .skip(top)
            .zip(texels.chunks_exact(width))
        {
            copy(from, &mut to[left..]);
        }
        whole
    }

    /// Whether 8 bits would clip any of it.
    pub fn is_past_white(&self) -> bool {
        let is_past = |texel: &Linear| {
            let [red, green, blue, alpha] = texel.decode();
            red.max(green).max(blue) > alpha * 1.004
        };
        matches!(&self.texels, Texels::Linear(texels) if texels.iter().any(is_past))
    }

    /// The whole canvas, as half floats or not.
    pub fn converted(&self, is_linear: bool) -> Self {
        let texels = match (&self.texels, is_linear) {
            (Texels::Srgb(texels), false) => Texels::Srgb(self.on_canvas(texels)),
            (Texels::Srgb(texels), true) => Texels::Linear(self.placed(texels, convert)),
            (Texels::Linear(texels), false) => Texels::Srgb(self.placed(texels, convert)),
            (Texels::Linear(texels), true) => Texels::Linear(self.on_canvas(texels)),
        };
        Self::new(self.canvas, texels)
    }

    pub fn into_image(self) -> RgbaImage {
        let [width, height] = self.canvas;
        match self.texels {
            Texels::Srgb(texels) if texels.len() == width * height => {
                RgbaImage::from_raw(width as u32, height as u32, texels.into_flattened())
                    .expect("the texels fill the canvas")
            }
            _ => self.converted(false).into_image(),
        }
    }
}
