// Lights a `Surface` with one sun and a sky. Directions are in view space.

override HAS_ENVIRONMENT: bool = false;
// A bit for each layer that any material has, and for each that any has a map of.
override LAYERS: u32 = 0u;
override LAYER_MAPS: u32 = 0u;

// In the order of `scene::LAYERS`.
const CLEARCOAT = 0;
const CLEARCOAT_ROUGHNESS = 1;
const CLEARCOAT_NORMAL = 2;
const SHEEN = 3;
const SHEEN_ROUGHNESS = 4;
const SPECULAR = 5;
const SPECULAR_COLOR = 6;
const THICKNESS = 7;

fn has_layer(index: i32) -> bool {
    return ((LAYERS >> u32(index)) & 1u) == 1u;
}

// The stored values, or white.
fn layer_texel(index: i32, uvs: vec4f) -> vec4f {
    if ((LAYER_MAPS >> u32(index)) & 1u) == 0u {
        return vec4(1.0);
    }
    let place = material.layers[index].w;
    return select(vec4(1.0), textureSample(layer_maps, layer_sampler, map_uv(MATERIAL_MAPS + index, uvs), i32(max(place, 0.0))), place >= 0.0);
}

fn in_view_space(direction: vec3f) -> vec3f {
    return (scene.to_view * vec4(direction, 0.0)).xyz;
}

fn fifth_power(value: f32) -> f32 {
    return value * value * value * value * value;
}

fn brightest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// GGX with Smith's height-correlated masking, in Hammon's approximation.
fn highlight(normal: vec3f, view: vec3f, roughness: f32, reflectance: vec3f) -> vec3f {
    let halfway = unit(view + scene.sun_direction.xyz, normal);
    let lit = saturate(dot(normal, scene.sun_direction.xyz));
    let seen = max(dot(normal, view), 1e-3);
    let aligned = saturate(dot(normal, halfway));
    let width = max(roughness * roughness, 0.04);
    let peak = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    let masking = 0.5 / mix(2.0 * lit * seen, lit + seen, width);
    let fresnel = mix(reflectance, vec3(1.0), fifth_power(1.0 - saturate(dot(view, halfway))));
    return fresnel * min(peak * peak * masking * lit, 24.0);
}

fn environment_level(direction: vec3f, level: i32) -> vec3f {
    let folded = fold_normal((scene.to_environment * vec4(direction, 0.0)).xyz);
    let position = clamp(folded * f32(ENVIRONMENT_SIDE) - 0.5, vec2(0.0), vec2(f32(ENVIRONMENT_SIDE) - 1.001));
    let corner = vec2i(position) + vec2(0, level * ENVIRONMENT_SIDE);
    let blend = fract(position);
    let top = mix(bitcast<vec4f>(textureLoad(pass_texture3, corner, 0)), bitcast<vec4f>(textureLoad(pass_texture3, corner + vec2(1, 0), 0)), blend.x);
    let bottom = mix(bitcast<vec4f>(textureLoad(pass_texture3, corner + vec2(0, 1), 0)), bitcast<vec4f>(textureLoad(pass_texture3, corner + 1, 0)), blend.x);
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

fn reflection(normal: vec3f, view: vec3f, roughness: f32, reflectance: vec3f) -> vec3f {
    let direction = reflect(-view, normal);
    var seen = vec3(studio(direction, roughness));
    if HAS_ENVIRONMENT {
        let level = min(roughness * f32(ENVIRONMENT_LEVELS - 1), f32(ENVIRONMENT_LEVELS) - 1.001);
        seen = mix(environment_level(direction, i32(level)), environment_level(direction, i32(level) + 1), fract(level));
    }
    let edge_on = fifth_power(1.0 - saturate(dot(normal, view)));
    return mix(reflectance, max(reflectance, vec3(0.6 * (1.0 - roughness))), edge_on) * seen;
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
    let lit = saturate(dot(normal, scene.sun_direction.xyz));
    let seen = max(dot(normal, view), 1e-3);
    let aligned = dot(normal, unit(view + scene.sun_direction.xyz, normal));
    let sharpness = 1.0 / max(roughness * roughness, 0.01);
    let lobe = (2.0 + sharpness) * raise(1.0 - aligned * aligned, 0.5 * sharpness) / (8.0 * (lit + seen - lit * seen));
    let share = mix(0.25 * roughness, 0.7, (1.0 - seen) * (1.0 - seen));
    let left = 1.0 - brightest(color) * share;
    return Response(below.sun * left + color * lobe * lit, below.sky * left + color * share * sky_light(normal));
}

fn with_clearcoat(below: Response, normal: vec3f, view: vec3f, amount: f32, roughness: f32) -> Response {
    let left = 1.0 - amount * mix(0.04, 1.0, fifth_power(1.0 - saturate(dot(normal, view))));
    return Response(below.sun * left + amount * highlight(normal, view, roughness, vec3(0.04)), below.sky * left + amount * reflection(normal, view, roughness, vec3(0.04)));
}

// What an effect's mask covers has none of the material's own layers.
fn respond(point: Surface, in: Vertex) -> Response {
    let normal = in_view_space(point.normal);
    let view = in_view_space(point.view);
    let bare = 1.0 - point.mask;
    var dielectric = vec3(mix(0.04, material.volume.w, bare));
    var specular = point.specular;
    if has_layer(SPECULAR) || has_layer(SPECULAR_COLOR) {
        let tint = material.layers[SPECULAR_COLOR].rgb * from_srgb(layer_texel(SPECULAR_COLOR, in.uvs).rgb);
        dielectric = min(dielectric * mix(vec3(1.0), tint, bare), vec3(1.0));
        specular *= mix(1.0, material.layers[SPECULAR].x * layer_texel(SPECULAR, in.uvs).a, bare * (1.0 - point.metallic));
    }
    let reflectance = mix(dielectric, point.color, point.metallic);
    let diffuse = point.color * (1.0 - point.metallic) * saturate(1.04 - brightest(dielectric));
    var response = Response(
        diffuse * max(dot(normal, scene.sun_direction.xyz), 0.0) + specular * highlight(normal, view, point.roughness, reflectance),
        diffuse * sky_light(normal) + specular * reflection(normal, view, point.roughness, reflectance),
    );
    if has_layer(SHEEN) {
        let color = material.layers[SHEEN].rgb * from_srgb(layer_texel(SHEEN, in.uvs).rgb) * bare * point.specular;
        response = with_sheen(response, normal, view, color, material.layers[SHEEN_ROUGHNESS].x * layer_texel(SHEEN_ROUGHNESS, in.uvs).a);
    }
    if has_layer(CLEARCOAT) {
        let texel = (layer_texel(CLEARCOAT_NORMAL, in.uvs).xyz * 2.0 - 1.0) * vec3(material.layers[CLEARCOAT_NORMAL].xx, 1.0);
        let bent = unit(tangent_frame(in.normal, in.tangent) * texel, in.normal) * sign(dot(in.normal, point.smooth_normal));
        let coat_normal = select(point.smooth_normal, bent, material.layers[CLEARCOAT_NORMAL].w >= 0.0);
        let amount = saturate(material.layers[CLEARCOAT].x * layer_texel(CLEARCOAT, in.uvs).r * bare * point.specular);
        response = with_clearcoat(response, in_view_space(coat_normal), view, amount, material.layers[CLEARCOAT_ROUGHNESS].x * layer_texel(CLEARCOAT_ROUGHNESS, in.uvs).g);
    }
    return response;
}

// The default sun and sky together, under which the brightest band is the material's own colour.
const FULL_LIGHT = 1.1;

// The colour, and in w the share of it that occlusion may take. `sunlight` is 0 in a shadow.
fn shade(point: Surface, in: Vertex, sunlight: f32) -> vec4f {
    let response = respond(point, in);
    let direct = response.sun * scene.sun.rgb * sunlight;
    let ambient = response.sky * scene.ambient.rgb * point.occlusion;
    let plain = select(direct + ambient, point.color, material_is(MATERIAL_UNLIT));

    let lit = dot(in_view_space(point.normal), scene.sun_direction.xyz);
    let band = min(floor(saturate(0.75 * lit + 0.25) * point.bands), point.bands - 1.0) * step(0.5, sunlight);
    let level = select(band / (point.bands - 1.0), 1.0, point.bands <= 1.0);
    let banded = point.color * mix(point.shadow_color, vec3(1.0), level) * (scene.sun.rgb + scene.ambient.rgb) / FULL_LIGHT;

    let color = select(plain, banded, point.bands > 0.0) + point.emission;
    // Some of the sun's share too, since less of its bounced light reaches a crease.
    let share = luminance(ambient + 0.3 * direct) / max(luminance(color), 1e-6);
    return vec4(color, select(share, 0.0, material_is(MATERIAL_UNLIT) || point.bands > 0.0));
}

// A sprite has no background to bend, so glass is drawn as a veil that gives its own tint over white.
fn with_transmission(start: Surface, uvs: vec4f) -> Surface {
    var point = start;
    var clearness = material.transmission * (1.0 - point.metallic);
    if HAS_TRANSMISSION {
        clearness *= textureSample(transmission_map, transmission_sampler, map_uv(5, uvs)).r;
    }
    var through = point.color;
    if has_layer(THICKNESS) {
        through *= exp(-material.volume.rgb * material.layers[THICKNESS].x * layer_texel(THICKNESS, uvs).g);
    }
    let unstopped = 0.75 * min(through.r, min(through.g, through.b));
    point.color = mix(point.color, (through - unstopped) / (1.0 - unstopped), clearness);
    point.alpha *= 1.0 - clearness * unstopped * (1.0 - fifth_power(border(point)));
    point.specular *= 1.0 + clearness * unstopped;
    return point;
}
