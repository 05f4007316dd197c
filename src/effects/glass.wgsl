//! Turns a rendered mesh to glass: clear where it faces the camera and dense at its borders, with both sides blended in depth order.

struct Params {
    /// Multiplies the material's colour and alpha. @default #bfe6ff
    color: Color,
    /// Alpha where the surface faces the camera. Below 0, more of the middle is clear. @default 0.25 @range -1 1
    opacity: f32,
    /// How many of the nearest surfaces show. 1 hides a character's insides. Unless set, all. @optional @range 1 64 @slider 1 8
    layers: u32,
}

fn surface(before: Surface) -> Surface {
    var point = before;
    point.color *= params.color.rgb;
    point.alpha *= params.color.a * saturate(border(point) * (1.0 - params.opacity) + params.opacity);
    point.metallic = 0.0;
    point.specular = 0.0;
    point.culled = false;
    return point;
}
