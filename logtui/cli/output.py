"""The file that headless output goes to: checking it, opening it and writing lines to it.

Throughout, an `output` of None stands for standard output.
"""

import os
import select
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from logtui.cli.messages import print_message
from logtui.discovery.location import JobLocation
from logtui.model import Job
from logtui.reports.destination import is_replaceable, lists_only, refuse_input
from logtui.sources import open_files
from logtui.support.errors import LogtuiError, reason
from logtui.support.saving import replacing
from logtui.text.control_characters import visible
from logtui.view.request import UserRequest

_LINES_PER_WRITE = 2000
_PATIENCE_SECONDS = 0.5
"""How long logs stay open while the reader of the output takes nothing."""


def check_output(
    output: Path | None,
    request: UserRequest,
    locations: Sequence[JobLocation] | None = None,
    jobs: Sequence[Job] = (),
    job_ids: Iterable[str] | None = None,
    *,
    is_for_ids: bool = False,
) -> None:
    """Raise `LogtuiError` if the output is a file that logtui reads or, unless it is forced, one that it did not write.

    An earlier `--ids` list is recognised by the `job_ids`, and assumed while those are None. If `locations` is None,
    the jobs are searched for.
    """
    if output is None:
        return
    is_earlier_list = is_for_ids and os.path.isfile(output) and (job_ids is None or lists_only(output, job_ids))
    if locations is None:
        locations = list(request.finder.locations())
    refuse_input(output, request, locations, jobs, is_spare=is_earlier_list or is_replaceable(output))
    if not (request.force or is_earlier_list or _is_standard_output(output) or is_replaceable(output)):
        raise LogtuiError(f"{output} is there already, and is not known as logtui's; write somewhere else, or --force")


@contextmanager
def open_output(output: Path | None, *, in_place: bool) -> Iterator[BinaryIO]:
    """Open the output for writing. Unless it is written `in_place`, a file is replaced only when all is written."""
    try:
        if output is None or _is_standard_output(output):
            yield sys.stdout.buffer
        else:
            with output.open("wb") if in_place else replacing(output) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LogtuiError(f"cannot write to {output or 'standard output'}: {reason(error)}") from None


def write_lines(file: BinaryIO, lines: Iterable[str]) -> None:
    """Write the lines with their control characters made visible, and flush the file."""
    lines = iter(lines)
    while batch := list(islice(lines, _LINES_PER_WRITE)):
        text = "\n".join(map(visible, batch)) + "\n"
        _write(file, memoryview(text.encode()))
    file.flush()


def _write(file: BinaryIO, data: memoryview) -> None:
    """Write without holding any log open while a pager waits. `open_files` says what harm that would do."""
    while data and open_files.are_any_open() and not file.seekable():
        if select.select([], [file], [], _PATIENCE_SECONDS)[1]:
            file.write(data[: select.PIPE_BUF])  # this much is sure to fit
            file.flush()
            data = data[select.PIPE_BUF :]
        else:
            open_files.close_all()
    file.write(data)


def print_notes(request: UserRequest, notes: Iterable[str]) -> None:
    """Print notes to standard error, for a form that has no place for them. Bad paths have been reported already."""
    for note in notes:
        if note not in request.finder.problems:
            print_message(note)


def _is_standard_output(path: Path) -> bool:
    """Whether the path is /dev/stdout or the like. Replacing its target would cut off the shell's later writes."""
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False
