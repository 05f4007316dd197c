//! A studio's own WGSL.

use super::*;
use crate::support::gltf::Mesh;

const SHADOW: &str = "//! A drop shadow.
struct Params {
    /// How far it falls. @default 2 @range 0 8
    drop: i32,
    /// Its colour. @default red
    color: Color,
    /// Which way. @choices down right
    way: u32,
}

// Shares its name with a function of the prelude.
fn hash() -> vec2i { return select(vec2(0, 1), vec2(1, 0), params.way == 1u); }

/// @reach drop
fn image(pixel: Pixel) -> vec4f {
    let shadow = premultiply(params.color) * source(pixel.at - hash() * params.drop).a;
    return pixel.color + shadow * (1.0 - pixel.color.a);
}";

fn project(shader: &str, settings: &str) -> Project {
    let project = Project::new(&format!(
        "[texture.own]\ninput = 'in.png'\nrecipe = [{{ effect = 'fx.wgsl', {settings} }}]\n[texture.other]\ninput = 'in.png'\nrecipe = [{{ effect = 'tint' }}]"
    ));
    project.write_png("in.png", &RgbaImage::from_pixel(1, 1, BLUE));
    project.write("fx.wgsl", shader);
    project
}

#[test]
fn an_image_effect_gets_its_parameters_and_its_reach() {
    let project = project(SHADOW, "drop = 3, way = 'right'");
    project.build();
    let expected = RgbaImage::from_fn(7, 7, |x, y| match (x, y) {
        (3, 3) => BLUE,
        (6, 3) => RED,
        _ => CLEAR,
    });
    assert!(result(&project, "own/in") == expected);
}

#[test]
fn its_parameters_are_checked_like_built_in_ones() {
    project(SHADOW, "drop = 9, colour = 'red'")
        .run(&["build"])
        .assert_failed(2, &["pipeline.toml:3", "8", "`color`"]);
}

#[test]
fn the_file_is_a_tracked_input_whose_line_ends_do_not_matter() {
    let project = project(SHADOW, "drop = 1");
    project.build();
    project.write(
        "fx.wgsl",
        format!("\u{feff}{}", SHADOW.replace('\n', "\r\n")),
    );
    assert_eq!(project.build().finished()["baked"], 0);
    project.write("fx.wgsl", SHADOW.replace("@default red", "@default lime"));
    assert_eq!(project.build().finished()["baked"], 1);
    assert_eq!(result(&project, "own/in")[(1, 2)].0, [0, 255, 0, 255]);
}

#[test]
fn a_mistake_is_shown_at_its_line_and_fails_only_the_inputs_that_use_it() {
    let mistakes = [
        (
            "let shadow = premultiply(",
            "let shadow = premultiplied(",
            "fx.wgsl:16",
            "premultiplied",
        ),
        (
            "return pixel.color + shadow * (1.0 - pixel.color.a);",
            "return pixel.at;",
            "fx.wgsl:17",
            "vec",
        ),
        (
            "(1.0 - pixel.color.a);\n}",
            "(1.0 - pixel.color.a);\n",
            "fx.wgsl:17",
            "ends before a `{` is closed",
        ),
        ("@default red", "@default reddish", "fx.wgsl:6", "reddish"),
        ("@range 0 8", "@rnage 0 8", "fx.wgsl:4", "@range"),
        ("@reach drop", "@reach color", "fx.wgsl:15", "@reach"),
        (
            "pixel: Pixel)",
            "pixel: Pixel, more: f32)",
            "fx.wgsl:15",
            "signature",
        ),
        (
            "// Shares",
            "@group(2) @binding(0) var extra: texture_2d<f32>; //",
            "fx.wgsl:11",
            "no bindings",
        ),
    ];
    for (right, wrong, place, cause) in mistakes {
        let project = project(&SHADOW.replace(right, wrong), "drop = 1");
        project.run(&["build"]).assert_failed(1, &[place, cause]);
        assert_eq!(result(&project, "other/in")[(0, 0)], BLUE);
    }
}

#[test]
fn time_runs_from_zero_to_one_over_a_flipbook() {
    let project = Project::new(
        "[flipbook.f]\ninput = 'in.png'\nframes = 6\npadding = 0\nrecipe = [{ effect = 'fx.wgsl' }]",
    );
    project.write_png("in.png", &RgbaImage::from_pixel(1, 1, BLUE));
    project.write(
        "fx.wgsl",
        "fn image(pixel: Pixel) -> vec4f { return pixel.color * pixel.time; }",
    );
    project.build();
    assert_eq!(
        frames(&project, "f/in")
            .iter()
            .map(|frame| frame[(0, 0)][3])
            .collect::<Vec<_>>(),
        [0, 51, 102, 153, 204, 255]
    );
}

#[test]
fn a_surface_effect_runs_through_a_camera_and_in_uv_space_even_twice_in_one_recipe() {
    let shader = "struct Params { paint: Picture, color: Color, above: f32 }
        fn surface(before: Surface) -> Surface {
            var point = before;
            if point.position.y > params.above {
                point.color = params.color.rgb * sample_picture(params.paint, point.uv).rgb;
            }
            return point;
        }";
    let recipe = "recipe = [{ effect = 'fx.wgsl', above = -0.2, color = 'red' }, { effect = 'fx.wgsl', above = 0.2, paint = 'blue.png' }]";
    let quad = Gltf::of(&Mesh::quad(), unlit([0.0, 1.0, 0.0, 1.0]));
    for (kind, settings, path) in [
        ("texture", "size = 32", "m/m_basecolor"),
        ("atlas", "camera = { size = 32, pitch = 0 }", "m/m"),
    ] {
        let project = model_project(kind, &quad, &format!("{settings}\n{recipe}"));
        project.write("fx.wgsl", shader);
        project.write_png("blue.png", &RgbaImage::from_pixel(2, 2, BLUE));
        project.build();
        let picture = result(&project, path);
        assert_eq!(
            [4, 16, 27].map(|y| picture[(16, y)]),
            [BLUE, RED, Rgba([0, 255, 0, 255])],
            "{kind}"
        );
    }
}

/// The one pixel that a shader makes of a blue one.
fn pixel_of(shader: &str, settings: &str) -> [u8; 4] {
    let project = project(shader, settings);
    project.build();
    result(&project, "own/in")[(0, 0)].0
}

#[test]
fn a_users_names_always_win() {
    let shader = "struct Params { gain: f32 }
const STEP = 0.25; override frame: f32 = 2.0; struct FrameInfo { scene: f32 } var<private> lookups = 2.0;
fn source() -> f32 { return FrameInfo(1.0).scene; }
fn image(pixel: Pixel) -> vec4f { let steps = STEP * frame; let noise = lookups; return vec4(steps * noise * source() * params.gain, 0.0, 0.0, 1.0); }";
    assert_eq!(pixel_of(shader, "gain = 1"), RED.0);
}

#[test]
fn a_shader_has_srgb_lists_of_colours_whole_vectors_and_a_summed_reach() {
    let shader = "struct Params { inks: Palette, shift: vec2i, extra: f32 }
/// @reach shift + extra + 1
fn image(pixel: Pixel) -> vec4f {
let ink = to_srgb(palette_color(params.inks, palette_size(params.inks) - 1).rgb);
return vec4(from_srgb(ink * 0.5), 1.0) * source(pixel.at - params.shift).a;
}";
    let project = project(
        shader,
        "inks = ['red', '#c86400'], shift = [2, -3], extra = 2",
    );
    project.build();
    let baked = result(&project, "own/in");
    assert_eq!(
        (baked.dimensions(), visible(&baked), baked[(8, 3)].0),
        ((13, 13), 1, [100, 50, 0, 255])
    );
}

#[test]
fn loops_past_a_software_adapters_limit_give_the_right_picture_or_an_error() {
    let shader = "struct Params { turns: u32 }
fn image(pixel: Pixel) -> vec4f {
var bits = 1u; var count = 0u;
for (; count < params.turns; count++) { bits = hash(bits) | 1u; }
return vec4(f32(count == params.turns && bits != 0u), 0.0, 0.0, 1.0);
}";
    assert_eq!(pixel_of(shader, "turns = 60000"), RED.0);
    let project = project(shader, "turns = 70000");
    build_on(&project, "cpu");
    assert_eq!(result(&project, "own/in")[(0, 0)], RED);
    match project.run(&["build", "--force", "--adapter", EXECUTORS[1]]) {
        run if run.status == Some(0) => assert_eq!(result(&project, "own/in")[(0, 0)], RED),
        run => run.assert_failed(1, &["in.png", "65,535"]),
    }
    assert_eq!(result(&project, "other/in")[(0, 0)], BLUE);
}
