//! Lights a rendered mesh in a few flat bands.

struct Params {
    /// The number of bands, the shadow included. @default 3 @range 1 16 @slider 2 8
    bands: u32,
    /// Multiplies the colour in the darkest band. @default #9690be
    shadow_color: Color,
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.bands = f32(params.bands);
    point.shadow_color = mix(vec3(1.0), params.shadow_color.rgb, params.shadow_color.a);
    return point;
}
