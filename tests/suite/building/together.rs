//! Files that belong together change together: a model never has new UVs beside old maps.

use std::fs;

use glam::Affine3A;
use serde_json::json;

use super::fixtures::*;
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, Random};

const SHARED: &str =
    "[texture.kit]\ninput = 'input'\nshared = true\nsize = 128\nmaps = ['glb', 'basecolor']\n";

/// A box of a random size and colour, so that saving it moves the other models' squares too.
fn save_box(project: &Project, name: &str, random: &mut Random) {
    let color = [0; 3].map(|_| random.below(100) as f32 / 100.0);
    let material =
        json!({"pbrMetallicRoughness": {"baseColorFactor": [color[0], color[1], color[2], 1]}});
    let size = [0; 3].map(|_| 0.5 + random.below(1000) as f32 / 250.0);
    let mesh = Mesh::cube().moved(Affine3A::from_scale(size.into()));
    project.write("saved", Gltf::of(&mesh, material).glb());
    rename(project, "saved", &format!("input/{name}.glb"));
}

fn kit(manifest: &str, random: &mut Random) -> Project {
    let project = Project::new(manifest);
    for name in ["a", "b", "c"] {
        save_box(&project, name, random);
    }
    project.build();
    project
}

fn baked_files(mut outputs: Tree) -> Tree {
    outputs.retain(|name, _| !name.ends_with(".fxbake-record"));
    outputs
}

fn set_read_only(project: &Project, name: &str, is_read_only: bool) {
    let path = project.path(&format!("output/{name}"));
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(is_read_only);
    fs::set_permissions(path, permissions).unwrap();
}

#[test]
fn if_any_one_file_of_a_shared_set_cannot_be_written_none_is() {
    let mut random = Random(13);
    let project = kit(SHARED, &mut random);
    let before = baked_files(project.outputs());
    save_box(&project, "d", &mut random);
    let after = baked_files(clean_outputs(&project));
    let changing = differences(&before, &after)
        .into_iter()
        .filter(|name| before.contains_key(*name));
    let changing = Vec::from_iter(changing);
    assert!(changing.len() >= 3, "{changing:?}");
    for name in changing {
        set_read_only(&project, name, true);
        project
            .run(&["build"])
            .assert_failed(1, &[name, "read-only"]);
        assert!(baked_files(project.outputs()) == before, "{name}");
        set_read_only(&project, name, false);
    }
    project.build();
    assert_clean(&project);
}

#[cfg(unix)]
#[test]
fn a_watcher_that_is_stopped_during_a_slow_encode_leaves_all_of_a_models_files_old_or_all_new() {
    let mut random = Random(14);
    let alone = "[texture.kit]\ninput = 'input'\nuv = 'unwrap'\nsize = 128\n";
    for manifest in [SHARED, alone] {
        let project = kit(&format!("images = ['png', 'bc7']\n{manifest}"), &mut random);
        for _ in 0..2 {
            let before = baked_files(project.outputs());
            let name = ["a", "b", "c"][random.below(3) as usize];
            save_box(&project, name, &mut random);
            let mut watcher = Running::start(&project, &["watch"]);
            watcher.wait_for("encoding");
            // The build that handed the pages to the encoder wrote none of the model's files.
            assert_eq!(watcher.wait_for("finished")["written"], 0);
            signal(&watcher.child, "INT");
            watcher.status();
            let left = baked_files(project.outputs());
            project.build();
            assert_clean(&project);
            assert!(left == before || left == baked_files(project.outputs()));
        }
    }
}

#[test]
fn a_watcher_writes_a_shared_set_once_its_slow_format_is_ready() {
    let mut random = Random(15);
    let project = kit(&format!("images = ['png', 'bc7']\n{SHARED}"), &mut random);
    let watcher = Running::start(&project, &["watch"]);
    watcher.wait_for("finished");
    save_box(&project, "d", &mut random);
    watcher.wait_until_clean(&project);
}

#[test]
fn a_read_only_output_is_neither_replaced_nor_removed() {
    let mut random = Random(16);
    for step in 0..6 {
        let project = built(PLAIN);
        let before = baked_files(project.outputs());
        match step % 3 {
            0 => project.write("input/a.png", sprite(9)),
            1 => remove(&project, "input/sub"),
            _ => project.write("pipeline.toml", "[atlas.other]\ninput = 'input'"),
        }
        let after = baked_files(clean_outputs(&project));
        let mut changing = differences(&before, &after);
        changing.retain(|name| before.contains_key(*name));
        let name = changing[random.below(changing.len() as u32) as usize];
        set_read_only(&project, name, true);
        project
            .run(&["build"])
            .assert_failed(1, &[name, "read-only", "check"]);
        assert!(project.outputs()[name] == before[name], "{name}");

        set_read_only(&project, name, false);
        project.build();
        assert_clean(&project);
    }
}
