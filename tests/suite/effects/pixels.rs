//! What holds for every effect: exact colours, and no dependence on other inputs.

use super::*;

#[test]
fn every_value_at_every_alpha_passes_through_exactly() {
    let all = RgbaImage::from_fn(256, 255, |x, y| {
        Rgba([x as u8, 255 - x as u8, (x * 7) as u8, y as u8 + 1])
    });
    let steps = "{ effect = 'tint' }, { effect = 'dissolve', amount = 0 }, { effect = 'vignette', intensity = 0 }";
    assert!(bake(&all, steps) == all);
}

#[test]
fn tint_multiplies_in_linear_light() {
    let ramp = RgbaImage::from_fn(256, 1, |x, _| Rgba([x as u8, x as u8, x as u8, 200]));
    for (before, after) in ramp
        .pixels()
        .zip(bake(&ramp, "{ effect = 'tint', color = '#ff804080' }").pixels())
    {
        let times = |factor| to_byte(to_linear(before[0]) * to_linear(factor));
        assert_near(*after, [before[0], times(0x80), times(0x40), 100], 1);
    }
}

#[test]
fn a_sprite_gives_the_same_bytes_alone_and_in_a_shuffled_batch() {
    let manifest = "[flipbook.f]\ninput = 'in'\nframes = 5\nrecipe = [
        { effect = 'snow' }, { effect = 'outline', width = 3 }, { effect = 'dissolve' }, { effect = 'bloom', radius = 9 }]";
    let mut random = Random(2);
    let mut sprites: Vec<RgbaImage> = (0..20).map(|_| blocks(&mut random)).collect();
    sprites.push(disc(33, 14.2));
    // Numbered files would be tested for pixel art together.
    let name = |place: usize| char::from(b'a' + place as u8);
    let baked = |order: &[usize]| {
        let project = Project::new(manifest);
        order.iter().enumerate().for_each(|(place, &index)| {
            project.write_png(&format!("in/{}.png", name(place)), &sprites[index])
        });
        project.build();
        (0..order.len())
            .map(|place| project.read(&format!("output/f/{}.png", name(place))))
            .collect::<Vec<_>>()
    };
    let mut order: Vec<usize> = (0..sprites.len()).collect();
    let in_order = baked(&order);
    order.sort_by_cached_key(|_| random.bits());
    assert!(
        baked(&order)
            .iter()
            .zip(&order)
            .all(|(bytes, &index)| *bytes == in_order[index])
    );
    assert!(baked(&[20])[0] == in_order[20] && baked(&[3])[0] == in_order[3]);
}

#[test]
fn frames_that_need_several_pages_all_come_back() {
    let strip = RgbaImage::from_fn(4200, 3, |x, y| {
        Rgba([x as u8, (x >> 8) as u8, y as u8, 255])
    });
    let frames = flipbook(
        &strip,
        "frames = 3\ncolumns = 1\nrecipe = [{ effect = 'tint', color = { from = 'white', to = 'transparent' } }]",
    );
    assert!(frames[0] == strip);
    assert!(
        frames[1]
            .pixels()
            .zip(strip.pixels())
            .all(|(half, whole)| half.0 == [whole[0], whole[1], whole[2], 128])
    );
    assert_eq!(visible(&frames[2]), 0);
}

#[test]
fn a_canvas_grown_past_the_limit_fails_alone() {
    let project = Project::new("[texture.t]\ninput = 'in'\nrecipe = [{ effect = 'outline' }]");
    project.write_png("in/long.png", &RgbaImage::new(16_383, 1));
    project.write_png("in/dot.png", &RgbaImage::from_pixel(1, 1, BLUE));
    project
        .run(&["build"])
        .assert_failed(1, &["in/long.png", "16387 x 5", "limit"]);
    assert_eq!(result(&project, "t/dot")[(2, 2)], BLUE);
}

#[test]
fn a_picture_larger_than_one_transfer_comes_back_whole() {
    let large = RgbaImage::from_fn(4090, 4200, |x, y| {
        Rgba([(x >> 6) as u8, y as u8, (y >> 8) as u8, 255])
    });
    assert!(bake(&large, "{ effect = 'tint' }") == large);
}
