// Reads a glTF material into a `Surface`, for the camera and for UV space alike.

override HAS_BASE_COLOR: bool = false;
override HAS_METAL_ROUGH: bool = false;
override HAS_NORMAL: bool = false;
override HAS_OCCLUSION: bool = false;
override HAS_EMISSIVE: bool = false;
override HAS_TRANSMISSION: bool = false;
override HAS_CUTOUTS: bool = false;

// In the order of `MAPS` in materials.rs.
const BASE_COLOR_SLOT = 0;
const METAL_ROUGH_SLOT = 1;
const NORMAL_SLOT = 2;
const OCCLUSION_SLOT = 3;
const EMISSIVE_SLOT = 4;
const TRANSMISSION_SLOT = 5;

@group(1) @binding(0) var<uniform> material: MaterialInfo;
@group(1) @binding(1) var base_color_map: texture_2d<f32>;
@group(1) @binding(2) var base_color_sampler: sampler;
@group(1) @binding(3) var metal_rough_map: texture_2d<f32>;
@group(1) @binding(4) var metal_rough_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
@group(1) @binding(11) var transmission_map: texture_2d<f32>;
@group(1) @binding(12) var transmission_sampler: sampler;
@group(1) @binding(13) var extension_maps: texture_2d_array<f32>;
@group(1) @binding(14) var extension_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) rest: vec3f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) uvs: vec4f,
    @location(5) color: vec4f,
}

fn material_is(flag: u32) -> bool {
    return (material.flags & flag) != 0u;
}

fn map_uv(slot: i32, uvs: vec4f) -> vec2f {
    let turned = vec2(dot(material.transforms[3 * slot], uvs), dot(material.transforms[3 * slot + 1], uvs));
    return turned + material.transforms[3 * slot + 2].xy;
}

fn base_color(uvs: vec4f, vertex_color: vec4f) -> vec4f {
    var color = material.base_color * vertex_color;
    if HAS_BASE_COLOR {
        var texel = textureSample(base_color_map, base_color_sampler, map_uv(BASE_COLOR_SLOT, uvs));
        if HAS_CUTOUTS {
            // A mip level's alpha would make a fence solid or gone. Supersampling averages the holes instead.
            let exact = textureSampleLevel(base_color_map, base_color_sampler, map_uv(BASE_COLOR_SLOT, uvs), 0.0);
            texel.a = select(texel.a, exact.a, material_is(MATERIAL_MASKED));
        }
        color *= texel;
    }
    return color;
}

fn unit(vector: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, normalize(vector), dot(vector, vector) > 1e-20);
}

// As MikkTSpace defines it: from the interpolated vectors, not normalised.
fn tangent_frame(normal: vec3f, tangent: vec4f) -> mat3x3f {
    return mat3x3(tangent.xyz, cross(normal, tangent.xyz) * select(1.0, -1.0, tangent.w < 0.0), normal);
}

fn takes_step(step: u32) -> bool {
    return ((material.skipped_steps[step >> 5u] >> (step & 31u)) & 1) == 0;
}

// Blends a step's result by its selection's weight. Members that cannot be blended come from the side with more weight.
fn mix_surfaces(before: Surface, after: Surface, weight: f32) -> Surface {
    var point = before;
    if weight >= 0.5 {
        point = after;
    }
    point.normal = unit(mix(before.normal, after.normal, weight), point.normal);
    point.color = mix(before.color, after.color, weight);
    point.alpha = mix(before.alpha, after.alpha, weight);
    point.metallic = mix(before.metallic, after.metallic, weight);
    point.roughness = mix(before.roughness, after.roughness, weight);
    point.occlusion = mix(before.occlusion, after.occlusion, weight);
    point.emission = mix(before.emission, after.emission, weight);
    point.specular = mix(before.specular, after.specular, weight);
    point.mask = mix(before.mask, after.mask, weight);
    return point;
}

// A masked material's cut-out is left to the caller.
fn read_surface(in: Vertex, color: vec4f) -> Surface {
    var point: Surface;
    point.position = in.position;
    point.rest = in.rest;
    point.smooth_normal = unit(in.normal, vec3(0.0, 1.0, 0.0));
    point.normal = point.smooth_normal;
    point.view = point.smooth_normal;
    point.uv = in.uvs.xy;
    point.time = scene.time;
    point.color = color.rgb;
    point.alpha = select(1.0, color.a, material_is(MATERIAL_BLENDED));
    point.metallic = material.metallic;
    point.roughness = material.roughness;
    point.occlusion = 1.0;
    point.emission = material.emissive * material.emissive_strength;
    point.specular = 1.0;
    point.has_lines = true;
    if HAS_METAL_ROUGH {
        let texel = textureSample(metal_rough_map, metal_rough_sampler, map_uv(METAL_ROUGH_SLOT, in.uvs));
        point.metallic *= texel.b;
        point.roughness = select(point.roughness * texel.g, 1.0 - material.glossiness * texel.a, material.glossiness >= 0.0);
    }
    if HAS_NORMAL {
        let texel = textureSample(normal_map, normal_sampler, map_uv(NORMAL_SLOT, in.uvs)).xyz * 2.0 - 1.0;
        let bent = tangent_frame(in.normal, in.tangent) * (texel * vec3(vec2(material.normal_scale), 1.0));
        point.normal = unit(bent, point.smooth_normal);
    }
    if HAS_OCCLUSION {
        let texel = textureSample(occlusion_map, occlusion_sampler, map_uv(OCCLUSION_SLOT, in.uvs));
        point.occlusion = mix(1.0, texel.r, material.occlusion_strength);
    }
    if HAS_EMISSIVE {
        point.emission *= textureSample(emissive_map, emissive_sampler, map_uv(EMISSIVE_SLOT, in.uvs)).rgb;
    }
    return point;
}

@vertex
fn vs_fullscreen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
