"""Outlines or dissolves a folder of sprites with OpenCV, on every core.

usage: sprites_opencv.py outline|dissolve SOURCES OUTPUT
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
COLUMNS, ROWS = 8, 4
EDGE_LEVELS, NOISE_CELL = 20, 12
# Orange, as the low three bytes of a little-endian BGRA word.
EDGE_COLOUR = 0xFF8C1A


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


def dissolve(source: Path) -> MatLike:
    """A grid of frames from the sprite to nothing, cut by noise, with an orange edge."""
    image = read_bgra(source)
    height, width = image.shape[:2]
    random = np.random.default_rng(zlib.crc32(source.name.encode()))

    def octave(scale: int) -> MatLike:
        shape = (height * scale // NOISE_CELL + 2, width * scale // NOISE_CELL + 2)
        lattice = random.random(shape, np.float32) / scale
        return cv2.resize(lattice, (width, height), interpolation=cv2.INTER_CUBIC)

    noise = cv2.add(octave(1), octave(2))
    levels = cv2.normalize(noise, noise, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U).astype(np.int16)
    seen = image[..., 3] > 0
    art = image.view(np.uint32)[..., 0] * seen
    edge = ((art & 0xFF000000) | EDGE_COLOUR) * seen
    cuts = np.linspace(-EDGE_LEVELS, 256, COLUMNS * ROWS).astype(np.int16).reshape(ROWS, 1, -1, 1)
    spread = np.s_[None, :, None, :]
    levels = levels[spread]
    grid = np.where(levels >= cuts + EDGE_LEVELS, art[spread], edge[spread] * (levels >= cuts))
    return np.ascontiguousarray(grid).view(np.uint8).reshape(ROWS * height, COLUMNS * width, 4)


def convert(job: str, source: Path, output: Path) -> None:
    if not cv2.imwrite(str(output), {"outline": outline, "dissolve": dissolve}[job](source)):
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
