"""What a failed attempt ran, and the words of the command that launched a run, as far as the logs show them."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import dropwhile, islice, pairwise

from logtui.logs.findings import Finding
from logtui.logs.scanned_log import ScannedLog
from logtui.next_step import Script
from logtui.support import limits
from logtui.verdict.segments import Segment, SegmentReading

_TRACED = re.compile(r"\+{1,9} (?!Exception Group )(?P<command>[\w./].*)")
_PROMPTED = re.compile(r"(?:\$|##\[group\]Run) (?P<command>.+)")
_SHOWS_A_LOG = re.compile(r"(?:\S*/)?(?:z?[ef]?grep|rg|z?cat|tail|head) .*(?:\.(?:log|out|err)|\blogs?/|stderr)\b")
_TRACED_WITHIN = 30
"""How far above a message the shell's trace of a command may be, to be taken for that of what printed it."""
_LINES_ABOVE_LAUNCH = 25
_LINES_BELOW_LAUNCH = 60
_TAKES_WORDS = re.compile(r"--(?:[\w-]+(?:-args|Args|-cmd|-options|Options)|precommand)\b")
"""An option whose one value usually has spaces."""
LOST_QUOTES = "put back any quotes that it had, which were not logged"


def script_of(log_name: str, lines: Iterable[tuple[int, str]]) -> Script | None:
    """Numbered lines as a script, without its #! line, its margin or blank lines. None if nothing is left."""
    filled = ((number, text.rstrip()) for number, text in lines if text.strip())
    kept = list(islice(dropwhile(lambda each: each[1].lstrip().startswith("#!"), filled), limits.SCRIPT_LINES + 1))
    if not kept:
        return None
    texts = textwrap.dedent("\n".join(text for _, text in kept[: limits.SCRIPT_LINES])).split("\n")
    return Script(log_name, kept[0][0], tuple(texts), is_cut=len(kept) > limits.SCRIPT_LINES)


def script_in(segment: Segment) -> Script | None:
    """The script that some lines of a log quote."""
    log, first, last = segment
    lines = log.parsed_lines(first, min(last, log.last_scanned_line))
    return script_of(log.name, ((number, entry.message) for number, entry in lines))


def command_above(segment: Segment, steps: Sequence[Finding], line: int) -> Script | None:
    """The command that printed a line: the last that a shell traced just above it, or else that of its step."""
    log = segment.log
    step = next((each for each in reversed(steps) if each.line < line), None)
    first = max(line - _TRACED_WITHIN, step.line if step else segment.first)
    for number, entry in reversed(list(log.parsed_lines(first, line - 1))):
        if traced := _TRACED.match(entry.message):
            return script_of(log.name, [(number, traced["command"])])
    command = step and _PROMPTED.match(step.entry.message.strip())
    return script_of(log.name, [(step.line, command["command"])]) if step and command else None


def is_from_another_log(reading: SegmentReading, line: int) -> bool:
    """Whether the command that a shell traced just above a line prints a log's lines, as `grep` and `cat` do."""
    texts = (
        reading.cutter.line(each).text
        for each in range(line, max(line - _TRACED_WITHIN, reading.segment.first) - 1, -1)
    )
    traced = next(filter(None, map(_TRACED.match, texts)), None)
    if traced is None or not _SHOWS_A_LOG.match(command := traced["command"]):
        return False
    return not reading.cutter.line(line).text.startswith(f"{command.split()[0]}: ")  # that is its own complaint


def near_launch(log: ScannedLog, launch_line: int, pattern: re.Pattern[str]) -> str:
    """The first group of a pattern, in the line nearest to the launch of a run that has it. Empty if none has."""
    first = max(launch_line - _LINES_ABOVE_LAUNCH, log.index.first)
    messages = Segment.of(log, first, first + _LINES_ABOVE_LAUNCH + _LINES_BELOW_LAUNCH).messages_nearest(launch_line)
    text = next((found[1] for found in map(pattern.search, messages) if found), "")
    return "" if len(text) > limits.LINE_CHARACTERS // 2 else text.strip()  # a longer line may have been cut


def quoting_caveat(words: Sequence[str]) -> str:
    """The caveat for a command that was logged without its quotes, if its words suggest that it had some."""
    has_split_brackets = any(
        word.count(start) != word.count(end) for word in words for start, end in ("()", "[]", "{}")
    )
    has_split_setting = any(
        "=" in word and word[0] != "-" and "=" not in after and after[0] != "-" for word, after in pairwise(words)
    )
    return LOST_QUOTES if has_split_brackets or has_split_setting or any(map(_TAKES_WORDS.match, words)) else ""


def without_options(words: Sequence[str], *names: str) -> list[str]:
    """A command's words without some options, each with its value, whether that follows it or is joined to it."""
    kept: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        is_value = before in names and not word.startswith("-")
        if not (is_value or word.partition("=")[0] in names):
            kept.append(word)
    return kept
