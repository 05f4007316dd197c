"""The files that the jobs work on: those given, and larger ones derived from them."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tools.art.glb import Glb, material
from tools.art.mesh import Mesh, weave

Pixels = NDArray[np.uint8]


def read_pixels(path: Path) -> Pixels:
    with Image.open(path) as image:
        return np.array(image.convert("RGBA"))


def variation(pixels: Pixels, number: int) -> Pixels:
    """The sprite in other colours: each number below 256 gives different ones."""
    changed = pixels.copy()
    changed[..., :3] += (np.array([37, 91, 153]) * number).astype(np.uint8)
    return changed


@dataclass(frozen=True)
class Workload:
    fxbake: Path
    scratch: Path
    sprite_tree: Path
    prop: Path
    house: Path
    character: Path
    clip: str
    kit: Path

    def new_folder(self, name: str) -> Path:
        (self.scratch / name).mkdir()
        return self.scratch / name

    @cached_property
    def sprites(self) -> Path:
        """The given sprites in one flat folder, which is what the peers read."""
        folder = self.new_folder("sprites")
        for path in sorted(self.sprite_tree.rglob("*.[pP][nN][gG]")):
            name = "--".join(path.relative_to(self.sprite_tree).with_suffix(".png").parts)
            shutil.copyfile(path, folder / name)
        return folder

    @cached_property
    def tenfold_sprites(self) -> Path:
        """Ten times as many sprites, no two alike even where the given ones repeat."""
        folder = self.new_folder("tenfold")
        sources = sorted(self.sprites.iterdir())
        for serial, (number, path) in enumerate(product(range(10), sources)):
            pixels = variation(read_pixels(path), number)
            y, x = np.unravel_index(pixels[..., 3].argmax(), pixels.shape[:2])
            pixels[y, x, :3] = list(serial.to_bytes(3))
            Image.fromarray(pixels).save(folder / f"{number}-{path.name}")
        return folder

    @cached_property
    def poster(self) -> Path:
        """A folder with one picture, 2048 pixels square, that has sprites spread over it."""
        folder = self.new_folder("poster")
        poster = Image.new("RGBA", (2048, 2048))
        places = product(range(0, 2048, 256), repeat=2)
        for place, path in zip(places, cycle(sorted(self.sprites.iterdir())), strict=False):
            poster.alpha_composite(Image.fromarray(read_pixels(path)[:256, :256]), place)
        poster.save(folder / "poster.png")
        return folder

    def scraps(self, count: int) -> Path:
        """A folder of small rectangles, of random sizes and each in another colour."""
        folder = self.scratch / f"scraps-{count}"
        if not folder.exists():
            folder.mkdir()
            sizes = np.random.default_rng(count).integers(4, 25, (count, 2)).tolist()
            for serial, size in enumerate(sizes):
                Image.new("RGB", size, serial).save(folder / f"{serial}x.png")
        return folder

    def ring(self, triangles: int) -> Path:
        """A rippled, closed ring whose UVs fill the texture once."""
        rows = round((triangles / 4) ** 0.5)
        steps = np.linspace(0, 1, 2 * rows + 1), np.linspace(0, 1, rows + 1)
        u, v = np.meshgrid(*steps, indexing="ij")
        around, across = u % 1 * 2 * np.pi, v % 1 * 2 * np.pi
        thickness = 0.4 + 0.04 * np.sin(around * 14) * np.sin(across * 5)
        thickness += 0.004 * np.sin(around * 90 + across * 31)
        radius = 1 + thickness * np.cos(across)
        axes = [radius * np.sin(around), thickness * np.sin(across), radius * np.cos(around)]
        mesh = Mesh(np.stack(axes, -1).reshape(-1, 3), weave(np.arange(u.size).reshape(u.shape)))
        glb = Glb("Ring")
        uvs = np.stack([u, 1 - v], -1).reshape(-1, 2)
        glb.primitive(
            mesh, material("Clay", "#8a5a44"), NORMAL=mesh.smooth_normals(), TEXCOORD_0=uvs
        )
        path = self.scratch / f"ring-{triangles}.glb"
        path.write_bytes(glb.encode())
        return path

    def cone(self, triangles: int) -> Path:
        """One fan of triangles about its tip, with no UVs."""
        rim = np.arange(triangles)
        angles = rim * 2 * np.pi / triangles
        points = np.stack([np.sin(angles), np.zeros(triangles), np.cos(angles)], -1)
        corners = np.stack([np.full(triangles, triangles), rim, np.roll(rim, -1)], -1)
        glb = Glb("Cone")
        glb.primitive(Mesh(np.vstack([points, [0, 1, 0]]), corners), material("Clay", "#8a5a44"))
        path = self.scratch / f"cone-{triangles}.glb"
        path.write_bytes(glb.encode())
        return path

    def kits(self, copies: int) -> Path:
        folder = self.new_folder(f"kits-{copies}")
        for copy in range(copies):
            shutil.copytree(self.kit, folder / f"kit-{chr(ord('a') + copy)}")
        return folder
