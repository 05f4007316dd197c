"""Every effect, and recipes made at random, each against the recipe that fxbake was tuned on."""

import json
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import checks
from .measure import REPOSITORY, Job, Output, Side
from .project import Project
from .workload import Workload

SHADER = json.dumps(str(REPOSITORY / "input/shaders/hologram.wgsl"))
OUTLINE = 'effect = "outline", width = 3'
BURN = ['effect = "dissolve"', 'effect = "bloom"']

# Each effect that works on pictures. One that would do nothing by default is given values.
STEPS = {
    name: f'effect = "{name}"{values}'
    for name, values in {
        "adjust": ", hue = 120",
        "bloom": "",
        "blur": "",
        "colorize": "",
        "dissolve": "",
        "fill": ", amount = 0.5",
        "flames": "",
        "glow": "",
        "outline": "",
        "palette": ', colors = ["black", "navy", "teal", "olive", "maroon", "tan", "white"]',
        "shadow": "",
        "shatter": "",
        "shine": "",
        "snow": "",
        "tint": ', color = "pink"',
        "transform": ", rotation = 20, scale = 0.9",
        "vignette": "",
        "wave": "",
    }.items()
} | {
    "embers": 'effect = "dissolve", embers = 0.5',
    "where": 'effect = "adjust", hue = 120, where = { hue = [340, 60] }',
    "shader": f"effect = {SHADER}",
}

RANDOM_RECIPES = 6


def frame_area(output: Path) -> Output:
    """The pictures' bytes, and the area of all frames before they are trimmed."""
    files = (json.loads(path.read_bytes()) for path in output.rglob("*.json"))
    sizes = [frame["sourceSize"] for data in files for frame in data["frames"].values()]
    area = sum(size["w"] * size["h"] for size in sizes)
    return Output(checks.files(output, "*.png").size, pixels=area)


def side(workload: Workload, label: str, target: str, steps: list[str]) -> Side:
    recipe = ", ".join(f"{{ {step} }}" for step in steps)
    project = Project(workload.fxbake, workload.sprites, f"{target}\nrecipe = [{recipe}]")
    return Side(f"fxbake, {label}", project.cold, frame_area)


def in_atlas(names: list[str], workload: Workload) -> Job:
    subject = side(workload, "this", "[atlas.a]", [STEPS[name] for name in names])
    reference = side(workload, "outline", "[atlas.a]", [OUTLINE])
    return Job(f"An atlas with {', '.join(names)}", subject, reference, "time")


def in_flipbook(names: list[str], workload: Workload) -> Job:
    target = "[flipbook.f]\nframes = 32"
    subject = side(workload, "this", target, [STEPS[name] for name in names])
    reference = side(workload, "dissolve and bloom", target, BURN)
    return Job(f"Flipbooks with {', '.join(names)}", subject, reference, "time per pixel")


def random_names(seed: int) -> list[str]:
    """Three steps in any order, of which one is a user's shader."""
    chance = random.Random(seed)
    return chance.sample([*chance.sample(sorted(STEPS.keys() - {"shader"}), 2), "shader"], 3)


def large_glow(workload: Workload) -> Job:
    def at(factor: int) -> Side:
        target = f"[atlas.a]\nresolutions = [{factor}]"
        return side(workload, f"{factor}x", target, [STEPS["glow"]])

    return Job("An atlas with glow, at 4 times the resolution", at(4), at(1), "time")


JOBS: dict[str, Callable[[Workload], Job]] = {
    **{f"atlas-{name}": partial(in_atlas, [name]) for name in STEPS},
    "atlas-outline-shadow": partial(in_atlas, ["outline", "shadow"]),
    "atlas-large-glow": large_glow,
    **{f"flipbook-{name}": partial(in_flipbook, [name]) for name in STEPS},
    **{
        f"flipbook-random-{seed}": partial(in_flipbook, random_names(seed))
        for seed in range(RANDOM_RECIPES)
    },
}
