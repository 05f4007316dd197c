"""Triangle meshes and the simple solids that the models are built from. Y is up, Z is forward."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .maths import Floats, Integers, floats, unit


@dataclass(frozen=True)
class Mesh:
    points: Floats
    triangles: Integers

    def moved(self, x: float, y: float, z: float) -> "Mesh":
        return Mesh(self.points + floats((x, y, z)), self.triangles)

    def scaled(self, x: float, y: float, z: float) -> "Mesh":
        mirrored = x * y * z < 0
        return Mesh(self.points * (x, y, z), self.triangles[:, :: -1 if mirrored else 1])

    def turned(self, axis: str, degrees: float) -> "Mesh":
        first, second = (("xyz".index(axis) + step) % 3 for step in (1, 2))
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        points = self.points.copy()
        points[:, first] = cos * self.points[:, first] - sin * self.points[:, second]
        points[:, second] = sin * self.points[:, first] + cos * self.points[:, second]
        return Mesh(points, self.triangles)

    def face_vectors(self) -> Floats:
        """Each triangle's normal, as long as twice its area."""
        first, second, third = np.moveaxis(self.points[self.triangles], 1, 0)
        return floats(np.cross(second - first, third - first))

    def smooth_normals(self) -> Floats:
        normals = np.zeros_like(self.points)
        np.add.at(normals, self.triangles, unit(self.face_vectors())[:, None])
        return unit(normals)


def join(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.points) for mesh in meshes[:-1]])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([m.triangles + start for m, start in zip(meshes, starts, strict=True)]),
    )


def weave(grid: Integers) -> Integers:
    """Two triangles for each square of a grid of indices, less those that have collapsed."""
    corners = [grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]]
    triangles: Integers = np.stack(corners, -1)[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return np.compress((triangles != np.roll(triangles, 1, axis=1)).all(axis=1), triangles, axis=0)


def loft(rings: Floats, start: ArrayLike, end: ArrayLike) -> Mesh:
    """A closed skin over rings of points, drawn together at two end points."""
    count, sides, _ = rings.shape
    body = np.arange(count * sides).reshape(count, sides)
    grid = np.vstack([np.full(sides, body.size), body, np.full(sides, body.size + 1)])
    points = np.vstack([rings.reshape(-1, 3), floats(start), floats(end)])
    return Mesh(points, weave(np.hstack([grid, grid[:, :1]]).T))


def lathe(profile: ArrayLike, sides: int) -> Mesh:
    """Spins (radius, height) pairs, listed from the bottom up, around the Y axis."""
    radius, height = floats(profile).T[..., None]
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    rings = np.broadcast_arrays(radius * np.sin(angle), height, radius * np.cos(angle))
    return loft(np.stack(rings, -1), (0, height[0, 0], 0), (0, height[-1, 0], 0))


def prism(outline: ArrayLike, depth: float) -> Mesh:
    """Extrudes a convex, counter-clockwise outline along Z, evenly to both sides."""
    count = len(floats(outline))
    points = [(x, y, z) for z in (-depth / 2, depth / 2) for x, y in floats(outline)]
    ring = np.arange(count + 1) % count
    fan = np.array([(0, index, index + 1) for index in range(1, count - 1)])
    walls = weave(np.stack([ring, ring + count], -1))
    return Mesh(floats(points), np.vstack([walls, fan[:, ::-1], fan + count]))


def box(width: float, height: float, depth: float) -> Mesh:
    return prism(floats([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, height / 2), depth)


def pebble(radii: tuple[float, float, float], squareness: float = 2, sides: int = 16) -> Mesh:
    """A superellipsoid: round at a squareness of 2, a soft box at 4."""
    latitude = np.linspace(0, np.pi, sides * 5 // 8 + 1)[1:-1]
    ball = lathe(np.stack([np.sin(latitude), -np.cos(latitude)], -1), sides)
    reach = (np.abs(ball.points) ** squareness).sum(-1, keepdims=True) ** (1 / squareness)
    return Mesh(ball.points / reach, ball.triangles).scaled(*radii)
