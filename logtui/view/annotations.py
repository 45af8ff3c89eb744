"""What a job's diagnosis says about single lines of one log."""

from collections import defaultdict
from dataclasses import replace

from logtui.model import Attempt, Episode, Job, Role, Section


class LineAnnotations:
    """The roles, caveats, headings and attempts that a job gives to the lines of one log, by line number."""

    def __init__(self, job: Job, log_name: str) -> None:
        self._log_name = log_name
        self._basis = _basis(job)
        self.roles = _roles(job, log_name)
        self.cited = sorted(line for line, role in self.roles.items() if role is not Role.HARMLESS)
        """The lines that are a cause, a consequence of one or a suspect, in order."""
        self.message = job.cause.lines if job.cause and job.cause.place.log == log_name else range(0)
        """All the lines of the message of the job's cause."""
        self._said_by_cause = [quote.place.line for quote in job.cause.message] if job.cause and self.message else []
        self.telling = self._telling_lines(job)
        """The lines that tell the job's story, and are not to be cut: the cited ones, and those of its timeline."""
        self.own_lines = frozenset(job.lines_in_shared_logs.get(log_name, ()))
        """The job's own lines, if the log is one that many jobs share."""
        self.is_main = job.main is not None and job.main.log == log_name
        self.caveats = {ref.line: caveat for ref, caveat in job.line_caveats.items() if ref.log == log_name}
        self.headings = _episode_starts(job, log_name)
        """The episodes that start at each line."""
        self.attempts = _attempt_announcements(job, log_name)
        """The attempt that each of these lines announces."""
        self.sections: tuple[Section, ...] = job.sections if self.is_main else ()

    def carry_over(self, job: Job, log_name: str) -> bool:
        """Return whether a newer diagnosis gives the lines the same annotations. If so, update `telling` from it."""
        if (log_name, _basis(job)) != (self._log_name, self._basis):
            return False
        self.telling = self._telling_lines(job)
        return True

    def pinned_lines(self) -> set[int]:
        """The lines that no fold may hide."""
        return {*self.cited, *self._said_by_cause, *self.headings, *self.attempts}

    def bracket(self, line: int) -> str:
        """The piece of an attempt's numbered bracket that goes beside the line."""
        attempt = self.attempts.get(line)
        if attempt is None or attempt.lines is None:
            return ""
        first, last = attempt.lines
        if line == first:
            return f"{'#' if first == last else '┌'}{attempt.number}"
        return "└" if line == last else "│"

    def _telling_lines(self, job: Job) -> set[int]:
        return {*self.cited, *(point.place.line for point in job.timeline if point.place.log == self._log_name)}


def quoted_logs(job: Job) -> list[Section]:
    """The logs of tasks' attempts that a job's main log quotes, in order, each titled with how it ended."""
    sections = []
    for attempt in job.notable_attempts:
        log = attempt.log
        if attempt.task and log and log.last and job.main and log.log == job.main.log:
            result = attempt.cause.title if attempt.cause else attempt.outcome
            sections.append(
                Section(log.first, log.last, f"{attempt.outcome.glyph} log of try {attempt.number}: {result}")
            )
    return sorted(sections)


def _basis(job: Job) -> Job:
    """A job without what changes with every line that is logged."""
    return replace(
        job,
        files=(),
        notes=(),
        timeline=(),
        phase=None,
        time=None,
        unlisted_attempts=0,
        counted=(),
        seconds=None,
        last_line=None,
    )


def _roles(job: Job, log_name: str) -> dict[int, Role]:
    """The role of each line that has one. A cause outranks a suspect, then come a consequence and a harmless line."""
    causes = list(job.causes())
    consequences = (quote.place for cause in causes for quote in cause.consequences)
    roles = {ref.line: Role.HARMLESS for ref in job.survived if ref.log == log_name}
    roles |= {ref.line: Role.CONSEQUENCE for ref in consequences if ref.log == log_name}
    roles |= {suspect.place.line: Role.SUSPECT for suspect in job.suspects_to_show if suspect.place.log == log_name}
    replaced = [suspect.place for suspect in job.suspects] if job.cause and job.cause.is_chosen else []
    places = (cause.place for cause in causes if cause.place not in replaced)
    roles |= {place.line: Role.CAUSE for place in places if place.log == log_name}
    return roles


def _episode_starts(job: Job, log_name: str) -> defaultdict[int, list[Episode]]:
    starts = defaultdict(list)
    for episode in job.episodes:
        if episode.start and episode.start.log == log_name:
            starts[episode.start.line].append(episode)
    return starts


def _attempt_announcements(job: Job, log_name: str) -> dict[int, Attempt]:
    """The attempt that each line announces. One with no start of its own is announced in the main log."""
    main_log = job.main.log if job.main else None
    announcements: dict[int, Attempt] = {}
    for attempt in job.attempts:
        announced_in = attempt.start.log if attempt.start else main_log
        if attempt.lines and announced_in == log_name:
            first, last = attempt.lines
            announcements |= dict.fromkeys(range(first, last + 1), attempt)
    return announcements
