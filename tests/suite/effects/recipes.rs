//! Effects together, and those that cannot be.

use super::*;
use crate::support::gltf::Mesh;
use crate::support::repository;

#[test]
fn toon_ink_and_outline_compose_on_a_walking_character() {
    let target = |name, last| {
        format!("[atlas.{name}]\ninput = 'robot.glb'\nclips = 'Walk'\nposes = 2\ncamera = {{ size = 48, directions = 2 }}
                 recipe = [{{ effect = 'toon' }}, {{ effect = 'ink' }}, {last}]\n")
    };
    let project = Project::new(
        &(target("inked", "")
            + &target(
                "outlined",
                "{ effect = 'outline', width = 3, color = 'red' }",
            )),
    );
    project.copy_in(&repository("input/models/robot.glb"), "robot.glb");
    project.build();
    let (inked, outlined) = (
        frames(&project, "inked/inked"),
        frames(&project, "outlined/outlined"),
    );
    assert!(inked.len() == 4 && inked[0] != inked[1]);
    for (inked, outlined) in inked.iter().zip(&outlined) {
        for (x, y, pixel) in inked
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[3] == 255)
        {
            assert_near(outlined[(x + 3, y + 3)], pixel.0, 1);
            assert!(
                [
                    (x + 1, y + 3),
                    (x + 5, y + 3),
                    (x + 3, y + 1),
                    (x + 3, y + 5)
                ]
                .iter()
                .all(|&near| outlined[near][3] > 200)
            );
        }
        assert!(outlined.pixels().filter(|&&pixel| pixel == RED).count() > 150);
    }
}

#[test]
fn a_statue_that_dissolves_glows_beyond_its_own_pixels() {
    let project = Project::new(
        "[atlas.a]\ninput = 'statue.glb'\ncamera = { size = 64 }\nrecipe = [{ effect = 'dissolve' }]\nvariants = { glowing = [{ effect = 'bloom' }] }",
    );
    project.copy_in(&repository("input/models/statue.glb"), "statue.glb");
    project.build();
    let mut sizes: Vec<_> = frames(&project, "a/a")
        .iter()
        .map(|frame| (frame.width(), visible(frame)))
        .collect();
    sizes.sort();
    assert!(
        [sizes[0].0, sizes[1].0] == [64, 88] && 2 * sizes[1].1 > 3 * sizes[0].1,
        "{sizes:?}"
    );
}

#[test]
fn a_tint_fades_a_rendered_mesh_as_a_whole_wherever_it_stands_in_the_recipe() {
    let cube = Gltf::of(&Mesh::cube(), unlit([1.0; 4]));
    let center = |steps| {
        view(
            &cube,
            &format!("camera = {{ size = 32, pitch = 0 }}\nrecipe = [{steps}]"),
        )[(16, 16)]
    };
    assert_near(
        center("{ effect = 'tint', color = '#ff000080' }"),
        [255, 0, 0, 128],
        0,
    );
    assert_near(
        center("{ effect = 'tint', color = '#ff000080' }, { effect = 'rim' }"),
        [255, 0, 0, 128],
        1,
    );
}

#[test]
fn what_cannot_work_is_an_error_before_any_baking_that_says_why() {
    let cases = [
        (
            "atlas",
            "in.png",
            "{ effect = 'ink' }",
            "needs a mesh's normals and depth",
        ),
        (
            "texture",
            "m.glb",
            "{ effect = 'glass' }",
            "depends on the camera",
        ),
        ("texture", "m.glb", "{ effect = 'bloom' }", "UV seams"),
        (
            "atlas",
            "m.glb",
            "{ effect = 'outline' }, { effect = 'toon' }",
            "`toon` must come before `outline`",
        ),
        (
            "flipbook",
            "in.png",
            "{ effect = 'dissolve', pattern = 'texture' }",
            "needs a `texture`",
        ),
        (
            "flipbook",
            "in.png",
            "{ effect = 'dissolve', direction = [0, 0, 1] }",
            "no depth",
        ),
    ];
    for (kind, input, steps, why) in cases {
        let project = Project::new(&format!(
            "[{kind}.t]\ninput = '{input}'\nrecipe = [{steps}]\n[texture.fine]\ninput = 'in.png'"
        ));
        project.write_png("in.png", &disc(8, 3.0));
        project.write("m.glb", Gltf::of(&Mesh::quad(), matte([1.0; 4])).glb());
        project
            .run(&["build"])
            .assert_failed(2, &["pipeline.toml:3", why]);
        assert!(project.outputs().is_empty());
    }
}

#[test]
fn the_gallery_is_in_the_docs_and_each_recipe_starts_and_ends_as_a_game_needs() {
    let read = |path| {
        std::fs::read_to_string(crate::support::repository(path))
            .unwrap()
            .replace("\r\n", "\n")
    };
    let manifest = read("docs/recipes/gallery.toml");
    assert!(read("docs/recipes.md").contains(&manifest[manifest.find("[atlas").unwrap()..]));

    let project = Project::new(&manifest);
    project.write_png("art/a.png", &disc(24, 11.0));
    assert!(!project.build().stderr.contains("warning"));
    let data = project.json("output/gallery/gallery.json");
    let names = data["frames"].as_object().unwrap().keys().cloned();
    let covers: std::collections::HashMap<_, _> = names
        .zip(frames(&project, "gallery/gallery").iter().map(cover))
        .collect();
    let share = |name: &str| (100.0 * covers[name] / covers["a"]).round();
    for whole in [
        "a/7@hit",
        "a/0@death",
        "a/15@spawn",
        "a/0@teleport",
        "a/0@freeze",
        "a/0@pickup",
    ] {
        assert_eq!(share(whole), 100.0, "{whole}");
    }
    for gone in ["a/23@death", "a/0@spawn", "a/15@teleport", "a/13@pickup"] {
        assert_eq!(share(gone), 0.0, "{gone}");
    }
}
