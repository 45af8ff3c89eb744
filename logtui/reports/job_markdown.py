"""`--markdown` and the screen's export: a report for a GitHub issue."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logtui import __version__, formatting
from logtui.discovery.pastes import REPORT_MARK
from logtui.model import Attempt, Cause, Job, Outcome
from logtui.reports import verdict
from logtui.reports.evidence_section import EvidenceSection
from logtui.reports.github_markdown import BUDGET, MarkdownWriter, fenced, table, weight
from logtui.reports.redaction import Redactor
from logtui.reports.secrets.random_words import random_words
from logtui.sources.open_files import kept_open
from logtui.view.session import JobSession

_ATTEMPTS = 15
_RESERVE = 1000
"""For the footer, and for saying what was left out."""


class Report(NamedTuple):
    title: str
    body: str
    redaction: str
    """What was replaced, in words."""
    random_words: Sequence[str]
    """Words that are left in it, and may be secrets."""


def redacted(build: Callable[[MarkdownWriter], tuple[str, str]], redact: Redactor, job_ids: Collection[str]) -> Report:
    """Build a report twice: the first pass learns the secrets, so that the second finds them anywhere."""
    writer = MarkdownWriter(redact)
    if redact.enabled:
        build(writer)
        redact.spread()
    title, body = build(writer)
    account = redact.account(body)
    footer = f"Written by logtui {__version__}. " + (writer.prose(account) if redact.enabled else "Not redacted.")
    left_in = random_words(body, job_ids) if redact.enabled else []
    return Report(title, f"{REPORT_MARK}\n{body}\n\n<sub>{footer}</sub>\n", account, left_in)


def job_report(
    session: JobSession, redact: Redactor, only: Attempt | None = None, comparison: Sequence[str] = ()
) -> Report:
    job = session.job
    with kept_open():
        return redacted(lambda writer: _JobReport(session, job, writer, only, comparison).build(), redact, [job.id])


@dataclass
class _JobReport:
    session: JobSession
    job: Job
    writer: MarkdownWriter
    only: Attempt | None
    comparison: Sequence[str]

    def build(self) -> tuple[str, str]:
        job, write = self.job, self.writer
        headline = self._title(job.cause, 120) if job.cause else verdict.headline(job)
        title = f"Job {write.prose(job.id, 80)}: {headline}"
        head = list(self._verdict())
        optional = [*self._other_causes(), *self._attempts()]
        tail = [*self._advice(), *self._notes()]
        # These are bounded, but each bound is generous; the cause and the marked lines come before them.
        left_out = 0
        while sum(map(weight, [*head, *optional, *tail])) > BUDGET // 2 and (optional or tail):
            (optional or tail).pop()
            left_out += 1
        comparison = list(self._comparison())
        evidence = EvidenceSection(self.session, write, self.only, self._shown_attempts()).blocks(
            BUDGET - sum(map(weight, [*head, *optional, *comparison, *tail])) - _RESERVE
        )
        cut = (
            [f"*Left out to fit GitHub's limit: {formatting.count(left_out, 'block')} of details.*"] if left_out else []
        )
        return title, "\n\n".join([*head, *optional, *evidence, *comparison, *tail, *cut])

    def _title(self, cause: Cause, limit: int = 300) -> str:
        return (self.writer.prose if cause.known else self.writer.code)(cause.title, limit)

    def _verdict(self) -> Iterator[str]:
        job, write = self.job, self.writer
        yield f"## {verdict.glyph(job)} {self._title(job.cause) if job.cause else verdict.headline(job)}"
        if job.cause:
            sentences = [_sentence(qualifier) for qualifier in verdict.qualifiers(job)]
            yield " ".join(
                filter(None, [job.cause.detail and f"**Details:** {write.prose(job.cause.detail)}.", *sentences])
            )
            yield f"The cause is at {write.code(job.cite(job.cause.place))}:"
            yield fenced([write.clean(job.cause.text.strip(), 3000)])
        facts = {"Job": write.code(job.id, 200), "System": job.system, "Status": write.prose(verdict.status(job), 80)}
        facts |= {"Time": formatting.clock(job.time)} if job.time else {}
        facts |= {name[0].upper() + name[1:]: write.prose(value, 200) for name, value in job.facts.items()}
        yield table(list(facts), [list(facts.values())])

    def _other_causes(self) -> Iterator[str]:
        for cause in self.job.other_causes[:4]:
            detail = f": {self.writer.prose(cause.detail)}" if cause.detail else ""
            yield f"**Also:** {self._title(cause)}{detail} ({self.writer.code(self.job.cite(cause.place))})."

    def _shown_attempts(self) -> list[Attempt]:
        """All of them or, of very many, those around the one that the verdict is about."""
        if self.only:
            return [self.only]
        attempts = self.job.notable_attempts
        start = max(
            0, min(attempts.index(self.job.focus) if self.job.focus in attempts else 0, len(attempts) - _ATTEMPTS)
        )
        return attempts[start : start + _ATTEMPTS]

    def _attempts(self) -> Iterator[str]:
        job, write = self.job, self.writer
        attempts = self._shown_attempts()
        if not job.episodes and len(attempts) < 2:
            return
        yield "### Attempts"
        indexes = sorted({a.episode for a in attempts if a.episode is not None}) or range(len(job.episodes))[-5:]
        if episodes := [job.episodes[index] for index in indexes]:
            yield "\n".join(f"- {e.outcome.glyph} {write.prose(f'{e.name}: {e.story}', 300)}" for e in episodes)
        if attempts:
            yield table(["Attempt", "Started", "Log", "Result"], map(self._attempt_row, attempts))
        if not self.only and (more := len(job.notable_attempts) - len(attempts)):
            yield f"*{formatting.count(more, 'more attempt')} not listed.*"

    def _attempt_row(self, attempt: Attempt) -> list[str]:
        write = self.writer
        result = self._title(attempt.cause, 120) if attempt.cause else attempt.outcome.value
        return [
            write.prose(verdict.attempt_name(self.job, attempt), 100),
            formatting.clock(attempt.time, "%H:%M:%S") if attempt.time else "",
            write.code(verdict.attempt_log(self.job, attempt), 150) if attempt.log else "none",
            f"{attempt.outcome.glyph} {result}" + (f", line {attempt.cause.place.line}" if attempt.cause else ""),
        ]

    def _comparison(self) -> Iterator[str]:
        lines = [self.writer.clean(line, 200) for line in self.comparison]
        while sum(map(weight, lines)) > BUDGET // 6:
            lines[-2:] = ["… the rest is left out"]
        yield from [f"### Comparison\n\n{fenced(lines)}"] if lines else []

    def _advice(self) -> Iterator[str]:
        causes = [self.job.cause, *self.job.other_causes[:4]] if self.job.outcome is not Outcome.SUCCEEDED else []
        advice = dict.fromkeys(cause.advice for cause in causes if cause and cause.advice)
        if advice:
            yield "### What to try\n\n" + "\n".join(f"- {self.writer.advice(text)}" for text in advice)

    def _notes(self) -> Iterator[str]:
        if self.job.notes:
            yield "### Notes\n\n" + "\n".join(f"- {self.writer.prose(note, 300)}." for note in self.job.notes[:12])


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
