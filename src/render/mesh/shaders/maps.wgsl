//! A rendered mesh's normals or depth as a picture, averaged over the samples that it covers.

struct Params {
    /// @choices normal depth
    map: u32,
}

fn image(pixel: Pixel) -> vec4f {
    let samples = samples_per_side();
    var normal = vec3(0.0, 0.0, 1e-4);
    var depth = 0.0;
    var count = 0.0;
    for (var index = 0; index < samples * samples; index++) {
        let sample = pixel.at * samples + vec2(index % samples, index / samples);
        let found = geometry(sample);
        if found.present {
            let bits = aux_sample(sample).z;
            normal += octahedral_decode(vec2(f32(bits & 0xffffu), f32(bits >> 16u)) / 65534.0);
            depth += found.depth;
            count += 1.0;
        }
    }
    if params.map == 0u {
        return vec4(normalize(normal) * 0.5 + 0.501, 1.0);
    }
    // Black is kept for where there is nothing.
    let nearness = saturate((frame.depth_range.y - depth / max(count, 1.0)) / max(frame.depth_range.y - frame.depth_range.x, 1e-20));
    return vec4(vec3(select(0.0, mix(1.0 / 255.0, 1.0, nearness), count > 0.0)), 1.0);
}
