"""Whether the single file's compiled packages can run on this box, and what to do if they cannot."""

import os
import sys

OLDEST_PYTHON = (3, 11)
MACHINES = ("x86_64", "aarch64")
_CS_GNU_LIBC_VERSION = 2  # Python 2.7 does not know it by name


class Box:
    """What compiled packages depend on. `python` is a bare version only for the usual build of CPython."""

    def __init__(self, python, system, machine, glibc):
        # type: (str, str, str, tuple[int, ...]) -> None
        self.python = python
        self.system = system
        self.machine = machine
        self.glibc = glibc  # empty for any other C library

    @classmethod
    def here(cls):
        # type: () -> Box
        system, _, _, _, machine = os.uname()
        return cls(_python_here(), system, machine if sys.maxsize > 2**32 else "32-bit " + machine, _glibc_here())

    def __str__(self):
        # type: () -> str
        libc = "with glibc " + dotted(self.glibc) if self.glibc else "without glibc"
        return "Python {} on {} {} {}".format(self.python, self.machine, self.system, libc)


def misfit(built_for, here):
    # type: (Box, Box) -> str | None
    """The line that says why a file built for one box does not run on another, or None if it does."""
    remedy = _remedy(built_for, here)
    return remedy and "this file is for {} or later, but this is {}; {}".format(built_for, here, remedy)


def dotted(version):
    # type: (tuple[int, ...]) -> str
    return ".".join(map(str, version))


def _remedy(built_for, here):
    # type: (Box, Box) -> str | None
    if here.system != built_for.system or here.machine not in MACHINES or here.glibc < built_for.glibc:
        return "make single-file cannot build for it, so use pipx install . in a clone, which may need Rust and C++"
    if (here.python, here.machine) == (built_for.python, built_for.machine):
        return None
    build = "make single-file PYTHON_VERSION={} MACHINE=" + here.machine
    if _can_build_for(here.python):
        return "build one in a clone: " + build.format(here.python)
    if here.machine == built_for.machine:
        return "run it with CPython {}, or build one for any from {} on: {}".format(
            built_for.python, dotted(OLDEST_PYTHON), build.format("3.N")
        )
    return "install CPython {}, and build one in a clone: {}".format(built_for.python, build.format(built_for.python))


def _can_build_for(python):
    # type: (str) -> bool
    numbers = python.split(".")
    return all(map(str.isdigit, numbers)) and tuple(map(int, numbers)) >= OLDEST_PYTHON


def _python_here():
    # type: () -> str
    version = dotted(sys.version_info[:2])
    if sys.version_info[0] > 2 and sys.implementation.name != "cpython":
        return "{} ({})".format(version, sys.implementation.name)
    return version + " (free-threaded)" if "t" in getattr(sys, "abiflags", "") else version


def _glibc_here():
    # type: () -> tuple[int, ...]
    try:
        name, version = (os.confstr(_CS_GNU_LIBC_VERSION) or "").split()
        return tuple(map(int, version.split(".")[:2])) if name == "glibc" else ()
    except (OSError, ValueError):  # musl has no such value
        return ()
