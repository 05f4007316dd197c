//! Fewer triangles for geometry that a recipe adds.

use meshoptimizer_rs::{
    Attributes, Positions, SimplifyOptions, SimplifySettings, VertexFlags, Workspace,
    simplify_with_attributes,
};

use crate::diagnostic::{Diagnostic, Result};

pub struct Simplification<'a> {
    pub positions: &'a [[f32; 3]],
    pub normals: &'a [[f32; 3]],
    /// For each vertex, whether it must be kept. Empty if none is locked.
    pub locked: &'a [bool],
    /// Simplification stops at this many triangles, or before the error would exceed `tolerance`, a distance.
    pub triangles: usize,
    pub tolerance: f32,
    /// The position error that counts the same as a normal turned by one radian.
    pub normal_weight: f32,
}

/// Returns the indices of the simplified mesh, which uses a subset of the same vertices.
pub fn simplified(indices: &[u32], wanted: &Simplification) -> Result<Vec<u32>> {
    let flag = |&is_locked: &bool| {
        if is_locked {
            VertexFlags::LOCK
        } else {
            VertexFlags::EMPTY
        }
    };
    let flags = Vec::from_iter(wanted.locked.iter().map(flag));
    let run = || {
        let positions = Positions::from_packed(wanted.positions);
        let scale = meshoptimizer_rs::simplify_scale(positions)?;
        let settings = SimplifySettings {
            target_index_count: 3 * wanted.triangles,
            target_error: (wanted.tolerance / scale).min(1.0),
            options: SimplifyOptions::EMPTY,
        };
        simplify_with_attributes(
            indices,
            positions,
            Attributes::from_interleaved(
                wanted.normals.as_flattened(),
                wanted.normals.len(),
                3,
                3,
                0,
            )?,
            &[wanted.normal_weight / scale; 3],
            Some(&flags[..]).filter(|flags| !flags.is_empty()),
            settings,
            &mut Workspace::default(),
        )
    };
    let simple = run()
        .map_err(|error| Diagnostic::new(format!("its snow cannot be simplified: {error}")))?;
    Ok(simple.indices)
}
