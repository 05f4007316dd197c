//! Telling pixel art from smooth art.

use image::RgbaImage;
use serde::{Deserialize, Serialize};

/// How art is resized, here and in an engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Nearest,
    #[default]
    Smooth,
}

/// What effects need to know to suit a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Style {
    /// Its edges are not antialiased.
    pub has_hard_edges: bool,
    /// It is pixel art, to which an effect should add few colours.
    pub has_palette: bool,
}

/// Antialiased edges have more levels of partial alpha than this, and a drawn shadow or pane has no more.
const MOST_ALPHA_LEVELS: u32 = 6;
/// A step between neighbours of at most this much is part of a gradient.
const GENTLE_STEP: u8 = 8;
/// In pixel art, fewer steps than this share are gentle.
const MOST_GENTLE: f32 = 0.15;

pub fn has_hard_alpha(image: &RgbaImage) -> bool {
    image
        .as_raw()
        .chunks_exact(4)
        .all(|pixel| matches!(pixel[3], 0 | 255))
}

impl Filter {
    /// Pixel art has no antialiased edges, and steps boldly from one colour to the next.
    /// Also says whether there is more than one colour, without which that says little.
    pub fn of<'a>(images: impl Iterator<Item = &'a RgbaImage> + Clone) -> (Self, bool) {
        let (mut levels, mut count) = ([false; 256], 0);
        for alpha in images
            .clone()
            .flat_map(|image| image.pixels())
            .map(|pixel| pixel[3])
        {
            if !matches!(alpha, 0 | 255)
                && !std::mem::replace(&mut levels[usize::from(alpha)], true)
            {
                count += 1;
                if count > MOST_ALPHA_LEVELS {
                    return (Self::Smooth, true);
                }
            }
        }
        let (mut steps, mut gentle) = (0_u64, 0_u64);
        for image in images {
            let pixels = image.as_raw().as_chunks::<4>().0;
            // Some hundreds of rows tell as much as all of them.
            let width = image.width() as usize;
            let stride = width * (image.height() as usize / 256).max(1);
            for start in (0..pixels.len()).step_by(stride) {
                let row = &pixels[start..start + width];
                let below = pixels
                    .get(start + width..start + 2 * width)
                    .unwrap_or_default();
                let pairs = row.iter().zip(&row[1..]).chain(row.iter().zip(below));
                for (one, other) in
                    pairs.filter(|(one, other)| one != other && one[3] > 0 && other[3] > 0)
                {
                    steps += 1;
                    gentle +=
                        u64::from((0..4).all(|at| one[at].abs_diff(other[at]) <= GENTLE_STEP));
                }
            }
        }
        // A translucent shape of one colour is a veil or a mask.
        let filter = if gentle as f32 <= MOST_GENTLE * steps as f32 && (steps > 0 || count == 0) {
            Self::Nearest
        } else {
            Self::Smooth
        };
        (filter, steps > 0)
    }
}

/// What effects need to know of one frame's alpha.
#[derive(Clone, Copy, Debug, Default)]
pub struct AlphaSummary {
    pub peak: u8,
    /// Whether a soft shadow or glow lies around a solid body.
    pub has_haze: bool,
}

impl AlphaSummary {
    pub const SOLID: Self = Self {
        peak: 255,
        has_haze: false,
    };
    /// `alphas` are in rows of `width`.
    pub fn of(alphas: &[u8], width: usize) -> Self {
        let peak = alphas.iter().copied().max().unwrap_or(0);
        let (faint, body) = (peak.div_ceil(10), peak - peak / 50);
        // Where the shape ends, an edge has a clear pixel beside it and a fade has none.
        let (mut edges, mut fades) = (0_usize, 0_usize);
        let is_faint = |alpha: u8| alpha.wrapping_sub(1) < faint.saturating_sub(1);
        let inner = alphas
            .get(width..alphas.len().saturating_sub(width))
            .unwrap_or_default();
        let runs = (width..).step_by(16).zip(inner.chunks(16));
        // Testing a whole run at once vectorises.
        let runs =
            runs.filter(|(_, run)| run.iter().fold(false, |any, &alpha| any | is_faint(alpha)));
        for at in runs
            .flat_map(|(start, run)| start..start + run.len())
            .filter(|&at| is_faint(alphas[at]))
        {
            let around = [at - 1, at + 1, at - width, at + width].map(|at| alphas[at]);
            if around.iter().any(|&alpha| alpha >= faint) {
                *(if around.contains(&0) {
                    &mut edges
                } else {
                    &mut fades
                }) += 1;
            }
        }
        let count = |least: u8| alphas.iter().filter(|&&alpha| alpha >= least).count();
        let has_haze = fades >= 8
            && fades * 3 > edges
            && count(body) * 8 > count(faint)
            && count(faint) - count(body) > 2 * fades;
        Self { peak, has_haze }
    }
}

/// False for a palette of flat colours or gradients, which loses nothing at a lower resolution.
pub fn has_detail(image: &RgbaImage) -> bool {
    let triples = image.as_raw().as_chunks::<4>().0.windows(3).step_by(7);
    let total = triples.len();
    let is_rough = |triple: &&[[u8; 4]]| {
        (0..4).any(|at| {
            (u16::from(triple[0][at]) + u16::from(triple[2][at]))
                .abs_diff(2 * u16::from(triple[1][at]))
                > 5
        })
    };
    triples.filter(is_rough).count() * 30 > total
}
