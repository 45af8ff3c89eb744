"""`--markdown` and the screen's export: a report for a GitHub issue."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logtui import __version__, words
from logtui.model import Attempt, Cause, Job, Outcome, Part
from logtui.reading.pastes import REPORT_MARK, SAME_AS
from logtui.reports import verdict
from logtui.reports.evidence import Excerpt, telling_rows
from logtui.reports.gfm import BUDGET, Writer, fenced, table, weight
from logtui.reports.redaction import Redactor
from logtui.systems.explain import is_same_failure
from logtui.view.session import Session, parts_of

_ATTEMPTS = 15
_LOGS = 12
_STORY_BYTES = 3200
_EVIDENCE_BYTES = 1700
_FRAME_BYTES = 1500
_OPEN_LINES = 25


class Report(NamedTuple):
    title: str
    body: str
    redaction: str


def redacted(build: Callable[[Writer], tuple[str, str]], redact: Redactor) -> Report:
    """Build a report twice: the first pass learns the secrets, so that the second finds them anywhere."""
    writer = Writer(redact)
    if redact.enabled:
        build(writer)
        redact.spread()
    title, body = build(writer)
    account = redact.account(body)
    footer = f"Written by logtui {__version__}. " + (writer.prose(account) if redact.enabled else "Not redacted.")
    return Report(title, f"{REPORT_MARK}\n{body}\n\n<sub>{footer}</sub>\n", account)


def job_report(
    session: Session, redact: Redactor, only: Attempt | None = None, comparison: Sequence[str] = ()
) -> Report:
    return redacted(lambda writer: _JobReport(session, session.job, writer, only, comparison).build(), redact)


@dataclass
class _JobReport:
    session: Session
    job: Job
    writer: Writer
    only: Attempt | None
    comparison: Sequence[str]

    def build(self) -> tuple[str, str]:
        job, write = self.job, self.writer
        headline = self._title(job.cause, 120) if job.cause else verdict.headline(job)
        title = f"Job {write.prose(job.id, 80)}: {headline}"
        head = list(self._verdict())
        optional = [*self._other_causes(), *self._attempts()]
        tail = [*self._advice(), *self._notes()]
        # These are bounded, but each bound is generous; the cause and the marked lines come before them.
        left_out = 0
        while sum(map(weight, [*head, *optional, *tail])) > BUDGET // 2 and (optional or tail):
            (optional or tail).pop()
            left_out += 1
        evidence = self._evidence(BUDGET - sum(map(weight, [*head, *optional, *tail])) - 1000)
        cut = [f"*Left out to fit GitHub's limit: {words.count(left_out, 'block')} of details.*"] if left_out else []
        return title, "\n\n".join([*head, *optional, *evidence, *tail, *cut])

    def _title(self, cause: Cause, limit: int = 300) -> str:
        return (self.writer.prose if cause.known else self.writer.code)(cause.title, limit)

    def _verdict(self) -> Iterator[str]:
        job, write = self.job, self.writer
        yield f"## {verdict.glyph(job)} {self._title(job.cause) if job.cause else verdict.headline(job)}"
        if job.cause:
            sentences = [_sentence(qualifier) for qualifier in verdict.qualifiers(job)]
            yield " ".join(
                filter(None, [job.cause.detail and f"**Details:** {write.prose(job.cause.detail)}.", *sentences])
            )
            yield f"The cause is at {write.code(job.cite(job.cause.place))}:"
            yield fenced([write.clean(job.cause.text.strip(), 3000)])
        facts = {"Job": write.code(job.id, 200), "System": job.system, "Status": write.prose(verdict.status(job), 80)}
        facts |= {"Time": words.clock(job.time)} if job.time else {}
        facts |= {name[0].upper() + name[1:]: write.prose(value, 200) for name, value in job.facts.items()}
        yield table(list(facts), [list(facts.values())])

    def _other_causes(self) -> Iterator[str]:
        for cause in self.job.other_causes[:4]:
            detail = f": {self.writer.prose(cause.detail)}" if cause.detail else ""
            yield f"**Also:** {self._title(cause)}{detail} ({self.writer.code(self.job.cite(cause.place))})."

    def _shown_attempts(self) -> list[Attempt]:
        """All of them or, of very many, those around the one that the verdict is about."""
        if self.only:
            return [self.only]
        attempts = self.job.notable_attempts
        start = max(
            0, min(attempts.index(self.job.focus) if self.job.focus in attempts else 0, len(attempts) - _ATTEMPTS)
        )
        return attempts[start : start + _ATTEMPTS]

    def _attempts(self) -> Iterator[str]:
        job, write = self.job, self.writer
        attempts = self._shown_attempts()
        if not job.episodes and len(attempts) < 2:
            return
        yield "### Attempts"
        indexes = sorted({a.episode for a in attempts if a.episode is not None}) or range(len(job.episodes))[-5:]
        if episodes := [job.episodes[index] for index in indexes]:
            yield "\n".join(f"- {e.outcome.glyph} {write.prose(f'{e.name}: {e.story}', 300)}" for e in episodes)
        if attempts:
            yield table(["Attempt", "Started", "Log", "Result"], map(self._attempt_row, attempts))
        if not self.only and (more := len(job.notable_attempts) - len(attempts)):
            yield f"*{words.count(more, 'more attempt')} not listed.*"

    def _attempt_row(self, attempt: Attempt) -> list[str]:
        write = self.writer
        result = self._title(attempt.cause, 120) if attempt.cause else attempt.outcome.value
        return [
            write.prose(verdict.attempt_name(self.job, attempt), 100),
            words.clock(attempt.time, "%H:%M:%S") if attempt.time else "",
            write.code(verdict.attempt_log(self.job, attempt), 150) if attempt.log else "none",
            f"{attempt.outcome.glyph} {result}" + (f", line {attempt.cause.place.line}" if attempt.cause else ""),
        ]

    def _twins(self) -> dict[str, Attempt]:
        """For each log that tells nothing new, the attempt that it repeats."""
        twins: dict[str, Attempt] = {}
        told: list[Attempt] = []
        for attempt in sorted(self._shown_attempts(), key=lambda attempt: attempt is not self.job.focus):
            if attempt.cause and attempt.log and attempt.log == Part(attempt.cause.place.log):
                same = (a for a in told if a.cause and is_same_failure(a.cause, attempt.cause))
                if original := next(same, None):
                    twins[attempt.log.log] = original
                else:
                    told.append(attempt)
        return twins

    def _evidence(self, room: int) -> Iterator[str]:
        job, lens, marks = self.job, self.session.lens, self.session.marks()
        is_shaped = bool(lens.filters) or not lens.folding
        twins = self._twins()
        parts = parts_of(job, self.only)
        parts += [Part(log) for log in marks if all(part.log != log for part in parts)]
        parts = [
            part for part in parts if part.log in marks or part.log not in twins or self._adds_to_filter(part, twins)
        ]
        parts.sort(key=lambda part: part.log not in marks and not (job.cause and part.holds(job.cause.place)))
        order = {part.log: index for index, part in enumerate(parts_of(job, self.only))}
        views = filter(None, map(self.session.finished_view, parts[: max(_LOGS, min(len(marks) + 1, 2 * _LOGS))]))
        excerpts = [Excerpt(view, self.writer) for view in views]
        comparison = [self.writer.clean(line, 200) for line in self.comparison]
        room -= _FRAME_BYTES // 3 * len(excerpts) + _FRAME_BYTES * 2 + min(sum(map(weight, comparison)), room // 3)
        lost_marks = self._fill(excerpts, room, is_shaped)
        excerpts.sort(key=lambda excerpt: order.get(excerpt.view.document.name, len(order)))

        yield from ["### Evidence"] if excerpts else []
        if is_shaped:
            shaping = [self.writer.code(str(filter_), 100) for filter_ in lens.filters[:8]]
            shaping += [f"{words.count(lens.context_lines, 'line')} of context"] if lens.context_lines else []
            yield f"**View:** {', '.join(shaping + ['not folded'] * (not lens.folding))}."
        yield from map(self._block, excerpts)
        shown = {excerpt.view.document.name for excerpt in excerpts}
        if repeats := [self._twin(log, original) for log, original in twins.items() if log not in shown]:
            yield "\n".join(repeats)
        if comparison:
            while sum(map(weight, comparison)) > BUDGET // 6:
                comparison.pop()
            yield f"### Comparison\n\n{fenced(comparison)}"
        cut = [f"the rest of {self.writer.code(e.view.document.name, 60)}" for e in excerpts if e.is_cut and is_shaped]
        cut += [words.count(lost_marks, "marked line")] if lost_marks else []
        cut += [words.count(len(parts) - len(excerpts), "more log")] if len(parts) > len(excerpts) else []
        if cut:
            yield f"*Left out to fit GitHub's limit:* {words.listing(cut)}."

    def _adds_to_filter(self, part: Part, twins: dict[str, Attempt]) -> bool:
        """Whether a filter finds something in a repeated attempt that it does not find in the first."""
        original = twins[part.log].log
        if not self.session.lens.filters or original is None:
            return False

        def hits(of: Part) -> set[str]:
            view = self.session.finished_view(of)
            lines = view.selection.hits(500) if view and view.selection else []
            return {view.document.entry(line).message for line in lines if view}

        return not hits(part) <= hits(original)

    def _fill(self, excerpts: Sequence[Excerpt], room: int, is_shaped: bool) -> int:
        def free(excerpt: Excerpt) -> int:
            return room - sum(other.size for other in excerpts if other is not excerpt)

        job, lost_marks = self.job, 0
        for excerpt in excerpts:
            if job.cause and excerpt.view.part.holds(job.cause.place):
                excerpt.take_cause(job.cause.place.line, room)
        for excerpt in excerpts:
            lost_marks += excerpt.take_lines(sorted(excerpt.view.marks), free(excerpt))
        for index, excerpt in enumerate(excerpts):
            share = excerpt.size + (free(excerpt) - excerpt.size) // (len(excerpts) - index)
            rows = telling_rows(job, excerpt.view, self._shown_attempts())
            if is_shaped:
                excerpt.take_rows(rows, share)
                excerpt.take_rows(excerpt.view.rows(), share)
            else:
                usual = _STORY_BYTES if excerpt.view.part == job.main else _EVIDENCE_BYTES
                excerpt.take_rows(rows, min(share, excerpt.size + usual))
        for excerpt in excerpts:  # what the short logs have left over
            if is_shaped and excerpt.is_cut:
                excerpt.take_rows(excerpt.view.rows(), free(excerpt))
        return lost_marks

    def _block(self, excerpt: Excerpt) -> str:
        view, lines = excerpt.view, excerpt.lines()
        has_cause = self.job.cause is not None and view.part.holds(self.job.cause.place)
        remark = f"({words.count(view.last - view.first + 1, 'line')}{', with the cause' * has_cause})"
        remark = "(this job's lines)" if view.part.only else remark
        if marks := sorted(view.marks):
            remark += f", marked: {words.listing(list(map(str, marks)), 10)}"
        is_open = (has_cause or bool(marks)) and len(lines) <= _OPEN_LINES
        return self.writer.details(
            view.document.name, remark, lines or ["(no line passes the filters)"], is_open=is_open
        )

    def _twin(self, log: str, original: Attempt) -> str:
        write = self.writer
        attempt = next(a for a in self._shown_attempts() if a.log and a.log.log == log)
        assert attempt.cause and original.cause and original.log
        differences = [f"at line {attempt.cause.place.line}"]
        if attempt.seconds is not None:
            differences.append(f"after {words.duration(attempt.seconds)}")
        if attempt.cause.detail != original.cause.detail:
            differences.append(f"but {write.prose(attempt.cause.detail, 200)}")
        return f"- {write.code(log, 60)} {SAME_AS} {write.code(original.log.log, 60)}, {', '.join(differences)}."

    def _advice(self) -> Iterator[str]:
        causes = [self.job.cause, *self.job.other_causes[:4]] if self.job.outcome is not Outcome.SUCCEEDED else []
        advice = dict.fromkeys(cause.advice for cause in causes if cause and cause.advice)
        if advice:
            yield "### What to try\n\n" + "\n".join(f"- {self.writer.advice(text)}" for text in advice)

    def _notes(self) -> Iterator[str]:
        if self.job.notes:
            yield "### Notes\n\n" + "\n".join(f"- {self.writer.prose(note, 300)}." for note in self.job.notes[:12])


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
