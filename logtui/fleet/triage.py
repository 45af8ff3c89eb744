"""Grouping many jobs by cause."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

from logtui.discovery.omissions import NO_OMISSIONS, Omissions
from logtui.fleet.by_value import Dimension, ValueTally, lost_seconds, tally_by
from logtui.fleet.in_common import Population
from logtui.fleet.job_names import unique_names
from logtui.model import NOT_ALL_READ, Cause, Confidence, CountedLines, Job, Outcome, Unread
from logtui.support import formatting
from logtui.text.error_codes import error_codes

NOT_NAMED = "(not in the logs)"
_MAX_JOBS_NOTED = 10


class Example(NamedTuple):
    """The job that stands for its group, and the group's cause as it was found there."""

    job: Job
    cause: Cause


@dataclass(frozen=True)
class JobGroup:
    """Jobs that have the same cause or the same kind of counted line, or that share their outcome or a value."""

    title: str
    jobs: list[Job]
    causes: Sequence[Cause] = ()
    """The group's cause as it was found in each of `jobs`. There are none in a group that is formed by outcome."""
    counted: Sequence[CountedLines] = ()
    """For a group that a `[[count]]` rule forms, the lines that it matched in each of `jobs`."""
    tally: ValueTally | None = None
    """For the group of one node, instance type, zone or user, how its jobs have fared."""

    @cached_property
    def losses(self) -> list[float]:
        """The seconds that each failed job ran, for those whose logs say. Counted lines cost nothing."""
        lengths = map(lost_seconds, () if self.counted else self.jobs)
        return [seconds for seconds in lengths if seconds is not None]

    @property
    def counted_lines(self) -> int:
        return sum(lines.total for lines in self.counted)

    @cached_property
    def times(self) -> list[float]:
        """The times of the jobs that have one, in order. For counted lines, a job's time is that of its first."""
        line_times = [lines.time for lines in self.counted]
        times = (line_time or job.time for job, line_time in zip_longest(self.jobs, line_times))
        return sorted(time for time in times if time is not None)

    @cached_property
    def jobs_by_time(self) -> list[Job]:
        """The jobs, earliest first, and then those that have no time."""
        return sorted(self.jobs, key=lambda job: (job.time is None, job.time or 0))

    @cached_property
    def example(self) -> Example | None:
        """The job that stands for the group: among those with the surest cause, the first with the commonest advice."""
        advice_counts, degrees = Counter(cause.advice for cause in self.causes), list(Confidence)
        return min(
            map(Example, self.jobs, self.causes),
            key=lambda each: (degrees.index(each.cause.confidence), -advice_counts[each.cause.advice]),
            default=None,
        )

    @property
    def cause(self) -> Cause | None:
        """The group's cause as it was found in its `example` job. None for a group that is formed by outcome."""
        return self.example.cause if self.example else None

    @cached_property
    def codes(self) -> Counter[str]:
        """How many of the jobs have each error code, in their cause's line or else in one that followed from it."""
        codes = (error_codes([each.text]) or error_codes(quote.text for quote in each.chain) for each in self.causes)
        return Counter(chain.from_iterable(codes))

    @cached_property
    def unended(self) -> dict[str, list[Job]]:
        """Those of its jobs that are "stalled" or "running", under each of the two words that has any."""
        unended = [job for job in self.jobs if not job.outcome.is_final]
        by_state = {state: [job for job in unended if _state(job) == state] for state in ("stalled", "running")}
        return {state: jobs for state, jobs in by_state.items() if jobs}

    @property
    def identity(self) -> tuple[str, str]:
        """The cause's id and the title, which identify the group from one triage to the next."""
        return self.causes[0].id if self.causes else "", self.title

    def cause_in(self, job: Job) -> Cause | None:
        """The group's cause as it was found in one of its jobs or, in a group formed by outcome, the job's own."""
        return next((each for each in job.grouped_causes if each.group_identity == self.identity), job.cause)


class Triage:
    """Many jobs, grouped by cause. A cause that no rule knows is grouped by the shape of its message."""

    def __init__(
        self,
        jobs: Sequence[Job],
        left_out: Sequence[Job] = (),
        omissions: Omissions = NO_OMISSIONS,
        by: Dimension | None = None,
    ) -> None:
        """`left_out` are the jobs that were read but not selected. They are only counted and compared with."""
        self.jobs = jobs
        self.by = by
        """What the jobs are grouped by in `tallies`."""
        self.all_jobs = [*jobs, *left_out]
        self._omissions = omissions
        self.groups = _grouped((job, job.cause, None) for job in jobs if job.cause)
        """The groups of the jobs that have a cause, largest first."""
        self.counted_groups = _grouped((job, lines.first, lines) for job in jobs for lines in job.counted)
        """A group for each kind of line that the user's rules count, largest first."""

    @cached_property
    def outcome_groups(self) -> list[JobGroup]:
        """The jobs that have no cause, grouped by outcome. With `groups`, they hold each job once."""
        readable = [job for job in self.jobs if not (job.unreadable or job.cause)]
        undecided = [job for job in readable if job.outcome is Outcome.UNKNOWN and not job.is_only_prose]
        groups = {
            "Stalled": [job for job in readable if job.stalled],
            "Running": [job for job in readable if job.outcome is Outcome.RUNNING and not job.stalled],
            "Succeeded": [job for job in readable if job.outcome is Outcome.SUCCEEDED],
            "Failed with no cause found": [job for job in readable if job.outcome is Outcome.FAILED],
            "Trouble with no cause found": [job for job in undecided if job.trouble_seen],
            "No sign of trouble": [job for job in undecided if not job.trouble_seen],
            "Mentioned, with no log": [job for job in readable if job.is_only_prose],
            "Unreadable": [job for job in self.jobs if job.unreadable],
        }
        return [JobGroup(title, jobs) for title, jobs in groups.items() if jobs]

    @cached_property
    def tallies(self) -> list[ValueTally]:
        """The readable jobs by their node, instance type, zone or user, whatever their causes."""
        return tally_by([job for job in self.jobs if not job.unreadable], self.by) if self.by else []

    @property
    def all_groups(self) -> list[JobGroup]:
        return [*self.groups, *self.counted_groups, *self.outcome_groups]

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """The earliest and latest time of any job or counted line. None if none has a time."""
        times = [job.time for job in self.jobs if job.time is not None]
        times += [time for group in self.counted_groups for time in group.times]
        return (min(times), max(times)) if times else None

    @cached_property
    def omissions(self) -> Omissions:
        """The files and folders that are in none of the jobs."""
        return self._omissions.besides(self.all_jobs)

    @cached_property
    def notes(self) -> list[str]:
        """Sentences on what could not be read or was passed over, other than the jobs that are listed as unreadable."""
        listed = set(map(id, self.jobs))
        faulty = [job for job in self.all_jobs if job.unread and not (job.unreadable and id(job) in listed)]
        notes: list[str] = [Unread(f"{self.name_of(job)}: {job.unread[0]}") for job in faulty[:_MAX_JOBS_NOTED]]
        if unnoted := len(faulty) - len(notes):
            notes.append(Unread(f"Not all could be read of {formatting.count(unnoted, 'more job')}"))
        return [*notes, *self.omissions.notes()]

    def only(self, jobs: Sequence[Job]) -> "Triage":
        """A triage of some of the jobs, with the rest left out."""
        kept = set(map(id, jobs))
        return Triage(jobs, [job for job in self.all_jobs if id(job) not in kept], self._omissions, self.by)

    def name_of(self, job: Job) -> str:
        """A name for one of the jobs that no other has: its id, with part of its path if need be."""
        return self._names[id(job)]

    def counts(self) -> dict[str, str]:
        """Phrases that count the "jobs", those in each state such as "failed", and the "causes", under those words."""
        counts = Counter(map(_state, self.jobs))
        states = ("failed", "stalled", "running", "succeeded", "unknown", "mentioned", "unreadable")
        selected = f"{len(self.jobs):,} of " if len(self.jobs) < len(self.all_jobs) else ""
        return {
            "jobs": selected + formatting.count(len(self.all_jobs), "job"),
            **{state: f"{counts[state]:,} {state}" for state in states if counts[state]},
            "causes": formatting.count(len(self.groups), "cause"),
            **({"unread": NOT_ALL_READ} if any(isinstance(note, Unread) for note in self.notes) else {}),
        }

    def counts_line(self) -> str:
        return " · ".join(self.counts().values())

    def in_common(self, group: JobGroup) -> list[str]:
        """Phrases for what most of a group's jobs share and the others do not, with counts. Often there are none."""
        if group.cause is None:
            return []
        return self._population.what_sets_apart(group.jobs, self._jobs_by_identity[group.identity], group.cause)

    @cached_property
    def _names(self) -> dict[int, str]:
        return dict(zip(map(id, self.all_jobs), unique_names(self.all_jobs), strict=True))

    @cached_property
    def _population(self) -> Population:
        return Population(self.all_jobs)

    @cached_property
    def _jobs_by_identity(self) -> dict[tuple[str, str], list[Job]]:
        """The jobs that each group would have if none were left out."""
        jobs = defaultdict(list)
        for job in self.all_jobs:
            for cause in job.grouped_causes:
                jobs[cause.group_identity].append(job)
        return jobs


def _grouped(members: Iterable[tuple[Job, Cause, CountedLines | None]]) -> list[JobGroup]:
    """The groups, largest first, of jobs that each come with a cause, and perhaps its counted lines."""
    by_identity = defaultdict(list)
    for job, cause, lines in members:
        by_identity[cause.group_identity].append((job, cause, lines))
    groups = []
    for (_, title), alike in by_identity.items():
        jobs, causes, counted = zip(*alike, strict=True)
        groups.append(JobGroup(title, list(jobs), causes, [lines for lines in counted if lines]))
    return sorted(groups, key=lambda group: (-len(group.jobs), group.identity))


def _state(job: Job) -> str:
    """The word under which a job is counted."""
    if job.unreadable:
        return "unreadable"
    if job.is_only_prose:
        return "mentioned"
    return "stalled" if job.stalled else job.outcome.value
