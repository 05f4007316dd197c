//! The model as the sky sees it: the highest face in each pixel.

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::mesh::face::Face;
use crate::mesh::raster::spans;
use crate::scene::{Part, Scene, area_normal, triangles};

/// The view's resolution in pixels per cell of the deposit, and the limit on its side in pixels.
const PER_CELL: f32 = 3.0;
const MOST_ALONG: f32 = 1000.0;
/// In cells: how far above a point a surface must be to shelter it.
const LEAST_SHELTER: f32 = 0.5;
/// In cells: how far a surface close beside a point must rise above it to count as a wall.
const WALL: f32 = 0.6;

#[derive(Clone, Copy)]
pub struct Pixel {
    /// In cells. It is negative where there is nothing.
    pub height: f32,
    /// The geometric normal, with z towards the sky.
    pub normal: Vec3,
    /// The face's index among the triangles of all the parts.
    pub face: u32,
    part: u32,
}

pub struct TopView<'a> {
    scene: &'a Scene,
    parts: &'a [&'a Part],
    /// The number of each part's first face.
    firsts: Vec<u32>,
    /// From the world to the deposit's cells.
    pub to_cells: Affine3A,
    /// The model's size in cells.
    pub extent: Vec3,
    pub per_cell: f32,
    pub size: IVec2,
    pub pixels: Vec<Pixel>,
}

impl<'a> TopView<'a> {
    pub fn new(
        scene: &'a Scene,
        parts: &'a [&'a Part],
        to_cells: Affine3A,
        extent: Vec3,
        up: Vec3,
    ) -> Self {
        let per_cell = PER_CELL.min(MOST_ALONG / extent.xy().max_element());
        let size = (extent.xy() * per_cell).as_ivec2() + 1;
        let nothing = Pixel {
            height: -1.0,
            normal: Vec3::ZERO,
            face: 0,
            part: 0,
        };
        let mut pixels = vec![nothing; size.element_product() as usize];
        let counts = parts.iter().map(|part| part.indices.len() as u32 / 3);
        let firsts = counts
            .scan(0, |next, count| {
                Some(std::mem::replace(next, *next + count))
            })
            .collect();
        let mut view = Self {
            scene,
            parts,
            firsts,
            to_cells,
            extent,
            per_cell,
            size,
            pixels: Vec::new(),
        };
        let turn = super::basis_with_z_up(up);
        for (part, posed) in (0..).zip(parts) {
            for (number, corners) in (view.firsts[part as usize]..).zip(triangles(&posed.indices)) {
                let face = Face::new(scene, posed.material, &posed.vertices, corners);
                let normal = (turn * area_normal(face.positions())).normalize_or_zero();
                if normal.z == 0.0 || (normal.z < 0.0 && !face.material.double_sided) {
                    continue;
                }
                let (corners, normal) = (view.corners(&face), normal * normal.z.signum());
                let heights = Vec3::from(corners.map(|corner| corner.z)).max(Vec3::ZERO);
                for index in spans(
                    corners.map(|corner| corner.xy()),
                    [size.x as usize, size.y as usize],
                )
                .flatten()
                {
                    let point = point_under(corners, view.place(index));
                    let height = point.dot(heights);
                    if height > pixels[index].height && !face.is_hole(point) {
                        pixels[index] = Pixel {
                            height,
                            normal,
                            face: number,
                            part,
                        };
                    }
                }
            }
        }
        view.pixels = pixels;
        view
    }

    /// A face's corners, with x and y in pixels and z in cells.
    fn corners(&self, face: &Face) -> [Vec3; 3] {
        let scale = Vec2::splat(self.per_cell).extend(1.0);
        face.positions()
            .map(|corner| self.to_cells.transform_point3(corner) * scale)
    }

    pub fn place(&self, index: usize) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    /// A pixel's index, or `None` if it is outside the view or shows no face.
    pub fn index(&self, place: IVec2) -> Option<usize> {
        let is_inside = place.min_element() >= 0 && place.cmplt(self.size).all();
        let index = is_inside.then(|| (place.y * self.size.x + place.x) as usize);
        index.filter(|&index| self.pixels[index].height >= 0.0)
    }

    pub fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        let (place, steps) = (
            self.place(index),
            [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y],
        );
        steps
            .into_iter()
            .filter_map(move |step| self.index(place + step))
    }

    pub fn heights(&self) -> Heights {
        Heights {
            per_cell: self.per_cell,
            size: self.size,
            heights: self.pixels.iter().map(|pixel| pixel.height).collect(),
        }
    }

    /// The pixel over a position in cells.
    pub fn over(&self, position: Vec2) -> Option<usize> {
        self.index((position * self.per_cell).floor().as_ivec2())
    }

    /// Whether nothing shelters a position. The test is made one pixel `downhill`, so that a slope does not shelter itself.
    pub fn is_open(&self, position: Vec3, downhill: Vec2) -> bool {
        let above = self.over(position.xy() + downhill / self.per_cell);
        above.is_none_or(|index| self.pixels[index].height < position.z + LEAST_SHELTER)
    }

    /// Whether a position has no wall beside it. Up to two of the eight directions may be higher, which allows for a branch.
    pub fn stands_free(&self, position: Vec3) -> bool {
        let steps = [
            Vec2::X * 1.7,
            Vec2::splat(1.2),
            Vec2::Y * 1.7,
            Vec2::new(-1.2, 1.2),
        ];
        let around = steps
            .into_iter()
            .flat_map(|step| [step, -step])
            .filter_map(|step| self.over(position.xy() + step));
        around
            .filter(|&index| self.pixels[index].height > position.z + WALL)
            .count()
            < 3
    }

    /// The face that a pixel shows, and the barycentric coordinates of the pixel's centre on it.
    pub fn shown(&self, index: usize) -> (Face<'a>, Vec3) {
        let Pixel { part, face, .. } = self.pixels[index];
        let triangle = face - self.firsts[part as usize];
        let part = self.parts[part as usize];
        let corners = [0, 1, 2].map(|corner| part.indices[3 * triangle as usize + corner] as usize);
        let face = Face::new(self.scene, part.material, &part.vertices, corners);
        (face, point_under(self.corners(&face), self.place(index)))
    }
}

/// A top view's heights alone.
pub struct Heights {
    per_cell: f32,
    size: IVec2,
    heights: Vec<f32>,
}

impl Heights {
    /// Whether the sky sees a point of a gentle slope, or the same slope a cell away.
    pub fn is_near_open(&self, position: Vec3, normal: Vec3) -> bool {
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            .into_iter()
            .any(|step| {
                let place = ((position.xy() + step) * self.per_cell).floor().as_ivec2();
                let on_slope = position.z - normal.xy().dot(step) / normal.z;
                place.min_element() < 0
                    || place.cmpge(self.size).any()
                    || self.heights[(place.y * self.size.x + place.x) as usize]
                        < on_slope + LEAST_SHELTER
            })
    }
}

fn point_under([a, b, c]: [Vec3; 3], pixel: IVec2) -> Vec3 {
    let centre = pixel.as_vec2() + 0.5;
    let area = |(from, to): (Vec3, Vec3)| (to - from).xy().perp_dot(centre - from.xy());
    let areas = Vec3::from([(b, c), (c, a), (a, b)].map(area)).abs() + 1e-12;
    areas / areas.element_sum()
}
