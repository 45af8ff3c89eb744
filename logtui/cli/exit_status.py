"""The exit statuses by which `--exit-status` tells what became of the jobs."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logtui.model import Job

EXIT_JOB_FAILED = 3
EXIT_JOB_UNDECIDED = 4


def status_for(jobs: "Iterable[Job]") -> int:
    """The status for one job or many. It is 0 only if there are some, and all succeeded."""
    from logtui.model import Outcome

    outcomes = {job.outcome for job in jobs}
    if Outcome.FAILED in outcomes:
        return EXIT_JOB_FAILED
    return 0 if outcomes == {Outcome.SUCCEEDED} else EXIT_JOB_UNDECIDED
