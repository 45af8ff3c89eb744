"""Finding what most jobs of a group share and the other jobs do not."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from logtui.model import Cause, Job
from logtui.support import formatting

_MIN_SHARING_JOBS = 3
"""The fewest jobs that must share something for it to be reported. Fewer share things by chance."""
_MIN_SHARE_OF_GROUP = 2 / 3
"""The least share of a group that must have something for it to be reported."""
_MAX_SHARE_OF_OTHERS = 0.3
"""The greatest share of the other jobs that may have something that is reported of a group."""
_MIN_OTHER_JOBS = 3
"""The fewest other jobs that are worth comparing with."""
_VERBS_NOTABLE_ALONE = ("ran on", "failed on")
"""The traits that need no comparison: one node or file in many failures is remarkable in itself."""

_WINDOW_SHARES = (1.0, 0.9, 0.75)
"""The shares of a group's times that are tried, in turn, for lying within a narrow window."""
_MAX_WINDOW_SECONDS = 3600
_MIN_WINDOWS_IN_SPAN = 10
"""How many times a window must fit into the span of all jobs' times to count as narrow."""

Trait = tuple[str, str]
"""A verb and its value, such as ("ran on", "node7")."""


class _Counts:
    """How many of some jobs have each trait, and when they ended."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        traits = list(map(_traits, jobs))
        self.with_trait = Counter(trait for of_job in traits for trait in of_job)
        self.with_verb = Counter(verb for of_job in traits for verb in {verb for verb, _ in of_job})
        """For how many of the jobs each kind of trait is known."""
        self.times = sorted(job.time for job in jobs if job.time is not None)

    def between(self, start: float, end: float) -> int:
        return bisect_right(self.times, end) - bisect_left(self.times, start)


class Population:
    """All the jobs that were read, against which a group is compared."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._all = _Counts(jobs)

    def what_sets_apart(self, jobs: Sequence[Job], alike: Sequence[Job], cause: Cause) -> list[str]:
        """Phrases for what most of these jobs share and few others do.

        `alike` are all the jobs with the same cause, these included. Only the rest count as others.
        """
        if len(jobs) < _MIN_SHARING_JOBS:
            return []
        group = _Counts(jobs)
        not_others = group if len(alike) == len(jobs) else _Counts(alike)
        verb = "ended" if any(job.cause is None for job in jobs) else "failed"
        window = self._narrow_window(group.times, len(jobs), not_others, verb)
        return [*self._shared_traits(group, len(jobs), not_others, cause), *filter(None, [window])]

    def _shared_traits(self, group: _Counts, size: int, not_others: _Counts, cause: Cause) -> Iterator[str]:
        """A phrase for each trait that most of a group has and few others do, at most one for a verb or a value."""

        def comparable(verb: str) -> int:
            return self._all.with_verb[verb] - not_others.with_verb[verb]

        def most_telling_first(trait: Trait) -> tuple[int, bool, int, Trait]:
            verb, value = trait
            return -group.with_trait[trait], "*" in value, -comparable(verb), trait

        done_verbs, done_values = set(), set()
        common = [trait for trait, count in group.with_trait.items() if _is_most(count, size)]
        for verb, value in sorted(common, key=most_telling_first):
            others = self._all.with_trait[verb, value] - not_others.with_trait[verb, value]
            is_rare = comparable(verb) >= _MIN_OTHER_JOBS and _is_few(others, comparable(verb))
            is_notable_alone = not others and (verb in _VERBS_NOTABLE_ALONE or value in cause.detail)
            if verb in done_verbs or not (is_rare or is_notable_alone):
                continue
            if value not in done_values:
                comparison = f" ({others:,} of {comparable(verb):,} others)" if is_rare else ""
                yield f"{group.with_trait[verb, value]:,} of {size:,} {verb} {value}{comparison}"
            done_verbs.add(verb)
            done_values.add(value)

    def _narrow_window(self, times: Sequence[float], size: int, not_others: _Counts, verb: str) -> str | None:
        """A phrase for a short time in which most of a group failed and few other jobs did, if there is one."""
        other_count = len(self._all.times) - len(not_others.times)
        if other_count < _MIN_OTHER_JOBS:
            return None
        max_seconds = min(_MAX_WINDOW_SECONDS, (self._all.times[-1] - self._all.times[0]) / _MIN_WINDOWS_IN_SPAN)
        for share in _WINDOW_SHARES:
            count = round(len(times) * share)
            if not _is_most(count, size):
                return None
            start, end = _shortest_window(times, count)
            others_inside = self._all.between(start, end) - not_others.between(start, end)
            if end - start <= max_seconds and _is_few(others_inside, other_count):
                window = f"between {formatting.clock(start)} and {formatting.clock(end, '%H:%M')}"
                return f"{count:,} of {size:,} {verb} {window} ({others_inside:,} of {other_count:,} others)"
        return None


def _traits(job: Job) -> set[Trait]:
    """A job's own traits, with its user and the file that its failure is about."""
    path = job.cause.path if job.cause else ""
    return {*job.traits, *(("were run by", user) for user in job.users), *([("failed on", path)] if path else [])}


def _is_most(count: int, group_size: int) -> bool:
    """Whether this many of a group's jobs are enough for what they share to be reported."""
    return count >= max(_MIN_SHARING_JOBS, group_size * _MIN_SHARE_OF_GROUP)


def _is_few(count: int, other_count: int) -> bool:
    """Whether a trait that `count` of the jobs outside a group share is still rare enough to set the group apart."""
    return count <= other_count * _MAX_SHARE_OF_OTHERS


def _shortest_window(sorted_times: Sequence[float], count: int) -> tuple[float, float]:
    """The start and end of the shortest stretch that holds `count` of the times."""
    windows = zip(sorted_times, sorted_times[count - 1 :], strict=False)
    return min(windows, key=lambda window: window[1] - window[0])
