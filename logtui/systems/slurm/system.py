"""The diagnosis of a Slurm job: its attempts, and whether Slurm or the program itself ended each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from logtui.diagnosis.explain import distinct_causes, explain, quote_chain
from logtui.diagnosis.findings import Finding
from logtui.diagnosis.found_log import FoundLog
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.ranking import is_fatal, likeliest_cause
from logtui.diagnosis.recovery import carried_on, count_ordinary_lines
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.diagnosis.single_file_jobs import job_id_from_file, one_job_per_file, open_stderr_first
from logtui.model import Attempt, Cause, Job, LineRef, LogRange, Outcome
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind
from logtui.systems.base import System, TraceRule
from logtui.systems.slurm.format import OUTPUT, nodes_in
from logtui.systems.slurm.requeues import REQUEUE_RULES, later_attempt_starts

_NOT_CRASHES = ("slurm.", "plain.command-not-found")
"""The prefixes of the ids of rules that may be fatal, but do not show that the job's program crashed."""
_KILLED_FROM_OUTSIDE = (
    "slurm.out-of-memory",
    "slurm.memory-fault",
    "slurm.node-failure",
    "slurm.preempted",
    "slurm.requeued",
)
"""The rules for events that kill a job from outside, each outranking those after it.

Whatever a program prints as it dies of one is its consequence.
"""
_STOPS = ("slurm.time-limit", "slurm.cancelled")
"""The rules for Slurm stopping a job or a step, which may have failed by itself just before."""
_WHOLE_JOB = lazy(r"\*\*\* JOB|\d\.batch\b|Job \d+ exceeded")
"""A message that is about the whole job, and not about one of its steps."""
_SHUTDOWN_LINES = 5
"""The most ordinary lines that a dying program may still write."""


class Slurm(System):
    """The Slurm scheduler. One output file, or a pair of streams, is one job, and each requeue in it a new attempt."""

    name = "slurm"
    formats = (OUTPUT,)
    trace_rules = (TraceRule(80, "node", r"(?: ON | on host |Node failure on )(?!i-)([\w.-]*\w)"),)

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        # The other logs are taken too, since a job that went well has no line of Slurm's in it.
        return one_job_per_file([file for file in files if self.owns(file) or file.is_log_like])

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        attempts_by_log = {log: tuple(_attempts(log)) for log in open_stderr_first(inputs)}
        if not attempts_by_log:
            return Job(job_id_from_file(inputs), str(inputs.path), self.name, Outcome.UNKNOWN)
        log = max(attempts_by_log, key=lambda log: _informativeness(attempts_by_log[log][-1]))
        attempts = attempts_by_log[log]
        last = attempts[-1]
        causes = [attempt.cause for attempt in attempts if attempt.cause]
        messages = _messages_since(log, last)
        nodes = nodes_in(messages)
        return Job(
            id=_job_id(inputs, messages),
            path=str(inputs.path),
            system=self.name,
            outcome=last.outcome,
            cause=last.cause,
            other_causes=distinct_causes(causes, besides=last.cause) if last.cause else (),
            attempts=attempts,
            main=LogRange(log.name),
            notes=tuple(_notes(last)),
            time=log.time_near(log.last_scanned_line),
            facts={"node": ", ".join(sorted(nodes))} if nodes else {},
            traits=frozenset(("ran on", node) for node in nodes),
        )


def is_caused_by_slurm(cause: Cause) -> bool:
    """Whether Slurm stopped or refused the job, and did not just report a task's failure or clear up after it."""
    is_clean_up = cause.id == "slurm.cancelled" and "*** STEP" in cause.text
    return cause.id.startswith("slurm.") and cause.id != "slurm.task-failed" and not is_clean_up


def _informativeness(last_attempt: Attempt) -> tuple[bool, bool]:
    """A sort key for a job's streams: the greatest is one that shows a failure, and then one that shows a cause."""
    return last_attempt.outcome is Outcome.FAILED, last_attempt.cause is not None


def _messages_since(log: ScannedLog, attempt: Attempt) -> str:
    """The messages of the log's findings from the start of an attempt on, one on each line."""
    first = attempt.log.first if attempt.log else log.index.first
    return "\n".join(finding.entry.message for finding in log.collector.findings if finding.line >= first)


def _notes(last_attempt: Attempt) -> Iterator[str]:
    if last_attempt.cause and last_attempt.cause.id in REQUEUE_RULES:
        yield "If the job was requeued, its next run overwrites this file unless --open-mode=append is set"
    if last_attempt.outcome is Outcome.UNKNOWN:
        yield "Slurm writes nothing when a job ends well; sacct knows its final state"


def _job_id(inputs: DiagnosisInput, messages: str) -> str:
    """Slurm's number for the job, from its file's name or else from its messages. Failing both, the file's name."""
    in_name = re.match(r"slurm-(\d[\d_]*)\.", inputs.files[0].usual_name)
    found = in_name or re.search(r"(?:\*\*\* JOB |\*\*\* STEP |StepId=)(\d+)", messages)
    return found[1] if found else job_id_from_file(inputs)


def _attempts(log: ScannedLog) -> Iterator[Attempt]:
    """The attempts in a log, of which there is at least one. Each that another follows has failed."""
    all_errors = [finding for finding in log.collector.findings if finding.is_error]
    starts = [log.index.first, *later_attempt_starts(log, all_errors)]
    for number, (first, next_start) in enumerate(pairwise([*starts, log.last_scanned_line + 1]), 1):
        last = next_start - 1
        was_requeued = last < log.last_scanned_line
        errors = [error for error in all_errors if first <= error.line <= last]
        reported_failed = any(_reports_failure(log, error, last) for error in errors)
        cause = _cause(log, errors, first, last, reported_failed=reported_failed)
        failed = reported_failed or was_requeued or (cause is not None and is_fatal(log, cause))
        yield Attempt(
            number,
            Outcome.FAILED if failed else Outcome.UNKNOWN,
            log=LogRange(log.name, first, last if was_requeued else None),
            start=LineRef(log.name, first) if first <= log.last_scanned_line else None,
            lines=(first, first) if len(starts) > 1 else None,
            cause=cause,
        )


def _reports_failure(log: ScannedLog, error: Finding, last: int) -> bool:
    """Whether an error is Slurm's own word that the attempt, which ends at line `last`, has failed."""
    return error.is_fatal and error.rule_id.startswith("slurm.") and not _was_survived(log, error, last)


def _was_survived(log: ScannedLog, error: Finding, last: int) -> bool:
    """Whether the script went on after an error. It may after a step has died, but not once the whole job has ended."""
    return not _WHOLE_JOB.search(error.entry.message) and carried_on(log, error.line, last, crashed=True)


def _cause(log: ScannedLog, errors: Sequence[Finding], first: int, last: int, *, reported_failed: bool) -> Cause | None:
    """Why the attempt in lines `first` to `last`, which has these errors, failed."""
    if kill := _first_unsurvived(log, errors, _KILLED_FROM_OUTSIDE, last):
        return _explain_with_chain(log, kill, errors)
    if stop := _first_unsurvived(log, errors, _STOPS, last):
        cause = likeliest_cause(log, failed=False, first=first, last=stop.line - 1)
        if cause is None or not _led_to_stop(log, cause, stop):
            return _explain_with_chain(log, stop, errors)
        cause = replace(cause, chain=(*cause.chain, log.quote(stop.line)))
    else:
        cause = likeliest_cause(log, failed=reported_failed, first=first, last=last)
    # By itself the notice is harmless, but it tells who did the killing.
    if cause and "Killed" in cause.text and (notice := _memory_limit_notice(log, first, last)):
        return _explain_with_chain(log, notice._replace(rule=log.rules["slurm.out-of-memory"]), errors)
    return cause


def _first_unsurvived(log: ScannedLog, errors: Sequence[Finding], rule_ids: Sequence[str], last: int) -> Finding | None:
    """The first error that the script did not survive, of the first of these rules that has such an error."""
    for rule_id in rule_ids:
        for error in errors:
            if error.rule_id == rule_id and not _was_survived(log, error, last):
                return error
    return None


def _explain_with_chain(log: ScannedLog, finding: Finding, errors: Sequence[Finding]) -> Cause:
    """The finding as a cause, whose chain is every later error, and every earlier symptom or consequence."""
    earlier = [e for e in errors if e.line < finding.line and e.kind in (RuleKind.SYMPTOM, RuleKind.CONSEQUENCE)]
    later = [error for error in errors if error.line > finding.line]
    return explain(log, finding, quote_chain(log, [*earlier, *later]))


def _memory_limit_notice(log: ScannedLog, first: int, last: int) -> Finding | None:
    """Slurm's notice, within these lines, that the job reached its memory limit at some point."""
    for finding in log.collector.findings:
        if finding.rule_id == "slurm.memory-touched-limit" and first <= finding.line <= last:
            return finding
    return None


def _led_to_stop(log: ScannedLog, cause: Cause, stop: Finding) -> bool:
    """Whether Slurm stopped a job that had crashed and hung, or cleared up after a step that had failed."""
    message = stop.entry.message
    is_step_clean_up = "*** STEP" in message and "TIME LIMIT" not in message and cause.id != "slurm.cancelled"
    is_crash = cause.fatal and not cause.id.startswith(_NOT_CRASHES)
    return (is_step_clean_up or is_crash) and count_ordinary_lines(log, cause.place.line, stop.line) <= _SHUTDOWN_LINES
