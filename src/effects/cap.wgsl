//! Gives a cap of snow its surface. It hides what earlier steps have painted there, as painted snow does.

struct Params {
    color: Color,
    /// @default 0.85
    roughness: f32,
    materials: Materials,
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.color = params.color.rgb;
    point.metallic = 0.0;
    point.roughness = params.roughness;
    point.emission = vec3(0.0);
    point.mask = 1.0;
    return point;
}
