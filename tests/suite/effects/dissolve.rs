use super::*;
use crate::support::gltf::Mesh;

/// First frame exact, last empty, even shares, nothing returns.
#[track_caller]
fn assert_promises(frames: &[RgbaImage], source: &RgbaImage, tolerance: f32) {
    assert!(frames[0] == *source);
    assert_eq!(visible(&frames[frames.len() - 1]), 0);
    for (index, frame) in frames.iter().enumerate() {
        let gone = 1.0 - cover(frame) / cover(source);
        assert!(
            (gone - index as f32 / (frames.len() - 1) as f32).abs() < tolerance,
            "{gone} is gone in frame {index}"
        );
    }
    for pair in frames.windows(2) {
        assert!(
            pair[0]
                .pixels()
                .zip(pair[1].pixels())
                .all(|(before, after)| after[3] <= before[3])
        );
    }
}

/// A disc in one corner of its canvas, so that ranking over the whole canvas would waste frames.
fn off_center() -> RgbaImage {
    let mut image = RgbaImage::new(150, 110);
    imageops::replace(&mut image, &disc(80, 39.0), 3, 28);
    image
}

#[test]
fn every_pattern_keeps_the_promises() {
    let patterns = [
        "pattern = 'noise'",
        "direction = [1, 2]",
        "pattern = 'radial'",
        "texture = 'ramp.png'",
        "edge_style = 'pixel'",
    ];
    let target = |(index, pattern)| {
        format!(
            "[flipbook.f{index}]\ninput = 'in.png'\npadding = 0\nframes = 11\nrecipe = [{{ effect = 'dissolve', {pattern} }}]\n"
        )
    };
    let project = Project::new(&patterns.iter().enumerate().map(target).collect::<String>());
    project.write_png("in.png", &off_center());
    project.write_png(
        "ramp.png",
        &RgbaImage::from_fn(16, 16, |x, y| Rgba([(x * x) as u8, (x * y) as u8, 0, 255])),
    );
    project.build();
    for index in 0..patterns.len() {
        assert_promises(
            &frames(&project, &format!("f{index}/in")),
            &off_center(),
            0.01,
        );
    }
}

fn half_gone(settings: &str) -> RgbaImage {
    bake(
        &RgbaImage::from_pixel(40, 40, BLUE),
        &format!("{{ effect = 'dissolve', noise = 0, {settings} }}"),
    )
}

#[test]
fn the_cut_travels_in_its_direction_with_y_up_and_the_edge_follows_it() {
    let rising = half_gone("direction = [0, 1], edge = 0.1, edge_color = 'red'");
    assert!(
        rising
            == RgbaImage::from_fn(40, 40, |_, y| [BLUE, RED, CLEAR]
                [usize::from(y >= 16) + usize::from(y >= 20)])
    );
    let rightwards = half_gone("direction = [1, 0], edge = 0");
    assert!(rightwards == RgbaImage::from_fn(40, 40, |x, _| if x < 20 { CLEAR } else { BLUE }));
}

#[test]
fn a_radial_cut_opens_from_the_center() {
    let radius = (800.0 / std::f32::consts::PI).sqrt();
    for (x, y, pixel) in half_gone("pattern = 'radial'").enumerate_pixels() {
        let beyond = Vec2::new(x as f32 - 19.5, y as f32 - 19.5).length() - radius;
        assert!(beyond.abs() < 0.3 || (beyond > 0.0) == (pixel[3] > 0));
    }
}

#[test]
fn a_texture_goes_from_dark_to_light_and_a_ramp_runs_from_the_cut_inwards() {
    let step = "effect = 'dissolve', texture = 'order.png', edge = 0.5";
    let project = Project::new(&format!(
        "[texture.stops]\ninput = 'in.png'\nrecipe = [{{ {step}, edge_color = ['red', 'lime'] }}]
         [texture.picture]\ninput = 'in.png'\nrecipe = [{{ {step}, edge_color = 'ramp.png' }}]"
    ));
    project.write_png("in.png", &RgbaImage::from_pixel(64, 4, BLUE));
    project.write_png(
        "order.png",
        &RgbaImage::from_fn(64, 1, |x, _| {
            Rgba([255 - 4 * x as u8, 255 - 4 * x as u8, 0, 255])
        }),
    );
    project.write_png(
        "ramp.png",
        &RgbaImage::from_fn(256, 3, |x, _| Rgba([255 - x as u8, x as u8, 0, 255])),
    );
    project.build();
    for name in ["stops/in", "picture/in"] {
        for (x, _, pixel) in result(&project, name).enumerate_pixels() {
            let inwards = ((31.5 - x as f32) / 32.0 * 255.0) as u8;
            assert_near(
                *pixel,
                if x < 32 {
                    [255 - inwards, inwards, 0, 255]
                } else {
                    [0; 4]
                },
                3,
            );
        }
    }
}

#[test]
fn a_pixel_edge_is_whole_blocks_of_which_about_half_are_lit() {
    let step = "{ effect = 'dissolve', amount = 0.2, edge = 0.8, edge_color = 'red', edge_style = 'pixel', pixel_size = 3 }";
    let cut = bake(&RgbaImage::from_pixel(120, 120, BLUE), step);
    assert!(
        cut.enumerate_pixels()
            .all(|(x, y, pixel)| *pixel == cut[(x / 3 * 3, y / 3 * 3)])
    );
    let lit = cut.pixels().filter(|&&pixel| pixel == RED).count() as f32 / visible(&cut) as f32;
    assert!((lit - 0.5).abs() < 0.05, "{lit}");
}

#[test]
fn seeds_give_unrelated_noise() {
    let [one, other] = [1, 2].map(|seed| {
        bake(
            &disc(96, 47.0),
            &format!("{{ effect = 'dissolve', scale = 12, seed = {seed} }}"),
        )
    });
    let in_both = one
        .pixels()
        .zip(other.pixels())
        .filter(|(one, other)| one[3] > 0 && other[3] > 0)
        .count();
    assert!((in_both as f32 / visible(&one) as f32 - 0.5).abs() < 0.12);
}

#[test]
fn nothing_returns_while_the_source_plays() {
    let project = Project::new(
        "[flipbook.f]\ninput = { path = 'in.png', cell = [40, 40] }\npadding = 0\nframes = 12\nrecipe = [{ effect = 'dissolve' }]",
    );
    let widths = [40, 15, 33, 40];
    project.write_png(
        "in.png",
        &RgbaImage::from_fn(160, 40, |x, _| {
            if x % 40 < widths[x as usize / 40] {
                BLUE
            } else {
                CLEAR
            }
        }),
    );
    project.build();
    let frames = frames(&project, "f/in");
    for (index, pair) in frames.windows(2).enumerate() {
        assert!(pair[1].enumerate_pixels().all(|(x, y, pixel)| pixel[3] == 0
            || x < widths[(index + 1) / 3] && (x >= 15 || pair[0][(x, y)][3] > 0)));
    }
    assert!(
        frames[9]
            .enumerate_pixels()
            .any(|(x, _, pixel)| x >= 33 && pixel[3] > 0)
    );
}

const FRONT: &str = "camera = { size = 96, pitch = 0, antialias = false }";

#[test]
fn every_pattern_keeps_the_promises_on_a_mesh() {
    let model = Gltf::of(&Mesh::quad(), unlit([0.1, 0.2, 0.9, 1.0]));
    let source = view(&model, FRONT);
    for pattern in [
        "pattern = 'noise'",
        "direction = [1, 2, 0]",
        "pattern = 'radial'",
        "texture = 'ramp.png'",
        "edge_style = 'pixel'",
    ] {
        let project = model_project(
            "flipbook",
            &model,
            &format!(
                "{FRONT}\npadding = 0\nframes = 6\nrecipe = [{{ effect = 'dissolve', {pattern} }}]"
            ),
        );
        project.write_png(
            "ramp.png",
            &RgbaImage::from_fn(16, 16, |x, y| {
                Rgba([(x * x) as u8, (x * 5 + y * 9) as u8, 0, 255])
            }),
        );
        project.build();
        assert_promises(&frames(&project, "m/m"), &source, 0.025);
    }
}

#[test]
fn a_mesh_is_cut_in_world_space_and_its_holes_show_the_inside() {
    let cube = Gltf::of(&Mesh::cube(), unlit([0.1, 0.2, 0.9, 1.0]));
    let cut = |direction| {
        view(
            &cube,
            &format!(
                "{FRONT}\nrecipe = [{{ effect = 'dissolve', noise = 0, direction = {direction} }}]"
            ),
        )
    };
    assert!(
        cut("[0, 0, -1]") == view(&cube, FRONT),
        "the back face is seen from within"
    );
    let from_the_top = cut("[0, -1, 0]");
    assert!(from_the_top[(48, 44)] == CLEAR && from_the_top[(48, 60)][3] == 255);
}

/// For each pixel that is left, its distance to the nearest that is gone, if that is within `reach`.
fn distances_to_cut(frame: &RgbaImage, reach: i32) -> impl Iterator<Item = (f32, Rgba<u8>)> {
    let left = frame
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[3] == 255);
    left.map(move |(x, y, &pixel)| {
        let offsets = (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dy| (dx, dy)));
        let is_gone = |&(dx, dy): &(i32, i32)| {
            frame
                .get_pixel_checked(x.wrapping_add_signed(dx), y.wrapping_add_signed(dy))
                .is_some_and(|pixel| pixel[3] < 128)
        };
        (
            offsets
                .filter(is_gone)
                .map(|(dx, dy)| (dx as f32).hypot(dy as f32))
                .fold(f32::MAX, f32::min),
            pixel,
        )
    })
}

#[test]
fn by_default_the_cut_is_soft_and_has_an_even_edge_with_a_scorched_band_behind_it() {
    let project = Project::new(
        "[flipbook.f]\ninput = 'in.png'\nfilter = 'smooth'\npadding = 0\nframes = 5\nrecipe = [{ effect = 'dissolve', edge_width = 4, edge_color = 'red' }]",
    );
    project.write_png("in.png", &RgbaImage::from_pixel(128, 128, BLUE));
    for frame in &on_both(&project, |project| frames(project, "f/in"))[1..4] {
        assert!(
            frame
                .pixels()
                .filter(|pixel| (20..235).contains(&pixel[3]))
                .count()
                > 200
        );
        let pixels = Vec::from_iter(distances_to_cut(frame, 14));
        let share = |from: f32, to: f32, holds: fn(&Rgba<u8>) -> bool| {
            let band = || {
                pixels
                    .iter()
                    .filter(|(distance, _)| (from..to).contains(distance))
            };
            band().filter(|(_, pixel)| holds(pixel)).count() as f32 / band().count() as f32
        };
        assert!(share(0.0, 2.5, |pixel| pixel[0] > 200) > 0.98);
        assert!(share(5.5, 7.0, |pixel| pixel[2] < 160) > 0.9);
        assert!(share(14.0, f32::INFINITY, |pixel| *pixel == BLUE) > 0.98);
    }
}

#[test]
fn embers_rise_above_the_art_and_are_gone_by_the_last_frame() {
    let frames = flipbook(
        &disc(64, 31.5),
        "frames = 12\nrecipe = [{ effect = 'dissolve', embers = 1, direction = [0, -1] }]",
    );
    let margin = (frames[0].height() - 64) / 2;
    let rows = |frame: &RgbaImage, top| {
        visible(&imageops::crop_imm(frame, 0, top, frame.width(), margin).to_image())
    };
    assert!(rows(&frames[0], 0) == 0 && visible(&frames[11]) == 0);
    assert!(frames.iter().map(|frame| rows(frame, 0)).sum::<usize>() > 20);
    assert!(frames.iter().all(|frame| rows(frame, margin + 64) < 8));
}
