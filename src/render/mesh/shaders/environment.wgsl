// A sky from a panorama, which `environment.rs` has blurred into levels.

// `ENVIRONMENT_SLOT` in bindings.rs.
fn environment_texel(at: vec2i) -> vec4f {
    return bitcast<vec4f>(textureLoad(pass_texture3, at, 0));
}

fn environment_level(direction: vec3f, level: i32) -> vec3f {
    let folded = octahedral_encode((scene.to_environment * vec4(direction, 0.0)).xyz);
    let position = clamp(folded * f32(ENVIRONMENT_SIDE) - 0.5, vec2(0.0), vec2(f32(ENVIRONMENT_SIDE) - 1.001));
    let corner = vec2i(position) + vec2(0, level * ENVIRONMENT_SIDE);
    let blend = fract(position);
    let top = mix(environment_texel(corner), environment_texel(corner + vec2(1, 0)), blend.x);
    let bottom = mix(environment_texel(corner + vec2(0, 1)), environment_texel(corner + 1), blend.x);
    return mix(top, bottom, blend.y).rgb;
}

fn radiance(direction: vec3f, roughness: f32) -> vec3f {
    let level = min(roughness * f32(ENVIRONMENT_LEVELS - 1), f32(ENVIRONMENT_LEVELS) - 1.001);
    return mix(environment_level(direction, i32(level)), environment_level(direction, i32(level) + 1), fract(level));
}

fn irradiance(normal: vec3f) -> vec3f {
    return environment_level(normal, ENVIRONMENT_LEVELS);
}
