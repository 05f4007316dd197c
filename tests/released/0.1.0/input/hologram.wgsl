//! Turns a sprite into a flickering hologram.

struct Params {
    /// The colour of the light. @default #4fd8ff
    color: Color,
    /// Scan lines from top to bottom. @default 40 @range 1 1000 @slider 8 120
    lines: f32,
    /// How far a line may slip sideways, in pixels. @default 3 @range 0 64 @slider 0 12
    slip: f32,
}

/// @reach slip
fn image(pixel: Pixel) -> vec4f {
    // Over one flipbook the lines scroll by exactly two, so it loops.
    let line = pixel.uv.y * params.lines + 2.0 * pixel.time;
    let luck = random(vec3(i32(line), i32(pixel.time * 8.0), 0), 0u);
    let slip = select(0.0, params.slip, luck > 0.93);
    let art = source(pixel.at + vec2(i32(slip), 0));

    let brightness = 0.3 * art.a + 1.6 * luminance(art.rgb);
    let strength = params.color.a * (0.65 + 0.35 * cos(2.0 * PI * line));
    return vec4(params.color.rgb * brightness, art.a * 0.85) * strength;
}
