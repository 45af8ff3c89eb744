"""What a trace file alone says of its run."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Outcome
from logtui.rules.templates import exit_words
from logtui.systems.nextflow.trace import TraceCollector, TracedAttempt, TraceLedger
from logtui.verdict.facts import AttemptFacts, Authority, Finality, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import rank
from logtui.verdict.streams import job_id_from_file
from logtui.verdict.task_evidence import managers_report, naming_task
from logtui.verdict.tasks import AttemptEvidence, RunTasks


class _TracedTasks(RunTasks[TraceLedger, TracedAttempt]):
    """The tasks of one trace file, which gives no reason for a failure but its exit status."""

    system = "nextflow"

    def times_of(self, attempt: TracedAttempt) -> tuple[float | None, float | None]:
        return attempt.time, attempt.seconds

    def examine(self, attempt: TracedAttempt) -> AttemptEvidence:
        if not (line := attempt.failure_line):
            return AttemptEvidence()
        (log,), status = self.ledgers, attempt.exit_status
        title = "A task failed, and the trace does not say why"
        detail = f"exit status {exit_words(status)}" if status.isdecimal() else ""
        report = replace(managers_report(log, line), amend=lambda cause: replace(cause, title=title, detail=detail))
        return AttemptEvidence(naming_task(rank([report]), f"task {attempt.name or attempt.id}"))


def facts_of_trace(inputs: DiagnosisInput, log: ScannedLog) -> JobFacts:
    """The run as failed if it stopped at a task's failure. A trace never shows that a run has succeeded."""
    ledger = log.collector_as(TraceCollector).ledger
    tasks = _TracedTasks.of(inputs, {log: ledger})
    failures = tasks.latest_failures(filterfalse(ledger.went_on_after, tasks.failed_for_good()))
    outcome = Outcome.FAILED if failures or ledger.has_aborted else Outcome.UNKNOWN
    statement = Statement(Authority.RUN, outcome, failures, finality=Finality.MAY_GO_ON)
    facts = JobFacts(job_id_from_file(inputs), notes=list(_notes(outcome, is_certain=ledger.has_aborted)))
    facts = tasks.added_to(facts, statement, [], log, None)
    statements = [each._replace(time=ledger.ended) for each in facts.attempts[0].statements]
    return facts._replace(attempts=[AttemptFacts(statements)], started=ledger.started)


def _notes(outcome: Outcome, *, is_certain: bool) -> Iterator[str]:
    if outcome is Outcome.UNKNOWN:
        yield "A trace does not say how the run ended; give the folder that has its .nextflow.log"
        return
    doubt = "" if is_certain else ", and whether the run went on without the task"
    yield f"Give the folder that has the run's .nextflow.log, which says why{doubt}"
