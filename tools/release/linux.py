"""A Linux program that runs on old systems: built against glibc 2.28, with the C++ runtime inside.

The system's own compiler would tie the program to the glibc of the machine that builds it.
"""

import re
import shutil
import subprocess
from pathlib import Path

# glibc 2.28 is that of RHEL 8 and Debian 10. Their libgcc is GCC 8's.
OLDEST_GLIBC = 28
OLDEST_GCC = 8
PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


def newest_version(program: bytes, prefix: bytes) -> int:
    """The highest number that follows `prefix` in the symbol versions that a program asks for."""
    numbers = re.findall(rb"\0" + re.escape(prefix) + rb"(\d+)[.\0]", program)
    return max(map(int, numbers), default=0)


def needed_glibc(program: bytes) -> int:
    """The 28 of glibc 2.28."""
    return newest_version(program, b"GLIBC_2.")


def excess_needs(program: bytes) -> list[str]:
    """What the program needs that the oldest supported system lacks."""
    needs = []
    if (glibc := needed_glibc(program)) > OLDEST_GLIBC:
        needs.append(f"glibc 2.{glibc}")
    if (gcc := newest_version(program, b"GCC_")) > OLDEST_GCC:
        needs.append(f"the libgcc of GCC {gcc}")
    if b"\0libstdc++.so" in program:
        needs.append("the system's libstdc++")
    return needs


def toolchain(target: str, folder: Path) -> dict[str, str]:
    """Installs conda-forge's GCC and old glibc into `folder`, and gives cargo's environment."""
    machine = target.split("-")[0]
    prefix = folder.absolute() / "gcc"
    if not prefix.exists():
        if not shutil.which("micromamba"):
            raise SystemExit("Packing for Linux needs micromamba, to install a compiler.")
        platform = PLATFORMS[machine]
        packages = [f"gxx_impl_{platform}=14", f"sysroot_{platform}=2.{OLDEST_GLIBC}"]
        options = ["--quiet", "--yes", "--prefix", str(prefix), "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", *options, *packages], check=True)
    tools = prefix / "bin" / f"{machine}-conda-linux-gnu"

    # This GCC would have the program look for its libraries in the build machine's folder first.
    for specs in prefix.glob("lib/gcc/*/*/specs"):
        text = re.sub(r"-rpath [^\s}]+", "", specs.read_text())
        # The file may be a hard link into micromamba's cache.
        specs.unlink()
        specs.write_text(text)

    name = target.replace("-", "_")
    return {
        f"CC_{name}": f"{tools}-gcc",
        f"CXX_{name}": f"{tools}-g++",
        f"AR_{name}": f"{tools}-ar",
        f"CARGO_TARGET_{name.upper()}_LINKER": f"{tools}-gcc",
        "CARGO_TARGET_DIR": str(folder),
    }
