"""A boulder and two stones. Each is a swollen cube whose six faces have their own texture cells."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from .glb import Glb, material
from .maths import Floats, dot, floats, length, mix, noise, smoothstep, unit
from .mesh import Mesh, join, weave
from .pictures import colour, encode, picture

TEXTURE_SIDE = 768
# The share of a cell that its face covers. The painting runs on past it, as padding.
COVERED = 0.92
# Towards a cube's faces, edges and corners.
BLOCK = unit(floats([way for way in product((-1, 0, 1), repeat=3) if any(way)]))


@dataclass(frozen=True)
class Stone:
    seed: int
    centre: tuple[float, float, float]
    radii: tuple[float, float, float]
    segments: int
    cell: int
    corner: tuple[int, int]

    def surface(self, directions: Floats, detailed: bool) -> Floats:
        """Where rays from the centre leave the stone: a block, chiselled by random planes."""
        random = np.random.default_rng(self.seed)
        cuts = unit(BLOCK + random.normal(0, 0.22, BLOCK.shape))
        planes = np.vstack([cuts / random.uniform(0.78, 1, (len(cuts), 1)), (0, -1.9, 0)])
        sharpness = 90 if detailed else 40
        reach = (np.maximum(directions @ planes.T, 0) ** sharpness).sum(-1) ** (-1 / sharpness)
        points = directions * reach[..., None] * self.radii
        height = 0.02 * noise(points * 3, self.seed)
        if detailed:
            layers = noise(points * (2, 5, 2) + points[..., :1] * (0, 2, 0), 5, octaves=3)
            height += sum(0.013 * smoothstep(at, at + 0.14, layers) for at in (-0.45, 0, 0.4))
            height += 0.003 * noise(points * 13, 6, 2) - 0.012 * cracks(points + self.centre)
        return floats(points + directions * height[..., None] + self.centre)


STONES = (
    Stone(11, (0, 0.48, 0), (1, 0.92, 0.82), segments=12, cell=256, corner=(0, 0)),
    Stone(4, (0.82, 0.2, 0.5), (0.44, 0.39, 0.42), segments=7, cell=128, corner=(0, 512)),
    Stone(8, (-0.62, 0.12, 0.74), (0.3, 0.23, 0.26), segments=6, cell=128, corner=(384, 512)),
)


def cracks(points: Floats) -> Floats:
    line = np.abs(noise(points * 1.7, 2) + 0.1 * noise(points * 9, 3, octaves=2))
    return smoothstep(0.04, 0, line) * smoothstep(-0.2, 0.3, noise(points * 2, 9))


def rays(face: int, steps: Floats, nudge: tuple[float, float] = (0, 0)) -> Floats:
    """Directions through a cube's face, in rows from its top left."""
    outward, right = np.eye(3)[face % 3] * (1 if face < 3 else -1), np.eye(3)[(face + 1) % 3]
    across, down = np.meshgrid(*(np.tan((steps + offset) * np.pi / 4) for offset in nudge))
    return unit(outward + across[..., None] * right + down[..., None] * np.cross(right, outward))


def frames(stone: Stone, face: int, steps: Floats, detailed: bool) -> tuple[Floats, Floats]:
    """Normals and tangents. The plain surface is measured as coarsely as its triangles."""
    step = 1 / (stone.cell if detailed else stone.segments * 2)
    left, right, above, below = (
        stone.surface(rays(face, steps, nudge), detailed)
        for nudge in [(-step, 0), (step, 0), (0, -step), (0, step)]
    )
    normals = unit(floats(np.cross(below - above, right - left)))
    return normals, unit(right - left)


def paint(points: Floats, normals: Floats, wear: Floats) -> Floats:
    height = points[..., 1]
    shade = mix(
        colour("#525569"),
        colour("#948b84"),
        smoothstep(-0.2, 1.1, height + 0.3 * noise(points * 2.5, 1, 3)),
    )
    bands = noise(points * (1, 11, 1) + points[..., :1] * (0, 4, 0), 5, octaves=2)
    shade = mix(shade, colour("#a98a6d"), 0.35 * smoothstep(0.1, 0.7, bands))
    shade *= 1 + 0.06 * noise(points * 26, 7, octaves=2)[..., None]
    shade = mix(shade, colour("#d3cabb"), 0.6 * wear)
    shade = mix(shade, colour("#34303d"), 0.75 * cracks(points))
    lichen = smoothstep(0.95, 1.05, noise(points * 17, 12, 2) * 0.6 + noise(points * 3, 13))
    shade = mix(shade, colour("#d9b04c"), 0.8 * lichen)
    growth = 0.55 * noise(points * 2.6, 14, octaves=4) + 0.45 * normals[..., 1] - 0.42 * height
    moss = mix(
        colour("#47692f"),
        colour("#8fae44"),
        smoothstep(0.05, 0.5, growth + 0.12 * noise(points * 40, 15)),
    )
    return mix(shade, moss, smoothstep(0.08, 0.17, growth))


def texture_cells(stone: Stone, face: int) -> tuple[Floats, Floats]:
    """One face's base colour and normal map."""
    steps = ((np.arange(stone.cell) + 0.5) * 2 / stone.cell - 1) / COVERED
    normals, tangents = frames(stone, face, steps, detailed=False)
    bumpy, _ = frames(stone, face, steps, detailed=True)
    axes = (tangents, floats(np.cross(normals, tangents)), normals)
    bend = sum(length(floats(change)) for change in np.gradient(normals, axis=(0, 1)))
    wear = smoothstep(7, 20, floats(bend) * stone.cell)
    return (
        paint(stone.surface(rays(face, steps), detailed=False), bumpy, wear),
        np.stack([dot(bumpy, axis) for axis in axes], -1) / 2 + 0.5,
    )


def build() -> bytes:
    maps = np.zeros((2, TEXTURE_SIDE, TEXTURE_SIDE, 3))
    meshes, vertices = [], []
    for stone, face in product(STONES, range(6)):
        left, top = np.add(stone.corner, (face % 3 * stone.cell, face // 3 * stone.cell))
        maps[:, top : top + stone.cell, left : left + stone.cell] = texture_cells(stone, face)
        steps = np.linspace(-1, 1, stone.segments + 1)
        # Rounding makes the points that two faces share exactly equal.
        points = stone.surface(rays(face, steps), detailed=False).round(5)
        grid = np.arange(len(steps) ** 2).reshape(len(steps), -1)
        meshes.append(Mesh(points.reshape(-1, 3), weave(grid)))
        texels = (np.stack(np.meshgrid(steps, steps), -1) * COVERED + 1) * stone.cell / 2
        normals, tangents = frames(stone, face, steps, detailed=False)
        uvs = (texels + np.array([left, top])) / TEXTURE_SIDE
        vertices.append(np.dstack([uvs, normals, tangents, np.ones(grid.shape)]).reshape(-1, 9))

    glb = Glb("Rock")
    surface = material("Rock", "white")
    base, bumps = (glb.texture(encode(picture(values), "jpeg")) for values in maps)
    surface["pbrMetallicRoughness"]["baseColorTexture"] = base
    surface["normalTexture"] = bumps
    uvs, normals, tangents = np.hsplit(np.vstack(vertices), [2, 5])
    glb.primitive(join(meshes), surface, NORMAL=normals, TANGENT=tangents, TEXCOORD_0=uvs)
    return glb.encode()
