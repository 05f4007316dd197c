"""Writes binary glTF files."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .mesh import Mesh
from .pictures import linear

Json = dict[str, Any]

COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963


def material(name: str, base: str, roughness: float = 0.9, glow: str | None = None) -> Json:
    surface = {
        "baseColorFactor": [*linear(base).round(4).tolist(), 1],
        "metallicFactor": 0,
        "roughnessFactor": roughness,
    }
    emission = {"emissiveFactor": linear(glow).round(4).tolist()} if glow else {}
    return {"name": name, "pbrMetallicRoughness": surface, **emission}


class Glb:
    """A file of one mesh, to which primitives are added."""

    def __init__(self, name: str) -> None:
        self.binary = bytearray()
        self.lists: defaultdict[str, list[Json]] = defaultdict(list)
        self.add("meshes", {"name": name, "primitives": []})
        self.add("nodes", {"name": name, "mesh": 0})
        self.add("scenes", {"nodes": [0]})

    def add(self, kind: str, item: Json) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def accessor(self, values: NDArray[Any], target: int | None = None) -> int:
        rows = values.reshape(len(values), -1)
        if rows.dtype == np.float64:
            rows = rows.astype(np.float32)
        accessor = {
            "bufferView": self.view(rows.tobytes(), target),
            "componentType": COMPONENTS[rows.dtype.name],
            "type": SHAPES[rows.shape[1]],
            "count": len(rows),
        }
        # Positions and key times must state their bounds.
        if rows.dtype == np.float32 and rows.shape[1] in (1, 3):
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.add("accessors", accessor)

    def texture(self, jpeg: bytes) -> Json:
        image = self.add("images", {"bufferView": self.view(jpeg), "mimeType": "image/jpeg"})
        return {"index": self.add("textures", {"source": image})}

    def primitive(self, mesh: Mesh, surface: Json, **attributes: NDArray[Any]) -> None:
        """Without a NORMAL attribute, glTF shades the triangles flat."""
        indices = mesh.triangles.ravel().astype("u2" if len(mesh.points) < 0xFFFF else "u4")
        vertices = {"POSITION": mesh.points, **attributes}
        primitive: Json = {
            "attributes": {
                key: self.accessor(data, VERTEX_BUFFER) for key, data in vertices.items()
            },
            "indices": self.accessor(indices, INDEX_BUFFER),
            "material": self.add("materials", surface),
        }
        if "WEIGHTS_0" in attributes:
            self.lists["accessors"][primitive["attributes"]["WEIGHTS_0"]]["normalized"] = True
        self.lists["meshes"][0]["primitives"].append(primitive)

    def encode(self) -> bytes:
        document = {
            "asset": {"version": "2.0", "generator": "fxbake sample art"},
            "scene": 0,
            "buffers": [{"byteLength": len(self.binary)}],
            **self.lists,
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
