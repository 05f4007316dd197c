"""A jade chess knight, sculpted as one distance field. Its profile faces +Z."""

import numpy as np

from .glb import Glb, material
from .maths import (
    Floats,
    floats,
    rounded,
    smooth_max,
    smooth_min,
    smoothstep,
    to_ball,
    to_polygon,
    to_segment,
    unit,
)
from .sculpt import Simplifier, gradient, surface_net

TRIANGLES = 6000
STEP = 0.018
# Radius and height of the turned base.
BASE = [
    (-0.3, 0), (0.45, 0), (0.49, 0), (0.5, 0.06), (0.49, 0.13), (0.42, 0.14), (0.45, 0.21),
    (0.36, 0.24), (0.3, 0.32), (0.32, 0.36), (0.4, 0.37), (0.4, 0.44), (0.3, 0.45), (-0.3, 0.45),
]  # fmt: skip
# The horse from the side: up the chest, round the muzzle and down the neck.
PROFILE = [
    (-0.24, 0.36), (-0.36, 0.58), (-0.27, 0.8), (-0.07, 0.98), (-0.04, 1.1), (-0.2, 1.08),
    (-0.35, 1.02), (-0.44, 0.92), (-0.58, 1), (-0.59, 1.12), (-0.4, 1.3), (-0.26, 1.48),
    (-0.02, 1.56), (0.24, 1.42), (0.38, 1.1), (0.35, 0.75), (0.25, 0.52), (0.29, 0.36),
]  # fmt: skip


def knight(points: Floats) -> Floats:
    half = np.concatenate([points[..., :2], np.abs(points[..., 2:])], -1)
    x, y, z = np.moveaxis(half, -1, 0)
    side = to_polygon(half[..., :2], rounded(PROFILE, 2))
    thickness = (
        0.25
        - 0.08 * smoothstep(0.5, 1.25, y)
        - 0.05 * smoothstep(-0.15, -0.5, x) * smoothstep(0.8, 1, y)
    )
    # An elliptic cross-section, which closes at the profile's edge.
    depth = 0.2
    horse = (np.hypot(np.maximum(side + depth, 0) / depth, z / thickness) - 1) * 0.18
    horse = smooth_min(horse, to_ball(half, (-0.13, 1.22, 0.04), 0.15), 0.03)
    horse = smooth_min(horse, to_ball(half, (-0.475, 1.07, 0.01), 0.105), 0.05)
    ear = (
        to_segment(half, (-0.04, 1.44, 0.08), (-0.1, 1.68, 0.115))
        - 0.02
        - 0.045 * smoothstep(1.72, 1.54, y)
    )
    horse = smooth_min(horse, ear, 0.04)

    locks = np.cos(np.arctan2(y - 1, x + 0.2) * 22)
    mane = smooth_max(side - 0.095 - 0.014 * locks, z - 0.056 - 0.008 * locks, 0.05)
    mane = smooth_max(mane, np.maximum(0.02 - x, 0.56 - y), 0.05)
    horse = smooth_min(horse, mane, 0.02)

    horse = smooth_max(horse, -to_ball(half, (-0.25, 1.34, 0.17), 0.055), 0.03)
    horse = smooth_min(horse, to_ball(half, (-0.245, 1.338, 0.11), 0.036), 0.01)
    horse = smooth_max(horse, -to_ball(half, (-0.535, 1.11, 0.085), 0.028), 0.025)
    mouth = to_segment(half[..., :2], (-0.56, 0.97), (-0.42, 1.06)) - 0.016
    horse = smooth_max(horse, -mouth, 0.025)
    base = to_polygon(np.stack([np.hypot(x, z), y], -1), rounded(BASE, 2))
    return smooth_min(horse, base, 0.04)


def build() -> bytes:
    dense = surface_net(knight, floats((-0.66, -0.05, -0.56)), floats((0.58, 1.76, 0.56)), STEP)
    mesh = Simplifier(dense, unit(gradient(knight, dense.points, STEP / 2))).reduce(TRIANGLES)
    glb = Glb("Statue")
    normals = unit(gradient(knight, mesh.points, STEP / 2))
    glb.primitive(mesh, material("Jade", "#7fd6b4", roughness=0.3), NORMAL=normals)
    return glb.encode()
