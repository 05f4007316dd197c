# Written by fxbake, which replaces this file in every build. To change the script, edit a copy.
# It plays the effects on the meshes of its model. Each of the target's scenes has it already.
extends Node3D

static var _shaders: Dictionary = {}

## The shader, with the model's runtime map.
@export var material: ShaderMaterial

$properties
var _materials: Dictionary = {}


func _ready() -> void:
	_play_below(self)


## Other scenes and meshes that have no runtime map, such as a lantern that the game adds, stay as they are.
func _play_below(parent: Node) -> void:
	for node: Node in parent.get_children():
		if node.scene_file_path.is_empty():
			if node is MeshInstance3D and node.mesh is ArrayMesh:
				_play_on(node)
			_play_below(node)


func _play_on(node: MeshInstance3D) -> void:
	for surface: int in node.mesh.get_surface_count():
		var format: int = node.mesh.surface_get_format(surface)
		var own: Material = node.get_active_material(surface)
		# A duplicate of this node arrives with the materials that the original made.
		own = own.get_meta("source", own) if own else StandardMaterial3D.new()
		if own is BaseMaterial3D and format & Mesh.ARRAY_FORMAT_TEX_UV2:
			if not _materials.has(own):
				_materials[own] = _with_effects(own)
			_materials[own].set_shader_parameter("runtime_uv_set", _last_uv_set(format))
			node.set_surface_override_material(surface, _materials[own])


func _send(parameter: StringName, value: Variant) -> void:
	for each: ShaderMaterial in _materials.values():
		each.set_shader_parameter(parameter, value)


## The runtime map lies in the last UV set. Godot imports the third and later sets in pairs, as custom channels.
func _last_uv_set(format: int) -> int:
	var last: int = 1
	for channel: int in 3:
		if format & (Mesh.ARRAY_FORMAT_CUSTOM0 << channel):
			var shift: int = Mesh.ARRAY_FORMAT_CUSTOM_BASE + channel * Mesh.ARRAY_FORMAT_CUSTOM_BITS
			var kind: int = (format >> shift) & Mesh.ARRAY_FORMAT_CUSTOM_MASK
			last += 2 if kind == Mesh.ARRAY_CUSTOM_RGBA_FLOAT else 1
	return last


## A material that looks like `own`. Each uniform takes the property of the same name.
func _with_effects(own: BaseMaterial3D) -> ShaderMaterial:
	var made: ShaderMaterial = material.duplicate()
	made.shader = _shader_for(own)
	made.set_meta("source", own)
	for uniform: Dictionary in material.shader.get_shader_uniform_list():
		var value: Variant = own.get(uniform.name) if uniform.name in own else get(uniform.name)
		if value != null:
			made.set_shader_parameter(uniform.name, value)
	if own.transparency != BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR:
		made.set_shader_parameter("alpha_scissor_threshold", 0.0)
	if not own.emission_enabled:
		made.set_shader_parameter("emission_energy_multiplier", 0.0)
	return made


## The shader with the macros that stand for what a uniform cannot change.
func _shader_for(own: BaseMaterial3D) -> Shader:
	var filter: String = "filter_linear_mipmap_anisotropic"
	if own.texture_filter % 2 == BaseMaterial3D.TEXTURE_FILTER_NEAREST:
		filter = "filter_nearest_mipmap"
	var repeat: String = "repeat_enable" if own.texture_repeat else "repeat_disable"
	var code: String = "#define SAMPLING %s, %s\n" % [filter, repeat]
	if own.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED:
		code += "#define UNSHADED\n"
	if own.normal_enabled:
		code += "#define NORMAL_MAPPED\n"
	if own.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED:
		if own.transparency != BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR:
			code += "#define BLENDED\n"
	if own.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS:
		code += "#define DEPTH_PREPASS\n"
	code += material.shader.code
	if not _shaders.has(code):
		_shaders[code] = Shader.new()
		_shaders[code].code = code
	return _shaders[code]
