"""Detection of a CRIU run that has hung: its log ends by repeating the same few lines."""

import re
from collections.abc import Set

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.rules.rule import RuleKind, Situation
from logtui.text.parsed_line import Level

_LOOP_LINES = 600
"""How many lines at the end of a log must be repeats for it to count as a loop."""
_KNOWN_LOOP_LINES = 16
"""How many lines are enough for a loop that a rule knows, in an excerpt that holds nothing else."""
_MAX_CYCLE_MESSAGES = 8
_PROBE_LINES = 50
"""How many lines are read at each step of the binary search for a loop's start."""

_LONG_OMISSION = re.compile(r"[▸⋯] \d{1,3}(?:,\d{3})+ lines")
"""The line with which a report stands in for a thousand lines or more."""
_QUOTED_LINES = 12
"""How far from the end of a pasted log a quoted loop is looked for."""


def find_endless_loop(log: ScannedLog) -> Finding | None:
    """The start of the few lines that a log ends by repeating, to the letter, hundreds of times."""
    if log.file.is_pasted and (quoted := _find_quoted_loop(log)):
        return quoted
    # The last line is left out, as it may be half written.
    tail = [
        entry.message for _, entry in log.parsed_lines(log.last_scanned_line - _LOOP_LINES, log.last_scanned_line - 1)
    ]
    cycle = set(tail)
    if len(tail) < _KNOWN_LOOP_LINES or len(cycle) > _MAX_CYCLE_MESSAGES:
        return None
    rules = {message: log.rules.trouble.first(message) for message in sorted(cycle)}
    is_known_loop = any(rule and rule.kind is RuleKind.CAUSE for rule in rules.values())
    if len(tail) < _LOOP_LINES and not is_known_loop:
        return None
    message = next((message for message, rule in rules.items() if rule), tail[-1])
    in_loop = log.parsed_lines(_loop_start(log, cycle), log.last_scanned_line)
    line, entry = next((line, entry) for line, entry in in_loop if entry.message == message)
    return Finding(line, entry, None).with_rule(rules[message] or log.rules.standing_for(Situation.ENDLESS_LOOP))


def _loop_start(log: ScannedLog, cycle: Set[str]) -> int:
    """The line from which the log holds nothing but the cycle's messages, which also occur singly in good runs."""
    low, high = log.index.first, log.last_scanned_line - _LOOP_LINES
    while low < high:
        middle = (low + high) // 2
        if all(entry.message in cycle for _, entry in log.parsed_lines(middle, middle + _PROBE_LINES)):
            high = middle
        else:
            low = middle + 1
    return low


def _find_quoted_loop(log: ScannedLog) -> Finding | None:
    """The start of a known loop in a pasted report, which quotes its first lines and leaves out thousands more."""
    ending = list(log.index.between(log.last_scanned_line - _QUOTED_LINES, log.last_scanned_line))
    omissions = [line for line, text in ending if _LONG_OMISSION.search(text)]
    if not omissions:
        return None
    first_line, _ = ending[0]
    for line, entry in log.parsed_lines(first_line, omissions[-1] - 1):
        rule = log.rules.trouble.first(entry.message)
        if rule and rule.kind is RuleKind.CAUSE and not entry.level:
            return Finding(line, entry._replace(level=Level.ERROR), rule)
    return None
