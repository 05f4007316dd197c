//! What an atlas keeps between the builds of a watcher. It saves time, and never changes a result.

use std::collections::HashMap;
use std::sync::Arc;

use super::target::Slot;
use crate::bake::draw::drawing::Drawing;
use crate::export::sprites::AtlasMemory;
use crate::files::Digest;

#[derive(Default)]
pub struct Memory {
    pub(super) drawings: HashMap<Digest, Arc<Drawing>>,
    /// One for each resolution.
    pub(super) atlases: Vec<AtlasMemory>,
}

impl Memory {
    /// Keeps the drawings that `slots` use and forgets all others, so that memory does not grow with the number of edits.
    pub(super) fn keep_drawings(&mut self, slots: &[Slot]) {
        let mut kept = HashMap::new();
        for slot in slots {
            let keys = slot.entry.iter().flat_map(|entry| &*entry.drawings);
            for (index, key) in keys.enumerate() {
                let drawing = slot.product.drawings.get(index).or(self.drawings.get(key));
                kept.extend(drawing.map(|drawing| (*key, drawing.clone())));
            }
        }
        self.drawings = kept;
    }
}
