"""The file that headless output goes to: checking it, opening it and writing lines to it.

Throughout, an `output` of None stands for standard output.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from logtui import formatting
from logtui.cli.messages import print_message
from logtui.discovery.location import JobLocation
from logtui.errors import LogtuiError, reason
from logtui.text.control_characters import visible
from logtui.view.request import UserRequest

if TYPE_CHECKING:
    from logtui.reports.github_markdown import MarkdownWriter
    from logtui.reports.report import Report

_LINES_PER_WRITE = 2000


def check_output(output: Path | None, request: UserRequest, locations: list[JobLocation] | None = None) -> None:
    """Raise `LogtuiError` if the output is a file that logtui reads."""
    if output:
        from logtui.reports.destination import check_destination

        check_destination(output, request, locations)


@contextmanager
def open_output(output: Path | None, *, in_place: bool) -> Iterator[BinaryIO]:
    """Open the output for writing. Unless it is written `in_place`, a file is replaced only when all is written."""
    try:
        if output is None or _is_standard_output(output):
            yield sys.stdout.buffer
        else:
            from logtui.saving import replacing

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
        file.write(text.encode())
    file.flush()


def writer_for(request: UserRequest) -> "MarkdownWriter":
    from logtui.reports.github_markdown import MarkdownWriter

    return MarkdownWriter.for_settings(request.settings, is_redacted=request.redact)


def report_lines(report: "Report") -> Iterator[str]:
    """Yield a report's lines. With no preview to show possible secrets, warn of them if someone is at the terminal."""
    yield from report.body.removesuffix("\n").split("\n")
    if report.random_words and sys.stderr.isatty():
        print_message(f"left in the report, and perhaps secret: {formatting.listing(report.random_words)}")


def id_lines(job_ids: Iterable[str]) -> Iterable[str]:
    """The lines of `--ids`: each id once, so that no job is resubmitted twice."""
    return dict.fromkeys(job_ids)


def _is_standard_output(path: Path) -> bool:
    """Whether the path is /dev/stdout or the like. Replacing its target would cut off the shell's later writes."""
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False
