// glTF's material extensions for specular, sheen, clearcoat and volume.

// In the order of `scene::EXTENSION_INPUTS`.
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

// The texel of an extension's map, with no sRGB decoding, or white if there is no map.
fn extension_texel(index: i32, uvs: vec4f) -> vec4f {
    if ((EXTENSION_MAP_BITS >> u32(index)) & 1u) == 0u {
        return vec4(1.0);
    }
    let place = material.extension_inputs[index].w;
    // The sampler repeats. Along each axis `wrap` is 1 to clamp and 2 to mirror.
    let wrap = material.transforms[3 * (MATERIAL_MAPS + index) + 2].zw;
    let uv = map_uv(MATERIAL_MAPS + index, uvs);
    let edge = 0.5 / vec2f(textureDimensions(extension_maps));
    let inside = clamp(select(uv, 1.0 - abs(2.0 * fract(uv / 2.0) - 1.0), wrap == vec2(2.0)), edge, 1.0 - edge);
    return select(vec4(1.0), textureSample(extension_maps, extension_sampler, select(inside, uv, wrap == vec2(0.0)), i32(max(place, 0.0))), place >= 0.0);
}

// `dielectric` is F0, and in w the strength of reflections.
fn with_specular(dielectric: vec4f, point: Surface, in: Vertex) -> vec4f {
    if !has_extension(SPECULAR) && !has_extension(SPECULAR_COLOR) {
        return dielectric;
    }
    let bare = 1.0 - point.mask;
    let tint = material.extension_inputs[SPECULAR_COLOR].rgb * from_srgb(extension_texel(SPECULAR_COLOR, in.uvs).rgb);
    let strength = mix(1.0, material.extension_inputs[SPECULAR].x * extension_texel(SPECULAR, in.uvs).a, bare * (1.0 - point.metallic));
    return vec4(min(dielectric.rgb * mix(vec3(1.0), tint, bare), vec3(1.0)), dielectric.w * strength);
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
    return Response(below.direct * left + color * lobe * n_dot_l, below.ambient * left + color * share * irradiance(normal));
}

fn with_clearcoat(below: Response, normal: vec3f, view: vec3f, amount: f32, roughness: f32) -> Response {
    let left = 1.0 - amount * mix(0.04, 1.0, fifth_power(1.0 - saturate(dot(normal, view))));
    return Response(below.direct * left + amount * specular_ggx(normal, view, roughness, vec3(0.04)), below.ambient * left + amount * reflection(normal, view, roughness, vec3(0.04)));
}

fn with_coats(below: Response, point: Surface, in: Vertex) -> Response {
    let view = in_view_space(point.view);
    let bare = 1.0 - point.mask;
    var response = below;
    if has_extension(SHEEN) {
        let color = material.extension_inputs[SHEEN].rgb * from_srgb(extension_texel(SHEEN, in.uvs).rgb) * bare * point.specular;
        response = with_sheen(response, in_view_space(point.normal), view, color, material.extension_inputs[SHEEN_ROUGHNESS].x * extension_texel(SHEEN_ROUGHNESS, in.uvs).a);
    }
    if has_extension(CLEARCOAT) {
        let texel = (extension_texel(CLEARCOAT_NORMAL, in.uvs).xyz * 2.0 - 1.0) * vec3(material.extension_inputs[CLEARCOAT_NORMAL].xx, 1.0);
        let bent = unit(tangent_frame(in.normal, in.tangent) * texel, in.normal) * sign(dot(in.normal, point.smooth_normal));
        let coat_normal = select(point.smooth_normal, bent, material.extension_inputs[CLEARCOAT_NORMAL].w >= 0.0);
        let amount = saturate(material.extension_inputs[CLEARCOAT].x * extension_texel(CLEARCOAT, in.uvs).r * bare * point.specular);
        response = with_clearcoat(response, in_view_space(coat_normal), view, amount, material.extension_inputs[CLEARCOAT_ROUGHNESS].x * extension_texel(CLEARCOAT_ROUGHNESS, in.uvs).g);
    }
    return response;
}

// The colour of what passes through.
fn with_volume(color: vec3f, uvs: vec4f) -> vec3f {
    if !has_extension(THICKNESS) {
        return color;
    }
    return color * exp(-material.volume.rgb * material.extension_inputs[THICKNESS].x * extension_texel(THICKNESS, uvs).g);
}
