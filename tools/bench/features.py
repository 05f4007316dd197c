"""What each feature and each interface costs, and how the time grows with the work."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import checks, vite
from .measure import Job, Run, Side, timed
from .project import Project
from .workload import Workload

ATLAS = "[atlas.a]"
OUTLINE = 'recipe = [{ effect = "outline", width = 3 }]'
ALL_FORMATS = [
    "json",
    "phaser",
    "aseprite",
    "godot",
    "libgdx",
    "sparrow",
    "unity",
    "unreal",
    "bevy",
]

# Keys that are added to the outlined atlas.
FEATURES = {
    "astc": 'images = ["astc"]',
    "basis": 'images = ["basis"]',
    "bc7": 'images = ["bc7"]',
    "bc7-high": 'images = [{ format = "bc7", effort = "high" }]',
    "formats": f"formats = {json.dumps(ALL_FORMATS)}",
    "half": "resolutions = [0.5]",
    "index": "index = true",
    "indexed": 'images = [{ format = "png", colors = 256 }]',
    "mipmaps": "mipmaps = true",
    "normals": 'maps = ["normal"]',
    "power-of-two": "power_of_two = true",
    "premultiply": "premultiply = true",
    "rotate": "rotate = true",
    "runtime": 'runtime = [{ effect = "glow" }, { effect = "dissolve" }]',
    "variant": 'variants = { hurt = [{ effect = "fill" }] }',
    "webp": 'images = ["webp"]',
    "webp-low": 'images = [{ format = "webp", effort = "low" }]',
    "webp-lossy": 'images = [{ format = "webp", quality = 85 }]',
}


def cold(workload: Workload, label: str, source: Path, *lines: str) -> Side:
    project = Project(workload.fxbake, source, "\n".join(lines))
    return Side(f"fxbake, {label}", project.cold, partial(checks.files, pattern="[!.]*.*"))


def plain(workload: Workload) -> Side:
    return cold(workload, "the outlined atlas", workload.sprites, ATLAS, OUTLINE)


def feature(keys: str, workload: Workload) -> Job:
    side = cold(workload, "this", workload.sprites, ATLAS, OUTLINE, keys)
    return Job(f"The outlined atlas with `{keys}`", side, plain(workload), "time")


def growth(title: str, keys: str, workload: Workload) -> Job:
    """Sprites of up to 24 pixels, so that the time goes to the layout and the data files."""
    many, few = (
        cold(workload, f"{count:,}", workload.scraps(count), ATLAS, keys)
        for count in (20_000, 2000)
    )
    return Job(f"{title}, by the sprites", many, few, "time")


def large_normals(workload: Workload) -> Job:
    target = (ATLAS, "max_size = 8192\nextrude = 0\npadding = 0\nscale = 4")
    side = cold(workload, "this", workload.poster, *target, FEATURES["normals"])
    reference = cold(workload, "no normals", workload.poster, *target)
    return Job("Normals for one picture of 8192", side, reference, "time")


def library(workload: Workload) -> Job:
    """`cargo build --release --example build_script` makes the program."""
    program = workload.fxbake.parent / "examples/build_script"
    project = Project(workload.fxbake, workload.sprites, f"{ATLAS}\n{OUTLINE}")

    def run(folder: Path) -> Run:
        project.check_out(folder)
        return timed("sh", "-c", 'cd "$0" && OUT_DIR=output exec "$1"', folder, program)

    missing = () if program.exists() else (program.name,)
    side = Side("the library", run, plain(workload).check, missing)
    return Job("The outlined atlas from a build script", side, plain(workload), "time")


def through_vite(workload: Workload, label: str, manner: Callable[[Project, Path], Run]) -> Side:
    project = Project(workload.fxbake, workload.sprites, f"{ATLAS}\n{OUTLINE}\nindex = true")
    return Side(label, partial(manner, project), plain(workload).check, vite.missing())


def vite_build(workload: Workload) -> Job:
    side = through_vite(workload, "`vite build`", vite.build)
    return Job("The outlined atlas through Vite", side, plain(workload), "time")


def vite_save(workload: Workload) -> Job:
    side = through_vite(workload, "`vite`", vite.saved)
    return Job("One sprite saved under Vite, until pages are told", side, save(workload), "time")


def save(workload: Workload) -> Side:
    project = Project(workload.fxbake, workload.sprites, f"{ATLAS}\n{OUTLINE}")
    return Side("fxbake, a save", project.watched, plain(workload).check)


def workbench(workload: Workload) -> Job:
    project = Project(workload.fxbake, workload.sprites, f"{ATLAS}\n{OUTLINE}")
    side = Side("the workbench", project.previewed, plain(workload).check)
    return Job("One sprite's preview in the workbench", side, save(workload), "time")


JOBS: dict[str, Callable[[Workload], Job]] = {
    **{f"with-{name}": partial(feature, keys) for name, keys in FEATURES.items()},
    "growth-pages": partial(growth, "Pages of 128", "max_size = 128"),
    "growth-formats": partial(growth, "Every data format", FEATURES["formats"]),
    "growth-rotated": partial(growth, "One rotated page", "max_size = 4096\nrotate = true"),
    "large-normals": large_normals,
    "library": library,
    "vite": vite_build,
    "vite-save": vite_save,
    "workbench": workbench,
}
