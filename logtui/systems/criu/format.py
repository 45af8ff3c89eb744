"""The format of CRIU's dump and restore logs: `[timestamp] [pid column | "pie: " tid ": "] [severity] message`."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from logtui.logs.log_format import Description, FileSample, LogFormat
from logtui.sources.encoding import decode
from logtui.systems.criu.areas import describe_error
from logtui.systems.criu.runtimes import is_runtime_message
from logtui.systems.declared.index import built_in_entries
from logtui.systems.slurm.format import OUTPUT as SLURM_OUTPUT
from logtui.text.parsed_line import Level, ParsedLine

_LINE_PREFIX = re.compile(
    r"[ \t]{0,16}(?:\((\d{1,9}\.\d{1,6})\)? ?)?"  # from 100 s on, some versions lose the bracket
    r"(?:pie: (?:(\d{1,9}): )?| {0,8}(\d{1,9}):(?: |$))?"
    r"(?:[ \t]{0,8}(Error|Warn) {1,2}\([\w./-]{1,80}:\d{1,6}\): ?|(Error): )?"
)
_TYPICAL_LINE = re.compile(
    r"(?m)^[ \t]{0,16}(?:\(\d{2,9}\.\d{4,6}\)? |(?: {0,8}\d{1,9}: |pie: \d{1,9}: )?(?:Error|Warn) +\(\S{1,80}\.c:\d+\))"
)
_ANY_STAMP = re.compile(r"\(\d{2,9}\.\d{4}")
_INNER_ERROR = re.compile(
    r"(?<=.)\(\d{2,9}\.\d{4,6}\) (?:pie: \d{1,9}: | {0,8}\d{1,9}: )?Error \([\w./-]{1,80}:\d{1,6}\)"
)
_QUOTE_ENDING = re.compile(r'(?:"|: OCI (?:permission denied|runtime error|runtime attempted to invoke .{1,40}))$')
"""What a runtime puts after a line of CRIU's that it quotes."""
_AROUND_LOG = re.compile(r"[\s>]*+(?:$|```|~~~|\{(?:code|noformat)|</?details>|(?:\S{0,200}|\[.{1,200}\])[$#]\s*$)")
"""A line that no program wrote: a blank one, the end of a block of code, or a shell's empty prompt."""
_SUCCESS_WORDS = "finished successfully"
_FAILURE_WORDS = "ing FAILED"
_DUMP_SIGNS = ("Dumping ", "-dumping ", "cr-dump.c", "Preparing image inventory")
_RESTORE_SIGNS = ("Restoring FAILED", "Restore finished", "cr-restore.c", "Reading image tree", "on restore")
_LEVELS = {None: Level.PLAIN, "Warn": Level.WARNING, "Error": Level.ERROR}
_DEATH_NOTICE = "Task "
"""How CRIU starts the one report of trouble to which it gives no level."""

_SAMPLED_LINES = 40
_SAMPLED_CHARACTERS = 8000
_LINES_PER_TYPICAL_LINE = 4
"""A file is CRIU's log if one line in this many is typical of CRIU. With fewer, it only quotes CRIU."""
_SURROUNDING_LINES = 4
"""How many lines are not counted, since titles, prompts and fences may surround an excerpt."""
_RUN_HEADER = re.compile(r"[\s>]*\(00\.\d{6}\) (?:CRIU run id|Version: )")
_STAMP = re.compile(r"[\s>]*\(\d+\.\d+\) ")
_CALLER_LINE = re.compile(r"[\s>]*\d{4}-\d\d-\d\d.\S+: ")
"""A dated line from the log of the program that ran CRIU, which people paste first."""
_CALLER_LINE_BYTES = 80
"""How much of a file's start is enough to tell whether it begins with such a line."""
_FINE_STAMP_CHARACTERS = len("99) ")
"""How much is cut from the end of a run's last timestamp, because its last line or two may be a little out of order."""


class _CriuPasteSplitter:
    """A `PasteSplitter` that splits where CRIU's clock starts afresh, after a run's end or the log of CRIU's caller."""

    def is_in(self, sample: bytes) -> bool:
        return b") Version: " in sample or b"(criu/" in sample

    def may_hold_several(self, chunks: Iterator[bytes]) -> bool:
        first = next(chunks, b"")
        follows_caller = bool(_CALLER_LINE.match(decode(first[:_CALLER_LINE_BYTES])))
        return follows_caller or sum(chunk.count(b") Version: ") for chunk in chain([first], chunks)) > 1

    def later_starts(self, lines: Iterable[str]) -> Iterator[int]:
        has_split = may_start = False
        ended_at = ""
        for index, line in enumerate(lines):
            if stamp := _STAMP.match(line):
                if may_start and (not ended_at or _RUN_HEADER.match(line) or stamp[0] < ended_at):
                    yield index
                    has_split, may_start = True, False
                if _FAILURE_WORDS in line or _SUCCESS_WORDS in line:
                    may_start, ended_at = True, stamp[0][:-_FINE_STAMP_CHARACTERS]
            elif not has_split and not ended_at and _CALLER_LINE.match(line):
                may_start = True


class CriuFormat(LogFormat):
    """The format of the logs of one CRIU action: "dump" or "restore"."""

    rule_sets = ("criu",)
    markers = (*filter(None, _LEVELS), _DEATH_NOTICE)
    marks_all_trouble = True
    has_relative_clock = True
    has_pid_column = True
    message_start = (  # not after a colon, where a runtime quotes it
        r"(?<!: )\(\d{2,9}\.\d{6}\) "
        r"|(?:^|(?<=[\w.] ))(?:pie: )?(?:\d{1,9}: )?(?:Error|Warn) +\([\w./-]+\.c:\d+\)"
    )
    paste_splitter = _CriuPasteSplitter()
    volatile = re.compile(
        r"^\d+(?= (?:exited|killed))|(?:(?<=Task )|(?<=pid[= ])|(?<=pid: )|(?<=task: )|(?<= to )|(?<=fork for ))\d+\b"
        r"|(?<=fail )\d+|(?<=recv req error: ).*|(?<=\.criu\.mntns\.)\w+|(?<=\.criu\.cgyard\.)\w+"
    )

    def __init__(self, action: str) -> None:
        self.name = f"criu-{action}"
        self._action = action

    def recognises(self, sample: FileSample) -> bool:
        text = sample.text
        if not (".c:" in text or _ANY_STAMP.search(text)) or self._action != _action_of(sample):
            return False
        return (_has_enough_typical_lines(text) or _is_runtime_error_report(text)) and not self._is_job_output(sample)

    def _is_job_output(self, sample: FileSample) -> bool:
        """Whether CRIU's lines are only part of a job's output. If CRIU failed, the file counts as CRIU's log."""
        text = sample.text
        last_success = text.rfind(_SUCCESS_WORDS)
        if text.find(_FAILURE_WORDS, last_success + 1) >= 0:
            return False
        if last_success >= 0:
            if any(map(is_from_another_program, text[text.find(_SUCCESS_WORDS) :].split("\n")[1:])):
                return True
        elif is_runtime_message(text):
            return False
        elif sample.cut_lines and not _TYPICAL_LINE.search(text, len(text) - _SAMPLED_CHARACTERS):
            return True  # CRIU's last line lies between the sample's two ends
        if self.is_named(sample.name):
            return False
        is_from_slurm = SLURM_OUTPUT.is_named(sample.name) or SLURM_OUTPUT.recognises(sample)
        return is_from_slurm or any(each.is_shown_by(sample) for each in built_in_entries())

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(rf"{self._action}\.log(?:\.\d+)*", name))

    def parse(self, line: str) -> ParsedLine:
        prefix = _LINE_PREFIX.match(line)
        assert prefix  # every piece of the pattern is optional
        stamp, thread, pid, severity, bare_severity = prefix.groups()
        # An error may be glued to the end of another line, or be quoted in a container runtime's own.
        if not severity and "Error (" in line and (inner := _INNER_ERROR.search(line)):
            return self.parse(_QUOTE_ENDING.sub("", line[inner.start() :]))
        return ParsedLine(line[prefix.end() :], _LEVELS[severity or bare_severity], stamp or "", thread or pid or "")

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        """Whether the line has no timestamp, as in a helper program's output, or may report a task's death."""
        return not entry.stamp or entry.message.startswith(_DEATH_NOTICE)

    def describe(self, line: str) -> Description:
        return describe_error(line, self.parse(line).message)

    def seconds(self, stamp: str) -> float | None:
        return float(stamp) if stamp else None


def is_criu_line(line: str) -> bool:
    """Whether a line has CRIU's timestamp, or is one of its errors or warnings."""
    return bool(_TYPICAL_LINE.match(line))


def is_from_another_program(line: str) -> bool:
    """Whether a line is neither CRIU's own, nor something that surrounds a pasted log."""
    return not (is_criu_line(line) or _AROUND_LOG.match(line))


def _has_enough_typical_lines(text: str) -> bool:
    line_count = len(text.split("\n", _SAMPLED_LINES)) - 1
    matches = _TYPICAL_LINE.finditer(text, 0, _SAMPLED_CHARACTERS)
    typical_count = len(list(islice(matches, _SAMPLED_LINES // _LINES_PER_TYPICAL_LINE)))
    return typical_count > 0 and typical_count * _LINES_PER_TYPICAL_LINE >= line_count - _SURROUNDING_LINES


def _is_runtime_error_report(text: str) -> bool:
    """Whether the text is a container runtime's short report that CRIU failed, with CRIU's error quoted in it."""
    return (
        text.count("\n") < _SAMPLED_LINES
        and "Error (" in text
        and is_runtime_message(text)
        and bool(_INNER_ERROR.search(text))
    )


def _action_of(sample: FileSample) -> str:
    """The action that a log records: "dump" or "restore". A log with no sign of either is taken for a restore."""
    if any(sign in sample.text for sign in _RESTORE_SIGNS):
        return "restore"
    if "dump" in sample.name or any(sign in sample.text for sign in _DUMP_SIGNS):
        return "dump"
    return "restore"


DUMP = CriuFormat("dump")
RESTORE = CriuFormat("restore")
