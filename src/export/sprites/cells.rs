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
            self.for_each_run(style.plane, rows, |[x, y], bytes| {
                copy_visible(bytes, &mut pixels[y * width + x..]);
            });
        });
        Page { period, ..page }
    }

    /// The frames' pixels as they are.
    pub fn untouched(self, content: Content) -> Page<'a> {
        let (id, size, period) = (self.layout(), self.size, Some(self.grid.cell[0]));
        let draw = move |rows: Range<usize>, target: &mut dyn Rows| {
            self.for_each_run(Plane::Color, rows, |[x, y], bytes| {
                target.row_mut(y)[x * 4..][..bytes.len()].copy_from_slice(bytes);
            });
        };
        let page = Page::new(id, size, content, Pixels::Rows(Arc::new(draw)));
        Page {
            period,
            keeps_hidden_color: true,
            ..page
        }
    }

    /// Visits each row of a frame that lies in `rows` of the page, with its place among those. It takes one frame after
    /// another, so that memory is read in order.
    fn for_each_run(
        &self,
        plane: Plane,
        rows: Range<usize>,
        mut visit: impl FnMut([usize; 2], &[u8]),
    ) {
        let first_at = |y: usize| {
            y.saturating_sub(self.margin as usize) / self.grid.cell[1] as usize
                * self.grid.columns as usize
        };
        let end = first_at(rows.end) + self.grid.columns as usize;
        for (index, frame) in self
            .frames
            .iter()
            .enumerate()
            .take(end)
            .skip(first_at(rows.start))
        {
            let (Some(image), [x, top]) = (
                frame.plane(plane),
                self.position(index).map(|at| at as usize),
            ) else {
                continue;
            };
            let length = image.width() as usize * 4;
            for y in rows.start.max(top)..rows.end.min(top + image.height() as usize) {
                visit(
                    [x, y - rows.start],
                    &image.as_raw()[(y - top) * length..][..length],
                );
            }
        }
    }
}
