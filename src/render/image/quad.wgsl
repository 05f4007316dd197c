// Draws one pass over a batch of frames, each as an instanced quad. `quads.rs` adds the rest.

// For each quad: its `FrameInfo`, where it is drawn, the target's size, and then two texels for each input.
@group(0) @binding(3) var quad_texture: texture_2d<u32>;

var<private> quad_start: u32;

fn quad_texel(index: u32) -> vec4u {
    return textureLoad(quad_texture, vec2((quad_start + index) % QUAD_ROW, (quad_start + index) / QUAD_ROW), 0);
}

struct QuadVertex {
    @builtin(position) position: vec4f,
    // The corner of the quad in the target, and its first texel.
    @location(0) @interpolate(flat, either) corner_and_start: vec3u,
}

@vertex
fn vs_quad(@builtin(vertex_index) index: u32, @builtin(instance_index) quad: u32) -> QuadVertex {
    quad_start = quad * QUAD_TEXELS;
    let drawn = quad_texel(FRAME_TEXELS);
    // The bits of these two numbers are the x and the y of the six corners of two triangles.
    let corner = (vec2(0x1au, 0x34u) >> vec2(index)) & vec2(1u);
    let uv = vec2f(drawn.xy + corner * drawn.zw) / vec2f(quad_texel(FRAME_TEXELS + 1u).xy);
    return QuadVertex(vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), vec3(drawn.xy, quad_start));
}

fn begin_quad(in: QuadVertex) {
    quad_start = in.corner_and_start.z;
    here = vec2i(in.position.xy) - vec2i(in.corner_and_start.xy);
    read_frame();
}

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
