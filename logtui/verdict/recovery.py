"""Whether a program got past some trouble: what speaks for the trouble having stopped it, and what against."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.logs.messages import Line
from logtui.rules.rule import Rule, RuleKind, Scope
from logtui.text.masking import masked
from logtui.text.parsed_line import Level
from logtui.verdict.citing import ReadMessage
from logtui.verdict.segments import SegmentReading
from logtui.verdict.weights import Signs, weigh

_MOST_LINES_OF_OTHERS = 100
"""The cap on the lines of other processes' work, beyond which more says nothing of the one that failed."""
_CLOSING_LINES = 3
"""How many lines a script commonly prints after its program has ended."""
_LAST_LINES = 5
"""How many of a stream's last lines of work may say that the work is done."""
_COMPLAINTS = {"complains", "shows_usage", "says_failed", "says_fatal", "shows_a_cross"}
"""The signs by which a message that does not call itself an error may still be a program's last word."""
_PROGRAMS_NAME = re.compile(r"[a-z./][\w./+-]{1,200}: ")
_DIAGNOSTIC_WORDS = {"says_error", "says_missing", "says_invalid", "says_refused", "reports_exit_status"}
"""The signs that make a complaint of a line that starts with its program's name, as Unix programs' errors do."""


class Trouble(NamedTuple):
    """A message that may have stopped a program."""

    reading: SegmentReading
    message: ReadMessage
    signs: Signs

    @property
    def finding(self) -> Finding:
        return self.message.finding

    @property
    def margin(self) -> float:
        """The logarithm of the odds that the program did not get past the message."""
        return weigh(self.signs)

    @property
    def is_crash(self) -> bool:
        """Whether such a message ends a program: its rule says so, or it calls itself fatal and no work follows."""
        is_last_word = self.signs.get("calls_itself_fatal") and not self.signs["went_on"]
        return bool(self.signs.get("ends_a_program") or self.finding.ends or is_last_word)

    @property
    def may_be_last_word(self) -> bool:
        """Whether its process did next to nothing more. A user's rule for it says by itself whether it is fatal."""
        return self.signs["went_on"] <= _CLOSING_LINES and not self.reading.log.rules.is_users(self.finding.rule)


@dataclass
class _Sequel:
    """What has been seen below a line, in a pass from the end of a segment upwards."""

    work_by_actor: Counter[str] = field(default_factory=Counter)
    successes_by_actor: defaultdict[str, list[Rule]] = field(default_factory=lambda: defaultdict(list))


def weigh_trouble(reading: SegmentReading, others: Sequence[SegmentReading], *, was_stopped: bool) -> Iterator[Trouble]:
    """Weigh the errors and complaints above a reading's end, from the last to the first.

    `others` are the job's other streams, which may or may not have been written later.
    `was_stopped` says that the job lived on until something stopped it.
    """
    ending_line = reading.ending.line if reading.ending else 0
    above_end = (each for each in reading.messages if each.line <= reading.end and each.line != ending_line)
    messages = [each for each in above_end if each.is_error or _is_complaint(each)]
    work_elsewhere = sum(other.segment.last - other.segment.first + 1 for other in others)
    is_done_elsewhere = bool(messages) and any(map(_ends_well, others))
    sequel = _Sequel()
    survived_repeats = _count_survived_repeats(reading, messages)
    unseen = list(reading.work)
    for read in sorted(messages, key=lambda each: -each.line):
        while unseen and unseen[-1].number > read.line:
            _note_work(sequel, reading, unseen.pop())
        finding, actor = read.finding, read.finding.entry.actor
        work = reading.work_after(read.line)
        own_work = work if was_stopped else 0 if finding.is_deferred else _own_work(sequel, actor, work)
        other_work = work - own_work + work_elsewhere + reading.log.warnings.count(read.message.last + 1, reading.end)
        is_survivable = finding.rule is not None and finding.rule.survivable
        successes = sequel.successes_by_actor[actor]
        is_success_stated = any(not rule.vague for rule in successes)
        signs = {
            **_severity(read),
            "went_on": own_work,
            "others_went_on": min(other_work, _MOST_LINES_OF_OTHERS),
            "scripts_go_on": is_survivable and (was_stopped or own_work + other_work > 0),
            "other_stream_ends_well": is_done_elsewhere and (is_survivable or not read.is_fatal),
            "was_logged_and_left": _was_logged_and_left(reading, read),
            "success_follows": is_success_stated,
            "its_step_succeeded": any(rule.ends is Scope.STEP for rule in successes),
            "end_follows": bool(successes) and not is_success_stated and not read.is_fatal,
            "survived_the_same": survived_repeats[read.line] if own_work else 0,
            "lived_until_stopped": was_stopped,
        }
        yield Trouble(reading, read, signs)


def _ends_well(reading: SegmentReading) -> bool:
    return any(reading.log.rules.success.first(line.text) for line in reading.work[-_LAST_LINES:])


def _is_complaint(read: ReadMessage) -> bool:
    entry = read.finding.entry
    is_milder = entry.level or entry.is_informational or not read.words.isdisjoint(("says_warning", "says_passed"))
    is_diagnostic = bool(_PROGRAMS_NAME.match(entry.message) and read.words & _DIAGNOSTIC_WORDS)
    return not is_milder and (is_diagnostic or not read.words.isdisjoint(_COMPLAINTS))


def _was_logged_and_left(reading: SegmentReading, read: ReadMessage) -> bool:
    """Whether a stack trace stands between a warning and mere information, as that of a caught exception does."""
    first, below = read.message.first, read.message.last + 1
    if not (read.is_trace and reading.segment.first < first and below <= reading.end):
        return False
    line_at = reading.cutter.line
    return line_at(first - 1).entry.level is Level.WARNING and line_at(below).entry.is_informational


def _severity(read: ReadMessage) -> Signs:
    """The signs that a message gives by itself of having ended a program."""
    finding = read.finding
    if finding.ends:
        gravity = {"ends_a_step": 1}
    elif read.is_fatal:
        gravity = {"ends_a_program": 1}
    elif not finding.is_error:
        gravity = {"is_a_complaint": 1}
    elif finding.kind is not RuleKind.CONSEQUENCE:
        gravity = {"is_an_error": 1, "calls_itself_fatal": "says_fatal" in read.words}
    else:
        gravity = {}
    return {
        **gravity,
        "left_a_stack_trace": read.is_trace,
        "only_tidies_up": finding.entry.message.startswith(("rm: ", "rmdir: ")),
        "only_informs": finding.entry.is_informational,
    }


def _note_work(sequel: _Sequel, reading: SegmentReading, line: Line) -> None:
    sequel.work_by_actor[line.entry.actor] += 1
    if not line.depth and (rule := reading.log.rules.success.first(line.text)):
        sequel.successes_by_actor[line.entry.actor].append(rule)


def _own_work(sequel: _Sequel, actor: str, all_work: int) -> int:
    """How much of the work below a line is its own process's. Lines that were not read are taken to name no process."""
    unread = all_work - sequel.work_by_actor.total()
    return sequel.work_by_actor[actor] + (0 if actor else unread)


def _count_survived_repeats(reading: SegmentReading, messages: Sequence[ReadMessage]) -> dict[int, int]:
    """For each message's line, on how many other occasions the same was logged and was followed by work."""
    shapes = {each.line: masked(each.finding.entry.message) for each in messages}
    occasions: defaultdict[str, set[int]] = defaultdict(set)
    for line, shape in shapes.items():
        occasions[shape].add(reading.work_after(line))
    return {line: len(occasions[shape] - {0, reading.work_after(line)}) for line, shape in shapes.items()}
