"""Choosing the files of another machine that are logs, before they are fetched."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath

from logtui.discovery.hidden import job_folder_of, system_that_hides
from logtui.discovery.names import SCHEDULER_PROGRAMS, SYSTEM_EXTENSIONS, is_log_like, is_marker_file, is_named_as_text
from logtui.sources import compression
from logtui.sources.archive import is_wanted
from logtui.sources.compression import is_archive
from logtui.sources.file_reader import whole_lines
from logtui.sources.listing import FileVersion, file_version, is_hidden
from logtui.sources.remote_files import Picked, RemoteFile
from logtui.support import formatting, limits
from logtui.systems.registry import FILES_TO_FETCH, HIDDEN_LOGS
from logtui.text.control_characters import is_binary

_IMAGE_SUFFIXES = {".img", ".tar", ".tgz", ".zip", ".ckpt"}


class RemoteLogs:
    """The `LogFilter` for all known systems. A local file's format shows in its text, but here names must do."""

    hidden_logs: Sequence[str] = HIDDEN_LOGS
    name_patterns: Sequence[str] = (
        *("*log*", "*out*", "*err*", "*.jsonl*", "*.ndjson*", "*.[oe][0-9]*", "*.txt*"),
        *(f"{program}*" for program in SCHEDULER_PROGRAMS),
        *(f"*{extension}*" for extension in SYSTEM_EXTENSIONS),
        *FILES_TO_FETCH,
    )

    def __init__(self) -> None:
        self._named: dict[Path, tuple[FileVersion, list[str]]] = {}

    def pick(self, files: Sequence[RemoteFile]) -> Picked:
        """Pick the logs, and a few small text files of each folder. Below one job's folder, only other jobs count."""
        paths = {file: PurePosixPath(file.name) for file in files if is_wanted(file.name, HIDDEN_LOGS)}
        marker_counts = Counter(path.parent for path in paths.values() if is_marker_file(path.name))
        other_counts: Counter[PurePosixPath] = Counter()
        picked, left, unsearched = list[RemoteFile](), list[RemoteFile](), set()
        for file, path in paths.items():
            folders = pairwise(reversed(path.parents))
            in_job = (below for above, below in folders if marker_counts[above] == 1 and marker_counts[below] != 1)
            if subfolder := next((folder for folder in in_job if not is_hidden(folder.name)), None):
                unsearched.add(str(subfolder))
            elif _IMAGE_SUFFIXES.intersection(path.suffixes):
                continue
            elif is_log_like(path.name) or any(map(is_hidden, path.parts)):
                picked.append(file)
            elif is_named_as_text(path.name) or any(map(path.match, FILES_TO_FETCH)):
                is_small = file.size <= limits.OTHER_TEXT_BYTES
                other_counts[path.parent] += is_small
                (picked if is_small and other_counts[path.parent] <= limits.OTHER_FILES else left).append(file)
        old_tasks = _older_task_folders({file: paths[file] for file in picked})
        notes = [f"the files of its {len(old_tasks):,} oldest tasks were left there"] if old_tasks else []
        if left:
            texts = formatting.count(len(left), "text file")
            notes.append(f"it has {texts} too large or too many to fetch, such as {left[0].name}; give any by itself")
        return Picked([file for file in picked if paths[file].parent not in old_tasks], unsearched, "; ".join(notes))

    def named_by(self, copy: Path, top: Path) -> Collection[str]:
        """The logs of a workflow's tasks that are not named like logs, if the copy is one of its hidden logs."""
        system = system_that_hides(copy) if "/." in str(copy) else None
        if system is None or system.layout.task_folders:
            return ()
        version = file_version(copy)
        if self._named.get(copy, (None,))[0] != version:
            paths = system.layout.task_logs(whole_lines(copy), job_folder_of(copy))
            odd = (path for path in paths if path.is_relative_to(top) and not is_log_like(path.name))
            self._named[copy] = version, [str(path.relative_to(top)) for path in odd]
        return self._named[copy][1]

    def is_log(self, head: bytes) -> bool:
        return not is_archive(head) and (
            compression.needs_conversion(head[: compression.MAGIC_BYTES]) or not is_binary(head)
        )


def _older_task_folders(paths: Mapping[RemoteFile, PurePosixPath]) -> set[PurePosixPath]:
    """All but the latest of a workflow's task folders, which have hidden logs and lie below another that has."""
    modified: dict[PurePosixPath, float] = {}
    for file, path in paths.items():
        if is_hidden(path.name):
            modified[path.parent] = max(file.modified, modified.get(path.parent, 0))
    tasks = [folder for folder in modified if any(parent in modified for parent in folder.parents)]
    return set(sorted(tasks, key=modified.__getitem__)[: -limits.FETCHED_TASKS])
