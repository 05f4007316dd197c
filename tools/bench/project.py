"""The ways in which fxbake is run: cold, with nothing to do, watching, and from a shared cache."""

import json
import shutil
import subprocess
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import IO, Any

from PIL import Image

from .measure import ENVIRONMENT, JobError, Run, expect, timed
from .workload import read_pixels, variation

SAVES = 5
WATCH_LIMIT_SECONDS = 600


@dataclass(frozen=True)
class Project:
    """A manifest of one target, which is given all but its `input`."""

    fxbake: Path
    source: Path
    target: str

    def check_out(self, folder: Path) -> None:
        if self.source.is_dir():
            shutil.copytree(self.source, folder / "input")
        else:
            (folder / "input").mkdir(parents=True)
            shutil.copyfile(self.source, folder / "input" / self.source.name)
        (folder / "pipeline.toml").write_text(f'{self.target}\ninput = "input"\n', "utf-8")

    def command(self, verb: str, folder: Path) -> list[str | Path]:
        return [self.fxbake, verb, "--json", "--manifest", folder / "pipeline.toml"]

    def build(self, folder: Path, *options: str | Path, bakes: bool) -> Run:
        run = timed(*self.command("build", folder), *options)
        finished = json.loads(run.printed.splitlines()[-1])
        expect(bool(finished["baked"]) == bakes, f"it baked {finished['baked']} inputs")
        return replace(run, adapter=finished["adapter"])

    def cold(self, folder: Path) -> Run:
        self.check_out(folder)
        return self.build(folder, bakes=True)

    def unchanged(self, folder: Path) -> Run:
        adapter = self.cold(folder).adapter
        return replace(self.build(folder, bakes=False), adapter=adapter)

    def from_shared_cache(self, folder: Path) -> Run:
        self.check_out(folder / "colleague")
        self.build(folder / "colleague", "--cache", folder / "cache", bakes=True)
        self.check_out(folder)
        return self.build(folder, "--cache", folder / "cache", bakes=False)

    def watched(self, folder: Path) -> Run:
        """The time from saving a sprite of middling size to the end of the build that follows."""
        self.check_out(folder)
        sprites = sorted((folder / "input").iterdir(), key=lambda path: (path.stat().st_size, path))
        with subprocess.Popen(
            self.command("watch", folder),
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as watch:
            watchdog = threading.Timer(WATCH_LIMIT_SECONDS, watch.kill)
            watchdog.start()
            try:
                assert watch.stdout
                adapter = next_bake(watch.stdout)["adapter"]
                sprite = sprites[len(sprites) // 2]
                waits = [time_save(sprite, watch.stdout) for _ in range(SAVES)]
                return Run(median(waits), peak_bytes(watch.pid), adapter=adapter)
            finally:
                watchdog.cancel()
                watch.kill()


def next_bake(events: IO[bytes]) -> dict[str, Any]:
    for line in events:
        event: dict[str, Any] = json.loads(line)
        if event["event"] == "finished" and (event["baked"] or event["failed"]):
            expect(not event["failed"], "an input failed under watch")
            return event
    raise JobError("watch ended before it had baked")


def time_save(sprite: Path, events: IO[bytes]) -> float:
    edited = Image.fromarray(variation(read_pixels(sprite), 1))
    # An artist's saves do not follow each other at once.
    time.sleep(0.5)
    edited.save(sprite)
    start = time.perf_counter()
    expect(next_bake(events)["baked"] == 1, "one save baked several inputs")
    return time.perf_counter() - start


def peak_bytes(process: int) -> int | None:
    """Only Linux tells this of a process that is still running."""
    status = Path(f"/proc/{process}/status")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 if status.exists() else None
