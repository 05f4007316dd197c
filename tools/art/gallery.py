"""Bakes docs/recipes/gallery.toml on the sample art, and writes the animated picture of it.

Run `python3 -m tools.art.gallery PROGRAM` at the top of the repository, where PROGRAM is fxbake.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

REPOSITORY = Path(__file__).parents[2]
INPUTS = """input = [
  { path = "input/game/slime.png", cell = 16, frame = 0, pivot = [0.5, 1] },
  { path = "input/icons/potion.png", scale = 0.75, pivot = [0.5, 1] },
  "input/models/robot.glb",
]
camera = { size = 112, yaw = 25, pitch = 10 }"""
# Each row's input, its enlargement, and the ground behind it.
ROWS = [("slime", 5, "#232536"), ("potion", 1, "#cdd8d2"), ("robot/0", 1, "#232536")]
CELL = (150, 176)
CAPTION = 30
STEPS, STEP_MS, REST_STEPS = 40, 50, 7


@dataclass(frozen=True)
class Frame:
    picture: Image.Image
    # The picture's top left corner, from the pivot.
    corner: tuple[float, float]


def bake(program: str, manifest: str, folder: Path) -> dict[str, Frame]:
    shutil.copytree(REPOSITORY / "input", folder / "input")
    own = manifest.replace('input = "art"\npivot = [0.5, 1]', INPUTS)
    (folder / "pipeline.toml").write_text(own, "utf-8")
    subprocess.run([program, "build", "--manifest", folder / "pipeline.toml"], check=True)
    frames = {}
    for path in (folder / "output/gallery").glob("*.json"):
        data = json.loads(path.read_bytes())
        page = Image.open(path.with_name(data["meta"]["image"])).convert("RGBA")
        for name, entry in data["frames"].items():
            x, y, width, height = (entry["frame"][key] for key in "xywh")
            trim, size, pivot = entry["spriteSourceSize"], entry["sourceSize"], entry["anchor"]
            corner = (trim["x"] - pivot["x"] * size["w"], trim["y"] - pivot["y"] * size["h"])
            frames[name] = Frame(page.crop((x, y, x + width, y + height)), corner)
    return frames


def compose(frames: dict[str, Frame], lengths: dict[str, int], step: int) -> Image.Image:
    sheet = Image.new("RGBA", (CELL[0] * len(lengths), CELL[1] * len(ROWS) + CAPTION), ROWS[0][2])
    for row, (name, zoom, ground) in enumerate(ROWS):
        sheet.paste(ground, (0, row * CELL[1], sheet.width, (row + 1) * CELL[1]))
        for column, (variant, length) in enumerate(lengths.items()):
            if variant in ("burning", "selected"):
                shown = f"{name}/{step * length * 2 // STEPS % length}@{variant}"
            elif step < REST_STEPS and variant != "spawn":
                shown = name
            else:
                shown = f"{name}/{min(max(step - REST_STEPS, 0), length - 1)}@{variant}"
            frame = frames[shown]
            size = (frame.picture.width * zoom, frame.picture.height * zoom)
            left = round((column + 0.5) * CELL[0] + frame.corner[0] * zoom)
            top = round((row + 1) * CELL[1] - 20 + frame.corner[1] * zoom)
            sheet.alpha_composite(frame.picture.resize(size, Image.Resampling.NEAREST), (left, top))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(16)
    for column, variant in enumerate(lengths):
        place = ((column + 0.5) * CELL[0], sheet.height - CAPTION / 2 - 4)
        pen.text(place, variant, "#d8dce8", font, anchor="mm")
    return sheet.convert("RGB")


def main() -> None:
    manifest = (REPOSITORY / "docs/recipes/gallery.toml").read_text("utf-8")
    variants = tomllib.loads(manifest)["atlas"]["gallery"]["variants"]
    lengths = {name: variant["frames"] for name, variant in variants.items()}
    with tempfile.TemporaryDirectory() as folder:
        frames = bake(sys.argv[1], manifest, Path(folder))
    first, *rest = (compose(frames, lengths, step) for step in range(STEPS))
    path = REPOSITORY / "docs/images/gallery.webp"
    first.save(path, save_all=True, append_images=rest, duration=STEP_MS, loop=0, quality=85)


if __name__ == "__main__":
    main()
