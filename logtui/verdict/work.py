"""Telling the lines that show a program at its work from those that only come with a failure."""

import re
from collections.abc import Iterator

from logtui.logs.scanned_log import ScannedLog
from logtui.text.parsed_line import ParsedLine
from logtui.verdict.stack_traces import indentation, is_crash_output

ACCOUNTING_LINE = re.compile(
    r"(?i)(?=[a-z /()_-]{0,30}?(?:job|cluster|user|state|node|core|[cg]pu|mem|wall|partition|account|queue|qos|exit"
    r"|resource|rsrc|rss|elapsed|(?:start|end|submit|run)[ _]?time))[a-z][a-z /()_-]{1,40}[:=]"
    r"|(?:real|user|sys)\s+\d"
)
"""A line of the usage report that many clusters append to a job's output, such as `CPU Efficiency: 12%`."""
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def lines_with_work(log: ScannedLog, first: int, last: int) -> Iterator[tuple[int, ParsedLine, bool]]:
    """Each line from `first` to `last`: its number, its parsed form, and whether it shows ordinary work.

    Errors, warnings, rulings and the aftermath of a failure do not. Nor do lines that are indented under an error or a
    warning: they are the rest of its message or stack trace. The lines of a quoted script are given as blank.
    """
    trouble_indentation = None
    for line, entry in log.parsed_lines(first, last):
        if line in log.collector.quoted_code:
            yield line, ParsedLine(""), False
            continue
        is_work = False
        if line in log.errors or line in log.warnings:
            depth = indentation(entry.message)
            trouble_indentation = depth if trouble_indentation is None else min(depth, trouble_indentation)
        elif trouble_indentation is None or indentation(entry.message) <= trouble_indentation:
            is_work = is_ordinary(entry.message)
            trouble_indentation = None if is_work else trouble_indentation
        yield line, entry, is_work


def is_ordinary(message: str) -> bool:
    """Whether a message says anything, and is not of the kind that follows a failure without showing further work."""
    text = message.lstrip()
    return bool(_LETTER_OR_DIGIT.search(text)) and not (is_crash_output(text) or ACCOUNTING_LINE.match(text))
