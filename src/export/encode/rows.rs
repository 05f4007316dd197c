//! What a page is composed into, a few rows at a time.

/// Rows of RGBA bytes, all zero at first.
pub trait Rows {
    fn row(&self, index: usize) -> &[u8];
    fn row_mut(&mut self, index: usize) -> &mut [u8];
}

/// Rows that lie one after another.
pub struct Band<'a> {
    pub bytes: &'a mut [u8],
    pub stride: usize,
}

impl Rows for Band<'_> {
    fn row(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.stride]
    }

    fn row_mut(&mut self, index: usize) -> &mut [u8] {
        &mut self.bytes[index * self.stride..][..self.stride]
    }
}
