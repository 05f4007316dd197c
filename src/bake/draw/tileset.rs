//! A tileset's cells joined into one sheet for its effects, and cut apart again.

use rayon::prelude::*;

use crate::pixels::{
    Frame, FrameSpec, Frames, Plane, RgbaImage, Timeline, crop, normals, regions, texels,
};

/// Shapes are bevelled as if they were at most this many cells long, so that a middle tile can be repeated.
const BEVELLED_CELLS: u32 = 3;

/// The sheet's grid, and the tiles to cut from the sheets that a job draws.
pub struct Tileset {
    tiles: Timeline,
    cell: [u32; 2],
    columns: u32,
}

impl Tileset {
    pub fn new(cells: &Frames, columns: u32, tiles: Timeline) -> Self {
        Self {
            tiles,
            cell: cells.frames[0].size(),
            columns,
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
            ..cells.without_frames()
        }
    }

    pub fn regions(&self, cells: &Frames) -> RgbaImage {
        regions::of_tileset(&self.join(cells).frames[0].image, self.cell)
    }

    /// Gives each cell its part of the whole sheet's normal map. A ground cell gets a separate map, so that it tiles.
    pub fn add_normals(&self, cells: &mut Frames, regions: &RgbaImage) {
        let (sheet, filter) = (self.join(cells).frames.remove(0).image, cells.filter);
        let largest = BEVELLED_CELLS * self.cell[0].max(self.cell[1]);
        let whole = normals::from_shapes(&sheet, filter, largest);

        let cells = cells.frames.par_iter_mut().enumerate();
        cells.for_each(|(index, cell)| {
            let is_ground = texels(regions)[index][3] == 255;
            let map = match is_ground {
                true => normals::from_sprite(&cell.image, filter),
                false => crop(&whole, self.corner(index), self.cell),
            };
            cell.maps.insert(Plane::Normal, map);
        });
    }

    /// A timeline that draws the whole sheet once for each distinct time of the tiles.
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
