// One of sixteen offsets around a pixel: on a circle, or for pixel art on a diamond of whole pixels.
vec2 fx_ring(float ray, float radius, float pixel_art) {
	float angle = ray * 0.3926991;
	vec2 heading = vec2(cos(angle), sin(angle));
	return mix(heading * radius, trunc(heading / (abs(heading.x) + abs(heading.y)) * (radius + 0.01)), pixel_art);
}

// How far away the cut is, by a ray that has `gone` so far, and whose last stride led from the place `last` to the place `next`.
// A place that is just about to go counts as a cut a little further off, so that the edge grows smoothly where a hole opens.
float fx_to_cut(float gone, float stride, float last, float next, float amount, float width, float pixel_art) {
	if (next > amount) {
		return gone + width * mix(100.0 * (next - amount), 10.0, pixel_art);
	}
	return gone - stride * mix(fx_unit((amount - next) / max(last - next, 0.0001)), 0.5, pixel_art);
}
