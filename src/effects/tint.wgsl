//! Multiplies colour, in linear light, and alpha.

struct Params {
    /// What to multiply by. @default white
    color: Color,
}

fn image(pixel: Pixel) -> vec4f {
    return pixel.color * premultiply(params.color);
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.color *= params.color.rgb;
    point.emission *= params.color.rgb;
    point.alpha *= params.color.a;
    return point;
}
