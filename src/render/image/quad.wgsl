// What a pass knows of its frame, which is one *quad* of a batch. `quads.rs` adds the rest, and `raster.wgsl` or
// `compute.wgsl` starts the pass for each pixel.

// A quad's texels are its `FrameInfo`, where it is drawn, one for the entry point's own use, and then two for each input.
var<private> quad_start: u32;

// A place in an input's texture, and in z whether the place lies inside that input.
fn input_place(input: u32, at: vec2i, is_on_canvas: bool) -> vec3i {
    let rect = vec4i(quad_texel(FRAME_TEXELS + 2u + 2u * input));
    let local = at - select(vec2(0), (frame.canvas - rect.zw) >> vec2(1u), is_on_canvas);
    return select(vec3(0), vec3(rect.xy + local, 1), is_within(local, rect.zw));
}

// How far the arguments of a derived input are from some that are wanted. Arithmetic here may round differently from the graph's.
fn nearer_input(best: Derived, input: u32, wanted: vec4f) -> Derived {
    let own = bitcast<vec4f>(quad_texel(FRAME_TEXELS + 3u + 2u * input));
    if best.plane < 0 || distance(own, wanted) < distance(best.arguments, wanted) {
        return Derived(PLANE_FIRST_DERIVED + i32(input), own);
    }
    return best;
}

// A GPU's own conversion can be nearly half a level out, and then a colour does not come back exactly.
// This fit is within 0.02 of a level.
fn decode_color(bytes: vec4u) -> vec4u {
    let x = vec3f(bytes.rgb) / 255.0;
    let curve = 0.000929 + x * (0.032427 + x * (0.522076 + x * (0.658177 + x * (-0.294984 + x * 0.081375))));
    return bitcast<vec4u>(premultiply(vec4(select(curve, x / 12.92, x <= vec3(0.04045)), f32(bytes.a) / 255.0)));
}

// Adapters round differently, so whether a faint pixel exists at all is decided here.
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
