"""The checks that keep output from replacing a file that logtui reads, or one that somebody else wrote or edited."""

import os
import re
import stat
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from logtui.discovery.location import JobLocation
from logtui.discovery.membership import possible_files
from logtui.discovery.names import is_log_like
from logtui.discovery.omissions import Reason
from logtui.discovery.pastes.signs import REPORT_MARK
from logtui.discovery.recognition import is_own_output
from logtui.model import Job
from logtui.settings import config_file, theme_files
from logtui.sources.file_reader import SAMPLE_BYTES, identity, open_regular
from logtui.support import limits
from logtui.support.errors import LogtuiError
from logtui.systems.registry import files_of
from logtui.text.control_characters import visible
from logtui.view.request import UserRequest

_NOT_LOGS = (Reason.OWN_OUTPUT, Reason.SAVED_REPORT, Reason.NOT_A_LOG)
_REPORT = re.compile(
    rb"(?s)(?P<text>.*\n)<sub>Written by logtui [^\n]*?(?:<!-- (?P<checksum>[0-9a-f]{8}) -->)?</sub>\n"
)


def refuse_input(
    path: Path, request: UserRequest, locations: Sequence[JobLocation], jobs: Sequence[Job], *, is_spare: bool
) -> None:
    """Raise `LogtuiError` if `path` is one of logtui's inputs, under any name.

    Only the `jobs` say which further files the logs point to, so call this again once they are read. `is_spare` means
    that the file is empty or is earlier output. Such a file may lie in a job's folder without counting as its log.
    """
    for role, in_use in {"the incident file": request.incidents, "the baseline": request.baseline}.items():
        if in_use and _is_same_path(path, in_use.path):
            raise LogtuiError(f"{path} is {role}; write somewhere else")
    try:
        status = path.stat()
    except OSError:  # there is nothing to lose, and writing will say what is wrong
        return
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)):
        return

    def is_target(other: Path) -> bool:
        with suppress(OSError, ValueError):
            return os.path.samestat(other.stat(), status)
        return False

    if any(map(is_target, [config_file(), *theme_files().values(), *request.shared_logs.rulebook.user_paths])):
        raise LogtuiError(f"{path} holds rules or settings that are in use; write somewhere else")
    logs = _logs(request, locations, jobs, is_spare=is_spare, is_empty=not status.st_size)
    if identity(status) == request.finder.stdin or any(map(is_target, logs)):
        raise LogtuiError(f"{path} is one of the logs, or another file of a job; write somewhere else")


def is_replaceable(path: Path) -> bool:
    """Whether nothing is lost by writing to a path: it has no regular file, an empty one, or unedited output."""
    if not os.path.isfile(path):  # opening a FIFO would wake its writer
        return True
    with suppress(OSError), open_regular(path) as file:
        head = file.read(SAMPLE_BYTES)
        if head.startswith(REPORT_MARK.encode()):  # the one form that people go on to edit
            return _is_unedited(head + file.read(limits.PASTE_BYTES))
        return not head or is_own_output(head)
    return False


def lists_only(path: Path, job_ids: Iterable[str]) -> bool:
    """Whether a regular file holds only lines that are among these ids, as an earlier `--ids` would have written."""
    ids = {f"{visible(job_id)}\n".encode() for job_id in job_ids}
    with suppress(OSError), open_regular(path) as file:
        return ids.issuperset(file.read(sum(map(len, ids)) + 1).splitlines(keepends=True))
    return False


def _is_unedited(report: bytes) -> bool:
    """Whether a report ends with its footer, and agrees with the checksum there if it has one."""
    found = _REPORT.fullmatch(report)
    return bool(found and (not found["checksum"] or found["checksum"].decode() == report_checksum(found["text"])))


def report_checksum(text: bytes) -> str:
    """The checksum in a report's footer, which shows later whether anyone has edited the text above it."""
    return f"{zlib.crc32(text):08x}"


def _is_same_path(one: Path, other: Path) -> bool:
    """Whether two paths lead to the same file, or would if it were created."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _logs(
    request: UserRequest, locations: Sequence[JobLocation], jobs: Sequence[Job], *, is_spare: bool, is_empty: bool
) -> Iterator[Path]:
    """Yield the files that must not be replaced. `is_spare` and `is_empty` describe the file that would be."""
    yield from map(Path, request.finder.arguments)
    yield from request.shared_logs.shared
    if other := request.against:
        locations, jobs = [*locations, other.location], [*jobs, other.reader.job]
    yield from (each.local_path for each in request.finder.omissions.entries if each.reason not in _NOT_LOGS)
    for job in jobs:
        used = {each.log for each in (job.main, *job.related, *(attempt.log for attempt in job.attempts)) if each}
        yield from (file.local_path for file in job.files if not is_spare or file.log in used)
        if is_empty or not is_spare:
            yield from set(files_of(job)).difference(file.local_path for file in job.files)
    for location in chain(locations, request.baseline.locations if request.baseline else ()):
        yield from (Path(location.shown_path), *location.shared, *(location.files or ()))
        if location.files is None and (is_empty or not is_spare):
            with suppress(OSError):
                yield from (path for path in possible_files(location.folder) if not is_spare or is_log_like(path.name))
