// Picks one of each pixel's 3 x 3 samples, as a pixel artist would. The surface that covers most of the pixel wins, unless
// a line passes through that is too thin to cover most of any pixel.

const MAJORITY = 5;
const CENTER_SAMPLE = 4;
// Real depths lie from 0 to 1.
const EMPTY_DEPTH = 2.0;
const BEYOND_ALL = 1.5;

fn sample_of(corner: vec2i, index: i32) -> vec2i {
    // index / 3, which is slow on a software adapter.
    let row = (index * 11) >> 5u;
    return corner + vec2(index - 3 * row, row);
}

fn sample_depth(sample: vec2i) -> f32 {
    let bits = textureLoad(aux_texture, scene.source.xy + clamp(sample, vec2(0), scene.source.zw - 1), 0);
    return select(EMPTY_DEPTH, bitcast<f32>(bits.x & GEOMETRY_DEPTH), is_within(sample, scene.source.zw) && bits.y >= GEOMETRY_PRESENT);
}

fn count_nearer(corner: vec2i, limit: f32) -> i32 {
    var count = 0;
    for (var index = 0; index < 9; index++) {
        count += i32(sample_depth(sample_of(corner, index)) < limit);
    }
    return count;
}

// Whether what is nearer than `limit`, on `count` samples, is a thin line whose middle lies in this pixel.
fn is_thin_line(corner: vec2i, limit: f32, count: i32) -> bool {
    // The neighbours' counts, and those of the whole columns and rows of three that they lie in.
    var beside: array<vec2i, 2>;
    var lines: array<vec2i, 2>;
    for (var index = 0; index < select(0, 9, count >= 2 && count < MAJORITY); index++) {
        let offset = sample_of(vec2(-1), index);
        let found = count_nearer(corner + 3 * offset, limit);
        for (var side = 0; side < 2; side++) {
            let is_there = offset == vec2(2 * side - 1);
            lines[side] += select(vec2(0), vec2(found), is_there);
            beside[side] += select(vec2(0), vec2(found), is_there & (offset.yx == vec2(0)));
        }
    }
    let totals = lines[0] + lines[1];
    let across = i32(totals.y < totals.x);
    let ends = vec2(lines[0][1 - across], lines[1][1 - across]);
    // A line continues past this pixel, which the rim of a solid shape does not.
    let goes_on = max(ends.x, ends.y) < 2 * MAJORITY || min(ends.x, ends.y) >= 2;
    return count > beside[0][across] && count >= beside[1][across] && goes_on && ends.x + ends.y >= 2;
}

@fragment
fn fs_resolve_pixel_art(@builtin(position) at: vec4f) -> FragmentOutput {
    let corner = (vec2i(at.xy) - scene.drawn.xy) * 3;
    var nearest = EMPTY_DEPTH;
    var marks = 0u;
    var all_have_lines = true;
    var colors: array<vec4f, 9>;
    for (var index = 0; index < 9; index++) {
        let sample = sample_of(corner, index);
        nearest = min(nearest, sample_depth(sample));
        let bits = textureLoad(aux_texture, scene.source.xy + sample, 0);
        marks |= bits.x;
        all_have_lines &= bits.y < GEOMETRY_PRESENT || (bits.x & GEOMETRY_HAS_LINES) != 0u;
        colors[index] = sqrt(textureLoad(source_texture, scene.source.xy + sample, 0));
    }
    let limit = min(nearest + scene.depth_gap, BEYOND_ALL);
    let count = count_nearer(corner, limit);
    // An effect that cuts the surface away clears `has_lines`. Otherwise the last sliver would reappear as a thin line.
    let shows_nearest = count >= MAJORITY || (all_have_lines && is_thin_line(corner, limit, count));
    let is_empty = !shows_nearest && count_nearer(corner, BEYOND_ALL) < MAJORITY;
    var candidates = 0u;
    for (var index = 0; index < 9; index++) {
        let depth = sample_depth(sample_of(corner, index));
        candidates |= u32(select(depth < BEYOND_ALL && (depth < limit) == shows_nearest, depth > BEYOND_ALL, is_empty)) << u32(index);
    }

    // The candidate most like the others, and of equals the one nearest to the middle.
    var best = vec2(3e38, 4.0);
    for (var index = 0; index < 9; index++) {
        var cost = 1e-3 * length(vec2f(sample_of(vec2(-1), index)));
        for (var other = 0; other < 9; other++) {
            cost += f32((candidates >> u32(other)) & 1u) * sqrt(length(colors[index] - colors[other]));
        }
        best = select(best, vec2(cost, f32(index)), ((candidates >> u32(index)) & 1u) == 1u && cost < best.x);
    }
    // Alpha-tested surfaces, such as fences and grass, use the centre sample. Voting would change how much of them is holes.
    let chosen = scene.source.xy + sample_of(corner, select(i32(best.y), CENTER_SAMPLE, (marks & GEOMETRY_CUT_OUT) != 0u));
    return FragmentOutput(textureLoad(source_texture, chosen, 0), textureLoad(aux_texture, chosen, 0));
}
