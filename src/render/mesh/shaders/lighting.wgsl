// Lights a `Surface` with one sun and a sky. Directions are in view space.
// `studio.wgsl` or `environment.wgsl` gives the sky, and `extensions.wgsl` or `no_extensions.wgsl` the rest of a material.

// A bit for each input of a material extension that any material has, and for each that any has a map of.
override EXTENSION_BITS: u32 = 0u;
override EXTENSION_MAP_BITS: u32 = 0u;

fn in_view_space(direction: vec3f) -> vec3f {
    return (scene.to_view * vec4(direction, 0.0)).xyz;
}

fn fifth_power(value: f32) -> f32 {
    return value * value * value * value * value;
}

fn max_channel(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// GGX with Smith's height-correlated masking, in Hammon's approximation.
fn specular_ggx(normal: vec3f, view: vec3f, roughness: f32, f0: vec3f) -> vec3f {
    let halfway = unit(view + scene.sun_direction.xyz, normal);
    let n_dot_l = saturate(dot(normal, scene.sun_direction.xyz));
    let n_dot_v = max(dot(normal, view), 1e-3);
    let n_dot_h = saturate(dot(normal, halfway));
    let alpha = max(roughness * roughness, 0.04);
    let peak = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    let visibility = 0.5 / mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha);
    let fresnel = mix(f0, vec3(1.0), fifth_power(1.0 - saturate(dot(view, halfway))));
    // No 1 / pi, as the diffuse term has none. The cap keeps out fireflies.
    return fresnel * min(peak * peak * visibility * n_dot_l, 24.0);
}

fn reflection(normal: vec3f, view: vec3f, roughness: f32, f0: vec3f) -> vec3f {
    let edge_on = fifth_power(1.0 - saturate(dot(normal, view)));
    return mix(f0, max(f0, vec3(0.6 * (1.0 - roughness))), edge_on) * radiance(reflect(-view, normal), roughness);
}

// What a surface sends to the camera, for a sun and for a sky of brightness 1.
struct Response {
    direct: vec3f,
    ambient: vec3f,
}

// Where an effect's mask covers the surface, the material's extensions fade out. `material.volume.w` is the F0 of its IOR.
fn evaluate_brdf(point: Surface, in: Vertex) -> Response {
    let normal = in_view_space(point.normal);
    let view = in_view_space(point.view);
    let dielectric = with_specular(vec4(vec3(mix(0.04, material.volume.w, 1.0 - point.mask)), point.specular), point, in);
    let f0 = mix(dielectric.rgb, point.color, point.metallic);
    let diffuse = point.color * (1.0 - point.metallic) * saturate(1.04 - max_channel(dielectric.rgb));
    let response = Response(
        diffuse * max(dot(normal, scene.sun_direction.xyz), 0.0) + dielectric.w * specular_ggx(normal, view, point.roughness, f0),
        diffuse * irradiance(normal) + dielectric.w * reflection(normal, view, point.roughness, f0),
    );
    return with_coats(response, point, in);
}

// The default sun and sky together, under which the brightest band is the material's own colour.
const FULL_LIGHT = 1.1;

// The colour, and in w the share of it that occlusion may take. `sunlight` is 0 in a shadow.
fn shade(point: Surface, in: Vertex, sunlight: f32) -> vec4f {
    let response = evaluate_brdf(point, in);
    let direct = response.direct * scene.sun.rgb * sunlight;
    let ambient = response.ambient * scene.ambient.rgb * point.occlusion;
    let plain = select(direct + ambient, point.color, material_is(MATERIAL_UNLIT));

    let n_dot_l = dot(in_view_space(point.normal), scene.sun_direction.xyz);
    let band = min(floor(saturate(0.75 * n_dot_l + 0.25) * point.bands), point.bands - 1.0) * step(0.5, sunlight);
    let level = select(band / (point.bands - 1.0), 1.0, point.bands <= 1.0);
    let banded = point.color * mix(point.shadow_color, vec3(1.0), level) * (scene.sun.rgb + scene.ambient.rgb) / FULL_LIGHT;

    let color = select(plain, banded, point.bands > 0.0) + point.emission;
    // Occlusion also takes some of the direct light, since less of the sun's bounced light reaches a crease.
    let share = luminance(ambient + 0.3 * direct) / max(luminance(color), 1e-6);
    return vec4(color, select(share, 0.0, material_is(MATERIAL_UNLIT) || point.bands > 0.0));
}

// A sprite has no background to refract, so transmission becomes alpha, with a colour that gives the glass's tint over
// white. At most three quarters of the light passes, and none at grazing angles.
fn with_transmission(start: Surface, uvs: vec4f) -> Surface {
    var point = start;
    var clearness = material.transmission * (1.0 - point.metallic);
    if HAS_TRANSMISSION {
        clearness *= textureSample(transmission_map, transmission_sampler, map_uv(TRANSMISSION_SLOT, uvs)).r;
    }
    let through = with_volume(point.color, uvs);
    let transmitted = 0.75 * min(through.r, min(through.g, through.b));
    point.color = mix(point.color, (through - transmitted) / (1.0 - transmitted), clearness);
    point.alpha *= 1.0 - clearness * transmitted * (1.0 - fifth_power(border(point)));
    point.specular *= 1.0 + clearness * transmitted;
    return point;
}
