"""The frame around the body of every Markdown report: a marker, its author's comment, and a footer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from logtui import __version__
from logtui.discovery.pastes.signs import REPORT_MARK
from logtui.redaction.redactor import Replacement
from logtui.reports.destination import report_checksum
from logtui.reports.github_markdown import MAX_REPORT_BYTES, MarkdownWriter, byte_size
from logtui.reports.spans import UserNote
from logtui.support.time_zone import shown_zone

_FOOTER_BYTES = 1000
"""The room kept for a report's footer, and for saying what was left out."""


class Report(NamedTuple):
    """A finished Markdown report, with what its author should know before sharing it."""

    title: str
    body: str
    redaction_summary: str
    """A sentence that says what redaction replaced."""
    replacements: Sequence[Replacement]
    """The values that redaction replaced, and those that the author has restored."""


class Draft(NamedTuple):
    """A report's title and body, before its marker, comment and footer are added."""

    title: str
    body: str


def build_report(write_draft: Callable[[int], Draft], writer: MarkdownWriter) -> Report:
    """Have `write_draft` fill the bytes that it is told are free, and add the frame.

    With redaction, the draft is written twice: the first pass learns the secrets, so that the second finds them
    anywhere.
    """

    def draft_with_comment() -> Draft:
        comment = f"{writer.render(UserNote(writer.comment))}\n\n" if writer.comment else ""
        title, body = write_draft(MAX_REPORT_BYTES - _FOOTER_BYTES - byte_size(comment))
        return Draft(title, comment + body)

    redactor = writer.redact
    if redactor.enabled:
        draft_with_comment()
        redactor.start_over()
    title, body = draft_with_comment()
    replacements = redactor.replacements_in(body)
    redaction = redactor.describe(body)
    redaction_note = writer.prose(redaction) if redactor.enabled else "Not redacted."
    zone_note = f" Unquoted times are in {writer.code(zone)}." if (zone := shown_zone()) else ""
    text = f"{REPORT_MARK}\n{body}\n\n"
    checksum = report_checksum(text.encode(errors="replace"))
    footer = f"<sub>Written by logtui {__version__}. {redaction_note}{zone_note}<!-- {checksum} --></sub>"
    return Report(title, f"{text}{footer}\n", redaction, replacements)
