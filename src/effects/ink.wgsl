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

const RADIUS_UNIT = 128.0;
// Two bits for each of up to nine samples, then two that say which side is in front.
const STEP_BITS = 18u;
const RADIUS_SHIFT = 20u;

// At the camera and at `far`.
fn widths() -> vec2f {
    let near = params.width;
    let shrunk = select(near, near / 2.0, frame.projection_zw.z != 0.0);
    return vec2(near, select(params.width_far, shrunk, params.width_far < 0.0));
}

fn radius_at(depth: f32) -> f32 {
    let far = select(params.far, 1.5 * (frame.time_peak_near_far.z + frame.time_peak_near_far.w), params.far < 0.0);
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

fn find_steps(pixel: Pixel) -> vec4u {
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
    return vec4(bits | (u32(radius_at(nearest) * RADIUS_UNIT + 0.5) << RADIUS_SHIFT));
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
    for (var y = max(pixel.at.y - reach, 0); y <= min(pixel.at.y + reach, pixel.size.y - 1); y++) {
        for (var x = max(pixel.at.x - reach, 0); x <= min(pixel.at.x + reach, pixel.size.x - 1); x++) {
            let bits = pass0(vec2(x, y)).x;
            let radius = f32(bits >> RADIUS_SHIFT) / RADIUS_UNIT;
            for (var left = bits & ((1u << STEP_BITS) - 1u); left != 0u; left &= left - 1u) {
                let lowest = whole_log2(f32(left & ~(left - 1u)));
                let away = length(vec2f(vec2(x, y) - pixel.at) + step_position(bits, lowest) - 0.5);
                let soft = min(saturate(radius + 0.5 - away), 2.0 * radius);
                cover = max(cover, select(soft, f32(radius > 0.0 && away <= max(radius, 0.5)), is_pixel_art()));
            }
        }
    }
    let ink = premultiply(params.color) * cover;
    return ink + pixel.color * (1.0 - ink.a);
}
