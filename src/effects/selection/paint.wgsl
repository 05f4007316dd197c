//! Makes a model give off the colours of a mask, as `mix.wgsl` reads it.

struct Params {
    weight: f32,
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.emission = vec3(params.weight, 1.0, 1.0);
    return point;
}
