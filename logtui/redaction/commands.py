"""The detector of passwords that only their position in a command gives away, such as the word after `login -p`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from logtui.redaction.values import QUOTE, CharSpan, Suspicion, value_at

_GAP = rf"(?:{QUOTE})?(?:, ?|\s{{1,20}}+)"
"""The separator between two words of a command, which may be printed as a list."""
_NEXT = rf"{_GAP}(?:{QUOTE})?"
"""A gap together with the next word's opening quote, if it has one."""
_WORD = r"""[^\s"',]{1,200}+"""
_USER = rf"(?:{_GAP}|=)?(?:{QUOTE})?[\w.@\\/-]{{1,100}}+"
"""The user's name after a flag such as `-u`."""
_PORTS = re.compile(r"[\d.]+(?::[\d.]+)+(?:/\w+)?$")
"""A port mapping such as `8080:80/tcp`, which also follows `-p`."""


class _PasswordPattern(NamedTuple):
    """A pattern that finds where a password may start, and the lowest rating at which the value there is one."""

    pattern: re.Pattern[str]
    threshold: Suspicion


def _option(command: str, prefix: str, threshold: Suspicion = Suspicion.PLAIN) -> _PasswordPattern:
    """Describe a password that follows `prefix` anywhere among the arguments of `command`.

    The pattern matches any of three things: the end of a command (group `end`), this command (group `command`), or
    the prefix.
    """
    pattern = rf"(?P<end>; |\||&&)|(?<![\w.-])(?:(?P<command>{command})(?={_GAP})|(?<!mkdir )(?:{prefix}))"
    return _PasswordPattern(re.compile(pattern), threshold)


def _positional(prefix: str, threshold: Suspicion = Suspicion.PLAIN) -> _PasswordPattern:
    """Describe a password that comes right after `prefix`."""
    return _PasswordPattern(re.compile(prefix), threshold)


def _flag(letters: str) -> str:
    """A pattern for a one-letter flag that takes a value. Its group `joined` matches if nothing separates the two."""
    return rf"-[{letters}](?:{_GAP}(?!(?:{QUOTE})?-)|=|(?P<joined>)(?=[^\s,]))"


_PASSWORD_OPTIONS = [
    _option(r"(?:mm)?float(?:\.\w+_\w+)?|\$\{?(?i:float(?:_?(?:bin|cmd|cli|exe))?)\}?", _flag("pO")),
    _option(
        r"(?<!ssh )(?<!-[wp] )login|signin|(?:unlock|create)-keychain|mongo(?:sh|dump|restore|export|import)?",
        _flag("p"),
    ),
    _option(r"mysql\w{0,8}|mariadb[\w-]{0,8}|7z[az]?", rf"-p(?:{_GAP}|=)?(?!-)"),
    _option(r"sqlcmd|ipmitool|zip|unzip", _flag("P")),
    _option(r"redis-cli", _flag("a")),
    _option(r"ldap[a-z]{3,8}", _flag("w")),
    _option(r"openssl", rf"{_flag('k')}|pass:"),
    _option(r"curl", rf"(?:-[a-zA-Z]{{0,5}}?[uU]|--(?:proxy-)?user){_USER}:"),
    _option(r"lftp", rf"-u{_USER},(?! )"),
    _option(r"smbclient", rf"(?:-U|--user){_USER}%"),
    # Whatever the command, a user's name and then -p is most likely a login.
    _option(rf"(?:-u|--user(?:name)?)(?:{_NEXT}|=){_WORD}", _flag("p"), Suspicion.NUMBERED),
]
_HAS_OPTION = re.compile(r"-(?<![\w-]-)(?:[a-zA-Z]|-user|-proxy-user)")
_NOT_A_LOGIN = re.compile(r"\b(?:sbatch|srun|salloc|squeue|sacct|sinfo|ssh(?!pass))\s")
"""Commands whose -p is a partition or a port."""
_COMMAND_REACH = 200
"""How many characters before a user's name are searched for a command that is no login."""

_POSITIONAL_PASSWORDS = [
    _positional(rf"\bsshpass{_NEXT}-p(?:{_GAP})?"),
    _positional(rf"\bsecrets?{_NEXT}set{_NEXT}{_WORD}{_GAP}(?:(?:-b|--body){_GAP})?(?!-)"),
    _positional(rf"\bmc{_NEXT}(?:alias{_NEXT}set|config{_NEXT}host{_NEXT}add)(?:{_NEXT}{_WORD}){{3}}{_GAP}"),
    _positional(rf"\bhtpasswd{_NEXT}-[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}}(?:{_NEXT}{_WORD}){{2}}{_GAP}"),
    # A call with a user's name and a password.
    _positional(rf"(?i)(?:auth|login|authenticate) ?=? ?\( ?(?:{QUOTE})?{_WORD}{_GAP}(?={QUOTE})"),
    _positional(r"(?i)\bidentified by "),
    # One line of a command that is continued over several, as for mysql.
    _positional(r"(?:^|\s\s)-p(?=\S*[A-Z\d])(?=[^\s:]{4,100}(?: \\)?$)"),
    _positional(rf"\b(?:sqlplus|sqlldr|(?:ex|im)pdp)(?:{_NEXT}-\w+)*{_NEXT}(?:userid=)?\w+/"),
    _positional(rf"\b(?:login|auth|codecov\S* -t){_GAP}", Suspicion.RANDOM),
]
_READS_PASSWORD = re.compile(
    r"-stdin\b|--stdin\b|--with-token\b|\b(?:ch)?passwd\b|\bsudo -S\b|\| ?(?:\S{1,80}+ ){1,2}login\b|\bkinit\b"
)
"""Signs that a line has a command that reads a password from standard input, or writes a password file."""
_BEFORE_INPUT = re.compile(r"""(?:\becho(?: -[ne]+)?|\bprintf(?: ["']?%s(?:\\n)?["']?)?|(?<!\S)(?P<here><<<)) ?""")
"""The word before text that is fed to a command: `echo`, `printf`, or the `<<<` of a here-string."""
_PIPE_OR_REDIRECT = re.compile(rf"(?:{QUOTE})?\s*[|>]")


def command_secrets(line: str) -> Iterator[CharSpan]:
    """Yield the span of each password in the line's commands. The spans come in no order, and may repeat."""
    if _HAS_OPTION.search(line):
        for option in _PASSWORD_OPTIONS:
            yield from _option_passwords(line, option)
    for pattern, threshold in _POSITIONAL_PASSWORDS:
        values = (value_at(line, found.end()) for found in pattern.finditer(line))
        yield from (value.span for value in values if value.suspicion >= threshold)
    if _READS_PASSWORD.search(line):
        yield from _piped_passwords(line)


def _option_passwords(line: str, option: _PasswordPattern) -> Iterator[CharSpan]:
    """Yield the values of a password option, wherever it follows its command."""
    threshold = None  # until the command is found
    for found in option.pattern.finditer(line):
        if found["command"]:
            is_guess = option.threshold > Suspicion.PLAIN
            is_ruled_out = is_guess and _NOT_A_LOGIN.search(line, max(0, found.end() - _COMMAND_REACH), found.end())
            threshold = None if is_ruled_out else option.threshold
        elif threshold is None:
            continue
        elif found["end"]:
            # The separator may be inside a quoted argument, so the command may yet go on.
            threshold = Suspicion.NUMBERED
        else:
            value = value_at(line, found.end())
            is_joined = found.groupdict().get("joined") is not None
            value_threshold = Suspicion.NUMBERED if is_joined else threshold
            if value.suspicion >= value_threshold and not _PORTS.match(value.text):
                yield value.span


def _piped_passwords(line: str) -> Iterator[CharSpan]:
    """Yield what is fed to a command that reads a password, or echoed into a password file."""
    for found in _BEFORE_INPUT.finditer(line):
        value = value_at(line, found.end())
        if value.suspicion > Suspicion.NONE and (found["here"] or _PIPE_OR_REDIRECT.match(line, value.span.end)):
            yield value.span
