"""The licence notices of all that is linked into the program."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice|patents", re.IGNORECASE)
CODE = {".rs", ".c", ".h", ".cpp", ".py", ".toml", ".sh"}
MINGW = (
    "It is linked with the runtimes of MinGW-w64 (https://www.mingw-w64.org/) and of GCC, the "
    "latter under the GCC Runtime Library Exception."
)
LINUX = "It is linked with GCC's C++ runtime, under the GCC Runtime Library Exception."
# Its crate downloads the compiler as it builds, and carries only the wrapper's licence.
DXC = "Microsoft's DirectX Shader Compiler"


def linked_packages(metadata: dict[str, Any]) -> list[dict[str, Any]]:
    nodes = {node["id"]: node for node in metadata["resolve"]["nodes"]}
    found: set[str] = set()
    waiting = [metadata["resolve"]["root"]]
    while waiting:
        for dependency in nodes[waiting.pop()]["deps"]:
            is_linked = any(kind["kind"] is None for kind in dependency["dep_kinds"])
            if is_linked and dependency["pkg"] not in found:
                found.add(dependency["pkg"])
                waiting.append(dependency["pkg"])
    return [package for package in metadata["packages"] if package["id"] in found]


def third_party(metadata: dict[str, Any], target: str) -> str:
    """Each package with its licence, then each distinct text once, with those that carry it."""
    lines = ["Rust's standard library: MIT OR Apache-2.0", "three.js: MIT"]
    holders: dict[str, list[str]] = defaultdict(list)
    holders[Path("src/preview/vendor/three.LICENSE").read_text("utf-8").strip()].append("three.js")
    for package in linked_packages(metadata):
        if package["name"] == "mach-dxcompiler-rs":
            lines.append(f"{DXC}: NCSA (https://github.com/microsoft/DirectXShaderCompiler)")
            holders[Path(__file__).with_name("DXC.LICENSE").read_text("utf-8").strip()].append(DXC)
        name = f"{package['name']} {package['version']}"
        origin = ", ".join(filter(None, [*package["authors"], package["repository"]]))
        lines.append(f"{name}: {package['license'] or 'see below'} ({origin})")
        # A crate that wraps a C library has that library's notices further down.
        for path in sorted(Path(package["manifest_path"]).parent.rglob("*")):
            if NOTICE.match(path.name) and path.suffix not in CODE and path.is_file():
                holders[path.read_text("utf-8", "replace").strip()].append(name)
    texts = [f"{', '.join(dict.fromkeys(names))}\n\n{text}" for text, names in holders.items()]
    head = ["fxbake contains this software of others.", "\n".join(lines)]
    if target.endswith("windows-gnu"):
        head.append(MINGW)
    if target.endswith("linux-gnu"):
        head.append(LINUX)
    return f"\n\n{'=' * 80}\n".join(["\n\n".join(head), *texts]) + "\n"
