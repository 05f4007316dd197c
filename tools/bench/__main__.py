"""Runs fxbake and its peers in turn, checks what each made and prints a Markdown table.

Run `python3 -m tools.bench` at the top of the repository, on Linux or macOS. It needs the packages
in tools/requirements.txt. The peers are OpenCV and ISPC, and `fastpack`, `blender`, `pngquant` and
`cwebp` on PATH; any that is missing is left out. The exit status is 1 if a tool failed or made a
wrong result.
"""

import argparse
import fnmatch
import shutil
import sys
import tempfile
from pathlib import Path

from . import report
from .jobs import JOBS
from .measure import compare
from .workload import Workload


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tools.bench", description=__doc__)
    add = parser.add_argument
    add("sprites", nargs="?", type=Path, default="input/icons", help="a folder of PNG sprites")
    add("--prop", type=Path, default="input/props/rock.glb", help="a .glb with UVs, to snow on")
    add("--house", type=Path, default="input/props/cabin.glb", help="a .glb, for snow as geometry")
    add("--character", type=Path, default="input/models/robot.glb", help="an animated .glb")
    add("--kit", type=Path, default="input/props", help="a folder of models, to snow on together")
    add("--clip", default="Walk", help="the character's animation (default: %(default)s)")
    add("--fxbake", default="target/release/fxbake", metavar="PATH", help="default: %(default)s")
    add("--only", default="*", metavar="JOB,...", help="globs: " + " ".join(JOBS))
    add("--runs", type=int, default=3, metavar="N", help="default: %(default)s")
    arguments = parser.parse_args()

    globs = arguments.only.split(",")
    arguments.only = [name for glob in globs for name in fnmatch.filter(JOBS, glob)]
    if unknown := [glob for glob in globs if not fnmatch.filter(JOBS, glob)]:
        parser.error(f"no job is called {unknown[0]!r}; the jobs are {', '.join(JOBS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if not (program := shutil.which(arguments.fxbake)):
        parser.error(f"cannot run {arguments.fxbake}; `cargo build --release` builds fxbake")
    arguments.fxbake = Path(program).absolute()
    if not any(arguments.sprites.rglob("*.[pP][nN][gG]")):
        parser.error(f"{arguments.sprites} is not a folder that holds PNG files")
    for model in (arguments.prop, arguments.house, arguments.character):
        if not model.is_file() or model.suffix.lower() != ".glb":
            parser.error(f"{model} is not a .glb file")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    results = []
    with tempfile.TemporaryDirectory(prefix="fxbake-bench-") as scratch:
        workload = Workload(
            fxbake=arguments.fxbake,
            scratch=Path(scratch),
            sprite_tree=arguments.sprites,
            prop=arguments.prop.absolute(),
            house=arguments.house.absolute(),
            character=arguments.character.absolute(),
            clip=arguments.clip,
            kit=arguments.kit,
        )
        print(report.HEADER, flush=True)
        for name in arguments.only:
            job = JOBS[name](workload)
            pair = compare(job, arguments.runs, Path(scratch))
            print(report.rows(job, *pair), flush=True)
            results += pair
    print(report.footer(results, arguments.runs))
    for result in results:
        if result.failure:
            print(f"{result.label} failed: {result.failure}", file=sys.stderr)
    return int(any(result.failure for result in results))


sys.exit(main())
