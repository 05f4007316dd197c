"""A pixel-art fox on a walk: drawn parts, posed for each of eight frames."""

import math

from PIL import Image, ImageColor, ImageDraw

CELL = 32
PALETTE = {
    "L": "#ffb257", "O": "#f78a32", "o": "#d65f2b",  # fur
    "W": "#fff6e3", "w": "#ecc9a8", "P": "#ffa08f",  # muzzle and cheeks
    "D": "#6b3a3f", "K": "#35233d", "H": "#ffffff",  # ear tips and eyes
    "G": "#5fd4b8", "T": "#2ba6a0", "t": "#1f7485",  # tunic
    "R": "#f2495c", "r": "#b52d55",  # scarf
    "B": "#a8643c", "b": "#7d4535", "Y": "#ffd84f",  # leather and buckle
}  # fmt: skip

HEAD = """
..DD........DD....
..DDD......DDD....
..OwOO....oooo....
..OwwOO..ooDoo....
..OwwOLLLLLLOo....
..OOOLLLLLLLLOO...
.oOOOOLLLLLOOOOO..
.oOOOOOHKOOOOHKO..
.oOOOOOKKOOOOKKO..
WWoOOOOKKOOOOKKO..
.WWWOPPOOOOWWWWWKK
WWWWWWWWWWDWWWWWWW
.wwWWWWWWWWDDDWWw.
...wwwwWWWWWWww...
"""
BODY = """
rrRRRRRRRRr
.rrrRRRRRr.
.tTTTTGGrR.
.tTTTTGGGr.
.tTTTTTGGT.
.bbBBBBYYB.
ttTTTTTGGGT
tttTTTTTTTT
"""
TAIL = """
WW.......
WWWW.....
WWWWW....
wWWWLL...
wwWLLOO..
.owOOOO..
.oOOOOOO.
.ooOOOOOO
..ooOOOOO
...oooooo
"""
SCARF = """
RR..RRR
.RRRRrr
..rr...
"""
BOOT = """
BBB.
BBBB
"""

# The near foot through the cycle, as (forward, lift). The far foot is half a cycle behind.
STRIDE = [(4, 0), (2, 0), (0, 0), (-2, 0), (-4, 1), (-3, 2), (0, 2), (3, 1)]
BOB = [0, 1, 0, -1]


def stamp(cell: Image.Image, art: str, left: int, top: int, wave: int = 0) -> None:
    """`wave` bends the part's left end down by that many pixels."""
    for y, row in enumerate(art.split()):
        for x, key in enumerate(row):
            if key != ".":
                bend = round(wave * (1 - x / len(row)))
                cell.putpixel((left + x, top + y + bend), ImageColor.getrgb(PALETTE[key]))


def leg(cell: Image.Image, step: int, hip: tuple[int, int], near: bool) -> None:
    forward, lift = STRIDE[step % len(STRIDE)]
    ankle = (hip[0] + forward, 28 - lift)
    for across in range(3):
        line = [(hip[0] + across, hip[1]), (ankle[0] + across, ankle[1])]
        ImageDraw.Draw(cell).line(line, PALETTE["O" if near else "o"])
    stamp(cell, BOOT if near else BOOT.lower(), ankle[0], ankle[1] + 1)


def arm(cell: Image.Image, step: int, shoulder: tuple[int, int], near: bool) -> None:
    swing = round(-3 * math.cos(step * math.tau / len(STRIDE)))
    paw = (shoulder[0] + swing, shoulder[1] + (2 if abs(swing) > 2 else 3))
    for across in range(2):
        line = [(shoulder[0] + across, shoulder[1]), (paw[0] + across, paw[1])]
        ImageDraw.Draw(cell).line(line, PALETTE["L" if near else "o"])
    stamp(cell, "WW Ww" if near else "ww ww", *paw)


def frame(step: int) -> Image.Image:
    cell = Image.new("RGBA", (CELL, CELL))
    top = 3 + BOB[step % 4]
    # Loose parts follow the body one frame late.
    lag = BOB[(step - 1) % 4]
    stamp(cell, TAIL, 4, top + 13, lag)
    stamp(cell, SCARF, 7, top + 13, -lag)
    arm(cell, step + 4, (20, top + 16), near=False)
    leg(cell, step + 4, (17, top + 21), near=False)
    leg(cell, step, (15, top + 21), near=True)
    stamp(cell, BODY, 12, top + 14)
    arm(cell, step, (15, top + 16), near=True)
    stamp(cell, HEAD, 9, top)
    return cell


def walk() -> Image.Image:
    sheet = Image.new("RGBA", (CELL * len(STRIDE), CELL))
    for step in range(len(STRIDE)):
        sheet.paste(frame(step), (step * CELL, 0))
    return sheet
