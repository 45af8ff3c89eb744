"""The diagnosis of a Buildkite job. The agent says that it failed, and the lines above that say why."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from logtui.logs.found_log import FoundLog
from logtui.model import Cause, Job, LogRange, Outcome, Section
from logtui.systems.base import System
from logtui.systems.buildkite.format import BUILD, BuildCollector, facts_in
from logtui.systems.slurm.format import nodes_in
from logtui.verdict.assessment import Assessment
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.segments import Segment
from logtui.verdict.single_file_jobs import job_id_from_file, one_job_per_log


class Buildkite(System):
    """The Buildkite CI service. One log is one job."""

    name = "buildkite"
    formats = (BUILD,)

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        return one_job_per_log(files, self.owns)

    def diagnose(self, inputs: DiagnosisInput) -> Job:
        job = Job(job_id_from_file(inputs), str(inputs.path), self.name, Outcome.UNKNOWN)
        logs = inputs.logs(BUILD)
        if not logs:
            return job
        log = logs[0]
        collector = log.collector_as(BuildCollector)
        assessment = Assessment([Segment.of(log)])
        cause = assessment.cause
        facts = facts_in(log.file.sample.text)
        # The nodes that Slurm names come before the agent's own.
        nodes = nodes_in("\n".join(finding.entry.message for finding in collector.findings))
        if not nodes and "node" in facts:
            nodes = {facts.pop("node")}
        if nodes:
            facts["node"] = ", ".join(sorted(nodes))
        return replace(
            job,
            outcome=assessment.outcome,
            cause=cause,
            suspects=assessment.suspects,
            trouble_seen=assessment.trouble_seen,
            main=LogRange(log.name),
            sections=tuple(_folded_sections(collector, cause)),
            time=log.time_near(cause.place.line if cause else log.last_scanned_line),
            facts=facts,
            traits=frozenset(("ran on", node) for node in nodes),
        )


def _folded_sections(collector: BuildCollector, cause: Cause | None) -> Iterator[Section]:
    """The groups that start out folded: not an expanded one, nor the failing one, nor the last, which may yet grow."""
    for group, following in pairwise(collector.groups):
        holds_cause = cause is not None and group.first <= cause.place.line < following.first
        if group.first not in collector.expanded and not holds_cause:
            yield Section(group.first, following.first - 1, group.title)
