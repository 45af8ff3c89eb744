"""What all the jobs of one invocation share: the rules, and logs such as opcenter.log, which are read once."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from logtui.errors import LogtuiError, reason
from logtui.systems.document import Document
from logtui.systems.files import examine
from logtui.systems.registry import FORMATS
from logtui.systems.rulebook import Rulebook

_SHARED_FORMAT = next(format for format in FORMATS if format.is_shared)


class Library:
    def __init__(self, rule_files: Iterable[Path] = (), shared: Sequence[Path] = ()) -> None:
        self.rule_files = tuple(rule_files)
        self.rulebook = Rulebook(self.rule_files, FORMATS)
        self.shared = tuple(shared)
        """Logs that the user gave for all jobs."""
        self._documents: dict[Path, Document] = {}
        for path in shared:
            self.shared_document(path)

    def open(self, path: Path, *, is_shared: bool = False) -> Document:
        """A single log that is of no one job."""
        files = examine(path, path.name, FORMATS)
        if not files or files[0].problem:
            raise LogtuiError(f"{path}: {files[0].problem if files else 'a binary file, not a log'}")
        file = replace(files[0], format=_SHARED_FORMAT) if is_shared else files[0]
        try:
            return Document(file, self.rulebook.rules_for(file.format))
        except OSError as error:
            raise LogtuiError(f"{path}: {reason(error)}") from None

    def shared_document(self, path: Path) -> Document:
        real = Path(os.path.realpath(path))
        if real not in self._documents:
            document = self.open(path, is_shared=True)
            if any(other.name == document.name for other in self._documents.values()):
                document.name = f"{path.parent.name}/{path.name}"
            self._documents[real] = document
        return self._documents[real]

    def poll(self) -> tuple[int, ...]:
        """Look at the shared logs again, and give their sizes."""
        for path, document in list(self._documents.items()):
            with suppress(OSError, LogtuiError):  # it may be back by the next poll
                if document.log.recheck():
                    self._documents[path] = self.open(document.file.path, is_shared=True)
                    document.is_dropped = True
        return tuple(document.log.size for document in self._documents.values())

    def close(self) -> None:
        for document in self._documents.values():
            document.log.source.close()
