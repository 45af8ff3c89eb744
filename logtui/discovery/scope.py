"""The shared logs, sources and workflows that a folder inherits from its parents in a search for jobs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.location import JobLocation
from logtui.discovery.omissions import Omission
from logtui.discovery.strays import Workflow
from logtui.logs.found_log import FoundLog
from logtui.sources.source import Source


class FolderScope(NamedTuple):
    """The surroundings of one folder in a search."""

    omissions: dict[Path, Omission]
    """The files and folders that the whole search has left out so far."""
    shared: tuple[Path, ...]
    """The shared logs that serve the folder's jobs."""
    sources: tuple[Source, ...]
    """The sources that the folder is a temporary copy from."""
    depth: int = 0
    workflows: tuple[Workflow, ...] = ()
    """The workflows in whose folders this folder lies."""

    def entering(self, files: Sequence[FoundLog], workflows: Iterable[Workflow] = ()) -> "FolderScope":
        """The scope inside a folder that holds these files and workflows."""
        shared = (*self.shared, *(file.path for file in files if file.format.is_shared and not file.is_pasted))
        return FolderScope(self.omissions, shared, self.sources, self.depth + 1, (*self.workflows, *workflows))

    def location_of(self, folder: Path) -> JobLocation:
        """The location of a job that has a folder in this scope to itself."""
        return JobLocation(folder, None, self.shared, self.sources)

    def omit(self, path: Path, why: str) -> None:
        """Record that a file is in no job, or that a folder was not searched."""
        self.omissions[path] = Omission(self.location_of(path).address, path, why)
