//! The places where slope alone does not decide whether snow lies. Paint and caps follow the same rulings.

use glam::Vec3;

use super::paths::Paths;
use super::spires::Spires;
use super::top_view::TopView;
use crate::effects::Fall;
use crate::mesh::face::{Face, blend, faces};
use crate::scene::{Part, Scene, area_normal};

#[derive(Clone, Copy, PartialEq)]
pub enum Ruling {
    /// The upper part of a spire's tier, which holds snow however steep it is.
    Shoulder,
    /// The bare lower part of a tier.
    Hem,
    /// A road or water, which stays bare.
    Path,
}

pub struct Rulings {
    spires: Spires,
    paths: Option<Paths>,
    to_cells: glam::Affine3A,
    fall: Fall,
    /// In cells: how far below the paint's hem a shoulder reaches.
    overhang: f32,
}

impl Rulings {
    /// Paint hangs below its last flakes and a cap does not, so a cap's shoulders reach further down.
    pub fn for_caps(scene: &Scene, parts: &[&Part], fall: &Fall) -> Self {
        let (top, ..) = super::top_view(scene, parts, fall);
        Self {
            overhang: 0.7,
            ..Self::from_above(faces(scene, parts), &top, fall)
        }
    }

    pub(super) fn from_above<'a>(
        faces: impl Iterator<Item = Face<'a>>,
        top: &TopView,
        fall: &Fall,
    ) -> Self {
        Self {
            spires: Spires::new(faces, top, fall.up),
            paths: fall.spares_paths.then(|| Paths::new(top)).flatten(),
            to_cells: top.to_cells,
            fall: *fall,
            overhang: 0.0,
        }
    }

    /// `number` counts the faces of all the parts, and `point` is in barycentric coordinates.
    pub fn at(&self, number: usize, face: &Face, point: Vec3) -> Option<Ruling> {
        let (corners, up) = (face.positions(), self.fall.up);
        let height = self.to_cells.transform_point3(blend(corners, point)).z;
        let margin = area_normal(corners).normalize().dot(up) - self.fall.steepest;
        if let Some(hem) = self.spires.hem(number, margin) {
            return Some(if height + self.overhang > hem {
                Ruling::Shoulder
            } else {
                Ruling::Hem
            });
        }
        let rise = blend(face.normals(), point).normalize_or_zero().dot(up);
        self.paths
            .as_ref()?
            .holds(face, point, height, rise)
            .then_some(Ruling::Path)
    }
}
