//! A model's surface baked into maps, in UV space.

use std::collections::BTreeMap;
use std::fmt::Write;

use glam::{Vec2, Vec3};
use wgpu::TextureFormat;

use super::bindings::Bindings;
use super::gpu::Gpu;
use super::gutters::Gutters;
use super::materials::MapsUsed;
use super::meshes::{Mesh, PLACE_LAYOUT, VERTEX_LAYOUT};
use super::page::{COLOR_FORMAT, Page, Targets};
use super::pipelines::Spec;
use super::sky::Sky;
use super::stage::Stage;
use super::surface::{self, Surface};
use super::transfer::read_rows;
use super::{TextureJob, skirts};
use crate::diagnostic::Result;
use crate::effects::{Step, Subject};
use crate::mesh::{LaidPart, TextureSet};
use crate::pixels::RgbaImage;
use crate::scene::Part;
use crate::settings::TextureMap;

/// Each map with its member of the shader's `Maps`, that member's type, and its format. Together
/// they take 28 of the 32 bytes that every adapter allows a sample.
const MAPS: [(TextureMap, &str, &str, TextureFormat); 5] = [
    (TextureMap::Mask, "mask", "vec4u", TextureFormat::R16Uint),
    (TextureMap::BaseColor, "base_color", "vec4f", COLOR_FORMAT),
    (
        TextureMap::Normal,
        "normal",
        "vec4u",
        TextureFormat::Rgba8Uint,
    ),
    (TextureMap::Orm, "orm", "vec4u", TextureFormat::Rgba8Uint),
    (TextureMap::Emissive, "emissive", "vec4f", COLOR_FORMAT),
];

pub fn render(gpu: &Gpu, job: &TextureJob) -> Result<Vec<BTreeMap<TextureMap, RgbaImage>>> {
    gpu.check_side(job.size)?;
    crate::limits::check_frames(job.size, job.size, job.layout.sets.len() * job.maps.len())?;
    // The mask is always drawn, as it also tells which texels are covered.
    let drawn: Vec<_> = MAPS
        .iter()
        .filter(|map| map.0 == TextureMap::Mask || job.maps.contains(&map.0))
        .collect();
    let (steps, _) = job.look.recipe.stages(Subject::Texture, false);
    let laid: Vec<&LaidPart> = job.layout.sets.iter().flat_map(|set| &set.parts).collect();
    let parts: Vec<&Part> = laid.iter().map(|laid| &laid.part).collect();
    let stage = Stage::around(&parts, texel_width(&laid, job.size));
    let subject = surface::Subject {
        scene: &job.scene,
        steps: &steps,
        look: &job.look,
        times: &[0.0],
        maps_used: maps_used(&job.maps, &steps),
        entry_points: &entry_points(drawn.iter().map(|map| (map.1, map.2))),
    };
    let surface = Surface::new(gpu, &subject, &parts, &stage)?;

    let upload = |set: &TextureSet| {
        set.parts
            .iter()
            .map(|laid| Mesh::upload(gpu, &laid.part, &laid.places))
            .collect()
    };
    let meshes: Vec<Vec<Vec<Mesh>>> = job.layout.sets.iter().map(upload).collect();
    let sky = Sky::new(
        gpu,
        &surface,
        &surface.ups(0),
        &parts,
        meshes.iter().flatten().flatten(),
    )?;
    let stage = Stage::upload(
        gpu,
        &[Stage {
            to_skies: sky.frames,
            ..stage
        }],
    );
    let group = Bindings {
        stage: Some(&stage),
        sky: sky.page.as_ref(),
        ..surface.bindings()
    }
    .group(gpu);
    let spec = Spec {
        vertex: "place_in_texture",
        fragment: Some("bake"),
        buffers: &[Some(VERTEX_LAYOUT), Some(PLACE_LAYOUT)],
        targets: drawn.iter().map(|map| map.3).collect(),
        ..Spec::default()
    };
    let pipeline = surface.pipeline(gpu, spec)?;

    let bake = |(set, meshes): (&TextureSet, &Vec<Vec<Mesh>>)| {
        let skirts = skirts::around_thin_triangles(set, job.size);
        let skirts: Vec<Mesh> = skirts
            .flat_map(|skirt| Mesh::upload(gpu, &skirt.part, &skirt.places))
            .collect();
        let painted = meshes.iter().flatten();
        let pages: Vec<Page> = drawn
            .iter()
            .map(|map| Page::new(gpu, map.3, &[[job.size; 2]]))
            .collect();
        gpu.submit(|encoder| {
            let mut pass = Targets {
                colors: &pages.iter().collect::<Vec<_>>(),
                ..Targets::default()
            }
            .begin(encoder);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[0, 0]);
            skirts
                .iter()
                .chain(painted)
                .for_each(|mesh| mesh.draw(&mut pass, &surface.materials, 1));
        });
        read_maps(gpu, job, drawn.iter().map(|map| map.0).zip(pages))
    };
    job.layout.sets.iter().zip(&meshes).map(bake).collect()
}

/// The wanted maps, with their gutters filled. The first page is the mask.
fn read_maps(
    gpu: &Gpu,
    job: &TextureJob,
    mut pages: impl Iterator<Item = (TextureMap, Page)>,
) -> Result<BTreeMap<TextureMap, RgbaImage>> {
    let mut maps = BTreeMap::new();
    let (mask, page) = pages.next().expect("the mask is always drawn");
    let gutters = read_rows(gpu, &page.texture, |rows| {
        let gutters = Gutters::around(rows, |[_, covered]| covered != 0);
        if job.maps.contains(&mask) {
            maps.insert(
                mask,
                gutters.fill(rows, |[snow, _]| [snow, snow, snow, 255]),
            );
        }
        gutters
    })?;
    drop(page);
    for (map, page) in pages {
        let filled = read_rows(gpu, &page.texture, |rows| gutters.fill(rows, |texel| texel))?;
        maps.insert(map, filled);
    }
    Ok(maps)
}

/// Built-in effects read only the colour's alpha and the normal, so other maps need not be uploaded.
fn maps_used(wanted: &[TextureMap], steps: &[Step]) -> MapsUsed {
    let has_own_shader = steps.iter().any(|step| step.effect.is_studios);
    let uses = |map| has_own_shader || wanted.contains(&map);
    [
        true,
        uses(TextureMap::Orm),
        true,
        uses(TextureMap::Orm),
        uses(TextureMap::Emissive),
    ]
}

fn entry_points<'a>(members: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let (mut declared, mut chosen) = (String::new(), String::new());
    for (location, (name, kind)) in members.enumerate() {
        let _ = write!(declared, "@location({location}) {name}: {kind}, ");
        let _ = write!(chosen, "maps.{name}, ");
    }
    let shared = include_str!("shaders/texture.wgsl");
    format!(
        "{shared}struct Wanted {{ {declared}}}\nfn wanted(maps: Maps) -> Wanted {{ return Wanted({chosen}); }}"
    )
}

/// The mean width of a texel on the model.
fn texel_width(parts: &[&LaidPart], size: u32) -> f32 {
    let (mut in_world, mut in_texture) = (0.0, 0.0);
    for laid in parts {
        for corners in laid.part.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners
                .map(|index| Vec3::from(laid.part.vertices[index as usize].position).as_dvec3());
            in_world += (b - a).cross(c - a).length();
            let [a, b, c] = corners.map(|index| Vec2::from(laid.places[index as usize].uv));
            in_texture += f64::from((b - a).perp_dot(c - a).abs());
        }
    }
    ((in_world / in_texture.max(1e-12)).sqrt() as f32 / size as f32).max(f32::MIN_POSITIVE)
}
