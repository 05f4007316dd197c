"""A low-poly log cabin on a patch of ground. Its door faces +Z and the grass is at y = 0."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from .glb import Glb, material
from .mesh import Mesh, box, join, lathe, prism

Parts = Iterator[tuple[str, Mesh]]

COLOURS = {
    "Grass": "#79ad4c", "Earth": "#7a5238", "Log": "#b4703c", "DarkLog": "#98582f",
    "CutWood": "#ebc58a", "Plank": "#cf9a5b", "Beam": "#61392a", "Roof": "#b8433a",
    "DarkRoof": "#9c3536", "Stone": "#9a9ba6", "DarkStone": "#747686", "Paint": "#2c7f86",
    "Needles": "#2f7a55",
}  # fmt: skip
HALF_WIDTH, HALF_DEPTH, FLOOR, LOG = 1.25, 1.05, 0.25, 0.25
WALL_TOP = FLOOR + 6 * LOG
PITCH = 38
RIDGE = WALL_TOP + 0.1 + HALF_WIDTH * float(np.tan(np.radians(PITCH)))


def ground() -> Parts:
    for name, profile in [
        ("Earth", [(2.75, -0.6), (3.15, -0.14)]),
        ("Grass", [(3.25, -0.16), (3.27, -0.07), (3.12, 0)]),
    ]:
        disc = lathe(profile, 13)
        angle = np.arctan2(disc.points[:, :1], disc.points[:, 2:])
        ragged = 1 + 0.04 * np.sin(angle * 5) * (1, 0, 1)
        yield name, Mesh(disc.points * ragged, disc.triangles).moved(0, 0, 0.35)
    for x, z, size in [(-0.45, 2.8, 0.24), (-0.15, 3.17, 0.19)]:
        yield (
            "Stone",
            lathe([(size, -0.01), (size * 0.85, 0.05)], 6).turned("y", x * 90).moved(x, 0, z),
        )
    for x, z, size in [(1.75, 2.35, 0.3), (2.1, 2.1, 0.18), (-2.5, 1.4, 0.22), (0.9, -2.1, 0.26)]:
        boulder = lathe([(0.9, -0.1), (1, 0.45), (0.55, 0.95)], 5).scaled(size, size, size * 0.85)
        yield "DarkStone", boulder.turned("y", x * 70).moved(x, 0, z)


def log(length: float, radius: float, bark: str) -> Parts:
    """A log along X with pale, bevelled ends."""
    half = length / 2
    yield bark, lathe([(radius, -half), (radius, half)], 6).turned("z", 90)
    for side in (-1, 1):
        end = lathe([(radius * 0.85, half), (radius * 0.7, half + 0.025)], 6)
        yield "CutWood", end.turned("z", 90 * side)


def placed(parts: Parts, x: float, y: float, z: float, yaw: float = 0) -> Parts:
    return ((name, mesh.turned("y", yaw).moved(x, y, z)) for name, mesh in parts)


def walls() -> Parts:
    yield (
        "DarkStone",
        box(HALF_WIDTH * 2 + 0.3, FLOOR + 0.1, HALF_DEPTH * 2 + 0.3).moved(0, FLOOR / 2 + 0.04, 0),
    )
    for row, side in product(range(6), (-1, 1)):
        y, bark = FLOOR + (row + 0.5) * LOG, ("Log", "DarkLog")[row % 2]
        spare = 0.55 + 0.1 * (row % 2)
        # The top logs stop short of the roof.
        across = HALF_WIDTH * 2 + (spare if row < 5 else 0.3)
        yield from placed(log(across, 0.15, bark), 0, y, side * HALF_DEPTH)
        yield from placed(
            log(HALF_DEPTH * 2 + spare, 0.15, bark), side * HALF_WIDTH, y + 0.03, 0, 90
        )
    gable = [(-HALF_WIDTH - 0.1, WALL_TOP - 0.03), (HALF_WIDTH + 0.1, WALL_TOP - 0.03), (0, RIDGE)]
    yield "Plank", prism(gable, HALF_DEPTH * 2 + 0.1)
    yield "Beam", box(0.8, 1.22, 0.1).moved(-0.48, FLOOR + 0.63, HALF_DEPTH + 0.12)
    for plank in (-1, 0, 1):
        yield (
            "Paint",
            box(0.195, 1.08, 0.06).moved(-0.48 + plank * 0.21, FLOOR + 0.61, HALF_DEPTH + 0.17),
        )
    yield "CutWood", box(0.06, 0.06, 0.06).moved(-0.26, FLOOR + 0.6, HALF_DEPTH + 0.22)
    yield from placed(window(0.56), 0.58, 1.03, HALF_DEPTH + 0.13)
    yield from placed(window(0.36), 0, WALL_TOP + 0.48, HALF_DEPTH + 0.05)
    yield from placed(shuttered_window(), 0, 1.05, -HALF_DEPTH - 0.13, 180)
    yield from placed(shuttered_window(), -HALF_WIDTH - 0.13, 0.98, 0, -90)


def window(size: float) -> Parts:
    yield "Beam", box(size + 0.14, size + 0.14, 0.08)
    yield "Window", box(size, size, 0.04).moved(0, 0, 0.035)
    yield "Beam", box(0.04, size + 0.02, 0.04).moved(0, 0, 0.06)
    yield "Beam", box(size + 0.02, 0.04, 0.04).moved(0, 0, 0.055)
    yield "Plank", box(size + 0.24, 0.06, 0.2).moved(0, -size / 2 - 0.07, 0.05)


def shuttered_window() -> Parts:
    yield from window(0.56)
    for side in (-1, 1):
        yield "Paint", box(0.26, 0.64, 0.06).moved(side * 0.5, 0.02, 0.03)


def roof() -> Parts:
    depth, courses, course = HALF_DEPTH * 2 + 1.0, 5, 0.45
    random = np.random.default_rng(3)
    for yaw in (0, 180):
        slope = [
            (
                "Beam",
                box(courses * course, 0.08, depth - 0.08).moved(courses * course / 2 - 0.04, 0, 0),
            )
        ]
        for end in (-1, 1):
            # Boards of one thickness would flicker where they cross at the ridge.
            board = box(courses * course + 0.08, 0.2, 0.09 if yaw else 0.08)
            slope.append(("CutWood", board.moved(courses * course / 2, 0, end * depth / 2)))
        for row in range(courses):
            cuts = np.linspace(-depth / 2 + 0.05, depth / 2 - 0.05, 6 + row % 2)
            for start, stop in pairwise(cuts):
                tile = box(course + random.uniform(0.06, 0.14), 0.06, stop - start - 0.015)
                tile = tile.turned("z", random.uniform(6, 9)).moved(
                    (row + 0.55) * course, 0.09, (start + stop) / 2
                )
                slope.append(("Roof" if random.random() < 0.65 else "DarkRoof", tile))
        yield from placed(
            ((name, mesh.turned("z", -PITCH)) for name, mesh in slope), 0, RIDGE, 0, yaw
        )
    yield from placed(log(depth + 0.25, 0.13, "Beam"), 0, RIDGE + 0.08, 0, 90)


def chimney() -> Parts:
    random = np.random.default_rng(5)
    for row in range(11):
        width = 0.78 if row < 3 else 0.54 + 0.04 * (row % 2)
        block = box(width * 0.9, 0.29, width).turned("y", random.uniform(-6, 6))
        yield (
            ("Stone", "DarkStone")[row % 3 == 1],
            block.moved(HALF_WIDTH + 0.22, row * 0.29 + 0.14, -0.2),
        )
    yield "Stone", box(0.68, 0.11, 0.74).moved(HALF_WIDTH + 0.22, 3.22, -0.2)
    yield "DarkRoof", lathe([(0.17, 0), (0.13, 0.26)], 6).moved(HALF_WIDTH + 0.22, 3.27, -0.2)
    for z, y in [(0.42, 0.11), (0.66, 0.11), (0.9, 0.11), (0.54, 0.3), (0.78, 0.3), (0.66, 0.49)]:
        yield from placed(log(0.55 + y / 5, 0.115, "DarkLog"), HALF_WIDTH + 0.52, y, z)


def porch() -> Parts:
    front = HALF_DEPTH + 1.05
    yield "Beam", box(2.5, FLOOR - 0.04, 0.9).moved(0, FLOOR / 2 - 0.03, front - 0.45)
    for plank in range(8):
        yield "Plank", box(0.31, 0.06, 1).moved((plank - 3.5) * 0.33, FLOOR - 0.01, front - 0.42)
        awning = box(0.325, 0.06, 1.2 + 0.05 * (plank % 2)).turned("x", 13)
        yield (
            ("Roof", "DarkRoof")[plank % 3 == 1],
            awning.moved((plank - 3.5) * 0.335, 1.7, front - 0.45),
        )
    yield "Plank", box(0.9, 0.13, 0.32).moved(-0.48, 0.06, front + 0.22)
    yield "Beam", box(2.6, 0.1, 0.13).moved(0, 1.54, front - 0.06)
    for x in (-1.2, 1.2):
        yield "Log", box(0.11, 1.25, 0.11).moved(x, FLOOR + 0.63, front - 0.06)
        yield "CutWood", box(0.08, 0.06, 0.9).moved(x, FLOOR + 0.45, front - 0.5)
    yield "CutWood", box(1.15, 0.06, 0.09).moved(0.63, FLOOR + 0.45, front - 0.06)
    for x in (0.12, 0.39, 0.66, 0.93):
        yield "Log", box(0.06, 0.42, 0.06).moved(x, FLOOR + 0.22, front - 0.06)


def pine(x: float, z: float, size: float) -> Parts:
    tree = [("Beam", lathe([(0.13, -0.02), (0.09, 0.55)], 5))]
    for tier in range(4):
        radius, base = 0.72 - tier * 0.145, 0.48 + tier * 0.44
        cone = lathe(
            [(radius * 0.8, base - 0.05), (radius, base), (0.01, base + 0.72 - tier * 0.04)], 7
        )
        tree.append(("Needles", cone.turned("y", tier * 26)))
    yield from placed(((name, mesh.scaled(size, size, size)) for name, mesh in tree), x, 0, z)


def build() -> bytes:
    parts = [*ground(), *walls(), *roof(), *chimney(), *porch()]
    parts += [*pine(-2.35, -0.75, 1.15), *pine(-2.05, 2.0, 0.6), *pine(2.4, -0.95, 0.75)]
    materials = [material(name, shade) for name, shade in COLOURS.items()]
    materials.append(material("Window", "#8a6420", roughness=0.4, glow="#ffc24f"))
    glb = Glb("Cabin")
    for surface in materials:
        glb.primitive(join([mesh for name, mesh in parts if name == surface["name"]]), surface)
    return glb.encode()
