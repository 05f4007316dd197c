"""Builds fxbake, and writes an archive, a wheel and npm packages into dist/ for each system.

With no options it packs for this machine and, on Linux, for Windows too.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import linux
from .notices import third_party
from .npm import write_packages
from .wheel import write_wheel

WINDOWS = "x86_64-pc-windows-gnu"
DIST = Path("dist")


def output_of(*command: str, env: dict[str, str] | None = None) -> str:
    return subprocess.check_output(command, encoding="utf-8", env=os.environ | (env or {}))


def features_for(target: str) -> list[str]:
    return ["--features", "static-dxc"] if target.endswith("msvc") else []


def environment_for(target: str) -> dict[str, str]:
    """Makes the program need nothing that a bare system lacks."""
    if target.endswith("linux-gnu"):
        return linux.toolchain(target, Path("target/linux"))
    if target.endswith("msvc"):
        return {"CARGO_ENCODED_RUSTFLAGS": "-Ctarget-feature=+crt-static"}
    return {}


def excess_needs(target: str, program: bytes) -> list[str]:
    if "linux" in target:
        return linux.excess_needs(program)
    is_shared = target.endswith("msvc") and b"vcruntime140.dll" in program.lower()
    return ["Microsoft's C runtime"] if is_shared else []


def build(target: str, host: str) -> Path:
    native = ["cargo", "build", "--locked", "--target", target]
    cargo = native if target == host else ["tools/windows-cargo", "build"]
    options = ["--release", "--message-format=json-render-diagnostics", *features_for(target)]
    lines = output_of(*cargo, *options, env=environment_for(target)).splitlines()
    messages = (json.loads(line) for line in lines if line.startswith("{"))
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def pack(target: str, binary: Path) -> None:
    options = ["--locked", "--format-version=1", "--filter-platform", target, *features_for(target)]
    metadata = json.loads(output_of("cargo", "metadata", *options))
    package = next(item for item in metadata["packages"] if item["name"] == "fxbake")
    notices = {name: Path(name).read_bytes() for name in ("LICENSE-APACHE", "LICENSE-MIT")}
    notices["THIRD-PARTY"] = third_party(metadata, target).encode()

    name = f"fxbake-{package['version']}-{target}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        shutil.copytree("docs", folder / "docs")
        for path in (binary, "README.md", "CHANGELOG.md"):
            shutil.copy(path, folder)
        for notice, text in notices.items():
            (folder / notice).write_bytes(text)
        kind = "zip" if "windows" in target else "gztar"
        print(shutil.make_archive(str(DIST.absolute() / name), kind, scratch, name))
    print(write_wheel(DIST, package, target, binary, notices))
    print(*write_packages(DIST, package, target, binary, notices), sep="\n")


def main() -> None:
    host = output_of("rustc", "--print", "host-tuple").strip()
    parser = argparse.ArgumentParser(prog="tools/package", description=__doc__)
    parser.add_argument("--target", choices=[host, WINDOWS], help="pack for this system alone")
    parser.add_argument("--binary", type=Path, help="pack this program, and build none")
    arguments = parser.parse_args()
    is_for_both = sys.platform == "linux" and not (arguments.target or arguments.binary)
    DIST.mkdir(exist_ok=True)
    for target in [host, WINDOWS] if is_for_both else [arguments.target or host]:
        binary = arguments.binary or build(target, host)
        if needs := excess_needs(target, binary.read_bytes()):
            problem = f"{binary} needs {' and '.join(needs)}, so it is not fit for a release"
            if not arguments.binary:
                raise SystemExit(f"error: {problem}")
            print(f"warning: {problem}", file=sys.stderr)
        pack(target, binary)


main()
