//! Effects that move the art, and fire.

use std::collections::HashSet;

use super::*;
use crate::support::gltf::Mesh;

fn colors(image: &RgbaImage) -> HashSet<Rgba<u8>> {
    image.pixels().copied().chain([CLEAR]).collect()
}

fn on_canvas(image: &RgbaImage, like: &RgbaImage, [x, y]: [i64; 2]) -> RgbaImage {
    let mut canvas = RgbaImage::new(like.width(), like.height());
    let [left, top] = [like.width() - image.width(), like.height() - image.height()]
        .map(|extra| i64::from(extra / 2));
    imageops::replace(&mut canvas, image, left + x, top + y);
    canvas
}

fn centroid(image: &RgbaImage) -> Vec2 {
    let weighted = image
        .enumerate_pixels()
        .map(|(x, y, pixel)| (Vec2::new(x as f32, y as f32) + 0.5) * f32::from(pixel[3]) / 255.0);
    weighted.sum::<Vec2>() / cover(image)
}

/// Pixel art of a few colours.
fn figure(random: &mut Random, side: u32) -> RgbaImage {
    let palette = [
        CLEAR,
        RED,
        BLUE,
        Rgba([30, 160, 40, 255]),
        Rgba([250, 220, 150, 255]),
    ];
    RgbaImage::from_fn(side, side, |_, _| palette[random.below(5) as usize])
}

#[test]
fn whole_moves_of_pixel_art_are_exact() {
    let art = figure(&mut Random(1), 14);
    let cases = [
        ("offset = [3, -2]", art.clone(), [3, -2]),
        ("offset = [0.4, 1.6]", art.clone(), [0, 2]),
        ("rotation = 90", imageops::rotate90(&art), [0, 0]),
        ("rotation = -180", imageops::rotate180(&art), [0, 0]),
        ("scale = [-1, 1]", imageops::flip_horizontal(&art), [0, 0]),
        (
            "scale = 3",
            imageops::resize(&art, 42, 42, imageops::Nearest),
            [0, 0],
        ),
    ];
    for (values, expected, offset) in cases {
        let moved = bake(&art, &format!("{{ effect = 'transform', {values} }}"));
        assert!(moved == on_canvas(&expected, &moved, offset), "{values}");
    }
}

#[test]
fn a_transform_follows_its_formula_about_the_pivot_and_loses_nothing() {
    let mut random = Random(2);
    for _ in 0..4 {
        let mut between =
            |least: f32, most: f32| least + (most - least) * random.below(101) as f32 / 100.0;
        let pivot = Vec2::new(between(0.0, 1.0), between(0.0, 1.0));
        let (scale, offset) = (
            Vec2::new(between(0.4, 2.0), between(-2.0, -0.4)),
            Vec2::new(between(-9.0, 9.0), between(-9.0, 9.0)),
        );
        let degrees = between(-200.0, 200.0);
        let project = Project::new(&format!(
            "[atlas.a]\ninput = 'in.png'\npivot = {pivot}\nrecipe = [{{ effect = 'transform', scale = {scale}, offset = {offset}, rotation = {degrees} }}]"
        ));
        let art = disc(32, 15.5);
        project.write_png("in.png", &art);
        let moved = on_both(&project, |project| frames(project, "a/a")).remove(0);
        let data = project.json("output/a/a.json");
        let anchor =
            ["x", "y"].map(|axis| data["frames"]["in"]["anchor"][axis].as_f64().unwrap() as f32);
        let found = centroid(&moved) - Vec2::from(anchor) * moved.width() as f32;
        let expected =
            offset + Vec2::from_angle(degrees.to_radians()).rotate(scale * (0.5 - pivot) * 32.0);
        assert!(found.distance(expected) < 0.15, "{found} is not {expected}");
        assert!((cover(&moved) / cover(&art) / (scale.x * scale.y).abs() - 1.0).abs() < 0.02);
    }
}

#[test]
fn a_wave_follows_its_formula_and_loops_with_no_frame_twice() {
    let bar = RgbaImage::from_fn(1, 24, |_, y| if y % 2 == 0 { RED } else { BLUE });
    let waved = flipbook(
        &bar,
        "frames = 8\nrecipe = [{ effect = 'wave', amplitude = 4, length = 12 }]",
    );
    for (index, frame) in waved.iter().enumerate() {
        for (x, y, _) in frame.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0) {
            let phase = -(y as f32 - 3.5) / 12.0 - index as f32 / 8.0;
            assert!((x as f32 - 4.0 - 4.0 * (phase * std::f32::consts::TAU).sin()).abs() < 0.51);
        }
        assert_eq!(visible(frame), 24);
    }
    let swayed = flipbook(
        &bar,
        "frames = 8\nrecipe = [{ effect = 'wave', amplitude = 4, anchor = 'bottom' }]",
    );
    assert!(swayed.iter().all(|frame| frame[(4, 27)] == BLUE));
    assert!(swayed.iter().any(|frame| frame[(0, 4)] == RED));
}

#[test]
fn shards_start_whole_fly_apart_and_are_gone_by_the_end() {
    let art = disc(48, 23.0);
    let frames = flipbook(&art, "frames = 11\nrecipe = [{ effect = 'shatter' }]");
    assert!(frames[0] == on_canvas(&art, &frames[0], [0, 0]) && visible(&frames[10]) == 0);
    let middle = centroid(&frames[0]);
    let spread = |frame: &RgbaImage| {
        let away = |(x, y, pixel): (u32, u32, &Rgba<u8>)| {
            Vec2::new(x as f32, y as f32).distance(middle) * f32::from(pixel[3])
        };
        frame
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[3] > 0)
            .map(away)
            .sum::<f32>()
            / cover(frame)
    };
    assert!(spread(&frames[5]) > 1.3 * spread(&frames[0]));
    assert!(cover(&frames[2]) > 0.7 * cover(&art));
    for frame in &frames {
        let last = frame.width() - 1;
        assert!(
            frame
                .enumerate_pixels()
                .all(|(x, y, pixel)| pixel[3] == 0 || (x % last > 0 && y % last > 0))
        );
    }
}

#[test]
fn flames_rise_above_the_shape_and_loop() {
    let frames = flipbook(
        &disc(40, 19.0),
        "frames = 16\nrecipe = [{ effect = 'flames', height = 16 }]",
    );
    let change = |one: &RgbaImage, other: &RgbaImage| {
        one.iter()
            .zip(other.iter())
            .map(|(one, other)| u32::from(one.abs_diff(*other)))
            .sum::<u32>()
    };
    let steps = Vec::from_iter(frames.windows(2).map(|pair| change(&pair[0], &pair[1])));
    let (least, most) = (steps.iter().min().unwrap(), steps.iter().max().unwrap());
    assert!(*least > 0 && (least / 2..most + most / 4).contains(&change(&frames[15], &frames[0])));
    for frame in &frames {
        let rows = |top: u32| imageops::crop_imm(frame, 0, top, 72, 11).to_image();
        assert!(visible(&rows(5)) > 10 && visible(&rows(61)) == 0);
        assert!(
            rows(5)
                .pixels()
                .all(|pixel| pixel[3] == 0 || pixel[0] > pixel[2])
        );
    }
}

#[test]
fn pixel_art_keeps_its_colours_when_it_moves_and_gains_few_when_it_glows() {
    let art = figure(&mut Random(3), 16);
    let most_added = [
        (
            "transform', rotation = { from = 0, to = 70 }, scale = { from = 0.6, to = 1.4 }, shake = 2",
            0,
        ),
        ("wave'", 0),
        ("shatter'", 0),
        ("flames'", 4),
        ("dissolve', embers = 1", 3),
        ("glow'", 3),
        ("bloom'", 24),
    ];
    for (step, most) in most_added {
        let frames = flipbook(
            &art,
            &format!("frames = 6\nrecipe = [{{ effect = '{step} }}]"),
        );
        let all: HashSet<_> = frames.iter().flat_map(colors).collect();
        assert!(
            all.difference(&colors(&art)).count() <= most,
            "{step} gives {} colours",
            all.len()
        );
        assert!(step.starts_with("shatter") || frames[0].width() <= 36);
    }
}

#[test]
fn normals_move_and_turn_with_a_picture() {
    let project = Project::new(
        "[atlas.a]\ninput = 'in.png'\nnormal = 'normal.png'\nmaps = ['normal']\ntrim = false
        recipe = [{ effect = 'transform', rotation = 90, offset = [5, 0] }, { effect = 'outline', width = 1 }]",
    );
    project.write_png(
        "in.png",
        &RgbaImage::from_fn(8, 8, |x, _| if x < 4 { RED } else { BLUE }),
    );
    project.write_png(
        "normal.png",
        &RgbaImage::from_fn(8, 8, |x, _| {
            Rgba([if x < 4 { 37 } else { 218 }, 128, 218, 255])
        }),
    );
    for executor in EXECUTORS {
        build_on(&project, executor);
        let normals =
            frames_of_page(&project, "a/a", &project.image("output/a/a_normal.png")).remove(0);
        let colors = frames(&project, "a/a").remove(0);
        assert_eq!(colors.pixels().filter(|&&pixel| pixel == RED).count(), 32);
        // What faced left faces up after a quarter turn clockwise.
        for (color, normal) in colors
            .pixels()
            .zip(normals.pixels())
            .filter(|(color, _)| [RED, BLUE].contains(color))
        {
            assert_near(
                *normal,
                [128, if *color == RED { 218 } else { 37 }, 218, 255],
                2,
            );
        }
    }
}

#[test]
fn a_rendered_model_moves_with_its_maps() {
    let model = Gltf::of(&Mesh::cube(), matte([0.8, 0.2, 0.1, 1.0]));
    let planes = |recipe: &str| {
        let settings = format!(
            "camera = {{ size = 32, yaw = 30 }}\nmaps = ['normal', 'depth']\ntrim = false\nrecipe = [{recipe}]"
        );
        let project = model_project("atlas", &model, &settings);
        project.build();
        ["m", "m_normal", "m_depth"].map(|page| {
            frames_of_page(
                &project,
                "m/m",
                &project.image(&format!("output/m/{page}.png")),
            )
            .remove(0)
        })
    };
    let (still, moved) = (
        planes(""),
        planes("{ effect = 'transform', offset = [6, -3] }"),
    );
    assert!(visible(&still[0]) > 300 && moved[0].width() == 44);
    for (x, y, _) in still[0]
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[3] == 255)
    {
        for (still, moved) in still.iter().zip(&moved) {
            assert_near(moved[(x + 12, y + 3)], still[(x, y)].0, 2);
        }
    }
}

#[test]
fn colorize_and_blur_follow_their_formulas() {
    let greys = RgbaImage::from_fn(256, 1, |x, _| Rgba([x as u8, x as u8, x as u8, 200]));
    for (x, _, pixel) in
        bake(&greys, "{ effect = 'colorize', colors = ['blue', 'red'] }").enumerate_pixels()
    {
        assert_near(*pixel, [x as u8, 0, 255 - x as u8, 200], 3);
    }
    let bell = |away: i32| (1.0 - (away as f32 / 4.0).powi(2)).max(0.0).powi(3);
    let blurred = bake(
        &RgbaImage::from_pixel(1, 30, RED),
        "{ effect = 'blur', radius = 3 }",
    );
    for x in 0..7 {
        let alpha = 255.0 * bell(x - 3) / (-3..=3).map(bell).sum::<f32>();
        assert_near(blurred[(x as u32, 18)], [255, 0, 0, alpha.round() as u8], 1);
    }
}

#[test]
fn a_motion_past_a_limit_is_an_error_at_its_line() {
    let project = Project::new(
        "[atlas.a]\ninput = 'in.png'\nrecipe = [\n{ effect = 'tint' },\n{ effect = 'transform', offset = [9000, 0] },\n]",
    );
    project.write_png("in.png", &disc(8, 3.0));
    project.run(&["build"]).assert_failed(
        1,
        &["pipeline.toml:5", "past the limit", "`transform` grows"],
    );
}

#[test]
fn enlarged_pixel_art_keeps_whole_pixels_and_its_pattern() {
    let art = figure(&mut Random(4), 16);
    for step in ["'dissolve'", "'wave', amplitude = 8", "'flames'"] {
        let frames = flipbook(
            &art,
            &format!("frames = 4\nscale = 4\nrecipe = [{{ effect = {step} }}]"),
        );
        assert!(
            frames[1]
                .enumerate_pixels()
                .all(|(x, y, pixel)| *pixel == frames[1][(x / 4 * 4, y / 4 * 4)]),
            "{step}"
        );
    }
    let [small, large] =
        [1, 4].map(|scale| bake_with(&art, &format!("scale = {scale}"), "{ effect = 'dissolve' }"));
    assert!(large == imageops::resize(&small, 64, 64, imageops::Nearest));
}

#[test]
fn numbered_files_take_effects_as_the_cells_of_a_sheet_do() {
    let cells = [6.0, 19.0].map(|radius| disc(40, radius));
    let mut sheet = RgbaImage::new(80, 40);
    let recipe =
        "recipe = [{ effect = 'fill', where = { height = [0, 0.3] } }, { effect = 'flames' }]";
    let project = Project::new(&format!(
        "[atlas.files]\ninput = 'in'\n{recipe}\n[atlas.sheet]\ninput = 'sheet.png'\ncell = 40\n{recipe}"
    ));
    for (index, cell) in (0..).zip(&cells) {
        project.write_png(&format!("in/boom_{index}.png"), cell);
        imageops::replace(&mut sheet, cell, 40 * index, 0);
    }
    project.write_png("sheet.png", &sheet);
    project.build();
    assert!(frames(&project, "files/files") == frames(&project, "sheet/sheet"));
}

#[test]
fn a_walk_plays_whole_cycles_under_a_loop() {
    let project = Project::new(
        "[atlas.a]\ninput = 'in.png'\ncell = 4\nfps = 12\nvariants.hot = { recipe = [{ effect = 'wave', amplitude = 0 }], frames = 16, fps = 20 }",
    );
    project.write_png(
        "in.png",
        &RgbaImage::from_fn(48, 4, |x, _| Rgba([x as u8 / 4 * 20, 0, 0, 255])),
    );
    project.build();
    let cells = Vec::from_iter(
        frames(&project, "a/a")
            .iter()
            .map(|frame| frame[(0, 0)][0] / 20),
    );
    assert_eq!(
        cells[12..],
        Vec::from_iter((0..16).map(|index| index * 12 / 16))
    );
}
