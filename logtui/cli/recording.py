"""Keeping the incident file up to date in a run without the screen."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from logtui.jobs.selection import Selection
from logtui.model import Job
from logtui.reports.history import History
from logtui.support.errors import LogtuiError
from logtui.view.request import RunResult, UserRequest

if TYPE_CHECKING:
    from logtui.incidents.incident import Edit


class Recorder:
    """The recorder of a run's jobs and the user's edits. If that fails, the run's output is still written."""

    def __init__(self, request: UserRequest, edits: "Sequence[Edit]") -> None:
        self.result = RunResult()
        """The run's jobs, once they have been read."""
        self._request = request
        self._edits = edits
        self._problem: LogtuiError | None = None

    def record(self, jobs: Sequence[Job], all_jobs: Sequence[Job]) -> History:
        """Record the selected jobs if there is an incident file, and return all that is known from before."""
        self.result = RunResult(jobs, all_jobs)
        request, incidents = self._request, {}
        if file := request.incidents:
            try:
                try:
                    file.record(jobs)
                    if self._edits:
                        file.edit(self._edits)
                finally:  # someone who may not write to the file can still learn from it
                    keys = tuple({cause.key for job in jobs for cause in job.grouped_causes})
                    incidents = {each.key: each for each in file.read(Selection(causes=keys))} if keys else {}
            except LogtuiError as error:
                self._problem = error
        return History(request.baseline, incidents, request.selection.causes)

    def raise_any_problem(self) -> None:
        if self._problem:
            raise self._problem
