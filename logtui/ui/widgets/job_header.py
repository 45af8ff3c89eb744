"""The title bar and the verdict at the top of the job screen."""

import time
from collections.abc import Iterator, Sequence

from rich.style import Style
from rich.text import Text
from textual.message import Message

from logtui import formatting
from logtui.model import Cause, Episode, Job, Outcome, Phase
from logtui.reports import verdict
from logtui.reports.history import History, Remark
from logtui.time_zone import LocalTime
from logtui.ui.styled_text import fitted, left_and_right, styled, wrapped
from logtui.ui.widgets.canvas import Canvas

_QUIET_SECONDS = 900
_ROOMY_HEIGHT = 32
_OPTIONAL_WORDS = ("probably the ", "'s fault")
"""What is dropped from the owner's name, in this order, when the headline does not fit."""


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
        self.show_text([left_and_right(title, activity, width)])


class VerdictPanel(Canvas):
    """The few lines that say what failed, where, and what to try."""

    class Clicked(Message):
        """The user has clicked on the verdict."""

    def __init__(self) -> None:
        super().__init__()
        self._drawn_for: object = None

    def draw_placeholder(self) -> None:
        self.show_text([styled((" Reading; the verdict comes when the end is reached", self.palette["muted"]))])

    def draw(self, job: Job, phase_began: float | None, history: History) -> None:
        """Show the verdict. `phase_began` is when a running job was seen to enter its phase, if that was seen."""
        phase = _describe_phase(job.phase, phase_began) if job.phase else ""
        remarks = list(history.remarks(job.cause)) if job.cause else []
        inputs = job, self.palette, self.app.size, phase, remarks
        if inputs != self._drawn_for:
            self._drawn_for = inputs
            self.show_text(self._lines(job, phase, remarks))

    def on_click(self) -> None:
        self.post_message(self.Clicked())

    def _lines(self, job: Job, phase: str, remarks: Sequence[Remark]) -> Iterator[Text]:
        palette, (width, height) = self.palette, self.app.size
        max_lines = 2 if height >= _ROOMY_HEIGHT else 1
        if job.phase:
            yield fitted(styled((f" ● {phase}", palette["key"])), width)
        if job.cause or not job.phase or verdict.is_worrying(job):
            yield from wrapped(self._headline(job), width, 2, indent=3)
        if job.cause:
            where = formatting.shorten(job.cite(job.cause.place), 60)
            detail = f" · {job.cause.detail[:600]}" if job.cause.detail else ""
            yield from wrapped(
                styled((f"   {where}", palette["accent"]), (detail, palette["text"])), width, 2, indent=3
            )
            yield from self._advice(job.cause, max_lines)
        if past := " · ".join(str(remark) for remark in remarks if not remark.is_note):
            yield fitted(styled((f"   {past}", palette["accent"])), width)
        notes = [remark.text for remark in remarks if remark.is_note]
        yield from self._labelled("   Note: ", notes, palette["mark"], max_lines)
        others = [_describe_cause(job, cause) for cause in job.other_causes]
        yield from self._labelled(" ✖ Also: ", others, palette["consequence"], max_lines)
        suspects = [f"{job.cite(suspect.place)} · {suspect.title}" for suspect in job.suspects_to_show]
        label = " ? Or: " if job.cause else " ? Suspect: "
        yield from self._labelled(label, suspects, palette["text"], len(suspects) if max_lines > 1 else 1)
        counted = [verdict.counted(job, lines) for lines in job.counted]
        yield from self._labelled(f" {verdict.COUNTED_GLYPH} ", counted, palette["accent"], max_lines)
        yield from self._labelled("   Note: ", job.notes, palette["warning"], max_lines)

    def _headline(self, job: Job) -> Text:
        if job.cause:
            style = self.palette["cause" if job.outcome is Outcome.FAILED else "warning"]
        else:
            style = self.palette["warning"] if verdict.is_worrying(job) else self.palette.outcome(job.outcome)
        headline = styled((f" {verdict.glyph(job)} {formatting.shorten(verdict.headline(job), 400)}", style))
        qualifiers = [f" · {qualifier}" for qualifier in verdict.qualifiers(job)]
        if job.cause and job.cause.known:
            for words in _OPTIONAL_WORDS:
                if headline.cell_len + len("".join(qualifiers)) > self.app.size.width:
                    qualifiers[-1] = qualifiers[-1].replace(words, "")
        return headline + styled(("".join(qualifiers), self.palette["text"]))

    def _advice(self, cause: Cause, max_lines: int) -> list[Text]:
        if not cause.advice:
            return []
        palette, width = self.palette, self.app.size.width
        lines = wrapped(styled(("   Try: ", palette["muted"]), (cause.advice, palette["text"])), width, indent=3)
        if len(lines) > max_lines:
            rest = Text("").join(lines[max_lines - 1 :])
            lines[max_lines - 1 :] = [left_and_right(rest, styled(("more: i ", palette["muted"])), width)]
        return lines

    def _labelled(self, label: str, texts: Sequence[str], style: Style, max_lines: int) -> Iterator[Text]:
        """One line for each of the first texts. The last line says how many more there are."""
        for number, text in enumerate(texts[:max_lines], 1):
            more = f"+{len(texts) - max_lines} more: i " if number == max_lines < len(texts) else ""
            left, right = styled((label, style), (text[:600], style)), styled((more, self.palette["muted"]))
            yield left_and_right(left, right, self.app.size.width)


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
    if isinstance(since, LocalTime):
        return f"{phase.text} · since {formatting.clock_and_zone(since)}"
    if not since or since > time.time():
        return phase.text
    seconds = time.time() - since
    text = phase.if_quiet if phase.if_quiet and seconds > _QUIET_SECONDS else phase.text
    return f"{text} · for {formatting.duration(int(seconds))}"
