//! Which files a target with `runtime` gets, and when they are made again.

use super::blob;
use crate::sprites::art::strip;
use crate::support::Project;

const STEPS: &str = "runtime = [{ effect = 'outline', width = 3 }, { effect = 'dissolve' }]";

fn project(manifest: &str) -> Project {
    let project = Project::new(manifest);
    for seed in 0..3 {
        project.write_png(&format!("art/{seed}x.png"), &blob([64; 2], false, seed));
    }
    project
}

#[test]
fn each_engine_gets_its_own_shader_and_no_other() {
    for (engine, expected) in [
        ("engine = 'godot'", "a.gdshader"),
        ("engine = 'pixi'", "a.js"),
        ("engine = 'three'", "a.js"),
        ("engine = 'unity'", "a.hlsl"),
        ("engine = 'love'", "a.glsl"),
        ("", "a.gdshader a.hlsl a.js"),
    ] {
        let project = project(&format!("[atlas.a]\ninput = 'art'\n{engine}\n{STEPS}"));
        project.build();
        let mut names = project.names("a");
        assert!(names.contains(&"a_runtime.png".into()), "{names:?}");
        names.retain(|name| {
            [".gdshader", ".js", "sl"]
                .iter()
                .any(|ending| name.ends_with(ending))
        });
        assert_eq!(names.join(" "), expected);
    }
}

#[test]
fn the_map_is_lossless_whatever_the_pictures_are() {
    let maps = ["'png'", "{ format = 'png', colors = 16 }", "['bc7', { format = 'webp', quality = 30 }]"].map(|images| {
        let project = project(&format!("[texture.t]\ninput = 'art/0x.png'\nimages = {images}\nruntime = [{{ effect = 'dissolve' }}]"));
        project.build();
        project.image("output/t/0x_runtime.png")
    });
    assert!(maps[0] == maps[1] && maps[0] == maps[2]);
}

#[test]
fn any_edit_gives_what_a_clean_build_gives_and_check_knows_the_shaders() {
    let manifest = |steps: &str| {
        format!(
            "[atlas.a]\ninput = 'art'\nengine = 'godot'\n{steps}\n[texture.t]\ninput = 'art'\n{steps}"
        )
    };
    let edited = project("");
    let recolored = STEPS.replace("width = 3", "width = 3, color = 'red'");
    for steps in [
        STEPS,
        &recolored,
        "runtime = [{ effect = 'fill' }]",
        "",
        STEPS,
    ] {
        edited.write("pipeline.toml", manifest(steps));
        edited.build();
        let clean = project(&manifest(steps));
        clean.build();
        assert!(edited.outputs() == clean.outputs(), "after {steps}");
        assert!(edited.build().events("baked").is_empty());
    }
    for shader in ["output/a/a.gdshader", "output/t/t.js"] {
        let text = edited.text(shader);
        std::fs::remove_file(edited.path(shader)).unwrap();
        assert_eq!(edited.run(&["build", "--check"]).status, Some(1));
        edited.build();
        assert_eq!(edited.text(shader), text);
        edited.write(shader, text.replace('\n', "\r\n"));
        assert_eq!(edited.run(&["build", "--check"]).status, Some(0));
    }
}

#[test]
fn a_name_stays_text_in_every_shader() {
    let name = "it's ${x} `a` #if 1";
    let project = project(&format!(
        "[atlas.\"{name}\"]\ninput = 'art'\nformats = ['godot']\n{STEPS}\n[atlas.a]\ninput = 'art'\n{STEPS}"
    ));
    project.build();
    let text =
        |target: &str, ending: &str| project.text(&format!("output/{target}/{target}{ending}"));
    for ending in [".js", ".gdshader"] {
        assert_eq!(text(name, ending), text("a", ending));
    }
    assert!(text(name, ".hlsl").contains("void Play_it_s___x___a___if_1_float("));
    assert!(text(name, ".material.tres").contains(&format!("path=\"{name}.gdshader\"")));
}

#[test]
fn a_played_dissolve_takes_a_tenth_of_its_32_frames() {
    let project = Project::new(
        "[atlas.played]\ninput = 'art.png'\nengine = 'pixi'\nruntime = [{ effect = 'dissolve' }]\n\
         [flipbook.baked]\ninput = 'art.png'\nframes = 32\nrecipe = [{ effect = 'dissolve' }]",
    );
    project.write_png(
        "art.png",
        &strip(&[1, 2].map(|seed| blob([128; 2], false, seed))),
    );
    project.build();
    let texels = |path: &str| project.image(&format!("output/{path}.png")).pixels().len();
    assert!(
        10 * (texels("played/played") + texels("played/played_runtime")) <= texels("baked/art")
    );
}
