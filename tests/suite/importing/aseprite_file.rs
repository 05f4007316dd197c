//! Writes small Aseprite files, by the published description of the format.

use std::io::Write;

use image::RgbaImage;

pub const VISIBLE: u16 = 1;

#[derive(Clone, Copy)]
pub struct Layer {
    pub flags: u16,
    /// 0 is a picture, 1 a group and 2 a tilemap.
    pub kind: u16,
    pub depth: u16,
    pub mode: u16,
    pub opacity: u8,
}

pub const PLAIN: Layer = Layer {
    flags: VISIBLE,
    kind: 0,
    depth: 0,
    mode: 0,
    opacity: 255,
};

pub struct AsepriteFile {
    size: [u32; 2],
    /// 1 says that layers have opacity, and 2 that groups are blended as one.
    pub flags: u32,
    frames: Vec<Vec<u8>>,
    chunks: Vec<Vec<u8>>,
}

fn words(values: &[u16]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

fn longs(values: &[u32]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

fn text(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u16]), text.as_bytes()].concat()
}

fn sized(bytes: Vec<u8>) -> Vec<u8> {
    [longs(&[bytes.len() as u32 + 4]), bytes].concat()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn cel_header(layer: u16, [x, y]: [i16; 2], kind: u16, z_index: i16) -> Vec<u8> {
    let place = words(&[layer, x as u16, y as u16]);
    [place, vec![255], words(&[kind, z_index as u16]), vec![0; 5]].concat()
}

impl AsepriteFile {
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            size,
            flags: 1,
            frames: Vec::new(),
            chunks: Vec::new(),
        }
    }

    fn chunk(mut self, kind: u16, parts: &[Vec<u8>]) -> Self {
        self.chunks
            .push(sized([words(&[kind]), parts.concat()].concat()));
        self
    }

    pub fn layer(self, layer: Layer) -> Self {
        self.named_layer("layer", layer)
    }

    pub fn named_layer(self, name: &str, layer: Layer) -> Self {
        let head = words(&[layer.flags, layer.kind, layer.depth, 0, 0, layer.mode]);
        let tileset = if layer.kind == 2 {
            longs(&[0])
        } else {
            Vec::new()
        };
        self.chunk(
            0x2004,
            &[head, vec![layer.opacity, 0, 0, 0], text(name), tileset],
        )
    }

    pub fn cel(self, layer: u16, position: [i16; 2], z_index: i16, image: &RgbaImage) -> Self {
        let size = words(&[image.width() as u16, image.height() as u16]);
        self.chunk(
            0x2005,
            &[cel_header(layer, position, 2, z_index), size, zlib(image)],
        )
    }

    pub fn linked_cel(self, layer: u16, frame: u16) -> Self {
        self.chunk(0x2005, &[cel_header(layer, [0, 0], 1, 0), words(&[frame])])
    }

    /// A tileset of the empty tile and one more.
    pub fn tileset(self, tile: &RgbaImage) -> Self {
        let pixels = zlib(&[&vec![0; tile.len()], tile.as_raw().as_slice()].concat());
        let size = words(&[tile.width() as u16, tile.height() as u16, 1]);
        let length = longs(&[pixels.len() as u32]);
        self.chunk(
            0x2023,
            &[
                longs(&[0, 6, 2]),
                size,
                vec![0; 14],
                text(""),
                length,
                pixels,
            ],
        )
    }

    /// One row of tiles. The top three bits of each flip it in x, in y and diagonally.
    pub fn tilemap_cel(self, layer: u16, tiles: &[u32]) -> Self {
        let masks = longs(&[0x1fff_ffff, 1 << 31, 1 << 30, 1 << 29]);
        let size = words(&[tiles.len() as u16, 1, 32]);
        self.chunk(
            0x2005,
            &[
                cel_header(layer, [0, 0], 3, 0),
                size,
                masks,
                vec![0; 10],
                zlib(&longs(tiles)),
            ],
        )
    }

    /// `direction` is forward, reverse, ping-pong or ping-pong reverse, from 0.
    pub fn tag(self, name: &str, from: u16, to: u16, direction: u8) -> Self {
        self.repeated_tag(name, [from, to], direction, 0)
    }

    pub fn repeated_tag(self, name: &str, span: [u16; 2], direction: u8, repeats: u16) -> Self {
        let (count, rest) = (words(&[1, 0, 0, 0, 0]), words(&[repeats, 0, 0, 0, 0, 0]));
        self.chunk(
            0x2018,
            &[count, words(&span), vec![direction], rest, text(name)],
        )
    }

    pub fn profile(self, icc: &[u8]) -> Self {
        let head = [words(&[2, 0]), longs(&[0, 0, 0, icc.len() as u32])].concat();
        self.chunk(0x2007, &[head, icc.into()])
    }

    /// The centre and the pivot are measured from the slice's own corner.
    pub fn slice(self, bounds: [u32; 4], center: [u32; 4], pivot: [u32; 2]) -> Self {
        let key = [longs(&[0]), longs(&bounds), longs(&center), longs(&pivot)].concat();
        self.chunk(0x2022, &[longs(&[1, 3, 0]), text("slice"), key])
    }

    pub fn end_frame(mut self, duration_ms: u16) -> Self {
        let chunks = std::mem::take(&mut self.chunks);
        let head = words(&[0xf1fa, chunks.len() as u16, duration_ms, 0, 0, 0]);
        self.frames.push(sized([head, chunks.concat()].concat()));
        self
    }

    pub fn bytes(self) -> Vec<u8> {
        let [width, height] = self.size.map(|side| side as u16);
        let mut header = words(&[0xa5e0, self.frames.len() as u16, width, height, 32]);
        header.extend(longs(&[self.flags]));
        header.resize(124, 0);
        sized([header, self.frames.concat()].concat())
    }
}
