"""The texts that the incident file keeps of a cause, redacted, so that they can outlive the logs."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from logtui.incidents.recording import IncidentTexts
from logtui.model import Cause, Job
from logtui.redaction.redactor import Redactor, masked_after_redaction
from logtui.reports.cause_history import note_of
from logtui.reports.document import CauseBlock
from logtui.support import formatting
from logtui.text.control_characters import visible

_MAX_LINE_LENGTH = 600


class ExampleWriter:
    """The `Describer` of an incident file. A secret that is found in one job is redacted in every job's example."""

    def __init__(self, user_patterns: Mapping[str, str]) -> None:
        self._user_patterns = user_patterns
        self._names: dict[str, str] = {}

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor(self._user_patterns)

    def learn(self, jobs: Sequence[Job]) -> None:
        self._redactor.learn_jobs(jobs)
        self._redactor.start_over()
        self._names = {job_id: self._redactor.without_learned(job_id) for job_id in (visible(job.id) for job in jobs)}

    def name(self, job_id: str) -> str:
        return self._names[job_id]

    def describe(self, job: Job, cause: Cause) -> IncidentTexts:
        lines = [line for line in CauseBlock(job, cause).evidence() if line.text]
        # A line is redacted apart from its citation, since some secrets are known by filling a whole line.
        pieces: list[str] = [piece for line in lines for piece in (line.citation, line.indented_text)]
        texts = [cause.title, f"{cause.advice} {note_of(cause)}".strip(), *pieces]
        title, advice, *pieces = self._redactor.together(texts)
        example = [f"{citation}: {line}" for citation, line in zip(pieces[0::2], pieces[1::2], strict=True)]
        title = title if cause.known else masked_after_redaction(title)
        return IncidentTexts(_as_stored(title), visible(advice), list(map(_as_stored, example)))


def _as_stored(redacted: str) -> str:
    """A line of bounded length. It is cut only after redaction, which would not recognise half a secret."""
    return formatting.shorten(visible(redacted), _MAX_LINE_LENGTH)
