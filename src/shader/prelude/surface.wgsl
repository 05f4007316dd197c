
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

// `mesh/deposit/grid.rs` describes the texels.
fn deposit_texel(sky: i32, index: i32) -> vec4i {
    let at = vec2(index & (GRID_TEXTURE_WIDTH - 1), index >> whole_log2(f32(GRID_TEXTURE_WIDTH)));
    // `DEPOSITS_SLOT` in bindings.rs.
    return bitcast<vec4i>(textureLoad(pass_texture2, vec2i(scene.deposit_corners[sky].xy) + at, 0));
}

// Between two nodes along x: the density with its gradient, and what they carry. Each node's density is carried halfway
// along its gradient, which takes the kinks out of a linear blend.
fn deposit_row(sky: i32, index: i32, inside: vec3f) -> mat2x4f {
    let first = deposit_texel(sky, index);
    let second = deposit_texel(sky, index + 1);
    var left = vec4f((first << vec4(16u)) >> vec4(16u));
    var right = vec4f((second << vec4(16u)) >> vec4(16u));
    left.w += 0.5 * dot(left.xyz, inside);
    right.w += 0.5 * dot(right.xyz, inside - vec3(1.0, 0.0, 0.0));
    return mat2x4(mix(left, right, inside.x), mix(vec4f(first >> vec4(16u)), vec4f(second >> vec4(16u)), inside.x));
}

fn deposit_layer(sky: i32, index: i32, inside: vec3f) -> mat2x4f {
    return deposit_row(sky, index, inside) * (1.0 - inside.y) + deposit_row(sky, index + BRICK_SIDE + 1, inside - vec3(0.0, 1.0, 0.0)) * inside.y;
}

fn deposit_at(point: Surface, sky: i32) -> Deposit {
    let grid = scene.deposit_grids[sky];
    let place = clamp((scene.to_deposits[sky] * vec4(point.position, 1.0)).xyz + DEPOSIT_MARGIN, vec3(0.0), grid.xyz * BRICK_SIDE - 0.001);
    let brick = i32(dot(floor(place / BRICK_SIDE), vec3(1.0, grid.x, grid.x * grid.y)));
    let node = vec3i(place) & vec3(BRICK_SIDE - 1);
    let starts = deposit_texel(sky, brick >> 2u);
    let pair = select(starts.xy, starts.zw, (brick & 2) != 0);
    let index = select(pair.x, pair.y, (brick & 1) != 0) + node.x + (BRICK_SIDE + 1) * (node.y + (BRICK_SIDE + 1) * node.z);
    let inside = fract(place);
    let above = deposit_layer(sky, index + (BRICK_SIDE + 1) * (BRICK_SIDE + 1), inside - vec3(0.0, 0.0, 1.0));
    let found = (deposit_layer(sky, index, inside) * (1.0 - inside.z) + above * inside.z) * (DEPOSIT_RANGE / 32767.0);
    let gradient = (vec4(found[0].xyz, 0.0) * scene.to_deposits[sky]).xyz * grid.w;
    let up = normalize((vec4(0.0, 0.0, 1.0, 0.0) * scene.to_deposits[sky]).xyz * grid.w);
    return Deposit(found[0].w, gradient, normalize(found[1].xyz + 1e-4 * up), found[1].w / max(found[0].w, 1e-3), grid.w);
}

// Each step's table of ranks over the model's area is a block of 128 x 128.
fn surface_rank(step: i32, value: u32) -> u32 {
    return textureLoad(pass_texture0, vec2(i32(value & 127u), step * 128 + i32(value >> 7u)), 0).x;
}
