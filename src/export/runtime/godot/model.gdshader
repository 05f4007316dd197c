// Written by fxbake, which replaces this file in every build. To change the shader, edit a copy.
// The script beside this file makes one material of it for each of a model's own, and sets the macros to match.
shader_type spatial;

// The holes of a dissolve show the inside, so back faces are dropped in `fragment`.
render_mode cull_disabled;
#ifdef UNSHADED
render_mode unshaded;
#endif
#ifdef DEPTH_PREPASS
render_mode depth_prepass_alpha;
#endif
#ifndef SAMPLING
#define SAMPLING filter_linear_mipmap_anisotropic, repeat_enable
#endif

$uniforms
uniform sampler2D runtime_map : filter_linear, repeat_disable;
// Which of the model's UV sets the map lies in.
uniform int runtime_uv_set = 1;

// The model's own material, under the names that StandardMaterial3D has.
group_uniforms surface;
uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform bool vertex_color_use_as_albedo = false;
uniform float alpha_scissor_threshold = 0.0;
uniform float metallic = 0.0;
uniform float metallic_specular = 0.5;
uniform float roughness = 1.0;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
uniform bool ao_on_uv2 = false;
uniform sampler2D normal_texture : hint_normal, SAMPLING;
uniform float normal_scale = 1.0;
uniform vec4 emission : source_color = vec4(0.0);
uniform float emission_energy_multiplier = 1.0;
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
uniform int emission_operator = 0;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);
uniform int cull_mode = 0;
group_uniforms;

varying vec2 uv;

$functions
// The Compatibility renderer gives and takes colours in sRGB, and the others in linear light.
vec4 fx_color(vec4 color) {
	return OUTPUT_IS_SRGB ? vec4(fx_from_srgb(color.rgb), color.a) : color;
}

vec3 fx_output(vec3 rgb) {
	return OUTPUT_IS_SRGB ? fx_to_srgb(rgb) : rgb;
}

void vertex() {
	// Godot imports the third and later UV sets as custom channels.
	vec2 sets[8] = { UV, UV2, CUSTOM0.xy, CUSTOM0.zw, CUSTOM1.xy, CUSTOM1.zw, CUSTOM2.xy, CUSTOM2.zw };
	uv = sets[runtime_uv_set];
	UV = UV * uv1_scale.xy + uv1_offset.xy;
}

void fragment() {
	vec4 own = albedo_color * texture(albedo_texture, UV) * (vertex_color_use_as_albedo ? COLOR : vec4(1.0));
	vec3 glow = texture(emission_texture, UV).rgb;
	glow = (emission_operator == 0 ? emission.rgb + glow : emission.rgb * glow) * emission_energy_multiplier;
	vec3 color = fx_color(own).rgb;
	vec3 light = fx_color(vec4(glow, 1.0)).rgb;
	float rough = roughness * texture(roughness_texture, UV).g;
	float bare;
	float left;
$body
	if (left < 0.5 || own.a < alpha_scissor_threshold || (!FRONT_FACING && cull_mode == 0 && opened < 0.5)) {
		discard;
	}
#ifdef UNSHADED
	color += light;
#endif
	ALBEDO = fx_output(color);
	EMISSION = fx_output(light);
	ROUGHNESS = rough;
	METALLIC = metallic * texture(metallic_texture, UV).b * bare;
	SPECULAR = metallic_specular;
	AO = texture(ao_texture, ao_on_uv2 ? UV2 : UV).r;
#ifdef NORMAL_MAPPED
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale * bare;
#endif
#ifdef BLENDED
	ALPHA = mix(smoothstep(0.0, 0.15, own.a), own.a, bare);
#endif
}
