"""What a folder inherits from those above it while a tree is searched for jobs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.location import JobLocation
from logtui.discovery.omissions import Omission
from logtui.discovery.strays import Workflow
from logtui.logs.found_log import FoundLog
from logtui.sources.source import Source


class Scope(NamedTuple):
    """The surroundings of one folder in a search."""

    omissions: dict[Path, Omission]
    """What the whole search has left out so far."""
    shared: tuple[Path, ...]
    """The shared logs that serve its jobs."""
    sources: tuple[Source, ...]
    """The sources that it is a temporary copy from."""
    depth: int = 0
    workflows: tuple[Workflow, ...] = ()
    """The workflows in whose folders it lies."""

    def entering(self, files: Sequence[FoundLog], workflows: Iterable[Workflow] = ()) -> "Scope":
        """The scope inside a folder that holds these files and workflows."""
        shared = (*self.shared, *(file.path for file in files if file.format.is_shared and not file.is_pasted))
        return Scope(self.omissions, shared, self.sources, self.depth + 1, (*self.workflows, *workflows))

    def omit(self, path: Path, why: str) -> None:
        """Record that a file is in no job, or that a folder was not searched."""
        self.omissions[path] = Omission(JobLocation(path, sources=self.sources).address, path, why)
