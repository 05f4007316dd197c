//! One scale and one ground pivot for every shot of a model, taken from its posed vertices.

use std::ops::Range;

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::pose::{Bounds, check_reach};
use crate::diagnostic::{Diagnostic, Result, bail};
use crate::limits;
use crate::settings::{Camera, Light, Projection};
use crate::shader::interface::SHADOW_SPREAD;

/// Clear pixels on each side of the model at its widest.
const MARGIN: f32 = 1.0;
/// A model stands on its origin if its lowest point is within this fraction of its height from y = 0.
const ON_THE_GROUND: f32 = 0.03;

/// The sine of the lowest sun elevation for which a frame makes room for the whole shadow.
const LOWEST_SUN: f32 = 0.25;

/// What one shot looks at, and from where.
pub struct Angle {
    /// In radians.
    pub yaw: f32,
    pose: usize,
    time: f32,
    /// From the world's axes to the camera's.
    turn: Mat3,
    /// The direction to the sun in camera space, if the frame must hold a shadow on the ground.
    sun: Option<Vec3>,
}

impl Angle {
    pub fn new(
        camera: &Camera,
        direction: u32,
        time: Option<f32>,
        pose: usize,
        light: Option<&Light>,
    ) -> Self {
        let time = time.unwrap_or(0.0);
        let yaw = camera.yaw.at(time) + 360.0 * direction as f32 / camera.directions as f32;
        let turn = Mat3::from_rotation_z(camera.roll.at(time).to_radians())
            * Mat3::from_rotation_x(camera.pitch.at(time).to_radians())
            * Mat3::from_rotation_y(-yaw.to_radians());
        Self {
            yaw: yaw.to_radians(),
            pose,
            time,
            turn,
            sun: light.map(|light| Vec3::from(light.direction.at(time)).normalize_or(Vec3::Z)),
        }
    }
}

pub struct Framing {
    pub size: [u32; 2],
    pub pivot: [f32; 2],
    pub depth_range: [f32; 2],
    pub ground: Vec3,
    /// Pixels per world unit, if that is constant: the camera is orthographic and does not zoom.
    pub scale: Option<f32>,
    /// The view and projection of each angle.
    pub cameras: Vec<(Mat4, Mat4)>,
}

/// The model's extent in one shot, along the camera's axes and relative to the point that the camera orbits.
#[derive(Clone, Copy)]
struct Sight {
    bounds: Bounds,
    /// The least distance from which a perspective camera sees the whole model.
    distance: f32,
}

type Points<'a> = &'a (dyn Fn(usize) -> Vec<Vec3> + Sync);

/// `runs` are the poses of each clip, and `points` gives a pose's vertices.
pub fn frame(
    camera: &Camera,
    angles: &[Angle],
    runs: &[Range<usize>],
    points: Points,
    on_origin: bool,
) -> Result<Framing> {
    let poses = runs.last().map_or(0, |run| run.end);
    let bounds = (0..poses).into_par_iter().map(|pose| {
        let points = points(pose);
        check_reach(points.iter().copied()).map(|()| Bounds::of(points))
    });
    let bounds: Vec<Bounds> = bounds.collect::<Result<_>>()?;
    let whole = bounds.iter().copied().fold(Bounds::EMPTY, Bounds::join);
    if whole.size().max_element() < 1e-12 {
        bail!("the model has no size: all of its vertices are in one place");
    }
    let ground = if on_origin {
        Vec3::ZERO
    } else {
        ground(&bounds, runs)
    };
    let centre = ground.with_y(whole.centre().y);
    let sights = look(camera, angles, poses, [centre, ground], points);
    let radius = whole.size().length() / 2.0;
    let foot = angles[0].turn * (ground - centre);
    let lens = match camera.projection {
        Projection::Orthographic => Lens::orthographic(camera, &sights, foot.xy(), radius)?,
        Projection::Perspective => Lens::perspective(camera, &sights)?,
    };

    let depths = angles.iter().zip(&sights).map(|(angle, sight)| {
        let distance = lens.distance(angle.time);
        [
            distance - sight.bounds.high.z,
            distance - sight.bounds.low.z,
        ]
    });
    let nearest = depths
        .clone()
        .map(|[near, _]| near)
        .fold(f32::INFINITY, f32::min);
    let farthest = depths.map(|[_, far]| far).fold(f32::NEG_INFINITY, f32::max);
    let planes = [nearest - 0.01 * radius, farthest + 0.01 * radius];
    let cameras = angles.iter().map(|angle| {
        let back = Mat4::from_translation(-lens.aim.extend(lens.distance(angle.time)));
        let view = back * Mat4::from_mat3(angle.turn) * Mat4::from_translation(-centre);
        (view, lens.projection(angle.time, planes))
    });
    let mut cameras: Vec<(Mat4, Mat4)> = cameras.collect();
    let mut on_screen = (cameras[0].1 * cameras[0].0).project_point3(ground).xy();
    if pivots_on_corner(camera) && on_screen.is_finite() {
        let half = lens.size.as_vec2() / 2.0;
        let nudge = to_corner((on_screen + 1.0) * half) / half;
        on_screen += nudge;
        for (_, projection) in &mut cameras {
            *projection = Mat4::from_translation(nudge.extend(0.0)) * *projection;
        }
    }
    let pivot = Vec2::new(0.5 + on_screen.x / 2.0, 0.5 - on_screen.y / 2.0);
    Ok(Framing {
        size: lens.size.into(),
        pivot: steady(pivot, lens.size.as_vec2()),
        depth_range: [nearest, farthest],
        ground,
        scale: lens.fixed_scale,
        cameras,
    })
}

/// Whether a figure with this bounding box stands over its origin. If so, the origin is its ground point whatever props it
/// holds or clips it plays.
pub fn stands_on_origin(figure: Bounds) -> bool {
    let is_over = figure.low.xz().cmplt(Vec2::ZERO) & figure.high.xz().cmpgt(Vec2::ZERO);
    is_over.all() && figure.low.y.abs() <= ON_THE_GROUND * figure.size().y
}

/// The point that the model stands on. It is the origin if that lies near the middle of the footprint and at floor height.
fn ground(bounds: &[Bounds], runs: &[Range<usize>]) -> Vec3 {
    let starts = runs.iter().map(|run| bounds[run.start]);
    let footprint = starts.fold(Bounds::EMPTY, Bounds::join);
    let (centre, size) = (footprint.centre(), footprint.size());
    let central = centre
        .xz()
        .abs()
        .cmple(size.xz() / 4.0 + 1e-3 * size.max_element());
    // The floor is the median of the clips' lowest points, since a clip may dive or fly.
    let lowest = |run: &Range<usize>| {
        run.clone()
            .map(|pose| bounds[pose].low.y)
            .fold(f32::INFINITY, f32::min)
    };
    let mut floors: Vec<f32> = runs.iter().map(lowest).collect();
    floors.sort_by(f32::total_cmp);
    let floor = floors[(floors.len() - 1) / 2];
    let above = if central.all() { Vec3::ZERO } else { centre };
    above.with_y(if floor.abs() <= ON_THE_GROUND * size.y {
        0.0
    } else {
        floor
    })
}

/// One sight for each angle. Each pose is made once.
fn look(
    camera: &Camera,
    angles: &[Angle],
    poses: usize,
    [centre, ground]: [Vec3; 2],
    points: Points,
) -> Vec<Sight> {
    let mut by_pose = vec![Vec::new(); poses];
    for (index, angle) in angles.iter().enumerate() {
        by_pose[angle.pose].push(index);
    }
    // With `height`, the frame is square and its size still unknown.
    let size = if camera.height.is_some() {
        Vec2::splat(64.0)
    } else {
        UVec2::from(camera.size).as_vec2()
    };
    let sights = by_pose
        .par_iter()
        .enumerate()
        .flat_map_iter(|(pose, shots)| {
            let points = points(pose);
            shots.iter().map(move |&index| {
                let angle = &angles[index];
                let slope = half_height(camera, angle.time) * room(size, MARGIN) / size.y;
                let (mut bounds, mut distance) = (Bounds::EMPTY, 0.0_f32);
                for point in &points {
                    let seen = angle.turn * (point - centre);
                    (bounds.low, bounds.high) = (bounds.low.min(seen), bounds.high.max(seen));
                    distance = distance.max(seen.z + (seen.xy().abs() / slope).max_element());
                    if let Some(sun) = angle.sun {
                        let way = (point.y - ground.y).max(0.0)
                            / sun.dot(angle.turn.y_axis).max(LOWEST_SUN);
                        let (shadow, blur) = (seen - sun * way, Vec2::splat(SHADOW_SPREAD * way));
                        bounds = bounds.join(Bounds::of(
                            [shadow.xy() - blur, shadow.xy() + blur]
                                .map(|corner| corner.extend(seen.z)),
                        ));
                        distance = distance
                            .max(shadow.z + ((shadow.xy().abs() + blur) / slope).max_element());
                    }
                }
                (index, Sight { bounds, distance })
            })
        });
    let mut sights: Vec<(usize, Sight)> = sights.collect();
    sights.sort_by_key(|&(index, _)| index);
    sights.into_iter().map(|(_, sight)| sight).collect()
}

/// Half of what a perspective camera sees from top to bottom, one unit away.
fn half_height(camera: &Camera, time: f32) -> f32 {
    (camera.fov.at(time).to_radians() / 2.0).tan()
}

/// The pixels that the model may fill.
fn room(size: Vec2, margin: f32) -> Vec2 {
    (size - 2.0 * margin).max(size / 2.0)
}

/// Whether the pivot must lie on a pixel's corner: pixel art and isometric tiles are placed at whole pixels.
fn pivots_on_corner(camera: &Camera) -> bool {
    !camera.antialias || camera.isometric.is_some()
}

/// The offset from a position in pixels to the nearest pixel corner.
fn to_corner(place: Vec2) -> Vec2 {
    place.round() - place
}

/// Rounds away float error, so that a pivot on a pixel's corner is exactly there.
fn steady(pivot: Vec2, size: Vec2) -> [f32; 2] {
    let pivot = if pivot.is_finite() {
        pivot
    } else {
        Vec2::splat(0.5)
    };
    ((pivot * size * 64.0).round() / 64.0 / size).into()
}

/// What the cameras of all shots share.
struct Lens<'a> {
    camera: &'a Camera,
    size: UVec2,
    /// The point at the centre of the frame, along the camera's axes.
    aim: Vec2,
    /// The pixels per world unit and the camera's distance that fit the model. They apply unless the manifest sets others.
    fitted_scale: f32,
    fitted_distance: f32,
    fixed_scale: Option<f32>,
}

impl<'a> Lens<'a> {
    fn orthographic(camera: &'a Camera, sights: &[Sight], foot: Vec2, radius: f32) -> Result<Self> {
        let seen = sights
            .iter()
            .map(|sight| sight.bounds)
            .fold(Bounds::EMPTY, Bounds::join);
        let extent = seen.size().xy().max(Vec2::splat(1e-4 * radius));
        // A pivot on a pixel's corner may take another half pixel.
        let margin = if pivots_on_corner(camera) {
            MARGIN + 0.5
        } else {
            MARGIN
        };
        let mut size = UVec2::from(camera.size);
        let fitted_scale = (room(size.as_vec2(), margin) / extent).min_element();
        let scale = match &camera.pixels_per_unit {
            None => Some(fitted_scale),
            Some(given) if given.at(0.0) == given.at(1.0) => {
                size = grown(size, extent * given.at(0.0), margin)?;
                Some(given.at(0.0))
            }
            // An animated scale is a zoom, which is meant to crop, so the frame does not grow.
            Some(_) => None,
        };
        let aim = seen.centre().xy();
        if let Some(scale) = scale.filter(|_| pivots_on_corner(camera)) {
            // Grow the frame if the model leaves no room for the nudge that puts the pivot on a pixel's corner.
            let nudge = to_corner((foot - aim) * scale + size.as_vec2() / 2.0);
            let spare = (size.as_vec2() - extent * scale) / 2.0;
            size += UVec2::select(
                nudge.abs().cmpgt(spare + 0.01),
                UVec2::splat(2),
                UVec2::ZERO,
            );
        }
        Ok(Self {
            camera,
            size,
            aim,
            fitted_scale,
            fitted_distance: seen.high.z + 2.0 * radius,
            fixed_scale: scale,
        })
    }

    fn perspective(camera: &'a Camera, sights: &[Sight]) -> Result<Self> {
        // The nearest vertex may lie on the camera's axis, where any distance would fit it.
        let clear = |sight: &Sight| sight.bounds.high.z + 0.05 * sight.bounds.size().max_element();
        let distances = sights.iter().map(|sight| sight.distance.max(clear(sight)));
        let (fitted_distance, mut size) = (distances.fold(0.0, f32::max), camera.size.into());
        if let Some(scale) = camera
            .pixels_per_unit
            .as_ref()
            .filter(|_| camera.height.is_some())
        {
            size = grown(
                size,
                Vec2::splat(2.0 * scale.at(0.0) * half_height(camera, 0.0) * fitted_distance),
                MARGIN,
            )?;
        }
        Ok(Self {
            camera,
            size,
            aim: Vec2::ZERO,
            fitted_scale: 1.0,
            fitted_distance,
            fixed_scale: None,
        })
    }

    fn distance(&self, time: f32) -> f32 {
        let camera = self.camera;
        match (&camera.distance, &camera.pixels_per_unit, camera.projection) {
            (Some(distance), _, _) => distance.at(time),
            (None, Some(scale), Projection::Perspective) => {
                self.size.y as f32 / 2.0 / scale.at(time) / half_height(camera, time)
            }
            _ => self.fitted_distance,
        }
    }

    fn projection(&self, time: f32, [near, far]: [f32; 2]) -> Mat4 {
        let size = self.size.as_vec2();
        if self.camera.projection == Projection::Perspective {
            let far = far.max(1e-3 * self.fitted_distance);
            let fov = self.camera.fov.at(time).to_radians();
            return perspective(fov, size.x / size.y, near.max(1e-3 * far), far);
        }
        let given = self.camera.pixels_per_unit.as_ref();
        let half = size / 2.0 / given.map_or(self.fitted_scale, |scale| scale.at(time));
        orthographic(-half.x, half.x, -half.y, half.y, near, far)
    }
}

/// A frame of `size`, made larger where a model of `needed` pixels would be clipped.
fn grown(size: UVec2, needed: Vec2, margin: f32) -> Result<UVec2> {
    let enough = ((needed / 2.0 + margin).ceil() * 2.0).as_uvec2();
    let size = UVec2::select(needed.cmpgt(size.as_vec2() + 0.01), enough, size);
    if size.max_element() > limits::CAMERA_SIZE {
        let error = Diagnostic::new(format!(
            "at this scale the model needs {} x {} pixels, past the limit of {} a side",
            size.x,
            size.y,
            limits::CAMERA_SIZE
        ));
        return Err(error.hint(
            "lower `pixels_per_unit`, `isometric` or `height`, or leave it out to fit the model to `size`",
        ));
    }
    Ok(size)
}
