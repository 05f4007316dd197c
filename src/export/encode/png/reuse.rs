//! Deflated strips that are kept for the next version of a picture, which seldom differs in more than a few.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::strip::Deflated;
use crate::files::{Digest, lock};

/// Those of one picture, by their rows.
#[derive(Default)]
pub struct KeptStrips(Mutex<HashMap<Range<usize>, KeptStrip>>);

type KeptStrip = (Digest, Arc<Deflated>);

pub struct Reuse<'a> {
    pub kept: Arc<KeptStrips>,
    /// Rows with the same one have the same pixels.
    pub id_of: Box<dyn Fn(Range<usize>) -> Digest + Send + Sync + 'a>,
}

impl Reuse<'_> {
    pub(super) fn find_or(
        &self,
        rows: Range<usize>,
        deflate: impl FnOnce() -> Option<Arc<Deflated>>,
    ) -> Option<Arc<Deflated>> {
        let id = (self.id_of)(rows.clone());
        if let Some((_, strip)) = lock(&self.kept.0)
            .get(&rows)
            .filter(|(known, _)| *known == id)
        {
            return Some(strip.clone());
        }
        let (strip, mut kept) = (deflate()?, lock(&self.kept.0));
        // A picture of another size has other strips.
        kept.retain(|other, _| other.end <= rows.start || other.start >= rows.end);
        kept.insert(rows, (id, strip.clone()));
        Some(strip)
    }
}
