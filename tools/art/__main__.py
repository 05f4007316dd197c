"""Writes the sample art. Run `python3 -m tools.art` at the top of the repository."""

import argparse
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from . import cabin, game, hero, icons, robot, rock, statue
from .pictures import encode

FILES: dict[str, Callable[[], Image.Image | bytes]] = {
    "hero/walk.png": hero.walk,
    **{f"icons/{draw.__name__}.png": draw for draw in icons.ALL},
    **{f"game/{draw.__name__}.png": draw for draw in (game.slime, game.panel, game.tiles)},
    "props/rock.glb": rock.build,
    "props/cabin.glb": cabin.build,
    "models/robot.glb": robot.build,
    "models/statue.glb": statue.build,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.art", description=__doc__)
    parser.add_argument("names", nargs="*", help="only files whose path holds one of these")
    parser.add_argument("--into", type=Path, default=Path("input"), metavar="FOLDER")
    arguments = parser.parse_args()
    for name, make in FILES.items():
        if arguments.names and not any(wanted in name for wanted in arguments.names):
            continue
        art, path = make(), arguments.into / name
        path.parent.mkdir(parents=True, exist_ok=True)
        size = path.write_bytes(art if isinstance(art, bytes) else encode(art, "png"))
        print(f"{size:>8} {path}")


main()
