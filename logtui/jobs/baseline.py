"""The causes of an earlier set of jobs, against which those of today are new, seen before, or gone."""

import codecs
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from logtui import limits
from logtui.discovery.finder import JobFinder
from logtui.discovery.location import JobLocation
from logtui.errors import LogtuiError, reason
from logtui.jobs.parallel import parallel_map
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import JSON_SCHEMA, UNKNOWN_ERROR, Cause, Job
from logtui.sources.file_reader import FileReader
from logtui.text.masking import masked_except_codes

_WHAT_IT_TAKES = "a baseline is a folder or an archive of jobs, or what --json printed for them"


class BaselineCause(NamedTuple):
    """A cause of the baseline, and how many of its jobs had it."""

    id: str
    title: str
    jobs: int


class Baseline:
    """How many jobs of an earlier set had each cause. It never changes, and any thread may use it."""

    def __init__(self, path: Path, causes: Iterable[tuple[str, str]], locations: Iterable[JobLocation] = ()) -> None:
        """`causes` has an id and a group's title for each job. `locations` are the jobs, if they were read."""
        self.path = path
        self.locations = tuple(locations)
        self._jobs_by_identity = Counter(causes)
        self._jobs_by_id = Counter(cause_id for cause_id, _ in self._jobs_by_identity.elements())

    def jobs_with(self, cause: Cause) -> int:
        """How many jobs had this cause. A title counts only if it varies, since a rule may have been reworded."""
        return self._jobs_by_identity[cause.id, cause.group_title] if cause.variant else self._jobs_by_id[cause.id]

    def gone_from(self, jobs: Iterable[Job]) -> list[BaselineCause]:
        """Its causes that none of these jobs has, the commonest first."""
        causes = [cause for job in jobs for cause in job.grouped_causes]
        present = {(cause.id, cause.group_title if cause.variant else None) for cause in causes}
        return [
            BaselineCause(cause_id, title, count)
            for (cause_id, title), count in self._jobs_by_identity.most_common()
            if present.isdisjoint([(cause_id, title), (cause_id, None)])
        ]


def load_baseline(argument: str, shared_logs: SharedLogs) -> Baseline:
    """Read a tree of jobs, or its saved JSON. Raises `LogtuiError` if it is neither, or if no job can be read."""
    finder = JobFinder([argument])
    if finder.problems:
        raise LogtuiError(f"--baseline {finder.problems[0]}")
    finder.wait_for_streams()
    try:
        if file := finder.only_file:
            return Baseline(Path(argument), _saved_causes(_read_json(file)))
        locations = list(finder.locations())
        with closing(shared_logs.for_other_jobs()) as own_shared_logs:
            return Baseline(Path(argument), _causes_of_jobs(locations, own_shared_logs), locations)
    except (OSError, LogtuiError) as error:
        raise LogtuiError(f"--baseline {argument}: {reason(error)}") from None


def _causes_of_jobs(locations: list[JobLocation], shared_logs: SharedLogs) -> Iterator[tuple[str, str]]:
    def read(location: JobLocation) -> list[tuple[str, str]] | None:
        with JobReader(location, shared_logs) as reader:
            job = reader.read()
            return None if job.unreadable else [(cause.id, cause.group_title) for cause in job.grouped_causes]

    readable = [causes for causes in parallel_map(read, locations) if causes is not None]
    if not readable:
        raise LogtuiError(f"it holds no job that can be read; {_WHAT_IT_TAKES}")
    return (cause for causes in readable for cause in causes)


def _read_json(path: Path) -> Any:
    reader = FileReader(path)
    try:
        if not reader.read(0, 1024).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            raise LogtuiError(f"it is not JSON; {_WHAT_IT_TAKES}")
        if reader.size > limits.BASELINE_BYTES:
            raise LogtuiError(f"it is over {limits.BASELINE_BYTES >> 20:,} MiB; give the folder of jobs instead")
        return json.loads(reader.read(0, reader.size))
    except (ValueError, RecursionError) as error:
        raise LogtuiError(f"it is cut short, or is not JSON ({error}); {_WHAT_IT_TAKES}") from None
    finally:
        reader.close()


def _saved_causes(saved: Any) -> list[tuple[str, str]]:
    """The id and the group's title of each job's causes, in what `--json` printed."""
    try:
        if saved["schema"] != JSON_SCHEMA:
            raise LogtuiError(f"its schema, {saved['schema']!r}, is not one that this logtui reads; upgrade logtui")
        causes = [cause for job in saved["jobs"] for cause in (job["cause"], *job.get("counted", ())) if cause]
        # The titles of the saved groups are not used, because earlier releases masked error codes in them.
        return [
            (
                cause["id"],
                masked_except_codes(cause["title"]) if cause["id"].endswith(UNKNOWN_ERROR) else str(cause["title"]),
            )
            for cause in causes
        ]
    except (KeyError, TypeError, AttributeError):
        raise LogtuiError(f"it lacks the jobs and causes that --json prints; {_WHAT_IT_TAKES}") from None
