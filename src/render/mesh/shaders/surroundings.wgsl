// Draws the maps of `surroundings.rs`, and measures a point's ambient occlusion and curvature from them.

override SKY_ROWS: u32 = 1u;
override MEASURES_OCCLUSION: bool = false;
override MEASURES_CURVATURE: bool = false;
// For an overlay, the steps start from a black surface, so that the result has only what they add. Selections still test
// the real material.
override IS_OVERLAY: bool = false;

const GOLDEN_ANGLE = 2.39996323;

struct MapVertex {
    @builtin(position) position: vec4f,
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
}

// `share` runs from 0 to 1 over the viewport, from its top left.
fn in_viewport(in: Vertex, share: vec2f, depth: f32) -> MapVertex {
    return MapVertex(vec4(share.x * 2.0 - 1.0, 1.0 - share.y * 2.0, depth, 1.0), in.uvs, in.color);
}

@vertex
fn vs_sky_map(in: Vertex, @builtin(instance_index) map: u32) -> MapVertex {
    let sky = i32(map) / SKY_RAYS;
    let ray = i32(map) & (SKY_RAYS - 1);
    let angle = f32(ray) * GOLDEN_ANGLE;
    let slope = sky_slope(vec2(cos(angle), sin(angle)), ray);
    let place = sky_place((scene.to_skies[sky] * vec4(in.position, 1.0)).xyz, slope);
    return in_viewport(in, (vec2f(sky_corner(sky, ray)) / f32(SKY_SIDE) + place.xy) / vec2(f32(SKY_COLUMNS), f32(SKY_ROWS)), place.z);
}

// The sky shows through a culled face and through the cut-outs of a leaf or a fence, but glass is a roof.
fn lets_sky_through(in: MapVertex, is_front: bool) -> bool {
    let least = select(select(0.0, 0.05, material_is(MATERIAL_BLENDED)), material.cutoff, material_is(MATERIAL_MASKED));
    return base_color(in.uvs, in.color).a < least || !(is_front || material_is(MATERIAL_DOUBLE_SIDED));
}

@fragment
fn fs_sky_alpha_test(in: MapVertex, @builtin(front_facing) is_front: bool) {
    if lets_sky_through(in, is_front) {
        discard;
    }
}

// The axes of one of the maps for ambient occlusion, which lie on a Fibonacci spiral. z is towards its viewer.
fn ao_axes(heading: vec2f, map: i32) -> mat3x3f {
    let rise = 1.0 - (2.0 * f32(map) + 1.0) / f32(AO_MAPS);
    let out = sqrt(1.0 - rise * rise);
    return mat3x3(vec3(-heading.y, 0.0, heading.x), vec3(-heading.x * rise, out, -heading.y * rise), vec3(heading.x * out, rise, heading.y * out));
}

// A position in one of the occlusion maps. xy is in whole maps from the top left of their grid, and z is the depth.
fn ao_map_position(position: vec3f, axes: mat3x3f, map: i32) -> vec3f {
    let cell = vec2(map & (AO_COLUMNS - 1), map >> whole_log2(f32(AO_COLUMNS)));
    return vec3(vec2f(cell), 0.0) + 0.5 - (position - scene.bounding_sphere.xyz) * axes / (2.0 * scene.bounding_sphere.w);
}

@vertex
fn vs_ao_map(in: Vertex, @builtin(instance_index) map: u32) -> MapVertex {
    let angle = f32(map) * GOLDEN_ANGLE;
    let place = ao_map_position(in.position, ao_axes(vec2(cos(angle), sin(angle)), i32(map)), i32(map));
    return in_viewport(in, place.xy * f32(AO_SIDE) / vec2f(scene.ao_maps.zw), place.z);
}

// The cosine-weighted fraction of the hemisphere above a point that nothing blocks.
fn ambient_visibility(point: Surface) -> f32 {
    let position = point.position + point.smooth_normal * 3.0 * scene.bounding_sphere.w / f32(AO_SIDE);
    var heading = vec2(1.0, 0.0);
    var sums = vec2(0.0);
    for (var map = 0; map < AO_MAPS; map++) {
        let axes = ao_axes(heading, map);
        let place = ao_map_position(position, axes, map);
        let depth = textureLoad(visibility_texture, scene.ao_maps.xy + vec2i(place.xy * f32(AO_SIDE)), 0).r;
        sums += vec2(f32(place.z <= depth), 1.0) * max(dot(axes[2], point.smooth_normal), 0.0);
        heading = GOLDEN_ROTATION * heading;
    }
    return sums.x / sums.y;
}

// How far a point stands out from the centroid of the surface around it. A square edge comes to about 1.
fn curvature(point: Surface) -> f32 {
    let position = (point.position - scene.grid_corner.xyz) / scene.grid_corner.w;
    var sum = vec4(0.0);
    for (var corner = 0; corner < 8; corner++) {
        let offset = (vec3(corner) >> vec3(0u, 1u, 2u)) & vec3(1);
        let cell = clamp(vec3i(position) + offset, vec3(0), scene.grid_size.xyz - 1);
        let index = cell.x + scene.grid_size.x * (cell.y + scene.grid_size.y * cell.z);
        let texel = vec2(index & (GRID_TEXTURE_WIDTH - 1), index >> whole_log2(f32(GRID_TEXTURE_WIDTH)));
        let weights = 1.0 - abs(fract(position) - vec3f(offset));
        // `CURVATURE_SLOT` in bindings.rs.
        sum += bitcast<vec4f>(textureLoad(pass_texture1, texel, 0)) * weights.x * weights.y * weights.z;
    }
    return select(0.0, clamp(dot(position - sum.xyz / sum.w, point.smooth_normal) / 0.5, -1.0, 1.0), sum.w > 0.0);
}

fn measured(start: Surface) -> Surface {
    var point = start;
    point.height = saturate(0.5 + (point.rest.y - scene.center.y) / max(scene.extent.y, 1e-20));
    point.ambient_occlusion = 1.0;
    if MEASURES_OCCLUSION {
        point.ambient_occlusion = ambient_visibility(point);
    }
    if MEASURES_CURVATURE {
        point.curvature = curvature(point);
    }
    if IS_OVERLAY {
        point.color = vec3(0.0);
        point.normal = 1e-3 * point.smooth_normal;
    }
    return point;
}
