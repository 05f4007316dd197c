// What image effects see. A *plane* is one picture on its way through a recipe, with up to four words for each pixel.
//
// The executor sets `frame` and `here`, and provides these two:
//   fn host_load(plane: i32, at: vec2i) -> vec4u
//     A plane's words at a pixel of the step's canvas. They are zeros outside the plane.
//   fn host_derive(operation: i32, plane: i32, arguments: vec4f) -> Derived
//     A plane that is made from another plane before this pass runs. The arguments must be the same for every pixel.

var<private> frame: FrameInfo;
// The pixel that is being drawn.
var<private> here: vec2i;

fn frame_is(flag: u32) -> bool {
    return (frame.flags & flag) != 0u;
}

fn style_is(flag: u32) -> bool {
    return (frame.style & flag) != 0u;
}

// The greatest alpha of the step's input.
fn peak_alpha() -> f32 {
    return frame.peak_alpha;
}

fn is_tileset() -> bool {
    return style_is(STYLE_IS_TILESET);
}

// What a pattern spans: the canvas, or one cell of a tileset.
fn pattern_size() -> vec2i {
    return select(frame.canvas, frame.cell, is_tileset());
}

// Whether the input is pixel art, or a mesh rendered without antialiasing.
fn is_pixel_art() -> bool {
    return style_is(STYLE_HAS_HARD_EDGES);
}

// A light's strength from 0 to 1. On pixel art it comes in three steps, so that it adds few colours.
fn stepped_light(strength: f32) -> f32 {
    let level = min(floor(sqrt(saturate(strength)) * 3.5 + 0.3), 3.0) / 3.0;
    return select(strength, level * (0.25 + 0.6 * level), has_few_colors());
}

// Pixel art of several colours, or a model that was rendered without antialiasing.
fn has_few_colors() -> bool {
    return style_is(STYLE_HAS_PALETTE) || (is_pixel_art() && style_is(STYLE_ALPHA_IS_COVERAGE));
}

fn is_within(at: vec2i, size: vec2i) -> bool {
    return all(bitcast<vec2u>(at) < bitcast<vec2u>(size));
}

// The prefix keeps a shader's own names from hiding the functions through which its passes are read.
fn fxbake_plane_at(plane: i32, at: vec2i) -> vec4f {
    return bitcast<vec4f>(host_load(plane, at));
}

// A blend of the 2 x 2 pixels from `low` on.
fn fxbake_plane_between(plane: i32, low: vec2i, blend: vec2f) -> vec4f {
    let top = mix(fxbake_plane_at(plane, low), fxbake_plane_at(plane, low + vec2(1, 0)), blend.x);
    let bottom = mix(fxbake_plane_at(plane, low + vec2(0, 1)), fxbake_plane_at(plane, low + 1), blend.x);
    return mix(top, bottom, blend.y);
}

// The step's input in linear light with premultiplied alpha; clear beyond its edges.
fn source(at: vec2i) -> vec4f {
    return fxbake_plane_at(PLANE_SOURCE, at);
}

// The input before any step.
fn original(at: vec2i) -> vec4f {
    return fxbake_plane_at(PLANE_ORIGINAL, at);
}

// The source between pixels, from 0 to 1 over the canvas.
fn sample_source(uv: vec2f) -> vec4f {
    let position = uv * vec2f(frame.canvas) - 0.5;
    return fxbake_plane_between(PLANE_SOURCE, vec2i(floor(position)), position - floor(position));
}

// What a pass or `fn image` is given. In a shrunk pass its colour is the mean of the pixels that it stands for.
fn enter() -> Pixel {
    var sum = vec4(0.0);
    for (var y = 0; y < frame.shrink; y++) {
        for (var x = 0; x < frame.shrink; x++) {
            sum += source(here * frame.shrink + vec2(x, y));
        }
    }
    return enter_with(sum / f32(frame.shrink * frame.shrink));
}

// The same for a step that is fused to the step before it.
fn enter_with(color: vec4f) -> Pixel {
    return pixel_with_own_pivot(here, frame.size, (vec2f(here) + 0.5) / vec2f(frame.size), color, frame.time);
}

fn pixel_with_own_pivot(at: vec2i, size: vec2i, uv: vec2f, color: vec4f, time: f32) -> Pixel {
    return Pixel(at, size, uv, color, time, frame.pivot / f32(frame.shrink));
}

// What a step hands on.
fn leave(color: vec4f) -> vec4f {
    return clamp(color, vec4(0.0), vec4(vec3(60000.0), 1.0));
}
