//! Shades a frame towards its corners. Alpha does not change.

struct Params {
    /// How much of `color` the corners take. @default 0.8 @range 0 1
    intensity: f32,
    /// The share of the way from the corners to the centre over which it fades. @default 0.75 @range 0 1
    smoothness: f32,
    /// The colour of the shade. @default black
    color: Color,
}

fn image(pixel: Pixel) -> vec4f {
    let outwards = length(pixel.uv - 0.5) * sqrt(2.0);
    // The fade is whole at the middle of each side when it is hard, and at the corners when it is soft.
    let end = mix(sqrt(0.5), 1.0, params.smoothness);
    let shade = smoothstep(end * (1.0 - params.smoothness) - 1e-4, end, outwards);
    let color = mix(pixel.color.rgb, params.color.rgb * pixel.color.a, shade * params.intensity * params.color.a);
    return vec4(color, pixel.color.a);
}
