# Draws a texture target's picture at four times its size into drawn.png.
extends SceneTree


func _init() -> void:
	var view: SubViewport = SubViewport.new()
	view.size = Vector2i(128, 128)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var gem: Sprite2D = Sprite2D.new()
	gem.texture = load("res://output/t/gem.tres")
	gem.position = Vector2(16, 16)
	gem.scale = Vector2(4, 4)
	view.add_child(gem)
	root.add_child(view)
	await process_frame
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://drawn.png")
	quit()
