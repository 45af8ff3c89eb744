"""Whether a program went on with its work after a line."""

from logtui.diagnosis.scanned_log import ScannedLog
from logtui.patterns import lazy

CHAINED = lazy(r"During handling of the above|The above exception was the direct cause")
LONGEST_TRACE = 2000
NEARBY = 10
"""Ordinary lines after which a program has plainly carried on."""

ACCOUNTING = lazy(
    r"(?i)(?=[a-z /()_-]{0,30}?(?:job|cluster|user|state|node|core|[cg]pu|mem|wall|partition|account|queue|qos|exit"
    r"|resource|rsrc|rss|elapsed|(?:start|end|submit|run)[ _]?time))[a-z][a-z /()_-]{1,40}[:=]"
)
"""A line of the account that many clusters append to a job's output, such as `CPU Efficiency: 12%`."""

_AFTERMATH = lazy(
    r"-{10}|={10}|#\d+ |\[[\w.-]+:\d+\] |0x[0-9a-f]{6}|\S+ +[0-9A-F]{16} |Image +PC "
    r"|(?:Stack|Back)trace|goroutine \d|Calls: "
    r"|with errorcode|NOTE: invoking|You may or may not|exactly when|note: run with|\^\^\^ \+\+\+"
)
_SUCCESS = lazy(
    r"(?i)\b(?:succeeded|success(?:ful(?:ly)?)?|recovered)\b|\(100%\) done|\bexit_?(?:code|status)[=: ]+0\b(?!:[1-9])"
)
_ENDED = lazy(r"(?i)\b(?:done|finished|completed?)\b")
_ONLY_WINDING_UP = lazy(r"(?i)\b(?:not|no|never|clean\w*|shut\w*|roll\w*|remov\w+|delet\w+|with errors?)\b")


def indent(message: str) -> int:
    return len(message) - len(message.lstrip())


def ordinary_lines(log: ScannedLog, after: int, before: int) -> int:
    """How many lines between the two are neither trouble, nor blank, nor the rest of a message or a stack trace."""
    if before - after > LONGEST_TRACE:
        return before - after
    if before - after < 2:
        return 0
    margin = indent(log.entry(after).message)
    messages = ((line, entry.message) for line, entry in log.entries(after + 1, before - 1))
    return sum(
        not (log.role(line) or _is_aftermath(message.lstrip()))
        for line, message in messages
        if message.strip() and indent(message) <= margin
    )


def _is_aftermath(message: str) -> bool:
    return bool(_AFTERMATH.match(message) or ACCOUNTING.match(message) or CHAINED.search(message))


def carried_on(log: ScannedLog, line: int, last: int, *, crashed: bool) -> bool:
    """A script prints "done" whatever became of its programs, so after a crash only a word of success counts."""
    if ordinary_lines(log, line, last + 1) > NEARBY:
        return True
    later = (entry.message for _, entry in log.entries(line + 1, last) if not entry.level and not indent(entry.message))
    return any(
        (_SUCCESS.search(message) or (not crashed and _ENDED.search(message))) and not _ONLY_WINDING_UP.search(message)
        for message in later
    )
