"""What the two Blender scripts share."""

import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

# Blender's objects have no types that a checker could read.
Blender = Any


def arguments() -> list[str]:
    return sys.argv[sys.argv.index("--") + 1 :]


def load(model: str) -> Blender:
    # The importer of Blender 3.4 uses a name that some versions of numpy lack.
    vars(np).setdefault("bool", bool)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=model)
    return bpy.context.scene


def join_meshes(scene: Blender) -> Blender:
    meshes = [item for item in scene.objects if item.type == "MESH" and item.data.polygons]
    for item in scene.objects:
        item.select_set(item in meshes)
    bpy.context.view_layer.objects.active = meshes[0]
    bpy.ops.object.make_single_user(object=True, obdata=True)
    bpy.ops.object.convert(target="MESH")
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    if len(meshes) > 1:
        bpy.ops.object.join()
    return bpy.context.object


def save(image: Blender, path: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    image.filepath_raw, image.file_format = path, "PNG"
    image.save()
