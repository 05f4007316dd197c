//! Adds light to a rendered mesh where its surface turns away from the camera.

struct Params {
    /// The light's colour. @default #bfe3ff
    color: Color,
    /// Higher keeps the light nearer to the silhouette. @default 3 @range 0.01 100 @slider 0.5 10
    power: f32,
    /// The light's brightness; above 1 it feeds bloom. @default 1 @range 0 100 @slider 0 8
    intensity: f32,
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.emission += premultiply(params.color).rgb * params.intensity * raise(border(point), params.power);
    return point;
}
