// Written by fxbake, which replaces this file in every build. To change the shader, edit a copy.
shader_type canvas_item;

$uniforms
// The picture's resolution, and 1 if the picture is pixel art.
uniform float runtime_resolution = 1.0;
uniform float runtime_pixel_art = 0.0;
$map
varying vec4 tint;

$functions
// Godot's 2D colours are sRGB.
vec4 fx_color(vec4 color) {
	return vec4(fx_from_srgb(color.rgb), color.a);
}

void vertex() {
	tint = COLOR;
}

void fragment() {
	vec2 uv = UV;
	vec2 texel = TEXTURE_PIXEL_SIZE;
	vec4 color = fx_premultiply(fx_color(texture(TEXTURE, UV)));
$body
	COLOR = vec4(min(fx_to_srgb(fx_unpremultiply(color).rgb), 1.0), color.a) * tint;
}
