"""The base of the sources that fetch logs from elsewhere into the temporary folder, and keep that copy up to date."""

import atexit
import os
import threading
from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from logtui.model import Unread
from logtui.sources import temp_folder
from logtui.sources.source import Source
from logtui.support.clock import SYSTEM_CLOCK, Clock
from logtui.support.errors import LogtuiError, reason

_QUIET_FACTOR = 20
"""The pause between two fetches is at least the time since the last change, divided by this."""
_LONGEST_PAUSE_FACTOR = 10
_BUSY_FACTOR = 3
"""The pause after a fetch is at least this many times as long as the fetch."""
_STOP_SECONDS = 1.0
_MAX_NOTES = 10


class Outage(NamedTuple):
    """A time during which a source that was being followed cannot be fetched from."""

    address: str
    reason: str
    since: float
    """When it began, by `Clock.monotonic`."""


class ListedJob(NamedTuple):
    """A job that a source knows by its id, and has made a folder for."""

    id: str
    folder: Path
    work_folder: Path | None = None
    """The local folder that the job ran in, from which the paths in its logs start."""


class Mirror(Source):
    """A source whose logs are copied once by `open` and then, while they are followed, again and again by a thread.

    Any thread may read the public attributes, each of which is replaced as a whole.
    """

    is_folder = True
    shown_path: str
    poll_seconds = 2.0
    """The shortest pause between two fetches. It grows tenfold while nothing changes."""
    keeps_times = False
    """Whether the copies have the modification times of the files."""
    asks_scheduler = False
    """Whether each job has the scheduler's record of its present state."""
    lists_jobs = False
    """Whether it stands for all the jobs of a period, and so is shown as many even while it has one."""

    def __init__(self, address: str) -> None:
        self.shown_path = address
        self.folder = temp_folder.new_folder()
        self.jobs: tuple[ListedJob, ...] | None = None
        """Its jobs, or None if they have to be found in `folder`."""
        self.outage: Outage | None = None
        self.fetched_at = 0.0
        """When the latest fetch that succeeded began, by `Clock.monotonic`. The copies are at least that new."""
        self.is_following = False
        self.clock = SYSTEM_CLOCK
        self.show_progress: Callable[[str], object] = lambda _: None
        """Called with words for how far the first fetch has got."""
        self._problems: dict[Path, str] = {}
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True, name="mirror")

    @abstractmethod
    def fetch(self) -> bool:
        """Bring the copies up to date, and say whether anything changed. Raises `LogtuiError` or `OSError`."""

    def disconnect(self) -> None:
        """End any processes or connections. It is called from another thread than `fetch`, which it may interrupt."""

    @property
    def is_over(self) -> bool:
        """Whether there can be nothing more to fetch."""
        return self.asks_scheduler and self.has_ended()

    def local_path(self) -> Path:
        return self.folder

    def shown_path_of(self, folder: Path) -> str:
        """The address of one of the copy's folders."""
        below = folder.relative_to(self.folder).parts if folder.is_relative_to(self.folder) else ()
        separator = "" if not below or self.shown_path.endswith((":", "/")) else "/"
        return self.shown_path + separator + "/".join(below)

    def notes(self, folder: Path) -> tuple[str, ...]:
        problems = self._problems.items()
        related = (note for path, note in problems if path == self.folder or folder in (path, *path.parents))
        return tuple(sorted(related, key=lambda note: not isinstance(note, Unread)))[:_MAX_NOTES]

    def problem_of(self, path: Path) -> str:
        """Why the file or folder that a path of the copy stands for could not be read. Empty if it could."""
        return ""

    def open(self, *, follow: bool, show_progress: Callable[[str], object], clock: Clock = SYSTEM_CLOCK) -> None:
        """Make the copies, and with `follow` keep them up to date until `close`. Raises `LogtuiError`."""
        atexit.register(self.close)
        self.is_following, self.show_progress, self.clock = follow, show_progress, clock
        try:
            self._fetch_once()
        except LogtuiError as error:
            raise LogtuiError(f"{self.shown_path}: {error}") from None
        finally:
            self.show_progress = lambda _: None
            if not (follow and self.fetched_at):
                self.close()
        if follow:
            self._thread.start()

    def close(self) -> None:
        """Stop fetching. The copies stay until logtui exits."""
        atexit.unregister(self.close)
        self._closed.set()
        self.disconnect()
        if self._thread.is_alive():
            self._thread.join(_STOP_SECONDS)

    def set_problem(self, path: Path, note: str) -> None:
        """Have a note shown on the job that a path of the copy belongs to, or on all for `folder`. "" removes it."""
        if note:
            self._problems = {**self._problems, path: note}
        elif path in self._problems:
            self._problems = {other: text for other, text in self._problems.items() if other != path}

    def draft_for(self, path: Path) -> Path:
        """A hidden path beside a copy, at which its next version can be written before it takes its place."""
        if self._closed.is_set():  # the temporary folder may be being removed
            raise LogtuiError("it was closed")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.with_name(f".draft-{hash(path.name):x}")

    def write(self, path: Path, data: bytes) -> None:
        """Give a copy new contents in one step, unless it has them already."""
        if not (path.exists() and path.stat().st_size == len(data) and path.read_bytes() == data):
            draft = self.draft_for(path)
            draft.write_bytes(data)
            os.replace(draft, path)

    def _fetch_once(self) -> bool:
        started = self.clock.monotonic()
        try:
            has_changed = self.fetch()
        except OSError as error:
            raise LogtuiError(temp_folder.write_failure_message(error)) from None
        self.fetched_at, self.outage = started, None
        return has_changed

    def _follow(self) -> None:
        changed_at, pause = self.clock.monotonic(), self.poll_seconds
        while not (self.clock.wait(self._closed, pause) or self.is_over):
            started, has_changed = self.clock.monotonic(), False
            try:
                has_changed = self._fetch_once()
            except Exception as error:  # a thread that died would leave a log that seems to have gone quiet
                self.outage = Outage(self.shown_path, reason(error), self.outage.since if self.outage else started)
            now = self.clock.monotonic()
            if has_changed:
                changed_at = now
            fitting_pause = max((now - changed_at) / _QUIET_FACTOR, _BUSY_FACTOR * (now - started))
            pause = min(max(self.poll_seconds, fitting_pause), _LONGEST_PAUSE_FACTOR * self.poll_seconds)
