"""The one rule that pairs a job's standard output with its standard error, whatever their files are called."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.verdict.facts import AttemptFacts, JobFacts
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.segments import Segment

_STREAM_WORD = re.compile(
    r"(?:^|[._-])(?:std)?(?:out(?:put)?|(err)(?:ors?)?)(?![a-z])"
    r"|(?:^|\.)(?:ou?|(er?))(?=\.?\d+(?:[.-]\d+)?$|$)"
)
"""The part of a file's name that says which stream it holds, as in `x.out`, `err_7.txt` and `job.e123.4`.

One of its groups matches if that is standard error.
"""
_JOB_NUMBER = re.compile(r"(?<!\d)(?!20\d\d[01]\d[0-3]\d|20\d\d-)\d{3,}")
"""A number that is long enough for a job's, and is no date."""
_CACHED_NAMES = 4096


class _StreamName(NamedTuple):
    """What a file's name says of the stream that the file holds."""

    stem: str
    """The name without the word for the stream, and without `.log`. The streams of one job share it."""
    is_stream: bool
    is_stderr: bool


@lru_cache(_CACHED_NAMES)  # a folder's files are paired again for each system
def _stream_name(usual_name: str) -> _StreamName:
    words = _STREAM_WORD.findall(usual_name)
    return _StreamName(_STREAM_WORD.sub("", usual_name).removesuffix(".log"), bool(words), any(map(any, words)))


def stream_stem(name: str) -> str:
    """What a file's name shares with that of its job's other stream."""
    return _stream_name(name.lower()).stem


def is_named_like_stream(file: FoundLog) -> bool:
    return _stream_name(file.usual_name).is_stream


def is_named_like_stderr(file: FoundLog) -> bool:
    return _stream_name(file.usual_name).is_stderr


def one_job_per_file(files: Sequence[FoundLog]) -> list[list[FoundLog]]:
    """Sort files into jobs of one file each, except that the streams of one job stay together.

    Those are files of one folder whose names differ only in a word for the stream, or a file and the one that it names.
    `x.log` is the output of `x.err` if nothing else is.
    """
    streams = defaultdict(list)
    for file in files:
        if (name := _stream_name(file.usual_name)).is_stream:
            streams[file.path.parent, name.stem].append(file)

    def job_of(file: FoundLog) -> object:
        if file.is_pasted:
            return file.path
        name = _stream_name(file.usual_name)
        pair = file.path.parent, name.stem
        return pair if name.is_stream or _is_output_of(file, streams.get(pair, [])) else (file.path, file.name)

    named = {file.path.parent / file.other_stream: job_of(file) for file in files if file.other_stream}
    jobs = defaultdict(list)
    for file in files:
        jobs[named[file.path] if named and file.path in named and not file.other_stream else job_of(file)].append(file)
    return [sorted(job, key=lambda file: not file.other_stream) for job in jobs.values()]


def _is_output_of(log: FoundLog, streams: Sequence[FoundLog]) -> bool:
    """Whether `x.log` is the output that the streams named `x` lack.

    A system writes its own lines to one stream, so two files that both have them are two jobs.
    """
    has_system = len(log.format.rule_sets) > 1  # besides the rules for any program
    has_only_stderr = bool(streams) and all(map(is_named_like_stderr, streams))
    return has_only_stderr and log.usual_name.endswith(".log") and not (has_system and streams[0].format is log.format)


def is_named_after_job(file: FoundLog) -> bool:
    """Whether a file is named as a scheduler names a job's output: with a stream and a number."""
    return is_named_like_stream(file) and bool(_JOB_NUMBER.search(file.usual_name))


def one_job_per_log(files: Sequence[FoundLog], owns: Callable[[FoundLog], bool]) -> list[list[FoundLog]]:
    """Sort a system's files, their other streams and all other logs beside them into jobs of one file or pair each.

    The other logs are taken too, since a job that went well may have no line that shows its system.
    """
    return [job for job in one_job_per_file(files) if any(owns(file) or file.is_log_like for file in job)]


def open_stderr_first(inputs: DiagnosisInput) -> list[ScannedLog]:
    """Open all of the job's logs, and return them with standard error first."""
    logs = inputs.logs(*{file.format for file in inputs.files})
    named = {log.file.other_stream for log in logs}
    return sorted(logs, key=lambda log: not (is_named_like_stderr(log.file) or log.file.path.name in named))


def other_streams(inputs: DiagnosisInput, stream: FoundLog) -> list[Segment]:
    """What the latest job wrote to the other half of a pair such as `x.out` and `x.err`, if the job has that file."""
    pair = next(
        (files for files in one_job_per_file(inputs.files) if any(each.path == stream.path for each in files)), []
    )
    logs = (log for file in pair if file.path != stream.path and (log := inputs.open(file)))
    return [Segment.of(log, log.collector.latest_job_start) for log in logs]


def facts_of_output(inputs: DiagnosisInput, logs: Sequence[ScannedLog]) -> JobFacts:
    """The facts on a job of which nothing is known but what it printed to these logs."""
    return JobFacts(job_id_from_file(inputs), [AttemptFacts(output=list(map(Segment.of, logs)))])


def job_id_from_file(inputs: DiagnosisInput) -> str:
    """The name of the job's first file, as its id. A name with no digit, like `build.log`, needs its folder's too."""
    files = inputs.files or inputs.record_files
    name = Path(files[0].name).name if files else ""
    if re.search(r"\d", name) or not inputs.path.name:
        return name
    return f"{inputs.path.name}/{name}".rstrip("/")
