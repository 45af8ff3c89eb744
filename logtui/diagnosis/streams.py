"""Jobs that are one file, or a pair of files for standard output and standard error."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.patterns import lazy

_STREAM = lazy(r"(?:^|[._-])(?:std)?(?:out|err)(?:\.(?:log|txt))?$|\.[oe](?=\d+$)")


def one_job_a_file(files: Sequence[LogFile]) -> list[list[LogFile]]:
    """Each file is a job, except that `x.out` and `x.err` are two streams of one."""
    jobs = defaultdict(list)
    for file in files:
        jobs[
            file.path.parent, _STREAM.sub("", file.usual_name) if _STREAM.search(file.usual_name) else file.name
        ].append(file)
    return list(jobs.values())


def streams(inputs: DiagnosisInput) -> list[ScannedLog]:
    """The job's logs, standard error first."""
    logs = inputs.logs(*{file.format for file in inputs.files})
    return sorted(logs, key=lambda log: not re.search(r"err\b|\.e\d+$", log.file.usual_name))


def file_job_id(inputs: DiagnosisInput) -> str:
    """A name like `build.log` says nothing without its folder's."""
    name = Path(inputs.files[0].name).name if inputs.files else ""
    return name if re.search(r"\d", name) or not inputs.path.name else f"{inputs.path.name}/{name}".rstrip("/")
