"""Grouping many jobs by their node, instance type, zone or user, across causes."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import islice, product
from typing import NamedTuple

from logtui.model import Cause, Job, Outcome
from logtui.support import limits

_FEWEST_FAILURES = 3
_FAR_MORE = 2
"""How many times likelier to fail a value must be to stand out, or how many times less likely not to."""
_FALSE_ALARMS = 0.05
"""The most that the chance may be of any value's standing out, if all are in truth alike."""
_NODES = re.compile(r"(?:[^\s,+\[]|\[[^\]]*\])+")
_RANGES = re.compile(r"\[([\d,-]{1,10000})\]")
_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


class Dimension(StrEnum):
    """What many jobs can be grouped by, other than their cause."""

    NODE = "node"
    INSTANCE = "instance"
    ZONE = "zone"
    USER = "user"


class Stay(NamedTuple):
    """A job's time with one value. One that was requeued from a node has failed there, however it ended."""

    job: Job
    has_failed: bool
    cause: Cause | None
    lost_seconds: float


class ValueTally(NamedTuple):
    """How the jobs with one value have fared."""

    value: str
    """Empty for the jobs whose logs do not say."""
    stays: Sequence[Stay]
    warning: str = ""
    """A phrase that compares it with the others, if it fails far more than they do."""

    @property
    def failed(self) -> int:
        return sum(stay.has_failed for stay in self.stays)

    @property
    def lost_seconds(self) -> float:
        return sum(stay.lost_seconds for stay in self.stays)

    @property
    def commonest_cause(self) -> tuple[Cause, int] | None:
        """The cause that most of its failures have, and how many."""
        causes = [stay.cause for stay in self.stays if stay.cause]
        for identity, count in Counter(cause.group_identity for cause in causes).most_common(1):
            return next(cause for cause in causes if cause.group_identity == identity), count
        return None


def lost_seconds(job: Job) -> float | None:
    """How long a job that has failed ran, without its waits or any try that worked. Else, or if unknown, None."""
    if job.outcome is not Outcome.FAILED:
        return None
    wasted = (attempt.seconds for attempt in job.whole_attempts if attempt.outcome is not Outcome.SUCCEEDED)
    lengths = [seconds for seconds in wasted if seconds is not None]
    return sum(lengths) if lengths else job.seconds


def tally_by(jobs: Sequence[Job], dimension: Dimension) -> list[ValueTally]:
    """A tally for each value: any that stand out, then those with the most failures, and last the jobs with none."""
    stays = defaultdict(list)
    for job in jobs:
        for value, stay in _stays_of(job, dimension).items():
            stays[value].append(stay)
    unknown = [ValueTally("", stays.pop(""))] if "" in stays else []
    known = [ValueTally(value, its_stays) for value, its_stays in stays.items()]
    totals = sum(each.failed for each in known), sum(len(each.stays) for each in known)
    known = [each._replace(warning=_warning(each, *totals, len(known))) for each in known]
    return sorted(known, key=lambda each: (not each.warning, -each.failed, -len(each.stays), each.value)) + unknown


def values_of(job: Job, dimension: Dimension) -> list[str]:
    return list(filter(None, _stays_of(job, dimension)))


def _stays_of(job: Job, dimension: Dimension) -> dict[str, Stay]:
    has_failed = job.outcome is Outcome.FAILED
    whole = Stay(job, has_failed, job.cause if has_failed else None, lost_seconds(job) or 0)
    if dimension is not Dimension.NODE:
        values = {"instance": job.instance_type, "zone": job.zone, "user": job.facts.get("user", "")}
        return {values[dimension]: whole}
    if len(job.whole_attempts) < 2:
        return dict.fromkeys(list(_node_names(job.facts.get("node", ""))) or [""], whole)
    stays: dict[str, Stay] = {}
    for attempt in job.whole_attempts:
        for node in _node_names(attempt.machine):
            stay = stays.setdefault(node, Stay(job, False, None, 0))
            if attempt.outcome is Outcome.FAILED:
                stays[node] = Stay(job, True, attempt.cause, stay.lost_seconds + (attempt.seconds or 0))
    return stays or {"": whole}


def _node_names(nodes: str) -> Iterator[str]:
    """Each node in a list such as `gpu1, node[01-03,07]` or `a+b`."""

    def numbers(ranges: str) -> Iterator[str]:
        for first, last in _RANGE.findall(ranges):
            yield from (f"{number:0{len(first)}}" for number in range(int(first), int(last or first) + 1))

    def names(short_form: str) -> Iterator[str]:
        pieces = enumerate(_RANGES.split(short_form))  # text and ranges alternate
        choices = (list(islice(numbers(piece), limits.NODES)) if index % 2 else [piece] for index, piece in pieces)
        return map("".join, product(*choices))

    return islice((name for short_form in _NODES.findall(nodes) for name in names(short_form)), limits.NODES)


def _warning(tally: ValueTally, all_failed: int, all_jobs: int, value_count: int) -> str:
    """A comparison with the other values, if this one has more failures than chance would give it."""
    failed, jobs = tally.failed, len(tally.stays)
    others_failed, other_jobs = all_failed - failed, all_jobs - jobs
    if failed < _FEWEST_FAILURES or not other_jobs:
        return ""
    if all_failed == all_jobs:  # only failures name their machine, as in a scheduler's output, so shares say nothing
        trials, expected = all_failed, 1 / value_count
        words = f"it has {failed:,} of the {all_failed:,} failures that name one, but may also have run more jobs"
    else:
        trials, expected = jobs, (others_failed + 0.5) / (other_jobs + 1)
        words = f"{failed:,} of {jobs:,} failed, against {others_failed:,} of {other_jobs:,} elsewhere"
    is_far_more = failed / trials >= min(_FAR_MORE * expected, 1 - (1 - expected) / _FAR_MORE)
    return words if is_far_more and _chance_of_at_least(failed, trials, expected) * value_count < _FALSE_ALARMS else ""


def _chance_of_at_least(count: int, trials: int, chance: float) -> float:
    """The tail of the binomial distribution. It is summed in logarithms, since there may be thousands of trials."""

    def log_of_exactly(hits: int) -> float:
        ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
        return ways + hits * math.log(chance) + (trials - hits) * math.log1p(-chance)

    return sum(math.exp(log_of_exactly(hits)) for hits in range(count, trials + 1))
