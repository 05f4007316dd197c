// What image effects see. A batch of frames shares each texture, but every coordinate here is local to one frame.

override SOURCE_IS_STRAIGHT: bool = false;
override PASS_COUNT: u32 = 0u;
// Whether any frame of the batch has `FRAME_HAS_HAZE`, so that others need not pay for it.
override HAS_HAZE: bool = false;
override IS_TILESET: bool = false;

var<private> frame: FrameInfo;

@group(0) @binding(2) var source_texture: texture_2d<f32>;
@group(0) @binding(3) var aux_texture: texture_2d<u32>;
@group(0) @binding(4) var pass_texture0: texture_2d<u32>;
@group(0) @binding(5) var pass_texture1: texture_2d<u32>;
@group(0) @binding(6) var pass_texture2: texture_2d<u32>;
@group(0) @binding(7) var pass_texture3: texture_2d<u32>;

fn frame_is(flag: i32) -> bool {
    return (frame.aux_origin_samples_flags.w & flag) != 0;
}

fn peak_alpha() -> f32 {
    return frame.time_peak_near_far.y;
}

// Of a rendered mesh's G-buffer, along each side of a pixel.
fn samples_per_side() -> i32 {
    return frame.aux_origin_samples_flags.z;
}

fn is_tileset() -> bool {
    return IS_TILESET;
}

// What a pattern spans: the canvas, or one cell of a tileset.
fn pattern_size() -> vec2i {
    return select(frame.canvas.xy, frame.target_and_cell_size.zw, is_tileset());
}

// Whether the input is pixel art, or a mesh rendered without antialiasing.
fn is_pixel_art() -> bool {
    return frame_is(FRAME_HAS_HARD_EDGES);
}

fn is_within(at: vec2i, size: vec2i) -> bool {
    return all(bitcast<vec2u>(at) < bitcast<vec2u>(size));
}

// A GPU's own conversion can be nearly half a level out, and then a colour does not come back exactly.
// This fit is within 0.02 of a level, and much cheaper than `pow` on a software adapter.
fn decode_source(x: vec3f) -> vec3f {
    let curve = 0.000929 + x * (0.032427 + x * (0.522076 + x * (0.658177 + x * (-0.294984 + x * 0.081375))));
    return select(curve, x / 12.92, x <= vec3(0.04045));
}

// The step's input in linear light with premultiplied alpha; clear beyond its edges.
fn source(at: vec2i) -> vec4f {
    let local = at - frame.canvas.zw;
    let inside = is_within(local, frame.source.zw);
    let texel = textureLoad(source_texture, frame.source.xy + select(vec2(0), local, inside), 0);
    return select(vec4(0.0), select(texel, premultiply(vec4(decode_source(texel.rgb), texel.a)), SOURCE_IS_STRAIGHT), inside);
}

// The source between pixels, from 0 to 1 over the canvas.
fn sample_source(uv: vec2f) -> vec4f {
    let position = uv * vec2f(frame.canvas.xy) - 0.5;
    let low = vec2i(floor(position));
    let blend = position - floor(position);
    let top = mix(source(low), source(low + vec2(1, 0)), blend.x);
    return mix(top, mix(source(low + vec2(0, 1)), source(low + 1), blend.x), blend.y);
}

// What the step's earlier passes wrote. `at` must lie inside what they drew.
fn pass0(at: vec2i) -> vec4u { return textureLoad(pass_texture0, frame.early_passes.xy + at, 0); }
fn pass1(at: vec2i) -> vec4u { return textureLoad(pass_texture1, frame.early_passes.zw + at, 0); }
fn pass2(at: vec2i) -> vec4u { return textureLoad(pass_texture2, frame.late_passes.xy + at, 0); }
fn pass3(at: vec2i) -> vec4u { return textureLoad(pass_texture3, frame.late_passes.zw + at, 0); }

fn aux_sample(sample: vec2i) -> vec4u {
    let local = sample - frame.aux_origin_samples_flags.xy * samples_per_side();
    let inside = is_within(local, frame.aux.zw);
    return select(vec4(0u), textureLoad(aux_texture, frame.aux.xy + select(vec2(0), local, inside), 0), inside);
}

// A geometry sample's words are:
//   x: its depth's bits, of which the lowest 7 are its share of ambient light (5 bits) and two flags
//   y: its plain normal (16 bits), its facing (6), its material's place in the order of drawing (8), and two flags
//   z: its normal after the normal map
const GEOMETRY_DEPTH = 0xffffff80u;
const GEOMETRY_HAS_LINES = 32u;
const GEOMETRY_CUT_OUT = 64u;
const GEOMETRY_PRESENT = 0x80000000u;
const GEOMETRY_OPAQUE = 0x40000000u;

fn geometry(sample: vec2i) -> Geometry {
    let bits = aux_sample(sample);
    let z = bitcast<f32>(bits.x & GEOMETRY_DEPTH);
    let fields = vec3f((vec3(bits.y) >> vec3(0u, 8u, 16u)) & vec3(255u, 255u, 63u)) / vec3(254.0, 254.0, 63.0);
    let depth = (frame.projection_zw.y - z * frame.projection_zw.w) / (frame.projection_zw.x - z * frame.projection_zw.z);
    return Geometry((bits.y & GEOMETRY_PRESENT) != 0u, depth, octahedral_decode(fields.xy), fields.z, (bits.x & GEOMETRY_HAS_LINES) != 0u, f32(bits.x & 31u) / 31.0);
}

fn pixel_width_at(depth: f32) -> f32 {
    return frame.pixel_width_resolution.x * (frame.projection_zw.w - frame.projection_zw.z * depth);
}

// A bell that falls to nothing just past `radius`.
fn blur_weight(offset: i32, radius: f32) -> f32 {
    let share = f32(offset) / (radius + 1.0);
    let base = max(1.0 - share * share, 0.0);
    return base * base * base;
}

// The first half of a separable blur of the source's alpha, for a step's first pass.
fn blur_alpha_across(at: vec2i, radius: f32) -> vec4u {
    var sum = vec2(0.0);
    for (var x = -i32(ceil(radius)); x <= i32(ceil(radius)); x++) {
        sum += vec2(source(at + vec2(x, 0)).a, 1.0) * blur_weight(x, radius);
    }
    return vec4(bitcast<u32>(sum.x / sum.y));
}

// The second half, from what that pass wrote.
fn blur_alpha_down(at: vec2i, radius: f32) -> f32 {
    var sum = vec2(0.0);
    for (var y = -i32(ceil(radius)); y <= i32(ceil(radius)); y++) {
        let inside = is_within(at + vec2(0, y), frame.canvas.xy);
        let across = bitcast<f32>(pass0(select(vec2(0), at + vec2(0, y), inside)).x);
        sum += vec2(select(0.0, across, inside), 1.0) * blur_weight(y, radius);
    }
    return sum.x / sum.y;
}
