"""Outlines, dissolves or burns a folder of sprites with OpenCV, on every core.

usage: sprites_opencv.py outline|dissolve|burn SOURCES OUTPUT
"""

import os
import sys
import zlib
from multiprocessing import get_context
from pathlib import Path

# Starting numpy's own threads would only slow the workers down.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cv2
import numpy as np
from cv2.typing import MatLike

WIDTH = 3
GLOW_RADIUS = 12
COLUMNS, ROWS = 8, 4
EDGE_LEVELS, NOISE_CELL = 20, 12
# Orange, as the low three bytes of a little-endian BGRA word.
EDGE_COLOUR = 0xFF8C1A
# Repeats a picture over the rows and columns of a grid.
SPREAD = np.s_[None, :, None, :]


def read_bgra(path: Path) -> MatLike:
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise OSError(f"cannot read {path}")
    if image.dtype == np.uint16:
        image = cv2.convertScaleAbs(image, alpha=1 / 257)
    if image.ndim == 2:
        return cv2.cvtColor(image, cv2.COLOR_GRAY2BGRA)
    return cv2.cvtColor(image, cv2.COLOR_BGR2BGRA) if image.shape[2] == 3 else image


def outline(source: Path) -> MatLike:
    """A round, anti-aliased black outline on a grown canvas."""
    image = cv2.copyMakeBorder(read_bgra(source), WIDTH, WIDTH, WIDTH, WIDTH, cv2.BORDER_CONSTANT)
    alpha = cv2.extractChannel(image, 3)
    _, outside = cv2.threshold(alpha, 127, 255, cv2.THRESH_BINARY_INV)
    distance = cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    ring = cv2.convertScaleAbs(np.clip(WIDTH + 1 - distance, 0, 1), alpha=255)
    # Black adds nothing to premultiplied colour, so only alpha changes.
    result = cv2.cvtColor(image, cv2.COLOR_RGBA2mRGBA)
    behind = cv2.multiply(ring, cv2.bitwise_not(alpha), scale=1 / 255)
    cv2.insertChannel(cv2.add(alpha, behind), result, 3)
    return cv2.cvtColor(result, cv2.COLOR_mRGBA2RGBA)


def noise_and_cuts(source: Path, height: int, width: int) -> tuple[MatLike, MatLike]:
    """The noise and each frame's threshold, shaped to broadcast to rows and columns of frames."""
    random = np.random.default_rng(zlib.crc32(source.name.encode()))

    def octave(scale: int) -> MatLike:
        shape = (height * scale // NOISE_CELL + 2, width * scale // NOISE_CELL + 2)
        lattice = random.random(shape, np.float32) / scale
        return cv2.resize(lattice, (width, height), interpolation=cv2.INTER_CUBIC)

    noise = cv2.add(octave(1), octave(2))
    levels = cv2.normalize(noise, noise, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U).astype(np.int16)
    cuts = np.linspace(-EDGE_LEVELS, 256, COLUMNS * ROWS).astype(np.int16)
    return levels[SPREAD], cuts.reshape(ROWS, 1, -1, 1)


def as_picture(grid: MatLike) -> MatLike:
    rows, height, columns, width = grid.shape
    return np.ascontiguousarray(grid).view(np.uint8).reshape(rows * height, columns * width, -1)


def dissolve(source: Path) -> MatLike:
    """A grid of frames from the sprite to nothing, cut by noise, with an orange edge."""
    image = read_bgra(source)
    levels, cuts = noise_and_cuts(source, *image.shape[:2])
    seen = image[..., 3] > 0
    art = (image.view(np.uint32)[..., 0] * seen)[SPREAD]
    edge = ((art & 0xFF000000) | EDGE_COLOUR) * seen[SPREAD]
    return as_picture(np.where(levels >= cuts + EDGE_LEVELS, art, edge * (levels >= cuts)))


def burn(source: Path) -> MatLike:
    """The same cuts on a grown canvas. The edge glows in one colour, blurred at half size."""
    image = cv2.copyMakeBorder(read_bgra(source), *(GLOW_RADIUS,) * 4, cv2.BORDER_CONSTANT)
    levels, cuts = noise_and_cuts(source, *image.shape[:2])
    left = levels >= cuts
    art = cv2.cvtColor(image, cv2.COLOR_RGBA2mRGBA).view(np.uint32)[..., 0]
    edge = as_picture(image[..., 3][SPREAD] * (left & (levels < cuts + EDGE_LEVELS)))
    small = cv2.resize(edge, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (GLOW_RADIUS + 1,) * 2, GLOW_RADIUS / 6)
    light = cv2.addWeighted(cv2.resize(small, edge.shape[1::-1]), 2, edge, 1, 0)
    shares = (level / 255 for level in (*EDGE_COLOUR.to_bytes(3, "little"), 255))
    glow = cv2.merge([cv2.convertScaleAbs(light, alpha=share) for share in shares])
    return cv2.cvtColor(cv2.add(as_picture(art[SPREAD] * left), glow), cv2.COLOR_mRGBA2RGBA)


def convert(job: str, source: Path, output: Path) -> None:
    make = {"outline": outline, "dissolve": dissolve, "burn": burn}[job]
    if not cv2.imwrite(str(output), make(source)):
        raise OSError(f"cannot write {output}")


def main(job: str, sources: Path, output: Path) -> None:
    output.mkdir(parents=True)
    cv2.setNumThreads(0)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    with get_context("fork").Pool(cores) as pool:
        pool.starmap(
            convert, [(job, path, output / path.name) for path in sorted(sources.iterdir())]
        )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
