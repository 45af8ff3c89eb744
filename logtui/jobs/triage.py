"""Many jobs, sorted by cause, and what sets each group apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from logtui import formatting
from logtui.model import Cause, Job, Outcome

_FEWEST = 3
"""Fewer jobs than this share things by chance."""
_MOST = 2 / 3
_FEW = 0.3
_NARROW_SECONDS = 3600
_TELLING_ALONE = ("ran on", "failed on")
"""One node or file in many failures is remarkable even if nothing is known of other jobs."""


@dataclass(frozen=True)
class JobGroup:
    title: str
    jobs: list[Job]
    cause: Cause | None = None
    """That of the first job. None for the groups that hold the jobs with no cause."""

    @cached_property
    def times(self) -> list[float]:
        return sorted(job.time for job in self.jobs if job.time is not None)

    @property
    def key(self) -> tuple[str, str]:
        return self.cause.id if self.cause else "", self.title


class Triage:
    def __init__(self, jobs: Sequence[Job]) -> None:
        self.jobs = jobs
        by_cause = defaultdict(list)
        for job in jobs:
            if cause := job.cause:
                by_cause[cause.id, cause.title if cause.known else cause.shape].append(job)
        groups = (JobGroup(title, members, members[0].cause) for (_, title), members in by_cause.items())
        self.groups = sorted(groups, key=lambda group: (-len(group.jobs), group.key))
        """The jobs that have a cause, largest group first."""

    @cached_property
    def rest(self) -> list[JobGroup]:
        """The jobs that are counted apart. One that is running may have a cause as well."""
        readable = [job for job in self.jobs if not job.unreadable]
        groups = {
            "Running": [job for job in readable if job.outcome is Outcome.RUNNING],
            "Succeeded": [job for job in readable if job.outcome is Outcome.SUCCEEDED],
            "Failed with no cause found": [job for job in readable if job.outcome is Outcome.FAILED and not job.cause],
            "No sign of trouble": [job for job in readable if job.outcome is Outcome.UNKNOWN and not job.cause],
            "Unreadable": [job for job in self.jobs if job.unreadable],
        }
        return [JobGroup(title, jobs) for title, jobs in groups.items() if jobs]

    @cached_property
    def span(self) -> tuple[float, float] | None:
        times = [job.time for job in self.jobs if job.time is not None]
        return (min(times), max(times)) if times else None

    def tally(self) -> str:
        counts = Counter("unreadable" if job.unreadable else job.outcome.value for job in self.jobs)
        kinds = [
            f"{counts[kind]:,} {kind}"
            for kind in ("failed", "running", "succeeded", "unknown", "unreadable")
            if counts[kind]
        ]
        return " · ".join(
            [formatting.count(len(self.jobs), "job"), *kinds, formatting.count(len(self.groups), "cause")]
        )

    def in_common(self, group: JobGroup) -> list[str]:
        """What most of a group's jobs share and the others do not, with counts. Often nothing."""
        if group.cause is None or len(group.jobs) < _FEWEST:
            return []
        members = set(map(id, group.jobs))
        others = [job for job in self.jobs if id(job) not in members]
        return [*_shared_traits(group.jobs, others), *self._narrow_window(group, others)]

    def _narrow_window(self, group: JobGroup, others: Sequence[Job]) -> Iterator[str]:
        times = group.times
        elsewhere = [job.time for job in others if job.time is not None]
        for size in (len(times), round(len(times) * 0.9), round(len(times) * 0.75)):
            if size < max(_FEWEST, len(group.jobs) * _MOST) or len(elsewhere) < 2 or not self.span:
                return
            start, end = min(zip(times, times[size - 1 :], strict=False), key=lambda pair: pair[1] - pair[0])
            is_narrow = end - start <= min(_NARROW_SECONDS, (self.span[1] - self.span[0]) / 10)
            inside = sum(start <= time <= end for time in elsewhere)
            if is_narrow and inside <= len(elsewhere) * _FEW:
                window = f"between {formatting.clock(start)} and {formatting.clock(end, '%H:%M')}"
                yield f"{size:,} of {len(group.jobs):,} failed {window} ({inside:,} of {len(elsewhere):,} others)"
                return


def _traits(job: Job) -> frozenset[tuple[str, str]]:
    return job.traits | {("failed on", job.cause.path)} if job.cause and job.cause.path else job.traits


def _shared_traits(jobs: Sequence[Job], others: Sequence[Job]) -> Iterator[str]:
    own = Counter(trait for job in jobs for trait in _traits(job))
    elsewhere = Counter(trait for job in others for trait in _traits(job))
    comparable = Counter(verb for job in others for verb in {verb for verb, _ in _traits(job)})
    said = set()
    for (verb, value), count in sorted(own.items(), key=lambda item: (-item[1], "*" in item[0][1], item[0])):
        if count < max(_FEWEST, len(jobs) * _MOST) or verb in said:
            continue
        claim = f"{count:,} of {len(jobs):,} {verb} {value}"
        if comparable[verb] >= 2 and elsewhere[verb, value] <= comparable[verb] * _FEW:
            said.add(verb)
            yield f"{claim} ({elsewhere[verb, value]:,} of {comparable[verb]:,} others)"
        elif verb in _TELLING_ALONE and not elsewhere[verb, value]:
            said.add(verb)
            yield claim


def histogram(times: Sequence[float], span: tuple[float, float] | None, width: int = 16) -> str:
    """How the times are spread over the span, one bar for each stretch of it."""
    if not span or not times:
        return " " * width
    start, end = span
    counts = Counter(min(width - 1, int((time - start) / (end - start or 1) * width)) for time in times)
    highest = max(counts.values())
    return "".join("·▁▂▃▄▅▆▇█"[-(-counts[bar] * 8 // highest)] for bar in range(width))
