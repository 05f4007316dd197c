"""The jobs: what fxbake is asked to make, and what it is compared with."""

import json
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from . import checks, features, recipes, rivals
from .measure import REPOSITORY, Job, Output, Run, Side, timed
from .project import Project
from .rivals import OUTLINE_WIDTH
from .workload import Workload

Manner = Callable[[Project, Path], Run]
SNOW = '[texture.snow]\nrecipe = [{ effect = "snow" }]'
CAPS = '[texture.snow]\nrecipe = [{ effect = "snow", form = "mesh" }]'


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
    project = Project(workload.fxbake, workload.prop, f"{SNOW}\nsize = 2048")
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


def watch_slow(workload: Workload) -> Job:
    side = encoded_atlas(workload, '"png", "bc7", "astc"', "*.png", Project.watched)
    plain = bake_atlas(workload, workload.sprites, Project.watched)
    title = "One sprite saved under `watch`, with BC7 and ASTC listed"
    return Job(title, side, replace(plain, label="fxbake, PNG alone"), "time")


def flipbooks(workload: Workload, job: str) -> Job:
    glow = ', { effect = "bloom" }' if job == "burn" else ""
    target = f'[flipbook.{job}]\nframes = 32\nrecipe = [{{ effect = "dissolve" }}{glow}]'
    project = Project(workload.fxbake, workload.sprites, target)
    peer = rivals.flipbooks(workload, job)
    title = f"32-frame dissolves of {count(workload.sprites)}{', with bloom' if glow else ''}"
    return Job(title, Side("fxbake", project.cold, peer.check), peer)


def encoded_atlas(
    workload: Workload, images: str, pattern: str, manner: Manner = Project.cold
) -> Side:
    target = f"[atlas.sprites]\nimages = [{images}]\n{outline_recipe(OUTLINE_WIDTH)}"
    project = Project(workload.fxbake, workload.sprites, target)
    return Side("fxbake", partial(manner, project), partial(checks.files, pattern=pattern))


def bc7(workload: Workload) -> Job:
    peer = rivals.ispc(bake_atlas(workload, workload.sprites))
    return Job("The atlas, as BC7", encoded_atlas(workload, '"bc7"', "*.dds"), peer)


def indexed(workload: Workload) -> Job:
    side = encoded_atlas(workload, '{ format = "png", colors = 256 }', "*.png")
    pack = bake_atlas(workload, workload.sprites)
    peer = rivals.packed_then(pack, "pngquant", ".indexed.png", "--nofs")
    return Job("The atlas, as an indexed PNG", side, peer)


def webp(workload: Workload) -> Job:
    pack = bake_atlas(workload, workload.sprites)
    peer = rivals.packed_then(pack, "cwebp", ".webp", "-lossless")
    return Job("The atlas, as lossless WebP", encoded_atlas(workload, '"webp"', "*.webp"), peer)


def new_runner(workload: Workload) -> Job:
    def side(label: str, is_disabled: str) -> Side:
        def run(folder: Path) -> Run:
            shutil.copytree(REPOSITORY / "input", folder / "input")
            shutil.copy(REPOSITORY / "pipeline.toml", folder)
            setting = f"MESA_SHADER_CACHE_DISABLE={is_disabled}"
            return timed("env", setting, workload.fxbake, "build", "--json", "--manifest", folder)

        return Side(f"fxbake, {label}", run, partial(checks.files, pattern="*.png"))

    sides = side("no shader cache", "true"), side("Mesa's cache warm", "false")
    return Job("The sample project on a new runner", *sides, "time")


def snow_colour(workload: Workload) -> Job:
    target = '[texture.snow]\nsize = 2048\nmaps = ["basecolor"]\n'
    target += 'recipe = [{ effect = "snow", occlusion = 0 }]'
    project = Project(workload.fxbake, workload.prop, target)
    peer = rivals.snow(workload)
    title = "Snow at 2048, base colour only, no occlusion"
    return Job(title, Side("fxbake", project.cold, peer.check), peer)


def snow(workload: Workload) -> Job:
    return Job("Snow at 2048, every default", bake_snow(workload), rivals.snow(workload))


def caps(workload: Workload) -> Job:
    side = Side("fxbake", Project(workload.fxbake, workload.house, CAPS).cold, checks.caps)
    return Job("Snow as geometry on a house", side, rivals.real_snow(workload))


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


def tenfold_job(title: str, few: int, side: Callable[[int], Side]) -> Job:
    sides = (replace(side(number), label=f"fxbake, {number:,}") for number in (10 * few, few))
    return Job(title, next(sides), next(sides), "time")


def fan(workload: Workload) -> Job:
    def side(triangles: int) -> Side:
        project = Project(workload.fxbake, workload.cone(triangles), f"{SNOW}\nsize = 1024")
        return Side("", project.cold, partial(checks.files, pattern="*.glb"))

    return tenfold_job("Snow on a cone that is one fan, by its triangles", 1300, side)


def targets(workload: Workload) -> Job:
    def side(number: int) -> Side:
        tables = '\ninput = "input"\n'.join(f"[atlas.a{index}]" for index in range(number))
        project = Project(workload.fxbake, min(workload.sprites.iterdir()), tables)
        return Side("", project.unchanged, partial(checks.files, pattern="*.png"))

    return tenfold_job("Nothing changed, by the number of targets", 100, side)


def texture_set(workload: Workload) -> Job:
    def side(copies: int) -> Side:
        target = f"{SNOW}\nshared = true\nsize = 2048"
        project = Project(workload.fxbake, workload.kits(copies), target)
        return Side("", project.cold, partial(checks.files, pattern="*.png"))

    return tenfold_job("Snow with `shared = true`, by copies of the kit", 1, side)


def million(workload: Workload) -> Job:
    def side(uv: str) -> Side:
        target = f'[texture.snow]\nsize = 4096\nuv = "{uv}"\nrecipe = [{{ effect = "snow" }}]'
        project = Project(workload.fxbake, workload.ring(1_000_000), target)
        return Side(f'fxbake, `uv = "{uv}"`', project.cold, partial(checks.snow, size=4096))

    return Job("Snow at 4096 on a million triangles", side("unwrap"), side("keep"), "time")


def million_caps(workload: Workload) -> Job:
    def side(triangles: int) -> Side:
        return Side("", Project(workload.fxbake, workload.ring(triangles), CAPS).cold, checks.caps)

    return tenfold_job("Snow as geometry, by the model's triangles", 100_000, side)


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
    "watch-slow": watch_slow,
    "bc7": bc7,
    "indexed": indexed,
    "webp": webp,
    "dissolve": partial(flipbooks, job="dissolve"),
    "burn": partial(flipbooks, job="burn"),
    "snow-colour": snow_colour,
    "snow": snow,
    "caps": caps,
    "turntable": partial(turntable, has_shadows=False),
    "turntable-shadows": partial(turntable, has_shadows=True),
    "tenfold": tenfold,
    "new-runner": new_runner,
    "fan": fan,
    "targets": targets,
    "texture-set": texture_set,
    "million": million,
    "million-caps": million_caps,
    "wide-sprites": wide_sprites,
    "wide-poster": wide_poster,
    "shared-sprites": shared_sprites,
    "shared-mesh": shared_mesh,
    **recipes.JOBS,
    **features.JOBS,
}
