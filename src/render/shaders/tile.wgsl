
// Entry points that run one image effect over the tiles of a page.

override RESULT_IS_STRAIGHT: bool = false;

struct TileInstance {
    @location(0) drawn: vec4i,
    @location(1) source: vec4i,
    @location(2) canvas: vec4i,
    @location(3) side: vec4i,
    @location(4) side_layout: vec4i,
    @location(5) early_work: vec4i,
    @location(6) late_work: vec4i,
    @location(7) facts: vec4f,
    @location(8) lens: vec4f,
    @location(9) pixel_width: f32,
    @location(10) page_size: vec2i,
}

struct PlacedTile {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) drawn: vec4i,
    @location(1) @interpolate(flat, either) source: vec4i,
    @location(2) @interpolate(flat, either) canvas: vec4i,
    @location(3) @interpolate(flat, either) side: vec4i,
    @location(4) @interpolate(flat, either) side_layout: vec4i,
    @location(5) @interpolate(flat, either) early_work: vec4i,
    @location(6) @interpolate(flat, either) late_work: vec4i,
    @location(7) @interpolate(flat, either) facts: vec4f,
    @location(8) @interpolate(flat, either) lens: vec4f,
    @location(9) @interpolate(flat, either) pixel_width: f32,
}

@vertex
fn place_tile(@builtin(vertex_index) index: u32, in: TileInstance) -> PlacedTile {
    let corner = vec2i((vec2(0x1au, 0x34u) >> vec2(index)) & vec2(1u));
    let share = vec2f(in.drawn.xy + corner * in.drawn.zw) / vec2f(in.page_size);
    let position = vec4(share.x * 2.0 - 1.0, 1.0 - share.y * 2.0, 0.0, 1.0);
    return PlacedTile(
        position, in.drawn, in.source, in.canvas, in.side, in.side_layout, in.early_work, in.late_work,
        in.facts, in.lens, in.pixel_width,
    );
}

fn enter(in: PlacedTile) -> Pixel {
    tile = Tile(
        in.drawn, in.source, in.canvas, in.side, in.side_layout, in.early_work, in.late_work,
        in.facts, in.lens, in.pixel_width,
    );
    let at = vec2i(in.position.xy) - in.drawn.xy;
    return Pixel(at, in.canvas.xy, (vec2f(at) + 0.5) / vec2f(in.canvas.xy), source(at), in.facts.x);
}

@fragment
fn draw_image(in: PlacedTile) -> @location(0) vec4f {
    let color = clamp(step0_image(enter(in)), vec4(0.0), vec4(vec3(60000.0), 1.0));
    if RESULT_IS_STRAIGHT {
        // Adapters round differently, so whether a faint pixel exists at all is decided here.
        let alpha = floor(color.a * 255.0 + 0.501) / 255.0;
        return select(vec4(0.0), vec4(saturate(color.rgb / color.a), alpha), alpha > 0.0);
    }
    return color;
}
