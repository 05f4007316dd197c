//! Draws lines on a rendered mesh where its depth or its normal steps: silhouettes, overlaps and creases.

struct Params {
    /// The lines' colour. @default #1a1423
    color: Color,
    /// Thickness at the camera, in pixels. Unless set, 1.5, or 1 without antialiasing. @optional @pixels @range 0 32 @slider 0 8
    width: f32,
    /// Thickness at the distance `far`. Unless set, half of `width` in perspective, and otherwise `width`. @optional @pixels @range 0 32 @slider 0 8
    width_far: f32,
    /// That distance, in the model's units. Unless set, three times the distance to the model. @optional @range 0.000001 1000000000 @slider 1 100
    far: f32,
    /// The least step in depth that is inked, in pixels' widths. @default 2.5 @range 0 10000 @slider 0 20
    depth_threshold: f32,
    /// The least crease that is inked, in degrees. Unless set, 50, or 80 without antialiasing, where curves turn that fast. @optional @range 0 180
    normal_threshold: f32,
    /// How many times the depth threshold rises on a surface seen edge-on, so that a floor is not smeared. @default 40 @range 0 10000 @slider 0 100
    grazing: f32,
    /// Above 1, that rise is kept to lower angles. @default 4 @range 0.01 100 @slider 1 10
    grazing_power: f32,
}

// The first pass finds steps between neighbouring samples of the geometry, and gives each pixel's
// steps the width of the nearest depth among them. The second draws a disc on each, so both sides
// of a step get that one width.

// Two bits for each of up to nine samples, then two that say which side is in front.
const STEP_BITS = 18u;

// At the camera and at `far`.
fn widths() -> vec2f {
    let near = params.width;
    let shrunk = select(near, near / 2.0, frame.projection.z != 0.0);
    return vec2(near, select(params.width_far, shrunk, params.width_far < 0.0));
}

fn radius_at(depth: f32) -> f32 {
    let far = select(params.far, 1.5 * (frame.depth_range.x + frame.depth_range.y), params.far < 0.0);
    return mix(widths().x, widths().y, saturate(depth / far)) / 2.0;
}

fn depth_of(sample: Geometry) -> f32 {
    return select(3e38, sample.depth, sample.present);
}

fn is_step(here: Geometry, there: Geometry) -> bool {
    // Only a surface that is edge-on at both samples can smear.
    let fresnel = raise(1.0 - max(here.facing, there.facing), params.grazing_power);
    let threshold = params.depth_threshold * (1.0 + params.grazing * fresnel);
    let is_jump = abs(here.depth - there.depth) > threshold * pixel_width_at(min(here.depth, there.depth));
    let crease = select(params.normal_threshold, select(50.0, 80.0, is_pixel_art()), params.normal_threshold < 0.0);
    let is_crease = dot(here.normal, there.normal) < cos(radians(crease)) - 1e-4;
    let is_inked = select(there.has_lines, here.has_lines, depth_of(here) <= depth_of(there));
    return is_inked && (here.present != there.present || (here.present && (is_jump || is_crease)));
}

/// The bits of the steps in a pixel, and their radius. @pass
fn steps(pixel: Pixel) -> vec4f {
    let samples = samples_per_side();
    var bits = 0u;
    var nearest = 3e38;
    for (var y = 0; y < samples; y++) {
        var here = geometry(pixel.at * samples + vec2(0, y));
        for (var x = 0; x < samples; x++) {
            let sample = pixel.at * samples + vec2(x, y);
            let right = geometry(sample + vec2(1, 0));
            let below = geometry(sample + vec2(0, 1));
            let found = vec2(is_step(here, right), is_step(here, below));
            let others = vec2(depth_of(right), depth_of(below));
            let depths = select(vec2(3e38), min(vec2(depth_of(here)), others), found);
            nearest = min(nearest, min(depths.x, depths.y));
            bits |= dot(vec2u(found), vec2(1u, 2u)) << u32(2 * (y * 3 + x));
            bits |= dot(vec2u(others < vec2(depth_of(here) - 0.5 * pixel_width_at(here.depth))), vec2(1u, 2u)) << STEP_BITS;
            here = right;
        }
    }
    return select(vec4(0.0), vec4(f32(bits), round(radius_at(nearest) * 128.0) / 128.0, 0.0, 0.0), nearest < 3e38);
}

// From the corner of its pixel. A hard line of odd width leans away from the surface in front, so thin limbs survive.
fn step_position(bits: u32, bit: u32) -> vec2f {
    let axis = select(vec2(1.0, 0.0), vec2(0.0, 1.0), (bit & 1u) == 1u);
    let row = floor((f32(bit >> 1u) + 0.5) / 3.0);
    let sample = vec2(f32(bit >> 1u) - 3.0 * row, row) + 0.5;
    let lean = select(0.75, 0.25, ((bits >> (STEP_BITS + (bit & 1u))) & 1u) == 1u);
    return (sample + axis * select(0.5, lean, is_pixel_art())) / f32(samples_per_side());
}

fn image(pixel: Pixel) -> vec4f {
    let reach = i32(ceil(max(widths().x, widths().y) / 2.0 + 0.2));
    var cover = 0.0;
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            let found = steps_at(pixel.at + vec2(x, y));
            let bits = u32(found.r);
            let radius = found.g;
            for (var left = bits & ((1u << STEP_BITS) - 1u); left != 0u; left &= left - 1u) {
                let lowest = whole_log2(f32(left & ~(left - 1u)));
                let away = length(vec2f(vec2(x, y)) + step_position(bits, lowest) - 0.5);
                let soft = min(saturate(radius + 0.5 - away), 2.0 * radius);
                cover = max(cover, select(soft, f32(radius > 0.0 && away <= max(radius, 0.5)), is_pixel_art()));
            }
        }
    }
    let ink = premultiply(params.color) * cover;
    return ink + pixel.color * (1.0 - ink.a);
}
