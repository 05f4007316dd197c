//! What was read back from the device. Any work that is left needs no device, so the thread that draws leaves it to others.

use super::sweep::SweepLayers;
use crate::pixels::{Frames, RgbaImage};

/// The pictures of one frame, or of several in a row.
pub enum Readback {
    Picture(RgbaImage),
    Layers(SweepLayers),
}

impl Readback {
    pub fn count(&self) -> usize {
        match self {
            Self::Picture(_) => 1,
            Self::Layers(layers) => layers.moments.len(),
        }
    }

    pub fn into_pictures(self) -> Vec<RgbaImage> {
        match self {
            Self::Picture(picture) => vec![picture],
            Self::Layers(layers) => layers.compose(),
        }
    }
}

/// Frames whose pictures may still have to be composed.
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
        for (readback, indices) in self.readbacks {
            for (index, picture) in indices.into_iter().zip(readback.into_pictures()) {
                self.frames.frames[index].image = picture;
            }
        }
        self.frames
    }
}
