"""A rule's words, filled in from the line that it matched: `{now:size}`, `{code:errno}`."""

import re
from collections.abc import Callable, Collection, Mapping

from logtui import formatting
from logtui.patterns import lazy

# Linux's numbers, which are the logs', wherever logtui itself runs.
_ERRNO = {
    1: ("EPERM", "Operation not permitted"),
    2: ("ENOENT", "No such file or directory"),
    3: ("ESRCH", "No such process"),
    4: ("EINTR", "Interrupted system call"),
    5: ("EIO", "Input/output error"),
    6: ("ENXIO", "No such device or address"),
    9: ("EBADF", "Bad file descriptor"),
    11: ("EAGAIN", "Resource temporarily unavailable"),
    12: ("ENOMEM", "Cannot allocate memory"),
    13: ("EACCES", "Permission denied"),
    14: ("EFAULT", "Bad address"),
    16: ("EBUSY", "Device or resource busy"),
    17: ("EEXIST", "File exists"),
    18: ("EXDEV", "Invalid cross-device link"),
    19: ("ENODEV", "No such device"),
    20: ("ENOTDIR", "Not a directory"),
    21: ("EISDIR", "Is a directory"),
    22: ("EINVAL", "Invalid argument"),
    24: ("EMFILE", "Too many open files"),
    25: ("ENOTTY", "Inappropriate ioctl for device"),
    28: ("ENOSPC", "No space left on device"),
    30: ("EROFS", "Read-only file system"),
    32: ("EPIPE", "Broken pipe"),
    38: ("ENOSYS", "Function not implemented"),
    95: ("EOPNOTSUPP", "Operation not supported"),
    98: ("EADDRINUSE", "Address already in use"),
    99: ("EADDRNOTAVAIL", "Cannot assign requested address"),
    107: ("ENOTCONN", "Transport endpoint is not connected"),
    110: ("ETIMEDOUT", "Connection timed out"),
    111: ("ECONNREFUSED", "Connection refused"),
    116: ("ESTALE", "Stale file handle"),
    122: ("EDQUOT", "Disk quota exceeded"),
}
_SIGNALS = {1: "HUP", 2: "INT", 3: "QUIT", 4: "ILL", 5: "TRAP", 6: "ABRT", 7: "BUS", 8: "FPE", 9: "KILL"}
_SIGNALS |= {10: "USR1", 11: "SEGV", 12: "USR2", 13: "PIPE", 14: "ALRM", 15: "TERM", 19: "STOP", 24: "XCPU"}
_FIELD = lazy(r"\{(\w+)(?::(\w+)(?:=(\w+))?)?\}")


def errno_words(value: str) -> str:
    """From its text, its number, or the negative number or 64-bit hex that CRIU's injected code prints."""
    try:
        number = int(value, 0)
    except ValueError:
        number = next((number for number, (_, text) in _ERRNO.items() if text == value), 0)
    number = (1 << 64) - number if number >= 1 << 63 else abs(number)
    return f"{_ERRNO[number][0]} ({_ERRNO[number][1].lower()})" if number in _ERRNO else value


def trailing_errno(message: str) -> str:
    """The system error that a message ends with, if any."""
    ending = message.rpartition(": ")[2].strip()
    named = errno_words(ending) if not ending.isdigit() and ending != "-1" else ending
    return named if named != ending else ""


def signal_words(value: str) -> str:
    return f"SIG{_SIGNALS[int(value)]}" if int(value) in _SIGNALS else f"signal {value}"


def exit_words(value: str) -> str:
    """A shell reports death by signal N as 128 + N, and Python as -N."""
    status = int(value)
    signal = status - 128 if status > 128 else -status
    return f"{value} ({signal_words(str(signal))})" if signal in _SIGNALS and status != -1 else value


def _change(now: str, then: str) -> str:
    growth = int(now) - int(then)
    return f"{'grew' if growth > 0 else 'shrank'} by {formatting.size(abs(growth))}"


_FILTERS: dict[str, Callable[..., str]] = {
    "size": lambda value: formatting.size(int(value)),
    "since": _change,
    "errno": errno_words,
    "signal": signal_words,
    "exit": exit_words,
    "mode": lambda value: f"{int(value, 8) & 0o7777:03o}",
}


def fill(template: str, values: Mapping[str, str]) -> str:
    """The template with its fields filled in, or nothing if one of them has no fitting value."""

    def value_of(field: re.Match[str]) -> str:
        name, filter_name, other = field.groups()
        if not filter_name:
            return values[name]
        return _FILTERS[filter_name](values[name], *([values[other]] if other else []))

    try:
        return _FIELD.sub(value_of, template)
    except (KeyError, ValueError, OverflowError):
        return ""


def find_fault(template: str, groups: Collection[str]) -> str | None:
    for name, filter_name, other in _FIELD.findall(template):
        if filter_name and filter_name not in _FILTERS:
            return f"unknown filter {filter_name!r}; the filters are {', '.join(_FILTERS)}"
        if bool(other) != (filter_name == "since"):
            return "only the filter since takes a second group, and it needs one: {now:since=then}"
        for group in filter(None, (name, other)):
            if group not in groups:
                return f"{{{group}}} needs a group (?P<{group}>…) in match or context"
    return None
