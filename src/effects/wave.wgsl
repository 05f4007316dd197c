//! Sends a ripple through the art, or sways it from one side. It loops, and the canvas grows by the amplitude.

struct Params {
    /// How far the art moves to each side, in pixels. Unless set, a twentieth of the art's size. @optional @pixels @range 0 512 @slider 0 32
    amplitude: f32,
    /// From one crest to the next, in pixels. Unless set, two thirds of the art's size, or three times that size with an `anchor`. @optional @pixels @range 1 16384 @slider 4 256
    length: f32,
    /// The way that the wave travels, as `[x, y]` with y up. The art moves across that. Unless set, away from the anchor, or upwards. @optional
    direction: Direction,
    /// The side of the art that stands still. The movement grows from there. @choices none bottom top left right
    anchor: u32,
}

const BOTTOM = 1u;
const TOP = 2u;
const LEFT = 3u;

// From 0 at the anchor to 1 at the far side.
fn freedom(inside: vec2f) -> f32 {
    let share = (inside - 0.5) / max(art_size() - 1.0, vec2(1.0));
    let away = saturate(select(select(1.0 - share.x, share.x, params.anchor == LEFT), select(share.y, 1.0 - share.y, params.anchor == BOTTOM), params.anchor <= TOP));
    return select(away * (0.4 + 0.6 * away), 1.0, params.anchor == 0u);
}

/// @moves @reach amplitude
fn image(pixel: Pixel) -> vec4f {
    let heading = normalize(params.direction.xy * vec2(1.0, -1.0));
    let position = art_position(pixel.at);
    let inside = position - art_corner();
    // A whole number of waves fits a tile, so that tiles join.
    let span = dot(art_size(), abs(heading));
    let length = select(params.length, span / max(round(span / params.length), 1.0), is_tileset());
    let shift = params.amplitude * freedom(inside) * sin(2.0 * PI * (dot(inside, heading) / length - fract(pixel.time)));
    return sample_art(position - art_steps(vec2(-heading.y, heading.x) * shift));
}
