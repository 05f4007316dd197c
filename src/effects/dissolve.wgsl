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
    /// Blobs of noise along the longest side. Unless set, from 2 on small art to 4 on large. @optional @range 0.1 256 @slider 1 32
    scale: f32,
    /// How much noise roughens the other patterns. Unless set, 0.25, or 0 for a texture. @optional @range 0 1
    noise: f32,
    /// Picks another noise. @default 0 @slider 0 100
    seed: u32,
    /// The edge's width in pixels. Unless set, it suits the art's size: 3 at 128 pixels, and from 1 to 3 on pixel art. @optional @pixels @range 0 64 @slider 0 16
    edge_width: f32,
    /// The share of what is visible that is edge, in place of `edge_width`. Unless set, 0.05 for the `pixel` style on smooth art. @optional @range 0 1 @slider 0 0.4
    edge: f32,
    /// One colour, a list of stops from the cut inwards, or a picture of a ramp. @default #ffe9a0 #ff8a1c #c92a08
    edge_color: Ramp,
    /// The edge's brightness; above 1 it feeds bloom. Unless set, 4 if a `bloom` follows, and otherwise 1. @optional @range 0 100 @slider 0 10
    edge_intensity: f32,
    /// How dark the scorched band behind the edge is. Unless set, 0.85, or 0 on pixel art and beside `edge`. @optional @range 0 1
    char: f32,
    /// How many sparks rise from the cut. The canvas grows to hold them. @default 0 @range 0 1
    embers: f32,
    /// `pixel` cuts in square blocks, and lights a random half of those on the edge. @choices solid pixel
    edge_style: u32,
    /// The side of a block, in pixels. Unless set, 4, or a sixteenth of a smaller picture. @optional @pixels @range 1 256 @slider 1 16
    pixel_size: u32,
}

// A picture's pattern is all integers, so every adapter removes the same pixels.

override PATTERN: u32;
override EDGE_STYLE: u32;
override EMBERS: u32;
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
    return select(i32(frame.pixel_side), select(i32(params.pixel_size), suited, params.pixel_size == 0xffffffffu), EDGE_STYLE == BLOCKS);
}

// The canvas as it was before the embers grew it, or a tileset's cell.
fn margin() -> i32 {
    return select(i32(frame.reach), 0, is_tileset());
}

// The pattern is drawn on that canvas alone, with a pixel to spare.
fn border() -> i32 {
    return max(margin() - i32(frame.pixel_side), 0);
}

fn is_beyond_art(at: vec2i) -> bool {
    return EMBERS != 0u && !is_within(at - border(), frame.canvas - 2 * border());
}

/// @pass ranked
fn order(pixel: Pixel) -> vec4f {
    if is_beyond_art(pixel.at) {
        return vec4(0.0);
    }
    // Enlarged pixel art has the pattern of its own size, on the grid of its own pixels.
    let side = select(i32(frame.pixel_side), 1, EDGE_STYLE == BLOCKS);
    let start = margin() - (side - (frame.growth - margin()) % side) % side;
    let size = (pattern_size() - 2 * start) / side;
    let local = clamp((select(pixel.at, pixel.at % pattern_size(), is_tileset()) - start) / side, vec2(0), size - 1);
    let block = block_side() / side;
    let at = min(local / block * block + block / 2, size - 1);
    var shape = 0;
    if PATTERN != 0u {
        shape = picture_pattern(at, size);
    }
    return vec4(f32(roughen(shape, picture_noise(at, size))) / PATTERN_LEVELS);
}

// A pixel is gone once the cut has passed its rank. Both are whole numbers.
fn cut() -> f32 {
    return round(params.amount * RANK_LEVELS);
}

fn rank_at(at: vec2i) -> f32 {
    return order_at(at).r * RANK_LEVELS;
}

// A pixel some way from this one. The pattern goes on past the canvas's sides, and a tile's noise repeats.
fn beside(at: vec2i, offset: vec2i) -> vec2i {
    let size = pattern_size();
    let corner = select(vec2(0), at / size * size, is_tileset());
    let local = at - corner + offset;
    return corner + select(clamp(local, vec2(border()), size - 1 - border()), (local % size + size) % size, is_tileset() && PATTERN == 0u);
}

// How far the scorched band reaches from the cut, in widths of the edge.
const BAND = 2.75;

// Halfway across the edge, across all of it, and across the band too.
fn radii() -> vec3f {
    let half = max(round(params.edge_width / 2.0), 1.0);
    let whole = max(ceil(params.edge_width + 0.5), half + 1.0);
    return vec3(half, whole, max(round(BAND * params.edge_width), whole + 1.0));
}

fn on_ring(at: vec2i, radius: f32, tap: i32) -> vec2i {
    let angle = PI * f32(tap) / 4.0;
    return beside(at, vec2i(round(vec2(cos(angle), sin(angle)) * radius)));
}

/// The lowest rank within the first of the `radii`. Each of the next two passes spreads that further. @pass
fn inner(pixel: Pixel) -> vec4f {
    if is_beyond_art(pixel.at) {
        return vec4(0.0);
    }
    var lowest = order_at(pixel.at);
    for (var tap = 0; tap < 8; tap++) {
        lowest = min(lowest, order_at(on_ring(pixel.at, radii().x, tap)));
    }
    return lowest * RANK_LEVELS;
}

/// Its ring is a little wider, so that the diagonals round outwards where those of `inner` rounded inwards.
/// @pass
fn outer(pixel: Pixel) -> vec4f {
    if is_beyond_art(pixel.at) {
        return vec4(0.0);
    }
    var lowest = inner_at(pixel.at);
    for (var tap = 0; tap < 8; tap++) {
        lowest = min(lowest, inner_at(on_ring(pixel.at, radii().y - radii().x + 0.2, tap)));
    }
    return lowest;
}

// Among the visible pixels, or blocks, that are at most `radius` steps away.
fn lowest_in_diamond(at: vec2i, radius: f32) -> f32 {
    let side = block_side();
    let stride = max(i32(radius) / 4, 1);
    var lowest = rank_at(at);
    for (var y = -i32(radius); y <= i32(radius); y += stride) {
        for (var x = abs(y) - i32(radius); x <= i32(radius) - abs(y); x += stride) {
            let there = at + vec2(x, y) * side;
            lowest = select(lowest, min(lowest, rank_at(there)), source(there).a > 0.0);
        }
    }
    return lowest;
}

fn is_crisp() -> bool {
    return is_pixel_art() || EDGE_STYLE == BLOCKS;
}

/// The ranks at which the cut comes within some distances of a pixel. None depends on the amount, so they are found once for all frames.
/// For a crisp cut the distances are each third of the edge and then the band. Otherwise green and blue are for the last two `radii`.
/// Red is then the rank at which the cut has crossed the pixel, and alpha is the ranks that it takes to cross. @pass
fn front(pixel: Pixel) -> vec4f {
    let at = pixel.at;
    if pixel.color.a == 0.0 {
        return vec4(0.0);
    } else if is_crisp() {
        let width = max(round(params.edge_width / f32(block_side())), min(params.edge_width, 1.0));
        let reaches = round(width * vec4(1.0 / 3.0, 2.0 / 3.0, 1.0, 2.0));
        return vec4(lowest_in_diamond(at, reaches.x), lowest_in_diamond(at, reaches.y), lowest_in_diamond(at, reaches.z), lowest_in_diamond(at, reaches.w));
    }
    var lowest = outer_at(at).r;
    for (var tap = 0; tap < 8; tap++) {
        lowest = min(lowest, outer_at(on_ring(at, radii().z - radii().y, tap)).r);
    }
    let slope = vec2(rank_at(beside(at, vec2(1, 0))) - rank_at(beside(at, vec2(-1, 0))), rank_at(beside(at, vec2(0, 1))) - rank_at(beside(at, vec2(0, -1))));
    let half = max(length(slope) / 4.0, 0.5);
    let end = min(rank_at(at) + half, RANK_LEVELS);
    let start = max(rank_at(at) - half, 0.0);
    return vec4(end, outer_at(at).r, min(lowest, start), max(end - start, 0.5));
}

struct Burn {
    // From 0 at the cut to 1 at the inner side of the edge.
    along: f32,
    // How much of the pixel is edge.
    lit: f32,
    // How much of `char` it takes.
    scorch: f32,
}

// `distance` is from the cut, and `softness` the width of a pixel, both in widths of the edge.
fn burn_at(distance: f32, softness: f32) -> Burn {
    let scorch = saturate(distance * (-1.0 / (BAND - 1.4)) + BAND / (BAND - 1.4));
    return Burn(distance, saturate(distance * (-1.0 / softness) + (1.0 / softness + 0.5)), scorch);
}

// For an edge that is a share of what is visible.
fn burn_share(rank: f32, block: vec3i) -> Burn {
    let width = round(params.edge * RANK_LEVELS);
    var burn = burn_at((rank - cut()) / max(width, 1.0), 1.0);
    let is_lit = EDGE_STYLE != BLOCKS || (hash_cell(block, params.seed + 99u) & 256u) != 0u;
    burn.lit = f32(is_lit && rank - cut() < width);
    return burn;
}

fn burn_crisp(front: vec4f) -> Burn {
    let is_near = front < vec4(cut());
    return Burn(select(select(5.0, 3.0, is_near.y), 1.0, is_near.x) / 6.0, f32(is_near.z), f32(is_near.w));
}

// Distances are counted in steps of this many pixels. The eye does not see them, and the picture packs far smaller.
const STEP_OF_EDGE = 0.55;

fn burn_smooth(rank: f32, front: vec2f) -> Burn {
    let later = vec2(rank, front.x);
    let shares = saturate((later - cut()) / (later - front + 1e-3));
    let width = max(params.edge_width, 1e-3);
    let distance = dot(shares, vec2(radii().y, max(BAND * width - radii().y, 0.0)) / STEP_OF_EDGE);
    return burn_at(floor(distance) * (STEP_OF_EDGE / width) + 0.5 * STEP_OF_EDGE / width, 1.0 / width);
}

// What is left of a colour in the band: soot, a little warm.
const SOOT = vec3(0.018, 0.008, 0.005);

// How much of its own colour a pixel keeps. Squared, it darkens about evenly to the eye.
fn unscorched(burn: Burn) -> f32 {
    let kept = 1.0 - params.char * burn.scorch;
    return kept * kept;
}

// The edge's light, and in alpha how much of the surface it replaces.
fn edge_light(burn: Burn, is_stop: bool) -> vec4f {
    var color = sample_ramp_or_stop(params.edge_color, burn.along, is_stop);
    if params.edge < 0.0 && !is_stop {
        color = sample_ramp_coarsely(params.edge_color, burn.along);
    }
    return vec4(color.rgb * params.edge_intensity, color.a * burn.lit);
}

fn burnt(pixel: Pixel) -> vec4f {
    let rank = rank_at(pixel.at);
    let front = front_at(pixel.at);
    let by_share = params.edge >= 0.0;
    // The cut changes the pixel from the first of these ranks on, and has removed it at the second.
    let by_width = select(front.z, front.w, is_crisp() && params.char > 0.0);
    let fading = select(front.x - front.w, RANK_LEVELS, is_crisp());
    let first = select(by_width, max(min(rank - BAND * params.edge * RANK_LEVELS, fading), 0.0), by_share);
    let end = select(front.x, select(0.0, rank + 1.0, pixel.color.a > 0.0), is_crisp());
    var color = vec4(0.0);
    if cut() < end {
        color = pixel.color;
        if cut() > first {
            let left = select(round(saturate((end - cut()) / front.w) * 6.0) * (1.0 / 6.0), 1.0, is_crisp());
            color = left * at_edge(pixel, rank, front);
        }
    }
    return color;
}

fn at_edge(pixel: Pixel, rank: f32, front: vec4f) -> vec4f {
    let by_share = params.edge >= 0.0;
    var burn: Burn;
    if by_share {
        burn = burn_share(rank, vec3(pixel.at / block_side(), 0));
    } else if is_crisp() {
        burn = burn_crisp(front);
    } else {
        burn = burn_smooth(rank, front.yz);
    }
    let edge = edge_light(burn, select(is_pixel_art(), style_is(STYLE_HAS_PALETTE), by_share));
    let kept = unscorched(burn);
    return vec4(pixel.color.rgb * (kept * (1.0 - edge.a)) + mix(SOOT * (1.0 - kept), edge.rgb, edge.a) * pixel.color.a, pixel.color.a);
}

// Each square of a grid may give off one spark, which rises through the three squares above.
fn square_side() -> i32 {
    return max(i32(ceil(frame.reach / 3.0)), 2);
}

/// The rank at which the spark of this pixel's square is born. 0 stands for no spark. @pass
fn births(pixel: Pixel) -> vec4f {
    let square = pixel.at / square_side();
    let middle = square * square_side() + square_side() / 2;
    let sparks = source(middle).a > 0.0 && source(middle).a > 0.5 * peak_alpha() && random(vec3(square, 7), params.seed) < params.embers;
    return vec4(select(0.0, rank_at(middle) + 1.0, sparks));
}

// The share of the whole dissolve for which a spark lives, unless the end comes first.
const SPARK_LIFE = 0.4;

fn sparks(at: vec2i) -> vec4f {
    let side = f32(square_side());
    let radius = max(0.6 * params.edge_width, 1.1);
    // How much of the pixel the nearest spark covers, and its age from 0 to 1.
    var best = vec2(0.0);
    for (var below = 0; below < 4; below++) {
        let birth = births_at(at + vec2(0, below * square_side())).r;
        let lived = cut() - birth;
        if birth > 0.0 && lived > 0.0 && lived < SPARK_LIFE * RANK_LEVELS {
            let age = lived / clamp(RANK_LEVELS - birth, 1.0, SPARK_LIFE * RANK_LEVELS);
            let luck = fract(birth * vec2(0.618034, 0.754878));
            let sway = abs(fract(luck.x + 0.6 * age) * 4.0 - 2.0) - 1.0;
            let rise = frame.reach * (0.55 + 0.45 * luck.y) * lived / (SPARK_LIFE * RANK_LEVELS);
            let away = vec2f(at % square_side()) + 0.5 - vec2(side / 2.0 + sway * max(side / 2.0 - radius - 0.5, 0.0), side * (0.5 + f32(below)) - rise);
            let size = radius * (1.0 - 0.6 * age) * (0.7 + 0.5 * luck.x);
            let soft = saturate(size + 0.5 - length(away * vec2(1.0, 0.55))) * saturate(3.0 * (1.0 - age));
            let cover = select(soft, f32(all(abs(away + 0.01) < vec2(frame.pixel_side / 2.0)) && age < 1.0), is_pixel_art());
            best = select(best, vec2(cover, age), cover > best.x);
        }
    }
    var light = vec4(0.0);
    if best.x > 0.0 {
        light = premultiply(edge_light(Burn(0.15 + 0.7 * best.y, 1.0, 0.0), is_pixel_art())) * best.x;
    }
    return light;
}

fn image(pixel: Pixel) -> vec4f {
    let color = burnt(pixel);
    if EMBERS == 0u {
        return color;
    }
    let light = sparks(pixel.at);
    return light + color * (1.0 - light.a);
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

// From 0 to 1.
fn surface_level(rest: vec3f) -> f32 {
    let block_center = (block_of(rest) + 0.5 - BLOCK_OFFSET) * f32(params.pixel_size) * scene.pixel_width;
    let position = select(model_space(rest), block_center / model_size(), EDGE_STYLE == BLOCKS);
    let noise = 0.5 + 0.5 * fractal_noise(position * params.scale, params.seed * 3u);
    if PATTERN == 0u {
        return noise;
    }
    return mix(model_pattern(position), noise, params.noise);
}

fn whole_level(level: f32) -> u32 {
    return u32(clamp(level * PATTERN_LEVELS, 0.0, PATTERN_LEVELS - 1.0));
}

fn surface_pattern(rest: vec3f) -> u32 {
    return whole_level(surface_level(rest));
}

// The level at which the cut lies.
fn cut_level() -> f32 {
    var level = 0u;
    for (var step = PATTERN_LEVELS / 2u; step > 0u; step >>= 1u) {
        level += select(0u, step, f32(surface_rank(STEP, level + step)) < cut());
    }
    return f32(level + 1u) / PATTERN_LEVELS;
}

// A texture has no pixels of a picture to go by, so its edge is this share of the model's size.
const TEXTURE_EDGE = 0.015;

fn surface(before: Surface) -> Surface {
    var point = before;
    let level = surface_level(point.rest);
    let rank = f32(surface_rank(STEP, whole_level(level)));
    var burn = burn_share(rank, vec3i(block_of(point.rest)));
    // Ink around every hole would smother its edge.
    var is_clear_of_edge = rank - cut() > max(params.edge * RANK_LEVELS, 3.0 * fwidth(rank));
    // The pattern's slope for each unit of the model. Its floor keeps the edge whole where the pattern is level.
    let steps = vec2(length(dpdx(point.rest)), length(dpdy(point.rest)));
    let least = 0.2 * select(1.0, params.scale, PATTERN == 0u) / model_size();
    let slope = length(vec3(vec2(dpdx(level), dpdy(level)) / max(steps, vec2(1e-12)), least));
    if params.edge < 0.0 {
        let width = max(select(params.edge_width * scene.pixel_width, TEXTURE_EDGE * model_size(), params.edge_width < 0.0), 1e-12);
        burn = burn_at(max(level - cut_level(), 0.0) / slope / width, 0.5 * scene.pixel_width / width);
        is_clear_of_edge = burn.along > 1.0;
    }
    if params.amount > 0.0 {
        let edge = edge_light(burn, false);
        point.color = mix(SOOT, point.color, unscorched(burn)) * (1.0 - edge.a);
        point.specular *= (1.0 - edge.a) * (1.0 - params.char * burn.scorch);
        point.emission = mix(point.emission, edge.rgb, edge.a);
        point.gone |= rank < cut();
        point.has_lines &= !point.culled && is_clear_of_edge;
        point.culled = false;
    }
    return point;
}
