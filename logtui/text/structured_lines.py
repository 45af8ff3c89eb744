"""Lines of JSON or logfmt, and which of their fields the usual loggers give the time, level, message and error in."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

from logtui.text.stack_traces import exception_in, python_traceback, trace_start
from logtui.text.timestamps import unix_stamp

_TIME = (
    "time",
    "ts",
    "t",
    "timestamp",
    "@timestamp",
    "@t",
    "asctime",
    "datetime",
    "timemillis",
    "t.$date",
    "instant.epochsecond",
    "__realtime_timestamp",
    "record.time.repr",
)
_LEVEL = (
    "levelname",
    "level_name",
    "level",
    "lvl",
    "severity",
    "log.level",
    "loglevel",
    "@l",
    "@level",
    "record.level.name",
)
_MESSAGE = (
    "msg",
    "message",
    "event",
    "@m",
    "@message",
    "renderedmessage",
    "@mt",
    "messagetemplate",
    "fields.message",
    "record.message",
    "short_message",
    "textpayload",
)
_NESTED_ERROR_HOLDERS = ("fields.error", "context.exception", "record.exception")
_ERROR_HOLDERS = ("error", "err", "exception", "thrown", "throwable", *_NESTED_ERROR_HOLDERS)
_ERROR = (*_ERROR_HOLDERS, *(f"{holder}.message" for holder in _ERROR_HOLDERS))
_ERROR += ("errormessage", "error_message", "record.exception.value")
_TYPE_KEYS = ("type", "name", "kind", "class", "classname")
_ERROR_TYPE = tuple(f"{holder}.{key}" for holder in _ERROR_HOLDERS for key in _TYPE_KEYS)
_TRACE_KEYS = ("stack", "stacktrace", "stack_trace", "traceback", "extendedstacktrace")
_TRACE = (*(f"{holder}.{key}" for holder in _ERROR_HOLDERS for key in _TRACE_KEYS), *_TRACE_KEYS)
_TRACE += ("exc_info", "exc_text", "@x", "error_detail", "errorverbose")
"""The names for each part of a line, in lower case and the likeliest first. A dot leads into a nested object."""

_PRIORITY = ("priority",)
_PLACES = {
    name: (names[0], rank)
    for names in (_TIME, _LEVEL, _PRIORITY, _MESSAGE, _ERROR, _ERROR_TYPE, _TRACE)
    for rank, name in enumerate(names)
}
"""For each of those names, the first name for the same part, and how far behind that it is."""
_LAST_KEYS_OF_PARTS = {name.rpartition(".")[2] for name in _PLACES}
_ANY_VALUE = r'"[^"\\\n]*+"|[\w./:-]++'
_NO_VALUE = r'""|null\b'
_LEVEL_NUMBERS = {"10": "trace", "20": "debug", "30": "info", "40": "warn", "50": "error", "60": "fatal"}
"""The levels that pino and bunyan write as numbers."""
_JOURNAL_PRIORITIES = dict(zip("01234567", ["fatal"] * 3 + ["error", "warn", "notice", "info", "debug"], strict=True))
_LOGFMT_PAIR = re.compile(r'(?<!\S)([\w.-]++)=("(?:[^"\\]|\\.)*+"|\S*+)')
_LOGFMT_START = re.compile(r"\s{0,16}(?:time|ts|t|timestamp|level|lvl)=\S")
_LEFT_OUT = "…"
"""The name and the value of the field that stands for those that were left out."""
_MOST_DEPTH = 8
"""How deep objects are opened into fields. What lies below is one value."""


class StructuredLine:
    """The fields of one line, and its parts as a reader wants them. A part that the line lacks is empty."""

    def __init__(self, text: str, written: Mapping[str, Any], values: Mapping[str, Any]) -> None:
        """`written` has the fields as the line gives them, and `values` has them unquoted and without nesting."""
        self.text = text
        self._written = written
        self.values = values
        self._candidates = sorted(
            (*place, name) for name, value in values.items() if value and (place := _PLACES.get(name.lower()))
        )
        """The part that each field may be, how likely that is, and the field's name."""
        self._part_names: set[str] = set()
        self.stamp = _as_stamp(self._take(_TIME))
        self.level = self._take_level()
        """The name of its level, in lower case."""
        said = lines_of(self._take(_MESSAGE))
        self._heading_names = set(self._part_names)
        error = lines_of(self._take(_ERROR, (str, list)))
        self.trace = error if len(error) > 1 else lines_of(self._take(_TRACE, (str, list)))
        """The lines of its stack trace."""
        if not self.trace and (start := trace_start(said)) is not None:
            said, self.trace = said[:start], said[start:]
        self.message = " ".join(map(str.strip, said))
        self.exception = exception_in(self.trace) or (self._typed(error[0]) if error else "")
        """The line that names the exception, if it tells of one."""
        self.error = self.exception or next(iter(error), "").strip()

    @property
    def summary(self) -> str:
        """Its message with its error or, if it has neither, its other fields."""
        if self.error and self.message and self.error not in self.message:
            return f"{self.message.rstrip(':. ')}: {self.error}"
        return self.message or self.error or self.other_fields

    @cached_property
    def other_fields(self) -> str:
        """The fields that are none of its parts, as `name=value`."""
        others = (each for each in self.values.items() if each[0] not in self._part_names)
        return " ".join(f"{name}={_quoted(as_text(value))}" for name, value in others)

    @property
    def with_fields(self) -> str:
        """Its message, and then every field but its time and its level as `name=value`."""
        others = (f"{name}={value}" for name, value in self._written.items() if name not in self._heading_names)
        return " ".join([self.message, *others]).strip()

    def abridged(self, limit: int) -> str:
        """Its JSON without as many of its other fields, the longest first, as it takes to fit a length if it can."""
        kept, text = dict(self._written), self.text
        holders = {*self._part_names, *(name.partition(".")[0] for name in self._part_names)}
        sizes = {name: len(name) + len(as_text(value)) for name, value in kept.items() if name not in holders}
        shortest_first = sorted(sizes, key=sizes.__getitem__)
        while len(text) > limit and shortest_first:
            del kept[shortest_first.pop()]
            text = json.dumps(kept | {_LEFT_OUT: _LEFT_OUT}, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace").decode()  # JSON may hold half of a surrogate pair

    def texts_of(self, name: str) -> list[str]:
        """The value of the field with a name in lower case. `level` and `message` also stand for those parts."""
        parts = {"level": self.level, "message": self.message, "msg": self.message}
        own = (as_text(value) for key, value in self.values.items() if key.lower() == name)
        return [*own, *filter(None, [parts.get(name)])]

    def idle_fields(self) -> Iterator[re.Pattern[bytes]]:
        """A pattern for each of its fields that is none of its parts in any line, as that is written in lines."""
        for name, value in self.values.items() if self.message else ():
            key = name.rpartition(".")[2] if name not in self._written else name
            if key.lower().rpartition(".")[2] not in _LAST_KEYS_OF_PARTS:
                yield _field_pattern(key, _ANY_VALUE)
            elif value in ("", None):
                yield _field_pattern(key, _NO_VALUE)

    def _take(self, names: tuple[str, ...], kinds: tuple[type, ...] = (str, int, float)) -> Any:
        """The value of the first of some fields that the line has, which is thereby one of its parts."""
        for part, _, name in self._candidates:
            if part == names[0] and isinstance(value := self.values[name], kinds):
                self._part_names.add(name)
                return value
        return ""

    def _take_level(self) -> str:
        is_journals = "__REALTIME_TIMESTAMP" in self.values
        level = str(self._take(_PRIORITY if is_journals else _LEVEL)).lower()
        return (_JOURNAL_PRIORITIES if is_journals else _LEVEL_NUMBERS).get(level, level)

    def _typed(self, error: str) -> str:
        kind = self._take(_ERROR_TYPE, (str,))
        return f"{kind}: {error.strip()}" if kind else ""


def structured_line(line: str) -> StructuredLine | None:
    return json_line(line) or logfmt_line(line)


def json_line(line: str) -> StructuredLine | None:
    """The fields of a line that is a JSON object. None for any other line."""
    if not line.startswith("{"):
        return None
    import orjson  # few logs are JSON, and it brings a dozen modules

    try:
        try:
            written = orjson.loads(line)
        except orjson.JSONDecodeError:
            written = json.loads(line, strict=False)  # Python's loggers write NaN, which is no JSON
    except (ValueError, RecursionError):
        return None
    return StructuredLine(line, written, dict(_flattened(written)))


def logfmt_line(line: str) -> StructuredLine | None:
    """The fields of a line of `name=value` pairs. None unless it starts with a time or a level."""
    if not _LOGFMT_START.match(line):
        return None
    written = dict(_LOGFMT_PAIR.findall(line))
    return StructuredLine(line, written, {name: _unquoted(value) for name, value in written.items()})


def as_text(value: Any) -> str:
    """A field's value as text: a string as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@lru_cache(maxsize=256)
def _field_pattern(key: str, value: str) -> re.Pattern[bytes]:
    return re.compile(rf'{re.escape(key)}(?<![^\s"]{re.escape(key)})(?:": ?|=)(?:{value})'.encode(errors="replace"))


def _flattened(values: Mapping[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict) and value and depth < _MOST_DEPTH:
            yield from _flattened(value, f"{prefix}{name}.", depth + 1)
        else:
            yield prefix + name, value


def _unquoted(value: str) -> str:
    if not value.startswith('"'):
        return value
    try:
        return str(json.loads(value, strict=False))
    except ValueError:  # it is cut off, or has one of Go's own escapes
        return value[1:].removesuffix('"')


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if " " in text and text[0] not in "[{" else text


def _as_stamp(time: str | float) -> str:
    """A time as a timestamp. A Unix time, in seconds or in any fraction of them, is put in ISO form."""
    text = str(time)
    return unix_stamp(text[:13] if text.isdecimal() else text) or text


def lines_of(value: Any) -> list[str]:
    """The lines of a field's value that are not blank."""
    if value == "":
        return []
    if isinstance(value, list):
        value = python_traceback(value) or "\n".join(map(as_text, value))
    return [line.rstrip() for line in as_text(value).split("\n") if line.strip()]
