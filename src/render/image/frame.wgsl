// Entry points that run one image effect over a batch of frames. `image_step.rs` adds the rest.

// The last step of a chain writes straight alpha, in 8 bits.
override RESULT_IS_STRAIGHT: bool = false;

override MAY_DISCARD: bool = false;

@vertex
fn vs_quad(@builtin(vertex_index) index: u32, in: QuadInstance) -> QuadVertex {
    // The bits of these two numbers are the x and the y of the six corners of two triangles.
    let corner = vec2i((vec2(0x1au, 0x34u) >> vec2(index)) & vec2(1u));
    let uv = vec2f(in.drawn.xy + corner * in.drawn.zw) / vec2f(in.target_and_cell_size.xy);
    return quad_vertex(in, vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0));
}

// Sets the prelude's `frame`, and gives this fragment's pixel.
fn enter(in: QuadVertex) -> Pixel {
    // Never taken. llvmpipe compiles a second, slightly faster variant of any shader without `discard`, and this saves that time.
    if MAY_DISCARD && in.drawn.z < 0 {
        discard;
    }
    frame = frame_info(in);
    let at = vec2i(in.position.xy) - in.drawn.xy;
    return Pixel(at, in.canvas.xy, (vec2f(at) + 0.5) / vec2f(in.canvas.xy), source(at), in.time_peak_near_far.x);
}

@fragment
fn draw_image(in: QuadVertex) -> @location(0) vec4f {
    // Within what a half float holds.
    let color = clamp(apply_step(enter(in)), vec4(0.0), vec4(vec3(60000.0), 1.0));
    check_loops();
    if RESULT_IS_STRAIGHT {
        // Adapters round differently, so whether a faint pixel exists at all is decided here.
        let alpha = floor(color.a * 255.0 + 0.501) / 255.0;
        return select(vec4(0.0), vec4(saturate(color.rgb / color.a), alpha), alpha > 0.0);
    }
    return color;
}
