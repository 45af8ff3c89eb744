"""The one check that a report is not written over a log, or anything else that logtui reads."""

import os
import stat
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from logtui.config import config_file, theme_files
from logtui.discovery.location import JobLocation
from logtui.discovery.membership import contents_of, possible_files
from logtui.discovery.names import is_log_like
from logtui.discovery.pastes import REPORT_MARK
from logtui.discovery.recognition import RecognitionCache
from logtui.errors import LogtuiError
from logtui.patterns import lazy
from logtui.sources.encoding import decode
from logtui.sources.file_reader import SAMPLE_BYTES, Identity, identity, open_regular
from logtui.view.request import UserRequest

_OWN_OUTPUT = lazy(
    "|".join(
        [
            REPORT_MARK,
            r'\{\n  "schema": \d+,\n  "jobs": ',
            r".+  .+  \(.+\)\n[✖✔●▲?] ",  # --summary
            r"[\d,]+ jobs · .+ causes?\n",
            r"==> .+ <==\n[ \d]{7,} ",  # --print
            r"=== .+ · .+ ===\n",
            r"--- [✖✔●▲?] ",
            r"\Z",
        ]
    )
)


def check_destination(
    path: Path,
    request: UserRequest,
    locations: Sequence[JobLocation] | None = None,
    open_logs: Collection[Identity] = (),
) -> None:
    """Raise `LogtuiError` if the file is an input under any name. Without `locations`, the jobs are sought."""
    try:
        status = path.stat()
    except OSError:  # there is nothing to lose, and writing will say what is wrong
        return
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)):
        return
    target = _Target(path, identity(status))
    if any(map(target.is_same, [config_file(), *theme_files().values(), *request.shared_logs.rule_files])):
        raise LogtuiError(f"{path} holds rules or settings that are in use; write somewhere else")
    if target.identity in (*open_logs, request.finder.stdin) or _is_log(target, request, locations):
        raise LogtuiError(f"{path} is one of the logs, or another file of a job; write somewhere else")


class _Target:
    """The existing file that is about to be written over."""

    def __init__(self, path: Path, identity: Identity) -> None:
        self.real_path = Path(os.path.realpath(path))
        self.identity = identity
        self.is_replaceable = False
        """Whether it is empty or starts like logtui's own output, which people write again and again."""
        with suppress(OSError):
            if path.is_file():  # opening a FIFO would wake its writer
                with open_regular(path) as file:
                    self.is_replaceable = bool(_OWN_OUTPUT.match(decode(file.read(SAMPLE_BYTES))))
            else:
                self.is_replaceable = True

    def is_same(self, path: Path) -> bool:
        try:
            return identity(path.stat()) == self.identity
        except (OSError, ValueError):
            return False


def _is_log(target: _Target, request: UserRequest, locations: Sequence[JobLocation] | None) -> bool:
    finder = request.finder
    against = [request.against.file.path] if request.against else []
    if any(map(target.is_same, [*map(Path, finder.arguments), *request.shared_logs.shared, *against])):
        return True
    # Also a log that is not read: that is what `-o *.out` hits, and `cat a.log | logtui - -o a.log`.
    if is_log_like(target.real_path.name) and not target.is_replaceable:
        return True
    return any(_is_log_of(location, target) for location in (finder.locations() if locations is None else locations))


def _is_log_of(location: JobLocation, target: _Target) -> bool:
    if any(map(target.is_same, [location.shown_path, *location.shared, *(location.files or ())])):
        return True
    if location.files is not None:
        return False
    try:
        paths = possible_files(location.folder)
    except OSError:
        return False
    return any(
        not target.is_replaceable or is_log_like(path.name) or _is_read_from(path, location)
        for path in filter(target.is_same, paths)
    )


def _is_read_from(report: Path, location: JobLocation) -> bool:
    """Whether a saved report is all that the folder has of the job's logs."""
    with suppress(OSError):
        files = contents_of(location, RecognitionCache().recognise).files
        return any(file.is_pasted and file.path == report for file in files)
    return False
