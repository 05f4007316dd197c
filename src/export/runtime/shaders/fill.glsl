vec4 fx_fill(vec4 color, vec4 paint, float amount) {
	return vec4(mix(color.rgb, paint.rgb * color.a, amount * paint.a), color.a);
}
