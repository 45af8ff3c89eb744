"""Passwords that only their place in a command gives away, such as the word after `float -p`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from logtui.patterns import lazy
from logtui.reports.secrets.values import QUOTE, Likeness, Span, value_at

_GAP = rf"(?:{QUOTE})?(?:, ?|\s{{1,20}}+)"
"""Between two words of a command, which may be printed as a list."""
_NEXT = rf"{_GAP}(?:{QUOTE})?"
_WORD = r"""[^\s"',]{1,200}+"""
_USER = rf"(?:{_GAP}|=)?(?:{QUOTE})?[\w.@\\/-]{{1,100}}+"
_PORTS = lazy(r"[\d.]+(?::[\d.]+)+(?:/\w+)?$")


class _Usage(NamedTuple):
    """A command, and what comes right before a password among its arguments."""

    pattern: re.Pattern[str]
    least: Likeness

    @classmethod
    def of(cls, command: str, lead: str, least: Likeness = Likeness.PLAIN) -> "_Usage":
        return cls(
            lazy(rf"(?P<end>; |\||&&)|(?<![\w.-])(?:(?P<command>{command})(?={_GAP})|(?<!mkdir )(?:{lead}))"), least
        )


def _flag(letters: str) -> str:
    """A flag that takes a value, which may be joined to it."""
    return rf"-[{letters}](?:{_GAP}(?!(?:{QUOTE})?-)|=|(?P<joined>)(?=[^\s,]))"


_USAGES = [
    _Usage.of(r"(?:mm)?float(?:\.\w+_\w+)?|\$\{?(?i:float(?:_?(?:bin|cmd|cli|exe))?)\}?", _flag("pO")),
    _Usage.of(r"(?<!ssh )(?<!-[wp] )login|signin|mongo(?:sh|dump|restore|export|import)?", _flag("p")),
    _Usage.of(r"mysql\w{0,8}|mariadb[\w-]{0,8}|7z[az]?", rf"-p(?:{_GAP}|=)?(?!-)"),
    _Usage.of(r"sqlcmd|ipmitool|zip|unzip", _flag("P")),
    _Usage.of(r"redis-cli", _flag("a")),
    _Usage.of(r"ldap[a-z]{3,8}", _flag("w")),
    _Usage.of(r"curl", rf"(?:-[a-zA-Z]{{0,5}}?[uU]|--(?:proxy-)?user){_USER}:"),
    _Usage.of(r"lftp", rf"-u{_USER},(?! )"),
    _Usage.of(r"smbclient", rf"(?:-U|--user){_USER}%"),
    # Whatever the command, a user's name and then -p is most likely a login.
    _Usage.of(rf"(?:-u|--user(?:name)?)(?:{_NEXT}|=){_WORD}", _flag("p"), Likeness.NUMBERED),
]
_NO_LOGIN = lazy(r"\b(?:sbatch|srun|salloc|squeue|sacct|sinfo|ssh(?!pass))\s")
"""Their -p is a partition or a port."""

_POSITIONS = [
    (lazy(rf"\bsshpass{_NEXT}-p(?:{_GAP})?"), Likeness.PLAIN),
    (lazy(rf"\bsecrets?{_NEXT}set{_NEXT}{_WORD}{_GAP}(?:(?:-b|--body){_GAP})?(?!-)"), Likeness.PLAIN),
    (lazy(rf"\bmc{_NEXT}(?:alias{_NEXT}set|config{_NEXT}host{_NEXT}add)(?:{_NEXT}{_WORD}){{3}}{_GAP}"), Likeness.PLAIN),
    (lazy(rf"\bhtpasswd{_NEXT}-[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}}(?:{_NEXT}{_WORD}){{2}}{_GAP}"), Likeness.PLAIN),
    (  # a call with a user's name and a password
        lazy(rf"(?i)(?:auth|login|authenticate) ?=? ?\( ?(?:{QUOTE})?{_WORD}{_GAP}(?={QUOTE})"),
        Likeness.PLAIN,
    ),
    (lazy(r"(?i)\bidentified by "), Likeness.PLAIN),
    (lazy(rf"\blogin{_GAP}"), Likeness.RANDOM),
]
_READS_PASSWORD = lazy(
    r"-stdin\b|--stdin\b|--with-token\b|\b(?:ch)?passwd\b|\bsudo -S\b|\| ?(?:\S{1,80}+ ){1,2}login\b|\bkinit\b"
)
_FED = lazy(r"""(?:\becho(?: -[ne]+)?|\bprintf(?: ["']?%s(?:\\n)?["']?)?|(?<!\S)(?P<here><<<)) ?""")
_GOES_ON = lazy(rf"(?:{QUOTE})?\s*[|>]")


def command_secrets(line: str) -> Iterator[Span]:
    """In no order, and the same one may come twice."""
    if "-" in line:
        for usage in _USAGES:
            yield from _arguments(line, usage)
    for lead, least in _POSITIONS:
        values = (value_at(line, found.end()) for found in lead.finditer(line))
        yield from (value.span for value in values if value.likeness >= least)
    if _READS_PASSWORD.search(line):
        yield from _standard_input(line)


def _arguments(line: str, usage: _Usage) -> Iterator[Span]:
    least = None
    for found in usage.pattern.finditer(line):
        if found["command"]:
            is_guess = usage.least > Likeness.PLAIN
            least = None if is_guess and _NO_LOGIN.search(line, max(0, found.end() - 200), found.end()) else usage.least
        elif found["end"]:
            # It may stand in a quoted argument, so the command may yet go on.
            least = least and Likeness.NUMBERED
        elif least:
            value = value_at(line, found.end())
            needed = Likeness.NUMBERED if found.groupdict().get("joined") is not None else least
            if value.likeness >= needed and not _PORTS.match(value.text):
                yield value.span


def _standard_input(line: str) -> Iterator[Span]:
    """What is echoed into a command that reads a password, or into a password file."""
    for found in _FED.finditer(line):
        value = value_at(line, found.end())
        if value.likeness and (found["here"] or _GOES_ON.match(line, value.span.end)):
            yield value.span
