// A pixel's `place` is the amount at which it goes, and `span` is how much places change across one pixel.
// The result is how much of the pixel is left.
float fx_left(float place, float span, float amount) {
	float first = max(place - 0.5 * span, 0.0);
	float last = min(place + 0.5 * span, 1.0);
	return fx_unit((last - amount) / max(last - first, 0.000001));
}

// `along` is 0 at the cut and 1 at the inner side of the edge. This adds one more of the edge's `count` colours.
vec4 fx_next_stop(vec4 color, vec4 next, float index, float count, float along, float pixel_art) {
	float share = mix(fx_unit(along * (count - 1.0) - index + 1.0), step(index, along * count), pixel_art);
	vec3 root = mix(sqrt(color.rgb), sqrt(next.rgb), share);
	return vec4(root * root, mix(color.a, next.a, share));
}

// How much of a pixel is edge. `softness` is a pixel's width, in widths of the edge.
float fx_lit(float along, float softness) {
	return fx_unit((1.0 - along) / softness + 0.5);
}

// Darkens the band behind the edge towards soot.
vec3 fx_scorch(vec3 rgb, float alpha, float along, float darkness) {
	float kept = 1.0 - darkness * fx_unit((2.75 - along) / 1.35);
	return mix(vec3(0.018, 0.008, 0.005) * alpha, rgb, kept * kept);
}
