//! Pictures into planes, and registers into planes and pictures.

use bytemuck::cast;

use super::machine::Machine;
use super::plane::{Layout, Plane};
use super::program::{Output, Program};
use super::tiles::TileSet;
use super::unchecked::{Vectors, write_rows};
use super::{BATCH, Corner, Lanes, TILE_HEIGHT, TILE_WIDTH, each_lane, for_tiles};
use crate::dataflow::{Op, ROUNDER, greater, lesser, polynomial};
use crate::graph::Texels;

/// Fills the stored rows of a plane with a picture that has the size of the plane's own canvas.
pub fn load(vectors: Vectors, texels: &Texels, plane: &mut Plane) {
    let (layout, rows) = (plane.layout, plane.occupied.rows());
    let (own, mut tiles) = (
        layout.own_tiles(1),
        TileSet::new(layout.tiles()[0], rows.clone()),
    );
    for row in rows.start.max(own.start)..rows.end.min(own.end) {
        tiles.insert_all(layout.own_tiles(0), row);
    }
    plane.clear_except(&tiles);
    let starts = Vec::from_iter(
        plane
            .stored_channels()
            .map(|channel| (usize::from(channel), plane.start(channel))),
    );
    let (size, per_pixel) = (
        texels.size().map(|side| side as i32),
        texels.words_per_pixel(),
    );
    let pixels: &[[u8; 4]] = texels.bytes().as_chunks().0;
    let mut corners = Vec::new();
    tiles.list(&mut corners);
    vectors.run(
        #[inline(always)]
        |vectors| {
            for &corner in &corners {
                let place = [corner[0] - layout.inset, corner[1] - layout.inset];
                let first = read_tile(pixels, per_pixel, size, place);
                let channels = match texels {
                    Texels::Color(_) => decode(vectors, first, layout.channels),
                    Texels::Bytes(_) => {
                        [0, 8, 16, 24].map(|shift| each_lane(|lane| first[lane] >> shift & 255))
                    }
                    Texels::Words { .. } => {
                        let mut channels = [first, [0; _], [0; _], [0; _]];
                        for word in 1..per_pixel {
                            channels[word] = read_tile(&pixels[word..], per_pixel, size, place);
                        }
                        channels
                    }
                };
                let mut is_occupied = false;
                for &(channel, _) in &starts {
                    is_occupied |= vectors.is_any(&channels[channel]);
                }
                if plane.occupied.set(corner, is_occupied) | is_occupied {
                    for &(channel, start) in &starts {
                        plane.set_tile(start, corner, channels[channel]);
                    }
                }
            }
        },
    );
}

/// Every `step`th word of a tile of a picture, with zeros where the tile hangs over the picture's edge.
#[inline(always)]
fn read_tile(
    words: &[[u8; 4]],
    step: usize,
    [width, height]: [i32; 2],
    [left, top]: Corner,
) -> Lanes {
    let mut rows = [[[0; 4]; TILE_WIDTH]; TILE_HEIGHT];
    let first = top as isize * width as isize + left as isize;
    let span = (TILE_HEIGHT - 1) * width as usize + TILE_WIDTH;
    // Whole rows are loaded even where they run on into the next row of the picture, and are then masked.
    if let Some(words) = words
        .get(first as usize..)
        .and_then(|words| words.get(..span))
        .filter(|_| step == 1)
    {
        for (y, row) in rows.iter_mut().enumerate() {
            row.copy_from_slice(&words[y * width as usize..][..TILE_WIDTH]);
        }
        return inside(cast(rows), [left, top], [width, height]);
    }
    for y in top.max(0)..height.min(top + TILE_HEIGHT as i32) {
        let line = &words[y as usize * width as usize * step..];
        for x in left.max(0)..width.min(left + TILE_WIDTH as i32) {
            rows[(y - top) as usize][(x - left) as usize] = line[x as usize * step];
        }
    }
    cast(rows)
}

/// Clears the lanes of a tile that lie outside a picture of this size.
#[inline(always)]
fn inside(lanes: Lanes, [left, top]: Corner, [width, height]: [i32; 2]) -> Lanes {
    each_lane(
        #[inline(always)]
        |lane| {
            let x = left.wrapping_add((lane % TILE_WIDTH) as i32) as u32;
            let y = top.wrapping_add((lane / TILE_WIDTH) as i32) as u32;
            lanes[lane] & u32::from((x < width as u32) & (y < height as u32)).wrapping_neg()
        },
    )
}

/// sRGB bytes with straight alpha into linear light with premultiplied alpha.
#[inline(always)]
fn decode(vectors: Vectors, packed: Lanes, wanted: u8) -> [Lanes; 4] {
    let unit =
        |lane: usize, shift: u32| (packed[lane] >> shift & 255) as i32 as f32 * (1.0 / 255.0);
    let mut channels = [[0; _]; 4];
    channels[3] = each_lane(|lane| unit(lane, 24).to_bits());
    if wanted & 0b0111 != 0 && vectors.is_any(&channels[3]) {
        for (channel, shift) in channels.iter_mut().zip([0, 8, 16]) {
            *channel = each_lane(
                #[inline(always)]
                |lane| (to_linear(unit(lane, shift)) * unit(lane, 24)).to_bits(),
            );
        }
    }
    channels
}

/// The same fit as `decode_color` in `render/image/quad.wgsl`. It is within 0.02 of a level, so every colour comes back exactly.
#[inline(always)]
fn to_linear(x: f32) -> f32 {
    let curve = polynomial(
        x,
        [
            0.000_929, 0.032_427, 0.522_076, 0.658_177, -0.294_984, 0.081_375,
        ],
    );
    if x <= 0.04045 {
        x * (1.0 / 12.92)
    } else {
        curve
    }
}

/// From 0 to 255, within 0.02 of the standard's curve. Square roots are slow, so this fit takes only one.
#[inline(always)]
fn to_srgb(linear: f32) -> f32 {
    let linear = lesser(greater(linear, 0.0), 1.0);
    let curve = polynomial(linear, [-11.1647, -618.5834, -3012.303, -1927.2596])
        + polynomial(linear, [414.1019, 1664.7475, 3275.2454, 470.2342]) * linear.sqrt();
    if linear <= 0.003_130_8 {
        linear * (12.92 * 255.0)
    } else {
        curve
    }
}

impl Output {
    #[inline(always)]
    fn clamp(&self, lanes: Lanes) -> Lanes {
        match self.bounds {
            Some([low, high]) => {
                each_lane(|lane| Op::FClamp.eval(lanes[lane], low.to_bits(), high.to_bits()))
            }
            None => lanes,
        }
    }
}

/// Writes a batch's results to a plane, as zeros where a tile hangs over the plane's own canvas. A tile that stays clear is
/// not written.
pub fn store(
    vectors: Vectors,
    machine: &mut Machine,
    program: &Program,
    corners: &[Corner],
    plane: &mut Plane,
) {
    let Layout { size, inset, .. } = plane.layout;
    vectors.run(
        #[inline(always)]
        |vectors| {
            let size @ [width, height] = size.map(|side| side - 2 * inset);
            let place = |corner: Corner| corner.map(|along| along - inset);
            let (all, stride) = (u32::MAX >> (32 - corners.len()), plane.stride);
            // Alpha comes last, and usually settles that a tile is occupied.
            let mut clear = all;
            for &output in program.outputs.iter().rev() {
                let [result] = machine.results([output.register]);
                for_tiles!(tile in clear => {
                    clear ^= u32::from(vectors.is_any(&output.clamp(result.get(tile)))) << tile
                });
            }
            let (mut hanging, mut changed, mut distances) = (0, 0, [0; BATCH]);
            for ((tile, &corner), distance) in corners.iter().enumerate().zip(&mut distances) {
                let [x, y] = place(corner);
                let is_whole = (x >= 0)
                    & (x + TILE_WIDTH as i32 <= width)
                    & (y >= 0)
                    & (y + TILE_HEIGHT as i32 <= height);
                hanging |= u32::from(!is_whole) << tile;
                *distance = plane.distance(corner);
                let is_occupied = clear >> tile & 1 == 0;
                changed |= u32::from(plane.occupied.set(corner, is_occupied) | is_occupied) << tile;
            }
            for &output in &program.outputs {
                let ([result], start) = (
                    machine.results([output.register]),
                    plane.start(output.channel),
                );
                let words = bytemuck::cast_slice_mut(&mut plane.words);
                macro_rules! store {
                    ($tile:expr, $lanes:expr) => {{
                        let (tile, lanes): (usize, Lanes) = ($tile, $lanes);
                        let first = (start + distances[tile % BATCH]) as usize;
                        write_rows(&mut words[first..], stride, lanes);
                    }};
                }
                for_tiles!(tile in changed & !hanging => store!(tile, output.clamp(result.get(tile))));
                for_tiles!(tile in changed & hanging => {
                    store!(tile, inside(output.clamp(result.get(tile)), place(corners[tile]), size))
                });
            }
        },
    );
}

/// Some rows of a picture that starts clear.
pub struct PictureRows<'a> {
    pub pixels: &'a mut [[u8; 4]],
    pub width: usize,
    pub top: usize,
}

/// Writes a batch's four results to a picture, as sRGB bytes with straight alpha.
pub fn encode(
    vectors: Vectors,
    machine: &mut Machine,
    program: &Program,
    corners: &[Corner],
    picture: &mut PictureRows,
) {
    let outputs = [0, 1, 2, 3].map(|channel| program.outputs[channel]);
    let results = machine.results(outputs.map(|output| output.register));
    vectors.run(
        #[inline(always)]
        |vectors| {
            for (tile, &corner) in corners.iter().enumerate() {
                let alphas = outputs[3].clamp(results[3].get(tile));
                let packed =
                    each_lane(|lane| u32::from(crate::graph::Alphas::byte(alphas[lane])) << 24);
                if !vectors.is_any(&packed) {
                    continue;
                }
                let scales = each_lane(|lane| {
                    if packed[lane] == 0 {
                        0
                    } else {
                        (1.0 / f32::from_bits(alphas[lane])).to_bits()
                    }
                });
                // One channel after another is quicker than all three at once. The colours need no `Output::clamp`,
                // since `to_srgb` clamps to a range that lies within their bounds.
                let mut pixels = packed;
                for (channel, result) in results[..3].iter().enumerate() {
                    let values = result.get(tile);
                    pixels = each_lane(
                        #[inline(always)]
                        |lane| {
                            let linear =
                                f32::from_bits(values[lane]) * f32::from_bits(scales[lane]);
                            let byte = (to_srgb(linear) + ROUNDER).to_bits() & 255;
                            pixels[lane] | byte << (8 * channel)
                        },
                    );
                }
                picture.set_tile(corner, pixels);
            }
        },
    );
}

impl PictureRows<'_> {
    #[inline(always)]
    fn set_tile(&mut self, [x, y]: Corner, lanes: Lanes) {
        let (room, pixels) = (
            self.width - x as usize,
            &mut self.pixels[(y as usize - self.top) * self.width + x as usize..],
        );
        if room >= TILE_WIDTH && pixels.len() >= (TILE_HEIGHT - 1) * self.width + TILE_WIDTH {
            return write_rows(pixels, self.width, lanes);
        }
        let length = room.min(TILE_WIDTH);
        for (row, lanes) in pixels
            .chunks_mut(self.width)
            .zip(lanes.as_chunks::<TILE_WIDTH>().0)
        {
            row[..length].copy_from_slice(bytemuck::cast_slice(&lanes[..length]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fits_follow_the_srgb_standard() {
        for step in 0..=25_500 {
            let encoded = f64::from(step) / 25_500.0;
            let linear = match encoded <= 0.04045 {
                true => encoded / 12.92,
                false => ((encoded + 0.055) / 1.055).powf(2.4),
            };
            let miss = |linear: f32| (f64::from(to_srgb(linear)) - 255.0 * encoded).abs();
            assert!(miss(linear as f32) < 0.02, "{encoded}");
            assert!(miss(to_linear(encoded as f32)) < 0.05, "{encoded}");
        }
    }
}
