"""Noticing that CRIU has hung: its log ends by repeating the same few lines."""

from logtui.diagnosis.findings import Finding
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind
from logtui.text.parsed_line import Level

_LONG_GAP = lazy(r"[▸⋯] \d{1,3}(?:,\d{3})+ lines")
_QUOTED_LINES = 12
_LOOP_LINES = 600
_EXCERPT_LOOP_LINES = 16
"""Enough for a loop that a rule knows, in an excerpt that holds nothing else."""


def endless_loop(log: ScannedLog) -> Finding | None:
    """The start of the few lines that a log ends by repeating, to the letter, hundreds of times."""
    if log.file.is_pasted and (quoted := _quoted_loop(log)):
        return quoted
    tail = [entry.message for _, entry in log.entries(log.scanned - _LOOP_LINES, log.scanned - 1)]
    cycle = set(tail)
    if len(tail) < _EXCERPT_LOOP_LINES or len(cycle) > 8:
        return None
    rules = {message: log.rules.trouble.first(message) for message in sorted(cycle)}
    if len(tail) < _LOOP_LINES and not any(rule and rule.kind is RuleKind.CAUSE for rule in rules.values()):
        return None
    message = next((message for message, rule in rules.items() if rule), tail[-1])
    # Lines of the cycle occur in good runs too, so look for where nothing else does any more.
    low, high = log.index.first, log.scanned - _LOOP_LINES
    while low < high:
        middle = (low + high) // 2
        if all(entry.message in cycle for _, entry in log.entries(middle, middle + 50)):
            high = middle
        else:
            low = middle + 1
    line, entry = next(pair for pair in log.entries(low, log.scanned) if pair[1].message == message)
    return Finding(line, entry._replace(level=Level.ERROR), rules[message] or log.rules["criu.endless-loop"])


def _quoted_loop(log: ScannedLog) -> Finding | None:
    """A report quotes a loop's first lines, and says how many thousands it leaves out."""
    ending = list(log.index.between(log.scanned - _QUOTED_LINES, log.scanned))
    gap = max((line for line, text in ending if _LONG_GAP.search(text)), default=0)
    for line, entry in log.entries(ending[0][0], gap - 1) if gap else ():
        if (rule := log.rules.trouble.first(entry.message)) and rule.kind is RuleKind.CAUSE and not entry.level:
            return Finding(line, entry._replace(level=Level.ERROR), rule)
    return None
