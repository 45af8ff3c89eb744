"""Saving a report from the export screen. All of it touches the disk, so it runs on the reading thread."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from logtui.model import Job
from logtui.reports.destination import is_replaceable, refuse_input
from logtui.reports.report import Report
from logtui.support.errors import LogtuiError, reason
from logtui.support.saving import replacing
from logtui.view.request import UserRequest


class ReportSaver:
    """The writer of one report's file, which suggests a name for it and never overwrites a log."""

    def __init__(self, request: UserRequest, name: str, job_folders: Sequence[Path], jobs: Sequence[Job]) -> None:
        self._request = request
        self._job_folders = job_folders
        self._jobs = jobs
        self._file_name = f"logtui-{re.sub(r'[^A-Za-z0-9_.-]+', '-', name)[:80]}.md"
        self.suggestion = f"~/{self._file_name}"

    def choose_suggestion(self) -> None:
        """Suggest the working folder, unless that is a job's: nothing goes there unless the user types the path."""
        with suppress(OSError):
            here = Path.cwd()
            if not any(here.is_relative_to(os.path.realpath(folder)) for folder in self._job_folders):
                self.suggestion = self._file_name

    def save(self, report: Report, name: str, *, overwrite: bool) -> Path | None:
        """Write the report and return its path, or None if there is a file already and `overwrite` is not set."""
        try:
            if name.rstrip().endswith("/"):
                raise OSError(0, "That names a folder, and no file")
            path = Path(os.path.abspath(os.path.expanduser(name.strip())))
            locations = list(self._request.finder.locations()) if os.path.exists(path) else []
            refuse_input(path, self._request, locations, self._jobs, is_spare=is_replaceable(path))
            if path.is_file() and not overwrite:
                return None
            if path.is_fifo():  # opening it would stop all reading until it has a reader
                raise OSError(0, "Not a regular file")
            with replacing(path) as file:
                file.write(report.body.encode())
        except (OSError, ValueError) as error:
            raise LogtuiError(f"cannot write to {name}: {reason(error)}") from None
        return path
