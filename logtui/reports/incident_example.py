"""The texts that the incident file keeps of a cause, redacted, so that they can outlive the logs."""

from collections.abc import Mapping

from logtui import formatting
from logtui.incidents.recording import Description
from logtui.model import Cause, Job
from logtui.reports import verdict
from logtui.reports.history import note_of
from logtui.text.control_characters import visible

_MAX_LINE_LENGTH = 600


def describe(user_patterns: Mapping[str, str], job: Job, cause: Cause) -> Description:
    """A cause's title and advice, and the lines that show it in one job. `user_patterns` are redacted too."""
    from logtui.reports.redaction import redact_together  # slow to import, and needed only for a new failure

    quotes = (quote for _, quote in verdict.evidence(job, cause) if quote.text)
    lines = [f"{job.cite(quote.place)}: {verdict.quoted_in_block(quote.text)}" for quote in quotes]
    texts = [cause.group_title, f"{cause.advice} {note_of(cause)}".strip(), *lines]
    # Redaction comes first, because half a secret would no longer be recognised.
    title, advice, *example = map(visible, redact_together(texts, user_patterns, job.users))
    shortened = [formatting.shorten(line, _MAX_LINE_LENGTH) for line in example]
    return Description(formatting.shorten(title, _MAX_LINE_LENGTH), advice, shortened)
