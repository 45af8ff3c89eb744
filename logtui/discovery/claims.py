"""Which files and folders belong to the jobs that a search has found, so that none is given to a second job."""

from collections.abc import Sequence
from pathlib import Path

from logtui.logs.found_log import FoundLog
from logtui.logs.trees import JobTree


class Claims:
    """The files and the trees of logs that are taken."""

    def __init__(self) -> None:
        self.files: set[Path] = set()
        self.run_logs: dict[JobTree, Path | None] = {}
        """Each tree that has been found, with the log of its run if that has been found too."""
        self._folders: set[Path] = set()
        """The folders that those trees have to themselves."""

    def covers(self, folder: Path) -> bool:
        """Whether a folder is, or lies in, one that a tree has to itself."""
        return bool(self._folders) and not self._folders.isdisjoint([folder, *folder.parents])

    def add_tree(self, tree: JobTree, run_log: Path | None) -> None:
        self.run_logs[tree] = run_log
        if tree.owns_folder:
            self._folders.add(tree.folder)
        else:
            self.files.update(tree.paths())

    def take_trees_beside(self, job: Sequence[FoundLog]) -> bool:
        """Claim the trees that a job's logs lead to. False if a log above them has one, and so they are its copy."""
        for file in job:
            for tree in file.trees_beside:
                if (known := self.run_logs.get(tree)) and known.parent in file.path.parents[1:]:
                    return False
                self.add_tree(tree, file.path)
        return True
