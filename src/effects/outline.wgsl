//! Draws a stroke around a sprite's shape. The canvas grows to hold it, and the pivot stays on the same art pixel.

struct Params {
    /// Thickness in pixels. @default 2 @pixels @range 0 256 @slider 0 16
    width: f32,
    /// The stroke's colour. @default black
    color: Color,
    /// Which side of the shape's edge the stroke lies on. @choices outside inside center
    position: u32,
    /// The brush. `cross` is the classic shift in four directions. @choices round square diamond cross
    shape: u32,
    /// Pixels over which the stroke fades out beyond its width, as a glow. @default 0 @pixels @range 0 256 @slider 0 32
    softness: f32,
    /// Leaves the sprite out. @default false
    only: Toggle,
    /// Smooths the stroke's edge. Unless set, it is off for a source whose alpha is only 0 and 255. @optional
    antialias: Toggle,
    /// The least alpha that belongs to the shape. Unless set, a tenth of the frame's greatest alpha, and a soft shadow or glow around a solid body is left out. @optional @range 0 1
    threshold: f32,
}

// An exact distance transform in two halves, rows and then columns, after Meijster, Roerdink and
// Hesselink. Wide strokes search both in strides. Each pixel of the shape also says how much of
// it is covered, which places the edge between pixels. Loops test at their end, because a software
// adapter runs a loop's body once more under a mask when it tests at the start.

override POSITION: u32;
override SHAPE: u32;

const INSIDE = 1u;
const CENTER = 2u;
const ROUND = 0u;
const SQUARE = 1u;
const DIAMOND = 2u;

const STRIDE = 8;
// A seed is its distance along the row times STEP_COST, plus how far its cover falls short of FULL.
const FULL = 63;
const STEP_COST = 64;
const NO_SEED = 0xffff;

fn is_smooth() -> bool {
    return select(!is_pixel_art(), params.antialias == 1u, params.antialias <= 1u);
}

// Outwards and inwards from the edge.
fn widths() -> vec2f {
    let half = select(ceil(params.width / 2.0), params.width / 2.0, is_smooth());
    let outer = select(select(params.width, 0.0, POSITION == INSIDE), half, POSITION == CENTER);
    return vec2(outer, params.width - outer);
}

fn search_radius() -> i32 {
    return i32(ceil(max(widths().x, widths().y) + params.softness));
}

fn alpha_at(at: vec2i) -> i32 {
    return i32(source(at).a * 255.0 + 0.5);
}

fn solid_alpha() -> i32 {
    let share_of_peak = i32(peak_alpha() * 25.5 + 0.94);
    return max(select(i32(ceil(params.threshold * 255.0 - 0.01)), share_of_peak, params.threshold < 0.0), 1);
}

// Marks a pixel of a soft shadow or glow, over which the stroke is drawn.
const HAZE = 0x10000u;

fn lowest_around(at: vec2i) -> i32 {
    return min(min(alpha_at(at + vec2(1, 0)), alpha_at(at - vec2(1, 0))), min(alpha_at(at + vec2(0, 1)), alpha_at(at - vec2(0, 1))));
}

// Haze fades to nothing in some direction. Glass ends in an edge or a rim in all four.
fn is_haze(at: vec2i, alpha: i32, body: i32) -> bool {
    let solid = solid_alpha();
    var fades = alpha < solid;
    var heading = vec2(1, 0);
    for (var turn = 0; turn < 4 && !fades && alpha < body; turn++) {
        var there = at;
        var last = alpha;
        var next = alpha;
        var fall = 0;
        var is_gentle = true;
        while next >= solid && next < body && is_gentle {
            there += heading;
            last = next;
            next = alpha_at(there);
            // Glass in front of a shadow ends in a sharp fall too.
            is_gentle = next <= last + 24 && (last - next <= 2 * fall + 20 || all(there == at + heading));
            fall = max(last - next, 0);
        }
        fades = is_gentle && next > 0 && next < solid && lowest_around(there) > 0;
        heading = vec2(-heading.y, heading.x);
    }
    return fades;
}

// Beside the body, what a pixel has over the haze behind it is the body's own cover.
fn haze_cover(at: vec2i, alpha: i32, body: i32) -> u32 {
    let highest = max(max(alpha_at(at + vec2(1, 0)), alpha_at(at - vec2(1, 0))), max(alpha_at(at + vec2(0, 1)), alpha_at(at - vec2(0, 1))));
    let lowest = lowest_around(at);
    let covered = clamp((alpha - lowest) * FULL / max(highest - lowest, 1), 0, FULL);
    return HAZE | u32(select(0, covered, highest >= body && is_smooth()));
}

// How much of a pixel the shape covers, and how much of the stroke shows behind it. Partial alpha
// is partial cover only where it falls away to nothing; elsewhere it is glass.
fn cover(pixel: Pixel) -> vec4u {
    let solid = solid_alpha();
    let alpha = alpha_at(pixel.at);
    if HAS_HAZE && frame_is(FRAME_HAS_HAZE) && params.threshold < 0.0 {
        let body = i32(peak_alpha() * 250.0);
        if is_haze(pixel.at, alpha, body) {
            return vec4(haze_cover(pixel.at, alpha, body));
        }
    }
    var lowest = alpha;
    var highest = alpha;
    var interior = alpha;
    var falls_away = false;
    var heading = vec2(1, 0);
    loop {
        let near = alpha_at(pixel.at + heading);
        let far = alpha_at(pixel.at + 2 * heading);
        lowest = min(lowest, near);
        highest = max(highest, near);
        interior = max(interior, max(near, far));
        falls_away |= near < solid || (near < alpha && far < solid);
        continuing {
            heading = vec2(-heading.y, heading.x);
            break if heading.x == 1 || alpha < solid || alpha == 255 || !is_smooth();
        }
    }

    let is_opaque_mesh = frame_is(FRAME_ALPHA_IS_COVER);
    let is_fringe = is_smooth() && alpha < 255 && (falls_away || is_opaque_mesh);
    let whole = f32(select(max(interior, 1), 255, is_opaque_mesh));

    // On a gentle slope the edge is where alpha crosses the threshold, so cover follows the slope.
    let is_gentle = lowest > 0 && highest - lowest < 2 * solid;
    let part = f32(select(alpha, alpha - solid + 1, is_gentle) * FULL) + 0.5;
    let covered = select(FULL, clamp(i32(part / select(whole, f32(max(highest - alpha, 1)), is_gentle)), 1, FULL), is_fringe);
    let behind = select(0, i32(((whole - f32(alpha)) * 255.0 + 0.5) / whole), is_fringe);
    return vec4(u32(select(covered | (behind << 8u), 0, alpha < solid)));
}

// 0, 1, -1, 2, -2, ... Searches go this way round so that they can stop early.
fn outwards(offset: i32) -> i32 {
    return i32(offset <= 0) - offset;
}

fn pack_seeds(seeds: vec2i) -> vec4u {
    let kept = min(seeds, vec2(NO_SEED));
    return vec4(select(u32(kept.x), 0u, POSITION == INSIDE) | select(0u, u32(kept.y) << 16u, POSITION >= INSIDE));
}

fn unpack_seeds(packed: vec4u) -> vec2i {
    return vec2(i32(packed.x & 0xffffu), i32(packed.x >> 16u));
}

fn seeds_at(pixel: Pixel, dx: i32) -> vec2i {
    let covered = i32(pass0(vec2(clamp(pixel.at.x + dx, 0, pixel.size.x - 1), pixel.at.y)).x & 0xffu);
    let shortfall = vec2(FULL - covered, covered);
    return select(abs(dx) * STEP_COST + shortfall, vec2(NO_SEED), shortfall == vec2(FULL));
}

// The nearest pixel in the row that is in the shape, and the nearest that is out of it.
fn rows(pixel: Pixel) -> vec4u {
    let radius = min(search_radius(), STRIDE);
    var seeds = vec2(NO_SEED, min(pixel.at.x + 1, pixel.size.x - pixel.at.x) * STEP_COST);
    var dx = 0;
    loop {
        seeds = min(seeds, seeds_at(pixel, dx));
        continuing {
            dx = outwards(dx);
            let wanted = select(vec2(0), seeds, vec2(POSITION != INSIDE, POSITION >= INSIDE));
            break if abs(dx) > radius || all(wanted <= vec2(abs(dx) * STEP_COST));
        }
    }
    return pack_seeds(seeds);
}

fn wide_rows(pixel: Pixel) -> vec4u {
    let radius = search_radius() & -STRIDE;
    var seeds = vec2(NO_SEED);
    for (var dx = -radius; dx <= radius; dx += STRIDE) {
        let there = vec2(clamp(pixel.at.x + dx, 0, pixel.size.x - 1), pixel.at.y);
        seeds = min(seeds, unpack_seeds(pass1(there)) + abs(dx) * STEP_COST);
    }
    return pack_seeds(seeds);
}

// The best seeds of each run of STRIDE rows.
fn blocks(pixel: Pixel) -> vec4u {
    var seeds = vec2(NO_SEED);
    for (var row = 0; row < STRIDE; row++) {
        seeds = min(seeds, unpack_seeds(pass2(vec2(pixel.at.x, min(pixel.at.y * STRIDE + row, pixel.size.y - 1)))));
    }
    return pack_seeds(seeds);
}

fn brush_distance(dx: f32, dy: f32) -> f32 {
    // The bias makes a crisp brush of width w hold exactly the pixels with dx² + dy² < w² + w.
    let round = sqrt(dx * dx + dy * dy + select(0.75, 0.0, is_smooth()));
    let cross = select(1e6, dx + dy, dx == 0.0 || dy == 0.0);
    return select(select(select(cross, dx + dy, SHAPE == DIAMOND), max(dx, dy), SHAPE == SQUARE), round, SHAPE == ROUND);
}

fn seed_distance(seed: i32, dy: i32) -> f32 {
    return brush_distance(f32(seed >> 6u), f32(abs(dy))) - 1.0 + f32(seed & FULL) / f32(FULL);
}

fn search_rows(pixel: Pixel, side: i32, enough: f32, limit: f32) -> f32 {
    let radius = search_radius();
    var nearest = limit;
    var dy = 0;
    loop {
        let there = vec2(pixel.at.x, clamp(pixel.at.y + dy, 0, pixel.size.y - 1));
        nearest = min(nearest, seed_distance(unpack_seeds(pass1(there))[side], dy));
        continuing {
            dy = outwards(dy);
            break if abs(dy) > radius || nearest <= max(enough, f32(abs(dy) - 1));
        }
    }
    return nearest;
}

// Visits blocks from the nearest outwards, and looks into one only if it could hold a nearer seed.
fn search_blocks(pixel: Pixel, side: i32, enough: f32, limit: f32) -> f32 {
    let radius = search_radius() / STRIDE + 1;
    var nearest = limit;
    for (var offset = 0; abs(offset) <= radius && nearest > enough; offset = outwards(offset)) {
        let block = (pixel.at.y >> 3u) + offset;
        let top = clamp(block, 0, (pixel.size.y - 1) >> 3u) * STRIDE;
        let best = unpack_seeds(pass3(vec2(pixel.at.x, top >> 3u)))[side];
        let dy = clamp(pixel.at.y, top, top + STRIDE - 1) - pixel.at.y;
        let promising = top == block * STRIDE && seed_distance(best & -STEP_COST, dy) < nearest;
        let end = select(top, min(top + STRIDE, pixel.size.y), promising);
        for (var y = top; y < end; y++) {
            nearest = min(nearest, seed_distance(unpack_seeds(pass2(vec2(pixel.at.x, y)))[side], y - pixel.at.y));
        }
    }
    return nearest;
}

// How much of a pixel lies in the outer (0) or inner (1) half of the stroke.
fn stroke(pixel: Pixel, side: i32) -> f32 {
    let width = widths()[side];
    let reach = width + params.softness;
    let beyond_canvas = seed_distance(0, min(pixel.at.y + 1, pixel.size.y - pixel.at.y));
    let limit = select(reach, min(reach, beyond_canvas), side == 1);
    var nearest: f32;
    if PASS_COUNT > 2u {
        nearest = search_blocks(pixel, side, width - 1.0, limit);
    } else {
        nearest = search_rows(pixel, side, width - 1.0, limit);
    }
    let fade = saturate((reach - nearest) / (1.0 + params.softness));
    let soft = mix(fade, fade * fade, min(params.softness, 1.0));
    let crisp = max(f32(width - nearest > 0.5), select(0.0, soft, params.softness > 0.0));
    return select(crisp, soft, is_smooth());
}

fn image(pixel: Pixel) -> vec4f {
    let paint = premultiply(params.color);
    let shape = pass0(pixel.at).x;
    let is_solid = shape != 0u && shape < HAZE;
    let gap = f32((shape >> 8u) & 255u) / 255.0;
    var color = select(pixel.color, vec4(0.0), params.only == 1u);
    if POSITION >= INSIDE {
        let inner = select(0.0, stroke(pixel, 1), is_solid) * min(widths().y + params.softness, 1.0);
        color = color * (1.0 - inner * paint.a) + paint * inner * (1.0 - gap);
    }
    if POSITION != INSIDE {
        let fringe = min(gap, widths().x + params.softness);
        let outer = stroke(pixel, 0);
        let over_haze = outer * (1.0 - f32(shape & 255u) / f32(FULL));
        let behind = color + paint * select(outer * (1.0 - pixel.color.a), fringe, is_solid);
        color = select(behind, color * (1.0 - over_haze * paint.a) + paint * over_haze, shape >= HAZE);
    }
    return color;
}
