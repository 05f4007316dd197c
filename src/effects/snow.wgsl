//! Lays snow on what faces the sky and is open to it. On a model it is opaque, drifts, and hangs over edges in a rounded lip. On a picture it follows the entry's `normal` map; without one it caps a sprite's upward edges, and covers ground from above.

struct Params {
    /// On a model, `paint` changes the surface, `mesh` adds caps of snow as geometry and leaves the surface as it is, and `both` does the two. @choices paint mesh both
    form: u32,
    /// The most triangles that the caps may have. Unless set, as many as the model has, and at least 2,000. @optional @range 16 10000000 @slider 200 20000
    triangles: u32,
    /// How many icicles hang from the caps' edges, and how long they are. @default 0 @range 0 1
    icicles: f32,
    /// How much of the snow has fallen. It settles on open, level tops first. @default 1 @range 0 1
    amount: f32,
    /// Towards the sky: in world space on a mesh, with y up and z towards the viewer on a picture. @default 0 1 0
    direction: Direction,
    /// Added to the cosine of the slope. More of it lets snow cling to steeper faces. @default -0.3 @range -2 2 @slider -1 1
    offset: f32,
    /// The range of that cosine over which snow thins out. With `crumble` or `thickness` it ends in the middle of that range. @default 0.2 @range 0 4 @slider 0 1
    falloff: f32,
    /// Above 1, thin snow gets thinner. @default 1 @range 0.01 100 @slider 0.1 8
    power: f32,
    /// How ragged the snow's border is. @default 0.5 @range 0 1
    crumble: f32,
    /// How deep it looks, in the model's units: its lip, its drifts, and the relief that it fills. Unless set, a fifth of `patch_size`, or 0 when it is baked onto pixel art. Caps have a deeper default, which suits the model's size. @optional @range 0 1000000 @slider 0 0.4
    thickness: f32,
    /// The size of its features, in the model's units. Unless set, 0.4, less on a model under 0.8 across and more on one over 20, or a tenth of `tile`. @optional @range 0.000001 1000000 @slider 0.05 2
    patch_size: f32,
    /// Every pattern repeats after this many units, so that modules join without a seam. One number stands for all three. @optional
    tile: vec3f,
    /// Globs of the materials that take snow. One that starts with `!` leaves some out. Unless set, all.
    materials: Materials,
    /// Bare patches inside the snow. Unless set, 0, or 1 with a `noise_texture`. @optional @range 0 1
    noise: f32,
    /// Blobs of noise, or repeats of `noise_texture`, along the longest side, in place of `patch_size`. Unless set, 7 for a picture or a texture. @optional @range 0.01 1000 @slider 1 32
    noise_scale: f32,
    /// The range of the noise over which a patch fades. @default 0.1 @range 0 4 @slider 0 1
    noise_falloff: f32,
    /// Above 1, patches get barer. @default 1 @range 0.01 100 @slider 0.1 8
    noise_power: f32,
    /// A tiling picture in place of the built-in noise. Black is bare. @optional
    noise_texture: Pattern,
    /// How much shelter keeps snow off. @default 1 @range 0 1
    occlusion: f32,
    /// How clear the paths and the water of a piece of ground stay, so that a level can still be read. On a model they are bare from 0.5 up. Unless set, 1 on a model or a tileset, and 0 on other pictures. @optional @range 0 1
    paths: f32,
    /// The snow's colour. It multiplies `texture`, and its alpha thins the snow. Unless set, a cool white, or white with a texture. @optional
    color: Color,
    /// A tiling picture of snow. @optional
    texture: Picture,
    /// Repeats of `texture` along the longest side, or in each `tile`. @default 2 @range 0.01 1000 @slider 0.5 16
    texture_scale: f32,
    /// The snow's roughness. @default 0.85 @range 0 1
    roughness: f32,
    /// How a picture is seen. Unless set, one that is opaque all over is ground seen from the top. @optional @choices side top
    view: u32,
    /// The thickness of a sprite's cap, in pixels. Unless set, an eighth of the shorter side, or in a tileset a third of each thing's height. @optional @pixels @range 0 512 @slider 0 48
    depth: f32,
    /// Picks another noise. @default 0 @slider 0 100
    seed: u32,
}

override NOISE: u32;
override NOISE_TEXTURE: u32;
override TEXTURE: u32;
override OCCLUSION: u32;
override CRUMBLE: u32;
override THICKNESS: u32;
override TILE: u32;
override PATHS: u32;
// Which of the scene's skies is this step's, as the renderer sets it.
override SKY: i32;

// Snow in its own shade is blue.
const SHADE = vec3(0.66, 0.76, 0.9);

fn shaped(value: f32, falloff: f32, power: f32) -> f32 {
    return raise(saturate(value / max(falloff, 1e-6)), power);
}

fn facing(normal: vec3f) -> f32 {
    return shaped(dot(normal, params.direction) + params.offset, params.falloff, params.power);
}

fn patches(pattern: f32) -> f32 {
    return mix(1.0, shaped(pattern, params.noise_falloff, params.noise_power), params.noise);
}

// Leaves about a tenth at or below zero, which is bare.
fn noise_pattern(noise: f32) -> f32 {
    return saturate(0.5 + 1.7 * noise);
}

// A wall hides half of the sky from its foot, and snow still lies there.
fn shelter(sky_share: f32) -> f32 {
    return mix(1.0, smoothstep(0.12, 0.6, sky_share), params.occlusion);
}

// The gradient and then the value of noise with blobs of this many patches. It lies in the world, so that neighbouring models continue it.
fn noise_field(rest: vec3f, patches_wide: f32, seed: u32) -> vec4f {
    let side = patches_wide * select(params.patch_size, model_size() / params.noise_scale, params.noise_scale > 0.0 && NOISE_TEXTURE == 0u);
    let repeats = params.tile > vec3(0.0);
    let period = select(vec3(65536.0), max(round(params.tile / side), vec3(1.0)), repeats);
    let frequency = select(vec3(1.0 / side), period / params.tile, repeats);
    let found = sloped_noise(rest * frequency + vec3(0.37, 0.59, 0.23) * f32(seed + 1u), period, params.seed * 4u + seed);
    return vec4(found.xyz * frequency, found.w);
}

fn projected(picture: vec4i, point: Surface, repeats: f32) -> vec3f {
    let frequency = select(vec3(repeats / model_size()), max(round(repeats), 1.0) / params.tile, params.tile > vec3(0.0));
    let position = select(point.rest * frequency, (model_space(point.rest) + 0.5) * repeats, TILE == 0u);
    return project_picture(picture, point, position, frequency.x).rgb;
}

struct Cover {
    mask: f32,
    normal: vec3f,
    // From 0 at the snow's border to 1 on top.
    rise: f32,
    // The `amount` at which snow reaches the point, and how many pixels inside the snow's border the point lies.
    lateness: f32,
    margin: f32,
}

// What both kinds of snow read. A driver translates a function once for every call, even one that a constant rules out.
struct Fields {
    deposit: Deposit,
    broad: vec4f,
    fine: vec4f,
}

// Snow reaches level tops first and its border last.
fn lateness(upness: f32, rise: f32, fields: Fields) -> f32 {
    return clamp(0.6 * (1.0 - upness) + 0.3 * (1.0 - rise) + 0.25 + 0.66 * fields.broad.w + 0.24 * fields.fine.w, 0.02, 0.96);
}

// How far snow has fallen past a point, which it has reached above 0.
fn fallen(amount: f32, lateness: f32) -> f32 {
    return amount - lateness + f32(amount >= 1.0) * 1e3 - f32(amount <= 0.0) * 1e3;
}

// A margin for a soft mask: 0 where the mask is a half, and far inside where it is whole.
fn soft_margin(mask: f32) -> f32 {
    return 3.0 * (mask - 0.5) / (1.001 - mask);
}

fn by_formula(point: Surface, fields: Fields, amount: f32) -> Cover {
    var mask = facing(point.normal);
    if NOISE != 0u && NOISE_TEXTURE == 0u {
        mask *= patches(noise_pattern(fields.broad.w + 0.5 * fields.fine.w));
    }
    if OCCLUSION != 0u && TILE != 0u {
        mask *= shelter(fields.deposit.density);
    } else if OCCLUSION != 0u {
        mask *= shelter(sky_seen(point, SKY, select(0, SKY_RAYS, mask > 0.0)));
    }
    let late = lateness(dot(point.normal, params.direction), mask, fields);
    let normal = mix(point.normal, point.smooth_normal, 0.8);
    return Cover(mask * saturate(0.5 + 12.5 * fallen(amount, late)), normal, mask, late, soft_margin(mask));
}

// Snow lies where the deposit is denser than a level that noise varies. Each reason for snow or against it is a distance
// inside its border, in the deposit's cells.
fn as_a_layer(point: Surface, fields: Fields, amount: f32) -> Cover {
    let deposit = fields.deposit;
    let density = max(deposit.density, 1e-3);
    let face = point.smooth_normal;
    let upness = dot(face, params.direction);
    let ragged = (fields.broad + 0.4 * fields.fine) * params.crumble;
    // Snow that is much thinner than a cell has no lip.
    let thinness = saturate(1.0 - 1.6 * params.thickness / deposit.cell);
    let breadth = smoothstep(0.3, 0.65, deposit.breadth);

    // Ledges in a normal map draw the border out, and its pits push it back.
    let pull = 7.0 * ragged.w + 1.2 * (dot(normalize(point.normal), params.direction) - upness);
    let on_wall = mix(0.26, 0.185, breadth) - mix(0.05, 0.115, breadth) * pull / sqrt(1.0 + pull * pull);
    // The corner of an open top is only a quarter as dense as its middle, and must not be bare.
    let level = mix(on_wall, min(on_wall, 0.17), smoothstep(0.6, 0.95, upness));
    let across = deposit.gradient - face * dot(face, deposit.gradient);
    var inside = (deposit.density - level) / max(length(across), 0.12);

    // The field also reaches through a thin roof. There it grows only upwards, and at an edge it grows inwards too.
    let depth = dot(deposit.gradient, deposit.normal) / density;
    let inwards = deposit.gradient / density - deposit.normal * depth;
    let set_back = 5.0 * max(depth - 0.6, 0.0) * saturate(1.6 - 2.2 * length(inwards)) * saturate(1.0 - upness);
    inside = min(inside, 0.55 + 2.8 * length(inwards) + 1.5 * max(upness, 0.0) - depth - set_back);
    let lean = dot(face, normalize(deposit.normal + 1.01 * params.direction));
    inside = min(inside, 5.0 * (lean - mix(mix(-0.15, -0.55, breadth), 0.3, thinness)));

    var rise = saturate((deposit.density - level) / 0.2);
    let late = lateness(dot(deposit.normal, params.direction), saturate(deposit.density), fields);
    var cut = 12.0 * fallen(amount, late);
    var slope = vec3(0.0);
    if NOISE != 0u && NOISE_TEXTURE == 0u {
        let blobs = (noise_field(point.rest, 1.0, 3u) + 0.5 * ragged) / (0.1 + params.noise_falloff);
        let within = blobs.w + mix(0.9, 0.25, sqrt(params.noise)) / (0.1 + params.noise_falloff);
        cut = min(cut, within);
        slope = blobs.xyz * deposit.cell * 1.2 * saturate(1.0 - within);
    }
    rise = min(rise, saturate(cut));
    let margin = select(-100.0, min(inside, cut) / clamp(scene.pixel_width / deposit.cell, 0.027, 2.7), deposit.density > 0.01);

    // Towards an edge it rounds off, and down a wall it turns to face outwards.
    let edge = smoothstep(0.0, 1.0, (0.95 - deposit.density) / 0.55) * (1.0 - thinness);
    let drifts = noise_field(point.rest, 1.9, 2u);
    let bumps = slope * (1.0 - thinness) + params.thickness * (1.1 * drifts.xyz + 0.2 * fields.broad.xyz + 0.03 * fields.fine.xyz);
    let top = normalize(mix(deposit.normal, face, 0.9 * thinness));
    let along = bumps - top * dot(top, bumps);
    let lip = top * mix(1.0, clamp(0.9 - 0.35 * depth, 0.35, 1.0), edge) - edge * inwards / max(1.0, 0.8 * length(inwards));
    let normal = normalize(lip - along / sqrt(1.0 + 0.5 * dot(along, along)));
    // A normal map cannot point into its face.
    return Cover(saturate(0.5 + margin / 0.75), normal + face * max(0.05 - dot(normal, face), 0.0), rise, late, margin);
}

// `amount` runs from 0, before any snow has fallen, to 1. The mask never shrinks as it rises.
fn cover(point: Surface, amount: f32) -> Cover {
    let is_layer = CRUMBLE != 0u || THICKNESS != 0u;
    let sizes = select(vec2(1.0, 0.43), vec2(0.7, 0.27), is_layer);
    let fields = Fields(deposit_at(point, SKY), noise_field(point.rest, sizes.x, 0u), noise_field(point.rest, sizes.y, 1u));
    var snow: Cover;
    if is_layer {
        snow = as_a_layer(point, fields, amount);
    } else {
        snow = by_formula(point, fields, amount);
    }
    snow.mask *= params.color.a;
    if NOISE != 0u && NOISE_TEXTURE != 0u {
        let share = patches(luminance(projected(params.noise_texture, point, params.noise_scale)));
        snow.mask *= share;
        snow.margin = min(snow.margin, soft_margin(share));
    }
    return snow;
}

fn surface(before: Surface) -> Surface {
    var point = before;
    let found = cover(point, params.amount);
    let mask = found.mask;
    var snow = params.color.rgb;
    if THICKNESS != 0u {
        snow *= mix(SHADE, vec3(1.0), 0.7 + 0.3 * smoothstep(0.0, 1.0, found.rise));
    }
    if TEXTURE != 0u {
        snow *= projected(params.texture, point, params.texture_scale);
    }
    point.color = mix(point.color, snow, mask);
    // Snow hides glass, but does not settle on the clear parts of a card.
    point.alpha = mix(point.alpha, 1.0, mask * smoothstep(0.0, 0.15, point.alpha));
    point.metallic *= 1.0 - mask;
    point.roughness = mix(point.roughness, params.roughness, mask);
    point.occlusion = mix(point.occlusion, 1.0, 0.5 * mask);
    point.emission *= 1.0 - mask;
    point.normal = normalize(mix(point.normal, normalize(found.normal), mask));
    point.mask = mix(point.mask, 1.0, mask);
    return point;
}
