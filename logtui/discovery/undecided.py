"""Deciding, once a whole tree has been seen, which of the logs that no system claims are jobs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from logtui.discovery import membership
from logtui.discovery.location import JobLocation
from logtui.discovery.names import may_be_log
from logtui.discovery.omissions import Reason
from logtui.discovery.scope import FolderScope
from logtui.discovery.strays import FailureCheck
from logtui.logs.found_log import FoundLog
from logtui.sources.file_reader import sample

_MAX_ANY_TEXT_DEPTH = 2
"""How deep a text file of any name may lie and still be taken for a log. One in the top folder has depth 1."""


class Undecided(NamedTuple):
    """Files that show no job by themselves. Whether they are one depends on what else their tree holds."""

    files: Sequence[FoundLog]
    scope: FolderScope

    @property
    def path(self) -> Path:
        return self.files[0].path


def decide(
    undecided: Sequence[Undecided],
    top: Path,
    jobs: Sequence[JobLocation],
    job_folders: set[Path],
    failures: FailureCheck,
    *,
    has_old_jobs: bool,
) -> Iterator[JobLocation | None]:
    """Yield a job for logs that have no job near them or end in a failure, and None for logs that are omitted.

    `jobs` are the jobs that have been found under `top`. `job_folders` has the folders of the jobs of every tree.
    """
    if not undecided:
        return
    chosen = _jobs_by_name(_apart_from(job_folders, undecided), top, has_jobs=bool(jobs) or has_old_jobs)
    only_jobs_logs = (jobs[0].files or ()) if len(jobs) == 1 else ()
    for each in undecided:
        files, scope = each
        is_result = any(workflow.has_among_results(each.path) for workflow in scope.workflows)
        failure = None if is_result or each.path in chosen else failures.failure_of(files)
        if each.path in chosen or (failure is not None and not _is_echoed_in(failure, only_jobs_logs)):
            yield membership.locate(files, scope.shared, scope.sources)
        else:
            for file in files:
                scope.omit(file.path, Reason.SAME_FAILURE if failure else _why_no_job(file, is_result=is_result))
            yield None


def _apart_from(job_folders: set[Path], undecided: Sequence[Undecided]) -> list[Undecided]:
    """The undecided files that lie neither in, above nor below a job's folder."""
    above = {parent for folder in job_folders for parent in folder.parents}
    return [each for each in undecided if each.path.parent not in above and job_folders.isdisjoint(each.path.parents)]


def _jobs_by_name(apart: Sequence[Undecided], top: Path, *, has_jobs: bool) -> set[Path]:
    """The files that are jobs even without a failure: those named like logs or, failing those, any text."""
    logs = {each.path for each in apart if each.files[0].is_log_like and not each.files[0].is_own_output}
    if logs or has_jobs:
        return logs
    near_top = [each for each in apart if len(each.path.relative_to(top).parts) <= _MAX_ANY_TEXT_DEPTH]
    reports = {each.path for each in apart if each.files[0].is_report}
    return reports | {each.path for each in near_top if not each.files[0].is_own_output}


def _is_echoed_in(line: str, paths: Iterable[Path]) -> bool:
    """Whether a line is near the end of any of these logs, as when a program writes to a file and to its output."""
    with suppress(OSError):
        return bool(line) and any(line.encode(errors="replace") in b"".join(sample(path)) for path in paths)
    return False


def _why_no_job(file: FoundLog, *, is_result: bool) -> str:
    if file.is_own_output:
        return Reason.SAVED_REPORT if file.is_report else Reason.OWN_OUTPUT
    if file.format.is_shared:
        return Reason.SHARED_LOG
    if file.problem and may_be_log(file.path.name):
        return file.problem
    if not file.is_log_like:
        return Reason.NOT_A_LOG
    return Reason.AMONG_RESULTS if is_result else Reason.NO_FAILURE
