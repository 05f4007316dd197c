//! Summaries of a picture's alpha and detail.

use image::RgbaImage;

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

/// The box around two boxes, each given as its left, top, right and bottom. Zeros stand for no box.
pub fn joined_bounds(one: [u32; 4], other: [u32; 4]) -> [u32; 4] {
    match (one, other) {
        ([0, 0, 0, 0], only) | (only, [0, 0, 0, 0]) => only,
        _ => [
            one[0].min(other[0]),
            one[1].min(other[1]),
            one[2].max(other[2]),
            one[3].max(other[3]),
        ],
    }
}
