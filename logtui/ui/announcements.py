"""Telling a user who is looking elsewhere: the bell, the desktop's notification and the window's title."""

import math
import os
from collections import Counter
from collections.abc import Callable, Container, Sequence
from pathlib import Path

from logtui.discovery.finder import JobFinder
from logtui.discovery.location import JobLocation
from logtui.fleet.tree_job import TreeJob
from logtui.jobs.endings import EndWatcher, shows_end
from logtui.model import Job, Outcome, Phase
from logtui.reports import verdict
from logtui.support import formatting
from logtui.text.control_characters import visible
from logtui.ui.workspace import Workspace

_END = "\x1b\\"
"""The end of an escape sequence. A BEL would do, but a terminal that does not know the sequence might ring for it."""
_PAUSE_SECONDS = 10
"""The least time between two notices about a tree. Jobs that end meanwhile share the next."""
_LAST_READ_SECONDS = 1.5
"""How long to wait after a pipe or a command has ended, since its last lines may still give an outcome."""
_MAX_CHARACTERS = 200
_GLYPHS: dict[str, str] = {
    Outcome.FAILED: Outcome.FAILED.glyph,
    "stalled": verdict.WARNING_GLYPH,
    **{outcome: outcome.glyph for outcome in (Outcome.RUNNING, Outcome.SUCCEEDED, Outcome.UNKNOWN)},
}
"""The states that jobs are counted by, in order."""


class Announcer:
    """The watcher that tells the user once of each job's end or stall, and keeps the window's title up to date."""

    def __init__(self, finder: JobFinder, ring: Callable[[], object]) -> None:
        self.write: Callable[[str], object] = lambda _: None
        """The function that sends an escape sequence to the terminal, once there is one."""
        self._ring = ring
        self._title = ""
        self._clock = finder.clock
        self._endings = EndWatcher(finder)
        self._known_ends: dict[Path, Outcome | None] = {}
        """The outcome with which the user knows each job to have ended, by its location's key. None if they do not."""
        self._exhausted_at: dict[Path, float] = {}
        self._unannounced: list[Job] = []
        self._known_stalls: dict[Path, object] = {}
        """The phase in which the user knows each job to be stuck, by its location's key."""
        self._noted_tree: tuple[object, list[TreeJob]] = None, []
        """The tree's jobs when all were last noted, and those of them that time alone may yet end."""
        self._rang_at = -math.inf

    def update(self, workspace: Workspace) -> None:
        """Keep the window's title up to date, and tell the user of jobs that have ended, whatever screen is on top."""
        readers = [session.reader for session in workspace.shown]
        opened = {each.location.key: each for each in readers if each.snapshot.has_verdict}
        for reader in opened.values():
            self.note(reader.location, reader.snapshot.job, is_new=False)
        if workspace.scanner and (tree := workspace.scanner.snapshot).is_complete:
            self._note_tree(tree.jobs, besides=opened)
        self.announce(is_tree=workspace.scanner is not None)
        on_screen = [readers[-1].snapshot.job] if opened else workspace.home_jobs()
        title = " · ".join(filter(None, [_describe(on_screen), "logtui"]))
        if title != self._title:
            self._title = title
            self.write(f"\x1b]2;{_as_text(title)}{_END}")

    def note(self, location: JobLocation, job: Job, *, is_new: bool) -> None:
        """Take in a job's present state. A job that had ended when first seen is announced only if it `is_new`."""
        key, now = location.key, self._clock.monotonic()
        if job.stalled and job.is_live and job.phase and self._known_stalls.get(key) != _identity(job.phase):
            self._known_stalls[key] = _identity(job.phase)
            self._unannounced.append(job)
        if key not in self._known_ends:
            self._known_ends[key] = job.outcome if shows_end(location, job) and not is_new else None
        if job.outcome is self._known_ends[key]:
            return
        self._known_ends[key] = None
        if not (self._endings.is_over(location, job) and shows_end(location, job)):
            return
        if job.outcome.is_final or now - self._exhausted_at.setdefault(key, now) > _LAST_READ_SECONDS:
            self._known_ends[key] = job.outcome
            self._unannounced.append(job)

    def announce(self, *, is_tree: bool) -> None:
        """Ring and notify, if any jobs have ended or got stuck since the last time."""
        self._endings.begin_read()  # the jobs that are noted next will have been read about now
        if self._unannounced and not (is_tree and self._clock.monotonic() - self._rang_at < _PAUSE_SECONDS):
            jobs, self._unannounced, self._rang_at = self._unannounced, [], self._clock.monotonic()
            has_reason = len(jobs) == 1 and (jobs[0].cause or jobs[0].stalled)
            self._ring()
            self.write(_notification(_describe(jobs) + (f": {verdict.headline(jobs[0])}" if has_reason else "")))

    def _note_tree(self, jobs: Sequence[TreeJob], besides: Container[Path]) -> None:
        """Note a tree's jobs. While none changes, only those are looked at whose end is yet to be announced."""
        noted, awaited = self._noted_tree
        due = [each for each in (awaited if jobs is noted else jobs) if each.is_selected]
        for location, job, *_ in due:
            if location.key not in besides:
                self.note(location, job, is_new=noted is not None)
        may_end = (each for each in due if each.job.outcome.is_final or each.location.sources)
        self._noted_tree = jobs, [each for each in may_end if self._known_ends.get(each.location.key) is None]


def _identity(phase: Phase) -> tuple[str, float | None]:
    return phase.name, phase.since


def _describe(jobs: Sequence[Job]) -> str:
    """One job's state and id, or how many of several have each outcome."""
    if len(jobs) == 1:
        return f"{verdict.glyph(jobs[0])} {verdict.status(jobs[0])} {jobs[0].id}"
    counts = Counter("stalled" if job.stalled else job.outcome for job in jobs)
    return ", ".join(f"{glyph} {counts[state]:,} {state}" for state, glyph in _GLYPHS.items() if counts[state])


def _notification(message: str) -> str:
    """The sequence that has the terminal show a message on the desktop. Most take OSC 9, and a few only OSC 777."""
    text = _as_text(message).replace(";", ",")
    takes_777 = "VTE_VERSION" in os.environ or os.environ.get("TERM", "").startswith("rxvt")
    sequence = f"\x1b]777;notify;logtui;{text}{_END}" if takes_777 else f"\x1b]9;logtui: {text}{_END}"
    if os.environ.get("TMUX"):  # tmux passes on only what is wrapped like this
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + _END
    return sequence


def _as_text(text: str) -> str:
    """Words from a log, made safe to stand inside an escape sequence."""
    return " ".join(visible(formatting.shorten(text, _MAX_CHARACTERS)).split())
