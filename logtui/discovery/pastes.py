"""Several logs in one text file, each under its name, as people paste them into an issue and as logtui reports them."""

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
SAME_AS = "failed the same way as"

_SPLITTERS = list(dict.fromkeys(format.run_splitter for format in FORMATS if format.run_splitter))
_TELLING_NAMES = [
    name.encode() for name in SYSTEM_FILE_NAMES if any(f.is_named(name) and not f.is_shared for f in FORMATS)
]
"""A paste names at least one of these: the logs that show a job by themselves."""
_NUMBERS = r"(?:\.\d{1,7}){0,2}"
_NAME = f"(?:{'|'.join(re.escape(name) + (_NUMBERS if name.endswith('.log') else '') for name in SYSTEM_FILE_NAMES)})"
_ANY_NAME = lazy(rf"(?<![a-z]){_NAME}(?!\.?\w)", re.IGNORECASE)
_GREP_PREFIX = lazy(rf"(?:[^\s:]{{0,200}}/)?({_NAME})[:-](?=\d+[:-]|\(|\d{{4}}-| *\d+: |Error)")
_LOG_LINE = lazy(r"[\s>]*(?:\d+[:-])?(?:[(\[]?\d[\d.:-]{5}|time=|(?:\d+: )?(?:Error|Warn))")
_FENCE = lazy(r"[\s>]{0,16}(`{3,}|~{3,})\w*\s*$")
_REPORT_TITLE = lazy(r"<summary><code>(.+?)</code>")
_REPORT_TWIN = lazy(rf"- `(.+?)` {SAME_AS} `(.+?)`")
_MAX_TITLE = 200
_SHORT_BYTES = 16_384


class PastedLog(NamedTuple):
    name: str
    byte_range: ByteRange


class _Line(NamedTuple):
    number: int
    start: int
    end: int
    text: str


def may_hold_several(sample: bytes, name: str) -> bool:
    """A quick look for a title, or for a splittable log under another name, before the whole file is read."""
    named_as = [format.run_splitter for format in FORMATS if format.is_named(usual_name(name))]
    return any(splitter.is_in(sample) for splitter in _SPLITTERS if splitter not in named_as) or _has_title(sample)


def _has_title(sample: bytes) -> bool:
    lowered = sample.lower()
    if REPORT_MARK.encode() in lowered:
        return True
    has_name = any(name in lowered for name in _TELLING_NAMES)
    return has_name and any(_title(line.text) or _GREP_PREFIX.match(line.text) for line in _lines(sample))


def split(data: bytes) -> list[PastedLog]:
    """The logs in the text. One with no title has an empty name. Empty unless there is a title or more than one log."""
    is_worth_splitting = (
        len(data) <= _SHORT_BYTES
        or _has_title(data[:_SHORT_BYTES])
        or any(splitter.may_hold_several(data) for splitter in _SPLITTERS)
    )
    if not is_worth_splitting:
        return []
    lines = _lines(data)
    if any(REPORT_MARK in line.text for line in lines):
        return _split_report(lines)
    groups: list[tuple[str, list[_Line]]] = [("", [])]
    for line in lines:
        if prefix := _GREP_PREFIX.match(line.text):
            if groups[-1][0] != prefix[1]:
                groups.append((prefix[1], []))
        elif title := _title(line.text):
            groups.append((title, []))
            continue
        groups[-1][1].append(line)
    pieces = [(name, piece) for name, body in groups for piece in ([_unfenced(body)] if name else _untitled(body))]
    logs = [PastedLog(name, byte_range) for name, piece in pieces if (byte_range := _byte_range(piece))]
    return logs if len(logs) > 1 or any(log.name for log in logs) else []


def _untitled(body: list[_Line]) -> list[list[_Line]]:
    """The logs in lines that have no title, as far as a format can tell where they begin."""
    texts = [line.text for line in body]
    starts = sorted({start for splitter in _SPLITTERS for start in splitter.later_starts(texts)})
    if not starts:
        return [_unfenced(body)]
    return [body[start:end] for start, end in pairwise([0, *starts, len(body)])]


def _lines(data: bytes) -> list[_Line]:
    lines = []
    start = 0
    for number, raw in enumerate(data.split(b"\n"), 1):
        end = min(start + len(raw) + 1, len(data))
        lines.append(_Line(number, start, end, decode(without_escapes(raw[: _MAX_TITLE * 2]))))
        start = end
    return lines


def _title(text: str) -> str | None:
    """The log that a heading, a caption or a `cat` command announces."""
    if len(text) > _MAX_TITLE or not (names := _ANY_NAME.findall(text)) or _LOG_LINE.match(text):
        return None
    rest = _ANY_NAME.sub("", text)
    is_command = re.search(r"\b(?:cat|tail|head|less|grep)\b", rest)
    is_caption = len(re.findall(r"[A-Za-z]{2,}", re.sub(r"<.*?>|\S*/", "", rest))) <= 3 or rest.rstrip().endswith(":")
    is_listing = re.match(r"[\s>]*[-d][rwx-]{9}|.*log ?file", rest)
    return usual_name(names[0]) if len(set(names)) == 1 and (is_command or is_caption) and not is_listing else None


def _unfenced(body: list[_Line]) -> list[_Line]:
    """Without the code fence around it and the prose outside that."""
    fences = [index for index, line in enumerate(body) if _FENCE.match(line.text)]
    logged = [index for index, line in enumerate(body) if _LOG_LINE.match(line.text)]
    if logged:
        start = max((index + 1 for index in fences if index < logged[0]), default=0)
        return body[start : min((index for index in fences if index > logged[-1]), default=len(body))]
    return body[fences[0] + 1 : fences[-1]] if len(fences) > 1 else [] if fences else body


def _byte_range(body: list[_Line]) -> ByteRange | None:
    filled = [line for line in body if line.text.strip(" \t>")]
    return ByteRange(filled[0].start, filled[-1].end, filled[0].number) if filled else None


def _split_report(lines: list[_Line]) -> list[PastedLog]:
    import html

    logs: dict[str, ByteRange] = {}
    name = fence = ""
    body: list[_Line] = []
    for line in lines:
        edge = _FENCE.match(line.text)
        if fence and edge and edge[1] == fence:
            if name and (byte_range := _byte_range(body)):
                logs.setdefault(name, byte_range)
            name = fence = ""
        elif fence:
            body.append(line)
        elif edge:
            fence, body = edge[1], []
        elif title := _REPORT_TITLE.search(line.text):
            name = html.unescape(title[1])
        elif (twin := _REPORT_TWIN.search(line.text)) and twin[2] in logs:
            logs.setdefault(twin[1], logs[twin[2]])
    return [PastedLog(name, byte_range) for name, byte_range in logs.items()]
