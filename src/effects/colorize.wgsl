//! Maps brightness to a ramp of colours, which turns the art to ice, stone or gold. Alpha does not change.

struct Params {
    /// What black becomes, through to what white becomes. A colour's alpha weakens the effect. @default #16275c #3f8fd6 #a8e6ff #ffffff
    colors: Ramp,
    /// How far, from not at all to wholly. @default 1 @range 0 1
    amount: f32,
}

fn colorized(color: vec3f) -> vec3f {
    let mapped = sample_ramp(params.colors, to_srgb(vec3(luminance(color))).x);
    return mix(color, mapped.rgb, params.amount * mapped.a);
}

fn image(pixel: Pixel) -> vec4f {
    return premultiply(vec4(colorized(unpremultiply(pixel.color).rgb), pixel.color.a));
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.color = colorized(point.color);
    return point;
}
