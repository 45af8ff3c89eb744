"""Grouping many jobs by cause, and finding what sets each group apart."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from logtui import formatting
from logtui.model import Cause, Confidence, Job, Outcome

_MIN_SHARING_JOBS = 3
"""The fewest jobs that must share something for it to be reported. Fewer share things by chance."""
_MIN_SHARE_OF_GROUP = 2 / 3
"""The least share of a group that must have something for it to be reported."""
_MAX_SHARE_OF_OTHERS = 0.3
"""The greatest share of the other jobs that may have it too."""
_MIN_OTHER_JOBS = 2
"""The fewest other jobs that are worth comparing with."""
_VERBS_NOTABLE_ALONE = ("ran on", "failed on")
"""The traits that need no comparison: one node or file in many failures is remarkable in itself."""

_WINDOW_SHARES = (1.0, 0.9, 0.75)
"""The shares of a group's times that are tried, in turn, for lying within a narrow window."""
_MAX_WINDOW_SECONDS = 3600
_MIN_WINDOWS_IN_SPAN = 10
"""A window is narrow only if the span of all jobs' times is at least this many times as long."""

_BARS = "·▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class JobGroup:
    """Jobs that have the same cause, or that are counted together for their outcome."""

    title: str
    jobs: list[Job]
    cause: Cause | None = None
    """The cause of the first job. None for a group that is formed by outcome."""

    @cached_property
    def times(self) -> list[float]:
        """The times of the jobs that have one, in order."""
        return sorted(job.time for job in self.jobs if job.time is not None)

    @cached_property
    def surest_cause(self) -> Cause | None:
        """The group's cause as it was found in the job where there is least doubt of it."""
        causes = (job.cause for job in self.jobs if job.cause and self.cause)
        degrees = list(Confidence)
        return min(causes, key=lambda cause: degrees.index(cause.confidence), default=None)

    @property
    def key(self) -> tuple[str, str]:
        """What identifies the group from one triage to the next: its cause's id, and its title."""
        cause_id = self.cause.id if self.cause else ""
        return cause_id, self.title


class Triage:
    """Many jobs, grouped by cause. A cause that no rule knows is grouped by the shape of its message."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.jobs = jobs
        by_cause = defaultdict(list)
        for job in jobs:
            if cause := job.cause:
                title = cause.title if cause.known else cause.shape
                by_cause[cause.id, title].append(job)
        groups = (JobGroup(title, members, members[0].cause) for (_, title), members in by_cause.items())
        self.groups = sorted(groups, key=lambda group: (-len(group.jobs), group.key))
        """The groups of the jobs that have a cause, largest first."""

    @cached_property
    def outcome_groups(self) -> list[JobGroup]:
        """The groups that are formed by outcome. A job that is running may be in one of `groups` as well."""
        readable = [job for job in self.jobs if not job.unreadable]
        undecided = [job for job in readable if job.outcome is Outcome.UNKNOWN and not job.cause]
        groups = {
            "Stalled": [job for job in readable if job.stalled],
            "Running": [job for job in readable if job.outcome is Outcome.RUNNING and not job.stalled],
            "Succeeded": [job for job in readable if job.outcome is Outcome.SUCCEEDED],
            "Failed with no cause found": [job for job in readable if job.outcome is Outcome.FAILED and not job.cause],
            "Trouble with no cause found": [job for job in undecided if job.trouble_seen],
            "No sign of trouble": [job for job in undecided if not job.trouble_seen],
            "Unreadable": [job for job in self.jobs if job.unreadable],
        }
        return [JobGroup(title, jobs) for title, jobs in groups.items() if jobs]

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """The earliest and latest time of any job. None if no job has a time."""
        times = [job.time for job in self.jobs if job.time is not None]
        return (min(times), max(times)) if times else None

    def counts_line(self) -> str:
        """One line that counts the jobs, their outcomes and their causes."""
        counts = Counter(map(_state, self.jobs))
        outcomes = [
            f"{counts[outcome]:,} {outcome}"
            for outcome in ("failed", "stalled", "running", "succeeded", "unknown", "unreadable")
            if counts[outcome]
        ]
        return " · ".join(
            [formatting.count(len(self.jobs), "job"), *outcomes, formatting.count(len(self.groups), "cause")]
        )

    def in_common(self, group: JobGroup) -> list[str]:
        """Phrases for what most of a group's jobs share and the others do not, with counts. Often there are none."""
        if group.cause is None or len(group.jobs) < _MIN_SHARING_JOBS:
            return []
        member_ids = set(map(id, group.jobs))
        others = [job for job in self.jobs if id(job) not in member_ids]
        phrases = list(_shared_traits(group.jobs, others))
        if window := self._narrow_window(group, others):
            phrases.append(window)
        return phrases

    def _narrow_window(self, group: JobGroup, others: Sequence[Job]) -> str | None:
        """A phrase for a short time in which most of the group failed and few other jobs did, if there is one."""
        other_times = [job.time for job in others if job.time is not None]
        if len(other_times) < _MIN_OTHER_JOBS or not self.span:
            return None
        earliest, latest = self.span
        max_seconds = min(_MAX_WINDOW_SECONDS, (latest - earliest) / _MIN_WINDOWS_IN_SPAN)
        for share in _WINDOW_SHARES:
            count = round(len(group.times) * share)
            if not _is_most(count, len(group.jobs)):
                return None
            start, end = _shortest_window(group.times, count)
            others_inside = sum(1 for time in other_times if start <= time <= end)
            if end - start <= max_seconds and _is_few(others_inside, len(other_times)):
                window = f"between {formatting.clock(start)} and {formatting.clock(end, '%H:%M')}"
                comparison = f"{others_inside:,} of {len(other_times):,} others"
                return f"{count:,} of {len(group.jobs):,} failed {window} ({comparison})"
        return None


def histogram(times: Sequence[float], span: tuple[float, float] | None, width: int = 16) -> str:
    """A row of bars that shows how the times are spread over the span, one bar for each stretch of it."""
    if not span or not times:
        return " " * width
    start, end = span
    duration = (end - start) or 1
    counts = Counter(min(width - 1, int((time - start) / duration * width)) for time in times)
    highest, full_height = max(counts.values()), len(_BARS) - 1
    # Heights are rounded up, so that a single job shows.
    return "".join(_BARS[math.ceil(counts[column] * full_height / highest)] for column in range(width))


def _state(job: Job) -> str:
    """The word under which a job is counted."""
    if job.unreadable:
        return "unreadable"
    return "stalled" if job.stalled else job.outcome.value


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


def _traits(job: Job) -> frozenset[tuple[str, str]]:
    """A job's traits, such as ("ran on", "node7"), with one more for the file that its failure is about."""
    if job.cause and job.cause.path:
        return job.traits | {("failed on", job.cause.path)}
    return job.traits


def _shared_traits(jobs: Sequence[Job], others: Sequence[Job]) -> Iterator[str]:
    """A phrase for each trait that most of the jobs have and few of the others do, at most one for each verb."""
    in_group = Counter(trait for job in jobs for trait in _traits(job))
    in_others = Counter(trait for job in others for trait in _traits(job))
    others_with_verb = Counter(verb for job in others for verb in {verb for verb, _ in _traits(job)})

    def commonest_and_most_exact_first(trait: tuple[str, str]) -> tuple[int, bool, tuple[str, str]]:
        _, value = trait
        return -in_group[trait], "*" in value, trait

    reported_verbs = set()
    for verb, value in sorted(in_group, key=commonest_and_most_exact_first):
        count = in_group[verb, value]
        if not _is_most(count, len(jobs)) or verb in reported_verbs:
            continue
        claim = f"{count:,} of {len(jobs):,} {verb} {value}"
        others_alike, comparable = in_others[verb, value], others_with_verb[verb]
        if comparable >= _MIN_OTHER_JOBS and _is_few(others_alike, comparable):
            reported_verbs.add(verb)
            yield f"{claim} ({others_alike:,} of {comparable:,} others)"
        elif verb in _VERBS_NOTABLE_ALONE and not others_alike:
            reported_verbs.add(verb)
            yield claim
