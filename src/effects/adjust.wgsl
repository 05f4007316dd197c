//! Turns hue and changes saturation, brightness and contrast, for team colours and greyed icons. At its defaults nothing changes.

struct Params {
    /// Degrees around the colour wheel: 120 turns red to green. @default 0 @range -3600 3600 @slider -180 180
    hue: f32,
    /// 0 is the grey of the same luminance. @default 1 @range 0 100 @slider 0 2
    saturation: f32,
    /// Multiplies the sRGB values, as in CSS. @default 1 @range 0 100 @slider 0 2
    brightness: f32,
    /// Spreads the sRGB values around mid grey, as in CSS. @default 1 @range 0 100 @slider 0 2
    contrast: f32,
}

// HSV's hue, which keeps a colour's highest and lowest channel.
fn turned(color: vec3f) -> vec3f {
    let high = max(color.r, max(color.g, color.b));
    let chroma = high - min(color.r, min(color.g, color.b));
    let wheel = fract(vec3(5.0, 3.0, 1.0) / 6.0 + (hue_of(color) + params.hue / 360.0)) * 6.0;
    return high - chroma * saturate(min(wheel, 4.0 - wheel));
}

fn adjusted(color: vec3f) -> vec3f {
    let hued = from_srgb(turned(to_srgb(color)));
    let saturated = to_srgb(max(mix(vec3(luminance(hued)), hued, params.saturation), vec3(0.0)));
    return from_srgb(max((saturated * params.brightness - 0.5) * params.contrast + 0.5, vec3(0.0)));
}

fn image(pixel: Pixel) -> vec4f {
    return premultiply(vec4(adjusted(unpremultiply(pixel.color).rgb), pixel.color.a));
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.color = adjusted(point.color);
    return point;
}
