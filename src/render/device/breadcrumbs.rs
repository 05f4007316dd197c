//! Proof that each submission ran. On Metal, wgpu reports one that failed or timed out as done.

use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, CommandEncoder};

/// Far more submissions than come between two readbacks. Past it, slots are used again.
const SLOTS: u64 = 4096;
const MARKER: [u8; 4] = *b"done";

/// Each submission ends by copying a marker into a slot of its own, and a readback fetches the slots.
pub struct Breadcrumbs {
    marker: Buffer,
    slots: Buffer,
    issued: u64,
}

impl Breadcrumbs {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = |contents| {
            let usage = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("breadcrumbs"),
                contents,
                usage,
            })
        };
        Self {
            marker: buffer(&MARKER),
            slots: buffer(&[0; 4 * SLOTS as usize]),
            issued: 0,
        }
    }

    pub fn write_marker(&mut self, encoder: &mut CommandEncoder) {
        let slot = self.issued % SLOTS;
        self.issued += 1;
        encoder.copy_buffer_to_buffer(&self.marker, 0, &self.slots, 4 * slot, 4);
    }

    /// The size of the buffer that [`Breadcrumbs::copy_markers`] needs.
    pub fn bytes(&self) -> usize {
        4 * (self.issued + 1).min(SLOTS) as usize
    }

    /// Writes this submission's marker, copies all the markers to `into`, and clears the slots.
    pub fn copy_markers(&mut self, encoder: &mut CommandEncoder, into: &Buffer) {
        let bytes = self.bytes() as u64;
        self.write_marker(encoder);
        encoder.copy_buffer_to_buffer(&self.slots, 0, into, 0, bytes);
        encoder.clear_buffer(&self.slots, 0, Some(bytes));
        self.issued = 0;
    }

    pub fn are_complete(collected: &[u8]) -> bool {
        collected.as_chunks().0.iter().all(|slot| *slot == MARKER)
    }
}
