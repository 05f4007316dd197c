//! The page in a real browser.

use std::process::Command;

use image::codecs::gif::GifEncoder;
use image::{Frame, Rgba, RgbaImage};
use serde_json::json;

use super::{MANIFEST, Served, square};
use crate::support::gltf::{Gltf, Mesh};
use crate::support::{Project, output_of, repository};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// A project with a red `input/dot.png` and a green `spare/green.png`.
fn project(manifest: &str) -> Project {
    let project = Project::new(manifest);
    project.write_png("input/dot.png", &square(RED));
    project.write_png("spare/green.png", &square(GREEN));
    project
}

#[test]
#[ignore = "needs Node and Chromium"]
fn the_page_follows_saves_edits_one_value_and_recovers_from_errors() {
    let served = Served::dots();
    served
        .project
        .write_png("spare/green.png", &square([0, 255, 0, 255]));
    served.browse("tuning");
}

#[cfg(unix)]
#[test]
#[ignore = "needs Node and Chromium"]
fn names_and_messages_that_look_like_html_stay_text() {
    let served = Served::dots();
    served.project.write_png(
        "input/<img src=x onerror=alert(1)>#%.png",
        &square([0, 255, 0, 255]),
    );
    served
        .project
        .write("input/<marquee>broken.png", "not a picture");
    served.browse("markup");
}

#[test]
#[ignore = "needs Node and Chromium"]
fn flipbooks_play_models_turn_and_long_lists_stay_short() {
    let project = Project::new(
        "[flipbook.burn]\ninput = 'dot.png'\nframes = 5\nformats = ['godot']\nrecipe = [{ effect = 'dissolve' }]\n\
         [atlas.many]\ninput = 'many'\n\
         [texture.winter]\ninput = '*.glb'\nsize = 256\nrecipe = [{ effect = 'snow', occlusion = 0 }]\n",
    );
    project.write_png("dot.png", &square([255, 0, 0, 255]));
    project.copy_in(&repository("input/props/cabin.glb"), "cabin.glb");
    project.copy_in(&repository("input/models/robot.glb"), "robot.glb");
    for index in 0..2000_u32 {
        let [red, green, ..] = index.to_le_bytes();
        project.write_png(&format!("many/{index}x.png"), &square([red, green, 0, 255]));
    }
    Served::new(project).browse("views");
}

#[test]
#[ignore = "needs Node and Firefox"]
fn the_main_paths_work_in_firefox() {
    for scenario in ["tuning", "steps"] {
        Served::new(project(MANIFEST)).browse_in("firefox", scenario);
    }
    Served::new(models()).browse_in("firefox", "apng");
}

#[test]
#[ignore = "needs Node and Chromium"]
fn nothing_is_written_that_the_artist_did_not_mean() {
    Served::dots().browse("typing");
}

#[test]
#[ignore = "needs Node and Chromium"]
fn steps_are_added_moved_and_removed_and_keep_their_controls() {
    Served::dots().browse("steps");
}

#[test]
#[ignore = "needs Node and Chromium"]
fn keyframes_and_ramps_are_edited_and_what_cannot_build_is_refused() {
    let project = project(
        "[flipbook.burn]\ninput = 'input'\nframes = 3\nrecipe = [{ effect = 'dissolve', edge_color = [\n  'white', # hot\n  'red',\n] }, { effect = 'own.wgsl' }]\n",
    );
    project.write("own.wgsl", "struct Params {\n/// @range 0 2\nshift: vec2f }\nfn image(pixel: Pixel) -> vec4f { return pixel.color + params.shift.x; }");
    Served::new(project).browse("keyframes");
}

#[test]
#[ignore = "needs Node and Chromium"]
fn pivots_borders_and_cells_are_set_on_the_picture_and_a_sprite_is_lit() {
    let project = project(
        "[atlas.a]\ninput = ['input', { path = 'input/sheet.png', cell = 8 }]\nmaps = ['normal']\n",
    );
    project.write_png(
        "input/sheet.png",
        &RgbaImage::from_pixel(32, 8, Rgba(GREEN)),
    );
    Served::new(project).browse("handles");
}

#[test]
#[ignore = "needs Node and Chromium"]
fn the_page_shows_what_was_written_in_any_format() {
    let project = project(
        "[atlas.a]\ninput = 'input'\nformats = ['libgdx']\npremultiply = true\nimages = ['bc7', 'astc', 'basis', 'webp']\nresolutions = [1, 0.5]\nbudget = { download = '1 B' }\n\
        [atlas.b]\ninput = 'spare'\nrecipe = { effect = 'fill', color = 'blue' }\n",
    );
    project.write_png("input/veil.png", &square([255, 255, 255, 128]));
    Served::new(project).browse("formats");
}

/// A GIF, two frames with different sizes, and a model that is right only if its hidden node stays hidden.
fn models() -> Project {
    let project = project(
        "[texture.t]\ninput = ['blink.gif', 'm.glb']\n[atlas.a]\ninput = 'grow'\npivot = [0, 1]\n",
    );
    let mut gif = Vec::new();
    GifEncoder::new(&mut gif)
        .encode_frames([RED, GREEN].map(|color| Frame::new(square(color))))
        .unwrap();
    project.write("blink.gif", gif);
    project.write_png("grow/g_0.png", &square(RED));
    project.write_png("grow/g_1.png", &RgbaImage::from_pixel(24, 24, Rgba(GREEN)));
    let unlit = |color: [f32; 4]| json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}});
    let mut model = Gltf::new();
    let shown = model.add(&Mesh::cube(), unlit([0.0, 0.0, 0.5, 1.0]), json!({}));
    model.add(
        &Mesh::cube(),
        unlit([0.5, 0.0, 0.0, 1.0]),
        json!({"scale": [2, 2, 2], "extensions": {"KHR_node_visibility": {"visible": false}}}),
    );
    model.clip(
        "shrink",
        shown,
        "scale",
        &[(0.0, [1.0; 3]), (1.0, [0.1; 3])],
    );
    project.write("m.glb", model.glb());
    project
}

#[test]
#[ignore = "needs Node and Chromium"]
fn animations_hold_their_pivot_and_models_play_and_repeat() {
    let served = Served::new(models());
    for scenario in ["apng", "playback"] {
        served.browse(scenario);
    }
}

#[test]
#[ignore = "needs Node and Chromium"]
fn errors_show_everywhere_and_the_page_outlives_the_server() {
    let project = project(MANIFEST);
    project.write("input/zz.png", "not a picture");
    for index in 0..2 {
        project.write_png(
            &format!(
                "input/a_long_folder_name/with_another_inside/and_a_long_file_name_{index}x.png"
            ),
            &square(GREEN),
        );
    }
    Served::new(project).browse("outage");
}

/// Runs one group of `tests/clients/workbench_stories.js`, whose stories start their own projects.
fn stories(group: &str) {
    let script = repository("tests/clients/workbench_stories.js");
    output_of(
        Command::new("node")
            .env_remove("FXBAKE_CACHE")
            .arg(script)
            .args([env!("CARGO_BIN_EXE_fxbake"), group]),
    );
}

#[test]
#[ignore = "needs Node, Chromium and flock"]
fn no_edit_is_lost_or_bent() {
    stories("edits");
}

#[test]
#[ignore = "needs Node, Chromium and flock"]
fn the_page_shows_only_what_is_so() {
    stories("truth");
}

#[test]
#[ignore = "needs Node, Chromium and flock"]
fn a_new_user_needs_no_text_editor() {
    stories("use");
}
