//! Moves, scales and turns the art about its pivot: a squash, a bob, a pop or a shake. The canvas grows to hold it.

struct Params {
    /// How far it moves, as `[x, y]` in pixels with y down. @default 0 0 @pixels @slider -32 32
    offset: vec2f,
    /// Its size, as one number or `[x, y]`. A negative number mirrors it. @default 1 1 @range -64 64 @slider 0 2
    scale: vec2f,
    /// Degrees clockwise. @default 0 @range -3600 3600 @slider -180 180
    rotation: f32,
    /// The most that it jumps aside in each frame, in pixels. @default 0 @pixels @range 0 512 @slider 0 16
    shake: f32,
}

// Left and right in turn would need the frame's number, so each frame jumps some way around a circle.
fn jolt(time: f32) -> vec2f {
    let moment = i32(round(fract(time) * 4096.0));
    let angle = 2.0 * PI * random(vec3(moment, 0, 0), 1u);
    return vec2(cos(angle), 0.7 * sin(angle)) * params.shake;
}

/// @moves
fn image(pixel: Pixel) -> vec4f {
    let pivot = select(pixel.pivot, art_corner() + art_size() / 2.0, is_tileset());
    let turn = rotation_by(params.rotation);
    let unturned = (art_position(pixel.at) - pivot - art_steps(params.offset + jolt(pixel.time))) * turn;
    let is_flat = any(abs(params.scale) < vec2(1e-4));
    let step = 1.0 / select(params.scale, vec2(1.0), is_flat);
    let position = pivot + unturned * step;
    var color = vec4(0.0);
    if is_pixel_art() || all(abs(step) <= vec2(1.5)) {
        color = sample_art(position);
    } else {
        // Art that shrinks this much would sparkle with one sample.
        let spread = max(abs(step) - 1.0, vec2(0.0)) / 3.0;
        color = (sample_art(position + spread) + sample_art(position - spread)
            + sample_art(position + spread * vec2(1.0, -1.0)) + sample_art(position - spread * vec2(1.0, -1.0))) / 4.0;
    }
    return turned_with(color, turn * mat2x2(sign(step.x), 0.0, 0.0, sign(step.y))) * f32(!is_flat);
}
