"""Turns a signed distance field into a closed mesh of a chosen number of triangles."""

import heapq
from collections.abc import Callable
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from .maths import Floats, dot, floats, unit
from .mesh import Mesh

Field = Callable[[Floats], Floats]


def gradient(field: Field, points: Floats, step: float) -> Floats:
    changes = [field(points + axis) - field(points - axis) for axis in np.eye(3) * step]
    return np.stack(changes, -1) / (2 * step)


def fill_diagonals(inside: NDArray[np.bool_]) -> None:
    """Fills squares that are solid on one diagonal only, where the surface would touch itself."""
    before = -1
    while before < inside.sum():
        before = int(inside.sum())
        for axis in range(3):
            grid = np.moveaxis(inside, axis, -1)
            corners = (grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:])
            crossed = np.all([first != second for first, second in pairwise(corners)], axis=0)
            for corner in corners:
                corner[crossed] = True


def surface_net(field: Field, low: Floats, high: Floats, step: float) -> Mesh:
    """One point in each grid cell that the surface crosses, one quad across each cut edge."""
    axes = [np.arange(start, end, step) for start, end in zip(low, high, strict=True)]
    inside = field(np.stack(np.meshgrid(*axes, indexing="ij"), -1)) < 0
    fill_diagonals(inside)
    quads = []
    for axis in range(3):
        first, second = np.eye(3, dtype=np.int64)[[(axis + 1) % 3, (axis + 2) % 3]]
        cut = np.argwhere(np.diff(inside, axis=axis))
        around = np.stack([cut - first - second, cut - second, cut, cut - first], 1)
        quads.append(np.where(inside[tuple(cut.T)][:, None, None], around, around[:, ::-1]))
    cells, corners = np.unique(np.vstack(quads).reshape(-1, 3), axis=0, return_inverse=True)
    points = low + (cells + 0.5) * step
    for _ in range(3):
        slope = gradient(field, points, step / 2)
        points -= slope * (field(points) / np.maximum(dot(slope, slope), 0.5))[:, None]
    return Mesh(points, corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


class Simplifier:
    """Merges points into their neighbours, least quadric error first."""

    def __init__(self, mesh: Mesh, normals: Floats) -> None:
        self.points, self.normals = mesh.points, normals
        self.triangles = mesh.triangles.copy()
        self.homogeneous = np.hstack([mesh.points, np.ones((len(normals), 1))])
        planes = np.hstack([normals, -dot(normals, mesh.points)[:, None]])
        self.quadrics = planes[:, :, None] * planes[:, None, :]
        self.faces: list[set[int]] = [set() for _ in normals]
        for face, corner in product(range(len(self.triangles)), range(3)):
            self.faces[self.triangles[face, corner]].add(face)

    def neighbours(self, point: int) -> set[int]:
        return set(self.triangles[list(self.faces[point])].ravel().tolist()) - {point}

    def cost(self, point: int, target: int) -> float:
        place, edge = self.homogeneous[target], self.points[point] - self.points[target]
        error = place @ (self.quadrics[point] + self.quadrics[target]) @ place
        # The second term keeps triangles from growing long and thin.
        return float(error + 0.15 * (edge @ edge) ** 2)

    def merge(self, point: int, target: int) -> bool:
        """Does nothing where the mesh would be pinched or a triangle turned over."""
        if len(self.neighbours(point) & self.neighbours(target)) != 2:
            return False
        gone = self.faces[point] & self.faces[target]
        kept = sorted(self.faces[point] - gone)
        moved = np.where(self.triangles[kept] == point, target, self.triangles[kept])
        facing = Mesh(self.points, moved).face_vectors()
        if (
            dot(facing, unit(self.normals[moved].sum(1))) <= 0.6 * np.sqrt(dot(facing, facing))
        ).any():
            return False
        for face in gone:
            for corner in self.triangles[face]:
                self.faces[corner].remove(face)
        self.triangles[kept] = moved
        self.faces[target].update(kept)
        self.faces[point].clear()
        self.quadrics[target] += self.quadrics[point]
        return True

    def reduce(self, wanted: int) -> Mesh:
        queue = [
            (self.cost(point, other), point, other)
            for point in range(len(self.points))
            for other in self.neighbours(point)
        ]
        heapq.heapify(queue)
        count = len(self.triangles)
        while count > wanted:
            cost, point, target = heapq.heappop(queue)
            current = self.faces[point] & self.faces[target] and cost == self.cost(point, target)
            if current and self.merge(point, target):
                count -= 2
                for other in self.neighbours(target):
                    heapq.heappush(queue, (self.cost(other, target), other, target))
                    heapq.heappush(queue, (self.cost(target, other), target, other))
        left = self.triangles[sorted(set().union(*self.faces))]
        used, triangles = np.unique(left, return_inverse=True)
        return Mesh(floats(self.points[used]), triangles.reshape(-1, 3))
