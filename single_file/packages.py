"""Gathering logtui and its dependencies, from wheels, for a box that may differ from this one."""

import re
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

_CHECKOUT = Path(__file__).parents[1]
_MANYLINUX = "manylinux_2_28"
"""The oldest of uv's platforms for which faust-cchardet has a wheel. The wheels that it admits may need less."""
_GLIBC_BY_LEGACY_TAG = {"manylinux1": (2, 5), "manylinux2010": (2, 12), "manylinux2014": (2, 17)}


def install_packages(scratch: Path, python: str, machine: str, extras: str) -> Path:
    """Install the packages into a new folder in `scratch`, and return it. Raises `CalledProcessError` if uv fails."""
    packages = scratch / "site-packages"
    _run_uv("build", "--wheel", "--out-dir", scratch, _CHECKOUT)
    (wheel,) = scratch.glob("*.whl")
    # pip would evaluate markers such as `python_version < '3.14'` for the Python that runs it, and not for the box's.
    _run_uv(
        *("pip", "install", "--only-binary", ":all:", "--link-mode", "copy", "--target", packages),
        *("--python-version", python, "--python-platform", f"{machine}-{_MANYLINUX}"),
        f"logtui[{extras}] @ {wheel.as_uri()}",
    )
    _remove_traces_of_this_machine(packages)
    return packages


def glibc_floor(packages: Path) -> tuple[int, int]:
    """The oldest glibc that every installed wheel allows, going by their tags."""
    wheels = (_glibc_versions(each.read_text("WHEEL") or "") for each in distributions(path=[str(packages)]))
    return max(min(versions) for versions in wheels if versions)


def _glibc_versions(wheel_metadata: str) -> list[tuple[int, int]]:
    tags = " ".join(re.findall(r"(?m)^Tag: (.*)", wheel_metadata))
    versions = [(int(major), int(minor)) for major, minor in re.findall(r"manylinux_(\d+)_(\d+)_", tags)]
    return versions + [version for tag, version in _GLIBC_BY_LEGACY_TAG.items() if f"{tag}_" in tags]


def _run_uv(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "uv", *arguments, "--quiet", "--python", sys.executable], check=True)


def _remove_traces_of_this_machine(packages: Path) -> None:
    """Remove the scripts and the installer's records, which hold local paths and would make each build differ."""
    shutil.rmtree(packages / "bin")
    for name in ("RECORD", "direct_url.json", "uv_cache.json"):
        for record in packages.glob(f"*.dist-info/{name}"):
            record.unlink()
