"""What all the jobs of one invocation share: the rules, and the logs that tell of many jobs, which are read once."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from logtui.diagnosis.scanned_log import ScannedLog
from logtui.discovery.recognition import recognise_file
from logtui.errors import LogtuiError, reason
from logtui.rules.rulebook import Rulebook
from logtui.systems.registry import FORMATS

_SHARED_FORMAT = next(format for format in FORMATS if format.is_shared)


class SharedLogs:
    def __init__(self, rule_files: Iterable[Path] = (), shared: Sequence[Path] = ()) -> None:
        self.rule_files = tuple(rule_files)
        self.rulebook = Rulebook(self.rule_files, FORMATS)
        self.shared = tuple(shared)
        """Logs that the user gave for all jobs."""
        self._logs: dict[Path, ScannedLog] = {}
        for path in shared:
            self.shared_log(path)

    def open(self, path: Path, *, is_shared: bool = False) -> ScannedLog:
        """A single log that is of no one job."""
        files = recognise_file(path, path.name)
        if not files or files[0].problem:
            raise LogtuiError(f"{path}: {files[0].problem if files else 'a binary file, not a log'}")
        file = replace(files[0], format=_SHARED_FORMAT) if is_shared else files[0]
        try:
            return ScannedLog(file, self.rulebook.rules_for(file.format))
        except OSError as error:
            raise LogtuiError(f"{path}: {reason(error)}") from None

    def shared_log(self, path: Path) -> ScannedLog:
        real = Path(os.path.realpath(path))
        if real not in self._logs:
            log = self.open(path, is_shared=True)
            if any(other.name == log.name for other in self._logs.values()):
                log = log.renamed(f"{path.parent.name}/{path.name}")
            self._logs[real] = log
        return self._logs[real]

    def poll(self) -> tuple[int, ...]:
        """Look at the shared logs again, and give their sizes."""
        for path, log in list(self._logs.items()):
            with suppress(OSError, LogtuiError):  # it may be back by the next poll
                if log.index.recheck():
                    self._logs[path] = self.open(log.file.path, is_shared=True).renamed(log.name)
        return tuple(log.index.size for log in self._logs.values())

    def close(self) -> None:
        for log in self._logs.values():
            log.index.reader.close()
