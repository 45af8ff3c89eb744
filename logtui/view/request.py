"""What the user asked to see, whether on the screen or in a report."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from logtui.config import Settings
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.discovery.finder import JobFinder
from logtui.errors import LogtuiError
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import Attempt, Job
from logtui.view.attempts import find_attempt
from logtui.view.log_view import ViewOptions


@dataclass(frozen=True)
class UserRequest:
    finder: JobFinder
    shared_logs: SharedLogs
    settings: Settings
    view_options: ViewOptions
    attempt: str | None = None
    against: ScannedLog | None = None
    follow: bool = False
    redact: bool = True
    has_ended: Callable[[], bool] = lambda: False
    """Whether it is certain that nothing more will be written."""

    def nothing_found(self) -> LogtuiError:
        is_empty = not any(map(os.listdir, self.finder.folders))
        what = "the folder is empty" if is_empty else "there are no logs in it"
        return LogtuiError(f"{', '.join(self.finder.arguments)}: {what}; give a job's folder, or -f to wait for logs")

    def check(self, job: Job) -> Attempt | None:
        """Refuse a job that cannot be shown as asked, and give the attempt that was asked for."""
        self.check_readable(job)
        return find_attempt(job, self.attempt) if self.attempt else None

    def check_readable(self, job: Job) -> None:
        if job.unreadable:
            raise LogtuiError(f"{job.path}: {job.notes[0] if job.notes else 'there are no logs in it'}")
        if all(file.lines == 0 for file in job.files) and not self.finder.folders:
            about_files = (note for note in job.notes if note.startswith(tuple(file.log for file in job.files)))
            what = next(about_files, "it is empty; give -f to wait for lines")
            raise LogtuiError(f"{', '.join(self.finder.arguments)}: {what}")
