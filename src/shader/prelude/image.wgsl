
// What image effects see. Frames share a page, but every coordinate here is local to one frame.

// Where one frame lies on each page, and what is known of it.
struct Tile {
    drawn: vec4i,
    source: vec4i,
    // The canvas's size, and where the source starts on it.
    canvas: vec4i,
    // The normal map of a picture, or the geometry of a rendered mesh.
    side: vec4i,
    // Where the side starts on the canvas, its samples for each pixel's side, and flags.
    side_layout: vec4i,
    early_work: vec4i,
    late_work: vec4i,
    // The time, the greatest alpha, and the nearest and farthest depth of the model.
    facts: vec4f,
    // The projection's terms for z and w, and a pixel's width where w is 1.
    lens: vec4f,
    pixel_width: f32,
}

const HARD_ALPHA = 1;
const TILING = 2;
const ALPHA_IS_COVER = 4;

override SOURCE_IS_STRAIGHT: bool = false;
override WORK_PASSES: u32 = 0u;

var<private> tile: Tile;

@group(0) @binding(2) var source_page: texture_2d<f32>;
@group(0) @binding(3) var side_page: texture_2d<u32>;
@group(0) @binding(4) var work_page0: texture_2d<u32>;
@group(0) @binding(5) var work_page1: texture_2d<u32>;
@group(0) @binding(6) var work_page2: texture_2d<u32>;
@group(0) @binding(7) var work_page3: texture_2d<u32>;

// Whether the input is pixel art, or a mesh rendered without antialiasing.
fn is_pixel_art() -> bool {
    return (tile.side_layout.w & HARD_ALPHA) != 0;
}

fn is_within(at: vec2i, size: vec2i) -> bool {
    return all(bitcast<vec2u>(at) < bitcast<vec2u>(size));
}

// A GPU's own conversion can be nearly half a level out, and then a colour does not come back exactly.
// This fit is within 0.02 of a level, and much cheaper than `pow` on a software adapter.
fn from_srgb(x: vec3f) -> vec3f {
    let curve = 0.000929 + x * (0.032427 + x * (0.522076 + x * (0.658177 + x * (-0.294984 + x * 0.081375))));
    return select(curve, x / 12.92, x <= vec3(0.04045));
}

// The step's input in linear light with premultiplied alpha; clear beyond its edges.
fn source(at: vec2i) -> vec4f {
    let local = at - tile.canvas.zw;
    let inside = is_within(local, tile.source.zw);
    let texel = textureLoad(source_page, tile.source.xy + select(vec2(0), local, inside), 0);
    return select(vec4(0.0), select(texel, premultiply(vec4(from_srgb(texel.rgb), texel.a)), SOURCE_IS_STRAIGHT), inside);
}

// The source between pixels, from 0 to 1 over the canvas.
fn sample_source(uv: vec2f) -> vec4f {
    let position = uv * vec2f(tile.canvas.xy) - 0.5;
    let low = vec2i(floor(position));
    let blend = position - floor(position);
    let top = mix(source(low), source(low + vec2(1, 0)), blend.x);
    return mix(top, mix(source(low + vec2(0, 1)), source(low + 1), blend.x), blend.y);
}

// What the step's earlier passes wrote. `at` must lie inside what they drew.
fn work0(at: vec2i) -> vec4u { return textureLoad(work_page0, tile.early_work.xy + at, 0); }
fn work1(at: vec2i) -> vec4u { return textureLoad(work_page1, tile.early_work.zw + at, 0); }
fn work2(at: vec2i) -> vec4u { return textureLoad(work_page2, tile.late_work.xy + at, 0); }
fn work3(at: vec2i) -> vec4u { return textureLoad(work_page3, tile.late_work.zw + at, 0); }

fn side_sample(sample: vec2i) -> vec4u {
    let local = sample - tile.side_layout.xy * tile.side_layout.z;
    let inside = is_within(local, tile.side.zw);
    return select(vec4(0u), textureLoad(side_page, tile.side.xy + select(vec2(0), local, inside), 0), inside);
}

// A geometry sample is: depth; flags, draw order, facing and the plain normal; the mapped normal.
const GEOMETRY_PRESENT = 0x80000000u;
const GEOMETRY_OPAQUE = 0x40000000u;

fn geometry(sample: vec2i) -> Geometry {
    let bits = side_sample(sample);
    let z = bitcast<f32>(bits.x);
    let fields = vec3f((vec3(bits.y) >> vec3(0u, 8u, 16u)) & vec3(255u, 255u, 63u)) / vec3(254.0, 254.0, 63.0);
    let depth = (tile.lens.y - z * tile.lens.w) / (tile.lens.x - z * tile.lens.z);
    return Geometry((bits.y & GEOMETRY_PRESENT) != 0u, depth, unfold_normal(fields.xy), fields.z);
}

fn pixel_width_at(depth: f32) -> f32 {
    return tile.pixel_width * (tile.lens.w - tile.lens.z * depth);
}
