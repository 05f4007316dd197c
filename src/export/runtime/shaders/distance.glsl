// The map's green, as texels from the edge of the shape. It is negative inside.
float fx_edge_distance(float green, float range, float pixel_art) {
	float texels = (green * 255.0 - 128.0) / 127.0 * range;
	return fx_snap(texels - 0.5, pixel_art) + 0.5;
}

// How much of a texel is free for something to show behind the art. Nothing shows through glass.
float fx_uncovered(float alpha, float from_edge) {
	return min(1.0 - alpha, fx_unit(2.0 * from_edge + 1.0));
}

// Puts `drawn`, which is the selected part with its outline or glow, over the rest of the sprite.
vec4 fx_surround(vec4 color, float weight, vec4 drawn) {
	float part = color.a * weight;
	float added = fx_unit((drawn.a - part) / max(1.0 - part, 0.000001));
	return drawn + color * ((1.0 - weight) * (1.0 - added));
}
