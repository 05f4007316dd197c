"""Times whole processes, and takes the two sides of a job through their runs in turn."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

REPOSITORY = Path(__file__).parents[2]
# A team's shared cache would turn every cold build into a warm one.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "FXBAKE_CACHE"}


class JobError(Exception):
    """A tool failed, or what it made is not the job's result."""


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise JobError(complaint)


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int | None
    printed: str = ""
    adapter: str | None = None


@dataclass(frozen=True)
class Output:
    """What a check found. `pixels` is the area of the frames, where a job compares by it."""

    size: int
    occupancy: float | None = None
    pixels: int = 0
    triangles: int = 0


@dataclass(frozen=True)
class Side:
    """One way to do a job. `run` is given an empty folder and leaves its result in `output/`."""

    label: str
    run: Callable[[Path], Run]
    check: Callable[[Path], Output]
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Job:
    title: str
    subject: Side
    reference: Side
    ratio: Literal["speed", "time", "time per pixel"] = "speed"


@dataclass
class Result:
    label: str
    missing: tuple[str, ...]
    runs: list[Run] = field(default_factory=list)
    output: Output | None = None
    failure: str | None = None


def timed(*command: str | Path, search_path: str | None = None) -> Run:
    stopwatch = Path(__file__).with_name("stopwatch.py")
    process = subprocess.run(
        [sys.executable, "-I", "-S", stopwatch, *command],
        cwd=REPOSITORY,
        env=ENVIRONMENT | ({"PATH": search_path} if search_path else {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    said = process.stdout[-1000:] + process.stderr[-2000:]
    complaint = f"{command[0]} exited with {process.returncode}:\n{said}"
    expect(process.returncode == 0, complaint)
    printed, figures = process.stdout.rstrip().rsplit("\n", 1)
    seconds, peak_bytes = figures.split()
    return Run(float(seconds), int(peak_bytes), printed)


def compare(job: Job, runs: int, scratch: Path) -> list[Result]:
    """Alternates the sides, so that a drift in the machine's speed falls on both."""
    sides = (job.subject, job.reference)
    results = [Result(side.label, side.missing) for side in sides]
    for _ in range(runs):
        for side, result in zip(sides, results, strict=True):
            if side.missing or result.failure:
                continue
            folder = Path(tempfile.mkdtemp(dir=scratch))
            try:
                result.runs.append(side.run(folder))
                result.output = side.check(folder / "output")
            except (JobError, OSError) as error:
                result.output, result.failure = None, f"{job.title}: {error}"
            shutil.rmtree(folder)
    return results
