"""What a worker may read: Python and its libraries, less any secrets that lie among them."""

import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.assignment.folder import INSTALL_ROOT

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/localtime"),
    *("/dev/urandom", "/proc/cpuinfo", "/sys/devices/system/cpu"),
)
_STAFF_PACKAGES = ("assignments", "reference")


def readable_paths(secrets: list[Path]) -> tuple[list[Path], list[Path]]:
    """Files and folders to read in whole, and folders whose names alone may be listed.

    A library that lies inside a secret folder, as a virtual environment may, stays readable.
    """
    roots = _libraries()
    # Any other installation of the grader on this machine holds the same answers.
    homes = {INSTALL_ROOT, *roots, *(found for root in roots for found in _package_homes(root))}
    copies = [home / name for home in homes for name in _STAFF_PACKAGES]
    hidden = {path.resolve() for path in (*secrets, *copies) if path.exists()}
    whole = {path for root in roots for path in _without(root, hidden)}
    searched = {Path(entry).resolve() for entry in sys.path}
    return sorted(whole), sorted(root for root in roots & searched if root not in whole)


def _libraries() -> set[Path]:
    places = [*_SYSTEM, *site.getsitepackages(), f"{sys.base_prefix}/lib"]
    places += map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib"))
    if site.ENABLE_USER_SITE:
        places.append(site.getusersitepackages())
    for name, module in list(sys.modules.items()):  # the grader, and whatever PYTHONPATH brought
        if "." not in name and vars(module).get("__file__"):
            places += vars(module).get("__path__", ())
    return {path for place in places if (path := Path(place).resolve()).exists()}


def _package_homes(root: Path) -> list[Path]:
    with suppress(OSError):
        return list(root.glob("python3*/*-packages"))
    return []


def _without(path: Path, hidden: set[Path]) -> Iterator[Path]:
    if path in hidden:
        return
    if not any(secret.is_relative_to(path) for secret in hidden):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():  # a rule would follow it; its target has its own, or none
            yield from _without(child, hidden)
