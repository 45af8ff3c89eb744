"""The diagnosis of a Slurm job: its attempts, and whether Slurm or the program itself ended each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Attempt, Job, LineRef, LogRange, Outcome
from logtui.systems.base import System, TraceRule
from logtui.systems.slurm.account_format import ACCOUNT, PROGRAMS
from logtui.systems.slurm.format import OUTPUT, job_id_in_messages, job_id_in_name, nodes_in
from logtui.systems.slurm.requeues import attempt_starts
from logtui.systems.slurm.settling import diagnose_with_account, settle_other_system
from logtui.systems.slurm.states import JOB_ID
from logtui.verdict.assessment import Assessment
from logtui.verdict.explain import distinct_causes
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.segments import Segment
from logtui.verdict.single_file_jobs import job_id_from_file, log_to_show, one_job_per_log, open_stderr_first

if TYPE_CHECKING:
    from logtui.sources.mirror import Mirror
    from logtui.sources.scheduler import JobQuery

_UNKNOWN_NOTE = "Slurm writes nothing when a job ends well; sacct knows its final state"


class Slurm(System):
    """The Slurm scheduler. One output file, or a pair of streams, is one job, and each requeue in it a new attempt."""

    name = "slurm"
    formats = (ACCOUNT, OUTPUT)
    scheme = "slurm"
    programs = PROGRAMS
    trace_rules = (TraceRule(80, "node", r"(?: ON | on host |Node failure on )(?!i-)([\w.-]*\w)"),)

    def is_job_id(self, text: str) -> bool:
        return bool(re.fullmatch(JOB_ID, text))

    def mirror(self, query: "JobQuery") -> "Mirror":
        from logtui.systems.slurm.source import SlurmMirror

        return SlurmMirror(query)

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        return one_job_per_log(files, self.owns)

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        if not inputs.accounts:
            job = self._diagnose_output(inputs)
            return (
                replace(job, notes=(*job.notes, _UNKNOWN_NOTE)) if job.main and job.outcome is Outcome.UNKNOWN else job
            )
        return diagnose_with_account(inputs, partial(self._diagnose_output, inputs))

    def settle(self, job: Job, inputs: DiagnosisInput) -> Job:
        return settle_other_system(job, inputs)

    def _diagnose_output(self, inputs: DiagnosisInput, has_failed: bool = False) -> Job:
        """The job as its output alone shows it. `has_failed` says that its script is known to have failed."""
        logs = open_stderr_first(inputs)
        if not logs:
            return Job(job_id_from_file(inputs), str(inputs.path), self.name, Outcome.UNKNOWN)
        # Slurm writes its banners to one stream only, so the others are weighed whole, with the last attempt.
        *requeued, current = max((_split_at_requeues(inputs, log) for log in logs), key=len)
        streams = [current if log is current.log else Segment.of(log) for log in logs]
        assessment = Assessment(streams, has_failed=has_failed)
        cause = assessment.cause
        shown = streams[logs.index(current.log if requeued else log_to_show(logs, [cause, *assessment.suspects]))]
        earlier = [_requeued_attempt(inputs, number, each) for number, each in enumerate(requeued, 1)]
        attempts = (*earlier, _attempt(len(earlier) + 1, shown, assessment))
        messages = "\n".join(map(_messages_in, streams))
        nodes = nodes_in(messages)
        return Job(
            id=_job_id(inputs, messages),
            path=str(inputs.path),
            system=self.name,
            outcome=assessment.outcome,
            cause=cause,
            other_causes=distinct_causes(filter(None, (each.cause for each in earlier)), cause) if cause else (),
            suspects=assessment.suspects,
            trouble_seen=assessment.trouble_seen,
            attempts=attempts,
            main=LogRange(shown.log.name),
            notes=tuple(_notes(assessment)),
            settling_seconds=assessment.settling_seconds,
            time=shown.log.time_near(shown.last),
            facts={"node": ", ".join(sorted(nodes))} if nodes else {},
            traits=frozenset(("ran on", node) for node in nodes),
        )


def _split_at_requeues(inputs: DiagnosisInput, log: ScannedLog) -> list[Segment]:
    """The lines of each attempt in a log, of which there is at least one."""
    starts = [*attempt_starts(log, inputs.cache_for(log)), log.last_scanned_line + 1]
    return [Segment(log, first, next_start - 1) for first, next_start in pairwise(starts)]


def _requeued_attempt(inputs: DiagnosisInput, number: int, segment: Segment) -> Attempt:
    """An attempt that another has followed. It is assessed only once."""
    cache, key = inputs.cache_for(segment.log), (number, segment)
    if not isinstance(attempt := cache.get(key), Attempt):
        attempt = cache[key] = _attempt(number, segment, Assessment([segment], has_failed=True))
    return attempt


def _attempt(number: int, segment: Segment, assessment: Assessment) -> Attempt:
    log, first, last = segment
    was_requeued = last < log.last_scanned_line
    return Attempt(
        number,
        assessment.outcome,
        log=LogRange(log.name, first, last if was_requeued else None),
        start=LineRef(log.name, first) if first <= last else None,
        lines=(first, first) if was_requeued or number > 1 else None,
        cause=assessment.cause,
    )


def _messages_in(segment: Segment) -> str:
    """The messages of a segment's findings, one on each line."""
    return "\n".join(finding.entry.message for finding in filter(segment.holds, segment.log.collector.findings))


def _notes(last_attempt: Assessment) -> Iterator[str]:
    finding = last_attempt.ranking.finding
    if finding and finding.rule and finding.rule.requeues:
        yield "If the job was requeued, its next run overwrites this file unless --open-mode=append is set"


def _job_id(inputs: DiagnosisInput, messages: str) -> str:
    """Slurm's number for the job, from its file's name or else from its messages. Failing both, the file's name."""
    return job_id_in_name(inputs.files[0].usual_name) or job_id_in_messages(messages) or job_id_from_file(inputs)
