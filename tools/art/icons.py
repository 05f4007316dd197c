"""Six glossy icons, painted in layers of signed-distance shapes. Units are pixels, y is down."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from .maths import (
    Floats,
    floats,
    mix,
    rounded,
    smooth_max,
    smooth_min,
    smoothstep,
    to_ball,
    to_polygon,
    to_segment,
)
from .pictures import colour, picture

SIDE, SAMPLES = 128, 3
Y, X = (np.indices((SIDE * SAMPLES,) * 2) + 0.5) / SAMPLES
POINTS = np.stack([X, Y], -1)


class Canvas:
    def __init__(self) -> None:
        self.premultiplied = np.zeros((*X.shape, 4))

    def fill(self, shape: Floats, paint: str | Floats, opacity: float | Floats = 1) -> None:
        cover = np.clip(0.5 - shape * SAMPLES, 0, 1) * opacity
        layer = np.ones_like(self.premultiplied)
        layer[..., :3] = colour(paint) if isinstance(paint, str) else paint
        self.premultiplied = mix(self.premultiplied, layer, cover)

    def finish(self) -> Image.Image:
        pixels = self.premultiplied.reshape(SIDE, SAMPLES, SIDE, SAMPLES, 4).mean(axis=(1, 3))
        pixels[..., :3] /= np.maximum(pixels[..., 3:], 1e-6)
        return picture(pixels)


def fade(first: str, second: str, start: float, end: float, along: Floats = Y) -> Floats:
    return mix(colour(first), colour(second), smoothstep(start, end, along))


def disc(x: float, y: float, radius: float) -> Floats:
    return to_ball(POINTS, (x, y), radius)


def stroke(start: ArrayLike, end: ArrayLike, radius: float) -> Floats:
    return to_segment(POINTS, start, end) - radius


def slab(x: float, y: float, width: float, height: float, radius: float) -> Floats:
    half = floats([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2 - radius, height / 2 - radius)
    return to_polygon(POINTS - (x, y), half) - radius


def both(first: Floats, second: Floats) -> Floats:
    return np.maximum(first, second)


def shifted(shape: Floats, right: int, down: int) -> Floats:
    return np.roll(shape, (down * SAMPLES, right * SAMPLES), axis=(0, 1))


def crescent(shape: Floats, right: int, down: int) -> Floats:
    """What of a shape is left uncovered when it moves."""
    return both(shape, -shifted(shape, right, down))


def star_corners(x: float, y: float, outer: float, inner: float, tips: int = 5) -> Floats:
    angle = np.arange(tips * 2) * np.pi / tips
    radius = np.tile((outer, inner), tips)
    return np.stack([x + radius * np.sin(angle), y - radius * np.cos(angle)], -1)


def sparkle(x: float, y: float, radius: float) -> Floats:
    return to_polygon(POINTS, star_corners(x, y, radius, radius / 4, tips=4)) - 0.3


def potion() -> Image.Image:
    canvas = Canvas()
    flask = smooth_min(disc(64, 82, 41), slab(64, 40, 28, 36, 2), 9)
    hollow = flask + 4.5
    canvas.fill(slab(64, 27, 19, 22, 4), "#9a5a34")
    canvas.fill(slab(64, 14, 27, 19, 5), fade("#eab676", "#a9653a", 48, 82, X))
    canvas.fill(stroke((56, 9.5), (66, 9.5), 1.6), "#ffe3b3")
    canvas.fill(flask, "#a8e4ff", 0.3 + 0.25 * smoothstep(-16, -3, flask))
    canvas.fill(both(flask, -hollow), fade("#e3f8ff", "#74b4ee", 50, 190, X * 0.5 + Y), 0.8)
    level = 71 + 2.2 * np.sin(X / 8.5)
    canvas.fill(both(hollow, 138 - level - Y), "#ffa9ec", 0.92)
    liquid = both(hollow, level - Y)
    canvas.fill(liquid, fade("#ff5ccb", "#7a2bdd", 66, 118), 0.94)
    canvas.fill(liquid, "#ff9be0", 0.5 * smoothstep(24, 0, disc(62, 92, 0)))
    canvas.fill(both(crescent(disc(64, 82, 33), -3, -4), level - Y), "#d98cff", 0.8)
    for x, y, radius in [
        (55, 98, 4.5),
        (75, 88, 6),
        (63, 81, 2.5),
        (72, 105, 2.5),
        (71, 57, 3.2),
        (62, 47, 2),
    ]:
        canvas.fill(disc(x, y, radius), "#ffc9f4", 0.75)
        canvas.fill(disc(x - radius / 3, y - radius / 3, radius / 3), "white")
    canvas.fill(stroke((49, 25), (79, 25), 5), fade("#f2fcff", "#86c2f0", 20, 33), 0.95)
    canvas.fill(smooth_max(np.abs(disc(64, 82, 30)) - 3, disc(40, 64, 15), 3), "white", 0.9)
    canvas.fill(disc(34.5, 86, 2.7), "white", 0.85)
    return canvas.finish()


def gem() -> Image.Image:
    canvas = Canvas()
    top = [(31, 18), (64, 18), (97, 18)]
    girdle = [(5, 51), (41, 51), (87, 51), (123, 51)]
    tip = (64, 119)
    body = smooth_max(to_polygon(POINTS, [top[0], top[2], girdle[3], tip, girdle[0]]), Y - 117, 3)
    canvas.fill(body, "#c9fbff")
    facets = [
        ([top[0], girdle[1], girdle[0]], "#a5f4ff", "#58d6fb"),
        ([top[0], top[1], girdle[1]], "#5fdcff", "#35b8f5"),
        ([top[1], girdle[2], girdle[1]], "#e8feff", "#8aeaff"),
        ([top[1], top[2], girdle[2]], "#52cdfc", "#2b9bee"),
        ([top[2], girdle[3], girdle[2]], "#2f9ef0", "#2379de"),
        ([girdle[0], girdle[1], tip], "#259cec", "#3f7df0"),
        ([girdle[1], girdle[2], tip], "#2bbcf7", "#8ff3ff"),
        ([girdle[2], girdle[3], tip], "#1d55c4", "#4a49d6"),
    ]
    for corners, upper, lower in facets:
        heights = [y for _, y in corners]
        facet = to_polygon(POINTS, corners)
        paint = fade(upper, lower, min(heights), max(heights))
        canvas.fill(both(facet - 0.2, body), paint)
        canvas.fill(both(np.abs(facet) - 0.5, body + 1), "#d6fcff", 0.3)
    canvas.fill(both(stroke((95, 20), (30, 100), 5), body), "white", 0.16)
    canvas.fill(sparkle(41, 51, 15), "white")
    canvas.fill(sparkle(88, 30, 6), "white")
    return canvas.finish()


def coin() -> Image.Image:
    canvas = Canvas()
    face, well = disc(64, 60, 54), disc(64, 60, 42)
    canvas.fill(stroke((64, 60), (64, 68), 54), fade("#e08a12", "#b35a10", 10, 118, X))
    canvas.fill(
        both(stroke((64, 60), (64, 68), 54), np.cos(np.arcsin((X - 64) / 65) * 56)), "#9c480e", 0.35
    )
    canvas.fill(face, fade("#ffe96b", "#fbae1c", 30, 200, X + Y))
    canvas.fill(crescent(face, 2, 3), "#fffbd0")
    canvas.fill(shifted(well, 1, 2), "#fff0a0")
    canvas.fill(well, fade("#f39c14", "#ffc531", 60, 190, X + Y))
    canvas.fill(crescent(well, 2, 5), "#cf7410")
    peaks = [(45, 76), (40, 48), (54, 60), (64, 41), (74, 60), (88, 48), (83, 76)]
    crown = to_polygon(POINTS, peaks) - 2
    for x, y in peaks[1::2]:
        crown = np.minimum(crown, disc(x, y - 1, 4.5))
    canvas.fill(shifted(crown, 1, 4), "#c96a0e")
    canvas.fill(crown, fade("#fffad0", "#ffdb4d", 38, 80))
    canvas.fill(stroke((48, 71), (80, 71), 1.1), "#f0a11a")
    canvas.fill(both(stroke((95, 0), (0, 95), 7), face), "white", 0.2)
    canvas.fill(sparkle(31, 26, 11), "white")
    return canvas.finish()


def heart() -> Image.Image:
    canvas = Canvas()
    half = [(64, 31), (72, 15), (100, 7), (125, 30), (121, 68), (90, 100), (67, 117)]
    mirrored = [(128 - x, y) for x, y in half[:0:-1]]
    body = to_polygon(POINTS, rounded([(64.5, 31), *half[1:], *mirrored, (63.5, 31)]))
    canvas.fill(body, fade("#ff7d8c", "#e51e4d", 5, 75, disc(44, 38, 0)))
    canvas.fill(crescent(body, -6, -9), "#ab1247", 0.75)
    canvas.fill(both(crescent(body, -2, -2), 75 - Y), "#ff6f9c", 0.8 * smoothstep(75, 100, Y))
    canvas.fill(crescent(body, 1, 2), "#ffc2c4", 0.8 * smoothstep(60, 20, Y))
    canvas.fill(smooth_max(np.abs(disc(39, 45, 20)) - 4.5, disc(25, 29, 16), 5), "white", 0.92)
    canvas.fill(disc(20.5, 55, 3.6), "white", 0.85)
    canvas.fill(stroke((79, 30), (88, 25), 2.8), "white", 0.5)
    return canvas.finish()


def star() -> Image.Image:
    canvas = Canvas()
    centre = (64, 68)
    body = to_polygon(POINTS, star_corners(*centre, 55, 26)) - 7
    canvas.fill(body, fade("#ffc526", "#ee7a12", 20, 120))
    canvas.fill(crescent(body, -2, -3), "#cf5a10", 0.8)
    canvas.fill(crescent(body, 1, 2), "#fff3a6", 0.9)
    corners = star_corners(*centre, 54, 25.5)
    shades = ["#ffd335", "#fff08a", "#ffb71f", "#ffd335", "#f79a16"]
    shades += ["#ffc226", "#ffdf52", "#ffb71f", "#fff08a", "#fff9c4"]
    canvas.fill(to_polygon(POINTS, corners), "#ffd335")
    for first, second, shade in zip(corners, np.roll(corners, -1, axis=0), shades, strict=True):
        canvas.fill(to_polygon(POINTS, [centre, first, second]), shade)
    canvas.fill(body + 6, "#fffbd8", 0.4 * smoothstep(30, 0, disc(58, 60, 0)))
    canvas.fill(sparkle(48, 47, 12), "white")
    return canvas.finish()


def shield() -> Image.Image:
    canvas = Canvas()
    half = [(66, 5), (86, 18), (111, 19), (114, 21), (114, 25), (114, 72), (94, 106), (66, 124)]
    body = to_polygon(POINTS, rounded(half + [(128 - x, y) for x, y in half[::-1]]))
    field = body + 11
    canvas.fill(body, fade("#f1f6ff", "#8798c2", 20, 200, X + Y))
    canvas.fill(both(body, 64 - X), "#5b6a9c", 0.25)
    canvas.fill(crescent(body, -2, -3), "#5b6a9c")
    canvas.fill(crescent(body, 1, 2), "white")
    canvas.fill(field, fade("#43a5ff", "#2a4fd1", 20, 110))
    canvas.fill(both(field, 64 - X), "#1b2490", 0.3)
    canvas.fill(crescent(field, 1, 4), "#1b2a80", 0.6)
    bolt = to_polygon(POINTS, [(72, 33), (46, 68), (62, 68), (56, 96), (83, 57), (66, 57)]) - 1.5
    canvas.fill(shifted(bolt, 2, 3), "#16206e", 0.6)
    canvas.fill(bolt, fade("#fff394", "#ffa91c", 35, 95))
    canvas.fill(crescent(bolt, 1, 1), "#fffde3")
    for x, y in [(64, 12.5), (20, 26), (108, 26), (22, 68), (106, 68), (64, 116)]:
        canvas.fill(disc(x + 0.5, y + 0.8, 2.9), "#55628f")
        canvas.fill(disc(x, y, 2.5), fade("#fff7c2", "#f5a81e", y - 3, y + 2))
    canvas.fill(both(stroke((72, 10), (10, 72), 7), field), "white", 0.16)
    return canvas.finish()


ALL = (potion, gem, coin, heart, star, shield)
