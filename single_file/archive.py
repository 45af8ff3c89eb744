"""Packing the installed packages with shiv, behind the launcher."""

import time
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from shiv.bootstrap.environment import Environment
from shiv.builder import create_archive
from shiv.constants import BUILD_AT_TIMESTAMP_FORMAT, SOURCE_DATE_EPOCH_DEFAULT

from logtui import __version__

_SOURCE = Path(__file__).parent
_BUILD_ID_DIGITS = 12
_INTERPRETER = """/bin/sh
exec "$(command -v python{python} || echo python3)" "$0" "$@"
"""
"""What follows `#!`. A box's python3 is often older than another that it has, but can at least say what is needed."""
_START = """\
from single_file.launcher.main import launch

def main():
    launch({python!r}, {machine!r}, {glibc!r}, {build!r})
"""


def write_archive(packages: Path, folder: Path, python: str, machine: str, glibc: tuple[int, int]) -> Path:
    """Write the single file into the folder, under a name that says what it is for, and return its path."""
    name = f"logtui-{__version__}-py{python}-linux-{machine}"
    path = folder / f"{name}.pyz"
    folder.mkdir(parents=True, exist_ok=True)

    # With a fixed time, the same packages give the same bytes.
    built_at = time.strftime(BUILD_AT_TIMESTAMP_FORMAT, time.gmtime(SOURCE_DATE_EPOCH_DEFAULT))
    environment = Environment(built_at, version("shiv"))
    # shiv's command always starts the file at shiv's own bootstrap, which unpacks before anything can be checked.
    create_archive([packages], path, _INTERPRETER.format(python=python), "_start:main", environment)

    build = f"{name}-{environment.build_id[:_BUILD_ID_DIGITS]}"
    with ZipFile(path, "a") as archive:
        archive.writestr(ZipInfo("_start.py"), _START.format(python=python, machine=machine, glibc=glibc, build=build))
        for module in [_SOURCE / "__init__.py", *sorted(_SOURCE.glob("launcher/*.py"))]:
            archive.writestr(ZipInfo(module.relative_to(_SOURCE.parent).as_posix()), module.read_bytes())
    return path
