// For effects that move the art. A position is in pixels of the canvas, where a pixel's middle is at a half.

// The corner and the size of the box around what is visible in any frame of the art. On a tileset, of this pixel's cell.
fn art_corner() -> vec2f {
    return select(frame.art_bounds.xy, vec2f(here / max(frame.cell, vec2(1)) * frame.cell), is_tileset());
}

fn art_size() -> vec2f {
    return select(max(frame.art_bounds.zw - frame.art_bounds.xy, vec2(1.0)), vec2f(frame.cell), is_tileset());
}

// The middle of the art's own pixel that `at` lies in.
fn art_position(at: vec2i) -> vec2f {
    let side = frame.pixel_side;
    return select((floor(vec2f(at - frame.growth) / side) + 0.5) * side + f32(frame.growth), vec2f(at) + 0.5, side == 1.0);
}

// A movement, which on pixel art is rounded to whole pixels of the art.
fn art_steps(movement: vec2f) -> vec2f {
    return select(movement, floor(movement / frame.pixel_side + 0.5) * frame.pixel_side, is_pixel_art());
}

fn repeated_source(at: vec2i) -> vec4f {
    if is_tileset() {
        return source(vec2i(art_corner()) + ((at - vec2i(art_corner())) % frame.cell + frame.cell) % frame.cell);
    }
    return source(at);
}

// The source at any position: the nearest pixel of pixel art, and otherwise a blend of four. A tileset's cell repeats.
fn sample_art(position: vec2f) -> vec4f {
    if is_pixel_art() {
        // The nudge keeps a position on a pixel's edge from falling to either side by rounding.
        return repeated_source(vec2i(floor(position + 0.002)));
    }
    let low = vec2i(floor(position - 0.5));
    let blend = position - 0.5 - floor(position - 0.5);
    let top = mix(repeated_source(low), repeated_source(low + vec2(1, 0)), blend.x);
    return mix(top, mix(repeated_source(low + vec2(0, 1)), repeated_source(low + 1), blend.x), blend.y);
}

// Turns clockwise on the canvas. Quarter turns are exact.
fn rotation_by(degrees: f32) -> mat2x2f {
    let near = vec2(cos(radians(degrees)), sin(radians(degrees)));
    let turn = select(near, round(near), fract(degrees / 90.0) == 0.0);
    return mat2x2(turn.x, turn.y, -turn.y, turn.x);
}

// A colour of art that was turned or mirrored. It changes only while the step moves a normal map, whose normals turn too.
fn turned_with(color: vec4f, turn: mat2x2f) -> vec4f {
    if !style_is(STYLE_IS_NORMAL_MAP) {
        return color;
    }
    let normal = to_srgb(unpremultiply(color).rgb) * 2.0 - 1.0;
    let turned = vec3(turn * (normal.xy * vec2(1.0, -1.0)) * vec2(1.0, -1.0), normal.z);
    return premultiply(vec4(from_srgb(turned / max(length(turned), 1e-3) * 0.5 + 0.5), color.a));
}
