//! Breaks the art into shards that fly apart, fall and fade. The canvas grows to hold their flight.

struct Params {
    /// 0 is whole and 1 is gone. Unless set, it runs from 0 to 1 over time, and is 0.5 elsewhere. @optional @range 0 1
    amount: f32,
    /// How many shards the box around the art breaks into. Unless set, from 9 on the smallest art to 24. @optional @range 1 64
    pieces: i32,
    /// How far the fastest shards fly, in pixels. Unless set, two fifths of the art's size. @optional @pixels @range 0 1024 @slider 0 128
    force: f32,
    /// How far they fall by the end, in pixels. Below 0 they rise. Unless set, a third of the art's size. @optional @pixels @range -512 512 @slider -128 128
    gravity: f32,
    /// The most that a shard turns, in degrees. @default 200 @range 0 3600 @slider 0 720
    spin: f32,
    /// Picks other shards. @default 0 @slider 0 100
    seed: u32,
}

fn chance(piece: i32, which: i32) -> f32 {
    return random(vec3(piece, which, 0), params.seed);
}

// Each shard is what lies nearest to a site. The sites are shared evenly among rows, and then scattered.
fn rows() -> f32 {
    return clamp(round(sqrt(f32(params.pieces) * art_size().y / art_size().x)), 1.0, f32(params.pieces));
}

fn site(piece: i32) -> vec2f {
    let along = (f32(piece) + 0.1 + 0.8 * chance(piece, 0)) * rows() / f32(params.pieces);
    // On a grid of 16ths of a pixel, every adapter finds the same nearest site.
    return art_corner() + round(16.0 * art_size() * vec2(fract(along), (floor(along) + 0.1 + 0.8 * chance(piece, 1)) / rows())) / 16.0;
}

/// Each visible pixel's shard, counted from 1, and its distance to the nearest crack. @pass
fn shards(pixel: Pixel) -> vec4f {
    if pixel.color.a == 0.0 {
        return vec4(0.0);
    }
    let position = art_position(pixel.at);
    // The squared distance to a site, the site, and its number.
    var nearest = vec4(3e38, 0.0, 0.0, 0.0);
    var second = nearest;
    for (var piece = 0; piece < params.pieces; piece++) {
        let own_site = site(piece);
        let away = position - own_site;
        let own = vec4(dot(away, away), own_site, f32(piece + 1));
        second = select(select(second, own, own.x < second.x), nearest, own.x < nearest.x);
        nearest = select(nearest, own, own.x < nearest.x);
    }
    return vec4(nearest.w, min((second.x - nearest.x) / max(2.0 * distance(second.yz, nearest.yz), 1e-3), 4.0), 0.0, 0.0);
}

fn flight(piece: i32) -> vec2f {
    let outwards = (site(piece) - art_corner()) / art_size() * 2.0 - 1.0;
    let heading = outwards + (vec2(chance(piece, 2), chance(piece, 3)) - 0.5) * 0.7 - vec2(0.0, 0.35 * sign(params.gravity));
    let speed = params.force * (0.55 + 0.45 * chance(piece, 4)) / max(length(heading), 0.8);
    let left = 1.0 - params.amount;
    return heading * speed * (1.0 - left * left) + vec2(0.0, params.gravity * params.amount * params.amount);
}

fn place(piece: i32) -> vec2f {
    return site(piece) + art_steps(flight(piece));
}

// Shards dwindle at their own rates, which is how pixel art goes without fading.
fn size_of(piece: i32) -> f32 {
    return 1.0 - smoothstep(0.2 + 0.35 * chance(piece, 6), 1.0, params.amount);
}

// Where the shard that covers a position came from, and its rotation's cosine and sine.
fn shard_over(position: vec2f) -> vec4f {
    // No pixel of a shard lies further than this from its site. Earlier steps may have drawn around the art.
    let cell = art_size() / vec2(f32(params.pieces) / rows(), rows());
    let radius = 0.9 * length(cell) + 1.5 * (f32(frame.growth) - frame.reach);
    var bounds = vec4(3e38);
    for (var piece = 0; piece < params.pieces; piece++) {
        let middle = place(piece);
        bounds = min(bounds, vec4(middle, -middle) - radius * size_of(piece));
    }
    var found = vec4(-1e4, -1e4, 1.0, 0.0);
    if all(vec2(position.x, -position.x) > bounds.xz) & all(vec2(position.y, -position.y) > bounds.yw) {
        for (var piece = 0; piece < params.pieces; piece++) {
            let away = position - place(piece);
            let size = size_of(piece);
            if all(abs(away) < vec2(radius * size)) {
                let turn = rotation_by(params.spin * params.amount * (2.0 * chance(piece, 5) - 1.0));
                let back = turn * (1.0 / max(size, 1e-3));
                // Each bracket changes along one axis alone, so the processor computes it once for a column or a row.
                let origin = (site(piece) + away.x * vec2(back[0].x, back[1].x)) + (away.y * vec2(back[0].y, back[1].y));
                found = select(found, vec4(origin, turn[0]), shards_at(vec2i(floor(origin + 0.002))).r == f32(piece + 1));
            }
        }
    }
    return found;
}

/// @moves
fn image(pixel: Pixel) -> vec4f {
    if params.amount <= 0.0 {
        return pixel.color;
    }
    let found = shard_over(art_position(pixel.at));
    var color = vec4(0.0);
    if found.x > -1e4 {
        color = turned_with(sample_art(found.xy), mat2x2(found.z, found.w, -found.w, found.z));
        if !is_pixel_art() {
            color *= saturate(crack_distance(found.xy) + 1.0 - min(12.0 * params.amount, 1.4)) * (1.0 - smoothstep(0.7, 1.0, params.amount));
        }
    }
    return color;
}

// Between pixels. A pixel of another shard lies on the far side of the crack.
fn crack_distance(position: vec2f) -> f32 {
    let own = shards_at(vec2i(floor(position + 0.002)));
    let low = vec2i(floor(position - 0.5));
    let blend = position - 0.5 - floor(position - 0.5);
    var sum = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let step = vec2(corner & 1, corner >> 1u);
        let there = shards_at(low + step);
        let weights = select(1.0 - blend, blend, step == vec2(1));
        sum += weights.x * weights.y * select(select(-there.g, there.g, there.r == own.r), own.g, there.r == 0.0);
    }
    return sum;
}
