// Starts a pass as a fragment shader, with an instance for each quad. The quad's own texel holds the target's size.

@group(0) @binding(3) var quad_texture: texture_2d<u32>;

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

@fragment
fn fs_quad(in: QuadVertex) -> @location(0) Texel {
    quad_start = in.corner_and_start.z;
    here = vec2i(in.position.xy) - vec2i(in.corner_and_start.xy);
    return draw_texel();
}
