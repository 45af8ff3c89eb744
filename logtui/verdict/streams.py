"""The one rule that pairs a job's standard output with its standard error, whatever their files are called."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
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


def one_job_per_file(files: Sequence[FoundLog]) -> list[list[FoundLog]]:
    """Sort files into jobs of one file each, except that the streams of one job stay together.

    Those are files of one folder whose names differ only in a word for the stream, or a file and the one that it names.
    `x.log` is the output of `x.err` if nothing else is.
    """
    with_output = {_key(file) for file in files if _is_stream(file) and not _is_stderr(file)}
    lone_stderr = {_key(file): file for file in files if _is_stderr(file) and _key(file) not in with_output}

    def key(file: FoundLog) -> object:
        if file.is_pasted:
            return file.path
        stderr = lone_stderr.get(_key(file)) if lone_stderr and file.usual_name.endswith(".log") else None
        # A system writes its own lines to one stream, so two files that have them are two jobs.
        is_paired = _is_stream(file) or (
            stderr and (stderr.format is not file.format or len(file.format.rule_sets) == 1)
        )
        return _key(file) if is_paired else (file.path.parent, file.name, "alone")

    named = {file.path.parent / file.other_stream: key(file) for file in files if file.other_stream}
    jobs = defaultdict(list)
    for file in files:
        jobs[key(file) if file.other_stream else named.get(file.path, key(file))].append(file)
    return [sorted(job, key=lambda file: not file.other_stream) for job in jobs.values()]


def is_named_after_job(file: FoundLog) -> bool:
    """Whether a file is named as a scheduler names a job's output: with a stream and a number."""
    return _is_stream(file) and bool(_JOB_NUMBER.search(file.usual_name))


def _is_stream(file: FoundLog) -> bool:
    return bool(_STREAM_WORD.search(file.usual_name))


def _is_stderr(file: FoundLog) -> bool:
    return any(map(any, _STREAM_WORD.findall(file.usual_name)))


def _key(file: FoundLog) -> tuple[Path, str]:
    """What the files of one job's streams have in common."""
    return file.path.parent, _STREAM_WORD.sub("", file.usual_name).removesuffix(".log")


def one_job_per_log(files: Sequence[FoundLog], owns: Callable[[FoundLog], bool]) -> list[list[FoundLog]]:
    """Sort a system's files, their other streams and all other logs beside them into jobs of one file or pair each.

    The other logs are taken too, since a job that went well may have no line that shows its system.
    """
    return [job for job in one_job_per_file(files) if any(owns(file) or file.is_log_like for file in job)]


def open_stderr_first(inputs: DiagnosisInput) -> list[ScannedLog]:
    """Open all of the job's logs, and return them with standard error first."""
    logs = inputs.logs(*{file.format for file in inputs.files})
    named = {log.file.other_stream for log in logs}
    return sorted(logs, key=lambda log: not (_is_stderr(log.file) or log.file.path.name in named))


def other_streams(inputs: DiagnosisInput, stream: FoundLog) -> list[Segment]:
    """What the latest job wrote to the other half of a pair such as `x.out` and `x.err`, if the job has that file."""
    pair = next(
        (files for files in one_job_per_file(inputs.files) if any(each.path == stream.path for each in files)), []
    )
    logs = (log for file in pair if file.path != stream.path and (log := inputs.open(file)))
    return [Segment.of(log, log.collector.latest_job_start) for log in logs]


def job_id_from_file(inputs: DiagnosisInput) -> str:
    """The name of the job's first file, as its id. A name with no digit, like `build.log`, needs its folder's too."""
    files = inputs.files or inputs.record_files
    name = Path(files[0].name).name if files else ""
    if re.search(r"\d", name) or not inputs.path.name:
        return name
    return f"{inputs.path.name}/{name}".rstrip("/")
