//! Textures and buffers that are kept for the next batch. Getting and clearing a GPU's memory takes longer than drawing to it.

use std::sync::Mutex;

use super::transfer::texel_bytes;
use crate::files::lock;

pub trait Resource {
    /// The most bytes of spares of this kind that a device keeps.
    const KEPT_BYTES: u64;

    fn bytes(&self) -> u64;
}

impl Resource for wgpu::Texture {
    const KEPT_BYTES: u64 = 512 << 20;

    fn bytes(&self) -> u64 {
        u64::from(self.width()) * u64::from(self.height()) * texel_bytes(self) as u64
    }
}

impl Resource for wgpu::Buffer {
    const KEPT_BYTES: u64 = 128 << 20;

    fn bytes(&self) -> u64 {
        self.size()
    }
}

/// Oldest first.
pub struct Spares<T>(Mutex<Vec<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Resource> Spares<T> {
    /// The smallest that `fits`.
    pub fn take(&self, fits: impl Fn(&T) -> bool) -> Option<T> {
        let mut spares = lock(&self.0);
        let fitting = (0..spares.len()).filter(|&index| fits(&spares[index]));
        let index = fitting.min_by_key(|&index| spares[index].bytes())?;
        Some(spares.remove(index))
    }

    pub fn add(&self, spare: T) {
        lock(&self.0).push(spare);
    }

    /// Adds `others`, and then drops the oldest that are past the limit.
    pub fn take_over(&self, others: Self) {
        let mut spares = lock(&self.0);
        spares.append(&mut lock(&others.0));
        while spares.iter().map(T::bytes).sum::<u64>() > T::KEPT_BYTES {
            spares.remove(0);
        }
    }
}
