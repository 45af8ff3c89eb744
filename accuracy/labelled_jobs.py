"""Folders of jobs' logs, in which the lines that say why each job failed are marked."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from logtui.discovery.finder import JobFinder
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import Job, LineRef
from logtui.verdict import ranking
from logtui.verdict.weights import Signs


class Diagnosis(NamedTuple):
    """What logtui makes of a job."""

    job: Job
    candidates: list[tuple[LineRef, Signs]]
    """The lines among which the cause was chosen."""


class LabelledJob(NamedTuple):
    """One job, with the ranges of its lines that explain its failure. A good run has none."""

    path: Path
    sample: str
    """The name of the folder whose labels name it."""
    project: str
    """Jobs of one project resemble each other, so they are held out together."""
    marked: dict[str, list[range]]
    """The ranges by the name of their file. An empty name stands for any."""

    @property
    def has_failed(self) -> bool:
        return any(self.marked.values())

    def is_marked(self, place: LineRef, job: Job) -> bool:
        file = next((each.path for each in job.files if each.log == place.log), place.log)
        # The job's own folder may lie below the one that the labels name.
        from_folder = os.path.relpath(Path(job.path, file), self.path)
        ranges = next((self.marked[name] for name in (file, from_folder, "") if name in self.marked), ())
        return any(place.line in lines for lines in ranges)

    def diagnose(self) -> Diagnosis:
        """What logtui makes of the job. It is not told whether the job failed."""
        location = next(JobFinder([str(self.path)]).locations())
        watched = mock.patch.object(ranking, "distinct_faults", wraps=ranking.distinct_faults)
        with watched as rankings, JobReader(location, SharedLogs(())) as reader:
            reader.read()
        job = reader.job
        lists = (call.args[0] for call in reversed(rankings.call_args_list))
        chosen = next((each for each in lists if each and job.cause and each[0].place == job.cause.place), [])
        return Diagnosis(job, [(candidate.place, candidate.signs) for candidate in chosen])


def read_labels(folder: Path) -> list[LabelledJob]:
    """The jobs that a folder's labels.json names, each by the path of its log or its folder."""
    jobs = []
    for key, label in json.loads((folder / "labels.json").read_bytes()).items():
        by_file = label["lines"] if isinstance(label["lines"], dict) else {"": label["lines"]}
        marked = {name: [range(first, last + 1) for first, last in ranges] for name, ranges in by_file.items()}
        jobs.append(LabelledJob(folder / key, folder.name, label.get("project", Path(key).parts[0]), marked))
    return jobs


def split_projects(jobs: Sequence[LabelledJob], parts: int) -> list[list[LabelledJob]]:
    """The jobs in several parts, to which the projects are dealt in alphabetical order."""
    projects = sorted({job.project for job in jobs}, key=str.lower)
    return [[job for job in jobs if job.project in projects[part::parts]] for part in range(parts)]
