//! Runs the stages that turn a model's triangles into caps of snow.

use glam::Vec3;

use super::bvh::Spot;
use super::samples::Samples;
use super::terrain::Terrain;
use super::{balls, cover, field, holes, icicles, joins, simplify, smooth, trim};
use crate::diagnostic::{Diagnostic, Result};
use crate::effects::CapShape;
use crate::mesh::deposit::Ruling;

/// What the snow falls on.
pub struct Ground<'a> {
    /// In world space, with counter-clockwise front faces.
    pub triangles: &'a [[Vec3; 3]],
    /// One for each triangle.
    pub faces: &'a [Face],
    /// The alpha test: whether a face with `has_holes` is solid at a spot.
    pub is_solid: &'a (dyn Fn(Spot) -> bool + Sync),
    pub ruling: &'a (dyn Fn(Spot) -> Option<Ruling> + Sync),
}

#[derive(Clone, Copy)]
pub struct Face {
    /// Faces that may move apart have different bodies, and no cap spans two.
    pub body: u32,
    pub is_double_sided: bool,
    pub has_holes: bool,
}

/// A vertex of a cap, in world space.
#[derive(Clone, Copy)]
pub struct CapVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// The point of the ground that the vertex moves with.
    pub spot: Spot,
}

/// Returns the caps' vertices, and at most `budget` triangles. `weights` returns how strongly each given spot is selected
/// for snow, from 0 to 1.
pub fn build(
    ground: &Ground,
    shape: &CapShape,
    budget: usize,
    weights: impl Fn(&[Spot]) -> Result<Vec<f32>>,
) -> Result<(Vec<CapVertex>, Vec<[u32; 3]>)> {
    if shape.thickness <= 0.0 || ground.triangles.is_empty() {
        return Ok(Default::default());
    }
    let terrain = Terrain::new(ground, shape, budget);
    check_depth(&terrain, shape)?;
    let mut samples = Samples::of(&terrain);
    let shares = cover::cover(&mut samples, &terrain, shape, weights)?;
    let balls = balls::balls(&terrain, shape, &samples, &shares);
    drop(samples);
    let mut sheet = field::skin(&balls);
    smooth::smooth(&mut sheet, &balls, terrain.scale);
    trim::trim(&mut sheet, &terrain, &balls);
    holes::close(&mut sheet, &balls, terrain.scale);
    joins::cut(&mut sheet, &terrain.joins);
    let icicles = icicles::icicles(&terrain, shape, &balls, budget / 4);
    simplify::simplify(&mut sheet, &terrain, budget - icicles.triangles.len())?;
    simplify::raise(&mut sheet, &balls);
    joins::close(&mut sheet, &terrain.joins, |ball| balls[ball as usize].foot);

    let first = sheet.vertices.len() as u32;
    sheet.vertices.extend(icicles.vertices);
    sheet.triangles.extend(
        icicles
            .triangles
            .iter()
            .map(|corners| corners.map(|it| first + it)),
    );
    let vertices = sheet.vertices.iter().map(|vertex| CapVertex {
        position: terrain.to_world.transform_point3(vertex.position),
        normal: crate::scene::direction(terrain.to_world.transform_vector3(vertex.normal)),
        spot: balls[vertex.ball as usize].spot,
    });
    Ok((vertices.collect(), sheet.triangles))
}

/// Refuses a model that is so wide that the thinnest caps which the grid allows would bury what stands on it.
fn check_depth(terrain: &Terrain, shape: &CapShape) -> Result<()> {
    let cell = terrain.to_world.x_axis.length();
    let (depth, size) = (terrain.scale * cell, terrain.bounds.size() * cell);
    if depth > (4.0 * shape.peak_thickness).max(size.z / 5.0)
        && size.z > 10.0 * shape.peak_thickness
    {
        let message = format!(
            "it is {:.0} units across, so caps of snow could not be thinner than {depth:.2}, and would bury what stands on it",
            size.max_element()
        );
        return Err(Diagnostic::new(message)
            .hint("export the wide ground as a separate model, or raise `thickness`"));
    }
    Ok(())
}
