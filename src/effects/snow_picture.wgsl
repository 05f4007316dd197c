// Snow on a picture. It follows snow.wgsl.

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

// The region of the pixel that is being drawn, as `pixels::regions` gives it for a tileset.
var<private> region: vec4u;

// Beyond its sides a sprite is taken to go on, as a row of tiles does. Other things in a tileset are not there.
fn solidity(position: vec2f, size: vec2i) -> f32 {
    let at = vec2(clamp(i32(floor(position.x)), 0, size.x - 1), i32(floor(position.y)));
    if frame_is(FRAME_HAS_REGIONS) && any(aux_sample(at).xy != region.xy) {
        return 0.0;
    }
    return saturate(source(at).a / max(0.35 * peak_alpha(), 1e-4));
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

// Darker than this is taken for a drawn line or a hole.
const OUTLINE = 0.025;

fn cap_depth(size: vec2i) -> f32 {
    let suited = select(f32(min(size.x, size.y)) / 8.0, f32(pattern_size().y) * min(f32(region.z), 3.0) / 3.0, frame_is(FRAME_HAS_REGIONS));
    return select(params.depth, clamp(suited, 2.0, 48.0), params.depth < 0.0);
}

fn upwards() -> vec2f {
    let heading = params.direction.xy * vec2(1.0, -1.0);
    return select(vec2(0.0, -1.0), normalize(heading), length(heading) > 1e-4);
}

/// For each pixel at the top of a shape, the thickness of the cap below it. @pass
fn crest(pixel: Pixel) -> vec4f {
    region = aux_sample(pixel.at);
    if pixel.color.a == 0.0 || lie() != CAP {
        return vec4(0.0);
    }
    let up = upwards();
    let top = vec2f(pixel.at) + 0.5;
    // A slanting search may leave this pixel from any of its corners.
    let above = min(
        min(solidity(top + up + 0.49, pixel.size), solidity(top + up - 0.49, pixel.size)),
        min(solidity(top + up + vec2(0.49, -0.49), pixel.size), solidity(top + up - vec2(0.49, -0.49), pixel.size)),
    );
    if above > 0.05 {
        return vec4(0.0);
    }
    // A cap that lies over two cells of a tileset takes one pattern.
    let uv = top / vec2f(pattern_size());
    let depth = cap_depth(pixel.size);
    let lumps = 1.0 + max(params.noise, 1.4 * params.crumble) * clamp(1.1 * tiling_noise(uv, pattern_size(), 2u), -0.5, 0.5);
    return vec4(params.amount * depth * lumps * picture_patches(uv, pattern_size(), 1u, 0.18)
        * facing(edge_normal(top + 0.5 * up, pixel.size, max(0.6 * depth, 2.5)))
        * shelter(sprite_sky(top, up, pixel.size, min(pixel.size.x + pixel.size.y, 4 * pattern_size().y))));
}

// The cap's mask, and how far down the cap a pixel lies.
fn cap(pixel: Pixel) -> vec2f {
    let deepest = 1.6 * cap_depth(pixel.size);
    let up = upwards();
    var top = vec2f(pixel.at) + 0.5;
    var buried = 0.0;
    for (var above = solidity(top + up, pixel.size); (above > 0.05) & (buried < deepest); above = solidity(top + up, pixel.size)) {
        buried += above;
        top += up;
    }
    let thickness = crest_at(vec2(clamp(i32(floor(top.x)), 0, pixel.size.x - 1), i32(floor(top.y)))).r;
    // Pixel art keeps its outline.
    let is_outline = style_is(STYLE_HAS_PALETTE) && luminance(pixel.color.rgb) < OUTLINE && buried < 1.0;
    // A painted shadow is faint and even, and a soft edge is not.
    let is_even = source(pixel.at + vec2(0, 1)).a == pixel.color.a || source(pixel.at - vec2(0, 1)).a == pixel.color.a;
    let is_shadow = is_tileset() && is_even && pixel.color.a < 0.6 * peak_alpha();
    let mask = select(saturate(thickness - buried), 0.0, is_outline || is_shadow);
    let down = smoothstep(0.5, 1.0, buried / max(thickness - 1.0, 1.0));
    return select(vec2(mask, down), step(vec2(0.5), vec2(mask, down)), is_pixel_art());
}

// The mask on ground, and how much darker than its surroundings a pixel is, which shows through as shade.
fn from_above(pixel: Pixel) -> vec2f {
    let cell = pattern_size();
    let corner = pixel.at / cell * cell;
    let stride = max(min(cell.x, cell.y) / 48, 1);
    var mean = 0.0;
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            let wrapped = (pixel.at - corner + vec2(x, y) * stride + 2 * cell) % cell;
            mean += sqrt(luminance(source(corner + wrapped).rgb)) / 25.0;
        }
    }
    let own = luminance(pixel.color.rgb);
    let hollow = saturate(5.0 * (1.0 - sqrt(own) / max(mean, 0.01)));
    let mask = facing(params.direction) * picture_patches(vec2f(pixel.at - corner) / vec2f(cell), cell, 3u, 0.0);
    if style_is(STYLE_HAS_PALETTE) {
        return vec2(select(step(0.5, mask), 0.0, own < OUTLINE), floor(2.0 * hollow + 0.4) / 2.0);
    }
    return vec2(mask, hollow);
}

// Snow on ground of this colour. Grass is buried, water only pales, and earth and stone show through the more the darker
// they are, so paths look trodden and cliffs stay bare. It goes by the colour and not the place, so that tiles join in any order.
fn on_terrain(color: vec3f, snow: vec3f, hollow: f32) -> vec3f {
    let stored = sqrt(color);
    let lightness = sqrt(luminance(color));
    let strongest = max(max(stored.r, stored.g), max(stored.b, 0.01));
    let grass = smoothstep(0.08, 0.16, (stored.g - stored.b) / strongest) * smoothstep(-0.1, -0.02, (stored.g - stored.r) / strongest);
    let water = smoothstep(0.15, 0.3, (stored.b - stored.r) / strongest) * smoothstep(0.0, 0.1, (stored.g - stored.r) / strongest) * (1.0 - grass);
    let on_earth = mix(0.1, 0.56, smoothstep(0.35, 0.72, lightness)) * (1.0 - 0.5 * hollow);
    let buried = mix(mix(on_earth, smoothstep(0.14, 0.32, lightness), grass), 0.18, water);
    // What shows through is wet, and so darker and colder.
    let under = mix(stored, lightness * vec3(0.74, 0.8, 0.9), 0.45 * (1.0 - water) * saturate(buried / 0.3));
    let mixed = mix(under, sqrt(snow), mix(1.0, buried, params.paths));
    return mixed * mixed;
}

const SIDE = 0u;
const TOP = 1u;

// How snow lies on the pixel that is being drawn.
const GROUND = 0;
const NORMALS = 1;
const RELIEF = 2;
const CAP = 3;

fn lie() -> i32 {
    let has_normals = frame_is(FRAME_HAS_NORMALS);
    let is_ground = select(frame_is(FRAME_SOURCE_WAS_OPAQUE) && !has_normals, region.w >= 128u, frame_is(FRAME_HAS_REGIONS));
    let upright = select(select(CAP, RELIEF, frame_is(FRAME_TILES_VERTICALLY) && !is_tileset()), NORMALS, has_normals);
    return select(upright, GROUND, params.view == TOP || (params.view != SIDE && is_ground));
}

fn image(pixel: Pixel) -> vec4f {
    var snow = params.color.rgb;
    if TEXTURE != 0u {
        snow *= tiled(params.texture, (vec2f(pixel.at) + 0.5) / vec2f(pattern_size()), pattern_size(), params.texture_scale);
    }
    region = aux_sample(pixel.at);
    let uv = (vec2f(pixel.at) + 0.5) / vec2f(pattern_size());
    // The mask, and how deep in shade the snow is.
    var lying = vec2(0.0);
    if lie() == GROUND {
        lying = from_above(pixel);
    } else if lie() == NORMALS {
        lying.x = facing(normalize(vec3f(region.xyz) / 127.5 - 1.0)) * picture_patches(uv, pattern_size(), 3u, 0.0);
    } else if lie() == RELIEF {
        lying.x = facing(relief_normal(pixel)) * picture_patches(uv, pattern_size(), 3u, 0.0);
    } else if pixel.color.a > 0.0 {
        lying = cap(pixel);
    }
    if params.amount < 1.0 && lie() != CAP {
        // It settles in patches that grow together.
        let fallen = saturate(0.5 + 12.5 * (params.amount - clamp(0.5 + tiling_noise(uv, pattern_size(), 3u), 0.04, 0.96)));
        lying.x *= select(fallen, step(0.5, fallen), style_is(STYLE_HAS_PALETTE));
    }
    snow *= mix(vec3(1.0), SHADE, lying.y);
    if PATHS != 0u && lie() == GROUND {
        snow = on_terrain(pixel.color.rgb / max(pixel.color.a, 1e-4), snow, lying.y);
    }
    return vec4(mix(pixel.color.rgb, snow * pixel.color.a, lying.x * params.color.a), pixel.color.a);
}
