//! PNG encoding on every core.

use crate::pixels::RgbaImage;

/// The same pixels always give the same bytes, whatever the number of threads.
pub fn encode(_image: &RgbaImage) -> Vec<u8> {
    todo!()
}
