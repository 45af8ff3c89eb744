"""The names of logs in a paste: in titles, in sentences, and in front of the lines that grep has found."""

import re

from logtui.discovery.names import SYSTEM_FILE_NAMES, is_log_like, usual_name
from logtui.systems.registry import FORMATS

_NUMBER_SUFFIXES = r"(?:\.\d{1,7}){0,2}"
_NAME_PATTERNS = [re.escape(name) + (_NUMBER_SUFFIXES if name.endswith(".log") else "") for name in SYSTEM_FILE_NAMES]
_NAME = f"(?:{'|'.join(_NAME_PATTERNS)})"
_FIXED_NAME = re.compile(rf"(?<![a-z]){_NAME}(?!\.?\w)", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?<![\w.+-])(?:(?<!/)(?:[\w+-]++/)++)?[\w+-]*+(?:\.[\w+-]++)++")
_FOLDER = re.compile(rf"([\w+-][\w.+-]{{0,100}})/{_NAME}", re.IGNORECASE)
_GREP_PREFIX = re.compile(rf"(?:[^\s:]{{0,200}}/)?{_NAME}(?=[:-](?:\d+[:-]|\(|\d{{4}}-| *\d+: |Error))")
_UNSTAMPED_LOG_LINE = re.compile(r"(?:\d+[:-])?(?:[(\[]?\d[\d.:-]{5}|time=|(?:\d+: )?(?:Error|Warn))")
_COMMAND = re.compile(r"\b(?:cat|tail|head|less|grep)\b")
_TAIL_HEADER = re.compile(r"==> (.{1,200}) <==")
_TAIL_COMMAND = re.compile(r".{0,100}[$#%] (?:tail|head) .*")
_TAIL_OUTPUT = re.compile(rf"\s*(?:{_TAIL_COMMAND.pattern}\n)?{_TAIL_HEADER.pattern}\r?\n".encode())
_MAX_TITLE_CHARACTERS = 200
_MAX_CAPTION_WORDS = 3


def names_in(text: str) -> list[str]:
    """The names of the logs that a text mentions, each once. One that a system gives its files is as it spells it."""
    if "." not in text.rstrip("."):
        return []
    names = [usual_name(name) for name in _FIXED_NAME.findall(text)]
    names += filter(is_log_like, _FILE_NAME.findall(_FIXED_NAME.sub(" ", text)))
    return list(dict.fromkeys(names))


def names_led_to(text: str) -> list[str]:
    """The names of logs in a line of prose, unless it is a finished sentence that only mentions them on its way."""
    names = names_in(text)
    only_mentions = text.endswith((".", "?", "!")) and not text.rstrip(".`*").endswith(tuple(names))
    return [] if only_mentions else names


def folder_in(title: str) -> str:
    """The folder in a title such as `==> a/NAME <==`. Empty if it has none."""
    found = _FOLDER.search(title)
    return found[1] if found else ""


def tailed_file(line: str) -> str:
    """The path in the header that `tail` or `head` puts above each of several files. Empty if the line is none."""
    found = _TAIL_HEADER.fullmatch(line)
    return found[1] if found else ""


def is_tail_output(sample: bytes) -> bool:
    """Whether a text starts with such a header, or with the command. Further down, it is a job's own output."""
    return bool(_TAIL_OUTPUT.match(sample))


def is_tail_command(line: str) -> bool:
    return bool(_TAIL_COMMAND.match(line))


def grep_prefix(line: str) -> str:
    """The path that grep puts before each line when it searches several files. Empty if the line has none."""
    found = _GREP_PREFIX.match(line)
    return found[0] if found else ""


def is_title(line: str) -> bool:
    """Whether a line announces a log as `tail` does, or by a system's name for it in a heading, caption or `cat`."""
    if tailed_file(line):
        return True
    if len(line) > _MAX_TITLE_CHARACTERS or len(set(_FIXED_NAME.findall(line))) != 1:
        return False
    rest = _FIXED_NAME.sub("", line)
    if _UNSTAMPED_LOG_LINE.match(line) or grep_prefix(line):
        return False
    if re.match(r"[-d][rwx-]{9}|.*(?:log ?file|\]\()", rest):  # a line of `ls -l`, or one that says where a log is
        return False
    return bool(_COMMAND.search(rest)) or _word_count(rest) <= _MAX_CAPTION_WORDS or rest.endswith(":")


def is_bare_name(line: str, *, is_amid_output: bool) -> bool:
    """Whether a line is a log's name and hardly more, or a command that prints one.

    A program may list files, so amid its output only a name that some system gives its logs counts.
    """
    is_short = line.count(" ") <= _MAX_CAPTION_WORDS or ("$ " in line and len(line) <= _MAX_TITLE_CHARACTERS)
    if not is_short or "](" in line or len(names := names_in(line)) != 1:
        return False
    rest = line.replace(names[0], "")
    if "$ " in rest and _COMMAND.search(rest):
        return True
    if _has_known_name(line):
        return _word_count(rest) <= 1 and not line.endswith(f": {names[0]}")
    return not (is_amid_output or _word_count(rest))


def _has_known_name(line: str) -> bool:
    """Whether a line mentions a name that some system gives its logs."""
    return any(format.is_named(usual_name(name)) for name in names_in(line) for format in FORMATS)


def points_back(line: str) -> bool:
    """Whether any name or link in a line is that of the log above it, and not of the one below."""
    return bool(re.match(r"\^|\(\S+\)$|(?i:(?:and )?that(?:['’]s| is| was) (?:job )?\S+$)", line))


def _word_count(text: str) -> int:
    without_tags_and_folders = re.sub(r"<.*?>|\S*/", "", text)
    return len(re.findall(r"(?<![\dA-Za-z])[A-Za-z]{2,}+(?!\d)", without_tags_and_folders))
