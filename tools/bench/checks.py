"""Checks that a folder holds a job's result. The same check judges fxbake and its peer."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from .measure import Output, expect
from .workload import Pixels, read_pixels


def png_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.png"))


def pictures_of(sources: Path, folder: Path) -> Iterator[tuple[str, Pixels, Pixels]]:
    """Each source's name and pixels, with the pixels of the file named after it."""
    made = {path.name: path for path in folder.rglob("*.png")}
    for source in sorted(sources.iterdir()):
        expect(source.name in made, f"nothing was made from {source.name}")
        yield source.name, read_pixels(source), read_pixels(made[source.name])


def read_atlas(folder: Path) -> tuple[dict[str, Pixels], float]:
    """The untrimmed frames of pages in the JSON hash format, and their occupancy."""
    frames: dict[str, Pixels] = {}
    used = area = 0
    for path in sorted(folder.rglob("[!.]*.json")):
        sheet = json.loads(path.read_bytes())
        page = read_pixels(path.parent / sheet["meta"]["image"])
        rectangles = set()
        for name, entry in sheet["frames"].items():
            x, y, width, height = (entry["frame"][key] for key in "xywh")
            left, top = (entry["spriteSourceSize"][key] for key in "xy")
            frame = np.zeros((entry["sourceSize"]["h"], entry["sourceSize"]["w"], 4), np.uint8)
            frame[top : top + height, left : left + width] = page[y : y + height, x : x + width]
            frames[name.removesuffix(".png")] = frame
            rectangles.add((x, y, width, height))
        used += sum(width * height for _, _, width, height in rectangles)
        area += page.shape[0] * page.shape[1]
    expect(area, "there is no atlas")
    return frames, used / area


def check_outline(name: str, source: Pixels, result: Pixels, width: int) -> None:
    """Opaque art is untouched, and a black stroke goes as far as `width` and no further."""
    taller, wider, _ = np.subtract(result.shape, source.shape)
    expect(taller == wider >= 2 * width and wider % 2 == 0, f"{name} did not grow evenly")
    source = np.pad(source, [(wider // 2,) * 2] * 2 + [(0, 0)])
    opaque, clear = source[..., 3] == 255, source[..., 3] == 0
    expect(np.array_equal(result[opaque], source[opaque]), f"the art of {name} was changed")
    for axis in (0, 1):
        near = np.roll(opaque, width - 1, axis) | np.roll(opaque, 1 - width, axis)
        stroke = result[near & clear]
        solid = (stroke[:, 3] > 240).all() and (stroke[:, :3] < 16).all()
        expect(solid, f"the outline of {name} has gaps")
        art, drawn = (np.flatnonzero(pixels[..., 3].any(axis)) for pixels in (source, result))
        if art.size and drawn.size:
            reach = max(art[0] - drawn[0], drawn[-1] - art[-1])
            expect(reach <= width + 1, f"the outline of {name} is too wide")


def outlined_files(folder: Path, sources: Path, width: int) -> Output:
    pixels = 0
    for name, source, result in pictures_of(sources, folder):
        check_outline(name, source, result, width)
        pixels += result.shape[0] * result.shape[1]
    return Output(png_bytes(folder), pixels=pixels)


def outlined_atlas(folder: Path, sources: Path, width: int) -> Output:
    frames, occupancy = read_atlas(folder)
    for source in sorted(sources.iterdir()):
        expect(source.stem in frames, f"{source.name} is not in the atlas")
        check_outline(source.name, read_pixels(source), frames[source.stem], width)
    return Output(png_bytes(folder), occupancy)


def cells(grid: Pixels, columns: int, rows: int) -> list[Pixels]:
    expect(grid.shape[0] % rows == grid.shape[1] % columns == 0, f"not {columns} x {rows} cells")
    return [cell for row in np.vsplit(grid, rows) for cell in np.hsplit(row, columns)]


def dissolves(folder: Path, sources: Path) -> Output:
    """Each grid goes from the sprite to nothing, and about half is left halfway."""
    totals = np.zeros(32)
    for name, source, grid in pictures_of(sources, folder):
        frames = cells(grid, 8, 4)
        seen = [frame[..., 3] > 0 for frame in frames]
        whole = np.array_equal(frames[0][seen[0]], source[source[..., 3] > 0])
        expect(whole, f"the first frame of {name} is not the sprite")
        expect(not seen[-1].any(), f"the last frame of {name} is not empty")
        expect(not any((late & ~early).any() for early, late in pairwise(seen)), f"{name} regrows")
        totals += [mask.sum() for mask in seen]
    expect(0.2 < totals[16] / totals[0] < 0.8, "the sprites do not dissolve gradually")
    return Output(png_bytes(folder))


def burns(folder: Path, sources: Path) -> Output:
    """Each grid ends empty, and halfway there is light where the sprite never was."""
    art = glow = 0
    for name, _, grid in pictures_of(sources, folder):
        seen = [frame[..., 3] > 0 for frame in cells(grid, 8, 4)]
        expect(seen[0].any() and not seen[-1].any(), f"{name} does not burn away")
        art, glow = art + seen[0].sum(), glow + (seen[16] & ~seen[0]).sum()
    expect(glow > 0.02 * art, "the edges do not glow")
    return Output(png_bytes(folder))


def files(folder: Path, pattern: str) -> Output:
    """Only that they were written: the tests judge encoders and unwraps."""
    size = sum(path.stat().st_size for path in folder.rglob(pattern))
    expect(size, f"there is no {pattern}")
    return Output(size)


def snow(folder: Path, size: int) -> Output:
    """Part of the base colour, and not all of it, is the cold white of snow."""
    textures = [read_pixels(path) for path in sorted(folder.rglob("*basecolor.png"))]
    expect(textures, "there is no base colour texture")
    expect(all(texture.shape[:2] == (size, size) for texture in textures), f"not {size} pixels")
    red, green, blue, _ = np.moveaxis(np.stack(textures)[:, ::4, ::4].astype(int), -1, 0)
    share = ((np.minimum(red, green) > 200) & (blue > red + 2)).mean()
    expect(0.002 < share < 0.9, f"snow covers {share:.1%} of the texture")
    return Output(png_bytes(folder))


def caps(folder: Path) -> Output:
    """The model has triangles in a material that is named for snow."""
    paths = list(folder.rglob("*.glb"))
    expect(len(paths) == 1, "there is not one model")
    data = paths[0].read_bytes()
    model = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    names = [material.get("name", "") for material in model["materials"]]
    corners = sum(
        model["accessors"][primitive["indices"]]["count"]
        for mesh in model["meshes"]
        for primitive in mesh["primitives"]
        if "material" in primitive and names[primitive["material"]].startswith("Snow")
    )
    expect(corners, "the model has no snow")
    return Output(len(data), triangles=corners // 3)


def check_turntable(frames: Sequence[Pixels]) -> None:
    expect(len(frames) == 64, f"there are {len(frames)} frames, not 64")
    expect(len({frame.tobytes() for frame in frames}) > 32, "the model does not turn and move")
    for frame in frames:
        expect(frame.shape[:2] == (256, 256), "a frame is not 256 pixels square")
        expect(0.005 < (frame[..., 3] > 0).mean() < 0.95, "a frame does not show the model alone")


def turntable_atlas(folder: Path) -> Output:
    frames, occupancy = read_atlas(folder)
    check_turntable(list(frames.values()))
    return Output(png_bytes(folder), occupancy)


def turntable_sheet(folder: Path) -> Output:
    check_turntable(cells(read_pixels(folder / "turntable.png"), 8, 8))
    return Output(png_bytes(folder))
