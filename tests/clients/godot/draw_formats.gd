# Draws the frames of job.json in each picture format, into the folder `drawn`.
extends SceneTree


func _init() -> void:
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	RenderingServer.set_default_clear_color(Color8(128, 128, 128))
	for image: String in job.images:
		var infix: String = "" if image == job.images[0] else "." + image
		var sheet: SpriteFrames = load("res://output/a/a%s.tres" % infix)
		if sheet == null:
			quit(1)
			return
		var view: SubViewport = SubViewport.new()
		view.size = Vector2i(job.size[0], job.size[1])
		view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		for index: int in job.frames.size():
			var sprite: Sprite2D = Sprite2D.new()
			sprite.texture = sheet.get_frame_texture(job.frames[index], 0)
			sprite.centered = false
			sprite.position = Vector2(index % int(job.columns), floor(index / job.columns)) * job.cell
			view.add_child(sprite)
		root.add_child(view)
		await process_frame
		await RenderingServer.frame_post_draw
		view.get_texture().get_image().save_png("res://drawn/%s.png" % image)
	quit()
