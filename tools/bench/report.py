"""The Markdown table."""

import os
import platform
from collections.abc import Sequence
from statistics import median

from .measure import Job, Result

HEADER = """\
| Job | Tool | Seconds | Ratio | Output MB | Occupancy | Peak MiB |
| --- | --- | ---: | --- | ---: | ---: | ---: |"""


def seconds(result: Result) -> float:
    return median(run.seconds for run in result.runs)


def ratio(job: Job, subject: Result, reference: Result) -> str:
    if not (subject.output and reference.output):
        return ""
    times = seconds(subject) / seconds(reference)
    if job.ratio == "speed":
        return f"{1 / times:.2f}x as fast"
    if job.ratio == "time":
        return f"{times:.2f}x as long"
    return f"{times * reference.output.pixels / subject.output.pixels:.2f}x as long per pixel"


def row(title: str, result: Result, comparison: str) -> str:
    if result.output is None:
        reason = f"missing: {', '.join(result.missing)}" if result.missing else "**failed**"
        return f"| {title} | {result.label} | {reason} | | | | |"
    peak_bytes = max(run.peak_bytes or 0 for run in result.runs)
    added = result.output.triangles
    cells = [
        title,
        result.label + (f", adding {added:,} triangles" if added else ""),
        f"{seconds(result):.3f}",
        comparison,
        f"{result.output.size / 1e6:.2f}",
        f"{result.output.occupancy:.3f}" if result.output.occupancy else "",
        f"{peak_bytes / 2**20:.0f}" if peak_bytes else "",
    ]
    return f"| {' | '.join(cells)} |"


def rows(job: Job, subject: Result, reference: Result) -> str:
    return row(job.title, subject, ratio(job, subject, reference)) + "\n" + row("", reference, "")


def footer(results: Sequence[Result], runs: int) -> str:
    adapters = sorted({run.adapter for result in results for run in result.runs if run.adapter})
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (
        f"\n{platform.system()} on {platform.machine()}, {cores} cores, "
        f"adapter: {', '.join(adapters) or 'none'}.\n"
        f"Seconds are wall time, the median of {runs}; a graphics driver keeps its own shader "
        "cache between runs.\nOutput counts pictures. Occupancy is the area of distinct frames "
        "over the area of the pages.\nPeak memory is that of a tool's largest single process."
    )
