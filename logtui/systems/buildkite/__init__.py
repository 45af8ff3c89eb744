"""Buildkite: one log is one job. The agent's own error only wraps the cause above it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from logtui.model import Cause, Job, Outcome, Part, Section
from logtui.reading.names import is_log_like
from logtui.systems.buildkite.grammar import BUILD, BuildDigest, facts_in
from logtui.systems.document import Document
from logtui.systems.explain import explain
from logtui.systems.files import LogFile
from logtui.systems.format import Finding
from logtui.systems.plain import file_job_id, one_job_a_file
from logtui.systems.plain.reasoning import likeliest_cause
from logtui.systems.slurm.grammar import nodes_in
from logtui.systems.system import Case, System


class Buildkite(System):
    name = "buildkite"
    formats = (BUILD,)

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        return one_job_a_file([file for file in files if self.owns(file) or is_log_like(file.name)])

    def diagnose(self, case: Case) -> Job:
        job = Job(file_job_id(case), str(case.path), self.name, Outcome.UNKNOWN)
        document = next(iter(case.documents(BUILD)), None)
        if document is None:
            return job
        digest = document.digest_as(BuildDigest)
        findings = digest.findings
        wrapper = next((f for f in findings if f.rule and f.rule.fatal and f.rule.id.startswith("buildkite.")), None)
        # The agent does not announce success, but it runs its last hooks without having announced a failure.
        has_wound_up = any("pre-exit hook" in title or "post-command hook" in title for _, title in digest.groups[-4:])
        cause = (
            _cause(document, wrapper) if wrapper else None if has_wound_up else likeliest_cause(document, failed=False)
        )
        facts = facts_in(document.file.sample.text)
        nodes = nodes_in("\n".join(f.entry.message for f in findings)) or set(filter(None, [facts.pop("node", None)]))
        return replace(
            job,
            outcome=Outcome.FAILED if wrapper else Outcome.SUCCEEDED if has_wound_up else Outcome.UNKNOWN,
            cause=cause,
            main=Part(document.name),
            sections=tuple(_sections(document, digest, cause)),
            time=document.time_near(cause.place.line if cause else document.scanned),
            facts=facts | ({"node": ", ".join(sorted(nodes))} if nodes else {}),
            traits=frozenset(("ran on", node) for node in nodes),
        )


def _cause(document: Document, wrapper: Finding) -> Cause:
    if wrapper.rule and wrapper.rule.id == "buildkite.cancelled":
        return explain(document, wrapper)
    # What went wrong in an earlier group did not stop the job.
    first = max((line for line, _ in document.digest_as(BuildDigest).groups if line <= wrapper.line), default=0)
    return likeliest_cause(document, failed=True, first=first, last=wrapper.line) or explain(document, wrapper)


def _sections(document: Document, digest: BuildDigest, cause: Cause | None) -> Iterator[Section]:
    """The groups that start out folded: not the failing one, nor the last, which may still be growing."""
    for (first, title), (following, _) in zip(digest.groups, digest.groups[1:], strict=False):
        if first not in digest.opened and not (cause and first <= cause.place.line < following):
            yield Section(first, following - 1, title)
