//! The frames that an input will give, before they are drawn.

use super::frame::{Frame, Frames};

#[derive(Clone, Default)]
pub struct Timeline {
    /// With everything but their pixels.
    pub frames: Frames,
    /// One for each frame.
    pub specs: Vec<FrameSpec>,
    /// Whether the recipe runs over time.
    pub is_timed: bool,
}

/// What one frame shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameSpec {
    /// A frame of the picture, or a shot of the model.
    pub source: usize,
    /// The recipe's time, from 0 to 1.
    pub time: f32,
    /// Frames with the same number are one run of that time.
    pub run: usize,
}

impl Timeline {
    /// An empty timeline of the sprite that `frames` are of.
    pub fn of(frames: &Frames) -> Self {
        Self {
            frames: frames.without_frames(),
            ..Self::default()
        }
    }

    /// Adds a frame that stands outside time.
    pub fn push(&mut self, frame: Frame, source: usize) {
        self.frames.frames.push(frame);
        self.specs.push(FrameSpec {
            source,
            time: 0.0,
            run: 0,
        });
    }

    /// The frames of each run of time.
    pub fn runs(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.specs
            .chunk_by(|one, next| one.run == next.run)
            .scan(0, |end, run| {
                Some(std::mem::replace(end, *end + run.len())..*end)
            })
    }

    /// Every time that a frame has, in order. There is at least one.
    pub fn times(&self) -> Vec<f32> {
        let mut times: Vec<f32> = self
            .specs
            .iter()
            .map(|spec| spec.time)
            .chain([0.0])
            .collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }
}
