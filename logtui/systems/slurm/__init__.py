"""Slurm: one output file is one job, and each requeue in it an attempt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from logtui.model import Attempt, Cause, Job, Outcome, Part, Place
from logtui.reading.names import is_log_like
from logtui.systems.document import Document
from logtui.systems.explain import distinct, explain, quotes
from logtui.systems.files import LogFile
from logtui.systems.format import Finding
from logtui.systems.plain import file_job_id, one_job_a_file, streams
from logtui.systems.plain.reasoning import is_fatal, likeliest_cause, ordinary_lines
from logtui.systems.rules import Kind
from logtui.systems.slurm.grammar import BANNER, OUTPUT, nodes_in
from logtui.systems.system import Case, System

_RESTARTS = ("slurm.requeued", "slurm.preempted", "slurm.node-failure")
_FROM_OUTSIDE = ("slurm.out-of-memory", "slurm.memory-fault", "slurm.node-failure", "slurm.preempted", "slurm.requeued")
"""Whatever a program prints as it dies of these is their consequence. The first outranks the rest."""
_LAST_GASP = 5
"""Ordinary lines that a dying program may still write after Slurm's banner."""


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
        if last.cause and last.cause.id in _RESTARTS:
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
            traits=frozenset(("ran on", node) for node in nodes_in(text)),
        )


def _job_id(case: Case, text: str) -> str:
    named = re.match(r"slurm-(\d[\d_]*)\.", case.files[0].usual_name)
    found = named or re.search(r"(?:\*\*\* JOB |\*\*\* STEP |StepId=)(\d+)", text)
    return found[1] if found else file_job_id(case)


def _attempts(document: Document) -> Iterator[Attempt]:
    errors = [finding for finding in document.digest.findings if finding.is_error]
    starts = [document.log.first, *_restarts(document, errors)]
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
    """A script may go on after one of its steps has died, but not after the whole job was cancelled."""
    return "*** JOB" not in finding.entry.message and ordinary_lines(document, finding.line, end) > 10 * _LAST_GASP


def _restarts(document: Document, errors: Sequence[Finding]) -> Iterator[int]:
    """Nothing marks the start of a run; the only sign is output after the banner that ended the one before."""
    start = 0
    for finding in errors:
        if finding.line < start or not (
            finding.rule and finding.rule.id in _RESTARTS and BANNER.search(finding.entry.message)
        ):
            continue
        for line, entry in document.entries(finding.line + 1, finding.line + 200):
            again = BANNER.search(entry.message)
            is_new_banner = again and abs((document.seconds(line) or 0) - (document.seconds(finding.line) or 0)) > 60
            if is_new_banner or (
                ordinary_lines(document, line - 1, line + 1) and not entry.message.startswith(("srun: ", "slurmstepd"))
            ):
                start = line
                yield line
                break


def _cause(document: Document, errors: Sequence[Finding], first: int, last: int, ended: bool) -> Cause | None:
    def by_rule(rule_id: str) -> Finding | None:
        return next(
            (f for f in errors if f.rule and f.rule.id == rule_id and not _outlived(document, f, last + 1)), None
        )

    def with_chain(finding: Finding) -> Cause:
        follows = [
            f
            for f in errors
            if f is not finding and (f.line > finding.line or f.kind in (Kind.SYMPTOM, Kind.CONSEQUENCE))
        ]
        return explain(document, finding, quotes(document, follows))

    if outside := next(filter(None, map(by_rule, _FROM_OUTSIDE)), None):
        return with_chain(outside)
    if limit := by_rule("slurm.time-limit"):
        # A program that crashed and hung its job is why the time ran out. A mere error line is not.
        crash = likeliest_cause(document, failed=False, first=first, last=limit.line - 1)
        if crash and crash.known and not crash.id.startswith("slurm.") and document.rules[crash.id].fatal:
            return replace(crash, chain=(*crash.chain, document.quote(limit.line)))
        return with_chain(limit)
    if (cancel := by_rule("slurm.cancelled")) and not likeliest_cause(
        document, failed=False, first=first, last=cancel.line - 1
    ):
        return with_chain(cancel)
    return likeliest_cause(document, failed=ended, first=first, last=last)
