//! Finds the roads and water on a ground tile. They get no snow, so that players can still read the level's layout.

use std::ops::Range;

use glam::{IVec2, Vec3, Vec3Swizzles, Vec4Swizzles};

use super::top_view::TopView;
use crate::mesh::face::Face;
use crate::pixels::linear_to_srgb;

/// The ground is judged at this many points along its longer side.
const SAMPLES: i32 = 96;
/// Cosines of slopes: the steepest bank at a tile's rim, the steepest path, and the steepest that counts as level.
const BANK: f32 = 0.6;
const PATH: f32 = 0.8;
const LEVEL: f32 = 0.995;
/// As fractions of the model's shorter side: how deep a path may be sunk, and the difference in height that counts as flush.
const DEEPEST: f32 = 0.12;
const FLUSH: f32 = 0.004;
/// The least distance in sRGB between the colours of a sunken path and of the paving round it.
const CONTRAST: f32 = 0.2;

#[derive(Clone, Copy, PartialEq)]
enum Terrain {
    Grass,
    Earth,
    Water,
    Other,
}

fn terrain(color: Vec3) -> Terrain {
    let (high, range) = (
        color.max_element(),
        color.max_element() - color.min_element(),
    );
    let sector = color.max_position();
    let turn = (color[(sector + 1) % 3] - color[(sector + 2) % 3]) / range + 2.0 * sector as f32;
    match (60.0 * turn, range / high) {
        (55.0..165.0, 0.25..) => Terrain::Grass,
        (15.0..55.0, 0.15..0.8) => Terrain::Earth,
        (175.0..230.0, 0.3..) => Terrain::Water,
        _ => Terrain::Other,
    }
}

fn color_at(face: &Face, point: Vec3) -> Vec3 {
    face.base_color(point).xyz().map(linear_to_srgb)
}

#[derive(Clone, Copy)]
struct Sample {
    height: f32,
    rise: f32,
    color: Vec3,
    is_on_rim: bool,
}

/// What the ground is made of, apart from its paths.
#[derive(Clone, Copy)]
enum Ground {
    /// Earth and water that lie no higher than the grass are paths. So is anything else that is sunk below it and is not grass.
    Grass,
    /// Paving of this sRGB colour. A sunken area of another colour is a path if it reaches the model's rim. That rules out
    /// the recessed lid of a crate.
    Paving(Vec3),
    /// A slab of water alone.
    Water,
}

pub struct Paths {
    ground: Ground,
    /// In cells: the range of heights in which paths may lie, and the height below which a surface counts as sunk.
    heights: Range<f32>,
    sunk: f32,
}

impl Paths {
    /// `None` if the model does not look like a ground tile.
    pub fn new(top: &TopView) -> Option<Self> {
        let samples = samples(top);
        let side = top.extent.xy().min_element() / super::TALLNESS;
        let between = |ground, low: f32, high: f32| Self {
            ground,
            heights: low - DEEPEST * side..high + FLUSH * side,
            sunk: low - FLUSH * side,
        };
        let level = || samples.iter().filter(|it| it.rise > LEVEL);
        let share = |kind| {
            level().filter(|it| terrain(it.color) == kind).count() as f32 / samples.len() as f32
        };
        let mut rim = Vec::from_iter(samples.iter().filter(|it| it.is_on_rim && it.rise > BANK));
        rim.sort_by(|one, other| one.height.total_cmp(&other.height));

        let grass = Vec::from_iter(rim.iter().filter(|it| terrain(it.color) == Terrain::Grass));
        if share(Terrain::Grass) > 0.05 && !grass.is_empty() {
            let [low, high] = [1, 9].map(|tenths| grass[grass.len() * tenths / 10].height);
            // A bevelled rim lies a little below the lawn.
            let lawn = level().filter(|it| {
                terrain(it.color) == Terrain::Grass && it.height < high + DEEPEST * side
            });
            return Some(between(
                Ground::Grass,
                low,
                lawn.fold(high, |high, it| high.max(it.height)),
            ));
        }
        let highest = rim.iter().rfind(|it| it.rise > LEVEL)?;
        // A thick square slab is more likely a crate than a tile.
        let is_square =
            top.pixels.iter().filter(|it| it.height >= 0.0).count() * 8 > top.pixels.len() * 7;
        let is_slab =
            (FLUSH * side..if is_square { 0.1 } else { 0.6 } * side).contains(&highest.height);
        if is_slab && share(Terrain::Water) > 0.6 {
            return Some(between(Ground::Water, highest.height, highest.height));
        }
        let paved = between(
            Ground::Paving(highest.color),
            highest.height,
            highest.height,
        );
        let on_path =
            |it: &&&Sample| paved.lies_at(it.height, it.rise) && paved.is_path(it.color, it.height);
        let crossings = rim.iter().filter(on_path).count();
        (level().count() * 2 > samples.len() && crossings * 20 > rim.len()).then_some(paved)
    }

    /// Whether a point of a face is part of a path. `rise` is the cosine of its slope.
    pub fn holds(&self, face: &Face, point: Vec3, height: f32, rise: f32) -> bool {
        // A road's markings may have the colour of the paving.
        let is_road = matches!(self.ground, Ground::Paving(_)) && height < self.sunk;
        self.lies_at(height, rise) && (is_road || self.is_path(color_at(face, point), height))
    }

    fn lies_at(&self, height: f32, rise: f32) -> bool {
        rise > PATH && self.heights.contains(&height)
    }

    fn is_path(&self, color: Vec3, height: f32) -> bool {
        match (self.ground, terrain(color)) {
            (Ground::Grass, Terrain::Grass) => false,
            (Ground::Grass, Terrain::Earth) | (Ground::Grass | Ground::Water, Terrain::Water) => {
                true
            }
            (Ground::Grass, Terrain::Other) => height < self.sunk,
            (Ground::Paving(own), _) => height < self.sunk && color.distance(own) > CONTRAST,
            (Ground::Water, _) => false,
        }
    }
}

fn samples(top: &TopView) -> Vec<Sample> {
    let stride = top.size.max_element() / SAMPLES + 1;
    let along = |length: i32| (stride / 2..length).step_by(stride as usize);
    let places = along(top.size.y).flat_map(|y| along(top.size.x).map(move |x| IVec2::new(x, y)));
    let sample = |place: IVec2| {
        let index = top.index(place)?;
        let ((face, point), pixel) = (top.shown(index), top.pixels[index]);
        let steps = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        Some(Sample {
            height: pixel.height,
            rise: pixel.normal.z,
            color: color_at(&face, point),
            is_on_rim: steps
                .iter()
                .any(|step| top.index(place + step * stride).is_none()),
        })
    };
    places.filter_map(sample).collect()
}
