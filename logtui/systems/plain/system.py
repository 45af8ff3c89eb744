"""The diagnosis of logs that no known system claims."""

from collections.abc import Sequence

from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import LogFormat
from logtui.model import Job, LogRange
from logtui.systems.base import System
from logtui.systems.plain.format import JsonFormat, LogfmtFormat, TextFormat
from logtui.verdict.assessment import Assessment
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.segments import Segment
from logtui.verdict.single_file_jobs import job_id_from_file, log_to_show, one_job_per_file, open_stderr_first


class Plain(System):
    """The fallback system, which takes any log: a program's own output, or that of a CI job."""

    name = "plain"
    formats: tuple[LogFormat, ...] = (JsonFormat(), LogfmtFormat(), TextFormat())

    def owns(self, file: FoundLog) -> bool:
        return True

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        return one_job_per_file(files)

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        logs = open_stderr_first(inputs)
        assessment = Assessment(map(Segment.of, logs))
        main = log_to_show(logs, [assessment.cause, *assessment.suspects]) if logs else None
        return Job(
            id=job_id_from_file(inputs),
            path=str(inputs.path),
            system=self.name,
            outcome=assessment.outcome,
            cause=assessment.cause,
            suspects=assessment.suspects,
            trouble_seen=assessment.trouble_seen,
            main=LogRange(main.name) if main else None,
            settling_seconds=assessment.settling_seconds,
            time=main.time_near(main.last_scanned_line) if main else None,
        )
