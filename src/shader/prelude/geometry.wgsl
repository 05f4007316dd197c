// The auxiliary plane: a picture's normal map, a tileset's regions, or a rendered model's G-buffer.

// Of a rendered mesh's G-buffer, along each side of a pixel.
fn samples_per_side() -> i32 {
    return frame.samples;
}

fn aux_sample(sample: vec2i) -> vec4u {
    return host_load(PLANE_AUX, sample - frame.aux_corner * samples_per_side());
}

// A geometry sample's words are:
//   x: its depth's bits, of which the lowest 7 are its share of ambient light (5 bits) and two flags
//   y: its plain normal (16 bits), its facing (6), its material's place in the order of drawing (8), and two flags
//   z: its normal after the normal map
const GEOMETRY_DEPTH = 0xffffff80u;
const GEOMETRY_HAS_LINES = 32u;
const GEOMETRY_CUT_OUT = 64u;
const GEOMETRY_PRESENT = 0x80000000u;
const GEOMETRY_OPAQUE = 0x40000000u;

fn geometry(sample: vec2i) -> Geometry {
    let bits = aux_sample(sample);
    let z = bitcast<f32>(bits.x & GEOMETRY_DEPTH);
    let fields = vec3f((vec3(bits.y) >> vec3(0u, 8u, 16u)) & vec3(255u, 255u, 63u)) / vec3(254.0, 254.0, 63.0);
    let depth = (frame.projection.y - z * frame.projection.w) / (frame.projection.x - z * frame.projection.z);
    return Geometry((bits.y & GEOMETRY_PRESENT) != 0u, depth, octahedral_decode(fields.xy), fields.z, (bits.x & GEOMETRY_HAS_LINES) != 0u, f32(bits.x & 31u) / 31.0);
}

fn pixel_width_at(depth: f32) -> f32 {
    return frame.pixel_width * (frame.projection.w - frame.projection.z * depth);
}
