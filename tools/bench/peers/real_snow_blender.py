"""Adds snow to a model with Blender's Real Snow add-on, at its defaults, and writes both.

arguments: MODEL OUTPUT.glb
"""

from pathlib import Path

import addon_utils
import bpy

from tools.bench.peers.blender_scene import arguments, join_meshes, load


def main(model: str, output: str) -> None:
    join_meshes(load(model))
    addon_utils.enable("real_snow", default_set=True)
    bpy.ops.snow.create()
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.export_scene.gltf(filepath=output, export_apply=True)


main(*arguments())
