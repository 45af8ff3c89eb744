"""The decisions that go into building the single file."""

from argparse import ArgumentTypeError

import pytest

from single_file.__main__ import machine_name, python_version
from single_file.packages import glibc_floor
from tests.compose import write


@pytest.mark.parametrize(
    ("platforms_by_wheel", "floor"),
    [
        ([["any"], ["manylinux2014_x86_64"]], (2, 17)),
        ([["manylinux_2_5_x86_64"], ["manylinux_2_28_x86_64", "manylinux_2_24_x86_64"]], (2, 24)),
        ([["manylinux_2_28_aarch64.manylinux2014_aarch64"]], (2, 17)),
    ],
)
def test_the_glibc_floor_is_the_oldest_that_every_wheel_allows(tmp_path, platforms_by_wheel, floor):
    for number, platforms in enumerate(platforms_by_wheel):
        tags = "".join(f"Tag: cp311-cp311-{platform}\n" for platform in platforms)
        write(tmp_path, {f"wheel{number}-1.dist-info/WHEEL": tags})
    assert glibc_floor(tmp_path) == floor


@pytest.mark.parametrize("text", ["3.9", "3.11.7", "311", "python3.11", "3.011"])
def test_a_python_that_is_too_old_or_misspelt_is_refused(text):
    with pytest.raises(ArgumentTypeError, match=r"3\.11 or later"):
        python_version(text)


def test_a_machine_may_have_its_debian_name_and_must_have_wheels():
    assert (machine_name("arm64"), machine_name("x86_64")) == ("aarch64", "x86_64")
    with pytest.raises(ArgumentTypeError, match="x86_64 or aarch64"):
        machine_name("s390x")
