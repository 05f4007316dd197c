//! A borrowed clip looks as the same motion does in the model's own file, and gear as if it were modelled in place.

use glam::{Affine3A, Quat};

use super::figure::{FLESHED, Figure, LEFT_ARM, LEFT_HAND, Stance};
use super::*;
use crate::support::gltf::Mesh;

/// Bakes `one.glb` with `keys` and `other.glb` without, for each seed, and compares their frames.
/// `files` gives those two, and `extra.glb` for `keys` to name.
#[track_caller]
fn assert_twins(seeds: u64, keys: &str, files: impl Fn(&mut Random) -> [Gltf; 3]) {
    let entries = (0..seeds).map(|seed| {
        let keys = keys.replace("extra.glb", &format!("{seed}/extra.glb"));
        format!(
            "{{ path = '{seed}/one.glb', name = 'one{seed}', {keys} }}, {{ path = '{seed}/other.glb', name = 'other{seed}' }},"
        )
    });
    let project = Project::new(&format!(
        "[atlas.out]\ncamera = {{ size = 96, pixels_per_unit = 30, yaw = 25 }}\nposes = 2\nroot_motion = true\nloop = false\ninput = [{}]",
        String::from_iter(entries)
    ));
    for seed in 0..seeds {
        for (name, model) in ["one", "other", "extra"]
            .iter()
            .zip(files(&mut Random(seed)))
        {
            project.write(&format!("{seed}/{name}.glb"), model.glb());
        }
    }
    project.build();
    let sheet = Sheet::read(&project, "out");
    for seed in 0..seeds {
        let [one, other] = ["one", "other"].map(|it| sheet.played(&format!("{it}{seed}/move/0")));
        assert_ne!(other[0], other[1]);
        for (one, other) in one.iter().zip(&other) {
            assert_same_picture(&format!("seed {seed}"), one, other, 0.02);
        }
    }
}

fn performing(figure: &Figure, motion: &[Stance; 2]) -> Gltf {
    let mut model = figure.dressed(&figure.bound);
    figure.animate(&mut model, motion, false);
    model
}

#[test]
fn a_skinned_files_clip_suits_any_units_axes_build_and_bind_pose() {
    assert_twins(16, "clips_from = 'extra.glb'", |random| {
        let (hero, actor) = (Figure::random(random), Figure::random(random));
        let (motion, is_sparse) = (Stance::motion(random), random.below(2) == 0);
        let mut moves = actor.dressed(if is_sparse { &motion[0] } else { &actor.bound });
        actor.animate(&mut moves, &motion, is_sparse);
        let [posed, _] = Stance::motion(random);
        let saved = [&hero.bound, &posed][random.below(2) as usize];
        [hero.dressed(saved), performing(&hero, &motion), moves]
    });
}

#[test]
fn a_file_of_bones_alone_may_be_saved_at_rest_with_any_axes() {
    assert_twins(8, "clips_from = 'extra.glb'", |random| {
        let (hero, actor) = (Figure::random(random), Figure::random(random));
        let motion = Stance::motion(random);
        let mut moves = actor.rig(&hero.bound);
        actor.animate(&mut moves, &motion, false);
        [hero.dressed(&hero.bound), performing(&hero, &motion), moves]
    });
}

#[test]
fn a_file_of_bones_alone_may_be_saved_in_a_frame_of_its_clip() {
    assert_twins(8, "clips_from = 'extra.glb'", |random| {
        let hero = Figure::random(random);
        let actor = Figure {
            axes: hero.axes.clone(),
            ..Figure::random(random)
        };
        let motion = Stance::motion(random);
        let mut moves = actor.rig(&motion[0]);
        actor.animate(&mut moves, &motion, random.below(2) == 0);
        [hero.dressed(&hero.bound), performing(&hero, &motion), moves]
    });
}

#[test]
fn a_clip_that_moves_flesh_on_bones_that_the_model_lacks_is_refused() {
    let random = &mut Random(1);
    let figure = Figure::random(random);
    let mut moves = performing(&figure, &Stance::motion(random));
    for bone in [LEFT_ARM, LEFT_HAND] {
        moves.json["nodes"][bone]["name"] = "Claw".into();
    }
    let hero = figure.dressed(&figure.bound);
    let project = project("atlas", &hero, "clips_from = 'moves.glb'");
    project.write("moves.glb", moves.glb());
    (project.run(&["build"])).assert_failed(1, &["moves.glb", "lacks: `Claw`"]);
}

#[test]
fn gear_has_its_own_size_and_offset_whatever_the_armatures_scale() {
    let keys = "attach = [{ path = 'extra.glb', to = 'LeftHand', position = [0, 0.3, 0] }]";
    assert_twins(6, keys, |random| {
        let (figure, motion) = (Figure::random(random), Stance::motion(random));
        let sword = Mesh::cube().moved(Affine3A::from_scale(Vec3::new(0.1, 0.8, 0.2)));
        let mut armed = performing(&figure, &motion);
        let unit = figure.armature.x_axis.length();
        let node = json!({"translation": [0, 0.3 / unit, 0], "scale": ([1.0 / unit; 3])});
        let node = armed.add(&sword, unlit(Vec3::ONE), node);
        armed.json["nodes"][LEFT_HAND]["children"] = json!([node]);
        let gear = Gltf::of(&sword, unlit(Vec3::ONE));
        [performing(&figure, &motion), armed, gear]
    });
}

#[test]
fn skinned_gear_follows_the_bones_of_the_same_names() {
    let keys = "attach = [{ path = 'extra.glb', to = 'Armature' }]";
    assert_twins(8, keys, |random| {
        let (hero, motion) = (Figure::random(random), Stance::motion(random));
        let tailor = Figure {
            legs: hero.legs,
            body: hero.body,
            ..Figure::random(random)
        };
        let is_sleeve = |bone: &usize| [LEFT_ARM, LEFT_HAND].contains(bone);
        let mut bare = hero.rig(&hero.bound);
        hero.flesh(&mut bare, FLESHED.filter(|bone| !is_sleeve(bone)));
        hero.animate(&mut bare, &motion, false);
        let mut sleeve = tailor.rig(&tailor.bound);
        tailor.flesh(&mut sleeve, FLESHED.filter(is_sleeve));
        [bare, performing(&hero, &motion), sleeve]
    });
}

#[test]
fn a_file_that_stands_or_faces_another_way_leaves_the_model_upright() {
    assert_twins(6, "clips_from = 'extra.glb'", |random| {
        let (hero, actor) = (Figure::random(random), Figure::random(random));
        let actor = Figure {
            bound: hero.bound.clone(),
            ..actor
        };
        let motion = Stance::motion(random);
        let mut moves = actor.rig(&actor.bound);
        actor.animate(&mut moves, &motion, false);
        let axis = [Vec3::X, Vec3::Y][random.below(2) as usize];
        let turn = Quat::from_axis_angle(axis, (1 + random.below(3)) as f32 * 90_f32.to_radians());
        let armature = moves.json["nodes"].as_array().unwrap().len() - 1;
        let world = json!({"rotation": turn.to_array(), "children": [armature]});
        moves.push("nodes", world);
        [hero.dressed(&hero.bound), performing(&hero, &motion), moves]
    });
}
