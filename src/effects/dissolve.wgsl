//! Eats a picture or a mesh away behind a burning edge. On a mesh the pattern lies in 3D, and the holes show the inside.

struct Params {
    /// The share of what is visible that is gone. Unless set, it runs from 0 to 1 over a flipbook and is 0.5 elsewhere. @optional @range 0 1
    amount: f32,
    /// What goes first. Unless set, `texture` or `direction` if that is given, and otherwise `noise`. @optional @choices noise direction radial texture
    pattern: u32,
    /// The way the cut travels: `[x, y]` with y up on a picture, `[x, y, z]` in a mesh's world space. Unless set, downwards. @optional
    direction: Direction,
    /// For the `texture` pattern: dark goes first. It is stretched over a picture, and projected through a mesh. @optional
    texture: Pattern,
    /// Blobs of noise along the longest side. Unless set, 4, or fewer on small pixel art. @optional @range 0.1 256 @slider 1 32
    scale: f32,
    /// How much noise roughens the other patterns. Unless set, 0.25, or 0 for a texture. @optional @range 0 1
    noise: f32,
    /// Picks another noise. @default 0 @slider 0 100
    seed: u32,
    /// The share of what is visible that is edge. Unless set, 0.05, or on pixel art a line of one to three pixels along the cut. @optional @range 0 1 @slider 0 0.4
    edge: f32,
    /// One colour, a list of stops from the cut inwards, or a picture of a ramp. @default #ffd45e #ff6a10 #a31d05
    edge_color: Ramp,
    /// The edge's brightness; above 1 it feeds bloom. Unless set, 4 if a `bloom` follows, and otherwise 1. @optional @range 0 100 @slider 0 10
    edge_intensity: f32,
    /// `pixel` cuts in square blocks, and lights a random half of those on the edge. @choices solid pixel
    edge_style: u32,
    /// The side of a block, in pixels. Unless set, 4, or a sixteenth of a smaller picture. @optional @pixels @range 1 256 @slider 1 16
    pixel_size: u32,
}

// A picture's pattern is all integers, so every adapter removes the same pixels.

override PATTERN: u32;
override EDGE_STYLE: u32;
override EDGE: u32;
// Its place in the recipe, which the renderer sets.
override STEP: i32;

const DIRECTION = 1u;
const RADIAL = 2u;
const TEXTURE = 3u;
const BLOCKS = 1u;

const MIDDLE = PATTERN_LEVELS / 2;
const NO_PERIOD = vec2(0x7fffffff);

// On pixel art, blobs smaller than this many pixels would be speckle.
const SMALLEST_BLOB = 7;

fn picture_noise(at: vec2i, size: vec2i) -> i32 {
    let longest = max(size.x, size.y);
    let blobs = select(i32(params.scale * 256.0), clamp(i32((f32(min(longest, 64) * 256) + 0.5) / f32(SMALLEST_BLOB)), 256, 1024), params.scale < 0.0);
    let period = max((size * blobs / longest + 128) >> vec2(8u), vec2(1));
    var position = select((at * ((blobs << 12u) / longest)) >> vec2(8u), at * NOISE_CELL / size * period, is_tileset());
    var sum = 0;
    for (var octave = 0u; octave < 3u; octave++) {
        let repeat = period << vec2(octave);
        let place = position + 1500;
        let wrapped = select(place, place - repeat * NOISE_CELL, vec2(is_tileset()) & (place >= repeat * NOISE_CELL));
        let noise = exact_noise(wrapped, select(NO_PERIOD, repeat, is_tileset()), params.seed * 3u + octave) >> octave;
        let is_speckle = params.scale < 0.0 && octave > 0u && (blobs << octave) * SMALLEST_BLOB > longest * 256;
        sum += select(noise, 0, is_speckle);
        // Turning each octave hides the grid, but would not repeat with a cell.
        position = select(vec2(13 * position.x + 10 * position.y, 13 * position.y - 10 * position.x) >> vec2(3u), position * 2, is_tileset());
    }
    return MIDDLE + sum * 2;
}

fn whole_root(square: i32) -> i32 {
    let guess = i32(sqrt(f32(square)));
    return guess + i32((guess + 1) * (guess + 1) <= square) - i32(guess * guess > square);
}

fn texel_level(picture: vec4i, at: vec2i) -> i32 {
    let texel = vec3i(lookup_texel(picture, at).rgb * 255.0 + 0.5);
    return (texel.r * 54 + texel.g * 183 + texel.b * 19) >> 2u;
}

fn stretched_texture(at: vec2i, size: vec2i) -> i32 {
    let picture = params.texture;
    let doubled = max((2 * at + 1) * picture.zw - size, vec2(0));
    let low = doubled / (2 * size);
    let blend = (doubled - low * 2 * size) * 128 / size;
    let left = vec2(texel_level(picture, low), texel_level(picture, low + vec2(0, 1)));
    let right = vec2(texel_level(picture, low + vec2(1, 0)), texel_level(picture, low + 1));
    let rows = left + (((right - left) * blend.x) >> vec2(8u));
    return rows.x + (((rows.y - rows.x) * blend.y) >> 8u);
}

fn picture_pattern(at: vec2i, size: vec2i) -> i32 {
    let longest = max(size.x, size.y);
    let from_center = 2 * at + 1 - size;
    if PATTERN == DIRECTION {
        let heading = vec2i(round(params.direction.xy * vec2(256.0, -256.0)));
        return MIDDLE + dot(from_center, heading) * 128 / max(dot(size, abs(heading)) / 64, 1);
    } else if PATTERN == RADIAL {
        let scaled = from_center * 11500 / longest;
        return whole_root(dot(scaled, scaled));
    }
    return stretched_texture(at, size);
}

fn roughen(shape: i32, noise: i32) -> u32 {
    let share = select(i32(params.noise * 256.0), 256, PATTERN == 0u);
    return u32(clamp(shape + (((noise - shape) * share) >> 8u), 0, PATTERN_LEVELS - 1));
}

fn block_side() -> i32 {
    let suited = clamp(max(pattern_size().x, pattern_size().y) >> 4u, 1, max(i32(4.0 * frame.resolution + 0.5), 1));
    return select(1, select(i32(params.pixel_size), suited, params.pixel_size == 0xffffffffu), EDGE_STYLE == BLOCKS);
}

/// @pass ranked
fn order(pixel: Pixel) -> vec4f {
    let size = pattern_size();
    let local = pixel.at % size;
    let at = min(local / block_side() * block_side() + block_side() / 2, size - 1);
    var shape = 0;
    if PATTERN != 0u {
        shape = picture_pattern(at, size);
    }
    return vec4(f32(roughen(shape, picture_noise(at, size))) / PATTERN_LEVELS);
}

// How far a rank lies past the cut; below 0 it is gone.
fn past_cut(rank: f32) -> f32 {
    return rank * RANK_LEVELS - round(params.amount * RANK_LEVELS);
}

// The edge's light, and in alpha how much of the surface it replaces.
fn burn(rank: f32, block: vec3i, has_palette: bool) -> vec4f {
    let width = round(params.edge * RANK_LEVELS);
    let along = past_cut(rank) / max(width, 1.0);
    let color = sample_ramp_or_stop(params.edge_color, along, has_palette);
    let is_lit = EDGE_STYLE != BLOCKS || (hash_cell(block, params.seed + 99u) & 256u) != 0u;
    let is_edge = is_lit && params.amount > 0.0 && past_cut(rank) < width;
    return vec4(color.rgb * params.edge_intensity, select(0.0, color.a, is_edge));
}

// The same for a line of whole pixels, or blocks, along the cut.
fn burn_line(pixel: Pixel) -> vec4f {
    let side = block_side();
    let width = clamp((max(pattern_size().x, pattern_size().y) / side + 8) / 24, 1, 3);
    var nearest = width + 1;
    for (var y = -width; y <= width; y++) {
        for (var x = abs(y) - width; x <= width - abs(y); x++) {
            let there = pixel.at + vec2(x, y) * side;
            let is_gone = past_cut(order_at(there).r) < 0.0;
            nearest = select(nearest, min(nearest, abs(x) + abs(y)), is_gone && source(there).a > 0.0);
        }
    }
    let color = sample_stop(params.edge_color, (f32(nearest) - 0.5) / f32(width));
    return vec4(color.rgb * params.edge_intensity, select(0.0, color.a, nearest <= width));
}

fn image(pixel: Pixel) -> vec4f {
    let rank = order_at(pixel.at).r;
    var edge = burn(rank, vec3(pixel.at / block_side(), 0), style_is(STYLE_HAS_PALETTE));
    if EDGE == 0u && params.edge < 0.0 {
        edge = burn_line(pixel);
    }
    let color = pixel.color.rgb * (1.0 - edge.a) + edge.rgb * edge.a * pixel.color.a;
    return select(vec4(color, pixel.color.a), vec4(0.0), past_cut(rank) < 0.0);
}

// Off the round numbers on which faces tend to lie.
const BLOCK_OFFSET = 0.382;

fn block_of(rest: vec3f) -> vec3f {
    return floor((rest - scene.center.xyz) / (f32(params.pixel_size) * scene.pixel_width) + BLOCK_OFFSET);
}

fn model_pattern(position: vec3f) -> f32 {
    let extent = scene.extent.xyz / model_size();
    if PATTERN == DIRECTION {
        return 0.5 + dot(position, params.direction) / max(dot(extent, abs(params.direction)), 1e-6);
    } else if PATTERN == RADIAL {
        return 2.0 * length(position) / length(extent);
    }
    // Seen through its thinnest side, a model shows the picture as it is; the others add detail on its flanks.
    let uv = clamp(position / max(extent, vec3(1e-6)) * vec3(1.0, -1.0, 1.0) + 0.5, vec3(0.002), vec3(0.998));
    let areas = extent.yzx * extent.zxy;
    let views = vec3(
        luminance(sample_picture(params.texture, uv.zy).rgb),
        luminance(sample_picture(params.texture, uv.xz).rgb),
        luminance(sample_picture(params.texture, uv.xy).rgb),
    );
    return dot(views, areas) / max(areas.x + areas.y + areas.z, 1e-9);
}

fn surface_pattern(rest: vec3f) -> u32 {
    let block_center = (block_of(rest) + 0.5 - BLOCK_OFFSET) * f32(params.pixel_size) * scene.pixel_width;
    let position = select(model_space(rest), block_center / model_size(), EDGE_STYLE == BLOCKS);
    var shape = 0.0;
    if PATTERN != 0u {
        shape = model_pattern(position);
    }
    let noise = 0.5 + 0.5 * fractal_noise(position * params.scale, params.seed * 3u);
    return roughen(i32(shape * f32(PATTERN_LEVELS)), i32(noise * f32(PATTERN_LEVELS)));
}

fn surface(before: Surface) -> Surface {
    var point = before;
    let rank = f32(surface_rank(STEP, surface_pattern(point.rest))) / RANK_LEVELS;
    let edge = burn(rank, vec3i(block_of(point.rest)), false);
    point.color *= 1.0 - edge.a;
    point.specular *= 1.0 - edge.a;
    point.emission = mix(point.emission, edge.rgb, edge.a);
    point.gone |= past_cut(rank) < 0.0;
    // Ink around every hole would smother its edge.
    let margin = max(params.edge * RANK_LEVELS, 3.0 * fwidth(past_cut(rank)));
    point.has_lines &= params.amount <= 0.0 || (!point.culled && past_cut(rank) > margin);
    point.culled &= params.amount <= 0.0;
    return point;
}
