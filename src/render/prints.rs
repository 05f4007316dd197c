//! What the device drew. Any work that is left needs no device, so the thread that draws leaves it to others.

use super::sweep::Deck;
use crate::pixels::{Frames, RgbaImage};

/// The pictures of one tile, or of several in a row.
pub enum Print {
    Whole(RgbaImage),
    Undealt(Deck),
}

impl Print {
    pub fn count(&self) -> usize {
        match self {
            Self::Whole(_) => 1,
            Self::Undealt(deck) => deck.moments.len(),
        }
    }

    pub fn into_pictures(self) -> Vec<RgbaImage> {
        match self {
            Self::Whole(picture) => vec![picture],
            Self::Undealt(deck) => deck.deal(),
        }
    }
}

/// Frames whose pictures may still be prints.
pub struct PendingFrames {
    frames: Frames,
    /// Each with the frames that its pictures belong to.
    prints: Vec<(Print, Vec<usize>)>,
}

impl From<Frames> for PendingFrames {
    fn from(frames: Frames) -> Self {
        Self {
            frames,
            prints: Vec::new(),
        }
    }
}

impl PendingFrames {
    pub(super) fn add(&mut self, print: Print, frames: Vec<usize>) {
        self.prints.push((print, frames));
    }

    pub fn finish(mut self) -> Frames {
        for (print, indices) in self.prints {
            for (index, picture) in indices.into_iter().zip(print.into_pictures()) {
                self.frames.frames[index].image = picture;
            }
        }
        self.frames
    }
}
