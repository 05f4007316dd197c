//! From a camera to pixels and samples.

use glam::{Mat4, Vec2, Vec3};

use super::scene_info;
use crate::mesh::Shot;
use crate::render::device::batch::Rect;
use crate::render::jobs::ViewJob;
use crate::scene::Part;
use crate::shader::interface::FrameInfo;

/// Larger frames skip the 3 x 3 resolve of pixel art, since no one looks at their single pixels.
const LARGEST_PIXEL_ART: u32 = 256;

pub fn is_pixel_art(job: &ViewJob) -> bool {
    !job.antialias && job.shots.size[0].max(job.shots.size[1]) <= LARGEST_PIXEL_ART
}

/// Samples along each side of a pixel, as image steps get them.
pub fn supersampling(job: &ViewJob) -> u32 {
    match job.shots.size[0].max(job.shots.size[1]) {
        _ if !job.antialias => 1,
        ..=1024 => 3,
        _ => 2,
    }
}

/// What turns the depths of a rendered frame back into lengths.
pub fn projection_terms(job: &ViewJob, shot: &Shot) -> FrameInfo {
    let Mat4 {
        y_axis,
        z_axis,
        w_axis,
        ..
    } = shot.projection;
    FrameInfo {
        samples: supersampling(job) as i32,
        projection: [z_axis.z, w_axis.z, z_axis.w, w_axis.w],
        pixel_width: 2.0 / (y_axis.y * job.shots.size[1] as f32),
        depth_range: job.shots.depth_range,
        ..FrameInfo::default()
    }
}

/// The pixels that the parts can cover, and the matrix that makes those fill clip space.
pub fn crop(parts: &[&Part], to_clip: Mat4, size: [u32; 2]) -> (Rect, Mat4) {
    let (low, high) = scene_info::bounds(parts, |vertex| {
        let clip = to_clip * Vec3::from(vertex.position).extend(1.0);
        Vec3::new(clip.x / clip.w, -clip.y / clip.w, clip.w)
    });
    let size = glam::UVec2::from(size).as_vec2();
    let in_pixels = |point: Vec3| (point.truncate() + 1.0) / 2.0 * size;
    let is_in_front = low.z > 0.0;
    let start = if is_in_front {
        in_pixels(low).floor().clamp(Vec2::ZERO, size - 1.0)
    } else {
        Vec2::ZERO
    };
    let end = if is_in_front {
        in_pixels(high).ceil().clamp(start + 1.0, size)
    } else {
        size
    };
    let scale = size / (end - start);
    let shift = (size - start - end) / (end - start);
    let zoom = Mat4::from_translation(Vec3::new(shift.x, -shift.y, 0.0))
        * Mat4::from_scale(scale.extend(1.0));
    (
        [start.x, start.y, end.x - start.x, end.y - start.y].map(|length| length as u32),
        zoom,
    )
}
