"""The exit statuses by which `--exit-status` tells what became of the jobs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logtui.view.request import RunResult

EXIT_JOB_FAILED = 3
EXIT_JOB_UNDECIDED = 4


def status_for(result: "RunResult") -> int:
    """The status for one job or many. It is 0 only if there are some, all succeeded, and nothing was left unread."""
    from logtui.model import Outcome

    outcomes = {job.outcome for job in result.jobs}
    if Outcome.FAILED in outcomes:
        return EXIT_JOB_FAILED
    is_all_read = result.is_search_complete and not any(job.unread for job in result.all_jobs)
    return 0 if is_all_read and outcomes == {Outcome.SUCCEEDED} else EXIT_JOB_UNDECIDED
