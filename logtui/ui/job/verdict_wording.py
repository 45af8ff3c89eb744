"""The words of the card at the top of the job screen: what failed, where, how sure that is, and what to do."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rich.text import Text

from logtui.jobs.provisional import ProvisionalCause
from logtui.model import Confidence, Job, Outcome
from logtui.reports import verdict
from logtui.reports.document import CauseBlock, VerdictDocument
from logtui.reports.spans import Citation, Phrase
from logtui.support import formatting
from logtui.ui.keys import Keymap
from logtui.ui.styled_text import styled
from logtui.ui.themes import Palette
from logtui.ui.widgets.card_layout import Card, CardRoom, CardRow, history_rows, text_row

_LONGEST_TEXT = 400
MAX_LINES = 14
_ROOMY_LINES = 6
"""From this many lines, a card has room to quote the cause's message, and to wrap its place."""
_CERTAINTY = {Confidence.HIGH: "●●● sure", Confidence.MEDIUM: "●●○ not certain", Confidence.LOW: "●○○ a guess"}


class VerdictWording:
    """A verdict's document, laid out as a card."""

    def __init__(self, job: Job, document: VerdictDocument, palette: Palette, keymap: Keymap, room: CardRoom) -> None:
        self._job = job
        self._document = document
        self._palette = palette
        self._keymap = keymap
        self._is_roomy = room.lines >= _ROOMY_LINES
        self._row = partial(text_row, palette)

    def card(self, phase: str) -> Card:
        """The card. `phase` is what a running job is doing."""
        document, cause = self._document, self._document.cause()
        glyph, headline = document.glyph(), formatting.shorten(document.headline(), _LONGEST_TEXT)
        if phase and not cause and glyph != verdict.WARNING_GLYPH:
            headline, phase = formatting.capitalised(phase), ""
        qualifiers = document.qualifiers()
        state = ", ".join(filter(None, [qualifiers.stall, qualifiers.finality, qualifiers.unread]))
        rows = [
            self._row("Now", "key", phase),
            self._row("State", "warning", formatting.capitalised(state)),
            *(self._cause_rows(cause) if cause else ()),
            *self._command_rows(cause),
            self._row("When", "muted", document.moment() if cause else "", is_optional=True),
            self._row("Last", "text", "" if cause else document.episode()),
            *history_rows(document.remarks(), self._palette),
            *self._further_rows(),
        ]
        return Card(f"{glyph} {headline}", self._palette.of_job(self._job), list(self._tags()), rows)

    def _tags(self) -> Iterator[Text]:
        cause, document = self._job.cause, self._document
        if cause and not (cause.is_chosen or cause.is_unexplained):
            of_what = " of the line" if cause.confidence is Confidence.HIGH and not cause.known else ""
            yield styled((_CERTAINTY[cause.confidence] + of_what, self._palette["strong"]))
        if blame := document.qualifiers().blame:
            yield styled((blame, self._palette["text"]))

    def _cause_rows(self, cause: CauseBlock) -> Iterator[CardRow]:
        palette, is_known = self._palette, bool(self._job.cause and self._job.cause.known)
        message = cause.message() if self._is_roomy and len(cause.message()) > 1 else []
        detail = cause.detail_beside_message() if message else cause.detail
        if message and detail in cause.line.text and 2 * len(detail) > len(cause.line.text):
            detail = ""  # it would only repeat the quoted line
        is_line_said = message or not is_known  # the title of an error that no rule knows is its line
        yield self._row("What", "text", detail or ("" if is_line_said else cause.line.text))._replace(keeps_end=True)
        recurrence = self._document.qualifiers().recurrence
        yield self._row("Where", "text", Phrase(cause.line.citation, f", {recurrence}" if recurrence else ""))._replace(
            most_lines=1 + self._is_roomy
        )
        digits = len(str(message[-1].number)) if message else 0
        quoted = [
            styled(
                (f"{line.number:>{digits}} ", palette["muted"]),
                (f"{line.glyph} {formatting.shorten(line.text, _LONGEST_TEXT)}", palette[line.role or "text"]),
            )
            for line in message
        ]
        yield CardRow("Log", quoted, is_optional=bool(detail))
        teach, choose = map(self._keymap.key, ("teach", "choose_cause"))
        tip = f"{teach} makes a rule of a line; {choose} makes a line the cause."
        yield self._row("Do", "text", cause.advice or ("" if is_known or cause.is_chosen else tip))

    def _command_rows(self, cause: CauseBlock | None) -> Iterator[CardRow]:
        rerun_key = self._keymap.key("copy_rerun")
        if rerun := self._document.rerun:
            key, caveat = (f"{rerun_key} copies ", self._palette["key"]), f"  ({rerun.caveat})" if rerun.caveat else ""
            command = styled(
                key, (str(rerun._replace(folder="")), self._palette["text"]), (caveat, self._palette["warning"])
            )
            yield CardRow("Again", [command], most_lines=2, is_optional=True)
        lines = [line.strip() for line in cause.script_lines()] if cause else []
        script = " ⏎ ".join(lines).replace("\\ ⏎ ", "")
        row = self._row("Ran", "muted", formatting.shorten(script, _LONGEST_TEXT), is_optional=True)
        yield row._replace(most_lines=1)

    def _further_rows(self) -> Iterator[CardRow]:
        document = self._document
        others = (
            Phrase(other.line.citation, "  ", other.title, f": {other.detail}" if other.detail else "")
            for _, other in document.other_causes(MAX_LINES)
        )
        yield self._row("Also", "consequence", *others)._replace(most_lines=2)
        suspects = (Phrase(suspect.line.citation, "  ", suspect.title) for suspect in document.suspects())
        yield self._row("Or" if self._job.cause else "Suspect", "text", *suspects)
        yield self._row("Count", "accent", *(phrase for phrase, _ in document.counted()))
        yield self._row("Note", "warning", *document.notes)


def provisional_card(job: Job, provisional: ProvisionalCause, palette: Palette) -> Card:
    outcome = Outcome.FAILED if provisional.has_failed else Outcome.UNKNOWN
    job = replace(job, cause=provisional.cause, outcome=outcome)
    cause = CauseBlock(job, provisional.cause)
    where = cause.line.citation if provisional.has_line_numbers else Citation(cause.line.place.log)
    row = partial(text_row, palette)
    rows = [
        row("What", "text", cause.line.text)._replace(keeps_end=True),
        row("Where", "text", where),
        row("Do", "text", cause.advice),
    ]
    headline = f"{verdict.glyph(job)} {formatting.shorten(verdict.headline(job), _LONGEST_TEXT)}"
    tag = styled(("provisional, until all is read", palette["warning"]))
    return Card(headline, palette.of_job(job), [tag], rows)


def room_for_verdict(width: int, height: int, spare_rows: int) -> CardRoom:
    """The room for a job's card on a screen, if it may take some rows more than it does in brief."""
    lines = round(height / 5)
    return CardRoom(width, min(MAX_LINES, lines + spare_rows), min(MAX_LINES, height // 3 + spare_rows))
