"""CRIU's lines: `[timestamp] [pid column | "pie: " tid ": "] [severity] message`."""

import re
from itertools import islice

from logtui.diagnosis.log_format import FileSample, LogFormat
from logtui.patterns import lazy
from logtui.systems.criu.pastes import CriuRunSplitter
from logtui.text.parsed_line import Level, ParsedLine

_LINE = lazy(
    r"[ \t]{0,16}(?:\((\d{1,9}\.\d{1,6})\)? ?)?"  # from 100 s on, some versions lose the bracket
    r"(?:pie: (?:(\d{1,9}): )?| {0,8}(\d{1,9}):(?: |$))?"
    r"(?:[ \t]{0,8}(Error|Warn) {1,2}\([\w./-]{1,80}:\d{1,6}\): ?|(Error): )?"
)
_TELLING = lazy(
    r"(?m)^[ \t]{0,16}(?:\(\d{2,9}\.\d{4,6}\)? |(?: {0,8}\d{1,9}: |pie: \d{1,9}: )?(?:Error|Warn) +\(\S{1,80}\.c:\d+\))"
)
_INNER_ERROR = lazy(r"(?<=.)\(\d{2,9}\.\d{4,6}\) (?:pie: \d{1,9}: | {0,8}\d{1,9}: )?Error \([\w./-]{1,80}:\d{1,6}\)")
_DUMPING = ("Dumping ", "-dumping ", "cr-dump.c", "Preparing image inventory")
_RESTORING = ("Restoring FAILED", "Restore finished", "cr-restore.c", "Reading image tree", "on restore")
_LEVELS = {None: Level.PLAIN, "Warn": Level.WARNING, "Error": Level.ERROR}


class CriuFormat(LogFormat):
    rule_sets = ("criu",)
    needles = (b"Error", b"Warn", b"Task ")
    has_relative_clock = True
    has_pid_column = True
    run_splitter = CriuRunSplitter()
    volatile = lazy(
        r"^\d+(?= (?:exited|killed))|(?:(?<=Task )|(?<=pid[= ])|(?<=pid: )|(?<=task: )|(?<= to )|(?<=fork for ))\d+\b"
        r"|(?<=fail )\d+|(?<=recv req error: ).*|(?<=\.criu\.mntns\.)\w+|(?<=\.criu\.cgyard\.)\w+"
    )

    def __init__(self, action: str) -> None:
        self.name = f"criu-{action}"
        self._action = action

    def recognises(self, sample: FileSample) -> bool:
        lines = min(sample.text.count("\n"), 40)
        # Titles, prompts and fences may surround an excerpt, but a log that only quotes CRIU is not CRIU's.
        telling = len(list(islice(_TELLING.finditer(sample.text, 0, 8000), 10)))
        is_quoted = lines < 40 and "riu failed: " in sample.text and bool(_INNER_ERROR.search(sample.text))
        return (is_quoted or (telling > 0 and telling * 4 >= lines - 4)) and self._action == _action_of(sample)

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(rf"{self._action}\.log(?:\.\d+)*", name))

    def parse(self, line: str) -> ParsedLine:
        prefix = _LINE.match(line)
        assert prefix  # every part is optional
        # An error may be glued to the end of another line, or be quoted in a container runtime's own.
        if not prefix[4] and "Error (" in line and (inner := _INNER_ERROR.search(line)):
            return self.parse(line[inner.start() :].removesuffix('"'))
        stamp, thread, pid, severity, bare = prefix.groups()
        return ParsedLine(line[prefix.end() :], _LEVELS[severity or bare], stamp or "", thread or pid or "")

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        return not entry.stamp or entry.message.startswith("Task ")

    def seconds(self, stamp: str) -> float | None:
        return float(stamp) if stamp else None


def _action_of(sample: FileSample) -> str:
    if any(sign in sample.text for sign in _RESTORING):
        return "restore"
    return "dump" if "dump" in sample.name or any(sign in sample.text for sign in _DUMPING) else "restore"


DUMP = CriuFormat("dump")
RESTORE = CriuFormat("restore")
