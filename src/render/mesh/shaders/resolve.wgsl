//! Averages the samples of each pixel of a rendered mesh, and darkens its creases.

struct Params {
    occlusion: f32,
    /// How far away a surface still occludes, in pixels.
    radius: f32,
    /// Along each side of a pixel. @choices 1 2 3
    samples: u32,
}

// The indices of the choices: `OCCLUSION` is 0 or 1, and `SAMPLES` is the samples along a pixel's side, minus 1.
override OCCLUSION: u32;
override SAMPLES: u32;

const TAPS = 16;

// Screen-space ambient occlusion. The taps are the same for every pixel, so nothing shimmers as the model moves.
fn occluded(sample: vec2i) -> f32 {
    let here = geometry(sample);
    let pixels_per_unit = 1.0 / pixel_width_at(here.depth);
    var heading = vec2(params.radius * f32(samples_per_side()), 0.0);
    var sum = 0.0;
    for (var tap = 0; tap < select(0, TAPS, here.present && here.ambient > 0.0); tap++) {
        let offset = round(heading * (f32(tap) + 1.0) / f32(TAPS));
        let there = geometry(sample + vec2i(offset));
        let towards = vec3(offset * vec2(1.0, -1.0) / f32(samples_per_side()), (here.depth - there.depth) * pixels_per_unit);
        let distance = max(length(towards), 1e-3);
        // The bias of 0.2 ignores the facets of a smooth-shaded surface.
        let rise = saturate(dot(here.normal, towards) / distance - 0.2);
        sum += select(0.0, rise * saturate(2.0 - distance / params.radius), there.present);
        heading = GOLDEN_ROTATION * heading;
    }
    return saturate(3.2 * sum / f32(TAPS)) * 0.85 * here.ambient;
}

// With no loops, which cost a software adapter more than the loads do.
fn row_sum(at: vec2i) -> vec4f {
    var sum = source(at);
    if SAMPLES >= 1u {
        sum += source(at + vec2(1, 0));
    }
    if SAMPLES >= 2u {
        sum += source(at + vec2(2, 0));
    }
    return sum;
}

// This pass covers only the frame's crop, and its source is the supersampled picture.
fn image(pixel: Pixel) -> vec4f {
    let samples = i32(SAMPLES) + 1;
    let corner = pixel.at * samples;
    var sum = row_sum(corner);
    if SAMPLES >= 1u {
        sum += row_sum(corner + vec2(0, 1));
    }
    if SAMPLES >= 2u {
        sum += row_sum(corner + vec2(0, 2));
    }
    if OCCLUSION != 0u {
        sum *= vec4(vec3(1.0 - params.occlusion * occluded(pixel.at * samples + (samples >> 1u))), 1.0);
    }
    return sum / f32(samples * samples);
}
