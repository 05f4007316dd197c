//! What the draw stage gives for one input at one resolution, and its entry in a cache.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::bake::chunks;
use crate::files::Digest;
use crate::pixels::{
    Animation, Borders, Content, Filter, Frame, Frames, Plane, RgbaImage, TileGrid, crop,
};
use crate::{import, limits};

#[derive(Debug, Default, PartialEq)]
pub struct Drawing {
    /// Each sprite of the input in each variant, with the variant's name. A model's maps are followed by any runtime map.
    pub variants: Vec<(Option<String>, Arc<Frames>)>,
    /// For a model's maps, the digest of the UV layout that they fit.
    pub layout: Option<Digest>,
}

/// Says that a PNG in the cache holds the colour of a drawing's frames, so that the cache need not hold it twice.
/// For a flipbook that saves compressing and writing every pixel a second time.
#[derive(Clone, Serialize, Deserialize)]
pub struct PageCopy {
    pub page: Digest,
    /// Where each frame lies on the page.
    pub positions: Vec<[u32; 2]>,
    /// Whether colour was bled into the page's transparent pixels. They are all zeros in the drawing, so decoding clears them.
    pub is_bled: bool,
}

#[derive(Serialize, Deserialize)]
struct Index {
    variants: Vec<VariantIndex>,
    layout: Option<Digest>,
    copy: Option<PageCopy>,
}

#[derive(Serialize, Deserialize)]
struct VariantIndex {
    name: Option<String>,
    frames: Vec<FrameIndex>,
    animations: Vec<Animation>,
    part: String,
    content: Content,
    filter: Filter,
    tiles: Option<TileGrid>,
}

#[derive(Serialize, Deserialize)]
struct FrameIndex {
    name: String,
    pivot: [f32; 2],
    duration_ms: Option<f32>,
    nine_slice: Option<Borders>,
    padding: Option<Borders>,
    depth_range: Option<[f32; 2]>,
    planes: Vec<PlaneIndex>,
}

#[derive(Serialize, Deserialize)]
struct PlaneIndex {
    plane: Plane,
    size: [u32; 2],
    /// The plane's position on the [`PageCopy`]'s page. If `None`, its pixels are the entry's next chunk, compressed with LZ4.
    position: Option<[u32; 2]>,
}

impl Drawing {
    /// The cache entry, and the keys of the pages that it needs.
    pub fn encode(&self, copy: Option<&PageCopy>) -> (Vec<u8>, Vec<Digest>) {
        let mut inline = Vec::new();
        let mut variants = Vec::new();
        for (name, frames) in &self.variants {
            let mut indices = Vec::new();
            for (index, frame) in frames.frames.iter().enumerate() {
                let planes = frame.planes().map(|(plane, image)| {
                    let copy = copy.filter(|_| plane == Plane::Color);
                    let position = copy.and_then(|copy| copy.positions.get(index).copied());
                    inline.extend(position.is_none().then_some(image));
                    PlaneIndex {
                        plane,
                        size: image.dimensions().into(),
                        position,
                    }
                });
                indices.push(FrameIndex {
                    name: frame.name.clone(),
                    pivot: frame.pivot,
                    duration_ms: frame.duration_ms,
                    nine_slice: frame.nine_slice,
                    padding: frame.padding,
                    depth_range: frame.depth_range,
                    planes: planes.collect(),
                });
            }
            variants.push(VariantIndex {
                name: name.clone(),
                frames: indices,
                animations: frames.animations.clone(),
                part: frames.part.clone(),
                content: frames.content,
                filter: frames.filter,
                tiles: frames.tiles,
            });
        }
        let compressed: Vec<_> = inline
            .into_par_iter()
            .map(|image| lz4_flex::block::compress(image))
            .collect();
        let index = Index {
            variants,
            layout: self.layout,
            copy: copy.cloned(),
        };
        (
            chunks::write(&index, compressed),
            Vec::from_iter(copy.map(|copy| copy.page)),
        )
    }

    pub fn decode(bytes: &[u8], read_page: impl Fn(Digest) -> Option<Vec<u8>>) -> Option<Self> {
        let (index, mut chunks): (Index, _) = chunks::read(bytes)?;
        let copy = index.copy.as_ref();
        let page = LazyCell::new(|| import::picture::texture("", &read_page(copy?.page)?).ok());
        let mut image = |PlaneIndex {
                             plane,
                             size: [width, height],
                             position,
                         }: PlaneIndex| {
            limits::check_frames(width, height, 1).ok()?;
            let Some(corner) = position else {
                let bytes = lz4_flex::block::decompress(
                    chunks.next()?,
                    width as usize * height as usize * 4,
                )
                .ok()?;
                return Some((plane, RgbaImage::from_raw(width, height, bytes)?));
            };
            let (page, is_bled) = (page.as_ref()?, copy?.is_bled);
            let fits = corner[0].checked_add(width)? <= page.width()
                && corner[1].checked_add(height)? <= page.height();
            let mut image = fits.then(|| crop(page, corner, [width, height]))?;
            image
                .pixels_mut()
                .filter(|pixel| is_bled && pixel[3] == 0)
                .for_each(|pixel| pixel.0 = [0; 4]);
            Some((plane, image))
        };
        let mut variants = Vec::new();
        for VariantIndex {
            name,
            frames,
            animations,
            part,
            content,
            filter,
            tiles,
        } in index.variants
        {
            let frames = frames.into_iter().map(
                |FrameIndex {
                     name,
                     pivot,
                     duration_ms,
                     nine_slice,
                     padding,
                     depth_range,
                     planes,
                 }| {
                    let mut maps: BTreeMap<_, _> =
                        planes.into_iter().map(&mut image).collect::<Option<_>>()?;
                    Some(Frame {
                        name,
                        image: maps.remove(&Plane::Color)?,
                        pivot,
                        duration_ms,
                        nine_slice,
                        padding,
                        depth_range,
                        maps,
                    })
                },
            );
            variants.push((
                name,
                Arc::new(Frames {
                    frames: frames.collect::<Option<_>>()?,
                    animations,
                    part,
                    content,
                    filter,
                    tiles,
                }),
            ));
        }
        Some(Self {
            variants,
            layout: index.layout,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::export::encode::png;
    use crate::pixels::Direction;

    #[test]
    fn a_drawing_comes_back_exactly_and_a_cut_one_not_at_all() {
        let picture = |shade| RgbaImage::from_fn(3, 2, |x, y| [x as u8, y as u8, shade, 9].into());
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
            part: "hat".into(),
            content: Content::Data,
            filter: Filter::Nearest,
            tiles: None,
        };
        let drawing = Drawing {
            variants: vec![(Some("selected".into()), Arc::new(frames))],
            layout: None,
        };
        let copy = PageCopy {
            page: Digest::of("page"),
            positions: vec![[0, 0]],
            is_bled: false,
        };
        let (bytes, pages) = drawing.encode(Some(&copy));
        let read_page = |key| (key == pages[0]).then(|| png::encode(&picture(1)));
        assert_eq!(Drawing::decode(&bytes, read_page), Some(drawing));
        assert_eq!(Drawing::decode(&bytes, |_| None), None);
        assert!((0..bytes.len()).all(|end| Drawing::decode(&bytes[..end], read_page).is_none()));
    }
}
