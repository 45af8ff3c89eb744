"""The one check that a report is not written over a log, or anything else that logtui reads."""

import os
import stat
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from logtui.config import config_file, theme_files
from logtui.discovery.location import JobLocation
from logtui.discovery.membership import contents_of, possible_files
from logtui.discovery.names import is_log_like
from logtui.discovery.pastes.reports import REPORT_MARK
from logtui.discovery.recognition import RecognitionCache
from logtui.errors import LogtuiError
from logtui.patterns import lazy
from logtui.sources.encoding import decode
from logtui.sources.file_reader import SAMPLE_BYTES, Identity, identity, open_regular
from logtui.view.request import UserRequest

_OWN_OUTPUT = lazy(
    "|".join(
        [
            REPORT_MARK,  # --markdown
            r'\{\n  "schema": \d+,\n  "(?:jobs|incidents)": ',  # --json
            r".+  .+  \(.+\)\n[✖✔●▲?] ",  # --summary
            r"(?:[\d,]+ of )?[\d,]+ jobs? · .*causes?\n",  # --summary of many jobs
            r"[\d,]+ incidents?(?: · .+)?\n",  # --summary of an incident file
            r"==> .+ <==\n[ \d]{7,} ",  # --print
            r"=== .+ · .+ ===\n",  # --print of many jobs
            r"--- [✖✔●▲?] ",  # --print --follow
            r"\Z",  # an empty file
        ]
    )
)
"""The start of each form of logtui's own output."""


def check_destination(
    path: Path,
    request: UserRequest,
    locations: Sequence[JobLocation] | None = None,
    open_logs: Collection[Identity] = (),
) -> None:
    """Raise `LogtuiError` if `path` is one of logtui's inputs, under any name.

    `locations` are the request's jobs, if the caller has found them already; otherwise they are searched for.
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
    target = _Target(path, identity(status))
    if any(map(target.is_same, [config_file(), *theme_files().values(), *request.shared_logs.rulebook.user_paths])):
        raise LogtuiError(f"{path} holds rules or settings that are in use; write somewhere else")
    if target.identity in (*open_logs, request.finder.stdin) or _is_log(target, request, locations):
        raise LogtuiError(f"{path} is one of the logs, or another file of a job; write somewhere else")


def _is_same_path(one: Path, other: Path) -> bool:
    """Whether two paths lead to the same file, or would if it were created."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


class _Target:
    """The existing file that is about to be written over."""

    def __init__(self, path: Path, identity: Identity) -> None:
        self.real_path = Path(os.path.realpath(path))
        self.identity = identity
        self.is_replaceable = _is_replaceable(path)

    def is_same(self, path: Path) -> bool:
        """Whether `path` leads to this file, perhaps through a link."""
        try:
            return identity(path.stat()) == self.identity
        except (OSError, ValueError):
            return False


def _is_replaceable(path: Path) -> bool:
    """Whether a file is a FIFO, is empty, or starts like logtui's own output, which people write again and again."""
    try:
        if not path.is_file():  # opening a FIFO would wake its writer
            return True
        with open_regular(path) as file:
            return bool(_OWN_OUTPUT.match(decode(file.read(SAMPLE_BYTES))))
    except OSError:
        return False


def _is_log(target: _Target, request: UserRequest, locations: Sequence[JobLocation] | None) -> bool:
    """Whether the target was given as an input, is named like a log, or belongs to one of the jobs."""
    finder = request.finder
    against = [request.against.file.path] if request.against else []
    if any(map(target.is_same, [*map(Path, finder.arguments), *request.shared_logs.shared, *against])):
        return True
    # A log that logtui does not open is protected too, against `-o *.out` and `cat a.log | logtui - -o a.log`.
    if is_log_like(target.real_path.name) and not target.is_replaceable:
        return True
    jobs = finder.locations() if locations is None else locations
    earlier_jobs = request.baseline.locations if request.baseline else ()
    return any(_belongs_to_job(target, location) for location in chain(jobs, earlier_jobs))


def _belongs_to_job(target: _Target, location: JobLocation) -> bool:
    """Whether the target is one of a job's files. Earlier output of logtui in the job's folder usually is not."""
    if any(map(target.is_same, [Path(location.shown_path), *location.shared, *(location.files or ())])):
        return True
    if location.files is not None:
        return False
    try:
        paths = possible_files(location.folder)
    except OSError:
        return False
    return any(
        not target.is_replaceable or is_log_like(path.name) or _is_read_as_log(path, location)
        for path in filter(target.is_same, paths)
    )


def _is_read_as_log(report: Path, location: JobLocation) -> bool:
    """Whether the job is read from this saved report, because the folder has nothing else of its logs."""
    with suppress(OSError):
        files = contents_of(location, RecognitionCache().recognise).files
        return any(file.is_pasted and file.path == report for file in files)
    return False
