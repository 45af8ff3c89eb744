"""Following an instance, volume, container, pid or path through all of a job's files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from logtui.diagnosis.log_format import ParsedLine
from logtui.jobs.reader import JobReader
from logtui.model import Job, LineRef, LogRange, Quote
from logtui.view.filters import SearchMatches
from logtui.view.query import SearchQuery

_MENTIONS_A_FILE = 2000
_WORD = r"(?<![\w-]){}(?!\w)"
_KINDS = [
    ("volume", r"\b(vol-[0-9a-f]{8,})", _WORD),
    ("instance", r"\b(i-[0-9a-f]{8,})", _WORD),
    ("file id", r"\b(?i:id)[= ](?:0x0*)([0-9a-f]+)\b", r"\b(?i:id)[= ]0x0*{}\b"),
    ("container", r"(?:container |ID:)([0-9a-f]{12,64})\b", r"\b{}"),
    ("task", r"\b(kind-\S+/instance-?\w+)", _WORD),
    (
        "path",
        r"(?<![\w./-])/?((?!criu/|compel/|soccr/|kind-)[\w.+@-]+(?:/[\w.+@-]*[\w+@])+)(?![\w/-]|\.c:)",
        r"(?<![\w.-]){}(?![\w-])",
    ),
    (
        "pid",
        r"(?:\b(?:pid[=:]? ?|Task |task:? |real |virt |fork for |with (?=\d+ pid))"
        r"|^(?=\d+ (?:exited|killed|was)))(\d+)\b",
        r"(?<![\w.]){}(?![\w.])",
    ),
    ("job", r"\bjob[ =]([0-9a-zA-Z]{21})\b", _WORD),
    ("node", r"(?: ON | on host |Node failure on )(?!i-)([\w.-]*\w)", _WORD),
]


class TraceSubject(NamedTuple):
    kind: str
    name: str
    pattern: str


def subjects(entry: ParsedLine) -> list[TraceSubject]:
    """What a line mentions that can be traced."""
    message = entry.message.strip()[:2000] + (f" pid={entry.actor}" if entry.actor.isdecimal() else "")
    found = (
        TraceSubject(kind, f"0x{name}" if kind == "file id" else name, template.replace("{}", re.escape(name)))
        for kind, finder, template in _KINDS
        for name in re.findall(finder, message)
        if kind != "path" or re.search(r"[A-Za-z]{2}.*/|/.*[A-Za-z]{3}", name)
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
