"""Finding the lines and the jobs that a rule would match, before it is saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from logtui.discovery.location import JobLocation
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, LineRef, Quote
from logtui.rules.rule import RulePattern, UserPattern
from logtui.support.background import SLICE_SECONDS, Steps
from logtui.support.user_patterns import PatternError
from logtui.view.attempts import names_of_logs

_MAX_LISTED = 200


@dataclass
class RulePreview:
    """A search for one pattern in a job and then in others, with what it has found so far.

    Only the reading thread may go through `run`. Any thread may read the rest, which only grows.
    """

    source: str
    lines: list[Quote] = field(default_factory=list)
    """The first of the job's own lines that match."""
    line_count: int = 0
    jobs: list[Job] = field(default_factory=list)
    """The other jobs that have such a line."""
    jobs_searched: int = 0

    def run(self, reader: JobReader, others: Sequence[JobLocation], shared_logs: SharedLogs) -> Steps[None]:
        """Search, a block in each step. Raises `PatternError` if the pattern is invalid or too slow."""
        pattern = UserPattern(self.source, "The pattern", _give_up)
        for match in _matches(reader, pattern):
            self.line_count += match is not None
            if match and len(self.lines) < _MAX_LISTED:
                self.lines.append(match)
            yield
        for location in others:
            yield from self._search_job(JobReader(location, shared_logs), pattern)

    def _search_job(self, reader: JobReader, pattern: RulePattern) -> Steps[None]:
        with reader:
            reader.poll()
            while reader.advance(SLICE_SECONDS):
                yield
            for match in _matches(reader, pattern):
                if match:
                    self.jobs.append(reader.job)
                    break
                yield
        self.jobs_searched += 1


def _give_up(error: PatternError) -> None:
    raise error


def _matches(reader: JobReader, pattern: RulePattern) -> Iterator[Quote | None]:
    """Each of a job's lines that the pattern matches as a rule's would, and None after each block."""
    own_lines = reader.job.lines_in_shared_logs
    for name in names_of_logs(reader.job):
        if (log := reader.logs.open(name)) is None:
            continue
        while reader.logs.read_block(log):
            yield None
        for block in list(log.blocks):
            text = log.index.text(block)
            if pattern.ignores_case or any(keyword.encode() in text for keyword in pattern.keywords):
                for line, shown in log.index.between(block.first, block.last):
                    if (name not in own_lines or line in own_lines[name]) and _is_match(log, shown, pattern):
                        yield Quote(LineRef(name, line), log.parsed_line(line).message.strip())
            yield None


def _is_match(log: ScannedLog, line: str, pattern: RulePattern) -> bool:
    entry = log.format.parse(line)
    is_tried = bool(entry.level) or log.format.may_be_trouble(entry)
    return is_tried and any(pattern.search(text.strip()) for text in entry.wordings)
