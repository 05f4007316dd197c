// What a pass knows of its frame, which is one *quad* of a batch. `quads.rs` adds the rest, and `raster.wgsl` or
// `compute.wgsl` starts the pass for each pixel.

// A quad's texels are its `FrameInfo`, its rectangle in the target, one for the entry point, and then two for each input.
var<private> quad_start: u32;

// The texel of an input's texture for the pixel `at`. z is 1 if that lies inside the input, and otherwise 0.
fn input_place(input: u32, at: vec2i, is_on_canvas: bool) -> vec3i {
    let rect = vec4i(quad_texel(FRAME_TEXELS + 2u + 2u * input));
    let local = at - select(vec2(0), (frame.canvas - rect.zw) >> vec2(1u), is_on_canvas);
    return select(vec3(0), vec3(rect.xy + local, 1), is_within(local, rect.zw));
}

// Returns `best` or this derived input, whichever has arguments nearer to `wanted`. An exact match would fail, since the
// GPU may round differently from the graph.
fn nearer_input(best: Derived, input: u32, wanted: vec4f) -> Derived {
    let own = bitcast<vec4f>(quad_texel(FRAME_TEXELS + 3u + 2u * input));
    if best.plane < 0 || distance(own, wanted) < distance(best.arguments, wanted) {
        return Derived(PLANE_FIRST_DERIVED + i32(input), own);
    }
    return best;
}

// Decodes sRGB with a polynomial that is within 0.02 of an 8-bit level. A GPU's built-in conversion can be nearly half a
// level out, and a colour would then not survive a round trip.
fn decode_color(bytes: vec4u) -> vec4u {
    let x = vec3f(bytes.rgb) / 255.0;
    let curve = 0.000929 + x * (0.032427 + x * (0.522076 + x * (0.658177 + x * (-0.294984 + x * 0.081375))));
    return bitcast<vec4u>(premultiply(vec4(select(curve, x / 12.92, x <= vec3(0.04045)), f32(bytes.a) / 255.0)));
}

// Rounds alpha to a byte in the shader, because adapters round differently and would disagree on whether a faint pixel exists.
fn alpha_byte(color: vec4f) -> f32 {
    return floor(color.a * 255.0 + 0.501);
}

// Straight alpha, for a target of 8 bits.
fn encode_color(color: vec4f) -> vec4f {
    return select(vec4(0.0), vec4(saturate(color.rgb / color.a), alpha_byte(color) / 255.0), alpha_byte(color) > 0.0);
}

fn source_alpha_byte() -> vec4u {
    return vec4(u32(alpha_byte(source(here))));
}

// The four bytes of a picture's pixel, in one word.
fn pack_color(color: vec4f) -> vec4u {
    let straight = encode_color(color);
    let bytes = vec4u(vec4(to_srgb(straight.rgb), straight.a) * 255.0 + 0.5) << vec4(0u, 8u, 16u, 24u);
    return vec4(bytes.r | bytes.g | bytes.b | bytes.a);
}
