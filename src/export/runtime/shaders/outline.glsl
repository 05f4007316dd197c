// How much of a pixel lies in a stroke that reaches `width` from the edge, and then fades over `softness`.
float fx_stroke(float from_edge, float width, float softness, float pixel) {
	float fade = fx_unit((width + softness + 0.5 * pixel - from_edge) / (pixel + softness));
	return mix(fade, fade * fade, min(softness, 1.0)) * min(width + softness, 1.0);
}

// `widths` are outwards and inwards from the edge. `art` is 0 to leave the sprite itself out.
vec4 fx_outline(vec4 color, float from_edge, vec2 widths, vec2 softness, vec4 stroke_color, float art, float pixel) {
	vec4 paint = fx_premultiply(stroke_color);
	float inner = fx_stroke(-from_edge, widths.y, softness.y, pixel);
	float outer = fx_stroke(from_edge, widths.x, softness.x, pixel);
	float covered = fx_unit(0.5 - from_edge);
	vec4 kept = color * (art * (1.0 - inner * paint.a * step(0.01, covered)));
	return kept + paint * (inner * covered + outer * fx_uncovered(color.a, from_edge));
}
