"""The report on one job for a GitHub issue, as written by `--markdown` and by the screen's export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from logtui.model import Attempt, Cause, Episode, Job, Outcome
from logtui.reports import verdict
from logtui.reports.evidence_section import EvidenceSection
from logtui.reports.excerpts import MAX_CAUSE_LENGTH
from logtui.reports.github_markdown import (
    MAX_REPORT_BYTES,
    MarkdownWriter,
    byte_size,
    code_block,
    sentence,
    table,
)
from logtui.reports.history import NO_HISTORY, History
from logtui.reports.report import Draft, Report, build_report
from logtui.sources.open_files import kept_open
from logtui.support import formatting
from logtui.view.session import JobSession

_MAX_OVERVIEW_BYTES = MAX_REPORT_BYTES // 2
"""The most that the sections other than the evidence and the comparison may take together."""
_MAX_COMPARISON_BYTES = MAX_REPORT_BYTES // 6

_MAX_ATTEMPTS = 15
_MAX_EPISODES_WITHOUT_ATTEMPTS = 5
_MAX_OTHER_CAUSES = 4
_MAX_NOTES = 12


def job_report(
    session: JobSession,
    writer: MarkdownWriter,
    only_attempt: Attempt | None = None,
    comparison: Sequence[str] = (),
    history: History = NO_HISTORY,
) -> Report:
    """The report on a session's job, or on `only_attempt` of it. `comparison` holds the lines for `--against`."""
    job = session.job
    builder = _JobReportBuilder(session, job, writer, only_attempt, comparison, history)
    writer.redact.learn_jobs([job])
    with kept_open():
        return build_report(builder.build, writer)


@dataclass
class _JobReportBuilder:
    """The builder of a job's report. Each section's method yields its blocks of Markdown, if it has any."""

    session: JobSession
    job: Job
    writer: MarkdownWriter
    only_attempt: Attempt | None
    comparison: Sequence[str]
    history: History

    def build(self, max_bytes: int) -> Draft:
        headline = self._headline(limit=120)
        title = f"Job {self.writer.prose(self.job.id, limit=80)}: {headline}"
        opening = list(self._verdict_section())
        details = [*self._other_causes_section(), *self._suspects_section(), *self._attempts_section()]
        closing = [*self._advice_section(), *self._history_section(), *self._notes_section()]

        # Each section is bounded, but generously, and the cause and the marked lines must still have room.
        blocks_left_out = 0
        while byte_size(*opening, *details, *closing) > _MAX_OVERVIEW_BYTES and (details or closing):
            if details:
                details.pop()
            else:
                closing.pop()
            blocks_left_out += 1

        comparison = list(self._comparison_section())
        room = max_bytes - byte_size(*opening, *details, *comparison, *closing)
        evidence = EvidenceSection(self.session, self.writer, self.only_attempt, self._listed_attempts()).blocks(room)
        blocks = [*opening, *details, *evidence, *comparison, *closing]
        if blocks_left_out:
            blocks.append(f"*Left out to fit GitHub's limit: {formatting.count(blocks_left_out, 'block')} of details.*")
        return Draft(title, "\n\n".join(blocks))

    def _headline(self, limit: int) -> str:
        if self.job.cause:
            return verdict.cause_label(self.job.cause) + self._cause_title(self.job.cause, limit)
        return self.writer.prose(verdict.headline(self.job), limit)

    def _cause_title(self, cause: Cause, limit: int) -> str:
        return self.writer.title(cause.title, limit, is_known=cause.known)

    def _verdict_section(self) -> Iterator[str]:
        job, writer = self.job, self.writer
        yield f"## {verdict.glyph(job)} {self._headline(limit=300)}"
        detail = writer.prose(job.cause.detail).removesuffix(".") if job.cause else ""
        sentences = [f"**Details:** {detail}."] if detail else []
        sentences += [sentence(qualifier) for qualifier in verdict.qualifiers(job)]
        if sentences:
            yield " ".join(sentences)
        if job.cause:
            subject = "The line" if job.cause.is_guess else "The cause"
            chosen = ", which this report's author chose," if job.cause.is_chosen else ""
            yield f"{subject}{chosen} is at {writer.code(job.cite(job.cause.place))}:"
            yield code_block([writer.clean(verdict.quoted(job.cause.text), MAX_CAUSE_LENGTH)])
        yield self._facts_table()

    def _facts_table(self) -> str:
        job, writer = self.job, self.writer
        facts = {
            "Job": writer.link(job.id, writer.links.to_job(job.id, job.system)),
            "System": job.system,
            "Status": writer.prose(verdict.status(job), limit=80),
        }
        if job.time:
            facts["Time"] = formatting.clock_and_zone(job.time)
        for name, value in job.facts.items():
            address = writer.links.to_build(value) if name == "build" else ""
            facts[formatting.capitalised(name)] = writer.link(value, address) if address else writer.prose(value, 200)
        return table(list(facts), [list(facts.values())])

    def _other_causes_section(self) -> Iterator[str]:
        for cause in self.job.other_causes[:_MAX_OTHER_CAUSES]:
            detail = f": {self.writer.prose(cause.detail)}" if cause.detail else ""
            title = self._cause_title(cause, limit=300)
            yield f"**Also:** {title}{detail} ({self.writer.code(self.job.cite(cause.place))})."

    def _suspects_section(self) -> Iterator[str]:
        job, clean = self.job, self.writer.clean
        lines = [
            f"{clean(job.cite(suspect.place), limit=120)}: {clean(verdict.quoted(suspect.text), limit=400)}"
            for suspect in job.suspects_to_show
        ]
        if lines:
            yield f"**{verdict.suspects_heading(job)}:**\n\n{code_block(lines)}"

    def _listed_attempts(self) -> list[Attempt]:
        """The attempts that the report lists: all of them or, of very many, those around the verdict's."""
        if self.only_attempt:
            return [self.only_attempt]
        attempts, focus = self.job.notable_attempts, self.job.focus
        focus_index = attempts.index(focus) if focus in attempts else 0
        latest_start = max(0, len(attempts) - _MAX_ATTEMPTS)
        start = min(focus_index, latest_start)
        return attempts[start : start + _MAX_ATTEMPTS]

    def _listed_episodes(self, attempts: Sequence[Attempt]) -> Sequence[Episode]:
        """The episodes that the attempts belong to or, if they belong to none, the job's last few."""
        indexes = {attempt.episode for attempt in attempts if attempt.episode is not None}
        if not indexes:
            return self.job.episodes[-_MAX_EPISODES_WITHOUT_ATTEMPTS:]
        return [self.job.episodes[index] for index in sorted(indexes)]

    def _attempts_section(self) -> Iterator[str]:
        attempts = self._listed_attempts()
        if not self.job.episodes and len(attempts) < 2:
            return
        yield "### Attempts"
        if episodes := self._listed_episodes(attempts):
            yield "\n".join(map(self._episode_item, episodes))
        if attempts:
            yield table(["Attempt", "Started", "Log", "Result"], map(self._attempt_row, attempts))
        unlisted = len(self.job.notable_attempts) - len(attempts)
        if unlisted and not self.only_attempt:
            yield f"*{formatting.count(unlisted, 'more attempt')} not listed.*"

    def _episode_item(self, episode: Episode) -> str:
        description = self.writer.prose(f"{episode.name}: {episode.summary}", limit=300)
        return f"- {episode.outcome.glyph} {description}"

    def _attempt_row(self, attempt: Attempt) -> list[str]:
        if attempt.cause:
            place = self.writer.prose(verdict.attempt_cause_place(self.job, attempt, attempt.cause), limit=150)
            result = f"{self._cause_title(attempt.cause, limit=120)}, {place}"
        else:
            result = attempt.outcome.value
        name = self.writer.prose(verdict.attempt_name(self.job, attempt), limit=100)
        if attempt.job:
            name += f", job {self.writer.link(attempt.job.id, self.writer.links.to_job(attempt.job.id))}"
        return [
            name,
            formatting.clock(attempt.time, self._start_pattern(attempt.time)) if attempt.time else "",
            self.writer.code(verdict.attempt_log(self.job, attempt), limit=150) if attempt.log else "none",
            f"{attempt.outcome.glyph} {result}",
        ]

    def _start_pattern(self, started: float) -> str:
        """How to write an attempt's start: with its date, unless that is the one in the table of facts."""
        is_same_day = self.job.time and formatting.day(self.job.time) == formatting.day(started)
        return "%H:%M:%S" if is_same_day else "%Y-%m-%d %H:%M:%S"

    def _comparison_section(self) -> Iterator[str]:
        lines = [self.writer.clean(line, limit=200) for line in self.comparison]
        while byte_size(*lines) > _MAX_COMPARISON_BYTES:
            lines[-2:] = ["… the rest is left out"]  # one line fewer each time, with the notice last
        if lines:
            yield f"### Comparison\n\n{code_block(lines)}"

    def _advice_section(self) -> Iterator[str]:
        if self.job.outcome is Outcome.SUCCEEDED:
            return
        causes = [self.job.cause, *self.job.other_causes[:_MAX_OTHER_CAUSES]]
        distinct_advice = dict.fromkeys(cause.advice for cause in causes if cause and cause.advice)
        if distinct_advice:
            yield "### What to try\n\n" + "\n".join(f"- {self.writer.advice(text)}" for text in distinct_advice)

    def _history_section(self) -> Iterator[str]:
        remarks = list(self.history.remarks(self.job.cause)) if self.job.cause else []
        if remarks:
            items = (f"- {label}: {self.writer.note(text)}" for label, text in remarks[:_MAX_NOTES])
            yield "### Known from before\n\n" + "\n".join(items)

    def _notes_section(self) -> Iterator[str]:
        counted = [f"Counted: {verdict.counted(self.job, lines)}" for lines in self.job.counted]
        if notes := [*self.job.notes, *counted][:_MAX_NOTES]:
            yield "### Notes\n\n" + "\n".join(f"- {self.writer.prose(note, limit=300)}." for note in notes)
