// The blur. A pixel that is d away weighs (1 - (d / (radius + 1))²)³ along each axis.
//
// A wide blur runs on a grid of cells, coarse enough that its cost does not grow with the radius. The grid has a margin
// of one cell, so that every pixel lies between four cells. `graph/derived.rs` lists which of the parts below run.
// Their arguments are the radius and the side of a cell.

// The source, blurred.
fn blurred(at: vec2i, radius: f32) -> vec4f {
    return fxbake_plane_blurred(PLANE_SOURCE, at, radius);
}

fn fxbake_plane_blurred(plane: i32, at: vec2i, wanted_radius: f32) -> vec4f {
    let radius = clamp(wanted_radius, 0.0, 16384.0);
    let blur = host_derive(DERIVE_BLUR, plane, vec4(radius, select(max(floor(radius / 8.0), 2.0), 1.0, radius <= 10.0), 0.0, 0.0));
    let side = blur.arguments.y;
    if side == 1.0 {
        return fxbake_plane_at(blur.plane, at);
    }
    let position = (vec2f(at) + 0.5) / side + 0.5;
    return fxbake_plane_between(blur.plane, vec2i(floor(position)), position - floor(position));
}

fn blur_shrink(axis: vec2i) -> vec4f {
    let side = i32(frame.arguments.y);
    let first = here * (1 + axis * (side - 1)) - axis * side;
    var sum = vec4(0.0);
    for (var offset = 0; offset < side; offset++) {
        sum += fxbake_plane_at(PLANE_PREVIOUS, first + axis * offset);
    }
    return sum * (1.0 / f32(side));
}

fn blur_shrink_down() -> vec4f {
    return blur_shrink(vec2(0, 1));
}

// Cells of 2 x 2 are gathered along both axes at once.
fn blur_shrink_across() -> vec4f {
    if frame.arguments.y == 2.0 {
        return fxbake_plane_between(PLANE_PREVIOUS, here * 2 - 2, vec2(0.5));
    }
    return blur_shrink(vec2(1, 0));
}

fn bell(offset: i32, width: f32) -> f32 {
    let share = f32(offset) / width;
    let base = max(1.0 - share * share, 0.0);
    return base * base * base;
}

fn blur_along(axis: vec2i) -> vec4f {
    let side = frame.arguments.y;
    let whole = (frame.arguments.x + 1.0) / side;
    // Gathering pixels into cells and smoothing between cells blur too, so the bell is narrowed by as much variance.
    let width = select(sqrt(whole * whole - 2.25), whole, side == 1.0);
    let reach = i32(ceil(width)) - 1;
    var total = 0.0;
    for (var offset = -reach; offset <= reach; offset++) {
        total += bell(offset, width);
    }
    var sum = vec4(0.0);
    for (var offset = -reach; offset <= reach; offset++) {
        sum += fxbake_plane_at(PLANE_PREVIOUS, here + axis * offset) * (bell(offset, width) / total);
    }
    return sum;
}

fn blur_across() -> vec4f {
    return blur_along(vec2(1, 0));
}

fn blur_down() -> vec4f {
    return blur_along(vec2(0, 1));
}
