//! Covers the whole canvas with one level of light. A black step and then a white one with a selection leave that selection's weight.

struct Params {
    level: f32,
}

fn image(pixel: Pixel) -> vec4f {
    return vec4(vec3(params.level), 1.0);
}
