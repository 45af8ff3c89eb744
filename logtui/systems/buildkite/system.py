"""Buildkite: one log is one job. The agent's own error only wraps the cause above it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from logtui.diagnosis.explain import explain
from logtui.diagnosis.findings import Finding
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.ranking import likeliest_cause
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.diagnosis.streams import file_job_id, one_job_a_file
from logtui.model import Cause, Job, LogRange, Outcome, Section
from logtui.systems.base import System
from logtui.systems.buildkite.format import BUILD, BuildCollector, facts_in
from logtui.systems.slurm.format import nodes_in


class Buildkite(System):
    name = "buildkite"
    formats = (BUILD,)

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        return one_job_a_file([file for file in files if self.owns(file) or file.is_log_like])

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        job = Job(file_job_id(inputs), str(inputs.path), self.name, Outcome.UNKNOWN)
        log = next(iter(inputs.logs(BUILD)), None)
        if log is None:
            return job
        collector = log.collector_as(BuildCollector)
        findings = collector.findings
        wrapper = next((f for f in findings if f.rule and f.rule.fatal and f.rule.id.startswith("buildkite.")), None)
        # The agent does not announce success, but it runs its last hooks without having announced a failure.
        has_wound_up = any(
            "pre-exit hook" in title or "post-command hook" in title for _, title in collector.groups[-4:]
        )
        cause = _cause(log, wrapper) if wrapper else None if has_wound_up else likeliest_cause(log, failed=False)
        facts = facts_in(log.file.sample.text)
        nodes = nodes_in("\n".join(f.entry.message for f in findings)) or set(filter(None, [facts.pop("node", None)]))
        return replace(
            job,
            outcome=Outcome.FAILED if wrapper else Outcome.SUCCEEDED if has_wound_up else Outcome.UNKNOWN,
            cause=cause,
            main=LogRange(log.name),
            sections=tuple(_sections(log, collector, cause)),
            time=log.time_near(cause.place.line if cause else log.scanned),
            facts=facts | ({"node": ", ".join(sorted(nodes))} if nodes else {}),
            traits=frozenset(("ran on", node) for node in nodes),
        )


def _cause(log: ScannedLog, wrapper: Finding) -> Cause:
    if wrapper.rule and wrapper.rule.id == "buildkite.cancelled":
        return explain(log, wrapper)
    # What went wrong in an earlier group did not stop the job.
    first = max((line for line, _ in log.collector_as(BuildCollector).groups if line <= wrapper.line), default=0)
    return likeliest_cause(log, failed=True, first=first, last=wrapper.line) or explain(log, wrapper)


def _sections(log: ScannedLog, collector: BuildCollector, cause: Cause | None) -> Iterator[Section]:
    """The groups that start out folded: not the failing one, nor the last, which may still be growing."""
    for (first, title), (following, _) in zip(collector.groups, collector.groups[1:], strict=False):
        if first not in collector.opened and not (cause and first <= cause.place.line < following):
            yield Section(first, following - 1, title)
