"""Which of some files make up which job. Each system is asked in turn."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from logtui.diagnosis.log_format import FileSample
from logtui.discovery.location import JobLocation, Origin
from logtui.discovery.recognition import LogFile, recognise_file, whole_jobs
from logtui.sources.folder import file_version
from logtui.systems.base import System
from logtui.systems.registry import FALLBACK, FORMATS, KNOWN_SYSTEMS


class Claim(NamedTuple):
    system: System
    files: list[LogFile]

    def location(self, shared: Sequence[Path], origin: Origin | None) -> JobLocation:
        paths = tuple(dict.fromkeys(file.path for file in self.files))
        folder = Path(os.path.commonpath([path.parent for path in paths]))
        return JobLocation(folder, paths, tuple(path for path in shared if path not in paths), origin)


class RecognitionCache:
    """Tells what files are, and remembers it until they change."""

    def __init__(self) -> None:
        self._known: dict[Path, tuple[tuple[int, int], list[LogFile]]] = {}

    def __call__(self, paths: Iterable[Path]) -> list[LogFile]:
        files = []
        for path in paths:
            version = file_version(path)
            if path not in self._known or self._known[path][0] != version:
                # Without their samples, which would add up over ten thousand files.
                found = [
                    replace(f, sample=FileSample(f.usual_name, b"", ""))
                    for f in recognise_file(path, path.name, FORMATS)
                ]
                self._known[path] = version, found
            files += self._known[path][1]
        return files


def claims(files: list[LogFile]) -> tuple[list[Claim], list[Claim]]:
    """The jobs of known systems among the files, and the plain logs that are left."""
    known: list[Claim] = []
    pastes, alone = defaultdict(list), whole_jobs(files)
    for file in files:
        if file.path in alone:
            pastes[file.path].append(file)
    # A paste is a whole job, so it is one of its own if there is anything else.
    if len({file.path for file in files if file.is_pasted or file.format not in FALLBACK.formats}) > 1:
        known += [Claim(FALLBACK, paste) for paste in pastes.values()]
        files = [file for file in files if file.path not in alone]
    for system in KNOWN_SYSTEMS:
        if any(map(system.owns, files)):
            rivals = [other for other in KNOWN_SYSTEMS if other is not system and not system.owns_folder]
            jobs = system.split([file for file in files if not any(rival.owns(file) for rival in rivals)])
            known += [Claim(system, job) for job in jobs]
            taken = {file.path for job in jobs for file in job}
            files = [file for file in files if file.path not in taken]
    return known, [Claim(FALLBACK, job) for job in FALLBACK.split(files)]
