"""What the single file says on a box that it does not fit."""

import ast
import os
import platform
import sys

import pytest

from single_file.launcher.fit import Box, misfit
from tests.compose import ROOT

BUILT_FOR = Box("3.11", "Linux", "x86_64", (2, 24))


def box(**changes):
    return Box(**{**vars(BUILT_FOR), **changes})


@pytest.mark.parametrize("glibc", [(2, 24), (2, 100), (3, 0)])
def test_it_fits_its_own_glibc_and_any_later(glibc):
    assert misfit(BUILT_FOR, box(glibc=glibc)) is None


@pytest.mark.parametrize(
    ("here", "what_it_is", "remedy"),
    [
        (box(python="3.12"), "Python 3.12", "make single-file PYTHON_VERSION=3.12 MACHINE=x86_64"),
        (box(machine="aarch64"), "on aarch64", "make single-file PYTHON_VERSION=3.11 MACHINE=aarch64"),
        (box(python="3.9"), "Python 3.9", "run it with CPython 3.11"),
        (box(python="3.11 (pypy)"), "(pypy)", "run it with CPython 3.11"),
        (box(python="3.6", machine="aarch64"), "Python 3.6 on aarch64", "PYTHON_VERSION=3.11 MACHINE=aarch64"),
        (box(glibc=(2, 9)), "with glibc 2.9", "cannot build for it"),
        (box(glibc=()), "without glibc", "cannot build for it"),
        (box(machine="ppc64le"), "ppc64le", "cannot build for it"),
        (box(system="Darwin"), "Darwin", "cannot build for it"),
    ],
)
def test_one_line_says_what_it_is_for_what_this_is_and_what_to_do(here, what_it_is, remedy):
    (line,) = misfit(BUILT_FOR, here).splitlines()
    wanted, _, rest = line.partition(", but this is ")
    found, _, advice = rest.partition("; ")
    assert wanted == "this file is for Python 3.11 on x86_64 Linux with glibc 2.24 or later"
    assert what_it_is in found and remedy in advice


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="this box has no glibc")
def test_this_box_is_described_as_the_platform_module_does():
    python, glibc = ".".join(platform.python_version_tuple()[:2]), platform.libc_ver()[1]
    assert str(Box.here()) == f"Python {python} on {platform.machine()} Linux with glibc {glibc}"


def test_a_c_library_that_gives_no_version_is_not_glibc(monkeypatch):
    def as_on_musl(_name):
        raise OSError(22, "Invalid argument")

    monkeypatch.setattr(os, "confstr", as_on_musl)
    assert Box.here().glibc == ()


@pytest.mark.parametrize(("name", "value", "word"), [("abiflags", "t", "free-threaded"), ("maxsize", 2**31, "32-bit")])
def test_another_build_of_the_same_version_does_not_fit(monkeypatch, name, value, word):
    usual = Box.here()
    monkeypatch.setattr(sys, name, value)
    assert word in misfit(usual, Box.here())


@pytest.mark.parametrize("module", ["__init__", "launcher/__init__", "launcher/main", "launcher/fit"])
def test_what_runs_before_the_check_has_no_syntax_that_an_old_python_lacks(module):
    source = (ROOT / "single_file" / f"{module}.py").read_text(encoding="ascii")
    nodes = list(ast.walk(ast.parse(source, feature_version=(3, 4))))
    assert not any(isinstance(node, ast.JoinedStr) for node in nodes)
    assert not any(getattr(node, "annotation", None) or getattr(node, "returns", None) for node in nodes)
