// For models. Add a Custom Function node of the type File with the name $name, and give it these ports in this order.
void $name_float(
	float3 own_color, // What the graph would give as Base Color.
	float3 own_emission,
	float own_smoothness,
	UnityTexture2D runtime_map,
	float2 uv, // The model's last UV set.
$uniforms
	out float3 base_color,
	out float3 emission,
	out float smoothness,
	out float bare, // Multiply Metallic and the normal map's strength by this.
	out float left // Multiply Alpha by this, and turn on Alpha Clipping.
) {
	float3 color = fx_color(float4(own_color, 1.0)).rgb;
	float3 light = fx_color(float4(own_emission, 1.0)).rgb;
	float rough = 1.0 - own_smoothness;
$body
	base_color = fx_output(color);
	emission = fx_output(light);
	smoothness = 1.0 - rough;
}
