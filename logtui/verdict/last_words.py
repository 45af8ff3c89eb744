"""The last thing that a failed program said on standard error, which may give the reason in no words of trouble."""

import re
from collections.abc import Iterable, Sequence

from logtui.text.parsed_line import ParsedLine
from logtui.verdict.ranking import Candidate
from logtui.verdict.segments import Segment
from logtui.verdict.stack_traces import indentation
from logtui.verdict.work import is_ordinary

_SEARCH_LINES = 200
_USAGE = re.compile(r"\s*(?:[Uu]sage|USAGE):")
_OPTION = re.compile(r"\s*--?[A-Za-z][\w-]{0,60}\b.{0,60}?(?:  |\t)")


def with_last_words(candidates: Iterable[Candidate], stderr: Segment) -> list[Candidate]:
    """The candidates in standard error, and its last ordinary line. Of a program's help, only plain errors count.

    A program that prints its usage gives its reason above that. If it gives none, the usage is its last word.
    """
    log = stderr.log
    lines = list(log.parsed_lines(max(stderr.first, stderr.last - _SEARCH_LINES), stderr.last))
    usage_line = next((line for line, entry in lines if _USAGE.match(entry.message)), None)
    help_lines = _help_lines(lines)
    kept = (each for each in candidates if each.finding.line not in help_lines or each.finding.is_error)
    by_line = {each.finding.line: each for each in kept}
    said = [(line, entry) for line, entry in lines if line not in help_lines and line < (usage_line or line + 1)]
    findings = (log.classified(line, entry) for line, entry in reversed(said) if is_ordinary(entry.message))
    last = next((finding for finding in findings if finding.rule is None), None)
    if last := last or (log.finding(usage_line) if usage_line else None):
        by_line.setdefault(last.line, Candidate(log, last, {"is_last_on_stderr": 1}))
    return list(by_line.values())


def _help_lines(lines: Sequence[tuple[int, ParsedLine]]) -> range:
    """The lines from the start of a usage text or a list of options to its last option or indented line."""
    listed = [(line, entry) for line, entry in lines if _USAGE.match(entry.message) or _OPTION.match(entry.message)]
    if not listed:
        return range(0)
    first, last = listed[0][0], listed[-1][0]
    depth = min(indentation(entry.message) for _, entry in lines if entry.message.strip())
    for line, entry in lines:
        if line == last + 1 and (indentation(entry.message) > depth or not entry.message.strip()):
            last = line
    return range(first, last + 1)
