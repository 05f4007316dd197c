//! Each pixel's distance to the edge of the shape, as a runtime map's green holds it.

struct Params {
    /// How far an outline reaches outside the shape.
    stroke: f32,
    /// How far a glow reaches beyond that.
    halo: f32,
    /// The greatest distance that is stored, at resolution 1.
    range: f32,
    /// @choices round square diamond cross
    shape: u32,
    /// @optional
    antialias: Toggle,
    /// @optional
    threshold: f32,
}

fn is_smooth() -> bool {
    return select(!is_pixel_art(), params.antialias == 1u, params.antialias <= 1u);
}

/// @pass
fn covered(pixel: Pixel) -> vec4f {
    return shape_at(pixel.at, params.threshold, is_smooth());
}

/// @reach stroke + halo
fn image(pixel: Pixel) -> vec4f {
    // The three texels are for lengths that were kept from shrinking below one texel, and for antialiasing.
    let range = params.range * frame.resolution + 3.0;
    var gaps = covered_distance(pixel.at, vec2(-1.0, range), params.shape);
    let is_inside = gaps.x <= -1.0;
    if !is_smooth() && params.shape == BRUSH_ROUND {
        // One less than the width of the first crisp stroke that holds the pixel.
        gaps = floor(sqrt((gaps + 1.0) * (gaps + 1.0) + 0.75) - 0.5);
    }
    let distance = select(gaps.x + 0.5, -0.5 - gaps.y, is_inside);
    let byte = clamp(round(128.0 + 127.0 * distance / range), 0.0, 254.0);
    let is_far = distance > params.stroke + params.halo + 1.0;
    return vec4(from_srgb(vec3(select(byte, 255.0, is_far) / 255.0)), 1.0);
}
