"""Any other log: plain text, logfmt and JSON Lines."""

from typing import Any

from logtui import formatting
from logtui.diagnosis.log_format import FileSample, LogFormat
from logtui.patterns import lazy
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import ISO_STAMP

NEEDLES = (
    *(b"error", b"fail", b"fatal", b"warn", b"exception", b"traceback", b"killed", b"panic", b"crit", b"severe"),
    *(
        b"memory",
        b"alloc",
        b"not found",
        b"no s",
        b"cannot",
        b"quota",
        b"segmentation",
        b"dumped",
        b"denied",
        b"halted",
        b"abort",
        b"terminate",
        b"unbound",
        b"err!",
        b"[e::",
        b".go:",
    ),
)
"""In lower case: one of these is in every line that has a level or that a shared rule matches."""

_LEVELS = dict.fromkeys(
    ["error", "err", "e", "fatal", "critical", "crit", "severe", "panic", "fail", "failed", "50", "60"], Level.ERROR
)
_LEVELS |= dict.fromkeys(["warning", "warn", "w", "40"], Level.WARNING)
_STAMP = lazy(rf"\[?({ISO_STAMP})\]?[ :|-]{{0,3}}")
_RANK = lazy(r"\[rank(\d{1,6})\]: ?")
_LEVEL = lazy(
    r"\b(?P<loud>ERROR|FATAL|CRITICAL|SEVERE|PANIC|WARNING|WARN|INFO|DEBUG|TRACE|NOTICE)\b(?![_=-])"
    r"|(?:^|(?<=[\s\[:]))(?P<quiet>(?i:error|fatal|panic|warning))(?=:|\]|\[\w+\]:| in | at | response| messages?:)"
    r"(?!: ?\d+\.\d+(?:[e%,\s]|$))"  # "Test error: 0.03" is a measurement
    r"|^(?:--- )?(?P<test>FAILED|FAIL)\b"
    r"|^npm (?P<npm>ERR)!|^\[(?P<htslib>E)::|^(?P<glog>W)(?:\d{4} [\d:. ]{8,30})? ?\S{1,120}:\d{1,6}\] "
)
_LEVEL_STEMS = ("error", "fa", "warn", "crit", "severe", "panic", "] ", "err!")
"""Ten times quicker to look for than the pattern."""
_LEVEL_REACH = 160
_PAIR = lazy(r'(?<!\S)([\w.-]++)=("(?:[^"\\]|\\.)*+"|\S*+)')
_LOGFMT = lazy(r"\s{0,16}(?:time|ts|t|timestamp|level|lvl)=\S")
_KEYS = (
    ("time", "ts", "t", "timestamp", "@timestamp"),
    ("level", "lvl", "severity", "levelname"),
    ("msg", "message", "event"),
)


def level_of(message: str) -> Level:
    """Going by the first word near the start that names a level."""
    may_have_one = any(map(message[:_LEVEL_REACH].lower().__contains__, _LEVEL_STEMS))
    found = _LEVEL.search(message, 0, _LEVEL_REACH) if may_have_one else None
    return _LEVELS.get(found[found.lastindex or 0].lower(), Level.PLAIN) if found else Level.PLAIN


def parse_text(line: str) -> ParsedLine:
    rank = _RANK.match(line)
    line = line[rank.end() :] if rank else line
    stamp = _STAMP.match(line)
    message = line[stamp.end() :] if stamp else line
    return ParsedLine(message, level_of(message), stamp[1] if stamp else "", rank[1] if rank else "")


def parse_logfmt(line: str) -> ParsedLine | None:
    return _entry(dict(_PAIR.findall(line)), quoted=True) if _LOGFMT.match(line) else None


def parse_json(line: str) -> ParsedLine | None:
    if not line.startswith("{"):
        return None
    import json  # not orjson, which refuses the NaN that Python's own loggers write

    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None
    return _entry(record, quoted=False)


def _entry(fields: dict[str, Any], *, quoted: bool) -> ParsedLine:
    time, level, message = (next((fields.pop(key) for key in keys if key in fields), "") for keys in _KEYS)
    if quoted:
        time, level, message = (value.removeprefix('"').removesuffix('"') for value in (time, level, message))
    elif isinstance(time, int | float) and 1e9 < time < 1e13:
        time = formatting.clock(time / 1000 if time > 1e11 else time, "%Y-%m-%dT%H:%M:%S")
    text = " ".join([str(message), *(f"{key}={value}" for key, value in fields.items())]).strip()
    return ParsedLine(text, _LEVELS.get(str(level).lower(), Level.PLAIN) if level else level_of(text), str(time))


class TextFormat(LogFormat):
    name = "text"
    rule_sets: tuple[str, ...] = ("plain",)
    needles: tuple[bytes, ...] = NEEDLES
    ignores_case = True

    def recognises(self, sample: FileSample) -> bool:
        return True

    def parse(self, line: str) -> ParsedLine:
        return parse_text(line)


class RecordFormat(TextFormat):
    """One record a line. A line that is none, such as a traceback's, is taken as text."""

    def recognises(self, sample: FileSample) -> bool:
        lines = sample.text.split("\n", 20)[:20]
        return sum(self.record(line) is not None for line in lines) * 3 >= len(lines)

    def parse(self, line: str) -> ParsedLine:
        return self.record(line) or parse_text(line)

    def record(self, line: str) -> ParsedLine | None:
        raise NotImplementedError


class LogfmtFormat(RecordFormat):
    name = "logfmt"

    def record(self, line: str) -> ParsedLine | None:
        return parse_logfmt(line)


class JsonFormat(RecordFormat):
    name = "json-lines"
    needles = (*NEEDLES, b'"level"')  # its value may be a number

    def record(self, line: str) -> ParsedLine | None:
        return parse_json(line)
