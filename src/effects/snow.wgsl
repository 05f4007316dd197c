//! Lays snow on what faces the sky and is open to it. On a picture it follows the entry's `normal` map; without one it caps a sprite's upward edges, or follows the relief of a tiling texture.

struct Params {
    /// Towards the sky: in world space on a mesh, with y up and z towards the viewer on a picture. @default 0 1 0
    direction: Direction,
    /// Added to the cosine of the slope. More of it lets snow cling to steeper faces. @default -0.3 @range -2 2 @slider -1 1
    offset: f32,
    /// The range of that cosine over which snow thins out. 0 gives a hard edge. @default 0.2 @range 0 4 @slider 0 1
    falloff: f32,
    /// Above 1, thin snow gets thinner. @default 1 @range 0.01 100 @slider 0.1 8
    power: f32,
    /// How bare the noise's patches are. @default 1 @range 0 1
    noise: f32,
    /// Blobs of noise, or repeats of `noise_texture`, along the longest side. @default 7 @range 0.01 1000 @slider 1 32
    noise_scale: f32,
    /// The range of the noise over which a patch fades. @default 0.1 @range 0 4 @slider 0 1
    noise_falloff: f32,
    /// Above 1, patches get barer. @default 1 @range 0.01 100 @slider 0.1 8
    noise_power: f32,
    /// A tiling picture in place of the built-in noise. Black is bare. @optional
    noise_texture: Pattern,
    /// How much shelter keeps snow off. @default 1 @range 0 1
    occlusion: f32,
    /// The snow's colour. It multiplies `texture`, and its alpha thins the snow. Unless set, a cool white, or white with a texture. @optional
    color: Color,
    /// A tiling picture of snow. @optional
    texture: Picture,
    /// Repeats of `texture` along the longest side. @default 2 @range 0.01 1000 @slider 0.5 16
    texture_scale: f32,
    /// The snow's roughness. @default 0.85 @range 0 1
    roughness: f32,
    /// The thickness of a sprite's cap, in pixels. Unless set, an eighth of the shorter side. @optional @pixels @range 0 512 @slider 0 48
    depth: f32,
    /// Picks another noise. @default 0 @slider 0 100
    seed: u32,
}

override NOISE: u32;
override NOISE_TEXTURE: u32;
override TEXTURE: u32;
override OCCLUSION: u32;
// Which of the scene's skies is this step's, as the renderer sets it.
override SKY: i32;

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

fn surface(before: Surface) -> Surface {
    var point = before;
    var mask = facing(point.normal) * params.color.a;
    // Two fine noises, which crumble the snow's edges and roughen its surface.
    var grain = vec2(0.0);
    if NOISE != 0u && NOISE_TEXTURE != 0u {
        mask *= patches(luminance(sample_triplanar(params.noise_texture, point, params.noise_scale).rgb));
    } else if NOISE != 0u {
        let place = model_space(point.rest) * params.noise_scale;
        let slanted = place + 0.6 * place.zxy;
        grain = vec2(noise(slanted * 9.1, params.seed + 7u), noise(slanted.yzx * 19.3, params.seed + 8u));
        mask *= patches(noise_pattern(fractal_noise(place, params.seed * 3u) + dot(grain, vec2(0.17, 0.12))));
        grain *= params.noise;
    }
    if OCCLUSION != 0u {
        let seen = sky_seen(point, SKY, select(0, SKY_RAYS, mask > 0.0));
        mask *= shelter(seen + (grain.x + grain.y) * 1.4 * seen * (1.0 - seen));
    }
    var snow = params.color.rgb;
    if TEXTURE != 0u {
        snow *= sample_triplanar(params.texture, point, params.texture_scale).rgb;
    }
    point.color = mix(point.color, snow, mask);
    // Snow hides glass, but does not settle on the clear parts of a card.
    point.alpha = mix(point.alpha, 1.0, mask * smoothstep(0.0, 0.15, point.alpha));
    point.metallic *= 1.0 - mask;
    point.roughness = mix(point.roughness, params.roughness, mask);
    point.occlusion = mix(point.occlusion, 1.0, 0.5 * mask);
    point.emission *= 1.0 - mask;
    let drift = point.smooth_normal + vec3(grain.x, 0.0, grain.y) * 0.3;
    point.normal = normalize(mix(point.normal, drift, 0.8 * mask));
    point.mask = mix(point.mask, 1.0, mask);
    return point;
}

// A whole number along each side, so that a tiling picture still tiles.
fn repeats(size: vec2i, scale: f32) -> vec2f {
    return max(round(scale * vec2f(size) / f32(max(size.x, size.y)) + 0.001), vec2(1.0));
}

fn tiled(picture: vec4i, uv: vec2f, size: vec2i, scale: f32) -> vec3f {
    let count = repeats(size, scale);
    return sample_picture(shrunk_picture(picture, count.x / f32(size.x)), uv * count).rgb;
}

fn tiling_noise(uv: vec2f, size: vec2i, octaves: u32) -> f32 {
    var sum = 0;
    for (var octave = 0u; octave < octaves; octave++) {
        let period = vec2i(repeats(size, params.noise_scale)) << vec2(octave);
        let position = vec2i(fract(uv + 0.31 * f32(octave + 1u)) * vec2f(period * NOISE_CELL));
        sum += exact_noise(position, period, params.seed * 3u + octave) >> octave;
    }
    return f32(sum) / f32(NOISE_CELL);
}

fn picture_patches(uv: vec2f, size: vec2i, octaves: u32, lift: f32) -> f32 {
    if NOISE_TEXTURE != 0u {
        return patches(luminance(tiled(params.noise_texture, uv, size, params.noise_scale)));
    }
    return patches(noise_pattern(tiling_noise(uv, size, octaves) + lift));
}

// Takes brightness for height, smoothed over a bell that wraps around the picture's edges.
fn relief_normal(pixel: Pixel) -> vec3f {
    let radius = clamp(max(pixel.size.x, pixel.size.y) / 100, 1, min(6, min(pixel.size.x, pixel.size.y)));
    var slope = vec2(0.0);
    var mean = 0.0;
    for (var y = -radius; y <= radius; y++) {
        for (var x = -radius; x <= radius; x++) {
            let offset = vec2f(vec2(x, y)) / f32(radius + 1);
            let there = pixel.at + vec2(x, y);
            let wrapped = there + pixel.size * (vec2i(there < vec2(0)) - vec2i(there >= pixel.size));
            let height = sqrt(luminance(source(wrapped).rgb)) * saturate(1.0 - dot(offset, offset));
            slope += offset * height;
            mean += height;
        }
    }
    return normalize(vec3(vec2(-slope.x, slope.y) * 16.0 / max(mean, 0.05), 1.0));
}

// Beyond its sides a sprite is taken to go on, as a row of tiles does.
fn solidity(position: vec2f, size: vec2i) -> f32 {
    let at = vec2i(floor(position));
    let alpha = source(vec2(clamp(at.x, 0, size.x - 1), at.y)).a;
    return saturate(alpha / max(0.35 * peak_alpha(), 1e-4));
}

fn edge_normal(position: vec2f, size: vec2i, radius: f32) -> vec3f {
    var inward = vec2(0.0);
    for (var tap = 0; tap < 48; tap++) {
        let angle = f32(tap) * PI / 24.0;
        let offset = vec2(cos(angle), sin(angle)) * radius * (1.0 - 0.23 * f32(tap % 3));
        inward += offset * solidity(position + offset + 0.01, size);
    }
    return vec3(-inward.x, inward.y, 0.0) / max(length(inward), 1e-3);
}

fn sprite_sky(start: vec2f, up: vec2f, size: vec2i, length: i32) -> f32 {
    var open = vec3(1.0);
    let across = vec2(up.y, -up.x) * SKY_SPREAD;
    for (var step = 2; step < length; step += 1 + step / 32) {
        let ahead = start + up * f32(step);
        let aside = across * f32(step);
        open *= 1.0 - vec3(solidity(ahead - aside, size), solidity(ahead, size), solidity(ahead + aside, size));
    }
    return dot(open, vec3(1.0 / 3.0));
}

// The cap's mask, and how far down the cap a pixel lies.
fn cap(pixel: Pixel) -> vec2f {
    let shorter = f32(min(pixel.size.x, pixel.size.y));
    let depth = select(params.depth, clamp(shorter / 8.0, 2.0, 48.0), params.depth < 0.0);
    let heading = params.direction.xy * vec2(1.0, -1.0);
    let up = select(vec2(0.0, -1.0), normalize(heading), length(heading) > 1e-4);
    var top = vec2f(pixel.at) + 0.5;
    var buried = 0.0;
    for (var above = solidity(top + up, pixel.size); above > 0.05 && buried < 1.6 * depth; above = solidity(top + up, pixel.size)) {
        buried += above;
        top += up;
    }
    let uv = top / vec2f(pixel.size);
    let sky_length = select(0, pixel.size.x + pixel.size.y, buried < 1.6 * depth);
    let lumps = 1.0 + params.noise * clamp(1.1 * tiling_noise(uv, pixel.size, 2u), -0.5, 0.5);
    let thickness = depth * lumps * picture_patches(uv, pixel.size, 1u, 0.18)
        * facing(edge_normal(top + 0.5 * up, pixel.size, max(0.6 * depth, 2.5)))
        * shelter(sprite_sky(top, up, pixel.size, sky_length));
    let mask = saturate(thickness - buried);
    let down = smoothstep(0.5, 1.0, buried / max(thickness - 1.0, 1.0));
    return select(vec2(mask, down), step(vec2(0.5), vec2(mask, down)), is_pixel_art());
}

// The underside of a cap lies in its own blue shade.
const CAP_SHADE = vec3(0.66, 0.76, 0.9);

fn image(pixel: Pixel) -> vec4f {
    var snow = params.color.rgb;
    if TEXTURE != 0u {
        snow *= tiled(params.texture, pixel.uv, pixel.size, params.texture_scale);
    }
    var mask: f32;
    if frame.aux.z > 0 {
        let normal = normalize(vec3f(aux_sample(pixel.at).xyz) / 127.5 - 1.0);
        mask = facing(normal) * picture_patches(pixel.uv, pixel.size, 3u, 0.0);
    } else if frame_is(FRAME_TILES) {
        mask = facing(relief_normal(pixel)) * picture_patches(pixel.uv, pixel.size, 3u, 0.0);
    } else {
        let capped = cap(pixel);
        mask = capped.x;
        snow *= mix(vec3(1.0), CAP_SHADE, capped.y);
    }
    return vec4(mix(pixel.color.rgb, snow * pixel.color.a, mask * params.color.a), pixel.color.a);
}
