"""The npm packages: `fxbake`, which every system shares, and one with the program for each.

`fxbake` lists the others as optional dependencies, of which npm installs the one that fits.
"""

import io
import json
import tarfile
from pathlib import Path
from typing import Any

SOURCE = Path("tools/npm")
MACHINES = {"x86_64": "x64", "aarch64": "arm64"}
SYSTEMS = {"linux": "linux", "windows": "win32", "darwin": "darwin"}
# Those that the release workflow builds.
RELEASED = ["linux-x64", "linux-arm64", "win32-x64", "darwin-x64", "darwin-arm64"]


def write_tarball(
    folder: Path, manifest: dict[str, Any], files: dict[str, bytes], program: str
) -> Path:
    path = folder / f"{manifest['name']}-{manifest['version']}.tgz"
    files = {"package.json": json.dumps(manifest, indent=2).encode() + b"\n", **files}
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size, entry.mode = len(data), 0o755 if name == program else 0o644
            archive.addfile(entry, io.BytesIO(data))
    return path


def write_packages(
    folder: Path, package: dict[str, Any], target: str, binary: Path, notices: dict[str, bytes]
) -> list[Path]:
    common = {key: package[key] for key in ("version", "description", "license")}
    system = next(name for part, name in SYSTEMS.items() if part in target)
    machine = MACHINES[target.split("-")[0]]
    own = {"name": f"fxbake-{system}-{machine}", **common, "os": [system], "cpu": [machine]}
    # Yarn would otherwise leave the program inside a zip file.
    own["preferUnplugged"] = True
    if system == "linux":
        own["libc"] = ["glibc"]
    program = "fxbake.exe" if system == "win32" else "fxbake"

    files = {path.name: path.read_bytes() for path in sorted(SOURCE.glob("*.*"))}
    manifest = json.loads(files.pop("package.json")) | common
    manifest["optionalDependencies"] = {f"fxbake-{name}": package["version"] for name in RELEASED}
    files |= {name: text for name, text in notices.items() if name.startswith("LICENSE")}
    files["README.md"] = Path("docs/vite.md").read_bytes()
    return [
        write_tarball(folder, own, {program: binary.read_bytes(), **notices}, program),
        write_tarball(folder, manifest, files, "bin.js"),
    ]
