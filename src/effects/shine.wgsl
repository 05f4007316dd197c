//! Sweeps a band of light across the art. Alpha does not change.

struct Params {
    /// How far it has come. Nothing shows at 0 and 1. Unless set, it runs from 0 to 1 over time, and is 0.5 elsewhere. @optional @range 0 1
    position: f32,
    /// The band's width, in pixels. Unless set, a quarter of the way that it travels. @optional @pixels @range 0 16384 @slider 0 64
    width: f32,
    /// The way that it travels, in degrees clockwise from the right. @default 30 @range -3600 3600 @slider -180 180
    angle: f32,
    /// The light's colour. Its alpha is the band's strength. @default #ffffffcc
    color: Color,
}

fn image(pixel: Pixel) -> vec4f {
    let heading = vec2(cos(radians(params.angle)), sin(radians(params.angle)));
    let size = vec2f(pattern_size());
    let way = dot(size, abs(heading));
    let width = select(params.width, way / 4.0, params.width < 0.0);
    let along = dot((fract((vec2f(pixel.at) + 0.5) / size) - 0.5) * size, heading);
    let away = abs(along - (params.position - 0.5) * (way + width)) / max(width / 2.0, 1e-6);
    let band = select(1.0 - smoothstep(0.2, 1.0, away), f32(away < 0.7499), is_pixel_art());
    return vec4(mix(pixel.color.rgb, params.color.rgb * pixel.color.a, band * params.color.a), pixel.color.a);
}
