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


def save(image: Blender, path: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    image.filepath_raw, image.file_format = path, "PNG"
    image.save()
