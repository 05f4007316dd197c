# Compares what Godot makes of a SpriteFrames resource with the JSON beside it.
# Its argument is their path without the extension.
extends SceneTree

var frames: Dictionary = {}
var animations: Dictionary = {}
var checked: int = 0
var faults: int = 0


func _init() -> void:
	var stem: String = OS.get_cmdline_user_args()[0]
	read_page(stem + ".json")
	var sheet: SpriteFrames = load(stem + ".tres")
	if sheet != null:
		for name: String in frames:
			if sheet.has_animation(name) and not animations.has(name):
				animations[name] = [name]
		for name: String in animations:
			check_animation(sheet, name)
	print("%d frames of %d animations checked, %d faults" % [checked, animations.size(), faults])
	quit(1 if faults > 0 or checked == 0 else 0)


func read_page(path: String) -> void:
	var page: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(path))
	var picture: Texture2D = load(path.get_base_dir().path_join(page.meta.image))
	var image: Image = picture.get_image()
	for name: String in page.frames:
		frames[name] = page.frames[name]
		frames[name].image = image
	animations.merge(page.animations)
	animations.merge(page.get("multipage_animations", {}))
	for other: String in page.meta.get("related_multi_packs", []):
		read_page(path.get_base_dir().path_join(other))


func check_animation(sheet: SpriteFrames, name: String) -> void:
	var names: Array = animations[name]
	if not expect(name, "length", sheet.get_frame_count(name), names.size()):
		return
	for index: int in names.size():
		var frame: Dictionary = frames[names[index]]
		check_frame(names[index], sheet.get_frame_texture(name, index), frame)
		if frame.has("duration"):
			var seconds: float = sheet.get_frame_duration(name, index) / sheet.get_animation_speed(name)
			expect(names[index], "duration", snappedf(seconds * 1000, 0.1), snappedf(frame.duration, 0.1))


func check_frame(name: String, texture: AtlasTexture, frame: Dictionary) -> void:
	checked += 1
	var stored: Image = frame.image.get_region(rect(frame.frame))
	var trim: Rect2i = rect(frame.spriteSourceSize)
	var anchor: Dictionary = frame.get("anchor", {"x": 0.5, "y": 0.5})
	var pivot: Vector2 = Vector2(anchor.x * frame.sourceSize.w, anchor.y * frame.sourceSize.h)
	expect(name, "pixels", hash(texture.get_image().get_data()), hash(stored.get_data()))

	# The engine's own hit test tells where a trimmed frame lies, measured from its pivot.
	var misplaced: int = 0
	for y: int in trim.size.y:
		for x: int in trim.size.x:
			var alpha: int = stored.get_pixel(x, y).a8
			var hit: bool = is_hit(texture, Vector2(trim.position + Vector2i(x, y)) - pivot)
			misplaced += int((alpha == 255 and not hit) or (alpha == 0 and hit))
	expect(name, "misplaced pixels", misplaced, 0)


func is_hit(texture: Texture2D, pixel: Vector2) -> bool:
	var sprite: Sprite2D = Sprite2D.new()
	sprite.texture = texture
	var hit: bool = sprite.is_pixel_opaque(pixel + Vector2(0.5, 0.5))
	sprite.free()
	return hit


func rect(area: Dictionary) -> Rect2i:
	return Rect2i(area.x, area.y, area.w, area.h)


func expect(name: String, what: String, found: Variant, wanted: Variant) -> bool:
	if found != wanted:
		faults += 1
		printerr("%s: %s is %s, not %s" % [name, what, found, wanted])
	return found == wanted
