// A mesh in UV space. `uv_bake.rs` adds `struct Targets` and `fn to_targets`.

struct UvVertex {
    @builtin(position) texel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) new_tangent: vec4f,
}

struct Maps {
    mask: vec4u,
    color: vec4f,
    normal: vec4u,
    orm: vec4u,
    emissive: vec4f,
}

@vertex
fn vs_uv_space(in: Vertex, @location(6) uv: vec2f, @location(7) new_tangent: vec4f) -> UvVertex {
    let texel = vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);
    return UvVertex(texel, in.position, in.normal, in.tangent, in.uvs, in.color, new_tangent);
}

// Adding just over a half makes ties round up on every adapter.
fn as_bytes(values: vec3f) -> vec4u {
    return vec4(vec3u(saturate(values) * 255.0 + 0.502), 255u);
}

// Solves frame * result = normal, since an interpolated frame is not orthogonal.
fn in_tangent_space(normal: vec3f, frame: mat3x3f) -> vec3f {
    let adjugate = mat3x3(cross(frame[1], frame[2]), cross(frame[2], frame[0]), cross(frame[0], frame[1]));
    return unit(normal * adjugate * sign(dot(adjugate[2], frame[2])), vec3(0.0, 0.0, 1.0));
}

@fragment
fn bake(in: UvVertex) -> Targets {
    let color = base_color(in.uvs, in.color);
    let point = apply_steps(read_surface(Vertex(in.position, in.position, in.normal, in.tangent, in.uvs, in.color), color));
    let opacity = saturate(point.alpha) * f32(!point.gone);
    let alpha = opacity * select(1.0, color.a, material_is(MATERIAL_MASKED));
    let normal = in_tangent_space(point.normal, tangent_frame(in.normal, in.new_tangent));
    let emission = point.emission / select(1.0, material.emissive_strength, material.emissive_strength > 0.0);
    return to_targets(Maps(
        vec4(as_bytes(vec3(select(point.mask, 1.0, point.gone))).x | (u32(opacity * 254.0 + 1.5) << 8u)),
        saturate(vec4(point.color, alpha)),
        as_bytes(normal * 0.5 + 0.5),
        as_bytes(vec3(point.occlusion, point.roughness, point.metallic)),
        vec4(saturate(emission), 1.0),
    ));
}
