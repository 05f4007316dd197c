// The types in effects' declarations. docs/shaders.md lists those that studios may rely on.

alias Color = vec4f;
alias Direction = vec3f;
alias Toggle = u32;
alias Materials = u32;
// Rectangles in the texture of lookups; all zero when the parameter is not set.
alias Picture = vec4i;
alias Pattern = vec4i;
alias Ramp = vec4i;
alias Palette = vec4i;

struct Pixel {
    at: vec2i,
    size: vec2i,
    uv: vec2f,
    color: vec4f,
    time: f32,
    pivot: vec2f,
}

// A blur or a distance transform of a plane, with the arguments that it was made for.
struct Derived {
    plane: i32,
    arguments: vec4f,
}

struct Geometry {
    present: bool,
    // In front of the camera, in the model's units.
    depth: f32,
    // In view space, before the normal map.
    normal: vec3f,
    // 1 towards the camera, 0 edge-on.
    facing: f32,
    has_lines: bool,
    // How much of its light is ambient, and so can be occluded.
    ambient: f32,
}

struct Surface {
    position: vec3f,
    rest: vec3f,
    normal: vec3f,
    smooth_normal: vec3f,
    view: vec3f,
    uv: vec2f,
    time: f32,
    color: vec3f,
    alpha: f32,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emission: vec3f,
    specular: f32,
    bands: f32,
    shadow_color: vec3f,
    mask: f32,
    culled: bool,
    gone: bool,
    has_lines: bool,
    ambient_occlusion: f32,
    curvature: f32,
    height: f32,
}

// What has fallen from the sky around a point.
struct Deposit {
    // 1 on open ground, and a half at its edge.
    density: f32,
    // The density's change for each `cell` along the world's axes.
    gradient: vec3f,
    // Of the smoothed surface that it lies on.
    normal: vec3f,
    // Near 0 on a rail, and 1 on open ground.
    breadth: f32,
    // The width of its grid's cells.
    cell: f32,
}
