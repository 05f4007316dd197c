//! Wears a model's edges pale, and grows moss in its low and sheltered parts.

struct Params {
    /// The moss's colour. @default #55782b
    moss: Color,
    /// How far it spreads. @default 0.5 @range 0 1
    amount: f32,
    /// How much the edges are worn. @default 0.5 @range 0 1
    wear: f32,
}

fn surface(before: Surface) -> Surface {
    var point = before;
    let patches = fractal_noise(model_space(point.rest) * 14.0, 0u);
    let worn = smoothstep(0.3, 0.8, point.curvature + 0.5 * patches);
    point.color = mix(point.color, 2.0 * point.color + 0.1, params.wear * worn);
    let damp = (1.0 - point.ambient_occlusion) + 0.5 * (1.0 - point.height);
    point.mask = smoothstep(0.0, 0.1, damp + 0.4 * patches + params.amount - 1.1);
    point.color = mix(point.color, params.moss.rgb * (1.0 + 0.6 * patches), point.mask);
    point.roughness = mix(point.roughness, 1.0, point.mask);
    return point;
}
