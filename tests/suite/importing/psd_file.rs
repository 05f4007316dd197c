//! Writes small layered Photoshop files, by the published description of the format.

use std::io::Write;

use image::RgbaImage;

#[derive(Clone)]
pub struct PsdLayer {
    pub name: &'static str,
    pub corner: [i32; 2],
    pub image: RgbaImage,
    pub mode: &'static [u8; 4],
    pub opacity: u8,
    pub is_clipped: bool,
    pub is_hidden: bool,
    /// Its red channel is the mask, which lies at the canvas's corner. Outside it, the layer shows.
    pub mask: Option<RgbaImage>,
    /// Tagged blocks.
    pub blocks: Vec<(&'static [u8; 4], Vec<u8>)>,
}

impl PsdLayer {
    pub fn new(name: &'static str, corner: [i32; 2], image: RgbaImage) -> Self {
        Self {
            name,
            corner,
            image,
            mode: b"norm",
            opacity: 255,
            is_clipped: false,
            is_hidden: false,
            mask: None,
            blocks: Vec::new(),
        }
    }

    pub fn empty(name: &'static str) -> Self {
        Self::new(name, [0, 0], RgbaImage::default())
    }

    /// The records of a group with this one's name and settings, around `children`.
    pub fn around(mut self, children: Vec<Self>) -> Vec<Self> {
        let mut divider = Self::empty("</Layer group>");
        divider.blocks.push((b"lsct", vec![0, 0, 0, 3]));
        self.blocks
            .push((b"lsct", [&[0, 0, 0, 1][..], b"8BIM", self.mode].concat()));
        [vec![divider], children, vec![self]].concat()
    }
}

#[derive(Clone)]
pub struct PsdFile {
    /// From the bottom up.
    pub layers: Vec<PsdLayer>,
    /// It is opaque, and gives the canvas its size.
    pub flat_picture: RgbaImage,
    /// False says that the flattened picture is a stand-in.
    pub is_compatible: bool,
    pub is_large: bool,
    pub sample_bytes: u16,
    /// Raw, RLE, ZIP or ZIP with prediction, from 0.
    pub compression: u16,
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn bounds([left, top]: [i32; 2], image: &RgbaImage) -> Vec<u8> {
    let edges = [
        top,
        left,
        top + image.height() as i32,
        left + image.width() as i32,
    ];
    edges.map(i32::to_be_bytes).concat()
}

impl PsdFile {
    pub fn new([width, height]: [u32; 2], layers: Vec<PsdLayer>) -> Self {
        Self {
            layers,
            flat_picture: RgbaImage::from_pixel(width, height, [255; 4].into()),
            is_compatible: false,
            is_large: false,
            sample_bytes: 1,
            compression: 1,
        }
    }

    /// A number of `bytes` in a PSD, and of twice as many in a PSB.
    fn length(&self, length: usize, bytes: usize) -> Vec<u8> {
        (length as u64).to_be_bytes()[8 - (bytes << u8::from(self.is_large))..].into()
    }

    fn long_sized(&self, bytes: &[u8]) -> Vec<u8> {
        [&self.length(bytes.len(), 4), bytes].concat()
    }

    fn rows(&self, image: &RgbaImage, channel: usize, is_predicted: bool) -> Vec<Vec<u8>> {
        let sample =
            |x: u32, y| u16::from(image[(x, y)][channel]) * (256 * (self.sample_bytes - 1) + 1);
        let stored = |x: u32, y| {
            let left = if is_predicted && x > 0 {
                sample(x - 1, y)
            } else {
                0
            };
            sample(x, y).wrapping_sub(left).to_be_bytes()[2 - usize::from(self.sample_bytes)..]
                .to_vec()
        };
        let row = |y| (0..image.width()).flat_map(|x| stored(x, y)).collect();
        (0..image.height()).map(row).collect()
    }

    fn channel(&self, image: &RgbaImage, channel: usize) -> Vec<u8> {
        let rows = self.rows(image, channel, self.compression == 3);
        let data = match self.compression {
            0 => rows.concat(),
            1 => {
                let literal = |run: &[u8]| [&[run.len() as u8 - 1], run].concat();
                let packed = Vec::from_iter(
                    rows.iter()
                        .map(|row| Vec::from_iter(row.chunks(128).flat_map(literal))),
                );
                let lengths = packed.iter().flat_map(|row| self.length(row.len(), 2));
                lengths.chain(packed.concat()).collect()
            }
            _ => {
                let mut encoder =
                    flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(&rows.concat()).unwrap();
                encoder.finish().unwrap()
            }
        };
        [&self.compression.to_be_bytes()[..], &data].concat()
    }

    /// A layer's record, and its channels.
    fn layer(&self, layer: &PsdLayer) -> (Vec<u8>, Vec<u8>) {
        let own = [(-1_i16, 3), (0, 0), (1, 1), (2, 2)];
        let mut channels =
            Vec::from(own.map(|(id, channel)| (id, self.channel(&layer.image, channel))));
        channels.extend(layer.mask.iter().map(|mask| (-2, self.channel(mask, 0))));
        let mut record = bounds(layer.corner, &layer.image);
        record.extend((channels.len() as u16).to_be_bytes());
        for (id, data) in &channels {
            record.extend(
                id.to_be_bytes()
                    .into_iter()
                    .chain(self.length(data.len(), 4)),
            );
        }
        let flags = [
            layer.opacity,
            layer.is_clipped.into(),
            2 * u8::from(layer.is_hidden),
            0,
        ];
        record.extend([*b"8BIM", *layer.mode, flags].concat());

        let mask = layer
            .mask
            .as_ref()
            .map(|mask| [bounds([0, 0], mask), vec![255, 0, 0, 0]].concat());
        let mut extra = [
            sized(&mask.unwrap_or_default()),
            sized(&[]),
            vec![1, b'?', 0, 0],
        ]
        .concat();
        let units = layer.name.encode_utf16();
        let name = (units.clone().count() as u32)
            .to_be_bytes()
            .into_iter()
            .chain(units.flat_map(u16::to_be_bytes));
        for (key, data) in layer.blocks.iter().chain([&(b"luni", name.collect())]) {
            extra.extend([&b"8BIM"[..], *key, &sized(data)].concat());
        }
        record.extend(sized(&extra));
        (
            record,
            channels.into_iter().flat_map(|(_, data)| data).collect(),
        )
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (records, pixels): (Vec<_>, Vec<_>) =
            self.layers.iter().map(|layer| self.layer(layer)).unzip();
        let count = (self.layers.len() as u16).to_be_bytes().to_vec();
        let mut layers = self.long_sized(&[count, records.concat(), pixels.concat()].concat());
        if self.sample_bytes == 2 {
            layers = [self.long_sized(&[]), sized(&[]), b"8BIMLr16".into(), layers].concat();
        }
        let (width, height) = self.flat_picture.dimensions();
        let version_info = [
            &b"8BIM\x04\x21\0\0"[..],
            &sized(&[0, 0, 0, 1, self.is_compatible.into(), 0]),
        ]
        .concat();
        let flat_picture = (0..3).flat_map(|channel| self.rows(&self.flat_picture, channel, false));
        [
            b"8BPS".into(),
            [1 + u16::from(self.is_large), 0, 0, 0, 3]
                .map(u16::to_be_bytes)
                .concat(),
            [height, width].map(u32::to_be_bytes).concat(),
            [8 * self.sample_bytes, 3].map(u16::to_be_bytes).concat(),
            sized(&[]),
            sized(&version_info),
            self.long_sized(&layers),
            [0, 0].into_iter().chain(flat_picture.flatten()).collect(),
        ]
        .concat()
    }
}
