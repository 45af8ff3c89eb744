"""Splitting a paste into its logs.

A paste is a text file that holds several logs, each under its name, as people paste them into an issue and as logtui
reports them.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from logtui.discovery.names import SYSTEM_FILE_NAMES, usual_name
from logtui.patterns import lazy
from logtui.sources.encoding import decode
from logtui.systems.registry import FORMATS
from logtui.text.control_characters import without_escapes
from logtui.text.line_index import ByteRange

REPORT_MARK = "<!-- logtui report -->"
"""The text by which a report of logtui's own is known."""
SAME_AS = "failed the same way as"
"""The words by which a report refers to a log that it quotes, in place of quoting another like it."""

_SPLITTERS = list(dict.fromkeys(format.paste_splitter for format in FORMATS if format.paste_splitter))
_JOB_LOG_NAMES = [
    name.encode()
    for name in SYSTEM_FILE_NAMES
    if any(format.is_named(name) and not format.is_shared for format in FORMATS)
]
"""The names of the logs that show a job by themselves. A paste with titles has at least one of them."""
_NUMBER_SUFFIXES = r"(?:\.\d{1,7}){0,2}"
_NAME_PATTERNS = [re.escape(name) + (_NUMBER_SUFFIXES if name.endswith(".log") else "") for name in SYSTEM_FILE_NAMES]
_NAME = f"(?:{'|'.join(_NAME_PATTERNS)})"
_ANY_NAME = lazy(rf"(?<![a-z]){_NAME}(?!\.?\w)", re.IGNORECASE)
_GREP_PREFIX = lazy(rf"(?:[^\s:]{{0,200}}/)?({_NAME})[:-](?=\d+[:-]|\(|\d{{4}}-| *\d+: |Error)")
"""The file name that `grep` puts before each line when it searches several files."""
_LOG_LINE = lazy(r"[\s>]*(?:\d+[:-])?(?:[(\[]?\d[\d.:-]{5}|time=|(?:\d+: )?(?:Error|Warn))")
"""The start of a line that is from a log, and is not prose."""
_FENCE = lazy(r"[\s>]{0,16}(`{3,}|~{3,})\w*\s*$")
_REPORT_TITLE = lazy(r"<summary><code>(.+?)</code>")
_REPORT_SAME_AS = lazy(rf"- `(.+?)` {SAME_AS} `(.+?)`")
_MAX_TITLE_CHARACTERS = 200
_MAX_CAPTION_WORDS = 3
_LINE_START_BYTES = 2 * _MAX_TITLE_CHARACTERS
"""How much of each line is examined."""
_SHORT_TEXT_BYTES = 16_384
"""A text of up to this size is always split into lines. A longer one must first show a sign of being a paste."""


class PastedLog(NamedTuple):
    """One log of a paste."""

    name: str
    """The name that its title gives it. Empty if it has no title."""
    byte_range: ByteRange


class _Line(NamedTuple):
    """One line of a paste, with the offsets of its bytes."""

    number: int
    start: int
    end: int
    text: str
    """The start of the line, without escape sequences."""


class _TitledLines(NamedTuple):
    """The lines from one title to the next."""

    name: str
    """The name of the log that the title announces. Empty for the lines above the first title."""
    lines: list[_Line]


def may_hold_several(sample: bytes, name: str) -> bool:
    """Whether a file is worth reading whole: its start has a title, or a splittable log under another name."""
    expected = [format.paste_splitter for format in FORMATS if format.is_named(usual_name(name))]
    return any(splitter.is_in(sample) for splitter in _SPLITTERS if splitter not in expected) or _has_title(sample)


def split(data: bytes) -> list[PastedLog]:
    """The logs in the text. Empty unless there is a title or more than one log."""
    is_worth_splitting = (
        len(data) <= _SHORT_TEXT_BYTES
        or _has_title(data[:_SHORT_TEXT_BYTES])
        or any(splitter.may_hold_several(data) for splitter in _SPLITTERS)
    )
    if not is_worth_splitting:
        return []
    lines = _split_lines(data)
    if any(REPORT_MARK in line.text for line in lines):
        return _split_report(lines)
    logs = []
    for name, body in _split_at_titles(lines):
        pieces = [_without_fence(body)] if name else _split_untitled(body)
        logs += [PastedLog(name, byte_range) for piece in pieces if (byte_range := _byte_range(piece))]
    return logs if len(logs) > 1 or any(log.name for log in logs) else []


def _has_title(sample: bytes) -> bool:
    """Whether the text is a report, or has a line that announces a log."""
    lowered = sample.lower()
    if REPORT_MARK.encode() in lowered:
        return True
    if not any(name in lowered for name in _JOB_LOG_NAMES):
        return False
    return any(_announced_name(line.text) or _GREP_PREFIX.match(line.text) for line in _split_lines(sample))


def _split_lines(data: bytes) -> list[_Line]:
    lines = []
    start = 0
    for number, raw in enumerate(data.split(b"\n"), 1):
        end = min(start + len(raw) + 1, len(data))
        lines.append(_Line(number, start, end, decode(without_escapes(raw[:_LINE_START_BYTES]))))
        start = end
    return lines


def _split_at_titles(lines: list[_Line]) -> list[_TitledLines]:
    """Group lines under their titles, which are left out, or under the file name that `grep` put before them."""
    groups = [_TitledLines("", [])]
    for line in lines:
        if prefix := _GREP_PREFIX.match(line.text):
            if groups[-1].name != prefix[1]:
                groups.append(_TitledLines(prefix[1], []))
        elif name := _announced_name(line.text):
            groups.append(_TitledLines(name, []))
            continue
        groups[-1].lines.append(line)
    return groups


def _split_untitled(body: list[_Line]) -> list[list[_Line]]:
    """The logs in lines that have no title, as far as a format can tell where they begin."""
    texts = [line.text for line in body]
    starts = sorted({start for splitter in _SPLITTERS for start in splitter.later_starts(texts)})
    if not starts:
        return [_without_fence(body)]
    return [body[start:end] for start, end in pairwise([0, *starts, len(body)])]


def _announced_name(text: str) -> str | None:
    """The name of the log that a line announces, if it is a title: a heading, a caption or a `cat` command."""
    if len(text) > _MAX_TITLE_CHARACTERS:
        return None
    names = _ANY_NAME.findall(text)
    if not names or len(set(names)) > 1 or _LOG_LINE.match(text):
        return None
    rest = _ANY_NAME.sub("", text)
    if re.match(r"[\s>]*[-d][rwx-]{9}|.*log ?file", rest):  # a line of `ls -l`, or one that says where a log is
        return None
    is_command = re.search(r"\b(?:cat|tail|head|less|grep)\b", rest)
    without_tags_and_folders = re.sub(r"<.*?>|\S*/", "", rest)
    words = re.findall(r"[A-Za-z]{2,}", without_tags_and_folders)
    is_caption = len(words) <= _MAX_CAPTION_WORDS or rest.rstrip().endswith(":")
    return usual_name(names[0]) if is_command or is_caption else None


def _without_fence(body: list[_Line]) -> list[_Line]:
    """The lines of a log, without the code fence around it and the prose outside that."""
    fences = [index for index, line in enumerate(body) if _FENCE.match(line.text)]
    if not fences:
        return body
    log_lines = [index for index, line in enumerate(body) if _LOG_LINE.match(line.text)]
    if not log_lines:
        return body[fences[0] + 1 : fences[-1]] if len(fences) > 1 else []
    start = max((index + 1 for index in fences if index < log_lines[0]), default=0)
    end = min((index for index in fences if index > log_lines[-1]), default=len(body))
    return body[start:end]


def _byte_range(body: list[_Line]) -> ByteRange | None:
    """The bytes from the first line that is not blank to the last. None if all are blank."""
    filled = [line for line in body if line.text.strip(" \t>")]
    return ByteRange(filled[0].start, filled[-1].end, filled[0].number) if filled else None


def _split_report(lines: list[_Line]) -> list[PastedLog]:
    """The logs that a report of logtui's own quotes, each in a code fence below its title."""
    import html

    logs: dict[str, ByteRange] = {}
    name = open_fence = ""
    body: list[_Line] = []
    for line in lines:
        fence = _FENCE.match(line.text)
        if open_fence and fence and fence[1] == open_fence:
            if name and (byte_range := _byte_range(body)):
                logs.setdefault(name, byte_range)
            name = open_fence = ""
        elif open_fence:
            body.append(line)
        elif fence:
            open_fence, body = fence[1], []
        elif title := _REPORT_TITLE.search(line.text):
            name = html.unescape(title[1])
        elif same_as := _REPORT_SAME_AS.search(line.text):
            unquoted_name, quoted_name = same_as.groups()
            if quoted_name in logs:
                logs.setdefault(unquoted_name, logs[quoted_name])
    return [PastedLog(name, byte_range) for name, byte_range in logs.items()]
