"""The recorded runs that are kept in archives, and a short form of a verdict to compare with."""

import tarfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.compose import RECORDED

_UNPACKED = TemporaryDirectory()


@cache
def recorded(system):
    """The folder that holds a system's recorded runs."""
    folder = Path(_UNPACKED.name) / system
    with tarfile.open(RECORDED / f"{system}.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def tries(job):
    """Each attempt's number and the first letter of its outcome, as in "1f 2s"."""
    return " ".join(f"{attempt['number']}{attempt['outcome'][0]}" for attempt in job["attempts"])


def gist(job):
    """A job's outcome and its cause's id, or else None."""
    return job["outcome"], job["cause"] and job["cause"]["id"]
