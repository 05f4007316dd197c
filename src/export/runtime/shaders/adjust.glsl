// Turns HSV's hue, which keeps a colour's highest and lowest channel.
vec3 fx_turn_hue(vec3 rgb, float turns) {
	float high = max(rgb.r, max(rgb.g, rgb.b));
	float chroma = high - min(rgb.r, min(rgb.g, rgb.b));
	vec3 sectors = (rgb.gbr - rgb.brg) / max(chroma, 0.000001) + vec3(0.0, 2.0, 4.0);
	float sector = rgb.r == high ? sectors.x : (rgb.g == high ? sectors.y : sectors.z);
	vec3 wheel = fract((vec3(5.0, 3.0, 1.0) + sector) / 6.0 + turns) * 6.0;
	return high - chroma * clamp(min(wheel, 4.0 - wheel), 0.0, 1.0);
}

vec4 fx_adjust(vec4 color, float hue, float saturation, float brightness, float contrast) {
	vec3 rgb = fx_from_srgb(fx_turn_hue(fx_to_srgb(fx_unpremultiply(color).rgb), hue / 360.0));
	float grey = dot(rgb, vec3(0.2126, 0.7152, 0.0722));
	rgb = fx_to_srgb(max(grey + (rgb - grey) * saturation, 0.0));
	rgb = fx_from_srgb(max((rgb * brightness - 0.5) * contrast + 0.5, 0.0));
	return vec4(rgb * color.a, color.a);
}
