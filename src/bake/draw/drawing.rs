//! What the draw stage gives for one input at one resolution, and its entry in a cache.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::bake::chunks;
use crate::export::PageCopy;
use crate::files::Digest;
use crate::pixels::{Animation, Borders, Filter, Frame, Frames, Plane, RgbaImage, crop};
use crate::{import, limits};

#[derive(Debug, Default, PartialEq)]
pub struct Drawing {
    /// The frames of each of the input's variants.
    pub variants: Vec<(Option<String>, Arc<Frames>)>,
    /// For a model's maps, the digest of the UV layout that they fit.
    pub layout: Option<Digest>,
}

/// The planes of a drawing's first variant that PNG pages already hold, so that the cache need not hold them twice.
#[derive(Default)]
pub struct Copies<'a> {
    pub planes: &'a [PageCopy],
    /// Whether those pages have colour bled under pixels that the drawing has as all zeros.
    pub are_bled: bool,
}

#[derive(Serialize, Deserialize)]
struct Index {
    variants: Vec<VariantIndex>,
    layout: Option<Digest>,
    pages_are_bled: bool,
}

#[derive(Serialize, Deserialize)]
struct VariantIndex {
    name: Option<String>,
    frames: Vec<FrameIndex>,
    animations: Vec<Animation>,
    sheet_columns: Option<u32>,
    filter: Filter,
}

#[derive(Serialize, Deserialize)]
struct FrameIndex {
    name: String,
    pivot: [f32; 2],
    duration_ms: Option<f32>,
    nine_slice: Option<Borders>,
    depth_range: Option<[f32; 2]>,
    planes: Vec<PlaneIndex>,
}

#[derive(Serialize, Deserialize)]
struct PlaneIndex {
    plane: Plane,
    size: [u32; 2],
    /// A page and a place in it. Without one, the plane is the next chunk, in LZ4.
    copy: Option<(Digest, [u32; 2])>,
}

impl Drawing {
    /// Also gives the keys of the pages that it needs.
    pub fn encode(&self, copies: &Copies) -> (Vec<u8>, Vec<Digest>) {
        let places: HashMap<_, _> = copies
            .planes
            .iter()
            .map(|copy| ((copy.frame, copy.plane), (copy.page, copy.position)))
            .collect();
        let mut inline = Vec::new();
        let mut variants = Vec::new();
        for (name, frames) in &self.variants {
            let mut indices = Vec::new();
            for (index, frame) in frames.frames.iter().enumerate() {
                let planes = frame.planes().map(|(plane, image)| {
                    let copy = places.get(&(index, plane)).copied();
                    inline.extend(copy.is_none().then_some(image));
                    PlaneIndex {
                        plane,
                        size: image.dimensions().into(),
                        copy,
                    }
                });
                indices.push(FrameIndex {
                    name: frame.name.clone(),
                    pivot: frame.pivot,
                    duration_ms: frame.duration_ms,
                    nine_slice: frame.nine_slice,
                    depth_range: frame.depth_range,
                    planes: planes.collect(),
                });
            }
            variants.push(VariantIndex {
                name: name.clone(),
                frames: indices,
                animations: frames.animations.clone(),
                sheet_columns: frames.sheet_columns,
                filter: frames.filter,
            });
        }
        let compressed: Vec<_> = inline
            .into_par_iter()
            .map(|image| lz4_flex::block::compress(image))
            .collect();
        let mut pages: Vec<_> = copies.planes.iter().map(|copy| copy.page).collect();
        pages.dedup();
        (
            chunks::write(
                &Index {
                    variants,
                    layout: self.layout,
                    pages_are_bled: copies.are_bled,
                },
                compressed,
            ),
            pages,
        )
    }

    pub fn decode(bytes: &[u8], read_page: impl Fn(Digest) -> Option<Vec<u8>>) -> Option<Self> {
        let (index, mut chunks): (Index, _) = chunks::read(bytes)?;
        let mut pages = HashMap::new();
        let mut image = |PlaneIndex {
                             plane,
                             size: [width, height],
                             copy,
                         }: PlaneIndex| {
            limits::check_frames(width, height, 1).ok()?;
            let Some((key, corner)) = copy else {
                let bytes = lz4_flex::block::decompress(
                    chunks.next()?,
                    width as usize * height as usize * 4,
                )
                .ok()?;
                return Some((plane, RgbaImage::from_raw(width, height, bytes)?));
            };
            let page = pages
                .entry(key)
                .or_insert_with(|| import::picture::texture(&read_page(key)?).ok())
                .as_ref()?;
            let fits = corner[0].checked_add(width)? <= page.width()
                && corner[1].checked_add(height)? <= page.height();
            let mut image = fits.then(|| crop(page, corner, [width, height]))?;
            image
                .pixels_mut()
                .filter(|pixel| index.pages_are_bled && pixel[3] == 0)
                .for_each(|pixel| pixel.0 = [0; 4]);
            Some((plane, image))
        };
        let mut variants = Vec::new();
        for VariantIndex {
            name,
            frames,
            animations,
            sheet_columns,
            filter,
        } in index.variants
        {
            let frames = frames.into_iter().map(
                |FrameIndex {
                     name,
                     pivot,
                     duration_ms,
                     nine_slice,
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
                    sheet_columns,
                    filter,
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
            sheet_columns: Some(2),
            filter: Filter::Nearest,
        };
        let drawing = Drawing {
            variants: vec![(Some("selected".into()), Arc::new(frames))],
            layout: None,
        };
        let copy = PageCopy {
            frame: 1,
            plane: Plane::Color,
            page: Digest::of("page"),
            position: [0, 0],
        };
        let (bytes, pages) = drawing.encode(&Copies {
            planes: &[copy],
            are_bled: false,
        });
        let read_page = |key| (key == pages[0]).then(|| png::encode(&picture(2)));
        assert_eq!(Drawing::decode(&bytes, read_page), Some(drawing));
        assert_eq!(Drawing::decode(&bytes, |_| None), None);
        assert!((0..bytes.len()).all(|end| Drawing::decode(&bytes[..end], read_page).is_none()));
    }
}
