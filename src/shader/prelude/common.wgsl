
// Functions for every effect.

const PI = 3.14159265;

// Textures that the renderer of models binds.
@group(0) @binding(2) var source_texture: texture_2d<f32>;
@group(0) @binding(3) var aux_texture: texture_2d<u32>;
@group(0) @binding(4) var pass_texture0: texture_2d<u32>;
@group(0) @binding(5) var pass_texture1: texture_2d<u32>;
@group(0) @binding(6) var pass_texture2: texture_2d<u32>;
@group(0) @binding(7) var pass_texture3: texture_2d<u32>;

// Linear colours or raw values. Each picture's mip levels lie in a column to its right.
@group(0) @binding(1) var lookups: texture_2d<f32>;

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

fn premultiply(color: vec4f) -> vec4f {
    return vec4(color.rgb * color.a, color.a);
}

// Unlike `pow`, it is defined at 0.
fn raise(base: f32, power: f32) -> f32 {
    return select(0.0, pow(base, power), base > 0.0);
}

fn to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(max(color, vec3(1e-9)), vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
}

fn from_srgb(color: vec3f) -> vec3f {
    return select(pow(max(color + 0.055, vec3(1e-9)) / 1.055, vec3(2.4)), color / 12.92, color <= vec3(0.04045));
}

fn unpremultiply(color: vec4f) -> vec4f {
    return vec4(color.rgb / max(color.a, 1e-6), color.a);
}

// HSV's hue of an sRGB colour, in turns. It may be a little below 0.
fn hue_of(color: vec3f) -> f32 {
    let high = max(color.r, max(color.g, color.b));
    let sectors = (color.gbr - color.brg) / max(high - min(color.r, min(color.g, color.b)), 1e-9) + vec3(0.0, 2.0, 4.0);
    return select(select(sectors.z, sectors.y, color.g == high), sectors.x, color.r == high) / 6.0;
}

// The base-2 logarithm of a number from 1 up, rounded down. OpenGL 3.3 has no `firstLeadingBit`.
fn whole_log2(value: f32) -> u32 {
    return (bitcast<u32>(value) >> 23u) - 127u;
}

// Integer arithmetic gives the same bits on every adapter.
fn hash(value: u32) -> u32 {
    var bits = (value ^ (value >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

fn hash_cell(cell: vec3i, seed: u32) -> u32 {
    let spread = bitcast<vec3u>(cell) * vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    return hash(spread.x + spread.y + spread.z + seed * 0x27d4eb2fu + 0x165667b1u);
}

fn random(cell: vec3i, seed: u32) -> f32 {
    return f32(hash_cell(cell, seed) >> 8u) / 16777216.0;
}

fn corner_slope(cell: vec3i, offset: vec3f, seed: u32) -> f32 {
    let bits = vec3(bitcast<i32>(hash_cell(cell, seed))) >> vec3(0u, 10u, 20u);
    return dot(vec3f((bits & vec3(1023)) - 512), offset) / 512.0;
}

fn noise_layer(cell: vec3i, inside: vec3f, blend: vec2f, seed: u32) -> f32 {
    let near = mix(
        corner_slope(cell, inside, seed),
        corner_slope(cell + vec3(1, 0, 0), inside - vec3(1.0, 0.0, 0.0), seed),
        blend.x,
    );
    let far = mix(
        corner_slope(cell + vec3(0, 1, 0), inside - vec3(0.0, 1.0, 0.0), seed),
        corner_slope(cell + vec3(1, 1, 0), inside - vec3(1.0, 1.0, 0.0), seed),
        blend.x,
    );
    return mix(near, far, blend.y);
}

// Gradient noise around 0, with about one blob to a unit.
fn noise(position: vec3f, seed: u32) -> f32 {
    let cell = vec3i(floor(position));
    let inside = position - floor(position);
    let blend = inside * inside * (3.0 - 2.0 * inside);
    return mix(
        noise_layer(cell, inside, blend.xy, seed),
        noise_layer(cell + vec3(0, 0, 1), inside - vec3(0.0, 0.0, 1.0), blend.xy, seed),
        blend.z,
    );
}

// Three octaves, each turned so that no grid shows on flat, axis-aligned faces.
fn fractal_noise(position: vec3f, seed: u32) -> f32 {
    let turn = mat3x3(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);
    let first = turn * position + 0.37;
    let second = turn * first * 2.3;
    let third = turn * second * 2.7;
    return noise(first, seed) + 0.5 * noise(second, seed + 1u) + 0.25 * noise(third, seed + 2u);
}

// Noise that changes over time, and is the same at times 0 and 1.
fn looping_noise(position: vec2f, time: f32, seed: u32) -> f32 {
    const LAYERS = 3;
    let depth = fract(time) * LAYERS;
    let cell = vec3i(vec3(floor(position), depth));
    let inside = fract(vec3(position, depth));
    let blend = inside * inside * (3.0 - 2.0 * inside);
    let next = vec3(cell.xy, select(cell.z + 1, 0, cell.z + 1 >= LAYERS));
    return mix(noise_layer(cell, inside, blend.xy, seed), noise_layer(next, inside - vec3(0.0, 0.0, 1.0), blend.xy, seed), blend.z);
}

// The same kind of noise as `noise` in w, with its gradient in xyz. It comes round to its start after `period` cells.
fn sloped_noise(position: vec3f, period: vec3f, seed: u32) -> vec4f {
    let inside = position - floor(position);
    let first = floor(position) - period * floor((floor(position) + 0.5) / period);
    let cells = array(vec3i(first), vec3i(select(first + 1.0, vec3(0.0), first + 1.5 > period)));
    let blend = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
    let rate = 30.0 * inside * inside * (inside * (inside - 2.0) + 1.0);
    let near = sloped_layer(cells[0], cells[1].xy, inside, blend, rate, seed);
    let far = sloped_layer(vec3(cells[0].xy, cells[1].z), cells[1].xy, inside - vec3(0.0, 0.0, 1.0), blend, rate, seed);
    return mix(near, far, blend.z) + vec4(0.0, 0.0, (far.w - near.w) * rate.z, 0.0);
}

fn sloped_corner(cell: vec3i, offset: vec3f, seed: u32) -> vec4f {
    let bits = vec3(bitcast<i32>(hash_cell(cell, seed))) >> vec3(0u, 10u, 20u);
    let slope = vec3f((bits & vec3(1023)) - 512) / 512.0;
    return vec4(slope, dot(slope, offset));
}

fn sloped_row(cell: vec3i, next: i32, inside: vec3f, blend: f32, rate: f32, seed: u32) -> vec4f {
    let left = sloped_corner(cell, inside, seed);
    let right = sloped_corner(vec3(next, cell.yz), inside - vec3(1.0, 0.0, 0.0), seed);
    return mix(left, right, blend) + vec4((right.w - left.w) * rate, 0.0, 0.0, 0.0);
}

fn sloped_layer(cell: vec3i, next: vec2i, inside: vec3f, blend: vec3f, rate: vec3f, seed: u32) -> vec4f {
    let low = sloped_row(cell, next.x, inside, blend.x, rate.x, seed);
    let high = sloped_row(vec3(cell.x, next.y, cell.z), next.x, inside - vec3(0.0, 1.0, 0.0), blend.x, rate.x, seed);
    return mix(low, high, blend.y) + vec4(0.0, (high.w - low.w) * rate.y, 0.0, 0.0);
}

const NOISE_CELL = 4096;

fn exact_slope(cell: vec2i, offset: vec2i, period: vec2i, seed: u32) -> i32 {
    let bits = bitcast<i32>(hash_cell(vec3(select(cell, vec2(0), cell == period), 0), seed));
    let slope = ((vec2(bits) >> vec2(0u, 8u)) & vec2(255)) - 128;
    return (slope.x * offset.x + slope.y * offset.y) >> 7u;
}

// Gradient noise in fixed point, where NOISE_CELL is 1. It comes round to its start after `period` cells.
fn exact_noise(position: vec2i, period: vec2i, seed: u32) -> i32 {
    let cell = position >> vec2(12u);
    let inside = position & vec2(NOISE_CELL - 1);
    let blend = (((inside * inside) >> vec2(12u)) * (3 * NOISE_CELL - 2 * inside)) >> vec2(12u);
    let left = vec2(
        exact_slope(cell, inside, period, seed),
        exact_slope(cell + vec2(0, 1), inside - vec2(0, NOISE_CELL), period, seed),
    );
    let right = vec2(
        exact_slope(cell + vec2(1, 0), inside - vec2(NOISE_CELL, 0), period, seed),
        exact_slope(cell + 1, inside - NOISE_CELL, period, seed),
    );
    let rows = left + (((right - left) * blend.x) >> vec2(12u));
    return rows.x + (((rows.y - rows.x) * blend.y) >> 12u);
}

fn host_lookup(at: vec2i) -> vec4f {
    return textureLoad(lookups, at, 0);
}

fn lookup_texel(picture: vec4i, at: vec2i) -> vec4f {
    return host_lookup(picture.xy + max(min(at, picture.zw - 1), vec2(0)));
}

// Smooth, and repeating outside 0 to 1.
fn sample_picture(picture: vec4i, uv: vec2f) -> vec4f {
    let size = max(picture.zw, vec2(1));
    let position = fract(uv) * vec2f(size) - 0.5;
    let before = vec2i(floor(position));
    let low = select(before, size - 1, before < vec2(0));
    let high = select(before + 1, vec2(0), before + 1 >= size);
    let blend = position - floor(position);
    let top = mix(lookup_texel(picture, low), lookup_texel(picture, vec2(high.x, low.y)), blend.x);
    let bottom = mix(lookup_texel(picture, vec2(low.x, high.y)), lookup_texel(picture, high), blend.x);
    return select(vec4(1.0), mix(top, bottom, blend.y), picture.z > 0);
}

// The mip level of a picture whose texels best match a pixel that spans `footprint` of its width.
fn shrunk_picture(picture: vec4i, footprint: f32) -> vec4i {
    let smallest = whole_log2(f32(max(min(picture.z, picture.w), 1)));
    let level = min(whole_log2(max(footprint * f32(picture.z) * 1.4, 1.0)), smallest);
    let size = picture.zw >> vec2(level);
    let top = picture.w - (picture.w >> (max(level, 1u) - 1u));
    return select(picture, vec4(picture.xy + vec2(picture.z, top), size), level > 0u);
}

fn sample_ramp(ramp: Ramp, along: f32) -> vec4f {
    let position = saturate(along) * f32(ramp.z - 1);
    let before = i32(position);
    return mix(lookup_texel(ramp, vec2(before, 0)), lookup_texel(ramp, vec2(before + 1, 0)), position - f32(before));
}

// Without blending between a ramp's entries, of which there are 16 from one stop to the next. That is enough across a few pixels.
fn sample_ramp_coarsely(ramp: Ramp, along: f32) -> vec4f {
    return lookup_texel(ramp, vec2(i32(saturate(along) * f32(ramp.z - 1) + 0.5), 0));
}

// The one of a ramp's own colours that stands for this part of it.
fn sample_stop(ramp: Ramp, along: f32) -> vec4f {
    return lookup_texel(ramp, vec2(i32(saturate(along) * f32(ramp.z)), 1));
}

// Either of those, at the cost of the first alone.
fn sample_ramp_or_stop(ramp: Ramp, along: f32, is_stop: bool) -> vec4f {
    let position = saturate(along) * f32(ramp.z - i32(!is_stop));
    let before = vec2(i32(position), i32(is_stop));
    return mix(lookup_texel(ramp, before), lookup_texel(ramp, before + vec2(1, 0)), select(position - f32(before.x), 0.0, is_stop));
}

fn palette_size(palette: Palette) -> i32 {
    return palette.z;
}

fn palette_color(palette: Palette, index: i32) -> vec4f {
    return lookup_texel(palette, vec2(index, 0));
}

// From 0 to 255, in sRGB.
fn palette_bytes(palette: Palette, index: i32) -> vec3f {
    return lookup_texel(palette, vec2(index, 1)).rgb;
}

// A unit vector as a point of the unfolded octahedron, from 0 to 1.
fn octahedral_encode(normal: vec3f) -> vec2f {
    let flat = normal.xy / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    let behind = (1.0 - abs(flat.yx)) * select(vec2(-1.0), vec2(1.0), flat >= vec2(0.0));
    return select(flat, behind, normal.z < 0.0) * 0.5 + 0.5;
}

fn octahedral_decode(folded: vec2f) -> vec3f {
    let flat = folded * 2.0 - 1.0;
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    return normalize(vec3(flat - sign(flat) * max(-z, 0.0), z));
}
