# Plays the sample project's hero, and draws its panel, its tiles and a lit sprite, into drawn.png.
# It fails unless the death ends by itself and the walk does not.
extends SceneTree

var view: SubViewport = SubViewport.new()


func _init() -> void:
	RenderingServer.set_default_clear_color(Color.BLACK)
	view.size = Vector2i(256, 128)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(view)
	var walk: AnimatedSprite2D = play("slime/left@blue", Vector2(16, 16))
	var death: AnimatedSprite2D = play("slime/down@death", Vector2(48, 16))
	add_panel()
	add_tiles()
	add_lit_gem()
	await death.animation_finished
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://drawn.png")
	quit(0 if walk.is_playing() else 1)


func still(target: String, name: String) -> AtlasTexture:
	var frames: SpriteFrames = load("res://output/%s/%s.tres" % [target, target])
	return frames.get_frame_texture(name, 0)


func play(animation: String, place: Vector2) -> AnimatedSprite2D:
	var sprite: AnimatedSprite2D = AnimatedSprite2D.new()
	sprite.sprite_frames = load("res://output/game/game.tres")
	sprite.position = place
	view.add_child(sprite)
	sprite.play(animation)
	return sprite


func add_panel() -> void:
	var panel: NinePatchRect = NinePatchRect.new()
	panel.texture = still("game", "panel")
	var borders: Vector4i = panel.texture.get_meta("borders")
	for side: int in 4:
		panel.set_patch_margin(side, borders[side])
	panel.position = Vector2(0, 32)
	panel.size = Vector2(96, 48)
	view.add_child(panel)


func add_tiles() -> void:
	for index: int in 6:
		var tile: Sprite2D = Sprite2D.new()
		tile.texture = still("game", "tiles/0")
		tile.position = Vector2(8 + 16 * index, 104)
		view.add_child(tile)


# A light to its left must brighten that side.
func add_lit_gem() -> void:
	var gem: Sprite2D = Sprite2D.new()
	gem.texture = still("lit", "coin")
	gem.position = Vector2(192, 64)
	var layer: CanvasLayer = CanvasLayer.new()
	view.add_child(layer)
	layer.add_child(gem)
	var light: DirectionalLight2D = DirectionalLight2D.new()
	light.rotation_degrees = -90
	light.range_layer_min = 1
	light.range_layer_max = 1
	layer.add_child(light)
