"""Finding every mention of a name, such as an instance, volume, container, pid or path, in a job's files."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from logtui.jobs.reader import JobReader
from logtui.model import Job, LineRef, LogRange, Quote
from logtui.support.background import Steps
from logtui.systems.base import TraceRule
from logtui.systems.registry import KNOWN_SYSTEMS
from logtui.text.parsed_line import ParsedLine
from logtui.text.query import SearchQuery
from logtui.view.filters import SearchMatches

_MAX_MENTIONS_PER_FILE = 2000
_MAX_MESSAGE_CHARACTERS = 2000

_PATH_RULE = TraceRule(
    rank=50,
    kind="path",
    # A place in a program's own source, such as `lib/files.c:12`, is no path of the job's.
    pattern=r"(?<![\w./-])/?((?![\w./-]{1,200}\.c:\d)[\w.+@-]+(?:/[\w.+@-]*[\w+@])+)(?![\w/-])",
    mention=r"(?<![\w.-]){}(?![\w-])",
)
_RULES = sorted([_PATH_RULE, *(rule for system in KNOWN_SYSTEMS for rule in system.trace_rules)])


class TraceSubject(NamedTuple):
    """A name in a log line that the user can trace."""

    kind: str
    name: str
    """The name as it is shown."""
    pattern: str
    """The regular expression for a mention of it."""


def trace_subjects(entry: ParsedLine) -> list[TraceSubject]:
    """The names in a line that can be traced, each once, in the order in which they are offered."""
    message = entry.message.strip()[:_MAX_MESSAGE_CHARACTERS]
    if entry.actor.isdecimal():
        message += f" pid={entry.actor}"
    found: list[TraceSubject] = []
    for rule in _RULES:
        for name in re.findall(rule.pattern, message):
            is_known = any(subject.name == name for subject in found)  # a task's id may look like a path
            if rule is not _PATH_RULE or (_is_path_like(name) and not is_known):
                pattern = rule.mention.replace("{}", re.escape(name))
                found.append(TraceSubject(rule.kind, rule.label.format(name), pattern))
    return list(dict.fromkeys(found))


def _is_path_like(name: str) -> bool:
    """Whether a name with a slash has the letters that tell a path from a date or a ratio."""
    return bool(re.search(r"[A-Za-z]{2}.*/|/.*[A-Za-z]{3}", name))


@dataclass
class Trace:
    """A search for one subject in all of a job's files, with what it has found so far.

    Only the reading thread may go through `run`. Any thread may read `mentions` and `total`, which only grow.
    """

    subject: TraceSubject
    mentions: list[Quote] = field(default_factory=list)
    """The first lines of each file that mention the subject."""
    total: int = 0
    """How many lines mention it, whether they are in `mentions` or not."""

    def run(self, reader: JobReader, job: Job) -> Steps[None]:
        """Search each file, a block or a mention in each step."""
        query = SearchQuery(self.subject.pattern)
        for file in job.files:
            log = reader.logs.open(file.log)
            if not log:
                continue
            matches = SearchMatches(log, LogRange(file.log), query)
            while matches.advance() or reader.logs.read_block(log):
                yield
            self.total += len(matches.lines)
            for line in islice(matches.lines, _MAX_MENTIONS_PER_FILE):
                self.mentions.append(Quote(LineRef(file.log, line), log.index.line(line)))
                yield
