"""Finding an attempt's work folder, and weighing what the task left in it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, Outcome
from logtui.systems.nextflow.task_scripts import open_in_folder, requests_in, task_script
from logtui.verdict.evidence import with_last_words
from logtui.verdict.facts import AttemptFacts, Authority, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput, Links
from logtui.verdict.ranking import Candidate, rank
from logtui.verdict.segments import Segment
from logtui.verdict.task_evidence import in_output, in_own_log, places_in, without_repeats

STDERR, STDOUT, BOTH_STREAMS, EXIT_STATUS = ".command.err", ".command.out", ".command.log", ".exitcode"
WORK_FOLDERS = "[0-9a-f][0-9a-f]/" + "[0-9a-f]" * 30
"""The shell pattern for the work folders, from the folder that holds them all."""
_HASH_CHARACTERS = 6
"""How much of a work folder's own name a log shows."""
_USUAL_ROOT = "work"
_STATED_ROOT = re.compile(rb"Work-dir: (.{1,1000}?)(?: \[[^\]\n]{0,100}\])?\r?\n")
_LAUNCHED = re.compile(rb"\[([0-9a-f]{2})/([0-9a-f]{6})\] (?:[\w-]+ )?process > ")
_OWN_FAILURE_STATUS = re.compile(r"[1-9]\d?|1[01]\d|12[0-8]|2\d\d")
"""An exit status with which a program gave up by itself. Those from 129 to 199 stand for signals."""


class TaskOutput(NamedTuple):
    """The logs in one work folder."""

    stderr: ScannedLog | None
    rest: ScannedLog | None
    """Both streams with whatever the wrapper and the scheduler printed or, failing that, standard output."""

    @property
    def logs(self) -> list[ScannedLog]:
        """The logs that are there, the fullest first."""
        return [log for log in (self.rest, self.stderr) if log]

    @property
    def has_lines(self) -> bool:
        return any(log.last_scanned_line for log in self.logs)

    def candidates(self, inputs: DiagnosisInput, exit_status: str) -> list[Candidate]:
        """The lines that may say why the task failed."""
        found = without_repeats(each for log in reversed(self.logs) for each in in_own_log(inputs, log))
        elsewhere = [each for each in found if each.log is not self.stderr]
        if self.stderr is None:
            return elsewhere
        on_stderr = [each for each in found if each.log is self.stderr]
        return [*_in_stderr(on_stderr, Segment.of(self.stderr), exit_status), *elsewhere]


def find_work_folder(links: Links, logged_root: str, logged_folder: str, task_hash: str) -> Path | None:
    """An attempt's work folder: a copy in the launch folder, or else the one where the log says, or else None.

    If the log does not give the whole path, the folder is known by the hash that its name starts with. Where it may lie
    in a folder that cannot be read, that is noted for the job.
    """
    path = PurePosixPath(logged_folder)
    if not (logged_folder or task_hash) or (logged_folder and not path.match(WORK_FOLDERS)):
        return None
    root = logged_folder.rsplit("/", 2)[0] if logged_folder else logged_root
    group, _, name = ("/".join(path.parts[-2:]) if logged_folder else task_hash).partition("/")
    places = [place / group for place in _roots(links.folder, root)]
    for place in places:
        with suppress(OSError, ValueError):
            if found := next(filter(Path.is_dir, place.glob(name if logged_folder else f"{name}*")), None):
                return found
    for place in places:
        links.note_if_unreadable(place)
    return None


def task_logs_in(run_log: Iterable[bytes], launch_folder: Path) -> Iterator[Path]:
    """Where the logs may be of all the attempts that a run's log names, in the work folders that are at hand."""
    names_in = cache(_names_by_hash)
    roots = _roots(launch_folder, "")
    for text in run_log:
        if stated := _STATED_ROOT.search(text):
            roots = _roots(launch_folder, os.fsdecode(stated[1]))
        for group, start in _LAUNCHED.findall(text):
            for folder in (root / group.decode() for root in roots):
                for name in names_in(folder).get(start.decode(), ()):
                    yield from logs_in(folder / name)


def logs_in(folder: Path | None) -> Iterator[Path]:
    """Where the logs in a work folder may be, the fullest first."""
    return (folder / name for name in (BOTH_STREAMS, STDERR, STDOUT)) if folder else iter(())


def _names_by_hash(folder: Path) -> dict[str, list[str]]:
    names = defaultdict(list)
    with suppress(OSError, ValueError):
        for name in os.listdir(folder):
            names[name[:_HASH_CHARACTERS]].append(name)
    return names


def read_output(inputs: DiagnosisInput, folder: Path) -> TaskOutput:
    rest = open_in_folder(inputs, folder, BOTH_STREAMS)
    if not (rest and rest.last_scanned_line):
        stdout = open_in_folder(inputs, folder, STDOUT)
        rest = stdout if stdout and stdout.last_scanned_line else rest or stdout
    return TaskOutput(open_in_folder(inputs, folder, STDERR), rest)


def facts_of_task(inputs: DiagnosisInput) -> JobFacts:
    """What a work folder alone says of its attempt. The exit status says whether it failed, if it got that far."""
    output, path = read_output(inputs, inputs.links.folder), inputs.path
    status = _exit_status(inputs)
    script = task_script(inputs, inputs.links.folder)
    failures = [rank(output.candidates(inputs, status)).with_script(script)] if status not in ("", "0") else []
    ending = Statement(Authority.RUN, Outcome.FAILED if failures else Outcome.SUCCEEDED, failures)
    logs = sorted(output.logs, key=lambda log: not (ending.cause and ending.cause.place.log == log.name))
    need = ending.cause.want.need if ending.cause and ending.cause.want else None
    attempt = AttemptFacts([ending]) if status else AttemptFacts(output=list(map(Segment.of, logs[:1])))
    return JobFacts(
        f"{path.parent.name}/{path.name[:_HASH_CHARACTERS]}" if path.match(WORK_FOLDERS) else path.name,
        [attempt._replace(requests=requests_in(inputs, inputs.links.folder, need))],
        main=LogRange(logs[0].name) if logs else None,
        related=[LogRange(log.name) for log in logs[1:] if log.last_scanned_line],
        facts={"exit status": status},
        notes=() if status else (f"There is no {EXIT_STATUS}, so the task is still running or was killed outright",),
    )


def _exit_status(inputs: DiagnosisInput) -> str:
    """The status that the task's wrapper wrote as it ended. Empty if it wrote none."""
    log = open_in_folder(inputs, inputs.links.folder, EXIT_STATUS)
    status = log.index.line(1).strip() if log and log.last_scanned_line else ""
    return status if status.isdecimal() else ""


def in_quoted_output(stderr: Segment | None, stdout: Segment | None, exit_status: str) -> list[Candidate]:
    """The lines that may say why a task failed, in the ends of its streams that an error block quotes."""
    on_stderr = _in_stderr(in_output(stderr), stderr, exit_status) if stderr else []
    return [*on_stderr, *(in_output(stdout) if stdout else [])]


def _in_stderr(candidates: Iterable[Candidate], stderr: Segment, exit_status: str) -> list[Candidate]:
    """The candidates in standard error, and its last line, unless a signal cut the task off at its work."""
    if _OWN_FAILURE_STATUS.fullmatch(exit_status):
        candidates = with_last_words(candidates, stderr)
    return [candidate.with_signs(on_stderr=1) for candidate in candidates]


def _roots(launch_folder: Path, logged_root: str) -> list[Path]:
    """Where the folder that holds the work folders may be. A bucket's URL is taken for a path in the launch folder."""
    is_local = logged_root.startswith("/")
    path = logged_root if is_local else "/" + logged_root.partition("://")[2]
    copies = [*places_in(launch_folder, path), launch_folder / _USUAL_ROOT]
    return list(dict.fromkeys([*copies, *([Path(path)] if is_local else [])]))
