"""What a job's analysis says about single lines of one log."""

from collections import defaultdict

from logtui.model import Attempt, Episode, Job, Role, Section


class LineAnnotations:
    def __init__(self, job: Job, log: str) -> None:
        self.roles: dict[int, Role] = {place.line: Role.HARMLESS for place in job.survived if place.log == log}
        causes = list(job.causes())
        self.roles |= {q.place.line: Role.CONSEQUENCE for cause in causes for q in cause.chain if q.place.log == log}
        self.roles |= {cause.place.line: Role.CAUSE for cause in causes if cause.place.log == log}
        self.cited = sorted(line for line, role in self.roles.items() if role is not Role.HARMLESS)
        self.labels = {place.line: label for place, label in job.labels.items() if place.log == log}
        self.headings: defaultdict[int, list[Episode]] = defaultdict(list)
        for episode in job.episodes:
            if episode.start and episode.start.log == log:
                self.headings[episode.start.line].append(episode)
        self.attempts: dict[int, Attempt] = {}
        """The attempt that each of these lines announces."""
        self.sections: tuple[Section, ...] = job.sections if job.main and job.main.log == log else ()
        for attempt in job.attempts:
            home = attempt.start.log if attempt.start else job.main.log if job.main else None
            if attempt.lines and home == log:
                self.attempts |= dict.fromkeys(range(attempt.lines[0], attempt.lines[1] + 1), attempt)

    def pins(self) -> set[int]:
        """The lines that no fold may hide."""
        return {*self.cited, *self.headings, *self.attempts}

    def bracket(self, line: int) -> str:
        """The piece of an attempt's numbered bracket that goes beside the line."""
        attempt = self.attempts.get(line)
        if attempt is None or attempt.lines is None:
            return ""
        first, last = attempt.lines
        if line == first:
            return f"{'╶' if first == last else '┌'}{attempt.number}"
        return "└" if line == last else "│"
