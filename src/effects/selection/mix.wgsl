//! Limits an image step to its selection.

// A *mask* has a pixel's weight by colour in red, as a share of its blue, which is the art's alpha. So a mask can be
// resized and moved as a picture is. Green is the weight by place.

struct Params {
    /// `blend` mixes a step's result with its input. For a step that draws around a shape, `cut` gives the selected
    /// part, and `surround` puts the step's result back over the rest. @choices blend cut surround
    part: u32,
    /// The weight by colour where there is no art.
    colorless: f32,
    /// The weight by place beside a rendered model.
    placeless: f32,
}

const BLEND = 0u;
const CUT = 1u;

fn weight(at: vec2i) -> f32 {
    let moved = fxbake_plane_at(PLANE_MOVED_MASK, at);
    let nearest = fxbake_plane_at(PLANE_MASK, clamp(at, vec2(frame.growth), frame.canvas - frame.growth - 1));
    let placed = select(nearest, moved, moved.a > 0.0);
    let by_place = select(params.placeless, placed.g / max(placed.a, 1e-9), placed.a > 0.0);
    return saturate(select(params.colorless, moved.r / max(moved.b, 1e-9), moved.b > 0.0)) * saturate(by_place);
}

fn image(pixel: Pixel) -> vec4f {
    let before = fxbake_plane_at(PLANE_BEFORE_STEP, pixel.at);
    let weight = weight(pixel.at);
    if params.part == BLEND {
        return before * (1.0 - weight) + pixel.color * weight;
    } else if params.part == CUT {
        return before * weight;
    }
    let added = saturate((pixel.color.a - before.a * weight) / max(1.0 - before.a * weight, 1e-6));
    return pixel.color + before * ((1.0 - weight) * (1.0 - added));
}
