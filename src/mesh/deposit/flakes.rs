//! Which points of a model's surface hold what falls on them.

use glam::{Vec3, Vec3Swizzles};

use super::rulings::{Ruling, Rulings};
use super::spires;
use super::top_view::TopView;
use crate::effects::Fall;
use crate::mesh::face::{Face, blend, even_points};
use crate::mesh::modules::EdgeMode;
use crate::mesh::noise::Noise;
use crate::scene::area_normal;

/// The most that noise adds to the cosine of a slope, so that a rising `offset` covers a flat face patch by patch.
const WANDER: f32 = 0.06;
/// The cosine of the steepest slope that counts as a top.
const LEVEL: f32 = 0.8;
/// In cells: how far past a module's end a neighbour's flake can still affect the module.
const REACH: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct Flake {
    /// In cells.
    pub position: Vec3,
    /// In world space.
    pub normal: Vec3,
    /// In square cells.
    pub area: f32,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    /// Beside something higher.
    Ledge,
    /// A slope that stands free, such as a branch.
    Ridge,
    /// A level top that stands free, or a spire.
    Summit,
}

pub fn settle<'a>(
    faces: impl Iterator<Item = Face<'a>> + Clone,
    top: &TopView,
    fall: &Fall,
) -> Vec<Flake> {
    let rulings = Rulings::from_above(faces.clone(), top, fall);
    let noise = Noise {
        period: fall.period,
        seed: fall.seed,
    };
    let mut flakes = Vec::new();
    for (number, face) in faces.enumerate() {
        let (mut normals, mut outwards) = (face.normals(), area_normal(face.positions()));
        let rises = |normals: [Vec3; 3]| Vec3::from(normals.map(|normal| normal.dot(fall.up)));
        // The sky may see the back of a double-sided face. Its normals are flipped only if they point down, because artists
        // point the normals of leaves upwards whichever way the cards lie.
        let is_back = face.material.double_sided && outwards.dot(fall.up) < 0.0;
        if is_back {
            outwards = -outwards;
            if rises(normals).element_sum() < 0.0 {
                normals = normals.map(|normal| -normal);
            }
        }
        if rises(normals).max_element() < fall.steepest - spires::STEEPER {
            continue;
        }
        let corners = face
            .positions()
            .map(|corner| top.to_cells.transform_point3(corner));
        let area = area_normal(corners).length() / 2.0;
        if !area.is_normal() {
            continue;
        }
        let downhill = top
            .to_cells
            .transform_vector3(outwards)
            .xy()
            .normalize_or_zero();
        for (point, share) in even_points(corners) {
            let (position, normal) = (
                blend(corners, point),
                blend(normals, point).normalize_or_zero(),
            );
            let noise = |layer| {
                noise.at(
                    blend(face.rest_positions(), point),
                    1.5 * fall.patch_size,
                    layer,
                )
            };
            let rise = normal.dot(fall.up);
            let margin = match rise - fall.steepest {
                near if near.abs() < WANDER => near + 1.6 * WANDER * fall.crumble * noise(0),
                clear => clear,
            };
            let ruling = rulings.at(number, &face, point);
            let holds = if let Some(ruling) = ruling {
                ruling == Ruling::Shoulder
            } else if top.is_open(position, downhill) {
                margin > 0.0
            } else {
                let drifts_in = || fall.occlusion < (0.5 + noise(1)).clamp(0.1, 0.9);
                margin > 0.0 && !is_back && fall.occlusion < 1.0 && drifts_in()
            };
            if holds {
                let site = match ruling {
                    None if !top.stands_free(position) => Site::Ledge,
                    None if rise < LEVEL => Site::Ridge,
                    Some(_) if !top.stands_free(position) => Site::Ridge,
                    _ => Site::Summit,
                };
                flakes.push(Flake {
                    position,
                    normal,
                    area: area * share,
                    site,
                });
            }
        }
    }
    merged(flakes)
}

/// Merges the small flakes in each eighth of a cell into one, so that later stages cost no more for a dense mesh.
fn merged(flakes: Vec<Flake>) -> Vec<Flake> {
    let (mut small, mut rest): (Vec<Flake>, Vec<Flake>) =
        flakes.into_iter().partition(|flake| flake.area < 0.1);
    let key = |flake: &Flake| (2.0 * flake.position).as_u16vec3().to_array();
    small.sort_by_cached_key(key);
    rest.extend(
        small
            .chunk_by(|one, next| key(one) == key(next))
            .map(|near| {
                let area: f32 = near.iter().map(|flake| flake.area).sum();
                let mean = |of: fn(&Flake) -> Vec3| {
                    near.iter()
                        .map(|flake| of(flake) * (flake.area / area))
                        .sum()
                };
                Flake {
                    position: mean(|flake| flake.position),
                    normal: mean(|flake| flake.normal),
                    area,
                    ..near[0]
                }
            }),
    );
    rest
}

/// Adds the flakes that the neighbouring modules would have, by repeating or mirroring the model's flakes at its two
/// `ends`. `axis` is an axis of the grid, `along` is its direction in world space, and `length` is the model's length in
/// cells.
pub fn add_neighbours(
    flakes: &mut Vec<Flake>,
    (axis, along): (usize, Vec3),
    ends: [EdgeMode; 2],
    length: f32,
) {
    let own = flakes.len();
    for (end, place) in ends.into_iter().zip([0.0, length]) {
        for index in 0..own {
            let mut flake = flakes[index];
            match end {
                EdgeMode::Nothing => break,
                EdgeMode::Repeat => flake.position[axis] += 2.0 * place - length,
                EdgeMode::Mirror => {
                    flake.position[axis] = 2.0 * place - flake.position[axis];
                    flake.normal = flake.normal.reflect(along.normalize());
                }
            }
            if (flake.position[axis] - place).abs() < REACH {
                flakes.push(flake);
            }
        }
    }
}
