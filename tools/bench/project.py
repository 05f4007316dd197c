"""The ways in which fxbake is run: cold, with nothing to do, watching, and from a shared cache."""

import json
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import IO, Any
from urllib.request import ProxyHandler, Request, build_opener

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

    @contextmanager
    def watching(self, folder: Path, *options: str) -> Iterator[tuple[int, IO[bytes], Path]]:
        """The id and the events of a running `watch`, and a sprite of middling size."""
        self.check_out(folder)
        with running(*self.command("watch", folder), *options) as (process, events):
            yield process, events, middling_sprite(folder)

    def watched(self, folder: Path) -> Run:
        """The time from saving a sprite to the end of the build that follows."""
        with self.watching(folder) as (process, events, sprite):
            adapter = next_bake(events)["adapter"]

            def wait() -> None:
                expect(next_bake(events)["baked"] == 1, "one save baked several inputs")

            return Run(time_saves(sprite, wait), peak_bytes(process), adapter=adapter)

    def previewed(self, folder: Path) -> Run:
        """The time that the workbench takes to bake one sprite of the target `a` and send it."""
        with self.watching(folder, "--serve", "0") as (process, events, sprite):
            url = next(event["url"] for event in map(json.loads, events) if "url" in event)
            next_bake(events)
            trial = json.dumps({"subject": {"target": "a", "input": sprite.stem}}).encode()
            request = Request(f"{url}api/preview", trial, {"content-type": "application/json"})
            waits = []
            for _ in range(SAVES):
                start = time.perf_counter()
                with build_opener(ProxyHandler({})).open(request) as answer:
                    expect(b"\x89PNG" in answer.read(), "the preview has no picture")
                waits.append(time.perf_counter() - start)
            return Run(median(waits), peak_bytes(process))


@contextmanager
def running(*command: str | Path) -> Iterator[tuple[int, IO[bytes]]]:
    """The id and the output of a program that runs until it is stopped."""
    with subprocess.Popen(
        command,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as program:
        watchdog = threading.Timer(WATCH_LIMIT_SECONDS, program.kill)
        watchdog.start()
        try:
            assert program.stdout
            yield program.pid, program.stdout
        finally:
            watchdog.cancel()
            program.kill()


def middling_sprite(folder: Path) -> Path:
    sprites = sorted((folder / "input").iterdir(), key=lambda path: (path.stat().st_size, path))
    return sprites[len(sprites) // 2]


def next_bake(events: IO[bytes]) -> dict[str, Any]:
    for line in events:
        event: dict[str, Any] = json.loads(line)
        if event["event"] == "finished" and (event["baked"] or event["failed"]):
            expect(not event["failed"], "an input failed under watch")
            return event
    raise JobError("watch ended before it had baked")


def time_saves(sprite: Path, wait: Callable[[], None]) -> float:
    """The median time from saving `sprite` until `wait` returns."""
    return median(time_save(sprite, wait) for _ in range(SAVES))


def time_save(sprite: Path, wait: Callable[[], None]) -> float:
    edited = Image.fromarray(variation(read_pixels(sprite), 1))
    # An artist's saves do not follow each other at once.
    time.sleep(0.5)
    edited.save(sprite)
    start = time.perf_counter()
    wait()
    return time.perf_counter() - start


def peak_bytes(process: int) -> int | None:
    """Only Linux tells this of a process that is still running."""
    status = Path(f"/proc/{process}/status")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 if status.exists() else None
