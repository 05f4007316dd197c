// A sprite's shape, and the distance to the edge of a shape.
//
// The distance transform runs along rows and then along columns, after Meijster, Roerdink and Hesselink. A wide one
// searches both in strides. Each pixel of the shape also says how much of it is covered, which places the edge between
// pixels. `graph/derived.rs` lists which of the parts below run. Their arguments are the range in which distances must
// be right, and the brush.
//
// The distance outwards and the distance inwards lie side by side in each part's result. Both are stored so that they are
// zero far outside the shape, where tiles can then be skipped: inwards as they are, and outwards subtracted from a limit.

const BRUSH_ROUND = 0u;
const BRUSH_SQUARE = 1u;
const BRUSH_DIAMOND = 2u;
const BRUSH_CROSS = 3u;

// Cover is a whole number of these, so that sums of it are exact.
const COVER_STEPS = 64.0;
// The limits are further than any search reaches, and small enough that floats hold every distance exactly.
const ROW_LIMIT = 2896.0;
const TERM_LIMIT = ROW_LIMIT * ROW_LIMIT;
const FARTHEST_SEARCH = 2800.0;

// Pixels from the middle of `at` to the edge of the source's shape, negative inside. Right up to the step's reach, and at least 8.
fn edge_distance(at: vec2i) -> f32 {
    let limit = max(frame.reach, 8.0) + 1.0;
    let distances = fxbake_plane_distance(PLANE_SOURCE, at, vec2(-1.0, limit), BRUSH_ROUND);
    return select(distances.x + 0.5, -0.5 - distances.y, distances.x <= -1.0);
}

// The gap between the pixel `at` and a plane's shape, and the gap between that pixel and what is outside the shape.
// The red of the plane is how much of each pixel the shape covers. Next to a whole pixel the gap is 0, and on one it is -1.
// A gap is at most `range.y`, and one below `range.x` may be given as any other number below `range.x`.
fn fxbake_plane_distance(plane: i32, at: vec2i, range: vec2f, brush: u32) -> vec2f {
    let search = host_derive(DERIVE_DISTANCE, plane, vec4(range.x, clamp(range.y, 0.0, FARTHEST_SEARCH), f32(brush), 0.0));
    let stored = fxbake_plane_at(search.plane, at);
    return vec2(search.arguments.y - stored.x, stored.y - 1.0);
}

fn alpha_level(at: vec2i) -> f32 {
    return floor(source(at).a * 255.0 + 0.5);
}

// The least and the greatest alpha level of the four pixels that lie `distance` from `at` along its row and its column.
fn levels_around(at: vec2i, distance: i32) -> vec2f {
    let across = vec2(alpha_level(at + vec2(distance, 0)), alpha_level(at - vec2(distance, 0)));
    let down = vec2(alpha_level(at + vec2(0, distance)), alpha_level(at - vec2(0, distance)));
    return vec2(min(min(across.x, across.y), min(down.x, down.y)), max(max(across.x, across.y), max(down.x, down.y)));
}

// Haze, such as a soft shadow or a glow, fades to nothing in some direction. Glass ends in an edge or a rim in all four.
fn is_haze(at: vec2i, alpha: f32, solid: f32, body: f32) -> bool {
    var fades = alpha < solid;
    var heading = vec2(1, 0);
    for (var turn = 0; turn < 4 && !fades && alpha < body; turn++) {
        var there = at;
        var last = alpha;
        var next = alpha;
        var fall = 0.0;
        var is_gentle = true;
        while (next >= solid) & (next < body) & is_gentle {
            there += heading;
            last = next;
            next = alpha_level(there);
            // Glass in front of a shadow ends in a sharp fall too.
            is_gentle = (next <= last + 24.0) & ((last - next <= 2.0 * fall + 20.0) | all(there == at + heading));
            fall = max(last - next, 0.0);
        }
        fades = is_gentle && next > 0.0 && next < solid && levels_around(there, 1).x > 0.0;
        heading = vec2(-heading.y, heading.x);
    }
    return fades;
}

fn has_haze() -> bool {
    return frame.has_haze != 0u;
}

// Of one pixel of the source: how much of it the shape covers, how much of it is left open beside the shape, and 1 if it is haze.
// Partial alpha is partial cover only where it falls away to nothing; elsewhere it is glass, which the shape covers wholly.
// The shape starts at an alpha of `threshold`. Below 0, it starts at a tenth of the greatest alpha and leaves out haze.
fn shape_at(at: vec2i, threshold: f32, is_smooth: bool) -> vec4f {
    let alpha = alpha_level(at);
    if alpha == 0.0 || alpha == 255.0 {
        return vec4(f32(alpha == 255.0), 0.0, 0.0, 0.0);
    }
    let solid = max(select(ceil(threshold * 255.0 - 0.01), floor(peak_alpha() * 25.5 + 0.94), threshold < 0.0), 1.0);
    let near = levels_around(at, 1);
    let body = floor(peak_alpha() * 250.0);
    if threshold < 0.0 && has_haze() && is_haze(at, alpha, solid, body) {
        // Beside the body, what a pixel has over the haze behind it is the body's own cover.
        let covered = clamp(floor((alpha - near.x) * COVER_STEPS / max(near.y - near.x, 1.0)), 0.0, COVER_STEPS);
        return vec4(select(0.0, covered / COVER_STEPS, (near.y >= body) & is_smooth), 0.0, 1.0, 0.0);
    }
    var falls_away = style_is(STYLE_ALPHA_IS_COVERAGE);
    var heading = vec2(1, 0);
    for (var turn = 0; turn < 4; turn++) {
        let next = alpha_level(at + heading);
        falls_away |= (next < solid) | ((next < alpha) & (alpha_level(at + 2 * heading) < solid));
        heading = vec2(-heading.y, heading.x);
    }
    let lowest = min(alpha, near.x);
    let highest = max(alpha, near.y);
    let whole = select(max(highest, levels_around(at, 2).y), 255.0, style_is(STYLE_ALPHA_IS_COVERAGE));
    // On a gentle slope the edge is where alpha crosses the threshold, so cover follows the slope.
    let is_gentle = (lowest > 0.0) & (highest - lowest < 2.0 * solid);
    let part = select(alpha, alpha - solid + 1.0, is_gentle) * COVER_STEPS + 0.5;
    let covered = clamp(floor(part / select(whole, max(highest - alpha, 1.0), is_gentle)), 1.0, COVER_STEPS);
    let fringe = vec2(covered / COVER_STEPS, (whole - alpha) / whole);
    return vec4(select(select(vec2(1.0, 0.0), fringe, falls_away & is_smooth), vec2(0.0), alpha < solid), 0.0, 0.0);
}

fn search_radius() -> i32 {
    return i32(ceil(frame.arguments.y));
}

fn search_is_wide() -> bool {
    return frame.arguments.y > DISTANCE_STRIDE;
}

fn distance_shape() -> vec4f {
    return shape_at(here, -1.0, !is_pixel_art());
}

// A *seed* is a pixel from which distances are measured. Its cost is its distance along the row, plus the share of it
// that is on the wrong side of the edge.
fn distance_seeds() -> vec4f {
    let cover = ceil(saturate(fxbake_plane_at(PLANE_PREVIOUS, here).r) * COVER_STEPS) / COVER_STEPS;
    return vec4(select(0.0, cover + (ROW_LIMIT - 1.0), cover > 0.0), select(ROW_LIMIT, cover, cover < 1.0), 0.0, 0.0);
}

fn best_in_row(count: i32, stride: i32) -> vec2f {
    var best = fxbake_plane_at(PLANE_PREVIOUS, here).xy;
    for (var offset = stride; offset <= count * stride; offset += stride) {
        let left = fxbake_plane_at(PLANE_PREVIOUS, here - vec2(offset, 0));
        let right = fxbake_plane_at(PLANE_PREVIOUS, here + vec2(offset, 0));
        best.x = max(max(best.x, left.x - f32(offset)), right.x - f32(offset));
        best.y = min(min(best.y, left.y + f32(offset)), right.y + f32(offset));
    }
    return best;
}

fn distance_near_rows() -> vec4f {
    return vec4(best_in_row(DISTANCE_STRIDE - 1, 1), 0.0, 0.0);
}

// For each side, the best seed of the row: what its offset adds to a distance, and the share on the wrong side.
fn distance_rows() -> vec4f {
    let stride = select(1, DISTANCE_STRIDE, search_is_wide());
    let best = best_in_row(search_radius() / stride, stride);
    let costs = vec2(ROW_LIMIT - best.x, best.y);
    let offsets = floor(costs);
    let terms = select(offsets, offsets * offsets, u32(frame.arguments.z) == BRUSH_ROUND);
    return vec4(select(0.0, TERM_LIMIT - terms.x, best.x > 0.0), terms.y, costs - offsets);
}

// The best of the rows from this one to a stride below it.
fn distance_blocks() -> vec4f {
    var best = fxbake_plane_at(PLANE_PREVIOUS, here).xy;
    for (var dy = 1; dy < DISTANCE_STRIDE; dy++) {
        let row = fxbake_plane_at(PLANE_PREVIOUS, here + vec2(0, dy));
        best = vec2(max(best.x, row.x), min(best.y, row.y));
    }
    return vec4(best, 0.0, 0.0);
}

fn brush_distance(stored: f32, side: i32, rows: i32) -> f32 {
    let dy = f32(abs(rows));
    let dx = select(TERM_LIMIT - stored, stored, side == 1);
    switch u32(frame.arguments.z) {
        case BRUSH_ROUND: { return sqrt(select(TERM_LIMIT + dy * dy - stored, stored + dy * dy, side == 1)); }
        case BRUSH_SQUARE: { return max(dx, dy); }
        case BRUSH_DIAMOND: { return dx + dy; }
        default: { return select(ROW_LIMIT, dx + dy, (dx == 0.0) | (dy == 0.0)); }
    }
}

fn seed_distance(side: i32, dy: i32) -> f32 {
    let row = fxbake_plane_at(select(PLANE_PREVIOUS, PLANE_BEFORE_PREVIOUS, search_is_wide()), here + vec2(0, dy));
    return brush_distance(row[side], side, dy) + row[2 + side];
}

// Looks into the rows from `first` to a stride further out, unless none of them could hold a nearer seed.
fn search_block(side: i32, first: i32, nearest_so_far: f32) -> f32 {
    var nearest = nearest_so_far;
    let top = min(first, first + sign(first) * (DISTANCE_STRIDE - 1));
    // A block that starts above the canvas is not stored, so its rows are searched untested.
    let is_stored = here.y + top >= 0;
    let could_be_nearer = brush_distance(fxbake_plane_at(PLANE_PREVIOUS, here + vec2(0, top))[side], side, first) < nearest;
    if select(here.y + top + DISTANCE_STRIDE > 0, false, is_stored) | could_be_nearer {
        for (var dy = top; dy < top + DISTANCE_STRIDE; dy++) {
            nearest = min(nearest, seed_distance(side, dy));
        }
    }
    return nearest;
}

// From the middle of this pixel to the middle of the nearest seed, plus that seed's share on the wrong side.
fn search_column(side: i32) -> f32 {
    let enough = frame.arguments.x + 1.0;
    var nearest = min(frame.arguments.y + 1.0, seed_distance(side, 0));
    let near = select(search_radius(), DISTANCE_STRIDE / 2, search_is_wide());
    if nearest > max(enough, 1.0) {
        for (var dy = 1; dy <= near; dy++) {
            nearest = min(nearest, min(seed_distance(side, dy), seed_distance(side, -dy)));
        }
        for (var dy = near + 1; dy <= search_radius() && nearest > max(enough, f32(dy)); dy += DISTANCE_STRIDE) {
            nearest = search_block(side, dy, search_block(side, -dy, nearest));
        }
    }
    return nearest;
}

fn distance_columns() -> vec4f {
    return vec4(frame.arguments.y + 1.0 - search_column(0), search_column(1), 0.0, 0.0);
}
