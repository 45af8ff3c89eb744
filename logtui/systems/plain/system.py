"""Logs of no known system. The verdict is cautious: nothing says how such a job ended."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from logtui.diagnosis.ranking import is_fatal, likeliest_cause
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.discovery.recognition import LogFile
from logtui.formatting import count
from logtui.model import Job, LogRange, Outcome
from logtui.patterns import lazy
from logtui.systems.base import DiagnosisInput, System
from logtui.systems.plain.format import JsonFormat, LogfmtFormat, TextFormat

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


class Plain(System):
    name = "plain"
    formats = (JsonFormat(), LogfmtFormat(), TextFormat())

    def owns(self, file: LogFile) -> bool:
        return True

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        return one_job_a_file(files)

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        logs = streams(inputs)
        blamed = ((log, likeliest_cause(log, failed=False)) for log in logs)
        main, cause = next((pair for pair in blamed if pair[1]), (logs[0] if logs else None, None))
        errors = sum(len(log.errors) for log in logs)
        return Job(
            id=file_job_id(inputs),
            path=str(inputs.path),
            system=self.name,
            outcome=Outcome.FAILED if main and cause and is_fatal(main, cause) else Outcome.UNKNOWN,
            cause=cause,
            main=LogRange(main.name) if main else None,
            notes=(f"The log goes on after its {count(errors, 'error line')}, so none is blamed",)
            if errors and not cause
            else (),
            time=main.time_near(main.scanned) if main else None,
        )
