"""Finds and starts the other tools. The scripts that they run are in `peers/`."""

import os
import shutil
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from . import checks
from .measure import Run, Side, timed
from .workload import Workload

OUTLINE_WIDTH = 3
MODULES = {"OpenCV": "cv2", "ISPC": "ispc_texcomp"}
FASTPACK_OPTIONS = (
    "--max-width=2048",
    "--max-height=2048",
    "--multipack",
    "--no-allow-rotation",
    "--alpha-bleed",
    "--border-padding=0",
    "--pack-mode=fast",
)


def missing(*tools: str) -> tuple[str, ...]:
    def is_found(tool: str) -> object:
        return find_spec(MODULES[tool]) if tool in MODULES else shutil.which(tool)

    return tuple(tool for tool in tools if not is_found(tool))


def opencv(job: str, sources: Path, output: Path) -> Run:
    return timed(sys.executable, "-m", "tools.bench.peers.sprites_opencv", job, sources, output)


def blender(script: str, *arguments: str | Path) -> Run:
    program = Path(shutil.which("blender") or "blender")
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python-expr"]
    # Every command starts at the top of the repository.
    start = f"import sys; sys.path.insert(0, '.'); import tools.bench.peers.{script}"
    # A distribution's Blender embeds the first Python on PATH, which has to be the system's.
    return timed(program, *options, start, "--", *arguments, search_path=os.defpath)


def outlines(workload: Workload) -> Side:
    return Side(
        "OpenCV, outlining them all",
        lambda folder: opencv("outline", workload.sprites, folder / "output"),
        partial(checks.outlined_files, sources=workload.sprites, width=OUTLINE_WIDTH),
        missing("OpenCV"),
    )


def atlas(workload: Workload) -> Side:
    def run(folder: Path) -> Run:
        outlined = opencv("outline", workload.sprites, folder / "outlined")
        packed = timed(
            "fastpack", "pack", *FASTPACK_OPTIONS, "-o", folder / "output", folder / "outlined"
        )
        peak_bytes = max(outlined.peak_bytes or 0, packed.peak_bytes or 0)
        return Run(outlined.seconds + packed.seconds, peak_bytes)

    check = partial(checks.outlined_atlas, sources=workload.sprites, width=OUTLINE_WIDTH)
    return Side("OpenCV, then FastPack", run, check, missing("OpenCV", "fastpack"))


def flipbooks(workload: Workload, job: str) -> Side:
    return Side(
        "OpenCV",
        lambda folder: opencv(job, workload.sprites, folder / "output"),
        partial(checks.burns if job == "burn" else checks.dissolves, sources=workload.sprites),
        missing("OpenCV"),
    )


def ispc(pack: Side) -> Side:
    def run(folder: Path) -> Run:
        pack.run(folder)
        return timed(sys.executable, "-m", "tools.bench.peers.bc7_ispc", folder / "output")

    check = partial(checks.files, pattern="*.dds")
    return Side("ISPC `alpha_basic` on the pages alone", run, check, missing("ISPC"))


def packed_then(pack: Side, tool: str, ending: str, *options: str) -> Side:
    """fxbake's plain pages through another encoder, one after another."""

    def run(folder: Path) -> Run:
        runs = [pack.run(folder)]
        for page in sorted((folder / "output").rglob("*.png")):
            runs.append(timed(tool, *options, page, "-o", page.with_suffix(ending)))
        return Run(sum(run.seconds for run in runs), runs[0].peak_bytes)

    check = partial(checks.files, pattern=f"*{ending}")
    return Side(f"fxbake's PNG, then {tool}", run, check, missing(tool))


def snow(workload: Workload) -> Side:
    return Side(
        "Blender Cycles, base colour only",
        lambda folder: blender("snow_blender", workload.prop, folder / "output/basecolor.png"),
        partial(checks.snow, size=2048),
        missing("blender"),
    )


def real_snow(workload: Workload) -> Side:
    return Side(
        "Blender's Real Snow",
        lambda folder: blender("real_snow_blender", workload.house, folder / "output/snowy.glb"),
        checks.caps,
        missing("blender"),
    )


def turntable(workload: Workload, has_shadows: bool) -> Side:
    def run(folder: Path) -> Run:
        sheet = folder / "output/turntable.png"
        light = "shadows" if has_shadows else "plain"
        return blender("turntable_blender", workload.character, workload.clip, light, sheet)

    return Side("Blender Workbench", run, checks.turntable_sheet, missing("blender"))
