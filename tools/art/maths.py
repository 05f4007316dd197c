"""Vectors, noise and signed distances (negative inside), all over arrays of points."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float64)


def dot(first: Floats, second: Floats) -> Floats:
    return floats((first * second).sum(axis=-1))


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / length(vectors)[..., None]


def mix(start: ArrayLike, end: ArrayLike, amount: Floats) -> Floats:
    """Blends two vectors or colours by one amount for each point."""
    return floats(start) + (floats(end) - floats(start)) * amount[..., None]


def smoothstep(start: float, end: float, values: Floats) -> Floats:
    amount = np.clip((values - start) / (end - start), 0, 1)
    return floats(amount * amount * (3 - 2 * amount))


def smooth_min(first: Floats, second: Floats, radius: float) -> Floats:
    overlap = np.maximum(radius - np.abs(first - second), 0) / radius
    return floats(np.minimum(first, second) - overlap * overlap * radius / 4)


def smooth_max(first: Floats, second: Floats, radius: float) -> Floats:
    return -smooth_min(-first, -second, radius)


def to_ball(points: Floats, centre: ArrayLike, radius: float) -> Floats:
    return length(points - floats(centre)) - radius


def to_segment(points: Floats, start: ArrayLike, end: ArrayLike) -> Floats:
    offset, span = points - floats(start), floats(end) - floats(start)
    return length(offset - span * np.clip(dot(offset, span) / dot(span, span), 0, 1)[..., None])


def to_polygon(points: Floats, corners: ArrayLike) -> Floats:
    distance = np.full(points.shape[:-1], np.inf)
    inside = np.zeros(points.shape[:-1], bool)
    x, y = points[..., 0], points[..., 1]
    for start, end in zip(floats(corners), np.roll(floats(corners), 1, axis=0), strict=True):
        distance = np.minimum(distance, to_segment(points, start, end))
        left = (end[0] - start[0]) * (y - start[1]) > (end[1] - start[1]) * (x - start[0])
        inside ^= ((start[1] > y) != (end[1] > y)) & (left == (end[1] > start[1]))
    return np.where(inside, -distance, distance)


def rounded(corners: Sequence[Sequence[float]], passes: int = 3) -> Floats:
    """Cuts a closed outline's corners until it is a curve."""
    outline = floats(corners)
    for _ in range(passes):
        step = np.roll(outline, -1, axis=0) - outline
        outline = np.stack([outline + step / 4, outline + step * 3 / 4], axis=1).reshape(-1, 2)
    return outline


def noise(points: Floats, seed: int, octaves: int = 1) -> Floats:
    """Value noise in three dimensions, from about -1 to 1."""
    lattice = np.random.default_rng(seed).uniform(-1, 1, (32, 32, 32))
    total = np.zeros(points.shape[:-1])
    for octave in range(octaves):
        scaled = points * 2.03**octave + 7.3 * octave
        cell = np.floor(scaled).astype(np.int64)
        blend = smoothstep(0, 1, scaled - cell)
        for corner in product((0, 1), repeat=3):
            x, y, z = np.moveaxis((cell + corner) % 32, -1, 0)
            total += lattice[x, y, z] * np.where(corner, blend, 1 - blend).prod(-1) / 2**octave
    return total
