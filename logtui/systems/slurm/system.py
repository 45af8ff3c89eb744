"""Slurm: one output file is one job, and each requeue in it an attempt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from logtui.diagnosis.explain import distinct, explain, quotes
from logtui.diagnosis.findings import Finding
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.ranking import is_fatal, likeliest_cause
from logtui.diagnosis.recovery import carried_on, ordinary_lines
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.diagnosis.streams import file_job_id, one_job_a_file, streams
from logtui.model import Attempt, Cause, Job, LineRef, LogRange, Outcome
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind
from logtui.systems.base import System, TraceRule
from logtui.systems.slurm.format import OUTPUT, nodes_in
from logtui.systems.slurm.requeues import REQUEUED_AFTER, later_starts

_NO_CRASH = ("slurm.", "plain.command-not-found")
_FROM_OUTSIDE = ("slurm.out-of-memory", "slurm.memory-fault", "slurm.node-failure", "slurm.preempted", "slurm.requeued")
"""Whatever a program prints as it dies of these is their consequence. The first outranks the rest."""
_WHOLE_JOB = lazy(r"\*\*\* JOB|\d\.batch\b|Job \d+ exceeded")
_LAST_GASP = 5
"""Ordinary lines that a dying program may still write."""


class Slurm(System):
    name = "slurm"
    formats = (OUTPUT,)
    trace_rules = (TraceRule(80, "node", r"(?: ON | on host |Node failure on )(?!i-)([\w.-]*\w)"),)

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        # A job that went well has no line of Slurm's in it.
        return one_job_a_file([file for file in files if self.owns(file) or file.is_log_like])

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        logs = streams(inputs)
        told = [(log, list(_attempts(log))) for log in logs]
        if not told:
            return Job(file_job_id(inputs), str(inputs.path), self.name, Outcome.UNKNOWN)
        log, attempts = max(told, key=lambda pair: (pair[1][-1].outcome is Outcome.FAILED, bool(pair[1][-1].cause)))
        last = attempts[-1]
        text = "\n".join(f.entry.message for f in log.collector.findings if not last.log or f.line >= last.log.first)
        notes = []
        if last.cause and last.cause.id in REQUEUED_AFTER:
            notes.append("If the job was requeued, its next run overwrites this file unless --open-mode=append is set")
        if last.outcome is Outcome.UNKNOWN:
            notes.append("Slurm writes nothing when a job ends well; sacct knows its final state")
        return Job(
            id=_job_id(inputs, text),
            path=str(inputs.path),
            system=self.name,
            outcome=last.outcome,
            cause=last.cause,
            other_causes=distinct((attempt.cause for attempt in attempts if attempt.cause), last.cause)
            if last.cause
            else (),
            attempts=tuple(attempts),
            main=LogRange(log.name),
            notes=tuple(notes),
            time=log.time_near(log.scanned),
            facts={"node": ", ".join(sorted(nodes))} if (nodes := nodes_in(text)) else {},
            traits=frozenset(("ran on", node) for node in nodes),
        )


def is_slurms_doing(cause: Cause) -> bool:
    """Whether Slurm stopped or refused the job, and did not just report a task's failure or clear up after it."""
    is_clean_up = cause.id == "slurm.cancelled" and "*** STEP" in cause.text
    return cause.id.startswith("slurm.") and cause.id != "slurm.task-failed" and not is_clean_up


def _job_id(inputs: DiagnosisInput, text: str) -> str:
    named = re.match(r"slurm-(\d[\d_]*)\.", inputs.files[0].usual_name)
    found = named or re.search(r"(?:\*\*\* JOB |\*\*\* STEP |StepId=)(\d+)", text)
    return found[1] if found else file_job_id(inputs)


def _attempts(log: ScannedLog) -> Iterator[Attempt]:
    errors = [finding for finding in log.collector.findings if finding.is_error]
    starts = [log.index.first, *later_starts(log, errors)]
    for number, (first, following) in enumerate(zip(starts, [*starts[1:], log.scanned + 1], strict=True), 1):
        own = [finding for finding in errors if first <= finding.line < following]
        ended = any(
            f.rule and f.rule.fatal and f.rule.id.startswith("slurm.") and not _outlived(log, f, following) for f in own
        )
        cause = _cause(log, own, first, following - 1, ended)
        failed = ended or following <= log.scanned or (cause is not None and is_fatal(log, cause))
        yield Attempt(
            number,
            Outcome.FAILED if failed else Outcome.UNKNOWN,
            log=LogRange(log.name, first, following - 1 if following <= log.scanned else None),
            start=LineRef(log.name, first) if first <= log.scanned else None,
            lines=(first, first) if len(starts) > 1 else None,
            cause=cause,
        )


def _outlived(log: ScannedLog, finding: Finding, end: int) -> bool:
    """A script may go on after one of its steps has died, but not after the whole job has ended."""
    return not _WHOLE_JOB.search(finding.entry.message) and carried_on(log, finding.line, end - 1, crashed=True)


def _cause(log: ScannedLog, errors: Sequence[Finding], first: int, last: int, ended: bool) -> Cause | None:
    def by_rule(rule_id: str) -> Finding | None:
        matching = (finding for finding in errors if finding.rule and finding.rule.id == rule_id)
        return next((finding for finding in matching if not _outlived(log, finding, last + 1)), None)

    def with_chain(finding: Finding) -> Cause:
        follows = [f for f in errors if f.line > finding.line or f.kind in (RuleKind.SYMPTOM, RuleKind.CONSEQUENCE)]
        return explain(log, finding, quotes(log, [f for f in follows if f.line != finding.line]))

    if outside := next(filter(None, map(by_rule, _FROM_OUTSIDE)), None):
        return with_chain(outside)
    stop = by_rule("slurm.time-limit") or by_rule("slurm.cancelled")
    own = likeliest_cause(log, failed=ended and not stop, first=first, last=stop.line - 1 if stop else last)
    if stop:
        if own is None or not _led_to(log, own, stop):
            return with_chain(stop)
        own = replace(own, chain=(*own.chain, log.quote(stop.line)))
    # By itself this notice is harmless, but it tells who did the killing.
    notices = (f for f in log.collector.findings if f.rule and f.rule.id == "slurm.memory-touched-limit")
    notice = next((finding for finding in notices if first <= finding.line <= last), None)
    if own and notice and "Killed" in own.text:
        return with_chain(notice._replace(rule=log.rules["slurm.out-of-memory"]))
    return own


def _led_to(log: ScannedLog, cause: Cause, stop: Finding) -> bool:
    """Whether Slurm stopped a job that had crashed and hung, or cleared up after a step that had failed."""
    if "TIME LIMIT" not in stop.entry.message and "*** STEP" in stop.entry.message and cause.id != "slurm.cancelled":
        return ordinary_lines(log, cause.place.line, stop.line) <= _LAST_GASP
    is_crash = cause.fatal and not cause.id.startswith(_NO_CRASH)
    return is_crash and ordinary_lines(log, cause.place.line, stop.line) <= _LAST_GASP
