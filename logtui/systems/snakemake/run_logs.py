"""Choosing the log of a working folder's latest run.

Each run has a log of its own in a hidden folder. Its standard error, if that was saved, is the same with what the jobs
printed, and is read in its place.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.sources.listing import file_version, modified_at
from logtui.systems.snakemake.collector import NoticeCollector
from logtui.systems.snakemake.format import LOG, LOG_SUFFIX
from logtui.systems.snakemake.ledger import SnakemakeRun
from logtui.verdict.inputs import DiagnosisInput

_COPYING_SECONDS = 2
"""Files that were modified within this time of each other may merely have been copied together."""


class LoggedRun(NamedTuple):
    """A run, and the log that it is read from."""

    log: ScannedLog
    run: SnakemakeRun
    runs_in_log: int


def is_own_log(file: FoundLog) -> bool:
    """Whether a file is one of the logs that Snakemake itself keeps."""
    return file.format is LOG and file.usual_name.endswith(LOG_SUFFIX)


def own_logs(files: Sequence[FoundLog]) -> list[FoundLog]:
    """The logs that Snakemake itself keeps, the newest first. Their names start with the time of the launch."""
    return sorted(filter(is_own_log, files), key=lambda file: file.usual_name, reverse=True)


def latest_run(inputs: DiagnosisInput) -> LoggedRun | None:
    """The latest run that has logged anything, and was no dry run or the like. Failing that, the latest of all."""
    latest = None
    for log in filter(None, map(inputs.open, _newest_first(inputs.files))):
        runs = log.collector_as(NoticeCollector).runs(is_at_end=log.scanned_bytes == log.index.size)
        for run in reversed(runs):
            logged = LoggedRun(log, run, len(runs))
            if log.index.size and not run.ran_nothing:
                return logged
            latest = latest or logged
    return latest


def run_clues(own_log: FoundLog) -> list[str]:
    """The clues of which the saved standard error of a log's run has at least one."""
    return [own_log.path.name, *own_log.clues]


def _newest_first(files: Sequence[FoundLog]) -> Iterator[FoundLog]:
    """The fullest log of each run, the newest run's first."""
    logs = own_logs(files)
    streams = [file for file in files if file.format is LOG and not is_own_log(file)]
    streams.sort(key=lambda stream: (".err" in stream.path.name, modified_at(stream.path)), reverse=True)
    # A run that fails before it starts a job has no clues, and may have no log of its own.
    clueless = [stream for stream in streams if not stream.clues and "    jobid: " not in stream.sample.text]
    if logs:
        copied_by = modified_at(logs[0].path) + _COPYING_SECONDS
        yield from (stream for stream in clueless if modified_at(stream.path) > copied_by)
    for log in logs:
        same_run = [stream for stream in streams if not set(stream.clues).isdisjoint(run_clues(log))]
        same_text = (stream for stream in clueless if not log.clues and _has_all_lines(stream, log))
        yield max([*same_run, *same_text, log], key=lambda file: file_version(file.path)[0])
    if not logs:
        yield from streams


def _has_all_lines(stream: FoundLog, log: FoundLog) -> bool:
    return set(log.sample.text.split("\n")) <= {"", *stream.sample.text.split("\n")}
