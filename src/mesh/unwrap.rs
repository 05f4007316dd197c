//! New UVs that give every triangle texels of its own.

use rayon::prelude::*;
use uvunwrap::{Atlas, Density, MeshInput, Options, Packing};

use super::material_groups::MaterialGroup;
use super::projection::{Projected, has_fan, project};
use super::regions::Region;
use super::texture_set::{Memoize, SplitMesh};
use crate::diagnostic::{Diagnostic, Result, contain_panic};

const FAILED: &str = "the model could not be unwrapped";
/// Models that are not dense are packed on a page no larger than this, and scaled up with their padding.
const COARSE_PAGE: u32 = 1024;
/// Up to this many triangles, charts are packed by their shapes. That fills a tenth more of the texture and takes four
/// times as long, which is negligible for so small a model.
const SIMPLE_MODEL: usize = 1_200;
/// Above this many triangles, charts are projected and not flattened.
const DENSE_MODEL: usize = 12_000;
/// How many times more texels a side a textured material may get than a plain one beside it.
const MOST_DENSITY_SCALE: u32 = 4;

/// One region of a surface as the unwrapper sees it.
struct UnwrapInput<'a> {
    positions: Vec<[f32; 3]>,
    indices: Vec<u32>,
    /// See [`Region::patches`].
    patches: &'a [u32],
    density_scale: f32,
}

/// Unwraps all of `materials` onto one texture, and returns a mesh for each instance, in order. `regions` has the regions
/// of each instance.
pub fn unwrap(
    materials: &[MaterialGroup],
    regions: &[Vec<Region>],
    size: u32,
    memoize: Memoize,
) -> Result<Vec<SplitMesh>> {
    let inputs = inputs(materials, regions, size);
    let compute = || Ok(to_bytes(&pack(&inputs, size)?));
    let stored = memoize(&key(&inputs, size), &compute)?;
    let mut cuts = match from_bytes(&stored, &inputs) {
        Some(cuts) => cuts,
        None => from_bytes(&compute()?, &inputs).ok_or_else(|| Diagnostic::new(FAILED))?,
    }
    .into_iter();
    Ok(regions
        .iter()
        .map(|own| joined(own, cuts.by_ref().take(own.len()).collect()))
        .collect())
}

/// Merges the unwrapped regions of one instance into one mesh, with its triangles in their original order.
fn joined(regions: &[Region], mut cuts: Vec<SplitMesh>) -> SplitMesh {
    if cuts.len() == 1 {
        return cuts.remove(0);
    }
    let mut whole = SplitMesh {
        origins: Vec::new(),
        indices: vec![0; cuts.iter().map(|cut| cut.indices.len()).sum()],
        uvs: Vec::new(),
        tangents: Vec::new(),
    };
    for (region, cut) in regions.iter().zip(cuts) {
        let mut copies = vec![None; cut.origins.len()];
        let corners = region
            .triangles
            .iter()
            .flat_map(|&triangle| 3 * triangle..3 * triangle + 3);
        for (corner, index) in corners.zip(cut.indices) {
            whole.indices[corner as usize] = *copies[index as usize].get_or_insert_with(|| {
                whole.origins.push(cut.origins[index as usize]);
                whole.uvs.push(cut.uvs[index as usize]);
                whole.uvs.len() as u32 - 1
            });
        }
    }
    whole
}

fn inputs<'a>(
    materials: &[MaterialGroup],
    regions: &'a [Vec<Region>],
    size: u32,
) -> Vec<UnwrapInput<'a>> {
    let area: f32 = materials.iter().map(|group| group.area).sum();
    let even_density = (size as f32).powi(2) / area;
    let surfaces = materials.iter().flat_map(|group| {
        let wanted = (group.detail / group.area / even_density).sqrt();
        // Rounded, so that most edits to a texture leave the unwrap unchanged.
        let density_scale = (wanted.round() as u32).clamp(1, MOST_DENSITY_SCALE) as f32;
        let density_scale = if materials.len() == 1 {
            1.0
        } else {
            density_scale
        };
        group
            .instances
            .iter()
            .map(move |surface| (surface, density_scale))
    });
    let inputs = surfaces
        .zip(regions)
        .flat_map(|((surface, density_scale), own)| {
            own.iter().map(move |region| UnwrapInput {
                positions: surface
                    .vertices
                    .iter()
                    .map(|vertex| vertex.position)
                    .collect(),
                indices: (region.triangles.iter())
                    .flat_map(|&triangle| surface.corners(triangle).map(|corner| corner as u32))
                    .collect(),
                patches: &region.patches,
                density_scale: density_scale * region.density,
            })
        });
    inputs.collect()
}

fn key(inputs: &[UnwrapInput], size: u32) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&size.to_le_bytes());
    for input in inputs {
        let counts = [
            input.positions.len(),
            input.indices.len(),
            input.patches.len(),
        ]
        .map(|count| count as u32);
        hasher.update(bytemuck::cast_slice(&counts));
        hasher.update(&input.density_scale.to_le_bytes());
        hasher.update(bytemuck::cast_slice(&input.positions));
        hasher.update(bytemuck::cast_slice(&input.indices));
        hasher.update(bytemuck::cast_slice(input.patches));
    }
    hasher.finalize().to_hex().to_string()
}

fn pack(inputs: &[UnwrapInput], size: u32) -> Result<Atlas> {
    let triangles: usize = inputs.iter().map(|input| input.indices.len() / 3).sum();
    let dense = triangles > DENSE_MODEL;
    let projected: Vec<Option<Projected>> = (inputs.par_iter())
        .map(|input| {
            (dense || has_fan(&input.positions, &input.indices))
                .then(|| project(&input.positions, &input.indices))
        })
        .collect();
    let meshes = inputs.iter().zip(&projected).map(|(input, projected)| {
        let mesh = match projected {
            None => MeshInput::new(&input.positions, &input.indices),
            Some(charts) => MeshInput {
                existing_uvs: Some(&charts.uvs),
                ..MeshInput::new(&charts.positions, &charts.indices)
            },
        };
        MeshInput {
            scale: input.density_scale,
            face_materials: Some(input.patches).filter(|patches| !patches.is_empty()),
            ..mesh
        }
    });
    let mut atlas = fit(&Vec::from_iter(meshes), triangles, size)?;
    for (mesh, charts) in atlas.meshes.iter_mut().zip(&projected) {
        let Some(charts) = charts else { continue };
        for vertex in &mut mesh.vertices {
            vertex.xref = charts.origins[vertex.xref as usize];
        }
    }
    Ok(atlas)
}

/// Tries ever less padding until all charts fit one picture.
fn fit(meshes: &[MeshInput], triangles: usize, size: u32) -> Result<Atlas> {
    let coarse = (triangles <= DENSE_MODEL && size > COARSE_PAGE).then_some((COARSE_PAGE, 2));
    let attempts = coarse
        .into_iter()
        .chain([2, 1, 0].map(|padding| (size, padding)));
    let mut charts = 0;
    for (page_size, padding) in attempts.filter(|&(page, padding)| page > 32 * padding) {
        let options = Options {
            density: Density::Auto { page_size },
            padding,
            packing: if triangles <= SIMPLE_MODEL {
                Packing::Shape
            } else {
                Packing::Fast
            },
            ..Options::default()
        };
        let atlas = contain_panic(FAILED, || {
            uvunwrap::generate(meshes, &options)
                .map_err(|error| Diagnostic::new(format!("{FAILED}: {error}")))
        })?;
        if atlas.page_count <= 1 {
            return Ok(with_square_texels(atlas));
        }
        charts = atlas.chart_count;
    }
    let error = Diagnostic::new(format!(
        "the model unwraps into {charts} pieces, which do not fit {size} x {size} texels"
    ));
    Err(error.hint("raise `size`"))
}

/// Rescales the UVs to a square page. The unwrapper crops its page to the area used, and normalises UVs to that rectangle.
fn with_square_texels(mut atlas: Atlas) -> Atlas {
    let side = atlas.width.max(atlas.height).max(1) as f32;
    let shares = [atlas.width, atlas.height].map(|length| length as f32 / side);
    for vertex in atlas.meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices) {
        vertex.uv = [0, 1].map(|axis| vertex.uv[axis] * shares[axis]);
    }
    atlas
}

/// For each input, in little-endian words: its number of vertices, then each one's origin, u and v,
/// then its indices.
fn to_bytes(atlas: &Atlas) -> Vec<u8> {
    let words = atlas.meshes.iter().flat_map(|mesh| {
        let vertices = (mesh.vertices.iter())
            .flat_map(|vertex| [vertex.xref, vertex.uv[0].to_bits(), vertex.uv[1].to_bits()]);
        let count = [mesh.vertices.len() as u32].into_iter();
        count.chain(vertices).chain(mesh.indices.iter().copied())
    });
    words.flat_map(u32::to_le_bytes).collect()
}

/// Reads what `to_bytes` wrote. `None` if the bytes are damaged or describe other triangles than those of `inputs`.
fn from_bytes(bytes: &[u8], inputs: &[UnwrapInput]) -> Option<Vec<SplitMesh>> {
    let (mut rest, []) = bytes.as_chunks::<4>() else {
        return None;
    };
    let mut cuts = Vec::new();
    for input in inputs {
        let count = u32::from_le_bytes(*rest.split_off_first()?) as usize;
        let (vertices, _) = rest.split_off(..count.checked_mul(3)?)?.as_chunks::<3>();
        let indices = rest.split_off(..input.indices.len())?;
        let cut = SplitMesh {
            origins: vertices
                .iter()
                .map(|vertex| u32::from_le_bytes(vertex[0]))
                .collect(),
            uvs: vertices
                .iter()
                .map(|&[_, u, v]| [u, v].map(f32::from_le_bytes))
                .collect(),
            indices: indices.iter().copied().map(u32::from_le_bytes).collect(),
            tangents: Vec::new(),
        };
        let mut corners = cut.indices.iter().zip(&input.indices);
        let sound = corners.all(|(&new, old)| cut.origins.get(new as usize) == Some(old))
            && cut
                .origins
                .iter()
                .all(|&origin| (origin as usize) < input.positions.len())
            && cut
                .uvs
                .as_flattened()
                .iter()
                .all(|at| (0.0..=1.0).contains(at));
        cuts.push(sound.then_some(cut)?);
    }
    rest.is_empty().then_some(cuts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_unwrap_is_only_believed_if_it_fits_the_mesh() {
        let quad = |indices: &[u32]| UnwrapInput {
            positions: vec![[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]],
            indices: indices.to_vec(),
            patches: &[],
            density_scale: 1.0,
        };
        let inputs = [quad(&[0, 1, 2, 0, 2, 3])];
        let bytes = to_bytes(&pack(&inputs, 64).unwrap());
        assert_eq!(from_bytes(&bytes, &inputs).unwrap()[0].uvs.len(), 4);
        assert!(from_bytes(&bytes, &[quad(&[0, 1, 3, 1, 2, 3])]).is_none());
        for length in 0..bytes.len() {
            assert!(from_bytes(&bytes[..length], &inputs).is_none());
        }
        for word in 0..bytes.len() / 4 {
            let mut damaged = bytes.clone();
            damaged[4 * word + 3] = 0xff;
            assert!(from_bytes(&damaged, &inputs).is_none(), "word {word}");
        }
    }
}
