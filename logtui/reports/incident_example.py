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
    # Redaction is slow to import, and is needed only for a new failure.
    from logtui.redaction.redactor import Redactor, masked_after_redaction

    quotes = [quote for _, quote in verdict.evidence(job, cause) if quote.text]
    # A line is redacted apart from its citation, since some secrets are known by filling a whole line.
    pieces = [piece for place, text in quotes for piece in (job.cite(place), verdict.quoted_in_block(text))]
    texts = [cause.title, f"{cause.advice} {note_of(cause)}".strip(), *pieces]
    redactor = Redactor(user_patterns)
    redactor.learn_job(job)
    title, advice, *pieces = redactor.together(texts)
    example = [f"{citation}: {line}" for citation, line in zip(pieces[0::2], pieces[1::2], strict=True)]
    title = title if cause.known else masked_after_redaction(title)
    return Description(_as_stored(title), visible(advice), list(map(_as_stored, example)))


def _as_stored(redacted: str) -> str:
    """A line of bounded length. It is cut only after redaction, which would not recognise half a secret."""
    return formatting.shorten(visible(redacted), _MAX_LINE_LENGTH)
