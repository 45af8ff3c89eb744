"""Finding the logs of an attempt within the working folder: those that its rule names, and its cluster job's output."""

import math
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.sources.listing import is_hidden, may_be_file, modified_at
from logtui.support import limits
from logtui.systems.snakemake.ledger import RuleAttempt, SnakemakeRun, job_id_in, log_paths
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.task_evidence import places_in

_LOG_FOLDER = re.compile(r"(?i)log|slurm|cluster")
"""The names of the subfolders in which a cluster job's output is sought, if the run's log does not say where it is."""
_NAMED_LOGS = re.compile(r"log: (?:(?<=  log: )([^\r\n]+)|(?<=\(log: )([^\r\n]+)\))")
"""The field of a rule's block, and the remark on a job's submission."""
_EXTERNAL_ID = re.compile(r"with \w+ jobid ('[^'\n]{1,200}|\S{1,200})")
_NUMBER = re.compile(r"\d+")
_LEAST_ID_DIGITS = 4
"""A shorter number in a file's name is as likely that of a sample."""
_WRITING_SECONDS = 30
"""How long after its time a line may reach its file."""
_ZONE_STEP_SECONDS = 900
_WIDEST_ZONE_SECONDS = 15 * 3600


class JobLogs:
    """The logs of one run's jobs."""

    def __init__(self, inputs: DiagnosisInput, log: ScannedLog, run: SnakemakeRun) -> None:
        self._log = log
        self._links = inputs.links
        self._pasted = inputs.pasted_paths()
        self._run = run

    def of(self, attempt: RuleAttempt) -> tuple[list[FoundLog], FoundLog | None]:
        """An attempt's files, and the one of them that is its cluster job's output, if any is."""
        # A retry writes over its rule's log, so that belongs to the last attempt to name it.
        paths = [path for path in attempt.logs if self._last_to_name.get(path, attempt) is attempt]
        files = [file for path in paths if (file := self.find(path)) and not self.is_overwritten(file, attempt)]
        job_id = attempt.job_id
        job_output = next((file for file in reversed(files) if job_id and _has_id(file.path.name, job_id)), None)
        if job_id and job_output is None:
            number = job_id.partition(".")[0]
            unnamed = [file for path in self._job_output.get(number, []) if (file := self._links.file(path))]
            files += unnamed
            job_output = unnamed[0] if unnamed else None
        return files, job_output

    def is_overwritten(self, file: FoundLog, attempt: RuleAttempt) -> bool:
        """Whether a failed attempt's log was written after the run's own, and so by a later run."""
        if not attempt.failure or (attempt.job_id and _has_id(file.path.name, attempt.job_id)):
            return False
        is_later = modified_at(file.path) > modified_at(self._log.file.path) + _WRITING_SECONDS
        return is_later and _has_its_own_time(self._log)

    def may_have_missed_output(self, attempt: RuleAttempt) -> bool:
        """Whether the search for an attempt's cluster job's output found none, and was stopped by its limit."""
        is_missing = bool(attempt.job_id) and self.of(attempt)[1] is None
        return is_missing and not self._pasted and len(self._searched) >= limits.JOB_OUTPUT_FILES

    def find(self, logged_path: str) -> FoundLog | None:
        """The file at a path that the run's log gives, if it is in the working folder."""
        places = places_in(self._links.folder, logged_path)
        if len(places) > 1:
            # A path of another machine's must agree in more than its last part.
            places = [place for place in places[:-1] if place in self._pasted or may_be_file(place)]
        return self._links.file(places[0]) if places else None

    @cached_property
    def _last_to_name(self) -> dict[str, RuleAttempt]:
        """The last attempt to have named each log, among the jobs that were restarted."""
        restarted = {each.task for each in self._run.attempts if each.is_retried}
        return {path: each for each in self._run.attempts if each.task in restarted for path in each.logs}

    @cached_property
    def _job_output(self) -> dict[str, list[Path]]:
        return _by_number(self._pasted or self._searched)

    @cached_property
    def _searched(self) -> list[Path]:
        return _job_output_in(self._links.folder)


def logs_named_in(run_log: Iterable[bytes], folder: Path) -> Iterator[Path]:
    """Where the logs may be that any rule of a run has, and the output of any job that it gave to a cluster."""
    job_output = cache(lambda: _by_number(sorted(_possible_job_output(folder))))  # a limit would lose matches
    for text in map(os.fsdecode, run_log):
        for listed, submitted in _NAMED_LOGS.findall(text):
            yield from _places_of_logs(folder, listed or submitted)
        for words in _EXTERNAL_ID.findall(text):
            yield from job_output().get(job_id_in(words.strip("'")).partition(".")[0], ())


def paths_of_logs(folder: Path, log_field: str, job_id: str) -> Iterator[Path]:
    """Where one job's logs may be: those in its field `log`, and then the output of the cluster job with this id."""
    yield from _places_of_logs(folder, log_field) if log_field else ()
    if job_id:
        yield from _by_number(_job_output_in(folder)).get(job_id.partition(".")[0], ())


def _places_of_logs(folder: Path, log_field: str) -> Iterator[Path]:
    for path in log_paths(log_field):
        places = places_in(folder, path)
        yield from places[:-1] if len(places) > 1 else places


def _by_number(paths: Iterable[Path]) -> dict[str, list[Path]]:
    """Files that may be a cluster job's output, by each number in their names that may be that job's id."""
    by_number: dict[str, list[Path]] = {}
    for path in paths:
        for number in _NUMBER.findall(path.name):
            if len(number) >= _LEAST_ID_DIGITS or path.name == f"slurm-{number}.out":
                by_number.setdefault(number, []).append(path)
    return by_number


def _job_output_in(working_folder: Path) -> list[Path]:
    return sorted(islice(_possible_job_output(working_folder), limits.JOB_OUTPUT_FILES))


def _possible_job_output(working_folder: Path) -> Iterator[Path]:
    """The files in the working folder, and all those below any folder for logs in its first two levels."""
    for folder, subfolders, names in os.walk(working_folder):
        parts = Path(folder).relative_to(working_folder).parts
        is_for_logs = any(map(_LOG_FOLDER.search, parts))
        subfolders[:] = [
            name
            for name in subfolders
            if not is_hidden(name) and (is_for_logs or not parts or _LOG_FOLDER.search(name))
        ]
        if is_for_logs or not parts:
            yield from (Path(folder, name) for name in names)


def _has_its_own_time(log: ScannedLog) -> bool:
    """Whether a log's file is dated as its last line is, in some time zone. A copy's date says nothing."""
    lag = abs(modified_at(log.file.path) - (log.time_near(log.last_scanned_line) or 0))
    return lag < _WIDEST_ZONE_SECONDS and abs(math.remainder(lag, _ZONE_STEP_SECONDS)) < _WRITING_SECONDS


def _has_id(file_name: str, job_id: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(job_id)}(?!\d)", file_name))
