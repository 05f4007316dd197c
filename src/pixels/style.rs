//! The one test for pixel art. Scaling, effects and the data files all follow its verdict.

use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::plane::{Alpha, Content};
use super::resample::{Kernel, resize};
use super::{is_empty, is_opaque, texels};

/// Antialiased edges have more levels of partial alpha than this. A drawn shadow or pane has no more.
const MOST_ALPHA_LEVELS: usize = 6;
/// A step between neighbours of at most this much is part of a gradient.
const GENTLE_STEP: u8 = 8;
/// In pixel art, at most this share of the steps is gentle.
const MOST_GENTLE: f64 = 0.15;

/// How art is resized, here and in an engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Nearest,
    #[default]
    Smooth,
}

/// What effects need to know to suit a picture. It is the same at every resolution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Style {
    /// It is pixel art, so effects draw whole pixels. It may still have a translucent shadow.
    pub has_hard_edges: bool,
    /// It is pixel art of several colours, to which an effect should add few.
    pub has_palette: bool,
}

impl Style {
    /// The style of art whose `filter` is set in the manifest.
    pub fn of_filter(filter: Filter) -> Self {
        Self {
            has_hard_edges: filter == Filter::Nearest,
            has_palette: filter == Filter::Nearest,
        }
    }

    pub fn filter(self) -> Filter {
        if self.has_hard_edges {
            Filter::Nearest
        } else {
            Filter::Smooth
        }
    }
}

/// What the test counts. The evidence of frames adds up, so an animation is judged alike in one file or in many.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    /// Set once no further frame can make it pixel art.
    is_smooth: bool,
    /// The values of alpha between clear and opaque.
    alpha_levels: Vec<u8>,
    /// The pairs of visible neighbours that differ, and those among them that differ little.
    steps: u64,
    gentle_steps: u64,
    /// Whether any frame keeps its detail when `scale` takes the nearest pixel.
    survives_scale: bool,
    has_art: bool,
    /// The box around what is visible, which is no part of the test but is found with it.
    pub bounds: [u32; 4],
}

impl Evidence {
    pub fn is_conclusive(&self) -> bool {
        self.is_smooth
    }

    /// Counts a frame as it was drawn. `scaled_size` is what its `scale` will make of it.
    pub fn add_frame(&mut self, image: &RgbaImage, scaled_size: [u32; 2]) {
        if self.is_smooth || is_empty(image) {
            return;
        }
        self.has_art = true;
        self.add_alpha_levels(texels(image).iter().map(|pixel| pixel[3]));
        if !self.is_smooth {
            self.add_steps(image);
            self.survives_scale = self.survives_scale || survives(image, scaled_size);
        }
    }

    pub fn joined(mut self, other: Self) -> Self {
        self.add_alpha_levels(other.alpha_levels.into_iter());
        self.is_smooth |= other.is_smooth;
        self.steps += other.steps;
        self.gentle_steps += other.gentle_steps;
        self.survives_scale |= other.survives_scale;
        self.has_art |= other.has_art;
        self.bounds = super::joined_bounds(self.bounds, other.bounds);
        self
    }

    /// Pixel art has no antialiased edges, and steps boldly from one colour to the next.
    pub fn verdict(&self) -> Style {
        let has_gradients = self.gentle_steps as f64 > MOST_GENTLE * self.steps as f64;
        let is_veil = self.steps == 0 && !self.alpha_levels.is_empty();
        let loses_detail = self.has_art && !self.survives_scale;
        let is_pixel_art = !(self.is_smooth || has_gradients || is_veil || loses_detail);
        Style {
            has_hard_edges: is_pixel_art,
            has_palette: is_pixel_art && self.steps > 0,
        }
    }

    fn add_alpha_levels(&mut self, alphas: impl Iterator<Item = u8>) {
        for alpha in alphas.filter(|alpha| !matches!(alpha, 0 | 255)) {
            if !self.alpha_levels.contains(&alpha) {
                self.alpha_levels.push(alpha);
            }
            if self.alpha_levels.len() > MOST_ALPHA_LEVELS {
                self.is_smooth = true;
                return;
            }
        }
    }

    fn add_steps(&mut self, image: &RgbaImage) {
        let (pixels, width) = (texels(image), image.width() as usize);
        // Some hundreds of rows tell as much as all of them.
        let stride = width * (image.height() as usize / 256).max(1);
        for start in (0..pixels.len()).step_by(stride) {
            let row = &pixels[start..start + width];
            let below = pixels.get(start + width..start + 2 * width);
            let across = row.iter().zip(&row[1..]);
            for (one, other) in across.chain(row.iter().zip(below.unwrap_or_default())) {
                if one != other && one[3] > 0 && other[3] > 0 {
                    let is_gentle = (0..4).all(|at| one[at].abs_diff(other[at]) <= GENTLE_STEP);
                    self.steps += 1;
                    self.gentle_steps += u64::from(is_gentle);
                }
            }
        }
    }
}

/// An opaque chart or pattern passes for pixel art, but shrinking it by the nearest pixel would lose lines.
fn survives(image: &RgbaImage, size: [u32; 2]) -> bool {
    let nearest = |image: &RgbaImage, size| {
        resize(image, size, Content::Color, Alpha::Blend, Kernel::Nearest)
    };
    size[0] >= image.width()
        || !is_opaque(image)
        || nearest(&nearest(image, size), image.dimensions().into()) == *image
}
