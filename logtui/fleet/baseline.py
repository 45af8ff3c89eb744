"""The causes of an earlier set of jobs, against which those of today are new, seen before, or gone."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.finder import JobFinder
from logtui.discovery.location import JobLocation
from logtui.discovery.opening import SourceOptions
from logtui.fleet.parallel import parallel_map
from logtui.fleet.saved_json import WHAT_IT_TAKES, saved_causes
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import UNKNOWN_ERROR, Cause, Job
from logtui.support.errors import LogtuiError, reason
from logtui.text.masking import masked, masked_except_codes


class BaselineCause(NamedTuple):
    """A cause of the baseline, and how many of its jobs had it."""

    id: str
    title: str
    """The title under which jobs with the cause are grouped."""
    unknown_message: str
    """The message that one of the jobs logged, if no rule explained the cause. Otherwise empty."""
    jobs: int


class Baseline:
    """How many jobs of an earlier set had each cause. A baseline never changes, and any thread may use it."""

    def __init__(
        self,
        path: Path,
        causes: Iterable[tuple[str, str]],
        uncounted: Container[str] = (),
        locations: Iterable[JobLocation] = (),
    ) -> None:
        """`causes` has the id and the title of each job's cause. `locations` are the jobs, if they were read.

        `uncounted` has the ids of the rules whose lines may not have been counted in the jobs.
        """
        self._uncounted = uncounted
        self.path = path
        self.locations = tuple(locations)
        self._causes = _grouped(causes)
        self._by_id: defaultdict[str, list[BaselineCause]] = defaultdict(list)
        self._unknown_by_shape: defaultdict[str, list[BaselineCause]] = defaultdict(list)
        for cause in self._causes:
            self._by_id[cause.id].append(cause)
            if cause.unknown_message:
                self._unknown_by_shape[masked(cause.unknown_message)].append(cause)

    def jobs_with(self, cause: Cause) -> int | None:
        """How many of its jobs had a cause. None if it cannot tell."""
        jobs = sum(earlier.jobs for earlier in self._same_as(cause))
        return jobs if jobs or cause.id not in self._uncounted else None

    def gone_from(self, jobs: Iterable[Job]) -> list[BaselineCause]:
        """The baseline's causes that none of these jobs has, the commonest first."""
        distinct = {(cause.key, cause.shape): cause for job in jobs for cause in job.grouped_causes}
        present = {earlier for cause in distinct.values() for earlier in self._same_as(cause)}
        return [cause for cause in self._causes if cause not in present]

    def _same_as(self, cause: Cause) -> list[BaselineCause]:
        """The baseline's entries for a cause, whose rule may since have been reworded, or may not have existed then."""
        same = [each for each in self._by_id.get(cause.id, ()) if not cause.variant or each.title == cause.group_title]
        return [*same, *self._unknown_by_shape.get(cause.shape, ())] if cause.known else same


def _grouped(causes: Iterable[tuple[str, str]]) -> list[BaselineCause]:
    """Jobs' causes in groups, the largest first. Saved groups are not used, since earlier releases masked codes."""
    groups: dict[tuple[str, str], BaselineCause] = {}
    for cause_id, title in causes:
        message = title if cause_id.endswith(f".{UNKNOWN_ERROR}") else ""
        identity = cause_id, masked_except_codes(message) or title
        group = groups.get(identity) or BaselineCause(*identity, message, jobs=0)
        groups[identity] = group._replace(jobs=group.jobs + 1)
    return sorted(groups.values(), key=lambda group: -group.jobs)


def load_baseline(
    argument: str, shared_logs: SharedLogs, options: SourceOptions, todays_jobs: Callable[[], Iterable[JobLocation]]
) -> Baseline:
    """Read a tree of jobs, or its saved JSON. Raises `LogtuiError` if it is neither, or if no job can be read."""
    finder = JobFinder([argument], options)
    if finder.problems:
        raise LogtuiError(f"--baseline {finder.problems[0]}")
    finder.wait_for_streams()
    try:
        if file := finder.only_file:
            return Baseline(Path(argument), *saved_causes(file, shared_logs, todays_jobs))
        locations = list(finder.locations())
        with closing(shared_logs.for_other_jobs()) as own_shared_logs:
            return Baseline(Path(argument), _causes_of_jobs(locations, own_shared_logs), locations=locations)
    except (OSError, LogtuiError) as error:
        raise LogtuiError(f"--baseline {argument}: {reason(error)}") from None


def _causes_of_jobs(locations: list[JobLocation], shared_logs: SharedLogs) -> Iterator[tuple[str, str]]:
    def read(location: JobLocation) -> list[tuple[str, str]] | None:
        with JobReader(location, shared_logs) as reader:
            job = reader.read()
            return None if job.unreadable else [(cause.id, cause.title) for cause in job.grouped_causes]

    readable = [causes for causes in parallel_map(read, locations) if causes is not None]
    if not readable:
        raise LogtuiError(f"it holds no job that can be read; {WHAT_IT_TAKES}")
    return (cause for causes in readable for cause in causes)
