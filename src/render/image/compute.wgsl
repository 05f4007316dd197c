// Starts a pass as a compute shader. Workgroups are numbered through all the quads, and row by row within each.
// A quad's own texel holds the number of its first workgroup, and its moment.

@group(0) @binding(0) var<storage> steps_by_moment: array<Steps>;
// The first texel holds the number of this dispatch's first workgroup, and how many quads follow.
@group(0) @binding(3) var<storage> quads: array<vec4u>;

fn quad_texel(index: u32) -> vec4u {
    return quads[1u + quad_start + index];
}

@compute @workgroup_size(GROUP_WIDTH, GROUP_HEIGHT)
fn cs_quad(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_id) within: vec3u) {
    let group = quads[0].x + id.x;
    var quad = 0u;
    for (var end = quads[0].y; end - quad > 1u;) {
        let middle = (quad + end) / 2u;
        let is_later = quad_texel(middle * QUAD_TEXELS + FRAME_TEXELS + 1u).x > group;
        end = select(end, middle, is_later);
        quad = select(middle, quad, is_later);
    }
    quad_start = quad * QUAD_TEXELS;
    let drawn = quad_texel(FRAME_TEXELS);
    let own = quad_texel(FRAME_TEXELS + 1u);
    let columns = (drawn.z + GROUP_WIDTH - 1u) / GROUP_WIDTH;
    let at = vec2((group - own.x) % columns, (group - own.x) / columns) * vec2(GROUP_WIDTH, GROUP_HEIGHT) + within.xy;
    if all(at < drawn.zw) {
        here = vec2i(at);
        fx_steps = steps_by_moment[own.y];
        textureStore(drawn_texture, drawn.xy + at, draw_texel());
    }
}
