"""Pixel art for a top-down game: a slime that hops four ways, a panel and a tileset."""

import random

from PIL import Image, ImageDraw

TILE = 16
INK = "#2b2136"
SLIME = ["#1f7a4d", "#3cb85a", "#8be36b"]
# Half its width, its height and its lift, through one hop.
HOP = [(7, 9, 0), (6, 11, 0), (5, 12, 2), (6, 10, 1)]
# Where its eyes are when it faces down, left, right and up.
EYES = [(-3, 2), (-4,), (3,), ()]


def slime() -> Image.Image:
    """A row for each direction."""
    sheet = Image.new("RGBA", (TILE * len(HOP), TILE * len(EYES)))
    draw = ImageDraw.Draw(sheet)
    for row, eyes in enumerate(EYES):
        for column, (half, height, lift) in enumerate(HOP):
            middle, foot = column * TILE + 8, row * TILE + 15 - lift
            left, top, right = middle - half, foot - height + 1, middle + half - 1
            dome = (True, True, False, False)
            draw.rounded_rectangle((left, top, right, foot - 1), half - 2, SLIME[0], corners=dome)
            draw.line((left + 1, foot, right - 1, foot), SLIME[0])
            draw.rounded_rectangle((left, top, right - 1, foot - 2), half - 2, SLIME[1])
            draw.line((left + 3, top + 1, left + 5, top + 1), SLIME[2])
            draw.point((left + 2, top + 2), SLIME[2])
            for eye in eyes:
                draw.line((middle + eye, top + 4, middle + eye, top + 5), INK)
            if len(eyes) == 2:
                draw.line((middle - 1, top + 6, middle, top + 6), INK)
    return sheet


def panel() -> Image.Image:
    """Its corners are 6 pixels a side."""
    image = Image.new("RGBA", (24, 24))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((0, 0, 23, 23), 3, "#7d4535", INK)
    draw.rounded_rectangle((1, 1, 22, 21), 2, "#b8743f")
    draw.rectangle((4, 4, 19, 19), "#f4dfb4", "#7d4535")
    draw.line((5, 5, 18, 5), "#dcbc8a")
    for x in (2, 20):
        for y in (2, 20):
            draw.rectangle((x, y, x + 1, y + 1), "#ffd84f")
    return image


def ground(draw: ImageDraw.ImageDraw, left: int, top: int, colours: list[str]) -> None:
    scatter = random.Random(left + 7 * top)
    draw.rectangle((left, top, left + TILE - 1, top + TILE - 1), colours[0])
    for index in range(10):
        x, y = left + scatter.randrange(TILE - 1), top + scatter.randrange(TILE)
        draw.line((x, y, x + 1, y), colours[1 + index % 2])


def tiles() -> Image.Image:
    """Grass and earth, a tree of four tiles, a rock and a stump."""
    sheet = Image.new("RGBA", (4 * TILE, 2 * TILE))
    draw = ImageDraw.Draw(sheet)
    ground(draw, 0, 0, ["#6cb548", "#579c3e", "#8acb5a"])
    ground(draw, 0, TILE, ["#b98b58", "#9c7048", "#cfa46c"])
    draw.rectangle((29, 22, 34, 30), "#7d4535", INK)
    draw.ellipse((19, 2, 44, 25), "#1f6b45", INK)
    draw.ellipse((21, 3, 41, 21), "#2f8f4a")
    for x, y in [(24, 7), (31, 5), (27, 13), (34, 12)]:
        draw.arc((x, y, x + 5, y + 4), 190, 350, "#63bd5b")
    draw.ellipse((50, 4, 61, 14), "#6f7489", INK)
    draw.ellipse((52, 5, 58, 10), "#9ba1b3")
    draw.rectangle((51, 23, 60, 29), "#7d4535", INK)
    draw.ellipse((51, 20, 60, 25), "#dcbc8a", INK)
    return sheet
