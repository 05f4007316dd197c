"""Compresses the PNG files of a folder with Intel's BC7 encoder, on every core.

usage: bc7_ispc.py FOLDER
"""

import sys
from multiprocessing import get_context
from pathlib import Path

import ispc_texcomp
from PIL import Image

BAND_ROWS = 64


def compress(width: int, pixels: bytes) -> bytes:
    surface = ispc_texcomp.RGBASurface(pixels, width, len(pixels) // (4 * width), 4 * width)
    settings = ispc_texcomp.BC7EncSettings.from_profile("alpha_basic")
    return bytes(ispc_texcomp.compress_blocks_bc7(surface, settings))


def main(folder: Path) -> None:
    with get_context("fork").Pool() as pool:
        for path in sorted(folder.rglob("*.png")):
            page = Image.open(path).convert("RGBA")
            width, height = (-(-side // 4) * 4 for side in page.size)
            pixels, step = page.crop((0, 0, width, height)).tobytes(), 4 * width * BAND_ROWS
            bands = [(width, pixels[at : at + step]) for at in range(0, len(pixels), step)]
            path.with_suffix(".dds").write_bytes(b"".join(pool.starmap(compress, bands, 1)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
