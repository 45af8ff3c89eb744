"""Slurm: one output file is one job, and each requeue in it an attempt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from logtui.model import Attempt, Cause, Job, Outcome, Part, Place
from logtui.patterns import lazy
from logtui.reading.names import is_log_like
from logtui.systems.document import Document
from logtui.systems.explain import distinct, explain, quotes
from logtui.systems.files import LogFile
from logtui.systems.format import Finding
from logtui.systems.plain import file_job_id, one_job_a_file, streams
from logtui.systems.plain.progress import carried_on, ordinary_lines
from logtui.systems.plain.reasoning import is_fatal, likeliest_cause
from logtui.systems.rules import Kind
from logtui.systems.slurm.grammar import OUTPUT, nodes_in
from logtui.systems.slurm.requeues import REQUEUED_AFTER, later_starts
from logtui.systems.system import Case, System

_NO_CRASH = ("slurm.", "plain.command-not-found")
_FROM_OUTSIDE = ("slurm.out-of-memory", "slurm.memory-fault", "slurm.node-failure", "slurm.preempted", "slurm.requeued")
"""Whatever a program prints as it dies of these is their consequence. The first outranks the rest."""
_WHOLE_JOB = lazy(r"\*\*\* JOB|\d\.batch\b|Job \d+ exceeded")
_LAST_GASP = 5
"""Ordinary lines that a dying program may still write."""


class Slurm(System):
    name = "slurm"
    formats = (OUTPUT,)

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        # A job that went well has no line of Slurm's in it.
        return one_job_a_file([file for file in files if self.owns(file) or is_log_like(file.name)])

    def diagnose(self, case: Case) -> Job:
        documents = streams(case)
        told = [(document, list(_attempts(document))) for document in documents]
        if not told:
            return Job(file_job_id(case), str(case.path), self.name, Outcome.UNKNOWN)
        document, attempts = max(
            told, key=lambda pair: (pair[1][-1].outcome is Outcome.FAILED, bool(pair[1][-1].cause))
        )
        last = attempts[-1]
        text = "\n".join(f.entry.message for f in document.digest.findings if not last.log or f.line >= last.log.first)
        notes = []
        if last.cause and last.cause.id in REQUEUED_AFTER:
            notes.append("If the job was requeued, its next run overwrites this file unless --open-mode=append is set")
        if last.outcome is Outcome.UNKNOWN:
            notes.append("Slurm writes nothing when a job ends well; sacct knows its final state")
        return Job(
            id=_job_id(case, text),
            path=str(case.path),
            system=self.name,
            outcome=last.outcome,
            cause=last.cause,
            other_causes=distinct((attempt.cause for attempt in attempts if attempt.cause), last.cause)
            if last.cause
            else (),
            attempts=tuple(attempts),
            main=Part(document.name),
            notes=tuple(notes),
            time=document.time_near(document.scanned),
            facts={"node": ", ".join(sorted(nodes))} if (nodes := nodes_in(text)) else {},
            traits=frozenset(("ran on", node) for node in nodes),
        )


def is_slurms_doing(cause: Cause) -> bool:
    """Whether Slurm stopped or refused the job, and did not just report a task's failure or clear up after it."""
    is_clean_up = cause.id == "slurm.cancelled" and "*** STEP" in cause.text
    return cause.id.startswith("slurm.") and cause.id != "slurm.task-failed" and not is_clean_up


def _job_id(case: Case, text: str) -> str:
    named = re.match(r"slurm-(\d[\d_]*)\.", case.files[0].usual_name)
    found = named or re.search(r"(?:\*\*\* JOB |\*\*\* STEP |StepId=)(\d+)", text)
    return found[1] if found else file_job_id(case)


def _attempts(document: Document) -> Iterator[Attempt]:
    errors = [finding for finding in document.digest.findings if finding.is_error]
    starts = [document.log.first, *later_starts(document, errors)]
    for number, (first, following) in enumerate(zip(starts, [*starts[1:], document.scanned + 1], strict=True), 1):
        own = [finding for finding in errors if first <= finding.line < following]
        ended = any(
            f.rule and f.rule.fatal and f.rule.id.startswith("slurm.") and not _outlived(document, f, following)
            for f in own
        )
        cause = _cause(document, own, first, following - 1, ended)
        failed = ended or following <= document.scanned or (cause is not None and is_fatal(document, cause))
        yield Attempt(
            number,
            Outcome.FAILED if failed else Outcome.UNKNOWN,
            log=Part(document.name, first, following - 1 if following <= document.scanned else None),
            start=Place(document.name, first) if first <= document.scanned else None,
            lines=(first, first) if len(starts) > 1 else None,
            cause=cause,
        )


def _outlived(document: Document, finding: Finding, end: int) -> bool:
    """A script may go on after one of its steps has died, but not after the whole job has ended."""
    return not _WHOLE_JOB.search(finding.entry.message) and carried_on(document, finding.line, end - 1, crashed=True)


def _cause(document: Document, errors: Sequence[Finding], first: int, last: int, ended: bool) -> Cause | None:
    def by_rule(rule_id: str) -> Finding | None:
        matching = (finding for finding in errors if finding.rule and finding.rule.id == rule_id)
        return next((finding for finding in matching if not _outlived(document, finding, last + 1)), None)

    def with_chain(finding: Finding) -> Cause:
        follows = [f for f in errors if f.line > finding.line or f.kind in (Kind.SYMPTOM, Kind.CONSEQUENCE)]
        return explain(document, finding, quotes(document, [f for f in follows if f.line != finding.line]))

    if outside := next(filter(None, map(by_rule, _FROM_OUTSIDE)), None):
        return with_chain(outside)
    stop = by_rule("slurm.time-limit") or by_rule("slurm.cancelled")
    own = likeliest_cause(document, failed=ended and not stop, first=first, last=stop.line - 1 if stop else last)
    if stop:
        if own is None or not _led_to(document, own, stop):
            return with_chain(stop)
        own = replace(own, chain=(*own.chain, document.quote(stop.line)))
    # By itself this notice is harmless, but it tells who did the killing.
    notices = (f for f in document.digest.findings if f.rule and f.rule.id == "slurm.memory-touched-limit")
    notice = next((finding for finding in notices if first <= finding.line <= last), None)
    if own and notice and "Killed" in own.text:
        return with_chain(notice._replace(rule=document.rules["slurm.out-of-memory"]))
    return own


def _led_to(document: Document, cause: Cause, stop: Finding) -> bool:
    """Whether Slurm stopped a job that had crashed and hung, or cleared up after a step that had failed."""
    if "TIME LIMIT" not in stop.entry.message and "*** STEP" in stop.entry.message and cause.id != "slurm.cancelled":
        return ordinary_lines(document, cause.place.line, stop.line) <= _LAST_GASP
    is_crash = cause.fatal and not cause.id.startswith(_NO_CRASH)
    return is_crash and ordinary_lines(document, cause.place.line, stop.line) <= _LAST_GASP
