# Draws job.json into drawn.png.
# Each cell is a frame or a model, which plays effects if the cell has `values`.
extends SceneTree


func _init() -> void:
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	var view: SubViewport = SubViewport.new()
	view.size = Vector2i(job.size[0], job.size[1])
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	view.transparent_bg = true
	root.add_child(view)
	await process_frame
	for cell: Dictionary in job.cells:
		view.add_child(model(cell) if "zoom" in cell else sprite(cell))
	view.add_child(camera(view.size))
	await process_frame
	await process_frame
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://drawn.png")
	quit()


func stem(cell: Dictionary) -> String:
	return "res://output/%s/%s" % [cell.target, cell.stem]


func sprite(cell: Dictionary) -> Node:
	var node: AnimatedSprite2D = AnimatedSprite2D.new()
	node.sprite_frames = load(stem(cell) + ".tres")
	node.animation = cell.animation
	node.frame = cell.index
	node.position = Vector2(cell.x, cell.y)
	if cell.values != null:
		node.material = load(stem(cell) + ".material.tres").duplicate()
		for key: String in cell.values:
			node.material.set_shader_parameter(key, cell.values[key])
	return node


func model(cell: Dictionary) -> Node:
	var node: Node3D = load(stem(cell) + (".glb" if cell.values == null else ".tscn")).instantiate()
	if cell.values != null:
		# What is drawn is a duplicate of a model that has been in the tree.
		root.add_child(node)
		var original: Node = node
		node = original.duplicate()
		original.free()
	node.basis = Basis.from_euler(Vector3(0.6, 0.5, 0), EULER_ORDER_XYZ) * cell.zoom
	node.position = Vector3(cell.x, -cell.y, -500)
	for key: String in cell.values if cell.values != null else {}:
		node.set(key, cell.values[key])
	return node


## One unit is one pixel, and the light is the same from everywhere.
func camera(size: Vector2i) -> Camera3D:
	var node: Camera3D = Camera3D.new()
	node.set_orthogonal(size.y, 1, 1000)
	node.position = Vector3(size.x / 2.0, -size.y / 2.0, 0)
	node.environment = Environment.new()
	node.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	node.environment.ambient_light_color = Color.WHITE
	return node
