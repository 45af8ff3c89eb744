"""Following an instance, volume, container, pid or path through all of a job's files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from logtui.jobs.reader import JobReader
from logtui.model import Job, LineRef, LogRange, Quote
from logtui.systems.base import TraceRule
from logtui.systems.registry import KNOWN_SYSTEMS
from logtui.text.parsed_line import ParsedLine
from logtui.view.filters import SearchMatches
from logtui.view.query import SearchQuery

_MENTIONS_A_FILE = 2000


_NOT_PATHS = "|".join(re.escape(start) for system in KNOWN_SYSTEMS for start in system.not_paths)
_PATH = TraceRule(
    50,
    "path",
    rf"(?<![\w./-])/?((?!{_NOT_PATHS})[\w.+@-]+(?:/[\w.+@-]*[\w+@])+)(?![\w/-]|\.c:)",
    mention=r"(?<![\w.-]){}(?![\w-])",
)
_RULES = sorted([_PATH, *(rule for system in KNOWN_SYSTEMS for rule in system.trace_rules)])


class TraceSubject(NamedTuple):
    kind: str
    name: str
    pattern: str


def subjects(entry: ParsedLine) -> list[TraceSubject]:
    """What a line mentions that can be traced."""
    message = entry.message.strip()[:2000] + (f" pid={entry.actor}" if entry.actor.isdecimal() else "")
    found = (
        TraceSubject(rule.kind, rule.label.format(name), rule.mention.replace("{}", re.escape(name)))
        for rule in _RULES
        for name in re.findall(rule.finds, message)
        if rule is not _PATH or re.search(r"[A-Za-z]{2}.*/|/.*[A-Za-z]{3}", name)  # not a date or a ratio
    )
    return list(dict.fromkeys(found))


@dataclass
class Trace:
    subject: TraceSubject
    mentions: list[Quote] = field(default_factory=list)
    total: int = 0

    def run(self, reader: JobReader, job: Job) -> Iterator[None]:
        """Search each file, a block for each step."""
        query = SearchQuery(self.subject.pattern)
        for name in [file.log for file in job.files]:
            log = reader.open(name)
            if not log:
                continue
            matches = SearchMatches(log, LogRange(name), query)
            while matches.advance() or reader.read_on(log):
                yield
            self.total += len(matches.lines)
            for line in islice(matches.lines, _MENTIONS_A_FILE):
                self.mentions.append(Quote(LineRef(name, line), log.index.line(line)))
                yield
