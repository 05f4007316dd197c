use std::fs;

use tempfile::TempDir;

use super::*;
use crate::keyframe::{Ease, Keyed};
use crate::shader::Value;

fn folder(paths: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for path in paths {
        let place = folder.path().join(path);
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        fs::write(place, "").unwrap();
    }
    folder
}

fn plan_in(folder: &TempDir, text: &str) -> Result<Vec<Input>, Vec<Diagnostic>> {
    let files = Files::new(folder.path());
    let (_, mut plan) = Plan::of_text(&files, "pipeline.toml", &text.into(), Selection::default())?;
    Ok(plan.targets.remove(0).inputs)
}

#[track_caller]
fn inputs(paths: &[&str], text: &str) -> Vec<Input> {
    plan_in(&folder(paths), text).unwrap()
}

#[track_caller]
fn names(paths: &[&str], input: &str) -> Vec<String> {
    let inputs = inputs(paths, &format!("[atlas.a]\ninput = {input}"));
    inputs.into_iter().map(|input| input.name).collect()
}

#[track_caller]
fn error(paths: &[&str], text: &str) -> String {
    let errors = plan_in(&folder(paths), text).err().expect("no error");
    assert_eq!(errors.len(), 1, "{errors:?}");
    errors[0].render(false)
}

fn effects(variant: &Variant) -> Vec<&str> {
    let steps = variant.recipe.steps.iter();
    steps.map(|step| &*step.effect.name).collect()
}

#[test]
fn a_name_is_the_path_below_the_fixed_folder_in_natural_order() {
    let paths = ["in/k/walk_10.png", "in/k/walk_2.PNG", "in/v1.2.tga"];
    assert_eq!(names(&paths, "'in'"), ["k/walk_2", "k/walk_10", "v1.2"]);
    assert_eq!(names(&paths, "'./in//k/'"), ["walk_2", "walk_10"]);
    assert_eq!(names(&paths, "'in/*/*.png'"), ["k/walk_2", "k/walk_10"]);
    assert_eq!(names(&paths, "'in/*'"), ["v1.2"]);
    assert_eq!(names(&paths, "'**/*_{2,3}.png'"), ["in/k/walk_2"]);
    assert_eq!(names(&paths, "'in/{k/walk_2,x}.png'"), ["k/walk_2"]);
    assert_eq!(names(&paths, "'in/k/walk_10.png'"), ["walk_10"]);
}

#[test]
fn a_path_means_the_same_however_it_is_typed() {
    let on_disk = "Art/new/the\u{301}/tree.png";
    for typed in [
        r#""Art\new\thé\tree.png""#,
        r#""Art\\new\\thé\\tree.png""#,
        r#"'.\Art\new\thé'"#,
        r#""art/NEW/TH\u00c9/*.PNG""#,
        r#""Art\new\thé\*.png""#,
        r#""Art/old/../new/thé""#,
    ] {
        let found = inputs(&[on_disk], &format!("[atlas.a]\ninput = {typed}"));
        assert_eq!(
            (&*found[0].name, &*found[0].path),
            ("tree", on_disk),
            "{typed}"
        );
    }
    assert_eq!(names(&[on_disk], "'Art/new'"), ["th\u{e9}/tree"]);
}

#[test]
fn brackets_and_braces_match_themselves_as_well() {
    let paths = [
        "Pack [v2]/hero {old}.png",
        "Pack [v2]/a/x [1].png",
        "Pack [v2]/b/[.png",
    ];
    assert_eq!(names(&paths, "'Pack [v2]/hero {old}.png'"), ["hero {old}"]);
    assert_eq!(names(&paths, "'Pack [v2]/*.png'"), ["hero {old}"]);
    assert_eq!(names(&paths, "'Pack [v2]/**/x [1].png'"), ["a/x [1]"]);
    assert_eq!(
        names(&paths, "['Pack [v2]', '!*{old}*', '![.png']"),
        ["a/x [1]"]
    );
}

#[test]
fn clutter_and_outputs_are_passed_over() {
    let paths = [
        "a.png",
        "Thumbs.db",
        "a.png.meta",
        "._a.png",
        "a.png~",
        "~$a.png",
        ".#a.png",
        "__MACOSX/a.png",
        ".fxbake/b.png",
        "output/a/a.png",
        "output/own.png",
        "old/a/a.png",
        "old/a/.fxbake-record",
        "output/gone/a.png",
        "output/gone/.fxbake-record",
    ];
    assert_eq!(names(&paths, "'.'"), ["a"]);
    assert_eq!(names(&paths, "'**/*.png'"), ["a"]);
    assert_eq!(names(&paths, "'output'"), ["own"]);
    for input in ["output/a", "output/gone/a.png"] {
        let report = error(&paths, &format!("[atlas.a]\ninput = '{input}'"));
        assert!(report.contains("output folder"), "{report}");
    }
}

#[test]
fn an_exclusion_holds_wherever_it_stands_until_a_later_entry_points_into_it() {
    let paths = [
        "a/x.png",
        "a/x.psd",
        "a/wip/y.png",
        "b/WIP/z.png",
        "b/w.png",
    ];
    assert_eq!(
        names(&paths, "['!*.psd', 'a', '!**/wip/**', 'b']"),
        ["w", "x"]
    );
    assert_eq!(names(&paths, "['b', '!b/wip', '!**/none/**']"), ["w"]);
    assert_eq!(names(&paths, "['b', '!wip', 'a/wip/y.png']"), ["w", "y"]);
    assert_eq!(names(&paths, "['b', '!**/wip/**', 'a/wip']"), ["w", "y"]);
    assert!(error(&paths, "[atlas.a]\ninput = ['b', '!wip/**']").contains("`!**/wip/**`"));
    assert!(error(&paths, "[atlas.a]\ninput = ['b', '!*.png']").contains("excluded"));
}

#[test]
fn a_file_matched_twice_keeps_its_name_and_takes_the_later_settings() {
    let text = "[atlas.a]\nfps = 5\ninput = [{ path = 'in', scale = 2 }, { path = 'in/k/run.png', cell = 8 }]";
    let found = inputs(&["in/k/run.png"], text);
    let [
        Input {
            name,
            source: Source::Picture(settings),
            ..
        },
    ] = &found[..]
    else {
        panic!("not one picture");
    };
    assert_eq!(name, "k/run");
    assert_eq!(
        (settings.cell, settings.scale, settings.fps),
        (Some([8, 8]), Some(2.0), Some(5.0))
    );
}

#[test]
fn an_entry_s_camera_merges_over_its_target_s() {
    let text = "[flipbook.a]\nframes = 8\ncamera = { size = 64, pitch = 10.0 }\n\
        input = { path = 'm.glb', fps = 6, camera = { yaw = { from = 0, to = 360, ease = 'easeInOut' }, pitch = 5 } }";
    let found = inputs(&["m.glb"], text);
    let (Source::Model(view), TargetKind::Flipbook(flipbook)) = (&found[0].source, &*found[0].kind)
    else {
        panic!("not a model in a flipbook");
    };
    let turn = Keyed::Moving {
        keys: vec![(0.0, 0.0), (1.0, 360.0)],
        ease: Ease::InOut,
    };
    assert_eq!((view.camera.size, &view.camera.yaw), ([64, 64], &turn));
    assert_eq!(view.camera.pitch, Keyed::Fixed(5.0));
    assert_eq!((flipbook.frames, flipbook.fps), (Some(8), Some(6.0)));
}

#[test]
fn normal_maps_and_models_textures_are_not_sprites_unless_named() {
    let folder = folder(&["in/a.png", "in/a_n.png", "in/Textures/my wood.png"]);
    let json = br#"{"images": [{"bufferView": 0}, {"uri": "textures/my%20wood.png"}]}"#;
    let head = [
        *b"glTF",
        [2, 0, 0, 0],
        [0; 4],
        (json.len() as u32).to_le_bytes(),
        *b"JSON",
    ];
    for (name, bytes) in [
        ("m.gltf", json.to_vec()),
        ("m.glb", [head.as_flattened(), json, b"\0\0"].concat()),
    ] {
        let model = folder.path().join("in").join(name);
        fs::write(&model, bytes).unwrap();
        let names = |more: &str| {
            let text = format!(
                "[atlas.a]\ninput = ['in', {{ path = 'in/a.png', normal = 'IN\\A_n.png' }}, {more}]"
            );
            Vec::from_iter(
                plan_in(&folder, &text)
                    .unwrap()
                    .into_iter()
                    .map(|input| input.name),
            )
        };
        assert_eq!(names(""), ["a", "m"]);
        assert_eq!(names("'in/Textures'"), ["a", "m", "my wood"]);
        fs::remove_file(model).unwrap();
    }
}

#[test]
fn names_clash_only_where_they_must() {
    let paths = ["a/x.png", "a/x.tga", "b/X.png"];
    let report = error(&paths, "[atlas.a]\ninput = 'a'");
    assert!(report.contains("`a/x.png` and `a/x.tga`"), "{report}");
    assert_eq!(names(&paths, "['a/x.png', 'b']"), ["X", "x"]);
    let report = error(&paths, "[texture.a]\ninput = ['a/x.png', 'b']");
    assert!(report.contains("letter case"), "{report}");
}

#[cfg(unix)]
#[test]
fn a_name_that_windows_refuses_fails_only_its_own_input() {
    let found = inputs(
        &["in/a?.png", "in/aux.png", "in/b./c.png", "in/d.png"],
        "[texture.a]\ninput = 'in'",
    );
    let failed = found.iter().map(|input| input.variants.is_err());
    assert_eq!(Vec::from_iter(failed), [true, true, true, false]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles_or_into_outputs() {
    let folder = folder(&["in/a.png", "other/b.png", "output/a/a.png"]);
    for (link, to) in [
        ("in/up", "."),
        ("in/more", "../other"),
        ("in/out", "../output/a"),
        ("in/gone.png", "none"),
    ] {
        std::os::unix::fs::symlink(to, folder.path().join(link)).unwrap();
    }
    let found = plan_in(&folder, "[atlas.a]\ninput = 'in'").unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|input| &input.name)),
        ["a", "gone", "more/b"]
    );
}

#[test]
fn recipes_nest_and_variants_follow_the_input_s_own_recipe() {
    let text = "[recipes]\nouter = ['inner', { effect = 'bloom' }]\ninner = { effect = 'outline', width = 3 }\n\
        [atlas.a]\nrecipe = 'outer'\nvariants = { red = [{ effect = 'tint' }] }\n\
        input = ['a.png', { path = 'b.png', recipe = [] }]";
    let found = inputs(&["a.png", "b.png"], text);
    let [first, second] = [0, 1].map(|index| found[index].variants.clone().unwrap());
    assert_eq!(effects(&first[1]), ["outline", "bloom", "tint"]);
    assert_eq!(
        first[0].recipe.steps[0].values["width"],
        Keyed::Fixed(Value::Number(3.0))
    );
    assert_eq!(
        (effects(&second[0]), effects(&second[1])),
        (vec![], vec!["tint"])
    );
}

#[test]
fn a_missing_shader_fails_only_the_inputs_that_use_it_and_is_watched() {
    let folder = folder(&["in/a.png", "in/deep/b.png"]);
    let text = "[atlas.a]\ninput = ['in', { path = 'in/a.png', recipe = { effect = 'fx/x.wgsl', any = 1 } }]";
    let files = Files::new(folder.path());
    let (_, plan) =
        Plan::of_text(&files, "pipeline.toml", &text.into(), Selection::default()).unwrap();
    let [first, second] = [0, 1].map(|index| plan.targets[0].inputs[index].variants.clone());
    assert_eq!(first.unwrap_err().file.as_deref(), Some("fx/x.wgsl"));
    assert!(second.is_ok());
    let dependencies = files.into_dependencies();
    for path in ["fx/x.wgsl", "in", "in/deep"] {
        assert!(dependencies.contains(&path.into()), "{path}");
    }
}

#[test]
fn a_glob_counts_an_accented_letter_as_one() {
    let paths = ["in/cafe\u{301}.png", "in/cafe.png", "in/50%41 \u{706b}.png"];
    assert_eq!(names(&paths, "'in/caf?.png'"), ["cafe", "caf\u{e9}"]);
    assert_eq!(names(&paths, "'in/caf[\u{e8}-\u{eb}].png'"), ["caf\u{e9}"]);
    assert_eq!(names(&paths, "'in/caf[!e].png'"), ["caf\u{e9}"]);
    assert_eq!(names(&paths, "'in/*%41 ?.png'"), ["50%41 \u{706b}"]);
}

#[test]
fn a_number_or_colour_inside_a_list_can_be_a_keyframe() {
    let text = |keys: &str| {
        format!("[flipbook.a]\ninput = 'a.png'\nrecipe = [{{ effect = 'dissolve', {keys} }}]")
    };
    let values = |keys: &str| {
        let variants = inputs(&["a.png"], &text(keys)).remove(0).variants.unwrap();
        variants[0].recipe.steps[0].values.clone()
    };
    assert_eq!(
        values("direction = [{ from = -1, to = 2, ease = 'in' }, 1]"),
        values("direction = { from = [-1, 1], to = [2, 1], ease = 'in' }"),
    );
    assert_eq!(
        values("edge_color = ['white', { from = 'red', to = 'blue' }]"),
        values("edge_color = { from = ['white', 'red'], to = ['white', 'blue'] }"),
    );
    let mixed = "direction = [{ from = 1, to = 2 }, { from = 1, to = 2, ease = 'in' }]";
    assert!(error(&["a.png"], &text(mixed)).contains("`ease`"));
}

#[test]
fn a_file_that_arrives_between_two_targets_searches_calls_for_another_build() {
    let fingerprint = |is_late: bool, folder: &TempDir| {
        let files = Files::new(folder.path());
        let text = "[atlas.a]\ninput = 'art'\n[texture.b]\ninput = 'art'".into();
        let manifest = Manifest::of_text(&files, "pipeline.toml", &text).unwrap();
        let mut search = search::Search::new(&manifest, &files, None);
        for target in &manifest.targets {
            search.matches("art", target).unwrap();
            if is_late {
                fs::write(folder.path().join("art/late.png"), "").unwrap();
            }
        }
        files.fingerprint()
    };
    let folder = folder(&["art/early.png"]);
    let [torn, next, again] = [true, false, false].map(|is_late| fingerprint(is_late, &folder));
    assert_ne!(torn, next);
    assert_eq!(next, again);
}

#[test]
fn a_model_that_is_finished_after_the_search_for_its_textures_calls_for_another_build() {
    let folder = folder(&["art/box.gltf", "art/paint.png"]);
    let fingerprint = || {
        let (files, text) = (Files::new(folder.path()), "[atlas.a]\ninput = 'art'".into());
        let planned = Plan::of_text(&files, "pipeline.toml", &text, Selection::default());
        let inputs = planned.unwrap().1.targets[0].inputs.len();
        // The rest of the build sees the whole model.
        let model = r#"{"images": [{"uri": "paint.png"}]}"#;
        if inputs == 2 {
            fs::write(folder.path().join("art/box.gltf"), model).unwrap();
        }
        (inputs, files.fingerprint())
    };
    let (torn, next) = (fingerprint(), fingerprint());
    assert_eq!((torn.0, next.0), (2, 1));
    assert_ne!(torn.1, next.1);
}
