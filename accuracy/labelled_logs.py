"""A folder of failed jobs' logs, in which the lines that say why are marked."""

import json
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.recognition import recognise_file
from logtui.logs.scanned_log import ScannedLog
from logtui.systems.registry import load_rules
from logtui.verdict.assessment import Assessment
from logtui.verdict.segments import Segment

_RULEBOOK = load_rules()


class LabelledLog(NamedTuple):
    """One log, with the ranges of its lines that explain the failure."""

    path: Path
    project: str
    """The first part of its path. Logs of one project resemble each other, so they are held out together."""
    marked: list[range]

    def is_marked(self, line: int) -> bool:
        return any(line in lines for lines in self.marked)

    def assess(self) -> Assessment:
        """What logtui makes of the log. It is not told that the job failed."""
        (file, *_) = recognise_file(self.path, self.path.name, _RULEBOOK.formats)
        log = ScannedLog(file, _RULEBOOK.rules_for(file.format))
        while log.advance():
            pass
        return Assessment([Segment.of(log)])


def read_labels(folder: Path, labels: Path) -> list[LabelledLog]:
    """The logs that a labels file names, each by its path or by that of a folder that holds only it."""
    logs = []
    for key, label in json.loads(labels.read_bytes()).items():
        path = folder / key
        (path,) = path.iterdir() if path.is_dir() else [path]
        logs.append(LabelledLog(path, Path(key).parts[0], [range(first, last + 1) for first, last in label["lines"]]))
    return logs


def split_projects(logs: list[LabelledLog], parts: int) -> list[list[LabelledLog]]:
    """The logs in several parts, to which the projects are dealt in alphabetical order."""
    projects = sorted({log.project for log in logs}, key=str.lower)
    return [[log for log in logs if log.project in projects[part::parts]] for part in range(parts)]
