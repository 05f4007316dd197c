// For sprites. Add a Custom Function node of the type File with the name $name, and give it these ports in this order.
void $name_float(
	float4 art, // The sample of _MainTex.
	UnityTexture2D runtime_map, // A property with the reference _RuntimeMap, which an atlas's sprites fill by themselves.
	float2 uv, // UV0.
	float runtime_resolution, // 1, or 0.5 for the files with @0.5x.
	float runtime_pixel_art, // 1 for pixel art, and otherwise 0.
$uniforms
	out float3 base_color,
	out float alpha
) {
	float2 size;
	runtime_map.tex.GetDimensions(size.x, size.y);
	float2 texel = 1.0 / size;
	float4 color = fx_premultiply(fx_color(art));
$body
	base_color = fx_output(fx_unpremultiply(color).rgb);
	alpha = color.a;
}
