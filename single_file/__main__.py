"""The command that builds the single file, for this Python and machine or for another."""

import argparse
import platform
import re
import sys
import tempfile
from pathlib import Path
from subprocess import CalledProcessError

from single_file.archive import write_archive
from single_file.launcher.fit import MACHINES, OLDEST_PYTHON, dotted
from single_file.packages import glibc_floor, install_packages


def python_version(text: str) -> str:
    """Check that the text is a version such as 3.11, of a Python that logtui runs on."""
    if not re.fullmatch(r"3\.[1-9][0-9]*", text) or (3, int(text[2:])) < OLDEST_PYTHON:
        raise argparse.ArgumentTypeError(f"give {dotted(OLDEST_PYTHON)} or later, as two numbers, not {text!r}")
    return text


def machine_name(text: str) -> str:
    """Check that the text names a machine for which there are wheels, and give Linux's name for it."""
    machine = {"amd64": "x86_64", "arm64": "aarch64"}.get(text, text)
    if machine not in MACHINES:
        raise argparse.ArgumentTypeError(f"give {' or '.join(MACHINES)}, not {text!r}")
    return machine


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m single_file", description=__doc__)
    add = parser.add_argument
    add("--python", type=python_version, default=dotted(sys.version_info[:2]), help="the box's Python, such as 3.12")
    add("--machine", type=machine_name, default=platform.machine(), help="what uname -m prints on the box")
    add("--extras", default="", help="logtui's extras to include, such as s3")
    add("--folder", type=Path, default=Path("dist"), help="where to put the file")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        try:
            packages = install_packages(Path(scratch), options.python, options.machine, options.extras)
        except CalledProcessError:
            sys.exit(f"could not gather the wheels for Python {options.python} on {options.machine}; uv says why above")
        glibc = glibc_floor(packages)
        archive = write_archive(packages, options.folder, options.python, options.machine, glibc)
    print(f"{archive}: {archive.stat().st_size / 1e6:.1f} MB, for Linux with glibc {dotted(glibc)} or later")


if __name__ == "__main__":
    main()
