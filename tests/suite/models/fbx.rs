//! FBX and OBJ files come out as their glTF twins do, and find their textures.

use glam::{Affine3A, EulerRot, Quat};

use super::damaged::scramble;
use super::fbx_file::{Fbx, ROOT, obj};
use super::*;
use crate::support::corpus;
use crate::support::gltf::Mesh;

const CAMERA: &str = "camera = { size = 48, pixels_per_unit = 8, yaw = 25 }";

fn matte(texture: Value) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": texture, "metallicFactor": 0}})
}

fn plain(color: [u8; 3]) -> RgbaImage {
    RgbaImage::from_pixel(4, 4, Rgba([color[0], color[1], color[2], 255]))
}

/// Checks that each frame of the input `one` has its like in `other`, with the same pivot.
#[track_caller]
fn assert_twins(sheet: &Sheet, one: &str, other: &str) {
    let names = sheet.names();
    let of = |input: &str| {
        Vec::from_iter(
            names
                .iter()
                .filter_map(|name| name.strip_prefix(&format!("{input}/"))),
        )
    };
    assert!(!of(one).is_empty() && of(one) == of(other), "{names:?}");
    for frame in of(one) {
        let [one, other] = [one, other].map(|input| format!("{input}/{frame}"));
        assert_same_picture(&one, &sheet.frame(&one), &sheet.frame(&other), 0.02);
        assert!(
            sheet.pivot(&one).distance(sheet.pivot(&other)) < 0.1,
            "{one}"
        );
    }
}

/// A crate that turns about a pivot, and a ball with a bone and a blend shape, in any units and axes.
fn twins(random: &mut Random) -> (Fbx, Gltf) {
    let centimetres = [1.0, 2.54, 100.0][random.below(3) as usize];
    let is_z_up = random.below(2) == 0;
    let turn = Quat::from_rotation_x(f32::from(is_z_up) * 90.0_f32.to_radians());
    let to_file =
        Affine3A::from_scale(Vec3::splat(100.0 / centimetres)) * Affine3A::from_quat(turn);
    let place = |point: Vec3| to_file.transform_point3(point);
    let (mut fbx, mut gltf) = (Fbx::new(centimetres, is_z_up), Gltf::new());
    let paint = matte(gltf.texture(&waves()));

    let (shift, pivot, offset, angles) = (
        vector(random),
        vector(random),
        vector(random),
        vector(random) * 80.0,
    );
    let [x, y, z] = angles.to_array().map(f32::to_radians);
    let rotation = turn.inverse() * Quat::from_euler(EulerRot::ZYX, z, y, x) * turn;
    let node = fbx.node(
        "crate",
        ROOT,
        &[
            ("Lcl Translation", place(shift)),
            ("Lcl Rotation", angles),
            ("RotationPivot", place(pivot)),
            ("GeometricTranslation", place(offset)),
        ],
    );
    fbx.mesh(node, &Mesh::cube().moved(to_file));
    let material = fbx.material(node, "paint", &[("DiffuseColor", Vec3::splat(0.3))]);
    fbx.texture(material, "DiffuseColor", "D:\\work\\waves.png", &[]);
    let placed = Affine3A::from_rotation_translation(rotation, shift + pivot)
        * Affine3A::from_translation(offset - pivot);
    gltf.add(&Mesh::cube().moved(placed), paint, json!({}));

    let (ball, joint, lift, color) = (
        Mesh::sphere(6),
        vector(random),
        vector(random),
        vector(random).abs(),
    );
    let is_held = Vec::from_iter(ball.positions.iter().map(|[_, y, _]| *y > 0.0));
    let bulge = Vec::from_iter(ball.positions.iter().map(|[x, ..]| [x * 0.5, 0.0, 0.0]));
    let node = fbx.node("ball", ROOT, &[]);
    let mesh = fbx.mesh(node, &Mesh::sphere(6).moved(to_file));
    fbx.material(node, "skin", &[("DiffuseColor", color)]);
    let bone = fbx.node("bone", ROOT, &[("Lcl Translation", place(joint))]);
    let held = (0..is_held.len())
        .filter(|&vertex| is_held[vertex])
        .collect();
    fbx.skin(
        mesh,
        &[(bone, Affine3A::from_translation(-place(joint)), held)],
    );
    let channel = fbx.shape(
        mesh,
        &Vec::from_iter(bulge.iter().map(|&offset| place(offset.into()).into())),
    );
    // The take is the middle of its curves.
    let layer = fbx.take("Rig|Lift", [1.0, 2.0]);
    let keys = [(0.0, joint - lift), (3.0, joint + 2.0 * lift)];
    fbx.animate(
        layer,
        bone,
        "Lcl Translation",
        &keys.map(|(time, at)| (time, place(at).to_array())),
    );
    fbx.animate(
        layer,
        channel,
        "DeformPercent",
        &[(1.0, [0.0]), (2.0, [100.0])],
    );

    let mut skin = colored(color.into());
    skin["pbrMetallicRoughness"]["metallicFactor"] = 0.into();
    let node = gltf.add(&ball, skin, json!({"skin": 0}));
    let bone = gltf.push("nodes", json!({"translation": joint.to_array()}));
    let still = gltf.push("nodes", json!({}));
    let binds = gltf.accessor(
        &[-joint, Vec3::ZERO].map(|shift| glam::Mat4::from_translation(shift).to_cols_array()),
    );
    gltf.push(
        "skins",
        json!({"joints": [bone, still], "inverseBindMatrices": binds}),
    );
    let joints = Vec::from_iter(is_held.iter().map(|&is_held| [u8::from(!is_held), 0, 0, 0]));
    gltf.skin_mesh(1, &joints, &vec![[1.0, 0.0, 0.0, 0.0]; joints.len()]);
    gltf.json["meshes"][1]["primitives"][0]["targets"] =
        json!([{"POSITION": gltf.accessor(&bulge)}]);
    gltf.clip(
        "Lift",
        bone,
        "translation",
        &[(0.0, joint.to_array()), (1.0, (joint + lift).to_array())],
    );
    let morph = gltf.clip("", node, "weights", &[(0.0, [0.0]), (1.0, [1.0])]);
    gltf.merge_clip(morph);
    (fbx, gltf)
}

#[test]
fn an_fbx_in_any_units_and_axes_plays_as_its_gltf_twin() {
    let project = Project::new(&format!(
        "[atlas.out]\ninput = \"in\"\nposes = 3\nroot_motion = true\n{CAMERA}"
    ));
    project.write_png("in/Textures/waves.png", &waves());
    for seed in 0..8 {
        let (fbx, gltf) = twins(&mut Random(seed));
        project.write(&format!("in/fbx{seed}.fbx"), fbx.text());
        project.write(&format!("in/gltf{seed}.glb"), gltf.glb());
    }
    project.build();
    let sheet = Sheet::read(&project, "out");
    assert_eq!(sheet.names().len(), 16 * 3, "the texture is no sprite");
    for seed in 0..8 {
        assert_twins(&sheet, &format!("fbx{seed}"), &format!("gltf{seed}"));
    }
}

#[test]
fn an_obj_looks_as_its_gltf_twin_with_a_moved_and_cut_out_map() {
    let project = Project::new(&format!(
        "[atlas.out]\ninput = \"in\"\n{}",
        CAMERA.replace("= 8", "= 20")
    ));
    let holes = RgbaImage::from_fn(64, 64, |x, _| {
        Rgba(if x < 20 { [0, 0, 0, 255] } else { [255; 4] })
    });
    project.write(
        "in/box.obj",
        obj("mtllib my paints.mtl\nusemtl paint", &Mesh::cube()),
    );
    project.write(
        "in/my paints.mtl",
        "newmtl paint\nKd 0.2 0.2 0.2\nmap_Kd -s 2 0.5 1 -o 0.25 0.125 0 box.tga\nmap_d holes.png",
    );
    waves().save(project.path("in/box.tga")).unwrap();
    project.write_png("in/holes.png", &holes);

    let (mut gltf, mut cut, mut cube) = (Gltf::new(), waves(), Mesh::cube());
    cut.pixels_mut()
        .zip(holes.pixels())
        .for_each(|(pixel, hole)| pixel[3] = hole[0]);
    cube.uvs
        .iter_mut()
        .for_each(|[u, v]| (*u, *v) = (*u * 2.0 + 0.25, 1.0 - ((1.0 - *v) * 0.5 + 0.125)));
    let mut paint = matte(gltf.texture(&cut));
    (paint["alphaMode"], paint["doubleSided"]) = ("MASK".into(), true.into());
    gltf.add(&cube, paint, json!({}));
    project.write("in/twin.glb", gltf.glb());
    project.build();
    let sheet = Sheet::read(&project, "out");
    assert_eq!(sheet.names(), ["box/0", "twin/0"]);
    assert_twins(&sheet, "box", "twin");
}

#[test]
fn an_obj_may_have_loose_edges_and_faces_without_uvs() {
    let project = Project::new(&format!("[atlas.out]\ninput = \"*.obj\"\n{CAMERA}"));
    project.write("whole.obj", obj("", &Mesh::cube()));
    project.write(
        "mixed.obj",
        obj("", &Mesh::cube()).replace("/1/1", "//1") + "l 1 2\n",
    );
    project.build();
    assert_twins(&Sheet::read(&project, "out"), "mixed", "whole");
}

#[test]
fn a_take_hides_and_shows_a_node() {
    let mut fbx = Fbx::in_metres();
    let node = fbx.node("crate", ROOT, &[]);
    fbx.mesh(node, &Mesh::cube());
    let layer = fbx.take("Blink", [0.0, 2.0]);
    fbx.animate(
        layer,
        node,
        "Visibility",
        &[(0.0, [1.0]), (0.5, [0.0]), (1.5, [0.0]), (2.0, [1.0])],
    );
    let project = Project::new("[atlas.out]\ninput = \"a.fbx\"\nposes = 2\ncamera.size = 8");
    project.write("a.fbx", fbx.text());
    project.build();
    let frames = Sheet::read(&project, "out").played("a/Blink/0");
    assert_eq!(
        [0, 1].map(|index| extent(&frames[index], |_| true).is_some()),
        [true, false]
    );
}

fn textured_cube(path: &str) -> Fbx {
    let mut fbx = Fbx::in_metres();
    let node = fbx.node("crate", ROOT, &[]);
    fbx.mesh(node, &Mesh::cube());
    let material = fbx.material(node, "wood", &[]);
    fbx.texture(material, "DiffuseColor", path, &[]);
    fbx
}

/// Which of red, green and blue is strongest in the middle of a frame.
fn strongest(project: &Project, frame: &str) -> usize {
    let frame = Sheet::read(project, "out").frame(frame);
    let pixel = frame[(frame.width() / 2, frame.height() / 2)];
    (0..3).max_by_key(|&channel| pixel[channel]).unwrap()
}

#[test]
fn the_nearest_texture_of_its_name_is_found_and_tracked() {
    let project = Project::new("[atlas.out]\ninput = \"pack/models/crate.fbx\"\ncamera.size = 8");
    project.write(
        "pack/models/crate.fbx",
        textured_cube("C:\\Users\\kay\\maps\\Wood.psd").text(),
    );
    project
        .run(&["build"])
        .assert_failed(1, &["crate.fbx", "`Wood.psd`", "`wood`", "`textures`"]);
    // Each is nearer, or is named more as the model has it, or is the last one again.
    let places = [
        "art/wood.png",
        "pack/a/wood.png",
        "pack/maps/wood.png",
        "pack/models/x/WOOD.PNG",
        "pack/models/wood.png",
        "pack/models/wood.png",
    ];
    for (step, place) in places.into_iter().enumerate() {
        project.write_png(
            place,
            &plain(std::array::from_fn(|channel| {
                255 * u8::from(channel == step % 3)
            })),
        );
        project.build();
        assert_eq!(strongest(&project, "crate/0"), step % 3, "{place}");
    }
    assert!(project.build().events("baked").is_empty());
}

#[test]
fn textures_gives_each_material_the_picture_of_its_closest_glob() {
    let manifest = |textures: &str| {
        format!("[atlas.out]\ninput = \"in\"\ncamera.size = 8\ntextures = {{ {textures} }}")
    };
    let project = Project::new(&manifest(
        r#""w*" = "in/green.png", wood = "red.png", "*" = "blue.png""#,
    ));
    for (name, color) in [
        ("red", [255, 0, 0]),
        ("in/green", [0, 255, 0]),
        ("blue", [0, 0, 255]),
    ] {
        project.write_png(&format!("{name}.png"), &plain(color));
    }
    project.write("in/a.fbx", textured_cube("lost.png").text());
    project.write(
        "in/b.obj",
        obj("mtllib lost.mtl\nusemtl wax", &Mesh::cube()),
    );
    let mut named = colored([1.0, 0.0, 0.0]);
    named["name"] = "wool".into();
    project.write("in/c.glb", Gltf::of(&Mesh::cube(), named).glb());
    let mut bare = Gltf::of(&Mesh::cube(), json!({}));
    bare.json["meshes"][0]["primitives"][0]["material"] = Value::Null;
    project.write("in/d.glb", bare.glb());
    project.build();
    assert_eq!(
        ["a/0", "b/0", "c/0", "d/0"].map(|frame| strongest(&project, frame)),
        [0, 1, 1, 2]
    );

    project.write("pipeline.toml", manifest(r#"wodo = "red.png""#));
    project
        .run(&["build"])
        .assert_failed(1, &["no material matches `wodo`", "wood"]);
    project.write("pipeline.toml", manifest(r#"wood = "in/green.png""#));
    project
        .run(&["build"])
        .assert_failed(1, &["b.obj", "`lost.mtl`", "`textures`"]);
}

#[test]
fn takes_get_plain_names_and_a_pose_plays_only_when_it_is_named() {
    let mut fbx = Fbx::in_metres();
    let node = fbx.node("crate", ROOT, &[]);
    fbx.mesh(node, &Mesh::cube());
    fbx.take("Take 001", [0.0, 1.0]);
    for (name, height) in [
        ("Lamp|Hop", 0.0),
        ("Rig|Rig|Hop", 1.0),
        ("mixamo.com", 2.0),
        ("Rig|Aim", 0.0),
    ] {
        let layer = fbx.take(name, [0.0, 1.0]);
        fbx.animate(
            layer,
            node,
            "Lcl Translation",
            &[(0.0, [0.0; 3]), (1.0, [0.0, height, 0.0])],
        );
    }
    let project = Project::new("");
    project.write("Rise.fbx", fbx.text());
    for (clips, expected) in [
        ("[]", ["Hop", "Rise"]),
        ("\"*\"", ["Hop", "Rise"]),
        ("[\"A*\", \"Hop\"]", ["Aim", "Hop"]),
    ] {
        let target = format!(
            "[atlas.out]\ninput = \"Rise.fbx\"\ncamera.size = 8\nposes = 2\nclips = {clips}"
        );
        project.write(
            "pipeline.toml",
            target + "\n[texture.glb]\ninput = \"Rise.fbx\"",
        );
        project.build();
        let sheet = project.json("output/out/out.json");
        let mut names = Vec::from_iter(sheet["animations"].as_object().unwrap().keys().cloned());
        names.sort();
        assert_eq!(names, expected.map(|clip| format!("Rise/{clip}/0")));
    }
    let written = Model::open(&project.path("output/glb/Rise.glb"));
    let clips = written.json["animations"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(clips.map(|clip| &clip["name"])),
        ["Hop", "Rise"]
    );
}

#[test]
fn a_listed_folder_gives_only_the_gltf_of_a_model_that_it_has_in_several_formats() {
    let project = Project::new("[atlas.out]\ninput = \"in\"\ncamera.size = 8");
    project.write(
        "in/crate.glb",
        Gltf::of(&Mesh::cube(), colored([0.0, 1.0, 0.0])).glb(),
    );
    project.write("in/crate.fbx", textured_cube("crate.png").text());
    project.write("in/crate.obj", obj("", &Mesh::cube()));
    project.write_png("in/crate.png", &plain([255, 0, 0]));
    project.build();
    assert_eq!(Sheet::read(&project, "out").names(), ["crate/0"]);
    assert_eq!(strongest(&project, "crate/0"), 1);
}

/// Bakes damaged copies of each file. Some must fail, and none by a panic.
fn assert_damage_is_reported(project: &Project, files: &[(&str, Vec<u8>)], copies: u64) {
    project.write(
        "pipeline.toml",
        "[atlas.out]\ninput = \"in/*.{fbx,obj}\"\ncamera.size = 8\nposes = 2",
    );
    for (extension, bytes) in files {
        project.write(
            &format!("in/cut-{extension}.{extension}"),
            &bytes[..bytes.len() / 3],
        );
        for seed in 0..copies {
            project.write(
                &format!("in/{extension}{seed}.{extension}"),
                scramble(bytes.clone(), 0, &mut Random(seed)),
            );
        }
    }
    let run = project.run(&["build", "--json"]);
    run.assert_failed(1, &["cut-fbx.fbx"]);
    for failed in run.events("failed") {
        assert!(
            !failed["message"].as_str().unwrap().contains("cannot read"),
            "{failed}"
        );
    }
}

#[test]
fn damaged_files_bake_or_fail_cleanly() {
    let project = Project::new("");
    project.write_png("in/waves.png", &waves());
    let files = [
        ("fbx", twins(&mut Random(0)).0.text().into()),
        ("obj", obj("", &Mesh::cube()).into()),
    ];
    assert_damage_is_reported(&project, &files, 40);
}

#[test]
fn what_is_no_model_or_is_past_a_limit_is_named() {
    let mut crowd = Fbx::in_metres().text();
    let corners = Vec::from_iter((0..100_002).map(|index| (index % 3).to_string())).join(",");
    let mut objects = format!(
        "Geometry: 1, \"Geometry::\", \"Mesh\" {{\nVertices: *9 {{\na: 0,0,0,1,0,0,0,1,0\n}}\nPolygonVertexIndex: *100003 {{\na: {corners},-1\n}}\n}}\n"
    );
    let mut links = String::new();
    for id in 2..110 {
        objects += &format!("Model: {id}, \"Model::copy\", \"Mesh\" {{\n}}\n");
        links += &format!("C: \"OO\",{id},0\nC: \"OO\",1,{id}\n");
    }
    crowd = (crowd.replace("Objects: {\n", &format!("Objects: {{\n{objects}")))
        .replace("Connections: {\n", &format!("Connections: {{\n{links}"));
    for (name, text, cause) in [
        ("page.fbx", "<html>Not found</html>", "not an FBX"),
        ("notes.obj", "# Nothing yet", "no triangles"),
        (
            "stray.obj",
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2 9\n",
            "index",
        ),
        ("crowd.fbx", &crowd, "triangles are past the limit"),
    ] {
        let project = Project::new(&format!("[texture.out]\ninput = \"{name}\""));
        project.write(name, text);
        project.run(&["build"]).assert_failed(1, &[name, cause]);
    }
}

#[test]
#[ignore = "needs the corpus, Node and the packages of tests/clients"]
fn real_files_look_as_their_gltf_twins_and_are_written_as_valid_gltf() {
    let project = Project::new(
        r#"
        atlas.out = { input = ["props/**/*.{fbx,obj,glb}", { path = "props/gltf/chest.glb", name = "open", hide = "chest_lid" }], camera = { size = 64, pixels_per_unit = 20, directions = 3 } }
        texture.glb = { input = ["props/fbx/chest.fbx", "character/Model/*.fbx"], size = 64, recipe = [{ effect = "snow" }] }
        [atlas.zombie]
        input = "character/Model/characterMedium.fbx"
        clips_from = "character/Animations/*.fbx"
        textures."*" = "character/Skins/zombieA.png"
        camera.size = 48
        "#,
    );
    project.copy_in(&corpus("sources/props"), "props");
    project.copy_in(&corpus("sources/character"), "character");
    project.copy_in(
        &corpus("kit/barrel_large.glb"),
        "props/gltf/barrel_large.glb",
    );
    project.build();
    let sheet = Sheet::read(&project, "out");
    assert_twins(&sheet, "fbx/chest", "gltf/chest");
    assert_twins(&sheet, "obj/chest", "open");
    assert_twins(&sheet, "fbx/barrel_large", "gltf/barrel_large");
    assert_valid(
        &["chest", "characterMedium"].map(|name| project.path(&format!("output/glb/{name}.glb"))),
    );
    let zombie = project.json("output/zombie/zombie.json");
    let clips = Vec::from_iter(zombie["animations"].as_object().unwrap().keys());
    assert_eq!(clips, ["characterMedium/Idle/0", "characterMedium/Run/0"]);

    project.copy_in(&corpus("sources/props/texture"), "in");
    assert_damage_is_reported(
        &project,
        &[("fbx", project.read("props/fbx/chest.fbx"))],
        40,
    );
}
