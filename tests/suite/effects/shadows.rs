//! Drop shadows and glows, and the outline of art that has one.

use super::*;

/// The documented bell, along one axis.
fn blurred(offset: i32, half_side: i32, radius: i32) -> f32 {
    let weight = |tap: i32| (1.0 - (tap as f32 / (radius + 1) as f32).powi(2)).powi(3);
    let inside = (-radius..=radius).filter(|tap| (-half_side..half_side).contains(&(offset + tap)));
    inside.map(weight).sum::<f32>() / (-radius..=radius).map(weight).sum::<f32>()
}

#[test]
fn a_shadow_is_the_blurred_shape_behind_the_art() {
    let shadowed = bake(
        &RgbaImage::from_pixel(20, 20, BLUE),
        "{ effect = 'shadow', offset = [5, -3], softness = 4, color = '#ff000080' }",
    );
    assert_eq!(shadowed.dimensions(), (38, 38));
    for (x, y, pixel) in shadowed.enumerate_pixels() {
        let cover = blurred(x as i32 - 24, 10, 4) * blurred(y as i32 - 16, 10, 4);
        if (9..29).contains(&x) && (9..29).contains(&y) {
            assert_eq!(*pixel, BLUE);
        } else {
            assert!(
                (f32::from(pixel[3]) - 128.0 * cover).abs() <= 1.0,
                "{pixel:?} at {x}, {y}"
            );
        }
    }
}

#[test]
fn an_outer_glow_leaves_the_art_alone_and_an_inner_one_its_alpha() {
    let art = RgbaImage::from_pixel(30, 30, BLUE);
    let outer = bake(&art, "{ effect = 'glow', color = 'red', radius = 8 }");
    assert!(imageops::crop_imm(&outer, 8, 8, 30, 30).to_image() == art);
    for x in 0..8 {
        assert!(
            (f32::from(outer[(x, 23)][3]) - 255.0 * 1.5 * blurred(x as i32 - 23, 15, 8).powf(0.75))
                .abs()
                <= 1.5
        );
    }
    let inner = bake(
        &art,
        "{ effect = 'glow', color = 'red', radius = 8, position = 'inside' }",
    );
    assert!(
        inner.pixels().all(|pixel| pixel[3] == 255)
            && inner[(15, 15)] == BLUE
            && inner[(0, 0)] == RED
    );
}

#[test]
fn an_outline_follows_the_body_and_not_its_shadow_or_glow() {
    for step in [
        "'shadow', offset = [6, 6], softness = 6",
        "'glow', radius = 12",
    ] {
        let soft = bake(&disc(48, 20.0), &format!("{{ effect = {step} }}"));
        let outlined = bake(&soft, "{ effect = 'outline', width = 3, color = 'red' }");
        for (x, y, pixel) in outlined.enumerate_pixels() {
            let away = (Vec2::new(x as f32, y as f32) + 0.5 - outlined.width() as f32 / 2.0)
                .length()
                - 20.0;
            let is_stroke = pixel[0] > 240 && pixel[1] < 80 && pixel[3] > 200;
            assert!(
                if (1.0..2.2).contains(&away) {
                    is_stroke
                } else {
                    away < 4.0 || !is_stroke
                },
                "{step}: {pixel:?} is {away} away"
            );
        }
    }
}

#[test]
fn bloom_by_itself_adds_a_halo_and_does_not_bleach() {
    let gold = Rgba([250, 210, 70, 255]);
    let bloomed = bake(&RgbaImage::from_pixel(40, 40, gold), "{ effect = 'bloom' }");
    assert_near(bloomed[(32, 32)], gold.0, 4);
    assert!(bloomed[(10, 32)][3] > 50, "{:?}", bloomed[(10, 32)]);
}
