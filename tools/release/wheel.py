"""A wheel that holds only a program, which pip puts on the PATH."""

import base64
import hashlib
import stat
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from .linux import needed_glibc


def platform_tag(target: str, program: bytes) -> str:
    machine = target.split("-")[0]
    if "windows" in target:
        return {"x86_64": "win_amd64", "aarch64": "win_arm64"}[machine]
    if "darwin" in target:
        return {"x86_64": "macosx_10_12_x86_64", "aarch64": "macosx_11_0_arm64"}[machine]
    return f"manylinux_2_{needed_glibc(program)}_{machine}"


def write_wheel(
    folder: Path, package: dict[str, Any], target: str, binary: Path, notices: dict[str, bytes]
) -> Path:
    program = binary.read_bytes()
    stem, tag = f"fxbake-{package['version']}", f"py3-none-{platform_tag(target, program)}"
    info, script = f"{stem}.dist-info", f"{stem}.data/scripts/{binary.name}"
    metadata = [
        "Metadata-Version: 2.4",
        "Name: fxbake",
        f"Version: {package['version']}",
        f"Summary: {package['description']}",
        f"License-Expression: {package['license']}",
        *(f"License-File: {name}" for name in notices),
        "Description-Content-Type: text/markdown",
        "",
        Path("README.md").read_text(encoding="utf-8"),
    ]
    wheel = f"Wheel-Version: 1.0\nGenerator: fxbake\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = {
        script: program,
        f"{info}/METADATA": "\n".join(metadata).encode(),
        f"{info}/WHEEL": wheel.encode(),
        **{f"{info}/licenses/{name}": text for name, text in notices.items()},
    }
    record = ""
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{name},sha256={digest},{len(data)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    path = folder / f"{stem}-{tag}.whl"
    with ZipFile(path, "w") as archive:
        for name, data in files.items():
            entry = ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name == script else 0o644)) << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    return path
