"""Telling whether a program went on with its work after an error, from the lines that follow it."""

from logtui.diagnosis.scanned_log import ScannedLog
from logtui.patterns import lazy

CHAINED_EXCEPTION = lazy(r"During handling of the above|The above exception was the direct cause")
"""The line that Python prints between the tracebacks of two chained exceptions."""
LONGEST_TRACE = 2000
"""The most lines that a stack trace is taken to have."""
RECOVERY_LINES = 10
"""A program that writes more ordinary lines than this after an error has plainly carried on."""

ACCOUNTING_LINE = lazy(
    r"(?i)(?=[a-z /()_-]{0,30}?(?:job|cluster|user|state|node|core|[cg]pu|mem|wall|partition|account|queue|qos|exit"
    r"|resource|rsrc|rss|elapsed|(?:start|end|submit|run)[ _]?time))[a-z][a-z /()_-]{1,40}[:=]"
)
"""A line of the usage report that many clusters append to a job's output, such as `CPU Efficiency: 12%`."""

_CRASH_OUTPUT = lazy(
    r"-{10}|={10}|#\d+ |\[[\w.-]+:\d+\] |0x[0-9a-f]{6}|\S+ +[0-9A-F]{16} |Image +PC "
    r"|(?:Stack|Back)trace|goroutine \d|Calls: "
    r"|with errorcode|NOTE: invoking|You may or may not|exactly when|note: run with|\^\^\^ \+\+\+"
)
"""The start of a line that comes with a crash: a ruled line, a stack frame, or a runtime's stock remark."""
_SUCCESS = lazy(
    r"(?i)\b(?:succeeded|success(?:ful(?:ly)?)?|recovered)\b|\(100%\) done|\bexit_?(?:code|status)[=: ]+0\b(?!:[1-9])"
)
_ENDED = lazy(r"(?i)\b(?:done|finished|completed?)\b")
_NEGATION_OR_CLEAN_UP = lazy(r"(?i)\b(?:not|no|never|clean\w*|shut\w*|roll\w*|remov\w+|delet\w+|with errors?)\b")
"""Words that keep a line such as "clean-up done" or "not successful" from counting as good news."""


def indentation(message: str) -> int:
    return len(message) - len(message.lstrip())


def count_ordinary_lines(log: ScannedLog, after: int, before: int) -> int:
    """How many of the lines strictly between two lines show a program at its normal work.

    Errors, warnings, blank lines and the aftermath of a failure do not. Nor do lines that are indented more than line
    `after`: they are the rest of its message or stack trace. A gap that is too long for a stack trace is not read, and
    counts in full.
    """
    if before - after > LONGEST_TRACE:
        return before - after
    if before - after < 2:
        return 0
    base_indentation = indentation(log.parsed_line(after).message)
    count = 0
    for line, entry in log.parsed_lines(after + 1, before - 1):
        text = entry.message.lstrip()
        if text and indentation(entry.message) <= base_indentation and not (log.role(line) or _is_aftermath(text)):
            count += 1
    return count


def carried_on(log: ScannedLog, line: int, last: int, *, crashed: bool) -> bool:
    """Whether the lines after `line`, up to `last`, show that the program went on with its work or ended well."""
    if count_ordinary_lines(log, line, last + 1) > RECOVERY_LINES:
        return True
    return any(
        _is_good_news(entry.message, crashed=crashed)
        for _, entry in log.parsed_lines(line + 1, last)
        if not entry.level and not indentation(entry.message)
    )


def _is_aftermath(message: str) -> bool:
    """Whether a line is of the kind that follows a failure without showing any further work."""
    return bool(_CRASH_OUTPUT.match(message) or ACCOUNTING_LINE.match(message) or CHAINED_EXCEPTION.search(message))


def _is_good_news(message: str, *, crashed: bool) -> bool:
    """Whether a message says that the work ended well.

    A script prints "done" whatever became of its programs, so after a crash only a word of success counts.
    """
    sounds_good = _SUCCESS.search(message) or (not crashed and _ENDED.search(message))
    return bool(sounds_good) and not _NEGATION_OR_CLEAN_UP.search(message)
