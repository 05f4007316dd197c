//! Composing a uniform grid of frames.

use std::ops::Range;
use std::sync::Arc;

use super::canvas::copy_visible;
use super::page::{PageStyle, bled_page};
use crate::export::encode::{Page, Pixels, Rows};
use crate::files::Digest;
use crate::pack::Grid;
use crate::pixels::{Content, Frame, Plane};

/// The size that holds any of the frames.
pub fn largest(frames: &[&Frame]) -> [u32; 2] {
    frames.iter().fold([1, 1], |[width, height], frame| {
        [
            width.max(frame.image.width()),
            height.max(frame.image.height()),
        ]
    })
}

/// Frames in a grid, each `margin` from its cell's top left.
#[derive(Clone)]
pub struct Cells<'a> {
    /// A digest of the frames, in this order.
    pub id: Digest,
    pub frames: Vec<&'a Frame>,
    pub grid: Grid,
    pub margin: u32,
    pub size: [u32; 2],
}

impl<'a> Cells<'a> {
    pub fn position(&self, index: usize) -> [u32; 2] {
        self.grid.position(index as u32).map(|at| at + self.margin)
    }

    fn layout(&self) -> Digest {
        Digest::of_parts([
            self.id.as_ref(),
            format!("{:?} {} {:?}", self.grid, self.margin, self.size).as_bytes(),
        ])
    }

    /// Clear pixels lose their own colour, and are bled.
    pub fn bled(self, style: PageStyle) -> Page<'a> {
        let (width, period) = (self.size[0] as usize, Some(self.grid.cell[0]));
        let page = bled_page(self.layout(), self.size, style, move |rows, pixels| {
            for (y, row) in rows.zip(pixels.chunks_exact_mut(width)) {
                self.runs(style.plane, y)
                    .for_each(|(x, bytes)| copy_visible(bytes, &mut row[x..]));
            }
        });
        Page { period, ..page }
    }

    /// The frames' pixels as they are.
    pub fn untouched(self, content: Content) -> Page<'a> {
        let (id, size, period) = (self.layout(), self.size, Some(self.grid.cell[0]));
        let draw = move |rows: Range<usize>, target: &mut dyn Rows| {
            for (row, y) in rows.enumerate() {
                for (x, bytes) in self.runs(Plane::Color, y) {
                    target.row_mut(row)[x * 4..][..bytes.len()].copy_from_slice(bytes);
                }
            }
        };
        let page = Page::new(id, size, content, Pixels::Rows(Arc::new(draw)));
        Page {
            period,
            keeps_hidden_color: true,
            ..page
        }
    }

    /// The row of each frame that lies on row `y` of the page, with its x.
    fn runs(&self, plane: Plane, y: usize) -> impl Iterator<Item = (usize, &'a [u8])> {
        let [width, height] = self.grid.cell.map(|side| side as usize);
        let margin = self.margin as usize;
        let place = y.checked_sub(margin).map(|y| (y / height, y % height));
        let frames =
            place.and_then(|(row, _)| self.frames.chunks(self.grid.columns as usize).nth(row));
        frames
            .into_iter()
            .flatten()
            .zip((margin..).step_by(width))
            .filter_map(move |(frame, x)| {
                let image = frame.plane(plane)?;
                let length = image.width() as usize * 4;
                Some((x, image.as_raw().get(place?.1 * length..)?.get(..length)?))
            })
    }
}
