//! A tileset's cells joined into one sheet for its effects, and cut apart again.

use crate::pixels::{Frame, FrameSpec, Frames, Plane, RgbaImage, Timeline, crop};

/// The tiles that are wanted of the sheets that a job draws.
pub struct Tileset {
    tiles: Timeline,
    cell: [u32; 2],
    columns: u32,
}

impl Tileset {
    pub fn new(cells: &Frames, tiles: Timeline) -> Self {
        Self {
            tiles,
            cell: cells.frames[0].size(),
            columns: cells.sheet_columns.unwrap_or(1),
        }
    }

    pub fn cell(&self) -> [u32; 2] {
        self.cell
    }

    fn corner(&self, index: usize) -> [u32; 2] {
        [
            index as u32 % self.columns * self.cell[0],
            index as u32 / self.columns * self.cell[1],
        ]
    }

    /// The cells side by side, with no margin or spacing.
    pub fn join(&self, cells: &Frames) -> Frames {
        let rows = (cells.frames.len() as u32).div_ceil(self.columns);
        let joined = |plane: Plane| {
            let mut sheet = RgbaImage::from_pixel(
                self.columns * self.cell[0],
                rows * self.cell[1],
                plane.blank().into(),
            );
            for (index, cell) in cells
                .frames
                .iter()
                .enumerate()
                .filter_map(|(index, frame)| Some((index, frame.plane(plane)?)))
            {
                let [left, top] = self.corner(index);
                image::imageops::replace(&mut sheet, cell, left.into(), top.into());
            }
            sheet
        };
        let maps = cells.frames[0]
            .maps
            .keys()
            .map(|&plane| (plane, joined(plane)));
        Frames {
            frames: vec![Frame {
                maps: maps.collect(),
                ..Frame::still(joined(Plane::Color))
            }],
            ..Frames::default()
        }
    }

    /// The sheet, once at each time that a tile is wanted.
    pub fn sheets(&self) -> Timeline {
        let specs: Vec<_> = self
            .tiles
            .times()
            .into_iter()
            .map(|time| FrameSpec {
                source: 0,
                time,
                run: 0,
            })
            .collect();
        let frames = Frames {
            frames: vec![Frame::still(RgbaImage::default()); specs.len()],
            ..Frames::default()
        };
        Timeline {
            frames,
            specs,
            is_timed: self.tiles.is_timed,
        }
    }

    pub fn cut(self, sheets: &Frames) -> Frames {
        let (times, mut tiles) = (self.tiles.times(), self.tiles.frames.clone());
        for (tile, spec) in tiles.frames.iter_mut().zip(&self.tiles.specs) {
            let sheet = &sheets.frames[times.partition_point(|&time| time < spec.time)];
            let part = |image| crop(image, self.corner(spec.source), self.cell);
            (tile.image, tile.maps) = (
                part(&sheet.image),
                sheet
                    .maps
                    .iter()
                    .map(|(&plane, map)| (plane, part(map)))
                    .collect(),
            );
        }
        tiles
    }
}
