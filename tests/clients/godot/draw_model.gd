# Draws a model from the front into drawn.png, lit evenly, in a view of 4 units about the origin.
# Its argument is the model's path. Its first clip has played for a second.
extends SceneTree


func _init() -> void:
	var view: SubViewport = SubViewport.new()
	view.size = Vector2i(128, 128)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera: Camera3D = Camera3D.new()
	camera.set_orthogonal(4, 1, 20)
	camera.position.z = 10
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	var model: Node = load("res:/" + OS.get_cmdline_user_args()[0]).instantiate()
	view.add_child(camera)
	view.add_child(model)
	root.add_child(view)
	await process_frame
	var player: AnimationPlayer = model.get_node("AnimationPlayer")
	player.play(player.get_animation_list()[0])
	player.seek(1, true)
	player.pause()
	await process_frame
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://drawn.png")
	quit()
