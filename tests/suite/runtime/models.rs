//! A model's map, read through the written model's own UVs.

use glam::{Affine3A, Vec2, Vec3, Vec4, Vec4Swizzles};
use serde_json::{Value, json};

use crate::models::reader::{Model, Point, filtered};
use crate::models::{assert_valid, written_models};
use crate::sprites::art::speckled;
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, repository};

fn built(model: &Gltf, keys: &str) -> Project {
    let project = Project::new(&format!("[texture.t]\ninput = 'model.glb'\n{keys}"));
    project.write("model.glb", model.glb());
    project.build();
    project
}

/// Points all over the written model, each with its place in the world and what the map holds there.
fn samples(project: &Project) -> Vec<(Vec3, Vec3, Vec4)> {
    let model = Model::open(&project.path("output/t/model.glb"));
    let runtime = &model.json["asset"]["extras"]["fxbakeRuntime"];
    assert_eq!(*runtime, json!({"map": "model_runtime.png", "texCoord": 1}));
    let map = project.image("output/t/model_runtime.png");
    let sample = |point: &Point| {
        let uv: Vec2 = model
            .at(point, |corner| corner.uvs[1].extend(0.0).extend(0.0))
            .xy();
        let position = model.at(point, |corner| corner.position.extend(1.0)).xyz();
        let normal = model.at(point, |corner| corner.normal.extend(0.0)).xyz();
        (position, normal, filtered(&map, &Value::Null, uv))
    };
    model.points(4000).iter().map(sample).collect()
}

/// One textured mesh at three places along x.
fn row_of_cubes() -> Gltf {
    let mut model = Gltf::new();
    let material =
        json!({"pbrMetallicRoughness": {"baseColorTexture": model.texture(&speckled(64, 64, 1))}});
    model.add(&Mesh::cube(), material, json!({"translation": [-2, 0, 0]}));
    for x in [0, 2] {
        model.push("nodes", json!({"mesh": 0, "translation": [x, 0, 0]}));
    }
    model
}

#[test]
fn red_is_the_order_of_the_dissolve_on_every_copy_whatever_the_recipe_does_to_the_uvs() {
    let runtime = "runtime = [{ effect = 'dissolve', direction = [1, 0, 0], noise = 0 }]";
    for recipe in [
        "",
        "recipe = [{ effect = 'tint', color = 'red' }]",
        "recipe = [{ effect = 'snow' }]",
        "uv = 'unwrap'\nshared = true",
    ] {
        let mut samples = samples(&built(&row_of_cubes(), &format!("{runtime}\n{recipe}")));
        samples.sort_by(|one, other| one.0.x.total_cmp(&other.0.x));
        // A face that looks along x has one place, and the others have every place in between.
        let sides = samples
            .iter()
            .enumerate()
            .filter(|(_, (_, normal, _))| normal.x.abs() < 0.5);
        let errors = Vec::from_iter(
            sides.map(|(rank, (.., stored))| (stored.x - rank as f32 / samples.len() as f32).abs()),
        );
        let wrong = errors.iter().filter(|error| **error > 0.04).count();
        assert!(
            wrong * 50 < errors.len(),
            "{recipe}: {wrong} of {}",
            errors.len()
        );
    }
}

#[test]
fn the_model_keeps_its_materials_pictures_and_uvs() {
    let project = built(
        &row_of_cubes(),
        "runtime = [{ effect = 'snow' }]\nengine = 'three'",
    );
    let [before, after] =
        ["model.glb", "output/t/model.glb"].map(|path| Model::open(&project.path(path)));
    assert!(before.images == after.images && before.json["materials"] == after.json["materials"]);
    let corners = |model: &Model| {
        let all = model.triangles.iter().flat_map(|triangle| triangle.corners);
        Vec::from_iter(all.map(|corner| (corner.position, corner.uvs[0])))
    };
    assert_eq!(corners(&before), corners(&after));
    assert_eq!(
        project.names("t"),
        ["model.glb", "model_runtime.png", "t.js"]
    );
}

#[test]
fn snow_reaches_open_tops_first_slopes_later_and_shelter_never() {
    let placed = |mesh: Mesh, scale: f32, at: [f32; 3]| {
        mesh.moved(Affine3A::from_translation(at.into()) * Affine3A::from_scale(Vec3::splat(scale)))
    };
    let slope = placed(
        Mesh::floor().moved(Affine3A::from_rotation_x(0.8)),
        2.0,
        [0.0, 1.0, 5.0],
    );
    let mesh = placed(Mesh::floor(), 6.0, [0.0; 3])
        .join(placed(Mesh::floor(), 3.0, [0.0, 0.4, 0.0]))
        .join(slope);
    let samples = samples(&built(
        &Gltf::of(&mesh, json!({})),
        "runtime = [{ effect = 'snow' }]",
    ));
    let mean = |is_in: &dyn Fn(Vec3) -> bool| {
        let found = Vec::from_iter(
            samples
                .iter()
                .filter(|(at, ..)| is_in(*at))
                .map(|(.., stored)| stored.y),
        );
        assert!(found.len() > 50);
        found.iter().sum::<f32>() / found.len() as f32
    };
    let is_middle = |at: Vec3| at.x.abs().max(at.z.abs()) < 0.9;
    let (roof, slope) = (
        mean(&|at| is_middle(at) && at.y > 0.2),
        mean(&|at| (at.z - 5.0).abs().max(at.x.abs()) < 0.6),
    );
    let sheltered = mean(&|at| is_middle(at) && at.y < 0.2);
    assert!(
        roof < 0.5 && roof + 0.1 < slope && slope < 0.98 && sheltered == 1.0,
        "{roof}, {slope}, {sheltered}"
    );
}

#[test]
fn blue_is_where_the_dissolve_acts() {
    let keys = "runtime = [{ effect = 'dissolve', where = { nodes = 'door' } }]";
    let mut model = row_of_cubes();
    model.json["nodes"][1]["name"] = "door".into();
    for (at, _, stored) in samples(&built(&model, keys)) {
        assert_eq!(stored.z > 0.5, at.x.abs() < 1.0, "at {at}");
    }
}

#[test]
#[ignore = "needs Node"]
fn played_models_pass_the_validator() {
    let runtime =
        "input = 'input/*/*.glb'\nruntime = [{ effect = 'snow' }, { effect = 'dissolve' }]";
    let recipes = [
        "",
        "recipe = [{ effect = 'tint' }]",
        "recipe = [{ effect = 'snow', form = 'mesh' }]",
        "uv = 'second'",
    ];
    let targets = recipes
        .iter()
        .enumerate()
        .map(|(number, recipe)| format!("[texture.t{number}]\n{runtime}\n{recipe}\n"));
    let project = Project::new(&targets.collect::<String>());
    project.copy_in(&repository("input"), "input");
    project.build();
    let files = written_models(&project);
    assert_eq!(files.len(), 16);
    assert_valid(&files);
}
