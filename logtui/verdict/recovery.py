"""Whether a program got past an error: what speaks for the error having stopped it, and what against."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from logtui.logs.findings import Finding
from logtui.rules.rule import Rule, RuleKind
from logtui.text.masking import masked
from logtui.verdict.segments import SegmentReading
from logtui.verdict.stack_traces import indentation
from logtui.verdict.weights import Signs, weigh

_MOST_LINES_OF_OTHERS = 100
"""The cap on the lines of other processes' work, beyond which more says nothing of the one that failed."""


class Trouble(NamedTuple):
    """A line that may have stopped a program."""

    reading: SegmentReading
    finding: Finding
    signs: Signs

    @property
    def margin(self) -> float:
        """The logarithm of the odds that the program did not get past the line."""
        return weigh(self.signs)

    @property
    def is_crash(self) -> bool:
        """Whether such a line ends a program: its rule says so, or it calls itself fatal and no work follows."""
        is_last_word = self.signs.get("calls_itself_fatal") and not self.signs["went_on"]
        return bool(self.finding.is_fatal or self.finding.ends or is_last_word)


@dataclass
class _Sequel:
    """What has been seen below a line, in a pass from the end of a segment upwards."""

    work_by_actor: Counter[str] = field(default_factory=Counter)
    successes_by_actor: defaultdict[str, list[Rule]] = field(default_factory=lambda: defaultdict(list))


def weigh_trouble(
    reading: SegmentReading, findings: Sequence[Finding], *, work_elsewhere: int, was_stopped: bool
) -> Iterator[Trouble]:
    """Weigh some lines above a reading's end, from the last to the first.

    `work_elsewhere` counts the lines of the job's other streams, which may or may not have been written later.
    `was_stopped` says that the job lived on until something stopped it.
    """
    sequel = _Sequel()
    survived_repeats = _count_survived_repeats(reading, findings)
    unseen = list(reading.last_lines)
    for finding in sorted(findings, key=lambda finding: -finding.line):
        while unseen and unseen[-1] > finding.line:
            _note_line(sequel, reading, unseen.pop())
        actor = finding.entry.actor
        work = reading.work_after(finding.line)
        own_work = work if was_stopped else 0 if finding.is_deferred else _own_work(sequel, actor, work)
        other_work = work - own_work + work_elsewhere + reading.log.warnings.count(finding.line + 1, reading.end)
        successes = sequel.successes_by_actor[actor]
        is_success_stated = any(not rule.vague for rule in successes)
        signs = {
            **_severity(reading, finding),
            "went_on": own_work,
            "others_went_on": min(other_work, _MOST_LINES_OF_OTHERS),
            "success_follows": is_success_stated,
            "end_follows": bool(successes) and not is_success_stated and not finding.is_fatal,
            "survived_the_same": survived_repeats[finding.line] if own_work else 0,
            "lived_until_stopped": was_stopped,
        }
        yield Trouble(reading, finding, signs)


def _severity(reading: SegmentReading, finding: Finding) -> Signs:
    """The signs that a line gives by itself of having ended a program."""
    words = reading.words.get(finding.line, frozenset())
    if finding.ends:
        gravity = {"ends_a_step": 1}
    elif finding.is_fatal:
        gravity = {"ends_a_program": 1}
    elif finding.is_error and finding.kind is not RuleKind.CONSEQUENCE:
        gravity = {"is_an_error": 1, "calls_itself_fatal": "says_fatal" in words}
    else:
        gravity = {}
    return {
        **gravity,
        "left_a_stack_trace": finding.line in reading.traces,
        "scripts_go_on": finding.rule is not None and finding.rule.survivable,
        "only_informs": finding.entry.is_informational,
    }


def _note_line(sequel: _Sequel, reading: SegmentReading, line: int) -> None:
    entry, is_work, _ = reading.last_lines[line]
    sequel.work_by_actor[entry.actor] += is_work
    may_be_success = not indentation(entry.message) and not reading.log.role(line)
    if may_be_success and (rule := reading.log.rules.success.first(entry.message)):
        sequel.successes_by_actor[entry.actor].append(rule)


def _own_work(sequel: _Sequel, actor: str, all_work: int) -> int:
    """How much of the work below a line is its own process's. Lines that were not read are taken to name no process."""
    unread = all_work - sequel.work_by_actor.total()
    return sequel.work_by_actor[actor] + (0 if actor else unread)


def _count_survived_repeats(reading: SegmentReading, findings: Sequence[Finding]) -> dict[int, int]:
    """For each line, on how many other occasions the same was logged and was followed by work."""
    shapes = {finding.line: masked(finding.entry.message) for finding in findings}
    occasions: defaultdict[str, set[int]] = defaultdict(set)
    for line, shape in shapes.items():
        occasions[shape].add(reading.work_after(line))
    return {line: len(occasions[shape] - {0, reading.work_after(line)}) for line, shape in shapes.items()}
