
// What surface effects see: one point of a mesh, in world space, before it is lit or baked.

@group(0) @binding(8) var<uniform> scene: SceneInfo;
@group(0) @binding(9) var visibility_texture: texture_2d<f32>;

// The longest side of the model's box at rest.
fn model_size() -> f32 {
    return scene.extent.w;
}

// A rest position around the model's centre, from -0.5 to 0.5 along its longest side.
fn model_space(rest: vec3f) -> vec3f {
    return (rest - scene.center.xyz) / model_size();
}

// 0 where the surface faces the camera, 1 where it is edge-on.
fn border(point: Surface) -> f32 {
    return 1.0 - saturate(abs(dot(point.view, point.normal)));
}

// A picture projected along all three axes, `repeats` times over the model's longest side.
fn sample_triplanar(picture: vec4i, point: Surface, repeats: f32) -> vec4f {
    return project_picture(picture, point, (model_space(point.rest) + 0.5) * repeats, repeats / model_size());
}

// The same at a `position` that counts repeats, of which there are `frequency` to a unit.
fn project_picture(picture: vec4i, point: Surface, position: vec3f, frequency: f32) -> vec4f {
    let shrunk = shrunk_picture(picture, scene.pixel_width * frequency);
    let squared = point.smooth_normal * point.smooth_normal;
    let weights = squared * squared / dot(squared, squared);
    return sample_picture(shrunk, position.zy * vec2(1.0, -1.0)) * weights.x
        + sample_picture(shrunk, position.xz) * weights.y
        + sample_picture(shrunk, position.xy * vec2(1.0, -1.0)) * weights.z;
}

// The sky texture holds one height map of the model for each ray, sheared so that the ray is vertical.
// Clears the error of reading a sloping surface at the nearest texel.
const SKY_LIFT = 3.0 / f32(SKY_SIDE);

// Each ray is turned from the last by the golden angle, which spreads them evenly over a disc.
const GOLDEN_ROTATION = mat2x2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

fn sky_slope(heading: vec2f, ray: i32) -> vec2f {
    return heading * SKY_SPREAD * sqrt((f32(ray) + 0.5) / f32(SKY_RAYS));
}

fn sky_corner(sky: i32, ray: i32) -> vec2i {
    let cell = sky * SKY_RAYS + ray;
    return vec2(cell & (SKY_COLUMNS - 1), cell >> whole_log2(f32(SKY_COLUMNS))) * SKY_SIDE;
}

// A point's place from 0 to 1 on one ray's height map, and its depth there.
fn sky_place(position: vec3f, slope: vec2f) -> vec3f {
    return vec3((position.xy - slope * position.z) * 0.5 + 0.5, 0.5 - position.z * 0.5 * SKY_SPREAD);
}

// The share of the rays above a point's own horizon that reach the sky.
fn sky_seen(point: Surface, sky: i32, rays: i32) -> f32 {
    let normal = normalize((scene.to_skies[sky] * vec4(point.smooth_normal, 0.0)).xyz);
    let position = (scene.to_skies[sky] * vec4(point.position, 1.0)).xyz + normal * SKY_LIFT;
    var heading = vec2(1.0, 0.0);
    var seen = 0.0;
    var above = 0.0;
    for (var ray = 0; ray < rays; ray++) {
        let slope = sky_slope(heading, ray);
        let place = sky_place(position, slope);
        let texel = clamp(vec2i(place.xy * f32(SKY_SIDE)), vec2(0), vec2(SKY_SIDE - 1));
        let weight = saturate(4.0 * dot(normal, vec3(slope, 1.0)));
        seen += select(0.0, weight, place.z <= textureLoad(visibility_texture, sky_corner(sky, ray) + texel, 0).r);
        above += weight;
        heading = GOLDEN_ROTATION * heading;
    }
    return seen / max(above, 0.15 * f32(SKY_RAYS));
}

// One of a cell's two texels between four cells: its values, then their changes along x and along y.
fn heights_at(corner: vec2i, blend: vec2f) -> mat3x4f {
    let top_left = bitcast<vec4f>(textureLoad(pass_texture2, corner, 0));
    let bottom_left = bitcast<vec4f>(textureLoad(pass_texture2, corner + vec2(0, 1), 0));
    let top_step = bitcast<vec4f>(textureLoad(pass_texture2, corner + vec2(2, 0), 0)) - top_left;
    let bottom_step = bitcast<vec4f>(textureLoad(pass_texture2, corner + vec2(2, 1), 0)) - bottom_left;
    let top = top_left + top_step * blend.x;
    let down = bottom_left + bottom_step * blend.x - top;
    return mat3x4(top + down * blend.y, mix(top_step, bottom_step, blend.y), down);
}

// Steps of less than about `least_step` shelter nothing. `heights.rs` describes the texels.
fn relief(point: Surface, sky: i32, least_step: f32) -> Relief {
    let place = (scene.to_heights[sky] * vec4(point.position, 1.0)).xyz;
    let rect = scene.height_maps[sky];
    let position = clamp(place.xy - 0.5, vec2(0.0), rect.zw / vec2(2.0, 1.0) - 1.001);
    let corner = vec2i(rect.xy) + vec2i(position) * vec2(2, 1);
    let axes = transpose(scene.to_heights[sky]);
    let limits = heights_at(corner, fract(position));
    let fields = mat3x4(vec4(axes[0].xyz, 0.0), vec4(axes[1].xyz, 0.0), vec4(0.0, 0.0, 0.0, 1.0)) * transpose(mat3x4(limits[1], limits[2], limits[0]));
    let height = vec4(axes[2].xyz, place.z);

    // Chebyshev's bound, as in a variance shadow map.
    let under = select(vec4(0.0), fields[0] - height, fields[0].w > place.z);
    let variance = fields[1].w + 0.5 * least_step * least_step;
    let total = variance + under.w * under.w;
    let open = vec4((fields[1].xyz * under.w - 2.0 * variance * under.xyz) * under.w / total, variance) / total;

    let top = heights_at(corner + vec2(1, 0), fract(position))[0];
    // A bank against something higher is gentler than the rounding at a drop.
    let tilt = top.xy * mix(1.0, 0.5, saturate(2.0 * (top.z - place.z) / (top.w + least_step)));
    let normal = normalize(axes[2].xyz - normalize(axes[0].xyz) * tilt.x - normalize(axes[1].xyz) * tilt.y);
    let nearness = saturate(2.0 - abs(top.z - place.z) / (2.0 * top.w + least_step));
    return Relief(open, fields[2] - height, height - fields[3], normal, nearness);
}

// Each step's table of ranks over the model's area is a block of 128 x 128.
fn surface_rank(step: i32, value: u32) -> u32 {
    return textureLoad(pass_texture0, vec2(i32(value & 127u), step * 128 + i32(value >> 7u)), 0).x;
}
