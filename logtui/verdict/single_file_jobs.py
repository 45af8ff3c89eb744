"""Jobs that are one file, or a pair of files for standard output and standard error."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Cause
from logtui.verdict.inputs import DiagnosisInput

_STREAM_SUFFIX = re.compile(
    r"(?:(?:^|[._-])(?:std)?(?:out(?:put)?|err(?:ors?)?)){1,2}(?:\.(?:log|txt))?$|\.[oe](?=\.?\d+(?:[.-]\d+)?$|$)"
)
"""The text in a file's name that says which stream it holds: `.out`, `_stderr.log`, or the `.e` of `job.e123.4`."""
_STANDARD_ERROR_NAME = re.compile(r"err(?:ors?)?\b|\.e(?:\.?\d+(?:[.-]\d+)?)?$")


def one_job_per_file(files: Sequence[FoundLog]) -> list[list[FoundLog]]:
    """Sort files into jobs of one file each, except that `x.out` and `x.err` in one folder are the streams of one."""
    jobs = defaultdict(list)
    for file in files:
        is_stream = _STREAM_SUFFIX.search(file.usual_name)
        job_name = _STREAM_SUFFIX.sub("", file.usual_name) if is_stream else file.name
        jobs[(file.path, "") if file.is_pasted else (file.path.parent, job_name)].append(file)
    return list(jobs.values())


def one_job_per_log(files: Sequence[FoundLog], owns: Callable[[FoundLog], bool]) -> list[list[FoundLog]]:
    """Sort a system's files, their other streams and all other logs beside them into jobs of one file or pair each.

    The other logs are taken too, since a job that went well may have no line that shows its system.
    """
    return [job for job in one_job_per_file(files) if any(owns(file) or file.is_log_like for file in job)]


def open_stderr_first(inputs: DiagnosisInput) -> list[ScannedLog]:
    """Open all of the job's logs, and return them with standard error first."""
    logs = inputs.logs(*{file.format for file in inputs.files})
    return sorted(logs, key=lambda log: not _STANDARD_ERROR_NAME.search(log.file.usual_name))


def other_streams(inputs: DiagnosisInput, stream: FoundLog) -> list[ScannedLog]:
    """Open the other half of a pair such as `x.out` and `x.err`, if the job has it."""
    pair = next(
        (files for files in one_job_per_file(inputs.files) if any(each.path == stream.path for each in files)), []
    )
    return [log for file in pair if file.path != stream.path and (log := inputs.open(file))]


def log_to_show(logs: Sequence[ScannedLog], causes: Iterable[Cause | None]) -> ScannedLog:
    """The stream that holds the first of these causes that there is, or else the first stream."""
    cited = [log for cause in filter(None, causes) for log in logs if log.name == cause.place.log]
    return (cited or logs)[0]


def job_id_from_file(inputs: DiagnosisInput) -> str:
    """The name of the job's first file, as its id. A name with no digit, like `build.log`, needs its folder's too."""
    files = inputs.files or inputs.accounts
    name = Path(files[0].name).name if files else ""
    if re.search(r"\d", name) or not inputs.path.name:
        return name
    return f"{inputs.path.name}/{name}".rstrip("/")
