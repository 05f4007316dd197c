# Draws resources at four times their size into drawn.png.
# Each argument is a resource's path, and gets a row of 64 pixels.
# A texture is a sprite whose node is at (16, 16) in its row.
# A TileSet is drawn as its own sheet, and must have a normal map.
extends SceneTree

const ROW: int = 64


func _init() -> void:
	var paths: PackedStringArray = OS.get_cmdline_user_args()
	var view: SubViewport = SubViewport.new()
	view.size = Vector2i(128, ROW * paths.size())
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	view.transparent_bg = true
	for row: int in paths.size():
		var resource: Resource = load("res://output/" + paths[row])
		var node: Node2D = tile_map(resource) if resource is TileSet else sprite(resource)
		node.position.y += ROW * row
		node.scale = Vector2(4, 4)
		view.add_child(node)
	root.add_child(view)
	await process_frame
	await process_frame
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://drawn.png")
	quit()


func sprite(texture: Texture2D) -> Node2D:
	var node: Sprite2D = Sprite2D.new()
	node.texture = texture
	node.position = Vector2(16, 16)
	return node


func tile_map(tiles: TileSet) -> Node2D:
	var node: TileMapLayer = TileMapLayer.new()
	node.tile_set = tiles
	var source: TileSetAtlasSource = tiles.get_source(0)
	if source.texture.normal_texture.get_size() != source.texture.get_size():
		push_error("the normal map does not fit")
	for index: int in source.get_tiles_count():
		node.set_cell(source.get_tile_id(index), 0, source.get_tile_id(index))
	return node
