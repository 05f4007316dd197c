"""Draws the sample's cabin bare and under caps of snow, and writes the README's picture of both.

Run `python3 -m tools.art.winter PROGRAM` at the top of the repository, where PROGRAM is fxbake.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

REPOSITORY = Path(__file__).parents[2]
VIEW = """input = "cabin.glb"
camera = { size = SIZE, yaw = 33, pitch = 15, projection = "perspective" }
light.direction = [0.8, 0.45, 0.5]
light.color = "#ffe9cc"
light.intensity = 0.85
light.ambient = 0.6
light.ambient_color = "#b4c9f7"
light.occlusion = 0.5
"""
STEP = 'effect = "snow", form = "mesh", thickness = 0.14, icicles = 0.6, triangles = 12000'
SNOW = f"recipe = [{{ {STEP} }}]"
# Each atlas's size, its recipe, and where the middle of its foot goes.
ATLASES = {"bare": (520, "", (300, 690)), "snowy": (1000, SNOW, (1080, 850))}
SIZE = (1600, 870)
SKY = ("#141b33", "#3d4a7a")


def main() -> None:
    ramp = Image.linear_gradient("L").resize(SIZE)
    sheet = ImageOps.colorize(ramp, *SKY).convert("RGBA")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(REPOSITORY / "input/props/cabin.glb", folder)
        tables = [
            f"[atlas.{atlas}]\n{VIEW.replace('SIZE', str(size))}{recipe}\n"
            for atlas, (size, recipe, _) in ATLASES.items()
        ]
        (folder / "pipeline.toml").write_text("".join(tables), "utf-8")
        subprocess.run([sys.argv[1], "build", "--manifest", folder / "pipeline.toml"], check=True)
        for atlas, (_, _, (x, y)) in ATLASES.items():
            page = Image.open(folder / f"output/{atlas}/{atlas}.png").convert("RGBA")
            cabin = page.crop(page.getbbox())
            sheet.alpha_composite(cabin, (x - cabin.width // 2, y - cabin.height))
    sheet.convert("RGB").save(REPOSITORY / "docs/images/winter.webp", quality=90)


if __name__ == "__main__":
    main()
