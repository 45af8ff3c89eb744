"""Telling, from their modification times alone, which files are too old to hold a job of the period that is wanted."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from logtui.discovery.names import is_log_like, is_system_file
from logtui.logs.found_log import FoundLog
from logtui.sources.listing import modified_at
from logtui.systems.registry import KNOWN_SYSTEMS
from logtui.verdict.streams import stream_stem

_MARGIN_SECONDS = 15 * 3600
"""How far a log's times may be ahead of its file's, by a time zone or a wrong clock."""
_EARLIEST_TRUE_TIME = 946_684_800
"""The start of 2000. Images and reproducible archives give all their files a made-up time before it."""
_MOST_ENTRIES = 2000
"""How many files and folders are examined at one go. A larger folder is judged part by part."""


class OldFiles:
    """The test for files and folders that were last written before a period began."""

    def __init__(self, since: float) -> None:
        self._before = since - _MARGIN_SECONDS

    def are_all_old(self, paths: Iterable[Path]) -> bool:
        return all(self._is_old(modified_at(path)) for path in paths)

    def holds_only_old_logs(self, folder: Path) -> bool:
        """Whether a folder has logs in or below it, and no file that is recent or cannot be judged."""
        folders, examined, has_logs = [os.fspath(folder)], 0, False
        with suppress(OSError):
            while folders:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        if (examined := examined + 1) > _MOST_ENTRIES:
                            return False
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        elif not (entry.is_file() and self._is_old(entry.stat().st_mtime)):
                            return False
                        else:
                            has_logs = has_logs or is_log_like(entry.name)
            return has_logs
        return False

    def old_logs_among(self, paths: Sequence[Path]) -> set[Path]:
        """A folder's old logs, but for those with a system's fixed name and the other streams of recent ones."""
        old = {path for path in paths if self._is_old(modified_at(path))}
        recent_stems = {stream_stem(path.name) for path in paths if path not in old}
        logs = (path for path in old if is_log_like(path.name) and not is_system_file(path.name))
        return {path for path in logs if stream_stem(path.name) not in recent_stems}

    def _is_old(self, modified: float) -> bool:
        return _EARLIEST_TRUE_TIME < modified < self._before


def may_need_neighbours(file: FoundLog) -> bool:
    """Whether a log may be one of several that make a job, whatever their names and ages."""
    takes_folder = any(system.layout.owns_folder and system.owns(file) for system in KNOWN_SYSTEMS)
    return takes_folder or file.format.is_record or bool(file.other_stream)
