"""The title bar and the verdict at the top of the job screen."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.text import Text
from textual.message import Message

from logtui.jobs.provisional import ProvisionalCause
from logtui.model import Job, Outcome, Phase
from logtui.reports import verdict
from logtui.reports.document import CauseBlock, VerdictDocument
from logtui.reports.history import History
from logtui.reports.spans import Citation, dotted
from logtui.support import formatting
from logtui.ui.fitting import abbreviated, fitted, left_and_right, wrapped, wrapped_keeping_end
from logtui.ui.styled_text import pieces_of, styled
from logtui.ui.widgets.canvas import Canvas

_QUIET_SECONDS = 900
ROOMY_HEIGHT = 32
"""The screen height from which the header takes more than its minimum of lines."""
_FULL_LINES = 4
_OPTIONAL_WORDS = ("probably the ", "'s fault")
"""The words that are dropped from the qualifiers, in this order, if the headline then fits into one line."""


class TitleBar(Canvas):
    """The top line: the job's id and status, and at the right what logtui is busy with."""

    def draw(self, job: Job, activity: Text, *, has_verdict: bool) -> None:
        palette, width = self.palette, self.app.size.width
        if has_verdict:
            document = VerdictDocument(job)
            title = styled(
                (f" {formatting.shorten(document.job_id, max(21, width // 3))}  ", palette["strong"]),
                (document.status, palette.outcome(document.outcome)),
                (f"  {document.episode() or document.system}", palette["muted"]),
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
        """The verdict's lines in each form, from the briefest to the fullest."""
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
        """Show the verdict in brief or, if the extra lines fit into the `spare_rows` that the panes leave, in full.

        `phase_began` is when a running job was seen to enter its phase, if that was seen. `tip` stands in for advice.
        """
        phase = _describe_phase(job.phase, phase_began) if job.phase else ""
        document = VerdictDocument(job, history)
        inputs = job, self.palette, self.app.size, phase, document.remarks(), tip
        if inputs != self._drawn_for:
            self._drawn_for, self._shown = inputs, []
            is_roomy = self.app.size.height >= ROOMY_HEIGHT
            usual = 2 if is_roomy else 1
            sizes = dict.fromkeys([(usual, is_roomy), (usual, True), (_FULL_LINES, True)])
            self._forms = [list(self._lines(document, phase, tip, *size)) for size in sizes]
        lines = [form for form in self._forms if len(form) - self.brief_height <= max(0, spare_rows)][-1]
        if lines is not self._shown:
            self._shown = lines
            self.show_text(lines)

    @property
    def brief_height(self) -> int:
        """How many lines the verdict takes at the least."""
        return len(self._forms[0]) if self._forms else 1

    def on_click(self) -> None:
        self.post_message(self.Clicked())

    def _lines(
        self, document: VerdictDocument, phase: str, tip: str, max_lines: int, shows_message: bool
    ) -> Iterator[Text]:
        """The verdict, with at most `max_lines` for each of its lesser parts."""
        palette, width, cause, remarks = self.palette, self.app.size.width, document.cause(), document.remarks()
        if phase:
            yield abbreviated(styled((f" ● {phase}", palette["key"])), width)
        if cause or not phase or document.glyph() == verdict.WARNING_GLYPH:
            yield from wrapped_keeping_end(self._headline(document), width, 2, max(3, max_lines), indent=3)
        if cause:
            message = self._message(cause) if shows_message else []
            detail = cause.detail_beside_message() if message else cause.detail
            yield from self._evidence(cause.line.citation, detail, max(2, max_lines))
            yield from message
            yield from self._advice(cause.advice or tip, max_lines)
        if past := " · ".join(str(remark) for remark in remarks if not remark.is_note):
            yield fitted(styled((f"   {past}", palette["accent"])), width)
        yield from self._labelled("   Note: ", [each.text for each in remarks if each.is_note], "mark", max_lines)
        others = [dotted(other.title, other.line.citation, other.detail) for _, other in document.other_causes()]
        yield from self._labelled(" ✖ Also: ", others, "consequence", max_lines)
        suspects = [dotted(suspect.line.citation, suspect.title) for suspect in document.suspects()]
        room_for_suspects = max(max_lines, len(suspects)) if max_lines > 1 else 1
        yield from self._labelled(" ? Or: " if cause else " ? Suspect: ", suspects, "text", room_for_suspects)
        counted = [phrase for phrase, _ in document.counted()]
        yield from self._labelled(f" {verdict.COUNTED_GLYPH} ", counted, "accent", max_lines)
        yield from self._labelled("   Note: ", document.notes, "warning", max_lines)

    def _provisional_lines(self, job: Job, provisional: ProvisionalCause) -> Iterator[Text]:
        outcome = Outcome.FAILED if provisional.has_failed else Outcome.UNKNOWN
        document = VerdictDocument(replace(job, cause=provisional.cause, outcome=outcome))
        cause = CauseBlock(job, provisional.cause)
        headline = self._title(document) + styled((" · provisional, until all is read", self.palette["warning"]))
        yield from wrapped_keeping_end(headline, self.app.size.width, 2, 3, indent=3)
        where = cause.line.citation if provisional.has_line_numbers else Citation(cause.line.place.log)
        yield from self._evidence(where, cause.line.text, 2)
        yield from self._advice(cause.advice, 1, more="")

    def _title(self, document: VerdictDocument) -> Text:
        """The glyph and the headline, in the colour of the verdict."""
        palette, glyph = self.palette, document.glyph()
        style = palette["cause"] if document.cause() else palette.outcome(document.outcome)
        title = f" {glyph} {formatting.shorten(document.headline(), 400)}"
        return styled((title, palette["warning"] if glyph == verdict.WARNING_GLYPH else style))

    def _headline(self, document: VerdictDocument) -> Text:
        """The title and its qualifiers, which lose some words if that makes them fit into one line."""
        title, forms = self._title(document), ["".join(f" · {each}" for each in document.qualifiers().stated())]
        for words in _OPTIONAL_WORDS:
            forms.append(forms[-1].replace(words, ""))
        fitting = (form for form in forms if title.cell_len + len(form) <= self.app.size.width)
        return title + styled((next(fitting, forms[0]), self.palette["text"]))

    def _evidence(self, where: Citation, text: str, max_lines: int) -> list[Text]:
        line = styled(*pieces_of(["   ", dotted(where, text)], self.palette["text"], self.palette))
        return wrapped_keeping_end(line, self.app.size.width, max_lines, max_lines, indent=3)

    def _message(self, cause: CauseBlock) -> list[Text]:
        """A row for each line of the cause's message that says something. There are none if its line stands alone."""
        palette, lines = self.palette, cause.message()
        digits = len(str(lines[-1].place.line))
        rows = (
            styled(
                (f"   {line.place.line:>{digits}} ", palette["muted"]),
                (f"{line.glyph} {formatting.shorten(line.text, 400)}", palette[line.role or "text"]),
            )
            for line in lines
        )
        return [abbreviated(row, self.app.size.width) for row in rows] if len(lines) > 1 else []

    def _advice(self, advice: str, max_lines: int, more: str = "more: i ") -> list[Text]:
        if not advice:
            return []
        palette, width = self.palette, self.app.size.width
        lines = wrapped(styled(("   Try: ", palette["muted"]), (advice, palette["text"])), width, indent=3)
        if len(lines) > max_lines:
            rest = lines[max_lines - 1] + Text("…")
            lines[max_lines - 1 :] = [left_and_right(rest, styled((more, palette["muted"])), width)]
        return lines

    def _labelled(self, label: str, texts: Sequence[str], style: str, max_lines: int) -> Iterator[Text]:
        """A line for each of the first texts, or two if there is room. The last says how many more there are."""
        palette, width = self.palette, self.app.size.width
        for number, text in enumerate(texts[:max_lines], 1):
            more = f"+{len(texts) - max_lines} more: i " if number == max_lines < len(texts) else ""
            left, right = styled(*pieces_of([label, text], palette[style], palette)), styled((more, palette["muted"]))
            if max_lines >= _FULL_LINES and not more:
                yield from wrapped(left, width, 2, indent=3)
            else:
                yield left_and_right(abbreviated(left, width - len(more) - bool(more)), right, width)


def _describe_phase(phase: Phase, began: float | None) -> str:
    """What a running job is doing and for how long. This machine's clock is preferred: the log's may have no zone."""
    since = began or phase.since
    if not since or since > time.time():
        return phase.text
    seconds = time.time() - since
    text = phase.if_quiet if phase.if_quiet and seconds > _QUIET_SECONDS else phase.text
    return f"{text} · for {formatting.duration(int(seconds))}"
