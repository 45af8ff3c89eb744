"""The diagnosis of logs that no known system claims."""

from collections.abc import Sequence

from logtui.diagnosis.found_log import FoundLog
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.ranking import is_fatal, likeliest_cause
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.diagnosis.single_file_jobs import job_id_from_file, one_job_per_file, open_stderr_first
from logtui.formatting import count
from logtui.model import Cause, Job, LogRange, Outcome
from logtui.systems.base import System
from logtui.systems.plain.format import JsonFormat, LogfmtFormat, TextFormat


class Plain(System):
    """The fallback system, which takes any log. Its verdict is cautious, since nothing says how such a job ended."""

    name = "plain"
    formats = (JsonFormat(), LogfmtFormat(), TextFormat())

    def owns(self, file: FoundLog) -> bool:
        return True

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        return one_job_per_file(files)

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        logs = open_stderr_first(inputs)
        main, cause = _main_log_and_cause(logs)
        errors = sum(len(log.errors) for log in logs)
        notes = []
        if errors and not cause:
            notes.append(f"The log goes on after its {count(errors, 'error line')}, so none is blamed")
        return Job(
            id=job_id_from_file(inputs),
            path=str(inputs.path),
            system=self.name,
            outcome=Outcome.FAILED if main and cause and is_fatal(main, cause) else Outcome.UNKNOWN,
            cause=cause,
            main=LogRange(main.name) if main else None,
            notes=tuple(notes),
            time=main.time_near(main.last_scanned_line) if main else None,
        )


def _main_log_and_cause(logs: Sequence[ScannedLog]) -> tuple[ScannedLog | None, Cause | None]:
    """The first log that shows a cause, with that cause. If none does, the first log alone."""
    for log in logs:
        if cause := likeliest_cause(log, failed=False):
            return log, cause
    return (logs[0] if logs else None), None
