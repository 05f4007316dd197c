//! Sets the art alight: tongues of fire rise from its shape. It loops, and the canvas grows by the height.

struct Params {
    /// How high the flames rise above the shape, in pixels. Unless set, half the art's size. @optional @pixels @range 0 512 @slider 0 96
    height: f32,
    /// The fire's colours, from its core outwards. @default #fff6c4 #ffc93c #ff7b1c #d92e12
    colors: Ramp,
    /// How fast the fire rises. At 1 it climbs twice its height in one loop. @default 1 @range 0 16 @slider 0 4
    speed: f32,
    /// Picks other flames. @default 0 @slider 0 100
    seed: u32,
}

const FUEL_TAPS = 12;

// The tallest that the flames get. A keyframed height then changes their length, and not their pattern.
fn full_height() -> f32 {
    return max(frame.reach, 3.0);
}

// The rows that the noise rises in one loop.
fn travel() -> f32 {
    return 2.0 * params.speed * full_height();
}

// How many times the noise repeats on that way, since one repeat must fit the canvas.
fn repeats() -> f32 {
    return ceil(travel() / min(2.0 * full_height(), f32(pattern_size().y)) - 0.001);
}

fn period() -> i32 {
    return max(i32(select(min(2.0 * full_height(), f32(pattern_size().y)), travel() / repeats(), repeats() > 0.0)), 2);
}

/// Two noises, which repeat down the canvas. @pass
fn turbulence(pixel: Pixel) -> vec4f {
    // The two blurs carry heat less than this far to the side of the canvas that the step was given.
    let unheated = select(i32(frame.reach - 0.26 * full_height() - 8.0 * frame.pixel_side), 0, is_tileset());
    if pixel.at.y >= period() || pixel.at.x < unheated || pixel.at.x >= frame.canvas.x - unheated {
        return vec4(0.0);
    }
    let across = max(vec2(0.36, 0.2) * full_height(), vec2(4.5, 2.5) * frame.pixel_side);
    let columns = select(vec2(1e4), max(round(f32(frame.cell.x) / across), vec2(1.0)), is_tileset());
    let x = (f32(pixel.at.x) + 0.5) / select(across, f32(frame.cell.x) / columns, is_tileset());
    let y = (f32(pixel.at.y) + 0.5) / f32(period());
    let rows = max(round(f32(period()) / full_height() * vec2(1.0, 2.0)), vec2(1.0));
    let place = vec4i(vec4(x.x % columns.x, y * rows.x, x.y % columns.y, y * rows.y) * NOISE_CELL);
    let broad = exact_noise(place.xy, vec2i(vec2(columns.x, rows.x)), params.seed * 2u);
    let fine = exact_noise(place.zw, vec2i(vec2(columns.y, rows.y)), params.seed * 2u + 1u);
    // Folding the broad noise gives it ridges, which make pointed tongues.
    return vec4(0.3 - 1.8 * abs(f32(broad)) / NOISE_CELL, f32(fine) / NOISE_CELL, 0.0, 0.0);
}

/// @pass
fn spread(pixel: Pixel) -> vec4f {
    return vec4(saturate(1.6 * blurred(pixel.at, full_height() / 7.0).a / max(peak_alpha(), 1e-4)));
}

/// The heat behind the art, which fades with the height above it, and the heat in front of it, which rises from its undersides. @pass
fn fuel(pixel: Pixel) -> vec4f {
    var heat = vec2(0.0);
    for (var tap = 0; tap <= FUEL_TAPS; tap++) {
        let share = f32(tap) / f32(FUEL_TAPS);
        heat.x = max(spread_at(pixel.at + vec2(0, i32(round(share * params.height)))).r * (1.0 - share), heat.x);
        heat.y += spread_at(pixel.at + vec2(0, i32(round(share * params.height)))).r * (1.0 / f32(FUEL_TAPS + 1));
    }
    return vec4(heat.x, max(1.0 - heat.y, 0.0) * spread_at(pixel.at).r, 0.0, 0.0) * saturate(params.height);
}

/// The same without the steps between its taps. @pass
fn heat(pixel: Pixel) -> vec4f {
    return fuel_blurred(pixel.at, floor(full_height() / 9.0));
}

fn scrolled(at: vec2i, time: f32, loops: f32) -> vec2i {
    return vec2(at.x, (at.y + i32(art_steps(vec2(fract(time * loops) * f32(period()))).y + 0.5)) % period());
}

// The fire's colour where its heat is this far above the least that burns.
fn fire(heat: f32) -> vec4f {
    let along = 1.0 - saturate(heat * 1.1 + 0.05);
    if is_pixel_art() {
        return premultiply(sample_stop(params.colors, along)) * f32(heat > 0.0);
    }
    // Soft bands, as fire is drawn by hand.
    let banded = (floor(along * 3.0) + smoothstep(0.3, 0.7, fract(along * 3.0))) / 3.0;
    return premultiply(sample_ramp_coarsely(params.colors, banded)) * saturate(heat * full_height() * 0.45);
}

/// @surrounds @reach height
fn image(pixel: Pixel) -> vec4f {
    let at = vec2i(art_position(pixel.at));
    let heat = heat_at(at).xy;
    var color = pixel.color;
    if heat.x > 0.0 {
        let loops = max(repeats(), 0.0);
        let noise = turbulence_at(scrolled(at, pixel.time, loops)).x + 0.5 * turbulence_at(scrolled(at, pixel.time, loops + sign(loops))).y;
        let behind = heat.x - 0.48 + noise * min(1.15, 4.0 * heat.x);
        let before = 0.52 * heat.y - 0.4 + noise * saturate(3.0 * heat.y);
        if pixel.color.a < 1.0 && behind > 0.0 {
            color += fire(behind) * (1.0 - pixel.color.a);
        }
        if pixel.color.a > 0.0 && before > 0.0 {
            let lick = fire(1.5 * before) * pixel.color.a;
            color = lick + color * (1.0 - lick.a);
        }
    }
    return color;
}
