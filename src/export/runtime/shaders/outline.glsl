// How much of a pixel lies in a stroke that reaches `width` from the edge, and then fades over `softness`.
float fx_stroke(float from_edge, float width, float softness, float pixel) {
	float fade = fx_unit((width + softness + 0.5 * pixel - from_edge) / (pixel + softness));
	return mix(fade, fade * fade, min(softness, 1.0)) * min(width + softness, 1.0);
}

// `widths` are outwards and inwards from the edge. `art` is 0 to leave the sprite itself out.
vec4 fx_outline(vec4 color, float from_edge, vec2 widths, vec2 softness, vec4 stroke_color, float art, float pixel, float pixel_art) {
	vec4 paint = fx_premultiply(stroke_color);
	float inner = fx_stroke(-from_edge, widths.y, softness.y, pixel);
	float outer = fx_stroke(from_edge, widths.x, softness.x, pixel);
	float covered = fx_unit(0.5 - from_edge);
	// Filtering softens the art's edge by this much. The stroke lies behind that edge, and over a faint shadow further out.
	float blur = pixel * (1.0 - pixel_art);
	float over = 1.0 - outer * paint.a * fx_unit(2.0 * (from_edge - blur));
	vec4 kept = color * (art * over * (1.0 - inner * paint.a * step(0.01, covered)));
	return kept + paint * (inner * covered + outer * fx_uncovered(color.a * fx_unit(1.0 - 2.0 * (from_edge - blur)), from_edge + blur));
}
