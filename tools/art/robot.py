"""A small skinned robot that faces +Z, with looping `Walk` and `Idle` clips."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from .glb import Glb, Json, material
from .maths import Floats, floats, smoothstep
from .mesh import Mesh, join, lathe, pebble

MATERIALS = (
    material("Shell", "#f6f0e2", roughness=0.35),
    material("Orange", "#ff7d2e", roughness=0.35),
    material("Teal", "#1fb0b3", roughness=0.4),
    material("Rubber", "#4b5570", roughness=0.6),
    material("Screen", "#1a2140", roughness=0.2),
    material("Eyes", "#2a8a96", glow="#6cf5ff"),
    material("Lamp", "#a07a1c", glow="#ffc93c"),
)
SIDES = {"L": 1, "R": -1}
THIGH = SHIN = 0.17
# Each joint's parent and its place in the rest pose.
JOINTS: dict[str, tuple[str | None, tuple[float, float, float]]] = {
    "Hips": (None, (0, 0.5, 0)),
    "Chest": ("Hips", (0, 0.58, 0)),
    "Head": ("Chest", (0, 0.98, 0)),
    "Eyes": ("Head", (0, 1.29, 0.3)),
    "Antenna": ("Head", (0, 1.54, 0)),
}
for suffix, sign in SIDES.items():
    JOINTS |= {
        f"Arm{suffix}": ("Chest", (sign * 0.31, 0.86, 0)),
        f"Forearm{suffix}": (f"Arm{suffix}", (sign * 0.31, 0.69, 0)),
        f"Thigh{suffix}": ("Hips", (sign * 0.135, 0.13 + SHIN + THIGH, 0)),
        f"Shin{suffix}": (f"Thigh{suffix}", (sign * 0.135, 0.13 + SHIN, 0)),
        f"Foot{suffix}": (f"Shin{suffix}", (sign * 0.135, 0.13, 0)),
    }


@dataclass(frozen=True)
class Part:
    material: str
    joint: str
    mesh: Mesh
    # Whether what lies above the joint follows its parent, as in a hose.
    bends: bool = False

    def skin(self) -> Floats:
        """Four joints and four weights, out of 255, for each point."""
        parent, (_, height, _) = JOINTS[self.joint]
        above = np.rint(255 * smoothstep(-0.07, 0.07, self.mesh.points[:, 1] - height)) * self.bends
        weights = np.outer(255 - above, (1, 0, 0, 0)) + np.outer(above, (0, 1, 0, 0))
        joints = [list(JOINTS).index(self.joint), list(JOINTS).index(parent or "Chest"), 0, 0]
        return np.hstack([np.where(weights > 0, joints, 0), weights])


def hose(radius: float, bottom: float, top: float) -> Mesh:
    return lathe([(radius, y) for y in np.linspace(bottom, top, 8)], 10)


def head() -> Iterator[Part]:
    yield Part("Shell", "Head", pebble((0.4, 0.3, 0.31), 3.2, 28).moved(0, 1.27, 0))
    screen = pebble((0.32, 0.1, 0.205), 3.6, 24).turned("x", 90)
    yield Part("Screen", "Head", screen.moved(0, 1.265, 0.228))
    for sign in SIDES.values():
        yield Part(
            "Eyes", "Eyes", pebble((0.05, 0.078, 0.02), 2.4, 12).moved(sign * 0.14, 1.295, 0.32)
        )
        for name, radius, reach in [("Orange", 0.135, 0.39), ("Teal", 0.07, 0.435)]:
            ear = pebble((radius, 0.06, radius), 2.3, 14).turned("z", 90)
            yield Part(name, "Head", ear.moved(sign * reach, 1.26, 0))
    smile = hose(0.013, -0.06, 0.06).turned("z", 90)
    curved = smile.points + np.outer(smile.points[:, 0] ** 2, (0, 8, 0))
    yield Part("Eyes", "Head", Mesh(curved, smile.triangles).moved(0, 1.165, 0.324))
    yield Part("Orange", "Head", pebble((0.09, 0.045, 0.09), sides=12).moved(0, 1.565, 0))
    yield Part("Rubber", "Antenna", lathe([(0.018, 1.56), (0.014, 1.74)], 8))
    yield Part("Lamp", "Antenna", pebble((0.058,) * 3, sides=12).moved(0, 1.77, 0))


def body() -> Iterator[Part]:
    yield Part("Rubber", "Chest", pebble((0.11, 0.07, 0.11), sides=10).moved(0, 0.96, 0))
    yield Part("Orange", "Chest", pebble((0.27, 0.225, 0.22), 2.7, 22).moved(0, 0.73, 0))
    yield Part(
        "Shell", "Chest", pebble((0.15, 0.055, 0.12), 2.8, 24).turned("x", 90).moved(0, 0.73, 0.195)
    )
    yield Part(
        "Eyes",
        "Chest",
        pebble((0.052, 0.02, 0.052), sides=12).turned("x", 90).moved(0, 0.735, 0.247),
    )
    yield Part("Rubber", "Hips", pebble((0.2, 0.09, 0.15), 2.5, 14).moved(0, 0.51, 0))


def limbs(suffix: str) -> Iterator[Part]:
    sign = SIDES[suffix]
    parts = [
        ("Teal", f"Arm{suffix}", pebble((0.085,) * 3, sides=12).moved(0.305, 0.85, 0)),
        ("Shell", f"Forearm{suffix}", pebble((0.082, 0.1, 0.085), 2.4, 12).moved(0.31, 0.555, 0)),
        (
            "Teal",
            f"Forearm{suffix}",
            pebble((0.062, 0.065, 0.068), sides=10).moved(0.305, 0.455, 0),
        ),
        ("Shell", f"Foot{suffix}", pebble((0.105, 0.085, 0.145), 2.5, 14).moved(0.135, 0.1, 0.035)),
        (
            "Orange",
            f"Foot{suffix}",
            pebble((0.112, 0.035, 0.158), 2.8, 14).moved(0.135, 0.035, 0.037),
        ),
        ("Teal", "Chest", pebble((0.085, 0.17, 0.085), 2.5, 12).moved(0.09, 0.75, -0.25)),
    ]
    for name, joint, mesh in parts:
        yield Part(name, joint, mesh.scaled(sign, 1, 1))
    yield Part(
        "Rubber", f"Forearm{suffix}", hose(0.042, 0.58, 0.83).moved(sign * 0.31, 0, 0), bends=True
    )
    yield Part(
        "Rubber", f"Shin{suffix}", hose(0.054, 0.12, 0.49).moved(sign * 0.135, 0, 0), bends=True
    )


# A pose gives (joint, channel) values for every phase of the loop.
Pose = dict[tuple[str, str], Floats]


def vectors(
    phase: Floats, x: Floats | float = 0, y: Floats | float = 0, z: Floats | float = 0
) -> Floats:
    return np.stack(np.broadcast_arrays(x, y, z, phase)[:3], -1)


def rotation(degrees: Floats) -> Floats:
    """Quaternions from rotation vectors."""
    radians = np.radians(degrees)
    angle = np.linalg.norm(radians, axis=-1, keepdims=True)
    return np.hstack([radians * np.sinc(angle / (2 * np.pi)) / 2, np.cos(angle / 2)])


def reach(suffix: str, forward: Floats, drop: Floats, toe: Floats) -> Pose:
    """Bends a leg so that its ankle is `forward` of the hip and `drop` below it."""
    aim = -np.degrees(np.arctan2(forward, drop))
    bend = np.degrees(np.arccos(np.minimum(np.hypot(forward, drop) / (THIGH + SHIN), 1)))
    angles = {"Thigh": aim - bend, "Shin": 2 * bend, "Foot": toe - aim - bend}
    return {
        (joint + suffix, "rotation"): vectors(angle, x=angle) for joint, angle in angles.items()
    }


def walk(phase: Floats) -> Pose:
    crouch = 0.03 + 0.02 * np.cos(2 * phase - 0.5)
    pose = {
        ("Hips", "translation"): vectors(phase, y=-crouch),
        ("Chest", "rotation"): vectors(phase, 4, 9 * np.cos(phase), -3 * np.sin(phase)),
        ("Head", "rotation"): vectors(
            phase, -5 + 2 * np.cos(2 * phase - 1.2), -7 * np.cos(phase), 5 * np.sin(phase - 0.6)
        ),
        ("Antenna", "rotation"): vectors(phase, x=-6 + 14 * np.cos(2 * phase - 2)),
        ("Eyes", "scale"): vectors(phase, 1, 1, 1),
    }
    for suffix, sign in SIDES.items():
        stride, swing = sign * np.cos(phase), np.maximum(-sign * np.sin(phase), 0)
        pose |= reach(
            suffix, 0.15 * stride, THIGH + SHIN - crouch - 0.085 * swing, -28 * swing * stride
        )
        pose[f"Arm{suffix}", "rotation"] = vectors(phase, x=34 * stride, z=sign * 16)
        pose[f"Forearm{suffix}", "rotation"] = vectors(phase, x=-32 + 16 * stride)
    return pose


def idle(phase: Floats) -> Pose:
    crouch = 0.014 - 0.011 * np.cos(2 * phase)
    blink = 0.9 * smoothstep(0.4, 0.1, np.abs(phase - 1.5 * np.pi))
    pose = {
        ("Hips", "translation"): vectors(phase, y=-crouch),
        ("Chest", "rotation"): vectors(phase, y=4 * np.sin(phase)),
        ("Head", "rotation"): vectors(phase, -3, 14 * np.sin(phase), 6 * np.sin(phase)),
        ("Antenna", "rotation"): vectors(phase, z=12 * np.sin(2 * phase - 1)),
        ("Eyes", "scale"): vectors(phase, 1, 1 - blink, 1),
    }
    for suffix, sign in SIDES.items():
        pose |= reach(suffix, 0 * phase, THIGH + SHIN - crouch, 0 * phase)
        pose[f"Arm{suffix}", "rotation"] = vectors(phase, z=sign * (17 + 3 * np.cos(2 * phase - 1)))
        pose[f"Forearm{suffix}", "rotation"] = vectors(phase, x=-16 + 4 * np.cos(2 * phase - 1.5))
    return pose


def add_skeleton(glb: Glb) -> dict[str, int]:
    nodes: dict[str, int] = {}
    for name, (parent, place) in JOINTS.items():
        offset = floats(place) - (JOINTS[parent][1] if parent else 0)
        nodes[name] = glb.add("nodes", {"name": name, "translation": offset.round(4).tolist()})
        siblings = (
            glb.lists["nodes"][nodes[parent]].setdefault("children", [])
            if parent
            else glb.lists["scenes"][0]["nodes"]
        )
        siblings.append(nodes[name])
    inverse_binds = np.tile(np.eye(4), (len(JOINTS), 1, 1))
    inverse_binds[:, 3, :3] -= [place for _, place in JOINTS.values()]
    skin = {"joints": list(nodes.values()), "inverseBindMatrices": glb.accessor(inverse_binds)}
    glb.lists["nodes"][0]["skin"] = glb.add("skins", skin)
    return nodes


def clip(glb: Glb, nodes: dict[str, int], pose: Callable[[Floats], Pose], seconds: float) -> Json:
    moments = np.linspace(0, 1, 25)
    times = glb.accessor(moments * seconds)
    samplers: list[Json] = []
    channels: list[Json] = []
    for (joint, path), values in pose(moments % 1 * 2 * np.pi).items():
        keys = floats(values)
        if path == "rotation":
            keys = rotation(keys)
        elif path == "translation":
            keys = keys + glb.lists["nodes"][nodes[joint]]["translation"]
        channels.append({"sampler": len(samplers), "target": {"node": nodes[joint], "path": path}})
        samplers.append({"input": times, "output": glb.accessor(keys)})
    return {"name": pose.__name__.title(), "samplers": samplers, "channels": channels}


def build() -> bytes:
    glb = Glb("Robot")
    parts = [*head(), *body(), *limbs("L"), *limbs("R")]
    for surface in MATERIALS:
        own = [part for part in parts if part.material == surface["name"]]
        mesh = join([part.mesh for part in own])
        joints, weights = np.hsplit(np.vstack([part.skin() for part in own]).astype(np.uint8), 2)
        glb.primitive(
            mesh, surface, NORMAL=mesh.smooth_normals(), JOINTS_0=joints, WEIGHTS_0=weights
        )
    nodes = add_skeleton(glb)
    glb.add("animations", clip(glb, nodes, walk, 1))
    glb.add("animations", clip(glb, nodes, idle, 2))
    return glb.encode()
