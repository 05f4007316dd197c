# Draws the frames of job.json into drawn.png. Each comes from its own file in `sprites`,
# or, if it is zoomed, from the SpriteFrames.
extends SceneTree


func _init() -> void:
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	RenderingServer.set_default_clear_color(Color8(128, 128, 128))
	var view: SubViewport = SubViewport.new()
	view.size = Vector2i(job.size[0], job.size[1])
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	for atlas: Dictionary in job.atlases:
		for draw: Dictionary in atlas.draws:
			var node: Node2D = make_node(atlas, draw)
			node.position = Vector2(draw.x, draw.y)
			node.scale = Vector2.ONE * draw.zoom / atlas.resolution
			view.add_child(node)
	root.add_child(view)
	await process_frame
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://drawn.png")
	quit()


func make_node(atlas: Dictionary, draw: Dictionary) -> Node2D:
	if draw.zoom != atlas.resolution:
		var animated: AnimatedSprite2D = AnimatedSprite2D.new()
		animated.sprite_frames = load("res://%s/%s.tres" % [atlas.folder, atlas.stem])
		animated.animation = draw.frame
		return animated
	var sprite: Sprite2D = Sprite2D.new()
	var suffix: String = "" if atlas.resolution == 1 else "@%sx" % atlas.resolution
	sprite.texture = load("res://%s/sprites/%s%s.tres" % [atlas.folder, draw.frame, suffix])
	var page: Texture2D = sprite.texture.atlas
	if atlas.normals and page.normal_texture == null:
		push_error("%s lacks a normal page" % atlas.stem)
	var picture: Texture2D = page.diffuse_texture if page is CanvasTexture else page
	if picture.get_image().get_format() in [Image.FORMAT_ASTC_4x4_HDR, Image.FORMAT_RGBAH]:
		push_error("%s is taken for HDR" % atlas.stem)
	return sprite
