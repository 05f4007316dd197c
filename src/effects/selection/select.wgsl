//! The weight that a step's selectors give to a colour, a height and a model's picture.

// A range's third number is 1 if it is set.
struct Params {
    where_colors: Palette,
    /// @optional
    where_tolerance: f32,
    where_hue: vec3f,
    where_height: vec3f,
    where_picture: Pattern,
    except_colors: Palette,
    /// @optional
    except_tolerance: f32,
    except_hue: vec3f,
    except_height: vec3f,
    except_picture: Pattern,
}

// The tolerance of smooth art, whose flat colours are seldom exact.
const USUAL_TOLERANCE = 0.05;

// 1 up to `edge` and 0 beyond it. With a `softness`, it falls over that distance.
fn within(value: f32, edge: f32, softness: f32) -> f32 {
    return select(f32(value <= edge), 1.0 - smoothstep(edge, edge + max(softness, 1e-6), value), softness > 0.0);
}

// `color` is in sRGB.
fn near_colors(color: vec3f, colors: Palette, tolerance: f32, is_soft: bool) -> f32 {
    var nearest = 3e38;
    for (var index = 0; index < palette_size(colors); index++) {
        let away = palette_bytes(colors, index) / 255.0 - color;
        nearest = min(nearest, dot(away, away));
    }
    let reach = select(tolerance, USUAL_TOLERANCE * f32(is_soft), tolerance < 0.0);
    // The margin is half a level in one channel.
    return within(sqrt(nearest / 3.0), reach + 0.0012, 0.5 * reach * f32(is_soft));
}

fn in_arc(color: vec3f, arc: vec3f, is_soft: bool) -> f32 {
    let high = max(color.r, max(color.g, color.b));
    let chroma = high - min(color.r, min(color.g, color.b));
    let span = select(fract((arc.y - arc.x) / 360.0), 1.0, arc.y - arc.x >= 360.0);
    let from_middle = abs(fract(hue_of(color) - arc.x / 360.0 - span / 2.0 + 0.5) - 0.5);
    let is_grey = within(min(chroma / max(high, 1e-6), 3.0 * chroma), 0.08, 0.06 * f32(is_soft));
    return within(from_middle, span / 2.0 + 1e-4, 0.015 * f32(is_soft)) * (1.0 - is_grey);
}

fn by_color(color: vec3f, is_soft: bool) -> f32 {
    var weight = 1.0;
    if params.where_colors.z > 0 {
        weight *= near_colors(color, params.where_colors, params.where_tolerance, is_soft);
    }
    if params.except_colors.z > 0 {
        weight *= 1.0 - near_colors(color, params.except_colors, params.except_tolerance, is_soft);
    }
    if params.where_hue.z > 0.0 {
        weight *= in_arc(color, params.where_hue, is_soft);
    }
    if params.except_hue.z > 0.0 {
        weight *= 1.0 - in_arc(color, params.except_hue, is_soft);
    }
    return weight;
}

// A range that starts at the foot or ends at the top goes on beyond it, where earlier steps may have drawn.
fn in_range(height: f32, range: vec3f, softness: f32) -> f32 {
    let above = select(within(-height, -range.x - softness / 2.0, softness), 1.0, range.x <= 0.0);
    return above * select(within(height, range.y - softness / 2.0, softness), 1.0, range.y >= 1.0) * range.z;
}

fn by_height(height: f32, softness: f32) -> f32 {
    return select(1.0, in_range(height, params.where_height, softness), params.where_height.z > 0.0) * (1.0 - in_range(height, params.except_height, softness));
}

/// Each pixel's colour in sRGB, and in alpha its weight. @pass
fn judged(pixel: Pixel) -> vec4f {
    let color = to_srgb(unpremultiply(pixel.color).rgb);
    return vec4(color, by_color(color, !is_pixel_art()));
}

// Antialiasing gives a pixel a blend of the colours on its two sides, so it takes the same blend of their weights.
// The result is that weight, and how far apart the two colours are, or 0 if the pixel is no such blend.
fn between(at: vec2i, step: vec2i) -> vec2f {
    let one = judged_at(at - step);
    let other = judged_at(at + step);
    if !(abs(one.a - other.a) > 0.5 && min(source(at - step).a, source(at + step).a) > 0.0) {
        return vec2(0.0);
    }
    let way = other.rgb - one.rgb;
    let own = judged_at(at).rgb - one.rgb;
    let share = dot(own, way) / max(dot(way, way), 1e-6);
    let is_blend = share > 0.02 && share < 0.98 && length(own - way * share) < 0.01 + 0.06 * length(way);
    return vec2(mix(one.a, other.a, share), select(0.0, length(way), is_blend));
}

// A mask, as `mix.wgsl` reads it.
fn image(pixel: Pixel) -> vec4f {
    var best = vec2(judged_at(pixel.at).a, 0.0);
    if !is_pixel_art() && pixel.color.a > 0.0 {
        for (var turn = 0; turn < 4; turn++) {
            let blend = between(pixel.at, array(vec2(1, 0), vec2(0, 1), vec2(1, 1), vec2(1, -1))[turn]);
            best = select(best, blend, blend.y > best.y);
        }
    }
    let height = 1.0 - (f32(pixel.at.y) + 0.5 - art_corner().y) / art_size().y;
    return vec4(best.x * pixel.color.a, by_height(height, select(max(0.04, 2.0 / art_size().y), 0.0, is_pixel_art())), pixel.color.a, 1.0);
}

// The weight of a point of a model, before any step.
fn surface_weight(point: Surface) -> f32 {
    let height = (point.rest.y - scene.center.y) / max(scene.extent.y, 1e-9) + 0.5;
    let whites = vec2(luminance(sample_picture(params.where_picture, point.uv).rgb), luminance(sample_picture(params.except_picture, point.uv).rgb));
    return by_color(to_srgb(point.color), true) * by_height(height, 0.02) * whites.x * select(1.0, 1.0 - whites.y, params.except_picture.z > 0);
}
