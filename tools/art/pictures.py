"""Colours and picture files."""

from io import BytesIO
from typing import Literal

import numpy as np
from PIL import Image, ImageColor

from .maths import Floats, floats


def colour(name: str) -> Floats:
    """A CSS colour as sRGB values from 0 to 1."""
    return floats(ImageColor.getrgb(name)[:3]) / 255


def linear(name: str) -> Floats:
    value = colour(name)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def picture(values: Floats) -> Image.Image:
    return Image.fromarray(np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8))


def encode(image: Image.Image, kind: Literal["png", "jpeg"]) -> bytes:
    file = BytesIO()
    image.save(file, kind, optimize=True, quality=70, subsampling=0)
    return file.getvalue()
