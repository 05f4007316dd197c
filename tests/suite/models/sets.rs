//! The sizes of maps, and sets that many models share.

use glam::Affine3A;

use super::*;
use crate::building::fixtures::{assert_clean, counts};
use crate::sprites::art::speckled;
use crate::support::corpus;
use crate::support::gltf::Mesh;

fn cube(side: f32, color: [f32; 3]) -> Gltf {
    Gltf::of(
        &Mesh::cube().moved(Affine3A::from_scale(Vec3::splat(side))),
        colored(color),
    )
}

fn written(model: &Gltf, settings: &str) -> Model {
    let project = project("texture", model, settings);
    project.build();
    Model::open(&project.path(WRITTEN))
}

/// Of its first triangle, in its first picture.
fn density(model: &Model) -> f32 {
    let [a, b, _] = model.triangles[0].corners;
    a.uvs[0].distance(b.uvs[0]) * model.images[0].width() as f32 / a.position.distance(b.position)
}

#[test]
fn an_unwrap_takes_its_density_and_kept_maps_their_size() {
    for side in [1.0, 5.0] {
        let found = density(&written(
            &cube(side, [0.2; 3]),
            "texels_per_unit = 50\nrecipe = [{ effect = 'snow' }]",
        ));
        assert!((50.0..56.0).contains(&found), "{found}");
    }
    let mut model = Gltf::new();
    let material = textured(model.texture(&speckled(2048, 64, 1)));
    model.add(&Mesh::floor(), material, json!({}));
    assert_eq!(written(&model, NO_SNOW).images[0].dimensions(), (2048, 64));
}

#[test]
fn a_map_that_is_the_same_everywhere_is_a_factor() {
    let model = written(
        &cube(1.0, [0.5, 0.25, 1.0]),
        "recipe = [{ effect = 'tint', color = '#bcffff' }]",
    );
    assert!(model.images.is_empty());
    assert_same_colors(&model, &written(&cube(1.0, [0.25, 0.25, 1.0]), ""), 0.0);
}

#[test]
fn small_islands_on_a_hidden_part_do_not_cost_a_model_its_uvs() {
    let mut outside = Mesh::quad();
    outside.uvs.iter_mut().for_each(|uv| uv[1] *= 0.8);
    let mut inside = Mesh::quad()
        .moved(Affine3A::from_translation(Vec3::NEG_Z) * Affine3A::from_scale(Vec3::splat(0.39)));
    inside
        .uvs
        .iter_mut()
        .for_each(|uv| *uv = [0.01 * uv[0], 0.9 + 0.01 * uv[1]]);
    assert!(
        bake(&Gltf::of(&outside.join(inside), json!({})), NO_SNOW)
            .note
            .starts_with("kept")
    );
}

fn kit() -> Project {
    let project = Project::new(
        "[texture.kit]\ninput = 'input'\nshared = true\nsize = 512\nrecipe = [{ effect = 'snow', color = '#f0f' }]",
    );
    let mut two_tone = cube(1.0, [0.0, 0.5, 0.0]);
    two_tone.add(
        &Mesh::cube(),
        colored([0.2, 0.0, 0.5]),
        json!({"translation": [2, 0, 0]}),
    );
    project.write("input/deep/pair.glb", two_tone.glb());
    project.write("input/large.glb", cube(3.0, [0.5, 0.5, 0.0]).glb());
    project.write("input/small.glb", cube(1.0, [0.0, 0.5, 0.5]).glb());
    project.build();
    project
}

#[test]
fn a_shared_set_gives_each_model_its_own_texels_at_one_density_in_one_material() {
    let project = kit();
    assert_eq!(
        project.names("kit"),
        [
            "deep/pair.glb",
            "kit_basecolor.png",
            "kit_mask.png",
            "kit_normal.png",
            "kit_orm.png",
            "large.glb",
            "small.glb"
        ]
    );
    let models = ["deep/pair", "large", "small"].map(|name| {
        ["input", "output/kit"]
            .map(|folder| Model::open(&project.path(&format!("{folder}/{name}.glb"))))
    });
    for [before, after] in &models {
        assert!(
            after.json["materials"].as_array().unwrap().len() == 1
                && after.json["materials"] == models[0][1].json["materials"]
        );
        assert!((density(after) / density(&models[0][1]) - 1.0).abs() < 0.3);
        for point in after.points(2000) {
            match after.at(&point, |corner| corner.position.extend(0.0)).y
                / after.triangles[0].corners[0].position.y.abs()
            {
                0.999.. => assert!(
                    has_snow(after, &point),
                    "{}",
                    after.at(&point, |it| it.position.extend(0.0))
                ),
                ..0.3 => {
                    assert!(after.base_color(&point).distance(before.base_color(&point)) < 0.05)
                }
                _ => {}
            }
        }
    }
}

#[test]
fn a_shared_set_bakes_only_what_changed_and_stays_whole_while_a_model_is_broken() {
    let project = kit();
    assert_eq!(project.run(&["build", "--check"]).status, Some(0));
    project.write("input/small.glb", cube(1.0, [0.5, 0.0, 0.0]).glb());
    assert_eq!(counts(&project.build())[..2], [1, 2]);
    assert_clean(&project);
    let before = project.outputs();
    project.write("input/large.glb", "damage");
    project
        .run(&["build"])
        .assert_failed(1, &["input/large.glb"]);
    assert!(project.outputs() == before);
    std::fs::remove_file(project.path("input/large.glb")).unwrap();
    project.build();
    assert_clean(&project);
}

#[cfg(feature = "basis")]
#[test]
#[ignore = "needs the corpus, Node and the packages of tests/clients"]
fn the_kit_fits_a_games_memory() {
    for (keys, mebibytes) in [
        ("", 35),
        (
            "shared = true\nsize = 2048\nimages = ['basis']\nmaps = ['glb']",
            17,
        ),
    ] {
        let project = Project::new(&format!(
            "[texture.kit]\ninput = 'kit'\nrecipe = [{{ effect = 'snow' }}]\n{keys}"
        ));
        project.copy_in(&corpus("kit"), "kit");
        let memory = project.build().events("sizes")[0]["video_memory"]
            .as_u64()
            .unwrap();
        assert!(memory <= mebibytes << 20, "{memory}");
        assert_valid(&Vec::from_iter(
            project
                .names("kit")
                .iter()
                .filter(|name| name.ends_with(".glb"))
                .map(|name| project.path(&format!("output/kit/{name}"))),
        ));
    }
}
