//! What was read back from the device. Any work that is left needs no device, so the thread that draws leaves it to others.

use std::sync::Arc;

use rayon::prelude::*;

use super::sweep::{LEAST_SHARED_PIXELS, SweepLayers};
use crate::effects::CpuForm;
use crate::pixels::linear::LinearFrame;
use crate::pixels::{Frames, RgbaImage};

/// The pictures of one frame, or of several in a row.
pub enum Readback {
    /// Its size and its rows.
    Whole([u32; 2], Vec<u8>),
    Layers(SweepLayers),
    /// Half floats, and for each frame the step that is still to run on them.
    NeedsCpuStep(Box<Readback>, Vec<CpuJob>),
}

pub struct CpuJob {
    pub form: Arc<CpuForm>,
    /// The size of the step's canvas, and the corner of its source on that.
    pub canvas: [u32; 4],
}

impl Readback {
    pub fn count(&self) -> usize {
        match self {
            Self::Whole(..) => 1,
            Self::Layers(layers) => layers.moments.len(),
            Self::NeedsCpuStep(_, steps) => steps.len(),
        }
    }

    fn into_pictures(self) -> Vec<RgbaImage> {
        match self {
            Self::Whole([width, height], bytes) => {
                vec![RgbaImage::from_raw(width, height, bytes).expect("a download is whole frames")]
            }
            Self::Layers(layers) => layers.compose(),
            Self::NeedsCpuStep(source, steps) => steps
                .par_iter()
                .with_min_len(LEAST_SHARED_PIXELS / steps[0].area())
                .enumerate()
                .map(|(index, step)| step.run(&source, index))
                .collect(),
        }
    }
}

impl CpuJob {
    fn area(&self) -> usize {
        self.canvas[0] as usize * self.canvas[1] as usize
    }
    fn run(&self, source: &Readback, index: usize) -> RgbaImage {
        let (size, texels) = match source {
            Readback::Whole(size, bytes) => (*size, bytemuck::pod_collect_to_vec(bytes)),
            Readback::Layers(layers) => (layers.size, layers.compose_f16(layers.moments[index])),
            Readback::NeedsCpuStep(..) => unreachable!("only one step is the last"),
        };
        let [width, height, left, top] = self.canvas.map(|length| length as usize);
        (self.form)(&LinearFrame {
            canvas: [width, height],
            rect: [left, top, size[0] as usize, size[1] as usize],
            texels,
        })
    }
}

/// The pictures of all of them, in order.
pub fn into_pictures(readbacks: Vec<Readback>) -> Vec<RgbaImage> {
    // A worker that waits for shared work takes on other inputs meanwhile, and holds the memory of them all.
    let is_light = |readback: &Readback| !matches!(readback, Readback::NeedsCpuStep(_, steps) if steps.len() == 1);
    if readbacks.iter().all(is_light) {
        return readbacks
            .into_iter()
            .flat_map(Readback::into_pictures)
            .collect();
    }
    readbacks
        .into_par_iter()
        .flat_map_iter(Readback::into_pictures)
        .collect()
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
        let (readbacks, indices): (Vec<_>, Vec<_>) = self.readbacks.into_iter().unzip();
        for (index, picture) in indices.into_iter().flatten().zip(into_pictures(readbacks)) {
            self.frames.frames[index].image = picture;
        }
        self.frames
    }
}
