// The built-in studio: a bright sky over a floor that darkens towards the horizon, a soft box to the left and a
// smaller one to the right. Roughness blurs all of it.
fn radiance(direction: vec3f, roughness: f32) -> vec3f {
    let blur = 0.04 + roughness;
    let floor = mix(0.16 - 0.6 * direction.y, 0.5, roughness);
    let sky = mix(1.1 + 0.8 * direction.y, 2.1, roughness);
    let aims = vec2(dot(direction, vec3(-0.74, 0.42, 0.52)), dot(direction, vec3(0.9, 0.3, 0.32)));
    let boxes = smoothstep(vec2(0.9, 0.95) - 0.6 * blur, vec2(0.9, 0.95) + 0.1 * blur, aims);
    return vec3(mix(floor, sky, smoothstep(-blur, blur, direction.y + 0.1)) + dot(boxes, vec2(3.0, 2.5)) * (1.0 - roughness) * (1.0 - roughness));
}

fn irradiance(normal: vec3f) -> vec3f {
    return vec3(0.8 + 0.2 * normal.y);
}
