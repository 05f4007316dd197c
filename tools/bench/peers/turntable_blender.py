"""Renders a sheet of directions (rows) by poses (columns) with Blender Workbench.

arguments: MODEL CLIP shadows|plain OUTPUT.png
"""

import math
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from tools.bench.peers.blender_scene import Blender, arguments, load, save

SIZE, DIRECTIONS, POSES = 256, 8, 8


def choose_clip(scene: Blender, clip: str) -> list[float]:
    """Returns the frame of each pose."""
    ends: list[float] = []
    for animation in filter(None, (item.animation_data for item in scene.objects)):
        for track in animation.nla_tracks:
            if track.name == clip:
                animation.action = track.strips[0].action
                ends.extend(animation.action.frame_range)
    if not ends:
        raise ValueError(f"the model has no clip called {clip}")
    return [min(ends) + (max(ends) - min(ends)) * pose / POSES for pose in range(POSES)]


def bounding_sphere(scene: Blender, frames: list[float]) -> tuple[Blender, float]:
    clouds = []
    for frame in frames:
        scene.frame_set(int(frame), subframe=frame % 1)
        graph = bpy.context.evaluated_depsgraph_get()
        for mesh in (item.evaluated_get(graph) for item in scene.objects if item.type == "MESH"):
            local = np.empty(len(mesh.data.vertices) * 3, np.float32)
            mesh.data.vertices.foreach_get("co", local)
            matrix = np.array(mesh.matrix_world)
            clouds.append(local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    points = np.concatenate(clouds)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return Vector(centre), float(np.linalg.norm(points - centre, axis=1).max())


def set_up(scene: Blender, radius: float) -> None:
    lens = bpy.data.cameras.new("camera")
    lens.type, lens.ortho_scale = "ORTHO", radius * 2.05
    lens.clip_start, lens.clip_end = radius, radius * 5
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.collection.objects.link(scene.camera)
    render = scene.render
    render.engine = "BLENDER_WORKBENCH"
    render.resolution_x = render.resolution_y = SIZE
    render.film_transparent, render.use_persistent_data, render.dither_intensity = True, True, 0
    render.image_settings.file_format, render.image_settings.color_mode = "TARGA_RAW", "RGBA"
    scene.view_settings.view_transform = "Standard"
    scene.display.render_aa, scene.display.shading.color_type = "FXAA", "TEXTURE"


def main(model: str, clip: str, light: str, output: str) -> None:
    scene = load(model)
    frames = choose_clip(scene, clip)
    centre, radius = bounding_sphere(scene, frames)
    set_up(scene, radius)
    scene.display.shading.show_shadows = scene.display.shading.show_cavity = light == "shadows"
    camera, back = scene.camera, Vector((0, 0, radius * 3))
    sheet = np.zeros((DIRECTIONS, SIZE, POSES, SIZE, 4), np.float32)
    cell = np.empty(SIZE * SIZE * 4, np.float32)
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "cell.tga")
        for column, frame in enumerate(frames):
            scene.frame_set(int(frame), subframe=frame % 1)
            for row in range(DIRECTIONS):
                camera.rotation_euler = (math.radians(60), 0, math.tau * row / DIRECTIONS)
                camera.location = centre + camera.rotation_euler.to_matrix() @ back
                bpy.ops.render.render(write_still=True)
                rendered = bpy.data.images.load(scene.render.filepath)
                rendered.pixels.foreach_get(cell)
                bpy.data.images.remove(rendered)
                # Blender's rows of pixels run from the bottom up.
                sheet[-1 - row, :, column] = cell.reshape(SIZE, SIZE, 4)
    image = bpy.data.images.new("sheet", POSES * SIZE, DIRECTIONS * SIZE, alpha=True)
    image.pixels.foreach_set(sheet.ravel())
    save(image, output)


main(*arguments())
