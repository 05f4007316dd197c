#version 300 es
// Metal-rough shading under one sun and a sky, in view space.
precision highp float;

// In the order base colour, normal, metal-rough, occlusion, emissive.
uniform sampler2D maps[5];
// Each map's UV set, or -1 where there is no map.
uniform int uvSets[5];
uniform mat3 uvTransforms[5];
uniform vec4 baseFactor;
uniform vec3 emissiveFactor;
uniform vec2 roughMetal;
uniform float cutoff;
uniform bool blends;
uniform bool unlit;

in vec3 position;
in vec3 normal;
in vec4 tangent;
in vec4 color;
in vec4 uvs;

out vec4 pixel;

const vec3 SUN = normalize(vec3(-0.5, 0.7, 0.6));
const float SUNLIGHT = 0.7;

vec2 uvOf(int map) {
    return (uvTransforms[map] * vec3(uvSets[map] == 1 ? uvs.zw : uvs.xy, 1.0)).xy;
}

#define SAMPLE(map) (uvSets[map] < 0 ? vec4(1.0) : texture(maps[map], uvOf(map)))

vec3 surfaceNormal() {
    vec3 across = dFdx(position), up = dFdy(position);
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 facing = normalize(normal == vec3(0.0) ? cross(across, up) * side : normal);
    vec2 uvAcross = dFdx(uvOf(1)), uvUp = dFdy(uvOf(1));
    vec3 bump = SAMPLE(1).xyz * 2.0 - 1.0;
    vec3 along = tangent.xyz, beside = cross(facing, along) * tangent.w;
    if (along == vec3(0.0)) {
        float winding = sign(uvAcross.x * uvUp.y - uvUp.x * uvAcross.y);
        along = (across * uvUp.y - up * uvAcross.y) * winding;
        beside = (across * uvUp.x - up * uvAcross.x) * winding;
    }
    if (uvSets[1] < 0 || along == vec3(0.0) || beside == vec3(0.0)) return facing * side;
    return normalize(mat3(normalize(along), normalize(beside), facing) * bump) * side;
}

vec3 sky(vec3 direction) {
    return mix(vec3(0.22, 0.21, 0.2), vec3(0.44, 0.46, 0.5), direction.y * 0.5 + 0.5);
}

vec3 lit(vec3 base) {
    vec3 facing = surfaceNormal(), view = normalize(-position);
    vec2 surface = SAMPLE(2).gb * roughMetal;
    float spread = pow(max(surface.x, 0.15), 4.0);
    float aligned = max(dot(facing, normalize(SUN + view)), 0.0);
    float highlight = spread / pow(aligned * aligned * (spread - 1.0) + 1.0, 2.0) / 4.0;
    vec3 diffuse = base * (1.0 - surface.y), specular = mix(vec3(0.04), base, surface.y);
    vec3 ambient = diffuse * sky(facing) + specular * sky(reflect(-view, facing)) * 1.5;
    vec3 direct = (diffuse + specular * highlight) * max(dot(facing, SUN), 0.0) * SUNLIGHT;
    return direct + ambient * SAMPLE(3).r + emissiveFactor * SAMPLE(4).rgb;
}

void main() {
    vec4 base = baseFactor * color * SAMPLE(0);
    vec3 light = clamp(unlit ? base.rgb : lit(base.rgb), 0.0, 1.0);
    if (base.a < cutoff) discard;
    vec3 encoded = mix(light * 12.92, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
    pixel = vec4(encoded, 1.0) * (blends ? base.a : 1.0);
}
