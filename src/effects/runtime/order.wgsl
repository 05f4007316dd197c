// Follows the dissolve's own shader, and draws each pixel's place in it. The byte 255 is left for the gaps of a page.

fn stored_place(rank: f32) -> f32 {
    return min(round(rank * 255.0), 254.0) / 255.0;
}

fn image(pixel: Pixel) -> vec4f {
    return vec4(from_srgb(vec3(stored_place(order_at(pixel.at).r))), 1.0);
}

// A model's runtime map is drawn as its occlusion, roughness and metal.
fn surface(before: Surface) -> Surface {
    var point = before;
    point.occlusion = stored_place(f32(surface_rank(STEP, surface_pattern(point.rest))) / RANK_LEVELS);
    return point;
}
