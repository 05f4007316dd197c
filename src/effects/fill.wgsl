//! Mixes colour towards one colour and keeps alpha: a hit flash, or a silhouette.

struct Params {
    /// What the art turns into. Its alpha weakens the effect. @default white
    color: Color,
    /// How far, from not at all to wholly. @default 1 @range 0 1
    amount: f32,
}

fn image(pixel: Pixel) -> vec4f {
    return vec4(mix(pixel.color.rgb, params.color.rgb * pixel.color.a, params.amount * params.color.a), pixel.color.a);
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.color = mix(point.color, params.color.rgb, params.amount * params.color.a);
    return point;
}
