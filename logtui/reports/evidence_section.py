"""The part of a job's report that quotes its logs."""

from collections.abc import Iterator, Sequence

from logtui import formatting
from logtui.diagnosis.explain import is_same_failure
from logtui.discovery.pastes import SAME_AS
from logtui.model import Attempt, LogRange
from logtui.reports.excerpts import LogExcerpt, telling_rows
from logtui.reports.github_markdown import MarkdownWriter
from logtui.view.attempts import parts_of
from logtui.view.session import JobSession

_LOGS = 16
_STORY_BYTES = 3200
_EVIDENCE_BYTES = 1700
_FRAME_BYTES = 500
"""For what stands around each log's lines."""
_OPEN_LINES = 25


class EvidenceSection:
    def __init__(
        self, session: JobSession, writer: MarkdownWriter, only: Attempt | None, attempts: Sequence[Attempt]
    ) -> None:
        self.session = session
        self.job = session.job
        self.writer = writer
        self.attempts = attempts
        self._parts = parts_of(self.job, only)
        # Without filters the report picks the telling lines itself; with them it shows the user's view.
        self._is_shaped = bool(session.view_options.filters) or not session.view_options.folding

    def blocks(self, room: int) -> Iterator[str]:
        twins = self._twins()
        parts = self._worth_quoting(twins)
        views = filter(None, map(self.session.finished_view, parts[:_LOGS]))
        excerpts = [LogExcerpt(view, self.writer) for view in views]
        quoted = {excerpt.view.part.log for excerpt in excerpts}
        repeats = [self._twin(log, original) for log, original in twins.items() if log not in quoted]
        lost_marks = self._fill(excerpts, room - _FRAME_BYTES * (len(excerpts) + len(repeats) + 3))
        order = {part.log: index for index, part in enumerate(self._parts)}
        excerpts.sort(key=lambda excerpt: order.get(excerpt.view.part.log, len(order)))

        yield from ["### Evidence", *self._view()] if excerpts else []
        yield from map(self._block, excerpts)
        yield from ["\n".join(repeats)] if repeats else []
        cut = [f"the rest of {self.writer.code(e.view.part.log, 60)}" for e in excerpts if e.is_cut and self._is_shaped]
        cut += [formatting.count(lost_marks, "marked line")] if lost_marks else []
        cut += [formatting.count(len(parts) - len(excerpts), "more log")] if len(parts) > len(excerpts) else []
        if cut:
            yield f"*Left out to fit GitHub's limit:* {formatting.listing(cut)}."

    def _worth_quoting(self, twins: dict[str, Attempt]) -> list[LogRange]:
        """The logs that say something new, those with the cause or a mark first."""
        cause, marks = self.job.cause, self.session.marks()
        parts = [p for p in self._parts if p.log in marks or p.log not in twins or self._adds_to_filter(p, twins)]
        parts += [LogRange(log) for log in marks if all(part.log != log for part in parts)]
        return sorted(parts, key=lambda part: (not (cause and part.holds(cause.place)), part.log not in marks))

    def _view(self) -> Iterator[str]:
        view_options = self.session.view_options
        shaping = [self.writer.code(str(filter_), 100) for filter_ in view_options.filters]
        shaping += (
            [f"{formatting.count(view_options.context_lines, 'line')} of context"]
            if view_options.filters and view_options.context_lines
            else []
        )
        shaping += [] if view_options.folding else ["not folded"]
        yield from [f"**View:** {', '.join(shaping[:10])}."] if shaping else []

    def _twins(self) -> dict[str, Attempt]:
        """For each log that tells nothing new, the attempt that it repeats."""
        twins: dict[str, Attempt] = {}
        told: list[Attempt] = []
        for attempt in sorted(self.attempts, key=lambda attempt: attempt is not self.job.focus):
            if attempt.cause and attempt.log and attempt.log == LogRange(attempt.cause.place.log):
                same = (a for a in told if a.cause and is_same_failure(a.cause, attempt.cause))
                if original := next(same, None):
                    twins[attempt.log.log] = original
                else:
                    told.append(attempt)
        return twins

    def _adds_to_filter(self, part: LogRange, twins: dict[str, Attempt]) -> bool:
        """Whether a filter finds something in a repeated attempt that it does not find in the first."""
        original = twins[part.log].log
        if not self.session.view_options.filters or original is None:
            return False

        def hits(of: LogRange) -> set[str]:
            view = self.session.finished_view(of)
            lines = view.selection.hits(500) if view and view.selection else []
            return {view.log.entry(line).message for line in lines if view}

        return not hits(part) <= hits(original)

    def _fill(self, excerpts: Sequence[LogExcerpt], room: int) -> int:
        def free(excerpt: LogExcerpt) -> int:
            return room - sum(other.size for other in excerpts if other is not excerpt)

        job, lost_marks = self.job, 0
        for excerpt in excerpts:
            if job.cause and excerpt.view.part.holds(job.cause.place):
                excerpt.take_cause(job.cause.place.line, room)
        for excerpt in excerpts:
            lost_marks += excerpt.take_lines(sorted(excerpt.view.marks), free(excerpt))
        for index, excerpt in enumerate(excerpts):
            share = excerpt.size + (free(excerpt) - excerpt.size) // (len(excerpts) - index)
            rows = telling_rows(job, excerpt.view, self.attempts)
            if self._is_shaped:
                excerpt.take_rows(rows, share)
                excerpt.take_rows(excerpt.view.rows(), share)
            else:
                usual = _STORY_BYTES if excerpt.view.part == job.main else _EVIDENCE_BYTES
                excerpt.take_rows(rows, min(share, excerpt.size + usual))
        for excerpt in excerpts:  # what the short logs have left over
            if self._is_shaped and excerpt.is_cut:
                excerpt.take_rows(excerpt.view.rows(), free(excerpt))
        return lost_marks

    def _block(self, excerpt: LogExcerpt) -> str:
        view, lines = excerpt.view, excerpt.lines()
        has_cause = self.job.cause is not None and view.part.holds(self.job.cause.place)
        remark = f"({formatting.count(view.last - view.first + 1, 'line')}{', with the cause' * has_cause})"
        remark = "(this job's lines)" if view.part.only else remark
        if marks := sorted(view.marks):
            remark += f", marked: {formatting.listing(list(map(str, marks)), 10)}"
        is_open = (has_cause or bool(marks)) and len(lines) <= _OPEN_LINES
        return self.writer.details(view.part.log, remark, lines or ["(no line passes the filters)"], is_open=is_open)

    def _twin(self, log: str, original: Attempt) -> str:
        write = self.writer
        attempt = next(a for a in self.attempts if a.log and a.log.log == log)
        assert attempt.cause and original.cause and original.log
        differences = [f"at line {attempt.cause.place.line}"]
        if attempt.seconds is not None:
            differences.append(f"after {formatting.duration(attempt.seconds)}")
        if attempt.cause.detail != original.cause.detail:
            differences.append(f"but {write.prose(attempt.cause.detail, 200)}")
        return f"- {write.code(log, 60)} {SAME_AS} {write.code(original.log.log, 60)}, {', '.join(differences)}."
