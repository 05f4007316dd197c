//! The limit on what one model unpacks to. A small file can name the same large data many times.

use std::cell::Cell;

use crate::diagnostic::{Result, bail};
use crate::limits::MODEL_NUMBERS;

/// The numbers unpacked so far.
#[derive(Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn spend(&self, count: usize, width: usize) -> Result<()> {
        self.0
            .set(self.0.get().saturating_add(count.saturating_mul(width)));
        if self.0.get() > MODEL_NUMBERS {
            bail!("the model unpacks to more than the limit of {MODEL_NUMBERS} numbers");
        }
        Ok(())
    }
}
