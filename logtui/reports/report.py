"""What every Markdown report has around its own body: a marker, its author's comment, and a footer."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from logtui import __version__
from logtui.discovery.pastes.reports import REPORT_MARK
from logtui.reports.github_markdown import MAX_REPORT_BYTES, MarkdownWriter, byte_size
from logtui.reports.secrets.random_words import random_words
from logtui.time_zone import shown_zone

_FOOTER_BYTES = 1000
"""The room kept for a report's footer, and for saying what was left out."""


class Report(NamedTuple):
    """A finished Markdown report, with what its author should know before sharing it."""

    title: str
    body: str
    redaction_summary: str
    """A sentence that says what redaction replaced."""
    random_words: Sequence[str]
    """The random-looking words that are left in the body, and may be secrets."""


class Draft(NamedTuple):
    """A report's title and body, before its marker, comment and footer are added."""

    title: str
    body: str


def build_report(write_draft: Callable[[int], Draft], writer: MarkdownWriter, job_ids: Collection[str]) -> Report:
    """Write a draft in the bytes that it is given, and finish it. `job_ids` are never pointed out as possible secrets.

    With redaction, the draft is written twice: the first pass learns the secrets, so that the second finds them
    anywhere.
    """

    def draft_with_comment() -> Draft:
        comment = f"{writer.note(writer.comment)}\n\n" if writer.comment else ""
        title, body = write_draft(MAX_REPORT_BYTES - _FOOTER_BYTES - byte_size(comment))
        return Draft(title, comment + body)

    redactor = writer.redact
    if redactor.enabled:
        draft_with_comment()
        redactor.replace_known_values_everywhere()
    title, body = draft_with_comment()
    redaction = redactor.describe_replacements(body)
    if redactor.enabled:
        redaction_note, possible_secrets = writer.prose(redaction), random_words(body, job_ids)
    else:
        redaction_note, possible_secrets = "Not redacted.", []
    zone_note = f" Unquoted times are in {writer.code(zone)}." if (zone := shown_zone()) else ""
    footer = f"<sub>Written by logtui {__version__}. {redaction_note}{zone_note}</sub>"
    return Report(title, f"{REPORT_MARK}\n{body}\n\n{footer}\n", redaction, possible_secrets)
