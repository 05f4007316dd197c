//! Blurs the art. The canvas grows by the radius.

struct Params {
    /// How far each pixel spreads, in pixels. @default 4 @range 0 512 @slider 0 32
    radius: f32,
}

/// @moves @reach radius
fn image(pixel: Pixel) -> vec4f {
    return blurred(pixel.at, params.radius);
}
