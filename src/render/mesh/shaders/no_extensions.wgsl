// In place of `extensions.wgsl`, where no material has any.

fn with_specular(dielectric: vec4f, point: Surface, in: Vertex) -> vec4f {
    return dielectric;
}

fn with_coats(below: Response, point: Surface, in: Vertex) -> Response {
    return below;
}

fn with_volume(color: vec3f, uvs: vec4f) -> vec3f {
    return color;
}
