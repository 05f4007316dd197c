//! What a shader can ask for beside its source, and all of WGSL, on the processor and on an adapter.

use super::*;

fn shader_project(image: &RgbaImage, shader: &str) -> Project {
    let project = Project::new("[texture.t]\ninput = 'in.png'\nrecipe = [{ effect = 'fx.wgsl' }]");
    project.write_png("in.png", image);
    project.write("fx.wgsl", shader);
    project
}

fn run(image: &RgbaImage, shader: &str) -> RgbaImage {
    on_both(&shader_project(image, shader), |project| {
        vec![result(project, "t/in")]
    })
    .remove(0)
}

fn alpha_at(image: &RgbaImage, x: i64, y: i64) -> f32 {
    image
        .get_pixel_checked(x as u32, y as u32)
        .map_or(0.0, |pixel| f32::from(pixel[3]))
}

#[test]
fn a_pass_is_read_by_later_functions_and_is_zero_outside() {
    let shader = "/// Moves the art right. @pass
fn moved(pixel: Pixel) -> vec4f { return source(pixel.at - vec2(2, 0)); }
/// @pass
fn filled(pixel: Pixel) -> vec4f { return max(moved_at(pixel.at), vec4(1.0, 0.0, 0.0, 1.0) * f32(pixel.at.y == 0)); }
fn image(pixel: Pixel) -> vec4f { return filled_at(pixel.at - vec2(1, 1)); }";
    let dot = RgbaImage::from_fn(7, 5, |x, y| if (x, y) == (1, 2) { BLUE } else { CLEAR });
    let expected = RgbaImage::from_fn(7, 5, |x, y| match (x, y) {
        (4, 3) => BLUE,
        (1.., 1) => RED,
        _ => CLEAR,
    });
    assert!(run(&dot, shader) == expected);
}

#[test]
fn a_shrunk_pass_sees_the_mean_of_its_pixels() {
    let shader = "/// @pass 4
fn small(pixel: Pixel) -> vec4f { return pixel.color * f32(all(pixel.size == vec2(6, 5))); }
fn image(pixel: Pixel) -> vec4f { return small_at(pixel.at / 4); }";
    let source = imageops::crop_imm(&disc(22, 9.0), 0, 0, 22, 19).to_image();
    for (x, y, pixel) in run(&source, shader).enumerate_pixels() {
        let corner = [x, y].map(|along| i64::from(along / 4 * 4));
        let mean = (0..16)
            .map(|index| alpha_at(&source, corner[0] + index % 4, corner[1] + index / 4))
            .sum::<f32>()
            / 16.0;
        assert!(
            (f32::from(pixel[3]) - mean).abs() <= 1.0,
            "{pixel:?} at {x}, {y} is not {mean}"
        );
    }
}

#[test]
fn a_blur_of_any_radius_follows_its_formula() {
    let source = blocks(&mut Random(5));
    let width = f64::from(source.width());
    for (text, radius) in [
        ("0.0", 0.0),
        ("2.5", 2.5),
        ("10.0", 10.0),
        ("11.0", 11.0),
        ("40.0", 40.0),
        ("f32(pixel.size.x - 80) / 4.0", width / 4.0),
    ] {
        let blurred = run(
            &source,
            &format!(
                "/// @reach 40\nfn image(pixel: Pixel) -> vec4f {{ return blurred(pixel.at, {text}); }}"
            ),
        );
        let weight = |offset: i64| {
            (1.0 - (offset as f64 / (radius + 1.0)).powi(2))
                .max(0.0)
                .powi(3) as f32
        };
        let total: f32 = (-41..=41).map(weight).sum();
        for (x, y, pixel) in blurred.enumerate_pixels().step_by(23) {
            let along = |dy: i64| {
                (-41..=41)
                    .map(|dx| {
                        weight(dx)
                            * alpha_at(&source, i64::from(x) - 40 + dx, i64::from(y) - 40 + dy)
                    })
                    .sum::<f32>()
            };
            let expected = (-41..=41)
                .filter(|&dy| weight(dy) > 0.0)
                .map(|dy| weight(dy) * along(dy))
                .sum::<f32>()
                / total
                / total;
            assert!(
                (f32::from(pixel[3]) - expected).abs() <= 3.0,
                "radius {radius}: {pixel:?} at {x}, {y} is not {expected}"
            );
        }
    }
}

#[test]
fn edge_distance_is_the_distance_to_a_discs_rim_on_both_sides() {
    for reach in [6, 30] {
        let shader = format!(
            "/// @reach {reach}\nfn image(pixel: Pixel) -> vec4f {{ return vec4(0.0, 0.0, 0.0, 0.5 + edge_distance(pixel.at) / 64.0); }}"
        );
        let field = run(&disc(60, 27.3), &shader);
        for (x, y, pixel) in field.enumerate_pixels() {
            let expected =
                (Vec2::new(x as f32, y as f32) + 0.5 - field.width() as f32 / 2.0).length() - 27.3;
            let found = (f32::from(pixel[3]) / 255.0 - 0.5) * 64.0;
            assert!(
                expected.abs() > reach as f32 || (found - expected).abs() < 0.5,
                "{found} at {x}, {y} is not {expected}"
            );
        }
    }
}

#[test]
fn the_original_and_the_pivot_stay_with_the_art_as_the_canvas_grows() {
    let project = Project::new(
        "[texture.t]\ninput = { path = 'in.png', pivot = [0.25, 1] }
         recipe = [{ effect = 'outline', width = 3 }, { effect = 'fill' }, { effect = 'fx.wgsl' }]",
    );
    project.write_png("in.png", &RgbaImage::from_pixel(8, 6, BLUE));
    project.write(
        "fx.wgsl",
        "/// @reach 2\nfn image(pixel: Pixel) -> vec4f { return select(original(pixel.at), vec4(1.0, 0.0, 0.0, 1.0), all(pixel.at == vec2i(pixel.pivot + 0.01))); }",
    );
    let expected = RgbaImage::from_fn(18, 16, |x, y| match (x, y) {
        (7, 11) => RED,
        (5..13, 5..11) => BLUE,
        _ => CLEAR,
    });
    assert!(on_both(&project, |project| vec![result(project, "t/in")]) == [expected]);
}

#[test]
fn looping_noise_moves_and_comes_back() {
    let shader = "fn image(pixel: Pixel) -> vec4f {
        let noise = looping_noise(vec2f(pixel.at % 20) / 5.0, f32(pixel.at.x / 20) / 2.0, 7u);
        return vec4(0.0, 0.0, 0.0, 0.5 + 0.4 * noise);
    }";
    let strip = run(&RgbaImage::from_pixel(60, 20, BLUE), shader);
    let [start, middle, end] =
        [0, 20, 40].map(|left| imageops::crop_imm(&strip, left, 0, 20, 20).to_image());
    let moved = start
        .pixels()
        .zip(middle.pixels())
        .filter(|(one, other)| one[3].abs_diff(other[3]) > 5);
    assert!(start == end && moved.count() > 200);
}

#[test]
fn a_pixel_can_still_be_made_without_a_pivot() {
    let shader = "fn own(pixel: Pixel) -> vec4f { return pixel.color; }
fn image(pixel: Pixel) -> vec4f { return own(Pixel(pixel.at, pixel.size, pixel.uv, vec4(1.0, 0.0, 0.0, 1.0), pixel.time)); }";
    assert_eq!(run(&disc(4, 1.0), shader)[(0, 0)], RED);
}

/// Each gives a number of about -2 to 2, from `x` (-1 to 1), the vectors `u` and `v`, the integer `i` and the bits `n`.
const EXPRESSIONS: &str = "sin(9.0 * x); cos(9.0 * x); tan(x); asin(x); acos(x) - 1.0; atan(5.0 * x); atan2(x, cos(7.0 * x)) / 2.0
    sinh(x); cosh(x); tanh(4.0 * x); asinh(3.0 * x); acosh(2.0 + x); atanh(0.9 * x); radians(90.0 * x); degrees(x) / 40.0
    exp(x) - 1.0; exp2(x); log(1.5 + x); log2(1.5 + x); pow(1.2 + x, 0.7); sqrt(1.0 + x); inverseSqrt(2.0 + x); sign(x); abs(x)
    ceil(2.0 * x); floor(2.0 * x); round(2.0 * x); trunc(2.0 * x); fract(3.0 * x); (5.0 * x) % 1.5; step(0.25, x); smoothstep(-0.5, 0.7, x)
    fma(x, x, x); mix(u, v, x).y; clamp(x, -0.3, 0.4); modf(2.0 * x).fract; modf(u * 2.0).whole.x; frexp(x).fract; f32(frexp(u).exp.x) / 4.0
    ldexp(x, i & 1); quantizeToF16(x); dot(u, v); cross(u, v).z; length(u); length(x); distance(u.xy, v.xy); normalize(v).x
    faceForward(u, v, u).x; reflect(u, normalize(v)).y; refract(normalize(u), normalize(v), 0.7).z; determinant(mat2x2(u.xy, v.yz))
    determinant(mat3x3(u, v, u * v)); determinant(mat4x4(u.xyzx, v.zyxy, u.yyzx, v.xxyz * x)); (transpose(mat2x3(u, v)) * u).y
    (v * mat2x3(u, v)).x; (mat3x2(u.xy, v.xy, u.yz) * mat2x3(u, v))[i & 1].y; f32(countOneBits(n)) / 16.0; f32(countLeadingZeros(n >> 7u)) / 8.0
    f32(countTrailingZeros(i)) / 16.0; f32(firstLeadingBit(i)) / 4.0; f32(firstLeadingBit(n)) / 16.0; f32(firstTrailingBit(i)) / 4.0
    f32(reverseBits(n) & 15u) / 8.0; f32(extractBits(n, 3u, 4u)) / 8.0; f32(extractBits(i, 1u, 3u)) / 4.0; f32(insertBits(n, 5u, 1u, 3u) & 31u) / 16.0
    unpack4x8unorm(pack4x8unorm(u.xyzx)).x; unpack4x8snorm(pack4x8snorm(v.xyzx)).y; unpack2x16unorm(pack2x16unorm(u.xy)).x
    unpack2x16snorm(pack2x16snorm(u.yx)).y; unpack2x16float(pack2x16float(v.xy)).y; f32(unpack4xI8(pack4xI8(vec4(i))).z) / 16.0
    f32(unpack4xU8(pack4xU8Clamp(vec4(n & 511u))).w) / 128.0; f32(unpack4xI8(pack4xI8Clamp(vec4(9 * i))).x) / 64.0
    f32(dot4U8Packed(n, 0x01000102u)) / 512.0; f32(dot4I8Packed(n, 0x01ff0001u)) / 256.0; f32(i / 5) / 4.0; f32(abs(i) % 5) / 4.0; f32(n % 7u) / 4.0
    f32(n / 0x20000000u) / 4.0; f32(i >> 2u) / 4.0; f32(i32(7.0 * x)) / 4.0; f32(u32(3.0e9 + 1.0e9 * x) >> 30u) / 2.0; f32(~i & 3) / 2.0
    f32(any(u > v)); f32(all(u < v + 1.0)); select(u, v, u > v).z; dpdx(8.0 * x); dpdy(f32(pixel.at.y)); fwidth(4.0 * x); array(u, v, u * v)[n % 3u].y";

#[test]
fn every_built_in_function_gives_the_same_on_the_processor_as_on_an_adapter() {
    let expressions: Vec<&str> = EXPRESSIONS.split([';', '\n']).map(str::trim).collect();
    let shader = format!(
        "fn image(pixel: Pixel) -> vec4f {{
            let x = (f32(pixel.at.x) - 15.3) / 16.0; let i = pixel.at.x - 16; let n = hash(u32(pixel.at.x + 1));
            let u = vec3(x, 0.5, -0.3); let v = vec3(0.2, -x, 0.8);
            var values = array({});
            return vec4(0.0, 0.0, 0.0, 0.5 + 0.2 * values[pixel.at.y]);
        }}",
        expressions.join(", ")
    );
    let project = shader_project(
        &RgbaImage::from_pixel(32, expressions.len() as u32, BLUE),
        &shader,
    );
    let [on_cpu, on_adapter] = EXECUTORS.map(|executor| {
        build_on(&project, executor);
        result(&project, "t/in")
    });
    for ((x, y, one), other) in on_cpu.enumerate_pixels().zip(on_adapter.pixels()) {
        assert!(
            one[3].abs_diff(other[3]) <= 1,
            "{} at {x}: {one:?} and {other:?}",
            expressions[y as usize]
        );
    }
}

#[test]
fn a_discarded_pixel_is_clear_and_later_steps_still_draw_there() {
    let project = Project::new(
        "[texture.t]\ninput = 'in.png'\nrecipe = [{ effect = 'cut.wgsl' }, { effect = 'fog.wgsl' }]",
    );
    project.write_png("in.png", &RgbaImage::from_pixel(2, 1, BLUE));
    project.write("cut.wgsl", "fn cut(x: i32) { if x == 1 { discard; } }\nfn image(pixel: Pixel) -> vec4f { cut(pixel.at.x); return pixel.color; }");
    project.write("fog.wgsl", "fn image(pixel: Pixel) -> vec4f { return pixel.color + vec4(1.0, 0.0, 0.0, 1.0) * (1.0 - pixel.color.a); }");
    let baked = on_both(&project, |project| vec![result(project, "t/in")]).remove(0);
    assert_eq!([baked[(0, 0)], baked[(1, 0)]], [BLUE, RED]);
}

#[test]
fn what_cannot_run_is_an_error_at_its_line() {
    let image = "fn image(pixel: Pixel) -> vec4f {";
    let mistakes = [
        (
            format!("{image}\nvar x = 0.0;\nloop {{ x += 1.0; }}\nreturn vec4(x); }}"),
            3,
            "never ends",
        ),
        (
            format!(
                "{image}\nvar x = pixel.color.a;\nwhile x >= 0.0 {{ x += 1.0; }}\nreturn vec4(x); }}"
            ),
            3,
            "did not end",
        ),
        (
            format!("{image}\n\nreturn blurred(pixel.at, pixel.uv.x); }}"),
            3,
            "same for every pixel",
        ),
        (
            format!("{image}\nvar many: array<f32, 100000>;\nreturn vec4(many[pixel.at.x]); }}"),
            2,
            "array of more than",
        ),
        (
            format!(
                "/// @pass\nfn a(pixel: Pixel) -> vec4f {{ return a_at(pixel.at); }}\n{image} return a_at(pixel.at); }}"
            ),
            2,
            "above it",
        ),
        (
            format!(
                "/// @pass half\nfn a(pixel: Pixel) -> vec4f {{ return vec4f(); }}\n{image} return a_at(pixel.at); }}"
            ),
            2,
            "`@pass` takes",
        ),
        (
            format!(
                "/// @pass\nfn a(pixel: Pixel) -> f32 {{ return 1.0; }}\n{image} return a_at(pixel.at); }}"
            ),
            2,
            "signature",
        ),
    ];
    for (shader, line, cause) in mistakes {
        let project = shader_project(&RgbaImage::from_pixel(2, 2, BLUE), &shader);
        let place = format!("fx.wgsl:{line}");
        project
            .run(&["build", "--adapter", "cpu"])
            .assert_failed(1, &[&place, cause]);
    }
}
