"""A scratch environment for each peer, kept between runs."""

import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib.metadata import version
from pathlib import Path

from grader.errors import InputError

DEFAULT_CACHE = Path(tempfile.gettempdir()) / "grader-benchmark-peers"
STUDENT_LIBRARIES = ("numpy", "matplotlib", "pandas")


def install(requirements: tuple[str, ...], cache: Path) -> Path:
    """The `bin` folder of an environment with this peer and the students' libraries."""
    # The versions that our own run imports, installed once for all peers.
    pins = [f"{name}=={version(name)}" for name in STUDENT_LIBRARIES]
    libraries = cache / "libraries"
    _prepare(libraries, pins)
    environment = cache / requirements[0].partition("==")[0]
    _prepare(environment, [*requirements, *pins], also_sees=libraries)
    return environment / "bin"


def _prepare(environment: Path, requirements: list[str], also_sees: Path | None = None) -> None:
    receipt, wanted = environment / "installed.txt", "\n".join([sys.version, *requirements])
    if receipt.exists() and receipt.read_text() == wanted:
        return
    print(f"Installing {requirements[0]} in {environment}", file=sys.stderr)
    venv.create(environment, clear=True, symlinks=True)
    if also_sees:
        (_packages(environment) / "libraries.pth").write_text(f"{_packages(also_sees)}\n")
    pip = [sys.executable, "-m", "pip", "--python", str(environment / "bin" / "python")]
    done = subprocess.run([*pip, "install", "-q", *requirements], capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"pip could not install {requirements[0]}:\n{done.stderr[-2000:]}")
    receipt.write_text(wanted)


def _packages(environment: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
