//! Fill, adjust, palette and shine.

use super::*;
use crate::sprites::art::{solid, speckled, strip};
use crate::support::gltf::Mesh;

#[test]
fn fill_mixes_towards_a_colour_and_keeps_alpha() {
    let art = disc(12, 5.0);
    for (before, after) in art
        .pixels()
        .zip(bake(&art, "{ effect = 'fill', color = 'red', amount = 0.25 }").pixels())
        .filter(|(before, _)| before[3] > 0)
    {
        let mixed = |channel: usize| {
            to_byte(0.75 * to_linear(before[channel]) + 0.25 * to_linear(RED[channel]))
        };
        assert_near(*after, [mixed(0), mixed(1), mixed(2), before[3]], 1);
    }
}

#[test]
fn adjust_changes_nothing_at_its_defaults_and_follows_each_formula() {
    let art = speckled(24, 24, 1);
    assert!(bake(&art, "{ effect = 'adjust' }") == art);
    type Formula = fn([u8; 3]) -> [u8; 3];
    let formulas: [(&str, Formula); 4] = [
        ("hue = 120", |[red, green, blue]| [blue, red, green]),
        ("saturation = 0", |color| {
            [to_byte(Vec3::from(color.map(to_linear)).dot(Vec3::new(0.2126, 0.7152, 0.0722))); 3]
        }),
        ("brightness = 0.5", |color| color.map(|byte| byte / 2)),
        ("contrast = 2", |color| {
            color.map(|byte| (2.0 * f32::from(byte) - 127.5) as u8)
        }),
    ];
    for (setting, formula) in formulas {
        for (before, after) in art
            .pixels()
            .zip(bake(&art, &format!("{{ effect = 'adjust', {setting} }}")).pixels())
        {
            let [red, green, blue] = formula([before[0], before[1], before[2]]);
            assert_near(*after, [red, green, blue, 255], 1);
        }
    }
}

fn palette_project(art: &RgbaImage, settings: &str) -> Project {
    let project = Project::new(&format!(
        "[texture.t]\ninput = 'in.png'\nrecipe = [{{ effect = 'palette', {settings} }}]"
    ));
    project.write_png("in.png", art);
    project
}

#[test]
fn a_swap_changes_exactly_its_colours() {
    let art = strip(
        &[BLUE.0, [20, 60, 201, 255], [20, 60, 200, 90], RED.0].map(|color| solid(1, 1, color)),
    );
    let swapped = bake(
        &art,
        "{ effect = 'palette', from = ['#143cc8', 'red'], colors = ['red', 'lime'] }",
    );
    assert_eq!(
        Vec::from_iter(swapped.pixels().map(|pixel| pixel.0)),
        [RED.0, [20, 60, 201, 255], [255, 0, 0, 90], [0, 255, 0, 255]]
    );
    palette_project(&art, "from = ['red'], colors = ['red', 'lime']")
        .run(&["build"])
        .assert_failed(2, &["pipeline.toml:3", "has 1", "has 2"]);
}

#[test]
fn every_pixel_takes_the_nearest_colour_of_a_palette_however_it_was_saved() {
    let (art, colors) = (
        speckled(24, 24, 2),
        [[10, 20, 30, 255], [250, 128, 0, 255], [0, 200, 220, 255]],
    );
    let mut expected = art.clone();
    for pixel in expected.pixels_mut() {
        let distance = |color: &[u8; 4]| -> u32 {
            (0..3)
                .map(|at| [3, 4, 2][at] * u32::from(color[at].abs_diff(pixel[at])).pow(2))
                .sum()
        };
        pixel.0 = colors.into_iter().min_by_key(distance).unwrap();
    }
    for (name, text) in [
        (
            "a.gpl",
            "GIMP Palette\nName: Three\nColumns: 0\n#\n 10  20  30\tInk\n250 128   0\tUntitled\n  0 200 220\t00c8dc\n",
        ),
        ("a.HEX", "\u{feff}0a141e\r\nFA8000\r\n00c8dc\r\n"),
        (
            "a.pal",
            "JASC-PAL\r\n0100\r\n3\r\n10 20 30\r\n250 128 0\r\n0 200 220\r\n",
        ),
        ("a.png", ""),
    ] {
        let project = palette_project(&art, &format!("colors = '{name}'"));
        project.write_png("a.png", &strip(&colors.map(|color| solid(8, 8, color))));
        if !text.is_empty() {
            project.write(name, text);
        }
        project.build();
        assert!(result(&project, "t/in") == expected, "{name}");
    }
    let project = palette_project(&art, "colors = 'a.hex'");
    project.write("a.hex", "0a141e\nnot one");
    project
        .run(&["build"])
        .assert_failed(1, &["a.hex", "line 2"]);
}

#[test]
fn a_dither_keeps_the_mean_with_the_palettes_colours_alone() {
    let dithered = bake(
        &solid(16, 16, [64, 64, 64, 255]),
        "{ effect = 'palette', colors = ['black', 'white'], dither = 1 }",
    );
    assert!(dithered.pixels().all(|pixel| matches!(pixel[0], 0 | 255)));
    assert_eq!(
        dithered.pixels().filter(|pixel| pixel[0] == 255).count(),
        64
    );
}

#[test]
fn a_shine_crosses_the_art_and_shows_nothing_at_either_end() {
    let art = solid(60, 8, BLUE.0);
    let frames = flipbook(
        &art,
        "frames = 5\nloop = false\nrecipe = [{ effect = 'shine', angle = 0, width = 20, color = 'red' }]",
    );
    assert!(frames[0] == art && frames[4] == art);
    for (frame, middle) in frames[1..4].iter().zip([10, 30, 50]) {
        assert_eq!(
            [frame[(middle, 4)], frame[((middle + 15) % 60, 4)]],
            [RED, BLUE]
        );
    }
}

#[test]
fn they_work_on_a_rendered_model_and_the_first_two_on_its_textures() {
    let model = Gltf::of(&Mesh::quad(), unlit([0.0, 1.0, 0.0, 1.0]));
    for (index, step) in [
        "'fill', color = 'red'",
        "'adjust', hue = -120",
        "'palette', colors = ['red']",
        "'shine', color = 'red'",
        "'glow', position = 'inside', color = 'red', radius = 64",
    ]
    .into_iter()
    .enumerate()
    {
        let recipe = format!("recipe = [{{ effect = {step} }}]");
        assert_near(
            view(
                &model,
                &format!("camera = {{ size = 32, pitch = 0 }}\n{recipe}"),
            )[(16, 16)],
            RED.0,
            1,
        );
        if index < 2 {
            let project = model_project(
                "texture",
                &model,
                &format!("size = 8\nuv = 'unwrap'\n{recipe}"),
            );
            project.build();
            assert_near(result(&project, "m/m_basecolor")[(0, 0)], RED.0, 1);
        }
    }
}
