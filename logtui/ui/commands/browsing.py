"""The commands that open a list or a page about the job."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from rich.text import Text

from logtui import formatting
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.errors import LogtuiError
from logtui.jobs.comparison import ComparedLog, Comparison
from logtui.model import Attempt, FileSummary, LineRef, LogRange, Quote
from logtui.reports import summary, verdict
from logtui.ui.job_state import JobViewState
from logtui.ui.screens.base import BaseScreen
from logtui.ui.screens.dialogs import ListPicker, TextPage
from logtui.ui.widgets.canvas import styled
from logtui.view.annotations import LineAnnotations
from logtui.view.query import SearchQuery
from logtui.view.trace import Trace, TraceSubject, subjects

T = TypeVar("T")


class _Difference(NamedTuple):
    text: Text
    place: LineRef | None = None


class _Rival(NamedTuple):
    """Something to compare the current attempt with."""

    name: str
    part: LogRange
    log: ScannedLog | None = None


class Browsing:
    def __init__(self, screen: BaseScreen, state: JobViewState) -> None:
        self._screen = screen
        self._state = state

    def do_verdict(self) -> None:
        palette, job = self._screen.palette, self._state.job
        styles = {"✖": palette["cause"], "↳": palette["consequence"], "▲": palette["warning"], "✔": palette["success"]}
        lines = [styled((line, styles.get(line.strip()[:1], palette["text"]))) for line in summary.job_summary(job)]
        self._screen.app.push_screen(TextPage(job.path, lambda _: lines))

    def do_open_file(self) -> None:
        palette, files = self._screen.palette, self._state.job.files
        width = min(60, max((len(file.log) for file in files), default=0))

        def render(file: FileSummary, _: int) -> Text:
            lines = "" if file.lines is None else formatting.count(file.lines, "line")
            return styled(
                (f"{file.log:{width}}  ", palette["text"]), (f"{file.format:18}{lines:>16}", palette["muted"])
            )

        self._pick("Open a file", files, render, lambda file: self._state.open_file(file.log))

    def do_attempts(self) -> None:
        state, palette = self._state, self._screen.palette
        job, attempts = state.job, state.attempts
        if state.attempt is None:
            raise LogtuiError("This job has no attempts to list")

        def describe(attempt: Attempt) -> str:
            said = attempt.cause.title[:300] if attempt.cause else attempt.outcome.value
            return f"{said} · {attempt.task or verdict.attempt_log(job, attempt)}"

        def render(attempt: Attempt, _: int) -> Text:
            name = f"{verdict.attempt_name(job, attempt):26}  "
            return styled(
                (f"{attempt.outcome.glyph} ", palette.outcome(attempt.outcome)),
                (name, palette["strong"]),
                (describe(attempt), palette["text"]),
            )

        title = "Tasks that failed or were retried" if state.attempt.task else "Attempts"
        self._pick(
            title,
            attempts,
            render,
            state.choose,
            attempts.index(state.attempt),
            lambda a: f"{verdict.attempt_name(job, a)} {describe(a)}",
        )

    def do_trace(self) -> None:
        palette, row = self._screen.palette, self._state.pane.row
        found = subjects(self._state.view.log.entry(row.first)) if row and not row.is_folded else []
        if not found:
            raise LogtuiError("This line names no instance, volume, container, pid or path")
        if len(found) == 1:
            self._trace(found[0])
        else:
            self._pick(
                "Trace which?",
                found,
                lambda s, _: styled((f"{s.kind:11}", palette["muted"]), (s.name, palette["text"])),
                self._trace,
            )

    def do_compare(self) -> None:
        state, job, against = self._state, self._state.job, self._screen.host.request.against
        own = state.attempt.log if state.attempt else job.main
        if own is None:
            raise LogtuiError("This attempt has no log to compare")
        siblings = job.siblings(state.attempt) if state.attempt else []
        others = [*siblings, *(attempt for attempt in state.attempts[:200] if attempt not in siblings)]
        rivals = [_Rival(str(against.file.path), LogRange(against.name), against)] if against else []
        name = partial(verdict.attempt_name if state.attempt and state.attempt.task else verdict.attempt_log, job)
        rivals += [_Rival(name(attempt), attempt.log) for attempt in others if attempt.log and attempt.log != own]
        mine = _Rival(name(state.attempt) if state.attempt else own.log, own)
        if not rivals:
            raise LogtuiError("There is no other attempt with a log; --against LOG gives one to compare with")
        if len(rivals) == 1 or against:
            self._compare(mine, rivals[0])
        else:
            self._pick(
                f"Compare {mine.name} with",
                rivals,
                lambda r, _: styled((r.name, self._screen.palette["text"])),
                lambda r: self._compare(mine, r),
            )

    def _pick(
        self,
        title: str,
        items: Sequence[T],
        render: Callable[[T, int], Text],
        chosen: Callable[[T], object],
        start: int = 0,
        searchable: Callable[[T], str] | None = None,
    ) -> None:
        def choose(item: T) -> None:
            self._state.pause()
            chosen(item)

        self._screen.app.push_screen(ListPicker(title, lambda: items, render, choose, start=start, words=searchable))

    def _go(self, place: LineRef | None) -> None:
        if place:
            self._state.pause()
            self._state.go_to(place)

    def _trace(self, subject: TraceSubject) -> None:
        session, palette = self._state.session, self._screen.palette
        trace, query = Trace(subject), SearchQuery(subject.pattern)
        request = session.run(trace.run(session.reader, session.job))

        def render(mention: Quote, width: int) -> Text:
            where = f"{formatting.shorten(mention.place.log, 24)}:{mention.place.line}"
            text = styled((mention.text.strip(), palette["text"]))
            spans = query.spans(text.plain)
            for start, end in spans:
                text.stylize(palette["match"], start, end)
            hidden = max(0, spans[0][1] - (width - 32)) if spans else 0
            return styled((f"{where:20} ", palette["accent"]), ("…" * bool(hidden), palette["muted"])) + text[hidden:]

        def status() -> str:
            listed = f", {len(trace.mentions):,} listed" if len(trace.mentions) < trace.total else ""
            return "searching…" if not request.is_done else formatting.count(trace.total, "mention") + listed

        picker = ListPicker(
            f"{subject.kind} {subject.name}",
            lambda: trace.mentions,
            render,
            lambda m: self._go(m.place),
            words=lambda m: f"{m.place.log} {m.text}",
            status=status,
        )
        self._screen.app.push_screen(picker)

    def _compare(self, one: _Rival, other: _Rival) -> None:
        session = self._state.session
        rows: list[_Difference] = []

        def work() -> Iterator[None]:
            first, second = (rival.log or session.reader.open(rival.part.log) for rival in (one, other))
            if first and second:
                comparison = Comparison(ComparedLog(first, one.part), ComparedLog(second, other.part))
                yield from comparison.run(session.reader)
                rows.extend(self._differences(comparison, (one.name, other.name), other.log))

        request = session.run(work())
        title = f"{one.name} and {other.name}, with times, pids and addresses masked"
        picker = ListPicker(
            title,
            lambda: rows,
            lambda row, _: row.text,
            lambda row: self._go(row.place),
            status=lambda: "comparing…" * (not request.is_done),
        )
        self._screen.app.push_screen(picker)

    def _differences(
        self, comparison: Comparison, names: tuple[str, str], outsider: ScannedLog | None
    ) -> Iterator[_Difference]:
        palette = self._screen.palette
        for heading, side, patterns in summary.comparison_sections(comparison, names):
            yield _Difference(styled((heading, palette["key"])))
            roles = {} if side.log is outsider else LineAnnotations(self._state.job, side.log.name).roles
            for pattern in patterns:
                line = side.first_lines[pattern]
                counts = [each.counts[pattern] for each in comparison if each.counts[pattern]]
                times = " and ".join(f"×{count:,}" for count in dict.fromkeys(counts)) if max(counts) > 1 else ""
                role = roles.get(line) or side.log.role(line)
                text = styled(
                    (f"{line:>8} ", palette["muted"]),
                    (f"{role.glyph if role else ' '} {pattern.text[:400]}", palette.role(role)),
                    (f"  {times}", palette["muted"]),
                )
                yield _Difference(text, None if side.log is outsider else LineRef(side.log.name, line))
            yield _Difference(Text())
