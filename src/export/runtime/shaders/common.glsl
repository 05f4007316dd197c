// The effects work in linear light. A sprite's colour is multiplied by its alpha.

float fx_unit(float value) {
	return clamp(value, 0.0, 1.0);
}

vec3 fx_from_srgb(vec3 rgb) {
	vec3 curved = pow((max(rgb, 0.0) + 0.055) / 1.055, vec3(2.4, 2.4, 2.4));
	return mix(rgb / 12.92, curved, step(0.04045, rgb));
}

vec3 fx_to_srgb(vec3 rgb) {
	vec3 curved = 1.055 * pow(max(rgb, 0.000001), vec3(1.0, 1.0, 1.0) / 2.4) - 0.055;
	return mix(rgb * 12.92, curved, step(0.0031308, rgb));
}

vec4 fx_premultiply(vec4 color) {
	return vec4(color.rgb * color.a, color.a);
}

vec4 fx_unpremultiply(vec4 color) {
	return vec4(color.rgb / max(color.a, 0.000001), color.a);
}

// A length in pixels of the art, as texels at this resolution. It does not shrink below one texel.
float fx_texels(float pixels, float resolution) {
	return max(pixels * resolution, min(pixels, 1.0));
}

// On pixel art, the nearest whole number.
float fx_snap(float value, float pixel_art) {
	return mix(value, floor(value + 0.5), pixel_art);
}
