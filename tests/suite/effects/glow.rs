//! Bloom and vignette.

use super::*;

#[test]
fn a_burning_edge_glows_past_the_silhouette_and_darkens_no_background() {
    let source = RgbaImage::from_pixel(40, 40, Rgba([255; 4]));
    let recipe = "[{ effect = 'dissolve', direction = [1, 0], noise = 0, edge = 0.2, edge_color = '#ff7a00' }, { effect = 'bloom', radius = 10 }]";
    let frames = flipbook(&source, &format!("frames = 3\nrecipe = {recipe}"));

    let mut untouched = RgbaImage::new(60, 60);
    imageops::replace(&mut untouched, &source, 10, 10);
    assert!(frames[0] == untouched, "plain white does not glow");

    let above: Vec<Rgba<u8>> = (0..10).map(|y| frames[1][(34, y)]).collect();
    assert!(
        above[0][3] <= 2 && above[9][3] > 100 && above.is_sorted_by_key(|pixel| pixel[3]),
        "{above:?}"
    );
    for pixel in above
        .into_iter()
        .filter(|pixel| (1..255).contains(&pixel[3]))
    {
        assert_near(pixel, [255, 0x7a, 0, pixel[3]], 1);
    }
}

#[test]
fn bloom_spreads_exactly_the_light_above_its_threshold() {
    for radius in [4, 12, 30] {
        let step =
            format!("{{ effect = 'bloom', threshold = 0.25, intensity = 0.8, radius = {radius} }}");
        // On black, so that the glow is read from colour, which is finer than alpha where it is faint.
        let source = RgbaImage::from_fn(100, 100, |x, y| {
            if x.abs_diff(50).max(y.abs_diff(50)) < 6 {
                RED
            } else {
                Rgba([0, 0, 0, 255])
            }
        });
        let glowing = bake_with(&source, "filter = 'smooth'", &step);
        let green = bake_with(
            &source,
            "filter = 'smooth'",
            &format!("{step}, {{ effect = 'tint', color = '#808080' }}"),
        );
        assert_eq!(glowing.dimensions(), (100 + 2 * radius, 100 + 2 * radius));
        let light: f32 = green
            .pixels()
            .map(|pixel| to_linear(pixel[0]) / to_linear(0x80))
            .sum();
        assert!((light / 121.0 - (1.0 + 0.75 * 0.8)).abs() < 0.03, "{light}");
    }
}

#[test]
fn a_vignette_shades_evenly_towards_the_corners_and_keeps_alpha() {
    let shaded = bake(
        &RgbaImage::from_pixel(61, 41, Rgba([200, 200, 200, 180])),
        "{ effect = 'vignette', intensity = 1, color = 'red' }",
    );
    assert_eq!(shaded[(30, 20)].0, [200, 200, 200, 180]);
    assert!(
        (0..=20)
            .map(|step| shaded[(step * 3 / 2, step)][1])
            .is_sorted()
    );
    assert!(shaded[(0, 0)][0] > 250 && shaded[(0, 0)][1] < 25);
    for (x, y, pixel) in shaded.enumerate_pixels() {
        assert_near(
            shaded[(60 - x, 40 - y)],
            [pixel[0], pixel[1], pixel[2], 180],
            1,
        );
    }
}
