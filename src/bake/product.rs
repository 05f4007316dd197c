//! What baking one input gives, and its bytes in a cache.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::export::OutputFile;
use crate::limits;
use crate::pixels::{Animation, Borders, Frame, Frames, Plane, RgbaImage};

#[derive(Debug, Default, PartialEq)]
pub struct Product {
    /// For an atlas: the plain frames, then each variant's.
    pub variants: Vec<(Option<String>, Arc<Frames>)>,
    /// For a texture or a flipbook: its finished files.
    pub files: Vec<OutputFile>,
}

/// An entry is a series of chunks, each after its length: this as JSON, each picture in LZ4, then each file.
#[derive(Serialize, Deserialize)]
struct Index {
    variants: Vec<VariantIndex>,
    files: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct VariantIndex {
    name: Option<String>,
    frames: Vec<FrameIndex>,
    animations: Vec<Animation>,
    sheet_columns: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct FrameIndex {
    name: String,
    pivot: [f32; 2],
    duration_ms: Option<f32>,
    nine_slice: Option<Borders>,
    planes: Vec<(Plane, (u32, u32))>,
}

impl Product {
    pub fn encode(&self) -> Vec<u8> {
        let index = Index {
            variants: self
                .variants
                .iter()
                .map(|(name, frames)| VariantIndex::new(name, frames))
                .collect(),
            files: self.files.iter().map(|file| file.name.clone()).collect(),
        };
        let mut bytes = Vec::new();
        let mut push = |chunk: &[u8]| {
            bytes.extend((chunk.len() as u64).to_le_bytes());
            bytes.extend(chunk);
        };
        push(&serde_json::to_vec(&index).expect("an index is plain data"));
        let frames = self.variants.iter().flat_map(|(_, frames)| &frames.frames);
        let pictures: Vec<_> = frames.flat_map(Frame::planes).collect();
        let compressed: Vec<_> = pictures
            .into_par_iter()
            .map(|(_, picture)| lz4_flex::block::compress(picture))
            .collect();
        compressed.into_iter().for_each(|chunk| push(&chunk));
        for file in &self.files {
            push(&file.bytes);
        }
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let chunks = &mut Chunks(bytes);
        let index: Index = serde_json::from_slice(chunks.take()?).ok()?;
        let variants = index
            .variants
            .into_iter()
            .map(|variant| variant.decode(chunks));
        let variants = variants.collect::<Option<_>>()?;
        let files = index.files.into_iter().map(|name| {
            let bytes = chunks.take()?.into();
            Some(OutputFile { name, bytes })
        });
        let files = files.collect::<Option<_>>()?;
        Some(Self { variants, files })
    }
}

impl VariantIndex {
    fn new(name: &Option<String>, frames: &Frames) -> Self {
        let index = |frame: &Frame| FrameIndex {
            name: frame.name.clone(),
            pivot: frame.pivot,
            duration_ms: frame.duration_ms,
            nine_slice: frame.nine_slice,
            planes: frame
                .planes()
                .map(|(plane, picture)| (plane, picture.dimensions()))
                .collect(),
        };
        Self {
            name: name.clone(),
            frames: frames.frames.iter().map(index).collect(),
            animations: frames.animations.clone(),
            sheet_columns: frames.sheet_columns,
        }
    }

    fn decode(self, chunks: &mut Chunks) -> Option<(Option<String>, Arc<Frames>)> {
        let frames = self.frames.into_iter().map(|frame| {
            let planes = frame.planes.into_iter();
            let planes = planes.map(|(plane, size)| Some((plane, chunks.take_picture(size)?)));
            let mut maps: BTreeMap<_, _> = planes.collect::<Option<_>>()?;
            Some(Frame {
                name: frame.name,
                image: maps.remove(&Plane::Color)?,
                pivot: frame.pivot,
                duration_ms: frame.duration_ms,
                nine_slice: frame.nine_slice,
                maps,
            })
        });
        let frames = Frames {
            frames: frames.collect::<Option<_>>()?,
            animations: self.animations,
            sheet_columns: self.sheet_columns,
        };
        Some((self.name, Arc::new(frames)))
    }
}

struct Chunks<'a>(&'a [u8]);

impl<'a> Chunks<'a> {
    fn take(&mut self) -> Option<&'a [u8]> {
        let length = u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?);
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    fn take_picture(&mut self, (width, height): (u32, u32)) -> Option<RgbaImage> {
        limits::check_frames(width, height, 1).ok()?;
        let size = width as usize * height as usize * 4;
        RgbaImage::from_raw(
            width,
            height,
            lz4_flex::block::decompress(self.take()?, size).ok()?,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixels::Direction;

    #[test]
    fn a_product_comes_back_exactly_and_a_cut_one_not_at_all() {
        let picture = |shade| RgbaImage::from_fn(3, 2, |x, y| [x as u8, y as u8, shade, 0].into());
        let frame = Frame {
            name: "Walk/0".into(),
            pivot: [1.0 / 3.0, 0.1],
            duration_ms: Some(1000.0 / 12.0),
            maps: [(Plane::Depth, picture(9))].into(),
            ..Frame::still(picture(1))
        };
        let frames = Frames {
            frames: vec![frame, Frame::still(picture(2))],
            animations: vec![Animation {
                name: "Walk".into(),
                frames: vec![1, 0],
                direction: Direction::PingPong,
                looping: false,
            }],
            sheet_columns: Some(2),
        };
        let product = Product {
            variants: vec![(Some("selected".into()), Arc::new(frames))],
            files: vec![OutputFile {
                name: "a.json".into(),
                bytes: b"{}".into(),
            }],
        };

        let bytes = product.encode();
        assert_eq!(Product::decode(&bytes), Some(product));
        assert!((0..bytes.len()).all(|end| Product::decode(&bytes[..end]).is_none()));
    }
}
