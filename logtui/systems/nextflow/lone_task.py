"""The diagnosis of one attempt at a task, from its work folder alone."""

from dataclasses import replace

from logtui.model import Job, LogRange, Outcome
from logtui.systems.nextflow.work_folders import EXIT_STATUS, HASH_CHARACTERS, WORK_FOLDERS, read_output
from logtui.verdict.assessment import Assessment
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Ranking, rank
from logtui.verdict.segments import Segment
from logtui.verdict.streams import log_to_show


def diagnose_task(inputs: DiagnosisInput, job: Job) -> Job:
    """The job, filled in from a work folder. The exit status says whether the task failed, if the task got that far."""
    output = read_output(inputs, inputs.links.folder)
    status = _exit_status(inputs)
    trouble_seen = ""
    if status == "0":
        outcome, ranking = Outcome.SUCCEEDED, Ranking()
    elif status:
        outcome, ranking = Outcome.FAILED, rank(output.candidates(inputs, status))
    else:
        assessment = Assessment(map(Segment.of, output.logs[:1]))
        outcome, ranking, trouble_seen = assessment.outcome, assessment.ranking, assessment.trouble_seen
    main = log_to_show(output.logs, [ranking.cause]) if output.logs else None
    path = inputs.path
    return replace(
        job,
        id=f"{path.parent.name}/{path.name[:HASH_CHARACTERS]}" if path.match(WORK_FOLDERS) else job.id,
        outcome=outcome,
        cause=ranking.cause,
        suspects=ranking.suspects,
        trouble_seen=trouble_seen,
        main=LogRange(main.name) if main else None,
        related=tuple(LogRange(log.name) for log in output.logs if log is not main and log.last_scanned_line),
        notes=() if status else (f"There is no {EXIT_STATUS}, so the task is still running or was killed outright",),
        facts={"exit status": status} if status else {},
    )


def _exit_status(inputs: DiagnosisInput) -> str:
    """The status that the task's wrapper wrote as it ended. Empty if it wrote none."""
    file = inputs.links.file(inputs.links.folder / EXIT_STATUS)
    log = inputs.open(file) if file else None
    status = log.index.line(1).strip() if log and log.last_scanned_line else ""
    return status if status.isdecimal() else ""
