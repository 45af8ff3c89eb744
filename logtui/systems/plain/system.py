"""Logs of no known system. The verdict is cautious: nothing says how such a job ended."""

from collections.abc import Sequence

from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.ranking import is_fatal, likeliest_cause
from logtui.diagnosis.streams import file_job_id, one_job_a_file, streams
from logtui.formatting import count
from logtui.model import Job, LogRange, Outcome
from logtui.systems.base import System
from logtui.systems.plain.format import JsonFormat, LogfmtFormat, TextFormat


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
