//! Keeps pixel art from crawling between frames. A part that has hardly rotated since its clip's first pose is drawn as in
//! that pose, and moves up and down by whole pixels only.

use glam::{Affine3A, BVec3, Vec3, Vec3Swizzles};

use super::motion::Pose;
use super::pose::Bounds;

/// In pixels: smaller movements are suppressed.
const SLACK: f32 = 0.8;

/// `bounds` are those of each node's vertices in `first`. `scale` is in pixels for each unit, and `pitch` in radians.
pub fn steady(pose: &mut Pose, first: &Pose, bounds: &[Bounds], scale: f32, pitch: f32) {
    let rise_scale = scale * pitch.cos().max(0.1);
    for ((matrix, start), bounds) in pose
        .world
        .iter_mut()
        .zip(&first.world)
        .zip(bounds)
        .filter(|(_, bounds)| bounds.low.is_finite())
    {
        let change = *matrix * start.inverse();
        let moved = |point: Vec3| change.transform_point3(point) - point;
        let shift = moved(bounds.centre());
        let mut corners = (0..8).map(|corner| {
            Vec3::select(
                BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0),
                bounds.low,
                bounds.high,
            )
        });
        if corners.all(|corner| moved(corner).distance(shift) * scale < SLACK) {
            let sideways = if shift.xz().length() * scale < SLACK {
                Vec3::ZERO
            } else {
                shift
            };
            *matrix = Affine3A::from_translation(
                sideways.with_y((shift.y * rise_scale).round() / rise_scale),
            ) * *start;
        }
    }
}
