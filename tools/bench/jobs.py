"""The jobs: what fxbake is asked to make, and what it is compared with."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from . import checks, rivals
from .measure import Job, Output, Run, Side
from .project import Project
from .rivals import OUTLINE_WIDTH
from .workload import Workload

Manner = Callable[[Project, Path], Run]


def count(sprites: Path) -> str:
    return f"{len(list(sprites.iterdir())):,} sprites"


def outline_recipe(width: int) -> str:
    return f'recipe = [{{ effect = "outline", width = {width}, color = "black" }}]'


def bake_atlas(workload: Workload, sprites: Path, manner: Manner = Project.cold) -> Side:
    def check(output: Path) -> Output:
        # The project's own copies, since `watch` is timed by editing them.
        return checks.outlined_atlas(output, output.parent / "input", OUTLINE_WIDTH)

    project = Project(workload.fxbake, sprites, f"[atlas.sprites]\n{outline_recipe(OUTLINE_WIDTH)}")
    return Side("fxbake", partial(manner, project), check)


def bake_snow(workload: Workload, manner: Manner = Project.cold) -> Side:
    target = '[texture.snow]\nsize = 2048\nrecipe = [{ effect = "snow" }]'
    project = Project(workload.fxbake, workload.prop, target)
    return Side("fxbake", partial(manner, project), partial(checks.snow, size=2048))


def atlas(workload: Workload) -> Job:
    title = f"Outline ({OUTLINE_WIDTH} px) and pack {count(workload.sprites)}"
    return Job(title, bake_atlas(workload, workload.sprites), rivals.atlas(workload))


def unchanged(workload: Workload) -> Job:
    side = bake_atlas(workload, workload.sprites, Project.unchanged)
    return Job("The atlas, with nothing changed", side, rivals.atlas(workload))


def watch(workload: Workload) -> Job:
    side = bake_atlas(workload, workload.sprites, Project.watched)
    return Job("One sprite saved under `watch`", side, rivals.outlines(workload))


def dissolve(workload: Workload) -> Job:
    target = '[flipbook.dissolve]\nframes = 32\nrecipe = [{ effect = "dissolve" }]'
    project = Project(workload.fxbake, workload.sprites, target)
    peer = rivals.dissolves(workload)
    title = f"32-frame dissolves of {count(workload.sprites)}"
    return Job(title, Side("fxbake", project.cold, peer.check), peer)


def snow_colour(workload: Workload) -> Job:
    target = '[texture.snow]\nsize = 2048\nmaps = ["basecolor"]\n'
    target += 'recipe = [{ effect = "snow", occlusion = 0 }]'
    project = Project(workload.fxbake, workload.prop, target)
    peer = rivals.snow(workload)
    title = "Snow at 2048, base colour only, no occlusion"
    return Job(title, Side("fxbake", project.cold, peer.check), peer)


def snow(workload: Workload) -> Job:
    return Job("Snow at 2048, every default", bake_snow(workload), rivals.snow(workload))


def turntable(workload: Workload, has_shadows: bool) -> Job:
    target = "[atlas.turntable]\ncamera = { size = 256, directions = 8 }\nposes = 8\n"
    target += "" if has_shadows else "light = { shadows = false, occlusion = 0 }\n"
    target += f"clips = [{json.dumps(workload.clip, ensure_ascii=False)}]"
    project = Project(workload.fxbake, workload.character, target)
    side = Side("fxbake", project.cold, checks.turntable_atlas)
    light = "with shadows and occlusion" if has_shadows else "without shadows"
    title = f"8 directions x 8 poses at 256 px, {light}"
    return Job(title, side, rivals.turntable(workload, has_shadows))


def tenfold(workload: Workload) -> Job:
    many, few = (
        replace(bake_atlas(workload, sprites), label=f"fxbake, {count(sprites)}")
        for sprites in (workload.tenfold_sprites, workload.sprites)
    )
    return Job("The atlas, with ten times the sprites", many, few, "time")


def million(workload: Workload) -> Job:
    def side(uv: str) -> Side:
        target = f'[texture.snow]\nsize = 4096\nuv = "{uv}"\nrecipe = [{{ effect = "snow" }}]'
        project = Project(workload.fxbake, workload.million_triangles, target)
        return Side(f'fxbake, `uv = "{uv}"`', project.cold, partial(checks.snow, size=4096))

    return Job("Snow at 4096 on a million triangles", side("unwrap"), side("keep"), "time")


def widths(workload: Workload, sources: Path, title: str) -> Job:
    def side(width: int) -> Side:
        project = Project(workload.fxbake, sources, f"[texture.outline]\n{outline_recipe(width)}")
        check = partial(checks.outlined_files, sources=sources, width=width)
        return Side(f"fxbake, width {width}", project.cold, check)

    return Job(title, side(64), side(4), "time per pixel")


def wide_sprites(workload: Workload) -> Job:
    return widths(workload, workload.sprites, f"Wide outlines on {count(workload.sprites)}")


def wide_poster(workload: Workload) -> Job:
    return widths(workload, workload.poster, "A wide outline on one picture of 2048")


def checkouts(title: str, bake: Callable[[Manner], Side]) -> Job:
    warm = replace(bake(Project.from_shared_cache), label="fxbake, warm shared cache")
    return Job(title, warm, replace(bake(Project.cold), label="fxbake, cold"))


def shared_sprites(workload: Workload) -> Job:
    bake = partial(bake_atlas, workload, workload.sprites)
    return checkouts("The atlas, in a fresh checkout", bake)


def shared_mesh(workload: Workload) -> Job:
    return checkouts("Snow at 2048, in a fresh checkout", partial(bake_snow, workload))


JOBS: dict[str, Callable[[Workload], Job]] = {
    "atlas": atlas,
    "unchanged": unchanged,
    "watch": watch,
    "dissolve": dissolve,
    "snow-colour": snow_colour,
    "snow": snow,
    "turntable": partial(turntable, has_shadows=False),
    "turntable-shadows": partial(turntable, has_shadows=True),
    "tenfold": tenfold,
    "million": million,
    "wide-sprites": wide_sprites,
    "wide-poster": wide_poster,
    "shared-sprites": shared_sprites,
    "shared-mesh": shared_mesh,
}
