use super::*;

fn in_brush(shape: &str, width: i64, dx: i64, dy: i64) -> bool {
    let (dx, dy) = (dx.abs(), dy.abs());
    match shape {
        "round" => dx * dx + dy * dy < width * width + width,
        "square" => dx.max(dy) <= width,
        "diamond" => dx + dy <= width,
        _ => dx.min(dy) == 0 && dx.max(dy) <= width,
    }
}

/// A red stroke by plain dilation, of the shape outwards and of its complement inwards.
fn dilated(image: &RgbaImage, shape: &str, outer: i64, inner: i64) -> RgbaImage {
    let at = |x: i64, y: i64| {
        *image
            .get_pixel_checked(x as u32, y as u32)
            .unwrap_or(&CLEAR)
    };
    RgbaImage::from_fn(
        image.width() + 2 * outer as u32,
        image.height() + 2 * outer as u32,
        |x, y| {
            let (x, y) = (i64::from(x) - outer, i64::from(y) - outer);
            let is_solid = at(x, y)[3] > 0;
            let width = if is_solid { inner } else { outer };
            let is_other =
                |dx, dy| in_brush(shape, width, dx, dy) && (at(x + dx, y + dy)[3] > 0) != is_solid;
            let is_stroke = (-width..=width).any(|dy| (-width..=width).any(|dx| is_other(dx, dy)));
            if is_stroke { RED } else { at(x, y) }
        },
    )
}

#[test]
fn crisp_outlines_equal_a_plain_dilation() {
    let mut cases = Vec::new();
    for shape in ["round", "square", "diamond", "cross"] {
        cases.extend([1, 2, 3, 8, 9, 17].map(|width| (shape, "outside", width, 0)));
    }
    cases.extend([
        ("round", "inside", 0, 2),
        ("round", "inside", 0, 11),
        ("round", "center", 2, 1),
        ("square", "center", 10, 10),
    ]);
    let target = |(index, (shape, position, outer, inner)): (usize, &(&str, &str, i64, i64))| {
        let step = format!(
            "effect = 'outline', color = 'red', antialias = false, shape = '{shape}', position = '{position}', width = {}",
            outer + inner
        );
        format!("[texture.t{index}]\ninput = 'in'\nrecipe = [{{ {step} }}]\n")
    };
    let project = Project::new(&cases.iter().enumerate().map(target).collect::<String>());
    let mut random = Random(1);
    let sprites: Vec<RgbaImage> = (0..5).map(|_| blocks(&mut random)).collect();
    sprites
        .iter()
        .enumerate()
        .for_each(|(index, sprite)| project.write_png(&format!("in/{index}.png"), sprite));
    for executor in EXECUTORS {
        build_on(&project, executor);
        for (target, case @ &(shape, _, outer, inner)) in cases.iter().enumerate() {
            for (index, sprite) in sprites.iter().enumerate() {
                let baked = result(&project, &format!("t{target}/{index}"));
                assert!(
                    baked == dilated(sprite, shape, outer, inner),
                    "{case:?} on sprite {index} with `{executor}`"
                );
            }
        }
    }
}

#[test]
fn a_smooth_disc_becomes_a_larger_smooth_disc_with_no_seam() {
    for width in [3, 14] {
        let source = disc(48, 20.3);
        let outlined = bake(
            &source,
            &format!("{{ effect = 'outline', width = {width}, color = 'red' }}"),
        );
        let expected = disc(48 + 2 * width, 20.3 + width as f32);
        let errors: Vec<u8> = outlined
            .pixels()
            .zip(expected.pixels())
            .map(|(found, wanted)| found[3].abs_diff(wanted[3]))
            .collect();
        let rim = std::f32::consts::TAU * (20.3 + width as f32);
        assert!(
            errors.iter().all(|&error| error <= 255 / 3),
            "{:?}",
            errors.iter().max()
        );
        assert!(errors.iter().map(|&error| f32::from(error)).sum::<f32>() / rim < 32.0);
        for (x, y, pixel) in source.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0) {
            let found = outlined[(x + width, y + width)];
            assert_eq!(found[3], 255);
            assert!(pixel[3] < 255 || found == *pixel);
        }
    }
}

#[test]
fn glass_and_faint_sprites_get_a_stroke_and_keep_their_inside() {
    for alpha in [100, 3] {
        let glass = Rgba([90, 200, 250, alpha]);
        let outlined = bake(
            &RgbaImage::from_pixel(9, 7, glass),
            "{ effect = 'outline', color = 'red' }",
        );
        assert!(
            imageops::crop_imm(&outlined, 2, 2, 9, 7)
                .to_image()
                .pixels()
                .all(|pixel| *pixel == glass)
        );
        assert_eq!(
            [outlined[(0, 5)], outlined[(1, 5)], outlined[(6, 10)]],
            [RED; 3]
        );
    }
}

#[test]
fn glass_behind_a_thin_opaque_rim_is_not_darkened() {
    let glass = Rgba([255, 255, 255, 60]);
    let helmet = RgbaImage::from_fn(12, 12, |x, y| {
        if x % 11 == 0 || y % 11 == 0 {
            BLUE
        } else {
            glass
        }
    });
    let outlined = bake(&helmet, "{ effect = 'outline' }");
    assert!(imageops::crop_imm(&outlined, 2, 2, 12, 12).to_image() == helmet);
}

#[test]
fn a_sprite_that_an_earlier_step_made_faint_still_gets_a_stroke() {
    let steps = "{ effect = 'tint', color = '#ffffff08' }, { effect = 'outline', color = 'red' }";
    assert_eq!(bake(&RgbaImage::from_pixel(4, 4, BLUE), steps)[(0, 4)], RED);
}

#[test]
fn a_threshold_leaves_fainter_pixels_out_of_the_shape() {
    let source = RgbaImage::from_fn(9, 1, |x, _| {
        Rgba([9, 9, 9, [128, 0, 0, 0, 0, 0, 0, 0, 127][x as usize]])
    });
    let outlined = bake(
        &source,
        "{ effect = 'outline', width = 1, color = 'red', threshold = 0.5, antialias = false }",
    );
    assert_eq!([outlined[(1, 0)], outlined[(9, 0)]], [RED, CLEAR]);
}

#[test]
fn two_steps_give_two_strokes_and_only_drops_the_sprite() {
    let dot = RgbaImage::from_pixel(1, 1, BLUE);
    let row = |image: RgbaImage| {
        (0..image.width())
            .map(|x| image[(x, image.height() / 2)])
            .collect::<Vec<_>>()
    };
    let black = Rgba([0, 0, 0, 255]);
    let two = bake(
        &dot,
        "{ effect = 'outline', width = 1, color = 'red' }, { effect = 'outline', width = 1 }",
    );
    assert_eq!(row(two), [black, RED, BLUE, RED, black]);
    assert_eq!(
        row(bake(
            &dot,
            "{ effect = 'outline', width = 1, color = 'red', only = true }"
        )),
        [RED, CLEAR, RED]
    );
}

#[test]
fn softness_fades_out_within_the_canvas_in_the_strokes_own_colour() {
    let glow = bake(
        &disc(16, 7.6),
        "{ effect = 'outline', width = 2, softness = 10, color = 'red' }",
    );
    assert_eq!(glow.dimensions(), (40, 40));
    let row: Vec<Rgba<u8>> = (0..12).map(|x| glow[(x, 20)]).collect();
    assert!(
        row.windows(2)
            .all(|pair| pair[0][3] < pair[1][3] || pair[1][3] == 255),
        "{row:?}"
    );
    assert!(row[0][3] < 5 && row[11] == RED);
    assert!(
        row.iter()
            .all(|pixel| pixel[3] == 0 || pixel.0[..3] == [255, 0, 0])
    );
}

#[test]
fn a_width_that_moves_keeps_one_canvas() {
    let dot = RgbaImage::from_pixel(1, 1, BLUE);
    let frames = flipbook(
        &dot,
        "frames = 4\nrecipe = [{ effect = 'outline', shape = 'square', width = { from = 0, to = 9 } }]",
    );
    assert!(frames.iter().all(|frame| frame.dimensions() == (19, 19)));
    assert_eq!(
        frames.iter().map(visible).collect::<Vec<_>>(),
        [1, 49, 169, 361]
    );
}
