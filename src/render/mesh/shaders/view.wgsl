// A mesh through a camera: its colour, its G-buffer, and the shader's half of depth peeling.

override PEELS: bool = false;
override MAY_DISCARD: bool = true;
override MAY_TRANSMIT: bool = false;
override HAS_SHADOWS: bool = false;
// `Shading` in rasterizer.rs: lit, albedo or emission.
override SHADING: u32 = 0u;

struct CameraVertex {
    @builtin(position) @invariant sample: vec4f,
    @location(0) position: vec3f,
    @location(1) rest: vec3f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
    @location(5) color: vec4f,
}

struct FragmentOutput {
    @location(0) color: vec4f,
    @location(1) geometry: vec4u,
}

@vertex
fn vs_camera(in: Vertex) -> CameraVertex {
    return CameraVertex(scene.to_clip * vec4(in.position, 1.0), in.position, in.rest, in.normal, in.tangent, in.uvs, in.color);
}

fn vertex_of(in: CameraVertex) -> Vertex {
    return Vertex(in.position, in.rest, in.normal, in.tangent, in.uvs, in.color);
}

// The surface after its effects, for a viewer in the direction `view`.
fn seen_surface(in: Vertex, is_front: bool, view: vec3f) -> Surface {
    let color = base_color(in.uvs, in.color);
    var point = read_surface(in, color);
    point.view = view;
    point.normal *= select(-1.0, 1.0, is_front);
    point.smooth_normal *= select(-1.0, 1.0, is_front);
    point.culled = !is_front && !material_is(MATERIAL_DOUBLE_SIDED);
    point.gone = material_is(MATERIAL_MASKED) && color.a < material.cutoff;
    if MAY_TRANSMIT {
        point = with_transmission(point, in.uvs);
    }
    return apply_steps(point);
}

// `geometry` in shader/prelude/image.wgsl has the layout, and unpacks it. Normals are octahedral, with an even number
// of steps so that 0 is exact.
fn pack_gbuffer(point: Surface, depth: f32, ambient: f32, is_opaque: bool) -> vec4u {
    let marks = u32(saturate(ambient) * 31.0 + 0.5) | select(0u, GEOMETRY_HAS_LINES, point.has_lines) | select(0u, GEOMETRY_CUT_OUT, material_is(MATERIAL_MASKED));
    let vertex_normal = vec2u(octahedral_encode(in_view_space(point.smooth_normal)) * 254.0 + 0.5);
    let n_dot_v = u32(saturate(abs(dot(point.smooth_normal, point.view))) * 63.0 + 0.5);
    let flags = GEOMETRY_PRESENT | select(0u, GEOMETRY_OPAQUE, is_opaque) | (material.order << 22u);
    let shading_normal = vec2u(octahedral_encode(in_view_space(point.normal)) * 65534.0 + 0.5);
    return vec4((bitcast<u32>(depth) & GEOMETRY_DEPTH) | marks, flags | (n_dot_v << 16u) | (vertex_normal.y << 8u) | vertex_normal.x, (shading_normal.y << 16u) | shading_normal.x, 0u);
}

// Before the first layer the auxiliary texture is a single texel.
fn is_behind_last_layer(sample: vec4f) -> bool {
    let is_first = textureDimensions(aux_texture).x == 1u;
    let last = textureLoad(aux_texture, select(vec2i(sample.xy), vec2(0), is_first), 0);
    // Depths are not negative, so their bits sort as they do.
    let depths = vec2(bitcast<u32>(sample.z), last.x) & vec2(GEOMETRY_DEPTH);
    let is_open = (last.y & (GEOMETRY_PRESENT | GEOMETRY_OPAQUE)) == GEOMETRY_PRESENT;
    let is_behind = depths.x > depths.y || (depths.x == depths.y && material.order < ((last.y >> 22u) & 255u));
    return is_first || (is_open && is_behind);
}

@fragment
fn fs_camera(in: CameraVertex, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    let point = seen_surface(vertex_of(in), is_front, normalize(scene.eye.xyz - in.position * scene.eye.w));
    var light = vec4(select(point.color, point.emission, SHADING == 2u), 0.0);
    if SHADING == 0u {
        var sunlight = 1.0;
        if HAS_SHADOWS {
            sunlight = sunlight_at(point);
        }
        light = shade(point, vertex_of(in), sunlight);
    }
    let alpha = saturate(point.alpha);
    if MAY_DISCARD && (point.gone || point.culled || alpha < 0.001) {
        discard;
    }
    // Within what a half float holds.
    var seen = vec4(clamp(light.rgb, vec3(0.0), vec3(60000.0)) * alpha, alpha);
    if PEELS {
        if !is_behind_last_layer(in.sample) {
            discard;
        }
        let in_front = textureLoad(source_texture, vec2i(in.sample.xy), 0);
        seen = in_front + seen * (1.0 - in_front.a);
    }
    return FragmentOutput(seen, pack_gbuffer(point, in.sample.z, light.w * step(0.9, alpha), seen.a > 0.999));
}
