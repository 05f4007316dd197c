#version 300 es

uniform mat4 modelView;
uniform mat4 projection;

layout(location = 0) in vec3 vertexPosition;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec4 vertexTangent;
layout(location = 3) in vec4 vertexColor;
layout(location = 4) in vec2 firstUv;
layout(location = 5) in vec2 secondUv;

out vec3 position;
out vec3 normal;
out vec4 tangent;
out vec4 color;
out vec4 uvs;

void main() {
    mat3 turn = mat3(modelView);
    position = (modelView * vec4(vertexPosition, 1.0)).xyz;
    normal = transpose(inverse(turn)) * vertexNormal;
    tangent = vec4(turn * vertexTangent.xyz, vertexTangent.w * sign(determinant(turn)));
    color = vertexColor;
    uvs = vec4(firstUv, secondUv);
    gl_Position = projection * vec4(position, 1.0);
}
