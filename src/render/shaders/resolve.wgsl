//! Averages the samples of each pixel of a rendered mesh.

fn image(pixel: Pixel) -> vec4f {
    let samples = samples_per_side();
    let corner = (pixel.at - frame.canvas.zw) * samples;
    let count = select(0, samples, is_within(corner, frame.source.zw));
    var sum = vec4(0.0);
    for (var y = 0; y < count; y++) {
        for (var x = 0; x < count; x++) {
            sum += textureLoad(source_texture, frame.source.xy + corner + vec2(x, y), 0);
        }
    }
    return sum / f32(samples * samples);
}
