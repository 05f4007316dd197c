//! A cursor over a binary file, on which reading past the end is an error.

use super::decode::{damaged, truncated};
use crate::diagnostic::Result;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub rest: &'a [u8],
    format: &'static str,
    /// Whether these bytes run to the file's end, so that too few of them mean a truncated file.
    to_the_end: bool,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], format: &'static str) -> Self {
        Self {
            rest: bytes,
            format,
            to_the_end: true,
        }
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        match self.rest.split_off(..count) {
            Some(bytes) => Ok(bytes),
            None if self.to_the_end => Err(truncated(self.format)),
            None => Err(damaged(self.format, "a part is too short for its contents")),
        }
    }

    /// A cursor over the next `count` bytes.
    pub fn part(&mut self, count: usize) -> Result<Self> {
        Ok(Self {
            rest: self.bytes(count)?,
            format: self.format,
            to_the_end: false,
        })
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.bytes(N)?;
        Ok(std::array::from_fn(|index| bytes[index]))
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn le16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn le32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn be16(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn be32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }
}
