"""The title bar and the verdict at the top of the job screen."""

import time
from collections.abc import Iterator, Sequence

from rich.style import Style
from rich.text import Text
from textual.message import Message

from logtui.jobs.provisional import ProvisionalCause
from logtui.model import Cause, Episode, Job, Outcome, Phase
from logtui.reports import verdict
from logtui.reports.history import History, Remark
from logtui.support import formatting
from logtui.ui.fitting import abbreviated, fitted, left_and_right, wrapped, wrapped_keeping_end
from logtui.ui.styled_text import styled
from logtui.ui.widgets.canvas import Canvas

_QUIET_SECONDS = 900
ROOMY_HEIGHT = 32
"""The height of screen from which there is room for more than the least."""
_FULL_LINES = 4
_OPTIONAL_WORDS = ("probably the ", "'s fault")
"""What is dropped from the owner's name, in this order, if the headline then fits into one line."""


class TitleBar(Canvas):
    """The top line: the job's id and status, and at the right what logtui is busy with."""

    def draw(self, job: Job, activity: Text, *, has_verdict: bool) -> None:
        palette, width = self.palette, self.app.size.width
        if has_verdict:
            episode = _latest_episode(job)
            title = styled(
                (f" {formatting.shorten(job.id, max(21, width // 3))}  ", palette["strong"]),
                (verdict.status(job), palette.outcome(job.outcome)),
                (f"  {episode.name}: {episode.summary}" if episode else f"  {job.system}", palette["muted"]),
            )
        else:
            title = styled((f" {job.id}", palette["strong"]))
        title = abbreviated(title, width - activity.cell_len - 1, keep=[(0, len(job.id) + 1)])
        self.show_text([left_and_right(title, activity, width)])


class VerdictPanel(Canvas):
    """The few lines that say what failed, where, and what to try."""

    class Clicked(Message):
        """The user has clicked on the verdict."""

    def __init__(self) -> None:
        super().__init__()
        self._drawn_for: object = None
        self._forms: list[list[Text]] = []
        """The verdict's lines in brief, and in full."""
        self._shown: list[Text] = []

    def draw_while_reading(self, job: Job, provisional: ProvisionalCause | None) -> None:
        """Show what the ends of the logs suggest, if anything, until there is a verdict."""
        inputs = provisional, self.palette, self.app.size
        if inputs != self._drawn_for:
            waiting = styled((" Reading; the verdict comes when the end is reached", self.palette["muted"]))
            lines = list(self._provisional_lines(job, provisional)) if provisional else [waiting]
            self._drawn_for, self._forms = inputs, [lines]
            self.show_text(lines)

    def draw(self, job: Job, phase_began: float | None, history: History, tip: str = "", spare_rows: int = 0) -> None:
        """Show the verdict, more fully if the panes leave enough `spare_rows` when it is brief.

        `phase_began` is when a running job was seen to enter its phase, if that was seen. `tip` stands in for advice.
        """
        phase = _describe_phase(job.phase, phase_began) if job.phase else ""
        remarks = list(history.remarks(job.cause)) if job.cause else []
        inputs = job, self.palette, self.app.size, phase, remarks, tip
        if inputs != self._drawn_for:
            self._drawn_for, self._shown = inputs, []
            usual = 2 if self.app.size.height >= ROOMY_HEIGHT else 1
            self._forms = [list(self._lines(job, phase, remarks, tip, max_lines)) for max_lines in (usual, _FULL_LINES)]
        brief, full = self._forms
        lines = full if len(full) - len(brief) <= max(0, spare_rows) else brief
        if lines is not self._shown:
            self._shown = lines
            self.show_text(lines)

    @property
    def brief_height(self) -> int:
        return len(self._forms[0]) if self._forms else 1

    def on_click(self) -> None:
        self.post_message(self.Clicked())

    def _lines(self, job: Job, phase: str, remarks: Sequence[Remark], tip: str, max_lines: int) -> Iterator[Text]:
        """The verdict, with at most `max_lines` for each of its lesser parts."""
        palette, width = self.palette, self.app.size.width
        if job.phase:
            yield abbreviated(styled((f" ● {phase}", palette["key"])), width)
        if job.cause or not job.phase or verdict.is_worrying(job):
            yield from wrapped_keeping_end(self._headline(job), width, 2, max(3, max_lines), indent=3)
        if job.cause:
            where = formatting.shorten(job.cite(job.cause.place), 60)
            detail = f" · {formatting.shorten(job.cause.detail, 600)}" if job.cause.detail else ""
            evidence = styled((f"   {where}", palette["accent"]), (detail, palette["text"]))
            yield from wrapped_keeping_end(evidence, width, max(2, max_lines), max(2, max_lines), indent=3)
            yield from self._advice(job.cause.advice or tip, max_lines)
        if past := " · ".join(str(remark) for remark in remarks if not remark.is_note):
            yield fitted(styled((f"   {past}", palette["accent"])), width)
        notes = [remark.text for remark in remarks if remark.is_note]
        yield from self._labelled("   Note: ", notes, palette["mark"], max_lines)
        others = [_describe_cause(job, cause) for cause in job.other_causes]
        yield from self._labelled(" ✖ Also: ", others, palette["consequence"], max_lines)
        suspects = [f"{job.cite(suspect.place)} · {suspect.title}" for suspect in job.suspects_to_show]
        label = " ? Or: " if job.cause else " ? Suspect: "
        yield from self._labelled(
            label, suspects, palette["text"], max(max_lines, len(suspects)) if max_lines > 1 else 1
        )
        counted = [verdict.counted(job, lines) for lines in job.counted]
        yield from self._labelled(f" {verdict.COUNTED_GLYPH} ", counted, palette["accent"], max_lines)
        yield from self._labelled("   Note: ", job.notes, palette["warning"], max_lines)

    def _provisional_lines(self, job: Job, provisional: ProvisionalCause) -> Iterator[Text]:
        palette, width, cause = self.palette, self.app.size.width, provisional.cause
        glyph, style = ("✖", palette["cause"]) if provisional.has_failed else ("▲", palette["warning"])
        title = formatting.shorten(verdict.cause_label(cause) + cause.title, 400)
        headline = styled((f" {glyph} {title}", style), (" · provisional, until all is read", palette["warning"]))
        yield from wrapped_keeping_end(headline, width, 2, 3, indent=3)
        where = job.cite(cause.place) if provisional.has_line_numbers else cause.place.log
        line = formatting.shorten(verdict.quoted(cause.text), 600)
        evidence = styled((f"   {formatting.shorten(where, 60)}", palette["accent"]), (f" · {line}", palette["text"]))
        yield from wrapped_keeping_end(evidence, width, 2, 2, indent=3)
        if cause.advice:
            yield fitted(styled(("   Try: ", palette["muted"]), (cause.advice, palette["text"])), width)

    def _headline(self, job: Job) -> Text:
        if job.cause:
            style = self.palette["cause" if job.outcome is Outcome.FAILED else "warning"]
        else:
            style = self.palette["warning"] if verdict.is_worrying(job) else self.palette.outcome(job.outcome)
        headline = styled((f" {verdict.glyph(job)} {formatting.shorten(verdict.headline(job), 400)}", style))
        qualifiers = [f" · {qualifier}" for qualifier in verdict.qualifiers(job)]
        forms = ["".join(qualifiers)]
        for words in _OPTIONAL_WORDS:
            forms.append(forms[-1].replace(words, ""))
        fitting = (form for form in forms if headline.cell_len + len(form) <= self.app.size.width)
        return headline + styled((next(fitting, forms[0]), self.palette["text"]))

    def _advice(self, advice: str, max_lines: int) -> list[Text]:
        if not advice:
            return []
        palette, width = self.palette, self.app.size.width
        lines = wrapped(styled(("   Try: ", palette["muted"]), (advice, palette["text"])), width, indent=3)
        if len(lines) > max_lines:
            rest = lines[max_lines - 1] + Text("…")
            lines[max_lines - 1 :] = [left_and_right(rest, styled(("more: i ", palette["muted"])), width)]
        return lines

    def _labelled(self, label: str, texts: Sequence[str], style: Style, max_lines: int) -> Iterator[Text]:
        """A line for each of the first texts, or two if there is room. The last says how many more there are."""
        width = self.app.size.width
        for number, text in enumerate(texts[:max_lines], 1):
            more = f"+{len(texts) - max_lines} more: i " if number == max_lines < len(texts) else ""
            left, right = styled((label, style), (text[:600], style)), styled((more, self.palette["muted"]))
            if max_lines >= _FULL_LINES and not more:
                yield from wrapped(left, width, 2, indent=3)
            else:
                yield left_and_right(abbreviated(left, width - len(more) - bool(more)), right, width)


def _latest_episode(job: Job) -> Episode | None:
    """The job's last episode if a line begins it, or else that of the attempt that matters most."""
    if job.episodes and job.episodes[-1].start:
        return job.episodes[-1]
    focus = job.focus
    return job.episodes[focus.episode] if focus and focus.episode is not None else None


def _describe_cause(job: Job, cause: Cause) -> str:
    cited = f"{cause.title} · {job.cite(cause.place)}"
    return f"{cited} · {cause.detail}" if cause.detail else cited


def _describe_phase(phase: Phase, began: float | None) -> str:
    """What a running job is doing and for how long. This machine's clock is preferred: the log's may have no zone."""
    since = began or phase.since
    if not since or since > time.time():
        return phase.text
    seconds = time.time() - since
    text = phase.if_quiet if phase.if_quiet and seconds > _QUIET_SECONDS else phase.text
    return f"{text} · for {formatting.duration(int(seconds))}"
