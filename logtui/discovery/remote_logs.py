"""Choosing the files of another machine that are logs, before they are fetched."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from logtui import limits
from logtui.discovery.names import SCHEDULER_PROGRAMS, SYSTEM_EXTENSIONS, is_log_like, is_marker_file
from logtui.sources import compression
from logtui.sources.archive import is_wanted
from logtui.sources.archive_signatures import is_archive
from logtui.sources.listing import is_hidden
from logtui.sources.remote_files import RemoteFile
from logtui.systems.registry import HIDDEN_LOGS
from logtui.text.control_characters import is_binary

_IMAGE_SUFFIXES = {".img", ".tar", ".tgz", ".zip", ".ckpt"}


class RemoteLogs:
    """The `LogFilter` for all known systems. A local file's format shows in its text, but here names must do."""

    hidden_logs: Sequence[str] = HIDDEN_LOGS
    name_patterns: Sequence[str] = (
        *("*log*", "*out*", "*err*", "*.jsonl*", "*.ndjson*", "*.[oe][0-9]*", "*.txt*"),
        *(f"{program}*" for program in SCHEDULER_PROGRAMS),
        *(f"*{extension}*" for extension in SYSTEM_EXTENSIONS),
    )

    def pick(self, files: Sequence[RemoteFile]) -> tuple[list[RemoteFile], str]:
        """The logs, a few small text files of each folder, and nothing below a folder that is marked as one job."""
        paths = {file: PurePosixPath(file.name) for file in files if is_wanted(file.name, HIDDEN_LOGS)}
        marker_counts = Counter(path.parent for path in paths.values() if is_marker_file(path.name))
        other_counts: Counter[PurePosixPath] = Counter()
        picked = []
        for file, path in paths.items():
            is_below_job = any(marker_counts[folder] == 1 for folder in path.parent.parents)
            if is_below_job or _IMAGE_SUFFIXES.intersection(path.suffixes):
                continue
            if is_log_like(path.name) or any(map(is_hidden, path.parts)):
                picked.append(file)
            elif _may_be_text(path.name.lower()) and file.size <= limits.OTHER_TEXT_BYTES:
                other_counts[path.parent] += 1
                if other_counts[path.parent] <= limits.OTHER_FILES:
                    picked.append(file)
        old_tasks = _older_task_folders({file: paths[file] for file in picked})
        left_out = f"the files of its {len(old_tasks):,} oldest tasks were left there" if old_tasks else ""
        return [file for file in picked if paths[file].parent not in old_tasks], left_out

    def is_log(self, head: bytes) -> bool:
        return not is_archive(head) and (
            compression.needs_conversion(head[: compression.MAGIC_BYTES]) or not is_binary(head)
        )


def _older_task_folders(paths: Mapping[RemoteFile, PurePosixPath]) -> set[PurePosixPath]:
    """The folders with hidden logs below another such folder, which are a workflow's tasks, but for the latest."""
    modified: dict[PurePosixPath, float] = {}
    for file, path in paths.items():
        if is_hidden(path.name):
            modified[path.parent] = max(file.modified, modified.get(path.parent, 0))
    tasks = [folder for folder in modified if any(parent in modified for parent in folder.parents)]
    return set(sorted(tasks, key=modified.__getitem__)[: -limits.FETCHED_TASKS])


def _may_be_text(name: str) -> bool:
    """Whether a name is that of a text file, or of the saved output of a scheduler's program."""
    return name.endswith(".txt") or name.startswith(SCHEDULER_PROGRAMS)
