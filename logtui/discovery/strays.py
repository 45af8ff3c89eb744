"""Telling whether a log that lies near a job is that job's, or is a job of its own."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

from logtui.discovery import membership
from logtui.discovery.names import may_be_log
from logtui.discovery.records import join_records
from logtui.logs.found_log import FoundLog
from logtui.logs.rulebook import Rulebook
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Outcome
from logtui.sources.file_reader import whole_lines
from logtui.sources.listing import COPYING_SECONDS, file_version, modified_at
from logtui.support.errors import LogtuiError
from logtui.systems.base import System
from logtui.verdict.assessment import Assessment
from logtui.verdict.segments import Segment
from logtui.verdict.streams import one_job_per_file

_END_BYTES = 256 << 10
"""How much of the end of a log is read to see whether it ends in a failure."""
_PATHS_PER_STEP = 1000
_RESULTS = re.compile(r"(?i)result|output|outdir")


class Workflow:
    """The runs that a workflow manager has made from one folder, as its hidden logs there show them."""

    def __init__(self, system: System, folder: Path, logs: Sequence[FoundLog]) -> None:
        self.system = system
        self.version = [(log.path, file_version(log.path)) for log in logs]
        """A value that changes whenever one of the workflow's logs does."""
        self._folder = folder
        self._logs = logs
        self._clues = {clue for log in logs for clue in (log.path.name, *log.clues)}
        self._modified = max((modified_at(log.path) for log in logs), default=0.0)
        self._task_logs: set[Path] | None = set() if system.layout.task_folders else None

    def learn_task_logs(self) -> Iterator[None]:
        """Find the logs that the workflow's tasks wrote, yielding now and then. Tasks with folders need no search."""
        if self._task_logs is None:
            paths = (
                path for log in self._logs for path in self.system.layout.task_logs(whole_lines(log.path), self._folder)
            )
            known: set[Path] = set()
            while some := list(islice(paths, _PATHS_PER_STEP)):
                known.update(some)
                yield
            self._task_logs = known

    def claimed_among(self, files: Sequence[FoundLog]) -> set[Path]:
        """The paths of the files that belong to the workflow, and of the other stream of each."""
        return {file.path for job in one_job_per_file(files) if any(map(self._claims, job)) for file in job}

    def _claims(self, file: FoundLog) -> bool:
        """Whether a file is the log of one of the workflow's tasks, or the output of one of its runs."""
        if self.has_task_log(file.path):
            return True
        if not self.system.owns(file):
            return file.format in self.system.formats  # what a run leaves beside its log, such as a table of its tasks
        age = self._modified - modified_at(file.path)
        is_beside = file.path.parent == self._folder
        if not file.clues:
            return is_beside or age > -COPYING_SECONDS
        is_earlier_run = age > COPYING_SECONDS and (is_beside or "log" in file.path.parent.name.lower())
        return is_earlier_run or not self._clues.isdisjoint(file.clues)

    def has_among_results(self, path: Path) -> bool:
        """Whether a file lies in a folder that is named for results, and was there by the end of the latest run."""
        is_in_results = _RESULTS.match(path.relative_to(self._folder).parts[0]) and path.parent != self._folder
        return bool(is_in_results) and modified_at(path) < self._modified + COPYING_SECONDS

    def has_task_log(self, path: Path) -> bool:
        """Whether a file is the log of one of the workflow's tasks, which is known without opening it."""
        return path in (self._task_logs or ())


class FailureCheck:
    """A quick look at whether logs end in a failure, whose answer is reused until the logs change."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self._answers: dict[object, tuple[object, str | None]] = {}

    def has_failed(self, streams: Sequence[FoundLog]) -> bool:
        return self.failure_of(streams) is not None

    def failure_of(self, streams: Sequence[FoundLog]) -> str | None:
        """The line that explains the logs' failure, which is empty if none does. None if they do not end in one."""
        first, streams = streams[0], [stream for stream in streams if not stream.problem]
        if not streams or first.is_own_output or first.format.is_shared or not may_be_log(first.path.name):
            return None
        key, version = (streams[0].path, first.pasted_job), [file_version(stream.path) for stream in streams]
        known_for, answer = self._answers.get(key, (None, None))
        if known_for != version:
            answer = self._read_failure(streams)
            self._answers[key] = version, answer
        return answer

    def _read_failure(self, streams: Sequence[FoundLog]) -> str | None:
        with suppress(OSError, LogtuiError), ExitStack() as cleanup:
            segments = []
            for stream in streams:
                log = ScannedLog(stream, self._rulebook.rules_for(stream.format))
                cleanup.callback(log.index.reader.close)
                end = log.last_part(_END_BYTES) if log.index.size > _END_BYTES and not stream.is_pasted else log
                while end.advance():
                    pass
                segments.append(Segment.of(end))
            assessment = Assessment(segments)
            if assessment.outcome is not Outcome.FAILED or assessment.is_guess:
                return None
            return assessment.cause.text.strip() if assessment.cause else ""
        return ""  # an unreadable log becomes a job, whose notes say what is wrong


def jobs_among_strays(files: Sequence[FoundLog], failures: FailureCheck, *, is_marked: bool) -> list[list[FoundLog]]:
    """The jobs among files that lie in another job's folder, and that the other job has no claim to."""
    logs = [file for file in files if not (file.is_pasted or file.is_own_output or file.format.is_record)]
    if is_marked:  # any other file is the folder's own job's
        logs = [file for job in one_job_per_file(logs) if any(map(membership.is_job_anywhere, job)) for file in job]
    known, plain, _ = membership.split_into_jobs(logs)
    jobs = [*known, *filter(failures.has_failed, plain)]
    record_files = [file for file in files if file.format.is_record]
    joined = join_records(jobs, [], record_files) if jobs and record_files else jobs
    return [job for job in joined if not all(file.format.is_record for file in job)]
