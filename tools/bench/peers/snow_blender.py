"""Bakes snow into a model's base colour, in its own UVs, with one sample of Blender Cycles.

arguments: MODEL OUTPUT.png
"""

import bpy

from tools.bench.peers.blender_scene import Blender, arguments, join_meshes, load, save

SIZE = 2048


def add_snow(material: Blender, extent: float, image: Blender) -> None:
    """Emits snow where the normal, roughened by noise, points up, and base colour elsewhere."""
    material.use_nodes = True
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    existing = {node.type: node for node in nodes}
    shader = existing.get("BSDF_PRINCIPLED")
    base = shader.inputs["Base Color"] if shader else existing["EMISSION"].inputs["Color"]
    mapped = shader and shader.inputs["Normal"].links

    geometry, up = nodes.new("ShaderNodeNewGeometry"), nodes.new("ShaderNodeSeparateXYZ")
    link(mapped[0].from_socket if mapped else geometry.outputs["Normal"], up.inputs[0])
    noise = nodes.new("ShaderNodeTexNoise")
    noise.inputs["Scale"].default_value = 12 / extent
    link(geometry.outputs["Position"], noise.inputs["Vector"])
    facing = nodes.new("ShaderNodeMath")
    facing.operation, facing.inputs[1].default_value = "MULTIPLY_ADD", 0.4
    link(noise.outputs["Fac"], facing.inputs[0])
    link(up.outputs["Z"], facing.inputs[2])
    mask = nodes.new("ShaderNodeMapRange")
    mask.interpolation_type = "SMOOTHSTEP"
    mask.inputs[1].default_value, mask.inputs[2].default_value = 0.5, 0.9
    link(facing.outputs[0], mask.inputs[0])

    mix = nodes.new("ShaderNodeMixRGB")
    mix.inputs[1].default_value = base.default_value
    mix.inputs[2].default_value = (0.9, 0.93, 0.97, 1)
    link(mask.outputs[0], mix.inputs[0])
    if base.links:
        link(base.links[0].from_socket, mix.inputs[1])
    emission = nodes.new("ShaderNodeEmission")
    link(mix.outputs[0], emission.inputs[0])
    link(emission.outputs[0], existing["OUTPUT_MATERIAL"].inputs["Surface"])
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = image


def main(model: str, output: str) -> None:
    scene = load(model)
    # Baked one by one, each mesh's margin would paint over the islands before it.
    mesh = join_meshes(scene)
    image = bpy.data.images.new("snow", SIZE, SIZE)
    if not mesh.material_slots:
        mesh.data.materials.append(None)
    for slot in mesh.material_slots:
        slot.material = slot.material or bpy.data.materials.new("default")
    for material in {slot.material for slot in mesh.material_slots}:
        add_snow(material, max(mesh.dimensions), image)
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    bpy.ops.object.bake(type="EMIT", margin=16, margin_type="EXTEND", use_clear=True)
    save(image, output)


main(*arguments())
