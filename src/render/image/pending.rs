//! What was read back from the device. Any work that is left needs no device, so the thread that draws leaves it to others.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::cpu_chain::CpuChain;
use super::frame_input::FrameInput;
use super::ranks::Ranks;
use crate::pixels::working::{MIN_PARALLEL_PIXELS, WorkingFrame};
use crate::pixels::{Frames, RgbaImage};

/// What the device drew for one frame, or for several in a row, and the steps that are still to run on them.
pub struct Readback {
    pub drawn: DeviceOutput,
    pub frames: Vec<FrameInput>,
    pub rest: Arc<CpuChain>,
}

pub enum DeviceOutput {
    /// No step needed the device, so it is the frame of this index.
    Source(Arc<Frames>, usize),
    Image(WorkingFrame),
    /// With the pattern of the first step that is left, and what ranks that.
    ImageAndPattern(WorkingFrame, Arc<Vec<u32>>, Arc<Ranks>),
}

impl Readback {
    fn pixels(&self) -> usize {
        let [width, height] = self.frames[0].size;
        self.frames.len() * width as usize * height as usize
    }

    fn into_pictures(self) -> Vec<RgbaImage> {
        let least = MIN_PARALLEL_PIXELS * self.frames.len() / self.pixels();
        let Self {
            drawn,
            frames,
            rest,
        } = self;
        let (source, ranks) = match drawn {
            DeviceOutput::Source(source, index) => (
                WorkingFrame::of_image(&source.frames[index].image),
                Vec::new(),
            ),
            DeviceOutput::Image(frame) => (frame, Vec::new()),
            // 8 bits are faster, but would clip what the step blends over and what it passes on.
            DeviceOutput::ImageAndPattern(frame, pattern, ranks) => (
                frame.converted(rest.step_count() > 1 || frame.is_past_white()),
                ranks.apply(&pattern),
            ),
        };
        match &frames[..] {
            [input] => vec![rest.run(Cow::Owned(source), &ranks, input)],
            _ => frames
                .par_iter()
                .with_min_len(least)
                .map(|input| rest.run(Cow::Borrowed(&source), &ranks, input))
                .collect(),
        }
    }
}

/// The pictures of all of them, in order.
pub fn into_pictures(readbacks: Vec<Readback>) -> Vec<RgbaImage> {
    // A rayon worker that waits on a join steals other inputs and holds their memory too, so small jobs are not split.
    let pixels: usize = readbacks.iter().map(Readback::pixels).sum();
    let least = MIN_PARALLEL_PIXELS / 8 * readbacks.len() / pixels.max(1);
    readbacks
        .into_par_iter()
        .with_min_len(least)
        .flat_map_iter(Readback::into_pictures)
        .collect()
}

/// Frames that may still have steps to run on the CPU.
pub struct PendingFrames {
    frames: Frames,
    /// Each with the indices of the frames that its pictures belong to.
    readbacks: Vec<(Readback, Vec<usize>)>,
}

impl From<Frames> for PendingFrames {
    fn from(frames: Frames) -> Self {
        Self {
            frames,
            readbacks: Vec::new(),
        }
    }
}

impl PendingFrames {
    pub(super) fn add(&mut self, readback: Readback, frames: Vec<usize>) {
        self.readbacks.push((readback, frames));
    }

    pub fn finish(mut self) -> Frames {
        let (readbacks, indices): (Vec<_>, Vec<_>) = self.readbacks.into_iter().unzip();
        for (index, picture) in indices.into_iter().flatten().zip(into_pictures(readbacks)) {
            self.frames.frames[index].image = picture;
        }
        self.frames
    }
}
