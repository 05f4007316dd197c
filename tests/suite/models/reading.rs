//! The many ways of storing one model all give the same picture.

use base64::Engine;
use serde_json::json;

use super::*;
use crate::support::gltf::Mesh;

const CAMERA: &str = "camera = { size = 32, yaw = 20 }";

fn quad() -> Gltf {
    let mut model = Gltf::new();
    let material = textured(model.texture(&waves()));
    model.add(&Mesh::quad(), material, json!({}));
    model
}

/// Builds `quad()` beside each of `files`, and checks that the models among those look like it.
#[track_caller]
fn assert_all_look_like_the_quad(files: &[(&str, Vec<u8>)]) {
    let project = Project::new(&format!("[atlas.out]\ninput = \"in/**/*.gl*\"\n{CAMERA}"));
    project.write("in/plain.glb", quad().glb());
    for (name, bytes) in files {
        project.write(&format!("in/{name}"), bytes);
    }
    project.build();
    let sheet = Sheet::read(&project, "out");
    let plain = sheet.frame("plain/0");
    for (stem, _) in files.iter().filter_map(|(name, _)| name.rsplit_once(".gl")) {
        let frame = sheet.frame(&format!("{stem}/0"));
        assert!(
            frame
                .iter()
                .zip(plain.iter())
                .all(|(a, b)| a.abs_diff(*b) <= 2),
            "{stem}"
        );
    }
}

fn changed(change: impl FnOnce(&mut Gltf)) -> Vec<u8> {
    let mut model = quad();
    change(&mut model);
    model.glb()
}

fn primitive(model: &mut Gltf) -> &mut Value {
    &mut model.json["meshes"][0]["primitives"][0]
}

#[test]
fn strips_fans_and_sparse_quantized_or_interleaved_accessors_are_read() {
    let drawn_as = |mode: u32, indices: [u8; 4]| {
        changed(|model| {
            let accessor = json!({"bufferView": model.view(&indices), "componentType": 5121, "type": "SCALAR", "count": 4});
            primitive(model)["indices"] = model.push("accessors", accessor).into();
            primitive(model)["mode"] = mode.into();
        })
    };
    let sparse = changed(|model| {
        let indices = json!({"bufferView": model.view(&[0, 1, 2, 3]), "componentType": 5121});
        let values = json!({"bufferView": model.json["accessors"][0]["bufferView"].take()});
        model.json["accessors"][0]["sparse"] =
            json!({"count": 4, "indices": indices, "values": values});
    });
    let quantized = changed(|model| {
        let vertices: [[i8; 8]; 4] =
            [(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|(x, y)| [x, y, 0, 0, 0, 0, 127, 0]);
        let view = model.view(bytemuck::cast_slice(&vertices));
        model.json["bufferViews"][view]["byteStride"] = 8.into();
        for (accessor, offset) in [(0, 0), (1, 4)] {
            model.json["accessors"][accessor] = json!({
                "bufferView": view, "byteOffset": offset, "componentType": 5120,
                "type": "VEC3", "count": 4, "normalized": accessor == 1,
            });
        }
        model.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    });
    assert_all_look_like_the_quad(&[
        ("strip.glb", drawn_as(5, [0, 1, 3, 2])),
        ("fan.glb", drawn_as(6, [0, 1, 2, 3])),
        ("sparse.glb", sparse),
        ("quantized.glb", quantized),
    ]);
}

#[test]
fn meshopt_compression_is_read() {
    let packed = |extension: &'static str| {
        changed(|model| {
            let positions = Mesh::quad().positions;
            let mut work = meshoptimizer_rs::Workspace::default();
            let stream = meshoptimizer_rs::codec::encode_vertex_buffer(
                bytemuck::cast_slice(&positions),
                4,
                12,
                Default::default(),
                &mut work,
            );
            let view = model.view(&stream.unwrap());
            let mut stretch = model.json["bufferViews"][view].clone();
            for (key, value) in [
                ("byteStride", json!(12)),
                ("count", json!(4)),
                ("mode", json!("ATTRIBUTES")),
            ] {
                stretch[key] = value;
            }
            model.json["bufferViews"][view] =
                json!({"buffer": 1, "byteLength": 48, "extensions": {extension: stretch}});
            model.json["accessors"][0]["bufferView"] = view.into();
            model.json["extensionsRequired"] = json!([extension]);
        })
    };
    assert_all_look_like_the_quad(&[
        ("ext.glb", packed("EXT_meshopt_compression")),
        ("khr.glb", packed("KHR_meshopt_compression")),
    ]);
}

#[test]
fn harmless_flaws_are_passed_over() {
    let no_normals = changed(|model| drop(primitive(model)["attributes"]["NORMAL"].take()));
    let zero_normals = changed(|model| {
        primitive(model)["attributes"]["NORMAL"] = model.accessor(&[[0.0; 3]; 4]).into()
    });
    let untidy = changed(|model| {
        model.json["accessors"][0]["count"] = 4.0.into();
        model.json["nodes"][0]["children"] = json!([]);
        model.json["nodes"][0]["rotation"] = json!([0, 0, 0, 2]);
        model.json["extensionsUsed"] = json!(["VENDOR_unknown"]);
        model.push("images", json!({"uri": "unused and missing.png"}));
        model.json["scenes"] = json!([]);
    });
    let mut trailing_bytes = quad().glb();
    trailing_bytes.extend([0; 7]);
    assert_all_look_like_the_quad(&[
        ("no normals.glb", no_normals),
        ("zero normals.glb", zero_normals),
        ("untidy.glb", untidy),
        ("trailing.glb", trailing_bytes),
    ]);
}

/// Bakes `model` with no recipe, and checks that it has the colours of `quad()`.
#[track_caller]
fn assert_bakes_like_the_quad(model: &Gltf, share_astray: f32) {
    let baked = bake(model, "");
    let used = baked.model.json["extensionsUsed"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    assert!(
        used.iter()
            .all(|name| name == "KHR_materials_specular" || name == "KHR_materials_ior"),
        "{used:?}"
    );
    baked.project.write("plain.glb", quad().glb());
    assert_same_colors(
        &Model::open(&baked.project.path("plain.glb")),
        &baked.model,
        share_astray,
    );
}

#[test]
fn a_specular_glossiness_material_keeps_its_colour() {
    let mut model = quad();
    let old = json!({"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}}});
    model.json["materials"][0] = json!({"extensions": old});
    assert_bakes_like_the_quad(&model, 0.0);
}

#[test]
fn webp_and_basis_textures_are_read() {
    let mut webp = std::io::Cursor::new(Vec::new());
    waves()
        .write_to(&mut webp, image::ImageFormat::WebP)
        .unwrap();
    // The KTX2 files are `waves()` as the `basisu` encoder packs it. ETC1S is the lossier one.
    let files: [(&str, &[u8], f32); 3] = [
        ("EXT_texture_webp", webp.get_ref(), 0.0),
        (
            "KHR_texture_basisu",
            include_bytes!("waves-uastc.ktx2"),
            0.1,
        ),
        (
            "KHR_texture_basisu",
            include_bytes!("waves-etc1s.ktx2"),
            0.4,
        ),
    ];
    for (extension, file, share_astray) in files {
        let mut model = quad();
        model.json["images"][0] = json!({"bufferView": model.view(file)});
        model.json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
        model.json["extensionsRequired"] = json!([extension]);
        assert_bakes_like_the_quad(&model, share_astray);
    }
}

/// `quad()` as text, with its buffer at `uri` and its texture in `Tëxtures/my waves.png` above it.
fn with_side_files(uri: &str) -> String {
    let mut json = quad().finished_json();
    json["buffers"][0]["uri"] = uri.into();
    json["images"][0] = json!({"uri": "..\\T%C3%ABxtures/my waves.png"});
    format!("\u{feff}{json:#}").replace('\n', "\r\n")
}

#[test]
fn side_files_and_data_uris_are_found_however_they_are_spelled() {
    let binary = quad().binary;
    let data = format!(
        "data:application/octet-stream;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(&binary)
    );
    let picture = binary[..quad().json["bufferViews"][0]["byteLength"]
        .as_u64()
        .unwrap() as usize]
        .to_vec();
    assert_all_look_like_the_quad(&[
        ("props/beside.gltf", with_side_files("my%20❤.bin").into()),
        ("props/inside.gltf", with_side_files(&data).into()),
        ("props/my ❤.bin", binary),
        ("Tëxtures/my waves.png", picture),
    ]);
}

#[test]
fn a_missing_side_file_is_named_and_an_edited_one_is_baked_again() {
    let project = Project::new(&format!(
        "[atlas.out]\ninput = \"props/quad.gltf\"\n{CAMERA}"
    ));
    project.write("props/quad.gltf", with_side_files("quad.bin"));
    project.write("props/quad.bin", quad().binary);
    project
        .run(&["build"])
        .assert_failed(1, &["props/quad.gltf", "Tëxtures/my waves.png"]);
    let built = |picture: &RgbaImage| {
        project.write_png("Tëxtures/my waves.png", picture);
        project.build();
        project.read("output/out/out.png")
    };
    assert_ne!(built(&waves()), built(&image::imageops::rotate90(&waves())));
}
