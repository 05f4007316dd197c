//! Spreads bright light into a glow. The canvas grows by the radius, and the glow goes into alpha, so it shows over any background.

struct Params {
    /// Brightness above which light spreads; white is 1. Unless set, 1 after a `dissolve` or `rim`, so that only their light glows, and otherwise 0.5. @optional @range 0 100 @slider 0 2
    threshold: f32,
    /// The glow's strength. Unless set, 0.8, or 1.6 where `on_art` takes its default of 0.1. @optional @range 0 100 @slider 0 5
    intensity: f32,
    /// How far the glow reaches, in pixels. @default 12 @range 0 512 @slider 0 64
    radius: f32,
    /// How much of the glow falls on the art itself. Unless set, 0.1, so that bright art is not bleached, or 1 after a `dissolve` or `rim` or with a `threshold`. @optional @range 0 1
    on_art: f32,
}

// The blur runs on a grid coarse enough that its cost does not grow with the radius. bloom_cpu.rs must give the same.

// Matches `cell_side` in bloom.rs.
fn cell_side() -> i32 {
    return max((i32(params.radius) + 3) / 6, 1);
}

fn last_cell(pixel: Pixel) -> vec2i {
    return (pixel.size - 1) / cell_side();
}

fn bright(pixel: Pixel) -> vec4u {
    let side = cell_side();
    var sum = vec3(0.0);
    for (var y = 0; y < side; y++) {
        for (var x = 0; x < side; x++) {
            let color = source(pixel.at * side + vec2(x, y));
            let peak = max(color.r, max(color.g, color.b));
            // The margin is for half floats' rounding, which must not make plain white glow.
            sum += color.rgb * max(peak - params.threshold * color.a * 1.002, 0.0) / max(peak, 1e-6);
        }
    }
    return bitcast<vec4u>(vec4(sum / f32(side * side), 0.0));
}

// In cells. Gathering into them and smoothing out of them each spread light a little too.
fn blur_radius() -> f32 {
    return params.radius / f32(cell_side()) + select(-0.75, 1.0, cell_side() == 1);
}

fn kernel(x: f32, y: f32) -> f32 {
    let nearness = saturate(1.0 - length(vec2(x, y)));
    return nearness * nearness;
}

// The round kernel is within 1% of its peak of `dot(factors(x), factors(y))`, so it can run along each axis in turn.
// This is its cross approximation through the rows at 0 and at `ROW`.
fn factors(offset: i32) -> vec2f {
    const ROW = 0.35;
    let x = f32(offset) / blur_radius();
    let second = kernel(x, ROW) - kernel(x, 0.0) * kernel(ROW, 0.0);
    return vec2(kernel(x, 0.0), second * inverseSqrt(kernel(ROW, ROW) - kernel(ROW, 0.0) * kernel(ROW, 0.0)));
}

// Both sums, as half floats.
fn blur_across(pixel: Pixel) -> vec4u {
    let reach = i32(blur_radius());
    var sums = mat2x3f();
    for (var x = -reach; x <= reach; x++) {
        let light = bitcast<vec4f>(pass0(clamp(pixel.at + vec2(x, 0), vec2(0), last_cell(pixel)))).rgb;
        let weights = factors(x) / blur_radius();
        sums += mat2x3(light * weights.x, light * weights.y);
    }
    let channels = transpose(sums);
    return vec4(pack2x16float(channels[0]), pack2x16float(channels[1]), pack2x16float(channels[2]), 0u);
}

fn blur_down(pixel: Pixel) -> vec4u {
    let reach = i32(blur_radius());
    var sum = vec3(0.0);
    var totals = vec2(0.0);
    for (var y = -reach; y <= reach; y++) {
        let words = pass1(clamp(pixel.at + vec2(0, y), vec2(0), last_cell(pixel)));
        let weights = factors(y);
        sum += weights * mat3x2(unpack2x16float(words.x), unpack2x16float(words.y), unpack2x16float(words.z));
        totals += weights;
    }
    return bitcast<vec4u>(vec4(max(sum, vec3(0.0)) * blur_radius() / dot(totals, totals), 0.0));
}

fn blurred(pixel: Pixel, cell: vec2i) -> vec3f {
    return bitcast<vec4f>(pass2(clamp(cell, vec2(0), last_cell(pixel)))).rgb;
}

/// @reach radius
fn image(pixel: Pixel) -> vec4f {
    let position = (vec2f(pixel.at) + 0.5) / f32(cell_side()) - 0.5;
    let low = vec2i(floor(position));
    let blend = position - floor(position);
    let top = mix(blurred(pixel, low), blurred(pixel, low + vec2(1, 0)), blend.x);
    let bottom = mix(blurred(pixel, low + vec2(0, 1)), blurred(pixel, low + 1), blend.x);
    let glow = mix(top, bottom, blend.y) * params.intensity;
    // With this alpha the glow's own colour is at full brightness, so it darkens no background.
    let cover = saturate(max(glow.r, max(glow.g, glow.b)));
    // Below 1, a pixel also takes less the nearer to white it is.
    let room = mix(saturate(pixel.color.a - max(pixel.color.r, max(pixel.color.g, pixel.color.b))), pixel.color.a, params.on_art);
    return vec4(pixel.color.rgb + glow * (1.0 - pixel.color.a + room * params.on_art), mix(pixel.color.a, 1.0, cover));
}
