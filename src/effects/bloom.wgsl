//! Spreads bright light into a glow. The canvas grows by the radius, and the glow goes into alpha, so it shows over any background.

struct Params {
    /// Brightness above which light spreads; white is 1. Unless set, 1 after a `dissolve` or `rim`, so that only their light glows, and otherwise 0.5. @optional @range 0 100 @slider 0 2
    threshold: f32,
    /// The glow's strength. Unless set, 0.8, or 1.6 where `on_art` takes its default of 0.1. @optional @range 0 100 @slider 0 5
    intensity: f32,
    /// How far the glow reaches, in pixels. Unless set, 12, or 3 on pixel art. @optional @range 0 512 @slider 0 64
    radius: f32,
    /// How much of the glow falls on the art itself. Unless set, 0.1, so that bright art is not bleached, or 1 after a `dissolve` or `rim` or with a `threshold`. On pixel art, 0 without a `threshold`. @optional @range 0 1
    on_art: f32,
}

/// The light above the threshold. @pass
fn bright(pixel: Pixel) -> vec4f {
    let peak = max(max(pixel.color.r, pixel.color.g), pixel.color.b);
    // The margin is for rounding, which must not make plain white glow.
    return pixel.color * (max(peak - params.threshold * 1.002 * pixel.color.a, 0.0) / max(peak, 1e-6));
}

/// @surrounds @reach radius
fn image(pixel: Pixel) -> vec4f {
    var glow = bright_blurred(pixel.at, params.radius).rgb;
    var strength = params.intensity;
    if has_few_colors() {
        // A few strengths of a few hues.
        let light = glow * strength;
        let peak = max(max(light.r, light.g), light.b);
        let hue = floor(sqrt(light / max(peak, 1e-6)) * 2.0 + 0.5) / 2.0;
        glow = hue * hue;
        strength = stepped_light(peak);
    }
    // With this alpha the glow's own colour is at full brightness, so it darkens no background.
    let cover = saturate(max(max(glow.r, glow.g), glow.b) * strength);
    // Below 1, a pixel also takes less the nearer to white it is.
    let room = mix(saturate(pixel.color.a - max(max(pixel.color.r, pixel.color.g), pixel.color.b)), pixel.color.a, params.on_art);
    let taken = select(1.0 - pixel.color.a + room * params.on_art, 1.0, params.on_art == 1.0);
    return vec4(pixel.color.rgb + glow * (strength * taken), mix(pixel.color.a, 1.0, cover));
}
