"""Saving a report from the export screen. All of it touches the disk, so it runs on the reading thread."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from logtui.errors import LogtuiError, reason
from logtui.reports.destination import check_destination
from logtui.reports.report import Report
from logtui.saving import replacing
from logtui.sources.file_reader import Identity
from logtui.view.request import UserRequest


class ReportSaver:
    """The writer of one report's file, which suggests a name for it and never overwrites a log."""

    def __init__(
        self, request: UserRequest, name: str, job_folders: Sequence[Path], open_logs: Collection[Identity]
    ) -> None:
        self._request = request
        self._job_folders = job_folders
        self._open_logs = open_logs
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
            path = Path(os.path.abspath(os.path.expanduser(name.strip())))
            check_destination(path, self._request, open_logs=self._open_logs)
            if path.is_file() and not overwrite:
                return None
            if path.is_fifo():  # opening it would stop all reading until it has a reader
                raise OSError(0, "Not a regular file")
            with replacing(path) as file:
                file.write(report.body.encode())
        except (OSError, ValueError) as error:
            raise LogtuiError(f"cannot write to {name}: {reason(error)}") from None
        return path
