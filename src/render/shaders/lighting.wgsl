// Lights a `Surface` with one sun and a sky. Directions are in view space.

override HAS_ENVIRONMENT: bool = false;
// A bit for each input of a material extension that any material has, and for each that any has a map of.
override EXTENSION_BITS: u32 = 0u;
override EXTENSION_MAP_BITS: u32 = 0u;

// In the order of `scene::LAYERS`.
const CLEARCOAT = 0;
const CLEARCOAT_ROUGHNESS = 1;
const CLEARCOAT_NORMAL = 2;
const SHEEN = 3;
const SHEEN_ROUGHNESS = 4;
const SPECULAR = 5;
const SPECULAR_COLOR = 6;
const THICKNESS = 7;

fn has_extension(index: i32) -> bool {
    return ((EXTENSION_BITS >> u32(index)) & 1u) == 1u;
}

// The stored values, or white.
fn extension_texel(index: i32, uvs: vec4f) -> vec4f {
    if ((EXTENSION_MAP_BITS >> u32(index)) & 1u) == 0u {
        return vec4(1.0);
    }
    let place = material.layers[index].w;
    // The sampler repeats. Along each axis `wrap` is 1 to clamp and 2 to mirror.
    let wrap = material.transforms[3 * (MATERIAL_MAPS + index) + 2].zw;
    let uv = map_uv(MATERIAL_MAPS + index, uvs);
    let edge = 0.5 / vec2f(textureDimensions(extension_maps));
    let inside = clamp(select(uv, 1.0 - abs(2.0 * fract(uv / 2.0) - 1.0), wrap == vec2(2.0)), edge, 1.0 - edge);
    return select(vec4(1.0), textureSample(extension_maps, extension_sampler, select(inside, uv, wrap == vec2(0.0)), i32(max(place, 0.0))), place >= 0.0);
}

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

// `ENVIRONMENT_SLOT` in bindings.rs.
fn environment_texel(at: vec2i) -> vec4f {
    return bitcast<vec4f>(textureLoad(pass_texture3, at, 0));
}

fn environment_level(direction: vec3f, level: i32) -> vec3f {
    let folded = fold_normal((scene.to_environment * vec4(direction, 0.0)).xyz);
    let position = clamp(folded * f32(ENVIRONMENT_SIDE) - 0.5, vec2(0.0), vec2(f32(ENVIRONMENT_SIDE) - 1.001));
    let corner = vec2i(position) + vec2(0, level * ENVIRONMENT_SIDE);
    let blend = fract(position);
    let top = mix(environment_texel(corner), environment_texel(corner + vec2(1, 0)), blend.x);
    let bottom = mix(environment_texel(corner + vec2(0, 1)), environment_texel(corner + 1), blend.x);
    return mix(top, bottom, blend.y).rgb;
}

// The built-in studio: a bright sky over a floor that darkens towards the horizon, a soft box to the left and a
// smaller one to the right. Roughness blurs all of it.
fn studio(direction: vec3f, roughness: f32) -> f32 {
    let blur = 0.04 + roughness;
    let floor = mix(0.16 - 0.6 * direction.y, 0.5, roughness);
    let sky = mix(1.1 + 0.8 * direction.y, 2.1, roughness);
    let aims = vec2(dot(direction, vec3(-0.74, 0.42, 0.52)), dot(direction, vec3(0.9, 0.3, 0.32)));
    let boxes = smoothstep(vec2(0.9, 0.95) - 0.6 * blur, vec2(0.9, 0.95) + 0.1 * blur, aims);
    return mix(floor, sky, smoothstep(-blur, blur, direction.y + 0.1)) + dot(boxes, vec2(3.0, 2.5)) * (1.0 - roughness) * (1.0 - roughness);
}

fn reflection(normal: vec3f, view: vec3f, roughness: f32, f0: vec3f) -> vec3f {
    let direction = reflect(-view, normal);
    var radiance = vec3(studio(direction, roughness));
    if HAS_ENVIRONMENT {
        let level = min(roughness * f32(ENVIRONMENT_LEVELS - 1), f32(ENVIRONMENT_LEVELS) - 1.001);
        radiance = mix(environment_level(direction, i32(level)), environment_level(direction, i32(level) + 1), fract(level));
    }
    let edge_on = fifth_power(1.0 - saturate(dot(normal, view)));
    return mix(f0, max(f0, vec3(0.6 * (1.0 - roughness))), edge_on) * radiance;
}

fn sky_light(normal: vec3f) -> vec3f {
    if HAS_ENVIRONMENT {
        return environment_level(normal, ENVIRONMENT_LEVELS);
    }
    return vec3(0.8 + 0.2 * normal.y);
}

// What a surface sends to the camera, for a sun and for a sky of brightness 1.
struct Response {
    sun: vec3f,
    sky: vec3f,
}

// Estevez and Kulla's "Charlie" distribution with Ashikhmin's visibility, over `below`.
fn with_sheen(below: Response, normal: vec3f, view: vec3f, color: vec3f, roughness: f32) -> Response {
    let n_dot_l = saturate(dot(normal, scene.sun_direction.xyz));
    let n_dot_v = max(dot(normal, view), 1e-3);
    let n_dot_h = dot(normal, unit(view + scene.sun_direction.xyz, normal));
    let sharpness = 1.0 / max(roughness * roughness, 0.01);
    let lobe = (2.0 + sharpness) * raise(1.0 - n_dot_h * n_dot_h, 0.5 * sharpness) / (8.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v));
    let share = mix(0.25 * roughness, 0.7, (1.0 - n_dot_v) * (1.0 - n_dot_v));
    let left = 1.0 - max_channel(color) * share;
    return Response(below.sun * left + color * lobe * n_dot_l, below.sky * left + color * share * sky_light(normal));
}

fn with_clearcoat(below: Response, normal: vec3f, view: vec3f, amount: f32, roughness: f32) -> Response {
    let left = 1.0 - amount * mix(0.04, 1.0, fifth_power(1.0 - saturate(dot(normal, view))));
    return Response(below.sun * left + amount * specular_ggx(normal, view, roughness, vec3(0.04)), below.sky * left + amount * reflection(normal, view, roughness, vec3(0.04)));
}

// What an effect's mask covers has none of the material's extensions. `material.volume.w` is the F0 of its IOR.
fn evaluate_brdf(point: Surface, in: Vertex) -> Response {
    let normal = in_view_space(point.normal);
    let view = in_view_space(point.view);
    let bare = 1.0 - point.mask;
    var dielectric = vec3(mix(0.04, material.volume.w, bare));
    var specular = point.specular;
    if has_extension(SPECULAR) || has_extension(SPECULAR_COLOR) {
        let tint = material.layers[SPECULAR_COLOR].rgb * from_srgb(extension_texel(SPECULAR_COLOR, in.uvs).rgb);
        dielectric = min(dielectric * mix(vec3(1.0), tint, bare), vec3(1.0));
        specular *= mix(1.0, material.layers[SPECULAR].x * extension_texel(SPECULAR, in.uvs).a, bare * (1.0 - point.metallic));
    }
    let f0 = mix(dielectric, point.color, point.metallic);
    let diffuse = point.color * (1.0 - point.metallic) * saturate(1.04 - max_channel(dielectric));
    var response = Response(
        diffuse * max(dot(normal, scene.sun_direction.xyz), 0.0) + specular * specular_ggx(normal, view, point.roughness, f0),
        diffuse * sky_light(normal) + specular * reflection(normal, view, point.roughness, f0),
    );
    if has_extension(SHEEN) {
        let color = material.layers[SHEEN].rgb * from_srgb(extension_texel(SHEEN, in.uvs).rgb) * bare * point.specular;
        response = with_sheen(response, normal, view, color, material.layers[SHEEN_ROUGHNESS].x * extension_texel(SHEEN_ROUGHNESS, in.uvs).a);
    }
    if has_extension(CLEARCOAT) {
        let texel = (extension_texel(CLEARCOAT_NORMAL, in.uvs).xyz * 2.0 - 1.0) * vec3(material.layers[CLEARCOAT_NORMAL].xx, 1.0);
        let bent = unit(tangent_frame(in.normal, in.tangent) * texel, in.normal) * sign(dot(in.normal, point.smooth_normal));
        let coat_normal = select(point.smooth_normal, bent, material.layers[CLEARCOAT_NORMAL].w >= 0.0);
        let amount = saturate(material.layers[CLEARCOAT].x * extension_texel(CLEARCOAT, in.uvs).r * bare * point.specular);
        response = with_clearcoat(response, in_view_space(coat_normal), view, amount, material.layers[CLEARCOAT_ROUGHNESS].x * extension_texel(CLEARCOAT_ROUGHNESS, in.uvs).g);
    }
    return response;
}

// The default sun and sky together, under which the brightest band is the material's own colour.
const FULL_LIGHT = 1.1;

// The colour, and in w the share of it that occlusion may take. `sunlight` is 0 in a shadow.
fn shade(point: Surface, in: Vertex, sunlight: f32) -> vec4f {
    let response = evaluate_brdf(point, in);
    let direct = response.sun * scene.sun.rgb * sunlight;
    let ambient = response.sky * scene.ambient.rgb * point.occlusion;
    let plain = select(direct + ambient, point.color, material_is(MATERIAL_UNLIT));

    let n_dot_l = dot(in_view_space(point.normal), scene.sun_direction.xyz);
    let band = min(floor(saturate(0.75 * n_dot_l + 0.25) * point.bands), point.bands - 1.0) * step(0.5, sunlight);
    let level = select(band / (point.bands - 1.0), 1.0, point.bands <= 1.0);
    let banded = point.color * mix(point.shadow_color, vec3(1.0), level) * (scene.sun.rgb + scene.ambient.rgb) / FULL_LIGHT;

    let color = select(plain, banded, point.bands > 0.0) + point.emission;
    // Some of the sun's share too, since less of its bounced light reaches a crease.
    let share = luminance(ambient + 0.3 * direct) / max(luminance(color), 1e-6);
    return vec4(color, select(share, 0.0, material_is(MATERIAL_UNLIT) || point.bands > 0.0));
}

// A sprite has no background to refract, so transmission becomes alpha, in a colour that gives the glass's tint over
// white. At most three quarters pass, and nothing edge-on.
fn with_transmission(start: Surface, uvs: vec4f) -> Surface {
    var point = start;
    var clearness = material.transmission * (1.0 - point.metallic);
    if HAS_TRANSMISSION {
        clearness *= textureSample(transmission_map, transmission_sampler, map_uv(TRANSMISSION_SLOT, uvs)).r;
    }
    var through = point.color;
    if has_extension(THICKNESS) {
        through *= exp(-material.volume.rgb * material.layers[THICKNESS].x * extension_texel(THICKNESS, uvs).g);
    }
    let transmitted = 0.75 * min(through.r, min(through.g, through.b));
    point.color = mix(point.color, (through - transmitted) / (1.0 - transmitted), clearness);
    point.alpha *= 1.0 - clearness * transmitted * (1.0 - fifth_power(border(point)));
    point.specular *= 1.0 + clearness * transmitted;
    return point;
}
