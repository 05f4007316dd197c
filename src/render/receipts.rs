//! Proof that each submission ran. On Metal, wgpu reports one that failed or timed out as done.

use std::cell::Cell;

use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, CommandEncoder};

/// Far more submissions than come between two readbacks. Past it, slots are used again.
const SLOTS: u64 = 4096;
const MARK: [u8; 4] = *b"done";

/// Each submission ends by copying a mark into a slot of its own, and a readback fetches the slots.
pub struct Receipts {
    mark: Buffer,
    slots: Buffer,
    issued: Cell<u64>,
}

impl Receipts {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = |contents| {
            let usage = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("receipts"),
                contents,
                usage,
            })
        };
        Self {
            mark: buffer(&MARK),
            slots: buffer(&[0; 4 * SLOTS as usize]),
            issued: Cell::new(0),
        }
    }

    pub fn sign(&self, encoder: &mut CommandEncoder) {
        let slot = self.issued.replace(self.issued.get() + 1) % SLOTS;
        encoder.copy_buffer_to_buffer(&self.mark, 0, &self.slots, 4 * slot, 4);
    }

    /// The size of the buffer that [`Receipts::collect`] needs.
    pub fn bytes(&self) -> usize {
        4 * (self.issued.get() + 1).min(SLOTS) as usize
    }

    /// Signs for this submission too, and starts afresh.
    pub fn collect(&self, encoder: &mut CommandEncoder, into: &Buffer) {
        self.sign(encoder);
        encoder.copy_buffer_to_buffer(&self.slots, 0, into, 0, into.size());
        encoder.clear_buffer(&self.slots, 0, Some(into.size()));
        self.issued.set(0);
    }

    pub fn are_complete(collected: &[u8]) -> bool {
        collected.as_chunks().0.iter().all(|slot| *slot == MARK)
    }
}
