// `arrival` is the amount at which snow reaches a point, or 1 for never. `span` is how much that changes across one pixel.
// The result is how much of the pixel is covered, and the snow's height there from 0 at its border to 1.
vec2 fx_snow(float arrival, float span, float amount) {
	float depth = fx_unit(amount) * 0.98 - arrival;
	// The map is steep just inside the snow's last border, which must not thin the snow there.
	float soft = clamp(span, 0.004, 0.016 + 0.2 * (1.0 - fx_unit(amount)));
	return vec2(fx_unit(0.5 + depth / soft) * fx_unit(50.0 * amount), smoothstep(0.0, 0.06, depth));
}

// Snow in its own shade is blue.
vec3 fx_snow_color(vec3 rgb, float height) {
	return rgb * mix(vec3(0.78, 0.84, 0.93), vec3(1.0, 1.0, 1.0), height);
}
