"""What all the jobs of one invocation share: the rules, and the logs that tell of many jobs, which are read once."""

import copy
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from logtui.discovery.recognition import recognise_file
from logtui.logs.scanned_log import ScannedLog
from logtui.support.errors import LogtuiError, reason
from logtui.systems.registry import FORMATS, load_rules

_SHARED_FORMAT = next(format for format in FORMATS if format.is_shared)


class SharedLogs:
    """The rules and the open shared logs of one invocation. A shared log is one that serves many jobs.

    Once there is a reading thread, only it may call the methods. Any thread may read the public attributes.
    """

    def __init__(self, rule_files: Iterable[Path] = (), shared: Sequence[Path] = ()) -> None:
        self.rulebook = load_rules(rule_files)
        self.shared = tuple(shared)
        """The logs that the user gave for all jobs."""
        self.opened_at = time.time()
        """When this invocation began. A log that was modified later has been written while it was watched."""
        self.usual_waits: Mapping[str, float] = {}
        """How long each kind of wait has taken the jobs of a tree, by the name of its phase."""
        self._logs: dict[Path, ScannedLog] = {}
        """The open shared logs, by real path."""
        for path in shared:
            self.shared_log(path)

    def for_other_jobs(self) -> Self:
        """A copy with no log open, for other jobs, whose shared logs may have the same names as these."""
        other = copy.copy(self)
        other._logs = {}
        return other

    def add_rules(self, path: Path) -> None:
        """Go on with one more file of the user's rules. Each job's reader notices that when it next polls."""
        self.rulebook = rulebook = self.rulebook.with_file(path)
        self._logs = {path: log.with_rules(rulebook.rules_for(log.format)) for path, log in self._logs.items()}

    def _open(self, path: Path) -> ScannedLog:
        """Open a file as a shared log, without keeping it. Raises `LogtuiError` if it cannot be read."""
        files = recognise_file(path, path.name, self.rulebook)
        if not files:
            raise LogtuiError(f"{path}: a binary file, not a log")
        if files[0].problem:
            raise LogtuiError(f"{path}: {files[0].problem}")
        try:
            return ScannedLog(replace(files[0], format=_SHARED_FORMAT), self.rulebook.rules_for(_SHARED_FORMAT))
        except OSError as error:
            raise LogtuiError(f"{path}: {reason(error)}") from None

    def shared_log(self, path: Path) -> ScannedLog:
        """The shared log at a path, which is opened on first use. If its name is taken, its folder's is put first."""
        real_path = Path(os.path.realpath(path))
        if real_path not in self._logs:
            log = self._open(path)
            if any(other.name == log.name for other in self._logs.values()):
                log = log.renamed(f"{path.parent.name}/{path.name}")
            self._logs[real_path] = log
        return self._logs[real_path]

    def poll(self) -> tuple[int, ...]:
        """Check the shared logs on disk, reopen any that was overwritten or replaced, and return their sizes."""
        for path, log in list(self._logs.items()):
            with suppress(OSError, LogtuiError):  # it may be back by the next poll
                if log.index.recheck():
                    self._logs[path] = self._open(log.file.path).renamed(log.name)
        return tuple(log.index.size for log in self._logs.values())

    def close(self) -> None:
        for log in self._logs.values():
            log.index.reader.close()
