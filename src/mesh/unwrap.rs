//! New UVs that give every triangle texels of its own.

use rayon::prelude::*;
use uvunwrap::{Atlas, Density, MeshInput, Options, Packing};

use super::projection::{Projected, project};
use super::surface::{Coat, Surface};
use super::{Cut, Remember};
use crate::diagnostic::{Diagnostic, Result, contain_panic};

const FAILED: &str = "the model could not be unwrapped";
/// Models that are not dense are packed on a page no larger than this, and scaled up with their padding.
const COARSE_PAGE: u32 = 1024;
/// Nesting charts by shape fills a tenth more of the picture and takes four times as long.
/// Up to this many triangles, that is still no time.
const SIMPLE_MODEL: usize = 1_200;
/// Above this many triangles, charts are projected and not flattened.
const DENSE_MODEL: usize = 12_000;
/// How many times more texels a side a textured material may get than a plain one beside it.
const GREATEST_FAVOUR: u32 = 4;

/// One surface as the unwrapper sees it.
struct Patch<'a> {
    positions: Vec<[f32; 3]>,
    indices: &'a [u32],
    favour: f32,
}

/// One cut for each surface of `coats`, in order, all on one picture.
pub fn unwrap(coats: &[Coat], size: u32, remember: Remember) -> Result<Vec<Cut>> {
    let patches = patches(coats, size);
    let compute = || Ok(to_bytes(&pack(&patches, size)?));
    let stored = remember(&key(&patches, size), &compute)?;
    match from_bytes(&stored, &patches) {
        Some(cuts) => Ok(cuts),
        None => from_bytes(&compute()?, &patches).ok_or_else(|| Diagnostic::new(FAILED)),
    }
}

fn patches<'a>(coats: &[Coat<'a>], size: u32) -> Vec<Patch<'a>> {
    let area: f32 = coats.iter().map(|coat| coat.area).sum();
    let even_density = (size as f32).powi(2) / area;
    let patches = coats.iter().flat_map(|coat| {
        let wanted = (coat.detail / coat.area / even_density).sqrt();
        // In steps, so that most edits to a texture leave the unwrap as it is.
        let favour = (wanted.round() as u32).clamp(1, GREATEST_FAVOUR) as f32;
        let favour = if coats.len() == 1 { 1.0 } else { favour };
        coat.surfaces
            .iter()
            .map(move |surface: &Surface<'a>| Patch {
                positions: surface
                    .vertices
                    .iter()
                    .map(|vertex| vertex.position)
                    .collect(),
                indices: &surface.primitive.indices,
                favour,
            })
    });
    patches.collect()
}

fn key(patches: &[Patch], size: u32) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&size.to_le_bytes());
    for patch in patches {
        let counts = [patch.positions.len() as u32, patch.indices.len() as u32];
        hasher.update(bytemuck::cast_slice(&counts));
        hasher.update(&patch.favour.to_le_bytes());
        hasher.update(bytemuck::cast_slice(&patch.positions));
        hasher.update(bytemuck::cast_slice(patch.indices));
    }
    hasher.finalize().to_hex().to_string()
}

fn pack(patches: &[Patch], size: u32) -> Result<Atlas> {
    let triangles: usize = patches.iter().map(|patch| patch.indices.len() / 3).sum();
    let dense = triangles > DENSE_MODEL;
    let projected: Vec<Option<Projected>> = (patches.par_iter())
        .map(|patch| dense.then(|| project(&patch.positions, patch.indices)))
        .collect();
    let inputs = patches.iter().zip(&projected).map(|(patch, projected)| {
        let input = match projected {
            None => MeshInput::new(&patch.positions, patch.indices),
            Some(charts) => MeshInput {
                existing_uvs: Some(&charts.uvs),
                ..MeshInput::new(&charts.positions, &charts.indices)
            },
        };
        MeshInput {
            scale: patch.favour,
            ..input
        }
    });
    let mut atlas = fit(&Vec::from_iter(inputs), triangles, size)?;
    for (mesh, charts) in atlas.meshes.iter_mut().zip(projected.iter().flatten()) {
        for vertex in &mut mesh.vertices {
            vertex.xref = charts.origins[vertex.xref as usize];
        }
    }
    Ok(atlas)
}

/// Tries ever less padding until all charts fit one picture.
fn fit(inputs: &[MeshInput], triangles: usize, size: u32) -> Result<Atlas> {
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
            uvunwrap::generate(inputs, &options)
                .map_err(|error| Diagnostic::new(format!("{FAILED}: {error}")))
        })?;
        if atlas.page_count <= 1 {
            return Ok(atlas);
        }
        charts = atlas.chart_count;
    }
    let error = Diagnostic::new(format!(
        "the model unwraps into {charts} pieces, which do not fit {size} x {size} texels"
    ));
    Err(error.hint("raise `size`"))
}

/// For each patch, in little-endian words: its number of vertices, then each one's origin, u and v,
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

/// `None` unless the bytes lay out exactly these triangles.
fn from_bytes(bytes: &[u8], patches: &[Patch]) -> Option<Vec<Cut>> {
    let (mut rest, []) = bytes.as_chunks::<4>() else {
        return None;
    };
    let mut cuts = Vec::new();
    for patch in patches {
        let count = u32::from_le_bytes(*rest.split_off_first()?) as usize;
        let (vertices, _) = rest.split_off(..count.checked_mul(3)?)?.as_chunks::<3>();
        let indices = rest.split_off(..patch.indices.len())?;
        let cut = Cut {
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
        let mut corners = cut.indices.iter().zip(patch.indices);
        let sound = corners.all(|(&new, old)| cut.origins.get(new as usize) == Some(old))
            && cut
                .origins
                .iter()
                .all(|&origin| (origin as usize) < patch.positions.len())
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
        let quad = |indices| Patch {
            positions: vec![[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]],
            indices,
            favour: 1.0,
        };
        let patches = [quad(&[0, 1, 2, 0, 2, 3])];
        let bytes = to_bytes(&pack(&patches, 64).unwrap());
        assert_eq!(from_bytes(&bytes, &patches).unwrap()[0].uvs.len(), 4);
        assert!(from_bytes(&bytes, &[quad(&[0, 1, 3, 1, 2, 3])]).is_none());
        for length in 0..bytes.len() {
            assert!(from_bytes(&bytes[..length], &patches).is_none());
        }
        for word in 0..bytes.len() / 4 {
            let mut damaged = bytes.clone();
            damaged[4 * word + 3] = 0xff;
            assert!(from_bytes(&damaged, &patches).is_none(), "word {word}");
        }
    }
}
