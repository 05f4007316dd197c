
// A mesh through a camera: its lighting, its G-buffer, and the shader's half of depth peeling.

override PEELS: bool = false;
override MAY_DISCARD: bool = true;

struct InView {
    @builtin(position) @invariant sample: vec4f,
    @location(0) position: vec3f,
    @location(1) rest: vec3f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
    @location(5) color: vec4f,
}

struct Seen {
    @location(0) color: vec4f,
    @location(1) geometry: vec4u,
}

@vertex
fn place_in_view(in: Vertex) -> InView {
    return InView(scene.to_clip * vec4(in.position, 1.0), in.position, in.rest, in.normal, in.tangent, in.uvs, in.color);
}

fn in_view_space(direction: vec3f) -> vec3f {
    return (scene.to_view * vec4(direction, 0.0)).xyz;
}

fn fifth_power(value: f32) -> f32 {
    return value * value * value * value * value;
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
    return fresnel * min(peak * peak * masking * lit, 24.0) * scene.sun.rgb;
}

// A bright sky over a dim ground, blurred by roughness, so that metal has something to show.
fn reflection(normal: vec3f, view: vec3f, roughness: f32, reflectance: vec3f) -> vec3f {
    let blur = 0.15 + roughness;
    let sky = mix(0.5, 2.1, smoothstep(-blur, blur, reflect(-view, normal).y + 0.1));
    let edge_on = fifth_power(1.0 - saturate(dot(normal, view)));
    return mix(reflectance, max(reflectance, vec3(0.6 * (1.0 - roughness))), edge_on) * sky * scene.ambient.rgb;
}

// The default sun and sky together, under which the brightest band is the material's own colour.
const FULL_LIGHT = 1.1;

fn shade(point: Surface) -> vec3f {
    let normal = in_view_space(point.normal);
    let view = in_view_space(point.view);
    let lit = dot(normal, scene.sun_direction.xyz);

    let reflectance = mix(vec3(0.04), point.color, point.metallic);
    let sky = scene.ambient.rgb * (0.8 + 0.2 * normal.y) * point.occlusion;
    let diffuse = point.color * (1.0 - point.metallic) * (scene.sun.rgb * max(lit, 0.0) + sky);
    let shine = highlight(normal, view, point.roughness, reflectance)
        + reflection(normal, view, point.roughness, reflectance) * point.occlusion;
    let plain = select(diffuse + shine * point.specular, point.color, material_is(MATERIAL_UNLIT));

    let band = min(floor(saturate(0.75 * lit + 0.25) * point.bands), point.bands - 1.0);
    let level = select(band / (point.bands - 1.0), 1.0, point.bands <= 1.0);
    let banded = point.color * mix(point.shadow_color, vec3(1.0), level) * (scene.sun.rgb + scene.ambient.rgb) / FULL_LIGHT;
    return select(plain, banded, point.bands > 0.0) + point.emission;
}

fn geometry_bits(point: Surface, depth: f32, is_opaque: bool) -> vec4u {
    let plain = vec2u(fold_normal(in_view_space(point.smooth_normal)) * 254.0 + 0.5);
    let facing = u32(saturate(abs(dot(point.smooth_normal, point.view))) * 63.0 + 0.5);
    let flags = GEOMETRY_PRESENT | select(0u, GEOMETRY_OPAQUE, is_opaque) | (material.order << 22u);
    let mapped = vec2u(fold_normal(in_view_space(point.normal)) * 65534.0 + 0.5);
    return vec4(bitcast<u32>(depth), flags | (facing << 16u) | (plain.y << 8u) | plain.x, (mapped.y << 16u) | mapped.x, 0u);
}

// Before the first layer the auxiliary texture is a single texel.
fn is_behind_last_layer(sample: vec4f) -> bool {
    let is_first = textureDimensions(aux_texture).x == 1u;
    let last = textureLoad(aux_texture, select(vec2i(sample.xy), vec2(0), is_first), 0);
    let depth = bitcast<f32>(last.x);
    let is_open = (last.y & (GEOMETRY_PRESENT | GEOMETRY_OPAQUE)) == GEOMETRY_PRESENT;
    let is_behind = sample.z > depth || (sample.z == depth && material.order < ((last.y >> 22u) & 255u));
    return is_first || (is_open && is_behind);
}

@fragment
fn shade_in_view(in: InView, @builtin(front_facing) is_front: bool) -> Seen {
    let color = base_color(in.uvs, in.color);
    var point = read_surface(Vertex(in.position, in.rest, in.normal, in.tangent, in.uvs, in.color), color);
    point.view = normalize(scene.eye.xyz - in.position * scene.eye.w);
    point.normal *= select(-1.0, 1.0, is_front);
    point.smooth_normal *= select(-1.0, 1.0, is_front);
    point.culled = !is_front && !material_is(MATERIAL_DOUBLE_SIDED);
    point.gone = material_is(MATERIAL_MASKED) && color.a < material.cutoff;
    var clearness = material.transmission * (1.0 - point.metallic);
    if HAS_TRANSMISSION {
        clearness *= textureSample(transmission_map, transmission_sampler, map_uv(5, in.uvs)).r;
    }
    point.alpha *= mix(1.0, mix(0.25, 1.0, fifth_power(border(point))), clearness);
    point = apply_steps(point);

    let alpha = saturate(point.alpha);
    if MAY_DISCARD && (point.gone || point.culled || alpha < 0.001) {
        discard;
    }
    var seen = vec4(clamp(shade(point), vec3(0.0), vec3(60000.0)) * alpha, alpha);
    if PEELS {
        if !is_behind_last_layer(in.sample) {
            discard;
        }
        let in_front = textureLoad(source_texture, vec2i(in.sample.xy), 0);
        seen = in_front + seen * (1.0 - in_front.a);
    }
    return Seen(seen, geometry_bits(point, in.sample.z, seen.a > 0.999));
}
