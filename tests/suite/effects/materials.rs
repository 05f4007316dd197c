//! Material extensions through a camera.

use super::*;
use crate::sprites::art::solid;
use crate::support::gltf::Mesh;

/// Under a white environment of brightness 1 and no sun, a surface seen head-on shows its reflectance.
fn seen(material: impl FnOnce(&mut Gltf) -> Value, scale: f32) -> RgbaImage {
    let mut model = Gltf::new();
    let material = material(&mut model);
    model.add(&Mesh::sphere(32), material, json!({"scale": ([scale; 3])}));
    let project = model_project(
        "atlas",
        &model,
        "camera = { size = 33, pitch = 0 }\nlight = { intensity = 0, ambient = 1, environment = 'white.png' }",
    );
    project.write_png("white.png", &solid(2, 1, [255; 4]));
    project.build();
    frames(&project, "m/m").remove(0)
}

fn black(extension: &str, settings: Value) -> Value {
    let mut material = matte([0.0, 0.0, 0.0, 1.0]);
    material["extensions"][format!("KHR_materials_{extension}")] = settings;
    material
}

#[test]
fn ior_specular_clearcoat_and_specular_glossiness_give_their_reflectance() {
    for (extension, settings, expected) in [
        ("ior", json!({"ior": 3}), [0.25; 3]),
        (
            "specular",
            json!({"specularFactor": 0.5, "specularColorFactor": [10, 5, 0]}),
            [0.2, 0.1, 0.0],
        ),
        (
            "clearcoat",
            json!({"clearcoatFactor": 1}),
            [0.04 + 0.96 * 0.04; 3],
        ),
        (
            "pbrSpecularGlossiness",
            json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.9, 0.6, 0.1]}),
            [0.9, 0.6, 0.1],
        ),
    ] {
        let [red, green, blue] = expected.map(to_byte);
        assert_near(
            seen(|_| black(extension, settings), 1.0)[(16, 16)],
            [red, green, blue, 255],
            2,
        );
    }
}

#[test]
fn layers_follow_their_maps() {
    let frame = seen(
        |model| {
            black(
                "specular",
                json!({"specularColorFactor": [25, 25, 25], "specularColorTexture": model.texture(&solid(2, 2, [200, 100, 0, 255])), "specularTexture": model.texture(&solid(5, 3, [0, 0, 0, 128]))}),
            )
        },
        1.0,
    );
    assert_near(
        frame[(16, 16)],
        [
            to_byte(to_linear(200) / 2.0),
            to_byte(to_linear(100) / 2.0),
            0,
            255,
        ],
        2,
    );
}

#[test]
fn a_glossiness_map_is_baked_as_roughness() {
    let mut model = Gltf::new();
    let material = black(
        "pbrSpecularGlossiness",
        json!({"glossinessFactor": 0.5, "specularGlossinessTexture": model.texture(&solid(4, 4, [60, 60, 60, 204]))}),
    );
    model.add(&Mesh::quad(), material, json!({}));
    let project = model_project("texture", &model, "");
    project.build();
    assert_near(
        project.image("output/m/m_orm.png")[(0, 0)],
        [255, 153, 0, 255],
        1,
    );
}

#[test]
fn sheen_is_strongest_at_the_rim() {
    let frame = seen(
        |_| {
            black(
                "sheen",
                json!({"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 0.3}),
            )
        },
        1.0,
    );
    assert!(frame[(16, 2)][0] > frame[(16, 16)][0] + 30 && frame[(16, 16)][0] > frame[(16, 16)][1]);
}

#[test]
fn a_volume_absorbs_by_its_thickness_and_its_nodes_scale() {
    let glass = |thickness: f32| {
        move |_: &mut Gltf| {
            let volume = json!({"thicknessFactor": thickness, "attenuationDistance": 1, "attenuationColor": [0.5, 1, 1]});
            json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": volume, "KHR_materials_specular": {"specularFactor": 0}}})
        }
    };
    for (thickness, scale, expected) in [(1.0, 1.0, 0.5), (2.0, 1.0, 0.25), (1.0, 2.0, 0.25)] {
        let pixel = seen(glass(thickness), scale)[(16, 16)];
        let alpha = f32::from(pixel[3]) / 255.0;
        assert!(
            (to_linear(pixel[0]) * alpha + 1.0 - alpha - expected).abs() < 0.02 && pixel[1] == 255,
            "over white it is {pixel:?}"
        );
    }
}

#[test]
fn an_extension_that_is_not_drawn_is_named_once() {
    let project = Project::new("[atlas.m]\ninput = '*.glb'\ncamera = { size = 8 }");
    for (name, mesh) in [("one.glb", Mesh::cube()), ("other.glb", Mesh::quad())] {
        project.write(name, Gltf::of(&mesh, black("iridescence", json!({}))).glb());
    }
    assert_eq!(
        project
            .build()
            .stderr
            .matches("KHR_materials_iridescence")
            .count(),
        1
    );
}

#[test]
fn each_map_of_an_extension_wraps_as_its_own_sampler_says() {
    let levels = [40, 90, 160, 240];
    let strip = RgbaImage::from_fn(4, 1, |x, _| Rgba([levels[x as usize], 0, 0, 255]));
    // Repeat, mirror and clamp, all at a u of 1.375.
    for (wrap, texel) in [(10497, 1), (33648, 2), (33071, 3)] {
        let material = |model: &mut Gltf| {
            let (strength, mut color) =
                (model.texture(&solid(4, 1, [255; 4])), model.texture(&strip));
            let texture =
                json!({"source": 1, "sampler": model.push("samplers", json!({"wrapS": wrap}))});
            color["index"] = model.push("textures", texture).into();
            color["extensions"] =
                json!({"KHR_texture_transform": {"offset": [1.375, 0.5], "scale": [0, 0]}});
            black(
                "specular",
                json!({"specularColorFactor": [25, 25, 25], "specularTexture": strength, "specularColorTexture": color}),
            )
        };
        assert_near(seen(material, 1.0)[(16, 16)], [levels[texel], 0, 0, 255], 2);
    }
}
