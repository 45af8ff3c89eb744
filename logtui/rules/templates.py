"""The templates in a rule's wording, such as `{now:size}` and `{code:errno}`, filled in from the line it matched."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping

from logtui.support import formatting
from logtui.support.exiting import SIGNAL_STATUS_BASE
from logtui.text.timestamps import seconds_in

# These are Linux's numbers, as in the logs. The `errno` and `signal` modules have those of the machine logtui runs on.
_ERRNO = {
    1: ("EPERM", "Operation not permitted"),
    2: ("ENOENT", "No such file or directory"),
    3: ("ESRCH", "No such process"),
    4: ("EINTR", "Interrupted system call"),
    5: ("EIO", "Input/output error"),
    6: ("ENXIO", "No such device or address"),
    9: ("EBADF", "Bad file descriptor"),
    10: ("ECHILD", "No child processes"),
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
    23: ("ENFILE", "Too many open files in system"),
    24: ("EMFILE", "Too many open files"),
    25: ("ENOTTY", "Inappropriate ioctl for device"),
    27: ("EFBIG", "File too large"),
    28: ("ENOSPC", "No space left on device"),
    30: ("EROFS", "Read-only file system"),
    32: ("EPIPE", "Broken pipe"),
    38: ("ENOSYS", "Function not implemented"),
    40: ("ELOOP", "Too many levels of symbolic links"),
    92: ("ENOPROTOOPT", "Protocol not available"),
    93: ("EPROTONOSUPPORT", "Protocol not supported"),
    95: ("EOPNOTSUPP", "Operation not supported"),
    97: ("EAFNOSUPPORT", "Address family not supported by protocol"),
    98: ("EADDRINUSE", "Address already in use"),
    99: ("EADDRNOTAVAIL", "Cannot assign requested address"),
    101: ("ENETUNREACH", "Network is unreachable"),
    104: ("ECONNRESET", "Connection reset by peer"),
    107: ("ENOTCONN", "Transport endpoint is not connected"),
    110: ("ETIMEDOUT", "Connection timed out"),
    111: ("ECONNREFUSED", "Connection refused"),
    116: ("ESTALE", "Stale file handle"),
    122: ("EDQUOT", "Disk quota exceeded"),
}
_SIGNALS = {1: "HUP", 2: "INT", 3: "QUIT", 4: "ILL", 5: "TRAP", 6: "ABRT", 7: "BUS", 8: "FPE", 9: "KILL"}
_SIGNALS |= {10: "USR1", 11: "SEGV", 12: "USR2", 13: "PIPE", 14: "ALRM", 15: "TERM", 19: "STOP", 24: "XCPU"}
_FIELD = re.compile(r"\{(\w+)(?::(\w+)(?:=(\w+))?)?\}")
"""A field of a template: `{group}`, `{group:filter}` or `{group:filter=other_group}`."""
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_FALLBACK = "or"
"""The filter in `{group:or=WORD}`, which gives the word if the group has not matched."""


def errno_words(value: str) -> str:
    """A system error as "EEXIST (file exists)", or the value unchanged if it is not a known one.

    The value may be the error's text, its number, or a system call's raw result: the negative number, also as
    unsigned 64-bit hex.
    """
    try:
        number = int(value, 0)
    except ValueError:
        number = next((number for number, (_, text) in _ERRNO.items() if text == value), 0)
    is_twos_complement = number >= 1 << 63
    number = (1 << 64) - number if is_twos_complement else abs(number)
    if number not in _ERRNO:
        return value
    symbol, text = _ERRNO[number]
    return f"{symbol} ({text.lower()})"


def trailing_errno(message: str) -> str:
    """The system error that a message ends with, in words, or "" if there is none."""
    ending = message.rpartition(": ")[2].strip()
    if ending.isdigit() or ending == "-1":  # a bare number may be anything, and -1 is any failure
        return ""
    words = errno_words(ending)
    return words if words != ending else ""


def signal_words(value: str) -> str:
    """A signal's number as "SIGKILL", or as "signal 34" if its name is not known."""
    return f"SIG{_SIGNALS[int(value)]}" if int(value) in _SIGNALS else f"signal {value}"


def exit_words(value: str) -> str:
    """An exit status with the signal that it stands for, if any, such as "137 (SIGKILL)".

    A shell reports death by signal N as 128 + N, and Python as -N.
    """
    status = int(value)
    signal = status - SIGNAL_STATUS_BASE if status > SIGNAL_STATUS_BASE else -status
    return f"{value} ({signal_words(str(signal))})" if signal in _SIGNALS and status != -1 else value


def _size_change(now: str, then: str) -> str:
    """The difference between two sizes in bytes, such as "grew by 9.8 KiB"."""
    growth = int(now) - int(then)
    return f"{'grew' if growth > 0 else 'shrank'} by {formatting.size(abs(growth))}"


def _permission_bits(mode: str) -> str:
    """An octal file mode without the file's type, such as "644" for "0100644"."""
    return f"{int(mode, 8) & 0o7777:03o}"


def _doubled(amount: str) -> str:
    """Twice an amount, in the same unit and form, such as "8G" for "4G" or "36:00:00" for "18:00:00"."""
    if ":" not in amount:
        return _NUMBER.sub(lambda number: f"{2 * float(number[0]):.10g}", amount)
    minutes, seconds = divmod(2 * int(seconds_in(amount)), 60)
    hours, minutes = divmod(minutes, 60)
    days = f"{hours // 24}-" if "-" in amount else ""
    return f"{days}{hours % 24 if days else hours:02}:{minutes:02}:{seconds:02}"


_FILTERS: dict[str, Callable[..., str]] = {
    "size": lambda value: formatting.size(int(value)),
    "since": _size_change,
    "errno": errno_words,
    "signal": signal_words,
    "exit": exit_words,
    "mode": _permission_bits,
    "doubled": _doubled,
}


def fill(template: str, values: Mapping[str, str]) -> str:
    """The template with its fields filled in, or "" if one of them has no fitting value."""

    def value_of(field: re.Match[str]) -> str:
        name, filter_name, other_group = field.groups()
        if not filter_name:
            return values[name]
        if filter_name == _FALLBACK:
            return values.get(name, other_group)
        return _FILTERS[filter_name](*(values[group] for group in (name, other_group) if group))

    try:
        return _FIELD.sub(value_of, template)
    except (KeyError, ValueError, OverflowError):
        return ""


def fill_first(templates: Iterable[str], values: Mapping[str, str]) -> str:
    """The first of the templates that can be filled in, or "" if none can."""
    return next(filter(None, (fill(template, values) for template in templates)), "")


def groups_in(template: str) -> list[str]:
    """The names of the groups that a template's fields take their values from."""
    return [name for name, _, _ in _FIELD.findall(template)]


def find_fault(template: str, groups: Collection[str]) -> str | None:
    """Why a template cannot be filled from the named groups of its rule's patterns, or None if it can."""
    for name, filter_name, other_group in _FIELD.findall(template):
        has_fallback = filter_name == _FALLBACK and bool(other_group)  # then what follows the = is a word
        if filter_name and filter_name not in _FILTERS and not has_fallback:
            return f"unknown filter {filter_name!r}; the filters are {', '.join(_FILTERS)}"
        if bool(other_group) != (filter_name == "since") and not has_fallback:
            return "only the filter since takes a second group, and it needs one: {now:since=then}"
        for group in [name] if has_fallback else [name, other_group]:
            if group and group not in groups:
                return f"{{{group}}} needs a group (?P<{group}>…) in match or context"
    return None
