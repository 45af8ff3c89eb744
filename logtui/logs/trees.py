"""Jobs whose logs lie in a tree of folders, where a file's path says which job, task and attempt it is of."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from logtui.rules.rule import Match, named_groups
from logtui.sources.listing import list_folder
from logtui.support import limits
from logtui.support.user_patterns import TIME_LIMIT, compile_pattern

if TYPE_CHECKING:
    import regex

_GROUPS_WITHIN_JOB = frozenset({"within", "task", "index", "try", "status", "part"})
"""The groups of a path's pattern that tell a job's files apart. Any other says which job it is."""
_FOLDERS_ABOVE_JOB = 3
"""How far above a job's folder a path's pattern may start."""


@dataclass(frozen=True)
class JobTree:
    """The files of one job, wherever they are below a folder."""

    system: str
    folder: Path
    values: tuple[tuple[str, str], ...] = ()
    """The groups that tell it from other jobs in that folder."""
    patterns: tuple[str, ...] = field(default=(), compare=False)
    owns_folder: bool = field(default=False, compare=False)
    """Whether the folder is named after the job, and holds nothing of any other."""
    fixed_names: Mapping[int, str] = field(default_factory=dict, compare=False)
    """The name that its folders have at some depths, which spares listing those of thousands of other jobs."""

    def paths(self, problems: list[tuple[Path, OSError]] | None = None) -> Iterator[Path]:
        """Its files in natural order. Each folder that cannot be listed is added to `problems`."""
        return self._paths_in(self.folder, 0, [] if problems is None else problems)

    def place_of(self, path: Path) -> "TreePlace | None":
        """What a file is to this job. None if it is not one of its own."""
        with suppress(TimeoutError):
            matches = (each.search(str(path), timeout=TIME_LIMIT) for each in map(_compiled, self.patterns))
            places = (TreePlace.of(self.system, self.patterns, found) for found in matches if found)
            return next((place for place in places if place.tree == self), None)
        return None

    def _paths_in(self, folder: Path, depth: int, problems: list[tuple[Path, OSError]]) -> Iterator[Path]:
        if depth and depth in self.fixed_names:
            files, folders = list[Path](), list(filter(os.path.isdir, [folder / self.fixed_names[depth]]))
        else:
            try:
                files, folders, _, _ = list_folder(folder)
            except OSError as error:
                problems.append((folder, error))
                return
        yield from filter(self.place_of, files)
        for subfolder in filter(self._may_hold_files, folders if depth < limits.TREE_DEPTH else ()):
            yield from self._paths_in(subfolder, depth + 1, problems)

    def _may_hold_files(self, folder: Path) -> bool:
        """Whether a folder's path is the start of one that a pattern matches. A task's own data may be vast."""
        tops = (self.folder, *self.folder.parents[:_FOLDERS_ABOVE_JOB])
        starts = [f"{folder.relative_to(top)}/" for top in tops]
        with suppress(TimeoutError):
            patterns = map(_compiled, self.patterns)
            return any(each.match(start, partial=True, timeout=TIME_LIMIT) for each in patterns for start in starts)
        return False


class TreePlace(NamedTuple):
    """What its path says of one file."""

    tree: JobTree
    top: Path
    """The folder in which the system keeps this job and others."""
    values: Mapping[str, str]

    @classmethod
    def of(cls, system: str, patterns: tuple[str, ...], found: "Match") -> "TreePlace":
        """The place of the file whose whole path one of a system's patterns has matched."""
        path, values = found.string, named_groups(found)
        inner_starts = (found.start(name) for name in _GROUPS_WITHIN_JOB.intersection(found.groupdict()))
        inner_start = min((start for start in inner_starts if start >= 0), default=len(path))
        folder_end = path.rfind("/", 0, inner_start) + 1
        of_job = [name for name in values if name not in _GROUPS_WITHIN_JOB]
        below = {name: values[name] for name in sorted(of_job) if found.start(name) >= folder_end}
        fixed = {depth: name for depth, name in enumerate(path[folder_end:].split("/")[:-1]) if name in below.values()}
        tree = JobTree(
            system, Path(path[:folder_end]), tuple(below.items()), patterns, bool(of_job) and not below, fixed
        )
        return cls(tree, Path(path[: found.start()]), values)

    @property
    def is_of_task(self) -> bool:
        """Whether the file is of one attempt at a task, and not of the job as a whole."""
        return "task" in self.values or "try" in self.values

    @property
    def job_values(self) -> dict[str, str]:
        return {name: value for name, value in self.values.items() if name not in _GROUPS_WITHIN_JOB}


@cache
def _compiled(source: str) -> "regex.Pattern[str]":
    return compile_pattern(source)
