// Shader Graph gives colours in the project's colour space.
float4 fx_color(float4 color) {
#ifdef UNITY_COLORSPACE_GAMMA
	return float4(fx_from_srgb(color.rgb), color.a);
#else
	return color;
#endif
}

float3 fx_output(float3 rgb) {
#ifdef UNITY_COLORSPACE_GAMMA
	return fx_to_srgb(rgb);
#else
	return rgb;
#endif
}

float4 fx_sample(UnityTexture2D map, float2 uv, float level) {
	return map.tex.SampleLevel(map.samplerstate, uv, level);
}
