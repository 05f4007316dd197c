// How much of a blur of this radius falls on the shape, beside a straight edge.
float fx_blurred_edge(float from_edge, float radius) {
	float t = clamp(from_edge / (radius + 1.0), -1.0, 1.0);
	float square = t * t;
	return fx_unit(0.5 - 1.09375 * t * (1.0 - square * (1.0 - square * (0.6 - square / 7.0))));
}

// On pixel art a light comes in three steps.
float fx_light(float strength, float pixel_art) {
	float level = min(floor(sqrt(fx_unit(strength)) * 3.5 + 0.3), 3.0) / 3.0;
	return mix(fx_unit(strength), level * (0.25 + 0.6 * level), pixel_art);
}

vec4 fx_glow_outside(vec4 color, float from_edge, float radius, vec4 light_color, float intensity, float pixel_art) {
	// Most edges curve away from the halo, and so light less of it than a straight one.
	float strength = 1.5 * pow(fx_blurred_edge(from_edge + 0.04 * radius, radius), 0.75) * intensity * min(radius, 1.0);
	return color + fx_premultiply(light_color) * (fx_light(strength, pixel_art) * fx_uncovered(color.a, from_edge));
}

vec4 fx_glow_inside(vec4 color, float from_edge, float radius, vec4 light_color, float intensity, float pixel_art) {
	float strength = 2.0 * fx_blurred_edge(-from_edge, radius) * intensity * min(radius, 1.0);
	return vec4(mix(color.rgb, light_color.rgb * color.a, fx_light(strength, pixel_art) * light_color.a), color.a);
}
