//! Starts a model's runtime map: no dissolve in red, no snow in green, and a weight in blue.

struct Params {
    level: f32,
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.occlusion = 1.0;
    point.roughness = 1.0;
    point.metallic = params.level;
    return point;
}
