"""The formats of logs that no known system wrote: plain text, logfmt and JSON Lines."""

import re
from collections.abc import Callable
from functools import cache

from ahocorasick_rs import AhoCorasick

from logtui.logs.log_format import FileSample, LogFormat
from logtui.support import limits
from logtui.support.formatting import shorten
from logtui.text.literals import required_alternatives
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.structured_lines import StructuredLine, json_line, logfmt_line
from logtui.text.timestamps import ISO_STAMP

_LEVELS = dict.fromkeys(
    ["error", "err", "e", "fatal", "critical", "crit", "severe", "panic", "dpanic", "fail", "failed"], Level.ERROR
)
_LEVELS |= dict.fromkeys(["alert", "emerg", "emergency", "erro", "fata"], Level.ERROR)  # syslog; logrus on a terminal
_LEVELS |= dict.fromkeys(["warning", "warn", "w"], Level.WARNING)
"""The level that each name stands for."""
_STAMP = re.compile(rf"\[?({ISO_STAMP})\]?[ :|-]{{0,3}}")
_RANK = re.compile(r"\[rank(\d{1,6})\]: ?")
"""The prefix that names the process of a distributed program that wrote the line."""
TROUBLE_MARKERS = (
    r"\b(ERROR|FATAL|CRITICAL|SEVERE|PANIC|WARNING|WARN)\b(?![_=-])"
    r"(?!(?:(?<=\b0 ERROR)|(?<=\b0 FATAL))(?:[,.;)]|\s*$))",  # "0 ERROR, 2 WARNING" counts them
    r"(?:^|(?<=[\s:\[]))((?i:error|fatal|panic|warning))"
    r"(?=:|\]|\[\w+\]:| [#(]\d{1,5}\)?:| in | at | response| messages?:)"
    r"(?!: ?\d+\.\d+(?:[e%,\s]|$))",  # "Test error: 0.03" is a measurement
    r"^(?:--- )?(FAILED|FAIL)\b",
    r"^(ERRO|FATA)\[",
    r"\[(emerg|crit)\] ",
    r"^npm (ERR(?=!)|error)",
    r"^\[(E::)",
)
"""The ways in which free text marks an error or a warning. Each has one group, which is the level's name."""
_JSON_MARKER = "(?i)" + "|".join(
    [
        *(f':{gap}"{name}"' for gap in ("", " ") for name in _LEVELS),
        *(f'level":{gap}{number}' for gap in ("", " ") for number in (40, 50, 60)),
        *(f'priority":"{number}' for number in range(5)),
    ]
)
"""The ways in which a line of JSON gives the level of an error or a warning."""
LOGFMT_MARKER = "(?i)" + "|".join(
    f"{key}={quote}{name}" for key in ("level", "lvl", "severity") for quote in ("", '"') for name in _LEVELS
)
_MILDER_LEVELS = (r"\b(INFO|DEBUG|TRACE|NOTICE)\b(?![_=-])", r"^(W)(?:\d{4} [\d:. ]{8,30})? ?\S{1,120}:\d{1,6}\] ")
"""Levels that matter only because they overrule a graver word later in their line."""
_LEVEL = re.compile("|".join((*TROUBLE_MARKERS, *_MILDER_LEVELS)))
_INFORMATIONAL_LEVELS = {"info", "debug", "trace", "notice", "information", "verbose"}
_LEVEL_SEARCH_CHARACTERS = 160
_SAMPLE_LINES = 20


def level_of(message: str) -> Level:
    """The level of a message, going by the first word near its start that names one."""
    return _LEVELS.get(_level_name(message), Level.PLAIN)


def _level_name(message: str) -> str:
    if not _level_keywords().find_matches_as_indexes(message[:_LEVEL_SEARCH_CHARACTERS].lower()):
        return ""
    found = _LEVEL.search(message, 0, _LEVEL_SEARCH_CHARACTERS)
    return found[found.lastindex or 0].lower().rstrip(":") if found else ""


@cache
def _level_keywords() -> AhoCorasick:
    """A search for what `_LEVEL` cannot match without, which is ten times quicker than the pattern."""
    return AhoCorasick([keyword.lower() for keyword in required_alternatives(_LEVEL.pattern)])


def parse_text(line: str) -> ParsedLine:
    """Parse a line of free text, which may start with a process's rank and then a timestamp, or be a logger's JSON."""
    if line.startswith("{") and (entry := parse_loggers_json(line)):
        return entry
    rank = _RANK.match(line)
    line = line[rank.end() :] if rank else line
    stamp = _STAMP.match(line)
    message = line[stamp.end() :] if stamp else line
    return _with_level(message, _level_name(message), stamp[1] if stamp else "", rank[1] if rank else "")


def parse_fields(fields: StructuredLine) -> ParsedLine:
    """A structured line as a parsed one. If it gives no level, its text decides."""
    message = shorten(fields.summary, limits.LINE_CHARACTERS)
    return _with_level(message, fields.level or _level_name(message), fields.stamp)._replace(fields=fields)


def parse_loggers_json(line: str) -> ParsedLine | None:
    """Parse a line of JSON that has a message with a time or a level. Any other may be data that a program printed."""
    fields = json_line(line)
    return (
        parse_fields(fields) if fields and (fields.message or fields.error) and (fields.level or fields.stamp) else None
    )


def _with_level(message: str, level_name: str, stamp: str, actor: str = "") -> ParsedLine:
    return ParsedLine(message, _LEVELS.get(level_name, Level.PLAIN), stamp, actor, level_name in _INFORMATIONAL_LEVELS)


class TextFormat(LogFormat):
    """Free text from any program. It recognises every file, and is the base of formats that hold programs' output."""

    name = "text"
    rule_sets: tuple[str, ...] = ("plain",)
    markers: tuple[str, ...] = (*TROUBLE_MARKERS, _JSON_MARKER)

    def recognises(self, sample: FileSample) -> bool:
        return True

    def parse(self, line: str) -> ParsedLine:
        return parse_text(line)

    def parse_long(self, line: str) -> ParsedLine:
        return parse_loggers_json(line) or super().parse_long(line)


class StructuredFormat(TextFormat):
    """A log with a set of fields on each line. Any other line, such as a traceback's, is taken as text."""

    is_structured = True

    def __init__(self, name: str, fields_of: Callable[[str], StructuredLine | None], *markers: str) -> None:
        self.name = name
        self.markers = (*TextFormat.markers, *markers)
        self._fields_of = fields_of

    def recognises(self, sample: FileSample) -> bool:
        """Whether at least a third of the first lines are structured."""
        lines = sample.text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
        return sum(self._fields_of(line) is not None for line in lines) * 3 >= len(lines)

    def parse(self, line: str) -> ParsedLine:
        fields = self._fields_of(line)
        return parse_fields(fields) if fields else parse_text(line)


TEXT = TextFormat()
JSON_LINES = StructuredFormat("json-lines", json_line)
LOGFMT = StructuredFormat("logfmt", logfmt_line, LOGFMT_MARKER)
