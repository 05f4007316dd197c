// One of eight offsets around a pixel: on a circle, or for pixel art on a diamond of whole pixels.
vec2 fx_ring(int tap, float radius, float pixel_art) {
	float angle = float(tap) * 0.7853982;
	vec2 heading = vec2(cos(angle), sin(angle));
	return mix(heading * radius, trunc(heading / (abs(heading.x) + abs(heading.y)) * (radius + 0.01)), pixel_art);
}
