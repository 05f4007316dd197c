//! Lays a model's triangles out on the pictures of a texture bake.

use std::collections::HashSet;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::deposit::Deposit;
use super::grouping::{SetPlan, plan_sets};
use super::material_groups::{Instance, MaterialGroup, material_groups, triangle_count, uv_area};
use super::overlay::{Overlay, would_blur};
use super::pose::{Placement, carry_tangent, wound};
use super::regions;
use super::repaint::{Swatches, whole_picture};
use super::sides::turn_towards_sky;
use super::sizing::{LayoutRequest, MOST_TEXELS, Overlaying, is_textured};
use super::texture_set::{
    BakeVertex, Layout, MappedPart, Mapping, Memoize, Piece, SplitMesh, TextureSet,
};
use super::unwrap::unwrap;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::scene::{Part, Scene, Wrap, pick, tangents, triangles};
use crate::settings::UvMode;

/// The note warns of lost resolution if a texture keeps less than this fraction of it.
const BLURRED: f32 = 0.5;

/// The area of a model at rest.
pub fn surface_area(scene: &Scene) -> Result<f32> {
    Ok(material_groups(scene, false)?
        .iter()
        .map(|group| group.area)
        .sum())
}

/// Lays a model out for a texture bake, unwrapping it if need be.
pub fn layout(scene: &Scene, request: &LayoutRequest, memoize: Memoize) -> Result<Layout> {
    let (varies, mask_only) = (request.varies, request.settings.uv == UvMode::Second);
    let materials = material_groups(scene, !varies)?;
    let (groups, note) = match request.shared_side {
        Some(_) => (
            vec![SetPlan::Unwrapped(materials)],
            "unwrapped into the shared set".into(),
        ),
        None => plan_sets(materials, request)?,
    };
    if let Some(layout) = overlaid(scene, &groups, request, memoize)? {
        return Ok(layout);
    }
    let deposits = deposits(scene, &groups, request);
    let repainted = groups.iter().filter_map(|plan| match plan {
        SetPlan::Repainted(group) => Some(group),
        _ => None,
    });
    let mut layout = Layout {
        swatches: Swatches::new(scene, repainted),
        note,
        copies_share: !varies,
        bends_normals: request.bends_normals,
        ..Layout::untouched()
    };
    let (mut names, mut sharpness) = (HashSet::new(), 1.0_f32);
    for group in groups {
        let name = unique_name(group.first(), &mut names);
        let (mapping, size, parts, cuts) = match group {
            SetPlan::Repainted(group) => {
                let parts = vec![whole_picture(group.index)];
                let cuts = (group.instances.iter())
                    .map(|it| (it.placement, SplitMesh::whole(it.primitive)));
                let size = request.kept_size(scene, [&group].into_iter(), &parts);
                (Mapping::Repainted, size, parts, cuts.collect())
            }
            SetPlan::Kept(materials) => {
                let shifted = materials.iter().any(|(_, own)| own.shifted);
                let laid = materials.iter().flat_map(|(group, own)| {
                    let instances = group.instances.iter().zip(&own.uvs);
                    instances
                        .map(move |(surface, uvs)| keep(group, surface, uvs, request.bends_normals))
                });
                let (parts, cuts): (Vec<_>, _) = laid.unzip();
                let wrap = [if shifted { Wrap::Repeat } else { Wrap::Clamp }; 2];
                let has_own_size = request.settings.size.is_none();
                (
                    Mapping::Kept { wrap, has_own_size },
                    request.kept_size(scene, materials.iter().map(|(group, _)| group), &parts),
                    parts,
                    cuts,
                )
            }
            SetPlan::Unwrapped(materials) => {
                let regions = request.regions(scene, &materials, deposits.as_deref());
                let side = request.unwrap_side(scene, &materials, &regions);
                let cuts = unwrap(&materials, &regions, side, memoize)?;
                let (parts, cuts) = lay_anew(&materials, cuts, |group| {
                    !mask_only && (request.bends_normals || group.material.normal_map.is_some())
                });
                let size = request.unwrapped_size(scene, &materials, &regions, &parts);
                for group in materials
                    .iter()
                    .filter(|group| !mask_only && is_textured(scene, group))
                {
                    sharpness = sharpness.min(kept_sharpness(group, &parts, size[0]));
                }
                (Mapping::Unwrapped, size, parts, cuts)
            }
        };
        let set = layout.sets.len();
        layout
            .pieces
            .extend(cuts.into_iter().map(|(placement, cut)| Piece {
                placement,
                set,
                cut,
            }));
        layout.sets.push(TextureSet {
            name,
            size,
            mapping,
            parts,
        });
    }
    check_size(&layout.sets)?;
    if let Some(up) = request.up {
        let parts = layout.sets.iter_mut().flat_map(|set| &mut set.parts);
        turn_towards_sky(scene, &mut Vec::from_iter(parts), up);
    }
    if sharpness < BLURRED {
        let percent = (100.0 * sharpness).max(1.0);
        layout.note += &format!("; at this `size` a texture keeps {percent:.0}% of its resolution");
    }
    let left = unbaked_nodes(scene, &layout);
    if left > 0 {
        layout.note +=
            &format!("; {left} of its meshes cannot be seen at rest and stay as they were");
    }
    Ok(layout)
}

/// A layout that keeps the model's UVs and adds the snow as an overlay. `None` unless the recipe allows an overlay and
/// unwrapping `sets` would blur the model's textures.
fn overlaid(
    scene: &Scene,
    sets: &[SetPlan],
    request: &LayoutRequest,
    memoize: Memoize,
) -> Result<Option<Layout>> {
    let wanted = request.overlaying.zip(request.falls);
    let Some((overlaying, falls)) =
        wanted.filter(|_| request.may_overlay() && would_blur(scene, sets))
    else {
        return Ok(None);
    };
    let under = match overlaying {
        Overlaying::Untouched => Layout::untouched(),
        Overlaying::Repainted => {
            let even = LayoutRequest {
                varies: false,
                up: None,
                bends_normals: false,
                falls: None,
                ..*request
            };
            layout(scene, &even, memoize)?
        }
    };
    let surfaces = sets
        .iter()
        .flat_map(SetPlan::materials)
        .flat_map(|group| &group.instances);
    Ok(Some(Layout {
        overlay: Some(Overlay::new(scene, &Vec::from_iter(surfaces), falls, request.up.unwrap_or(Vec3::Y))),
        note: "kept its UVs and got its snow as a second layer, because an unwrap would blur its leaves or tiling textures".into(),
        ..under
    }))
}

/// The model's deposits of snow, or `None` if no unwrap could use them to give bare faces fewer texels.
fn deposits(scene: &Scene, sets: &[SetPlan], request: &LayoutRequest) -> Option<Vec<Deposit>> {
    let is_sorted = |set: &SetPlan| matches!(set, SetPlan::Unwrapped(materials) if triangle_count(materials) <= regions::MOST_TRIANGLES);
    let falls = request
        .falls
        .filter(|_| request.spares_bare_faces() && sets.iter().any(is_sorted))?;
    let surfaces = sets
        .iter()
        .flat_map(SetPlan::materials)
        .flat_map(|group| &group.instances);
    Some(Deposit::of_all(
        scene,
        &Vec::from_iter(surfaces.map(Instance::part)),
        falls,
    ))
}

/// How many nodes have a mesh that is in another scene, or is scaled to nothing.
fn unbaked_nodes(scene: &Scene, layout: &Layout) -> usize {
    let key = |mesh: usize, node: usize| if layout.copies_share { mesh } else { node };
    let placements = layout.pieces.iter().map(|piece| piece.placement);
    let baked: HashSet<usize> = placements
        .map(|placement| key(placement.mesh, placement.node))
        .collect();
    let unbaked = scene.nodes.iter().enumerate().filter(|(index, node)| {
        node.mesh.is_some_and(|mesh| {
            let only_lines = node.shown && scene.meshes[mesh].is_empty();
            !only_lines && !baked.contains(&key(mesh, *index))
        })
    });
    unbaked.count()
}

fn check_size(sets: &[TextureSet]) -> Result<()> {
    let texels: u64 = sets.iter().map(TextureSet::texels).sum();
    if texels <= MOST_TEXELS {
        return Ok(());
    }
    let error = Diagnostic::new(format!(
        "the maps of {} texture sets, of {texels} texels together, are past the limit of {} pixels for one input",
        sets.len(),
        limits::INPUT_PIXELS
    ));
    Err(error.hint("lower `size`"))
}

fn unique_name(group: &MaterialGroup, taken: &mut HashSet<String>) -> String {
    let unfit = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    let letters = group.material.name.trim().nfc().take(48);
    let mut name: String = letters
        .map(|letter| if unfit(letter) { '_' } else { letter })
        .collect();
    if name.is_empty() {
        name = format!("material{}", group.index);
    }
    while !taken.insert(name.to_lowercase()) {
        name = format!("{name}_{}", group.index);
    }
    name
}

type SplitMeshes = Vec<(Placement, SplitMesh)>;

fn keep(
    group: &MaterialGroup,
    surface: &Instance,
    uvs: &[Vec2],
    bends_normals: bool,
) -> (MappedPart, (Placement, SplitMesh)) {
    let (main, normal) = (
        group.material.maps().next(),
        group.material.normal_map.as_ref(),
    );
    let astray = main
        .zip(normal)
        .is_some_and(|(main, normal)| !normal.lies_like(main));
    let (mut cut, mut uvs) = (SplitMesh::whole(surface.primitive), uvs.to_vec());
    if astray || (bends_normals && normal.is_none()) {
        retangent(surface, &mut cut, &mut uvs);
    }
    (lay(surface, &cut, &uvs), (surface.placement, cut))
}

fn lay_anew(
    materials: &[MaterialGroup],
    cuts: Vec<SplitMesh>,
    needs_tangents: impl Fn(&MaterialGroup) -> bool + Sync,
) -> (Vec<MappedPart>, SplitMeshes) {
    let instances: Vec<(&MaterialGroup, &Instance)> = (materials.iter())
        .flat_map(|group| group.instances.iter().map(move |surface| (group, surface)))
        .collect();
    let laid = instances
        .into_par_iter()
        .zip(cuts)
        .map(|((group, surface), mut cut)| {
            let mut uvs: Vec<Vec2> = cut.uvs.iter().copied().map(Vec2::from).collect();
            if needs_tangents(group) {
                retangent(surface, &mut cut, &mut uvs);
                cut.uvs = uvs.iter().map(Vec2::to_array).collect();
            }
            (lay(surface, &cut, &uvs), (surface.placement, cut))
        });
    laid.unzip()
}

/// Generates tangents for `cut` from `uvs`. Where that splits a vertex, both `cut` and `uvs` get the copy.
fn retangent(surface: &Instance, cut: &mut SplitMesh, uvs: &mut Vec<Vec2>) {
    let local = pick(&surface.primitive.vertices, &cut.origins);
    let made = tangents::generate(&local, uvs, &cut.indices);
    *uvs = pick(uvs, &made.origins);
    cut.origins = pick(&cut.origins, &made.origins);
    (cut.indices, cut.tangents) = (made.indices, made.tangents);
}

fn lay(surface: &Instance, cut: &SplitMesh, uvs: &[Vec2]) -> MappedPart {
    let vertices = pick(&surface.vertices, &cut.origins);
    let places = vertices
        .iter()
        .enumerate()
        .map(|(index, vertex)| BakeVertex {
            uv: uvs[index].into(),
            tangent: cut.tangents.get(index).map_or(vertex.tangent, |&tangent| {
                let matrix = surface.deformer.matrix(cut.origins[index] as usize).matrix3;
                carry_tangent(&matrix, Vec4::from(tangent), vertex.normal.into())
            }),
        });
    MappedPart {
        places: places.collect(),
        part: Part {
            scale: 1.0,
            material: surface.primitive.material,
            node: surface.placement.node,
            vertices,
            indices: wound(&cut.indices, surface.deformer.mirrors()),
        },
    }
}

/// A material's linear texel density in the new layout, as a fraction of its sharpest original map's.
fn kept_sharpness(group: &MaterialGroup, parts: &[MappedPart], size: u32) -> f32 {
    if group.detail == 0.0 {
        return 1.0;
    }
    let own = parts
        .iter()
        .filter(|laid| laid.part.material == group.index);
    let areas = own.flat_map(|laid| {
        let uv = |corner: usize| laid.places[corner].uv.into();
        triangles(&laid.part.indices).map(move |corners| f64::from(uv_area(corners.map(uv))))
    });
    size as f32 * (areas.sum::<f64>() as f32 / group.detail).sqrt()
}
