// The sun's depth map, and the shadows that it gives on the model and on the ground.

@group(0) @binding(10) var shadow_texture: texture_2d<f32>;

@vertex
fn vs_shadow_map(in: Vertex) -> CameraVertex {
    let place = (scene.to_sun * vec4(in.position, 1.0)).xyz;
    let share = place.xy / vec2f(scene.shadow_map_rect.zw);
    return CameraVertex(vec4(share.x * 2.0 - 1.0, 1.0 - share.y * 2.0, place.z, 1.0), in.position, in.rest, in.normal, in.tangent, in.uvs, in.color);
}

// Culled faces, holes, and what is mostly clear when seen head-on, cast no shadow.
@fragment
fn fs_shadow_alpha_test(in: CameraVertex, @builtin(front_facing) is_front: bool) {
    let point = seen_surface(vertex_of(in), is_front, unit(in.normal, vec3(0.0, 1.0, 0.0)) * select(-1.0, 1.0, is_front));
    if point.gone || point.culled || point.alpha < 0.5 {
        discard;
    }
}

// The map has an empty border, so whatever lies beyond it reads 1.
fn sun_depth(texel: vec2i) -> f32 {
    return textureLoad(shadow_texture, scene.shadow_map_rect.xy + clamp(texel, vec2(0), scene.shadow_map_rect.zw - 1), 0).r;
}

// Percentage-closer filtering. The point is lifted off its surface, and further where the sun grazes it, so that it
// does not shadow itself.
fn sunlight_at(point: Surface) -> f32 {
    let grazing = 1.0 - saturate(dot(in_view_space(point.smooth_normal), scene.sun_direction.xyz));
    let lifted = point.position + point.smooth_normal * scene.sun_texel.x * (1.5 + 2.5 * grazing * grazing);
    let place = (scene.to_sun * vec4(lifted, 1.0)).xyz - vec3(0.5, 0.5, scene.sun_texel.y);
    let corner = vec2i(floor(place.xy));
    let depths = vec4(sun_depth(corner), sun_depth(corner + vec2(1, 0)), sun_depth(corner + vec2(0, 1)), sun_depth(corner + 1));
    let lit = step(vec4(place.z), depths);
    let rows = mix(lit.xz, lit.yw, fract(place.x));
    return mix(rows.x, rows.y, fract(place.y));
}

// Of `taps` points on a disc of the ground: the share in shadow, and the mean distance to what casts it.
fn shadow_on_disc(center: vec3f, radius: f32, taps: i32) -> vec2f {
    var heading = vec2(radius, 0.0);
    var sums = vec2(0.0);
    for (var tap = 0; tap < taps; tap++) {
        let offset = heading * sqrt((f32(tap) + 0.5) / f32(taps));
        let place = (scene.to_sun * vec4(center + vec3(offset.x, 0.0, offset.y), 1.0)).xyz;
        let depth = sun_depth(vec2i(floor(place.xy)));
        sums += select(vec2(0.0), vec2(1.0, place.z - depth), depth < min(place.z, 1.0));
        heading = GOLDEN_ROTATION * heading;
    }
    return vec2(sums.x / max(f32(taps), 1.0), sums.y / max(sums.x, 1.0) * scene.sun_texel.x / scene.sun_texel.y);
}

override IS_PIXEL_ART: bool = false;

// A shadow is sharp at the model's feet and blurs with distance, after Fernando's percentage-closer soft shadows.
@fragment
fn fs_ground_shadow(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let share = (at.xy - vec2f(scene.drawn.xy)) / vec2f(scene.drawn.zw);
    let on_screen = vec2(share.x * 2.0 - 1.0, 1.0 - share.y * 2.0);
    let near = scene.clip_to_world * vec4(on_screen, 0.0, 1.0);
    let far = scene.clip_to_world * vec4(on_screen, 1.0, 1.0);
    let ray = normalize(far.xyz / far.w - near.xyz / near.w);
    let point = near.xyz / near.w + ray * (scene.ground - near.y / near.w) / min(ray.y, -1e-4);

    let place = (scene.to_sun * vec4(point, 1.0)).xyz;
    let widest = SHADOW_SPREAD * max(place.z, 0.0) * scene.sun_texel.x / scene.sun_texel.y + scene.pixel_width;
    let beyond = abs(place.xy - 0.5 * vec2f(scene.shadow_map_rect.zw)) - 0.5 * vec2f(scene.shadow_map_rect.zw);
    let is_near = ray.y < -0.01 && max(beyond.x, beyond.y) * scene.sun_texel.x < widest;
    if IS_PIXEL_ART {
        return vec4(0.0, 0.0, 0.0, step(0.4, shadow_on_disc(point, 1.2 * scene.pixel_width, select(0, 16, is_near)).x));
    }
    let found = shadow_on_disc(point, widest, select(0, 24, is_near));
    let radius = SHADOW_SPREAD * found.y + scene.pixel_width;
    return vec4(0.0, 0.0, 0.0, smoothstep(0.0, 1.0, shadow_on_disc(point, radius, select(0, 48, found.x > 0.0)).x));
}
