"""Reading back the logs that a report of logtui's own quotes."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

from logtui.discovery.pastes.blocks import BlockKind, MarkdownBlock
from logtui.discovery.pastes.mending import LogGatherer
from logtui.text.line_index import PastedLines

SAME_AS = "failed the same way as"
"""The words by which a report refers to a log that it quotes, in place of quoting another like it."""
OWN_LINES = "(this job's lines)"
"""The remark by which a report says that a file tells of jobs, as a record does, and is not the output of one."""

_TITLE = re.compile(rf"<summary><code>(.+?)</code>( {re.escape(OWN_LINES)})?")
_SYSTEM = re.compile(r"\| .+? \| ([a-z][\w-]*) \|")
"""The first row of the first table, whose second cell names the job's system."""
_SAME_AS = re.compile(rf"- `(.+?)` {SAME_AS} `(.+?)`")


class QuotedLogs(NamedTuple):
    """The logs that a report quotes, with what it says of them, which so few lines may not show."""

    logs: dict[str, PastedLines]
    system: str
    records: set[str]
    """The names of those that are quoted as the job's lines in a record."""


def logs_in_report(blocks: Iterable[MarkdownBlock]) -> QuotedLogs:
    """Each log by its name. It stands in a code fence below its title."""
    logs: dict[str, PastedLines] = {}
    name, system, records = "", "", set()
    for block in blocks:
        if block.kind is BlockKind.FENCED:
            if name and block.lines:
                log = LogGatherer(block.lines[0].number)
                for line in block.lines:
                    log.add(PastedLines(line.raw + b"\n", line.number))
                logs.setdefault(name, log.finish())
            name = ""
            continue
        for line in block.lines:
            if title := _TITLE.search(line.text):
                name = html.unescape(title[1])
                if title[2]:
                    records.add(name)
            elif (same_as := _SAME_AS.search(line.text)) and same_as[2] in logs:
                logs.setdefault(same_as[1], logs[same_as[2]])
            elif not system and (row := _SYSTEM.match(line.text)):
                system = row[1]
    return QuotedLogs(logs, system, records)
