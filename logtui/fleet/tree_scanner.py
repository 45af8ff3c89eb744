"""Reading many jobs, one at a time, and keeping up with those that change."""

from heapq import heappop, heappush
from itertools import count, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.finder import JobFinder
from logtui.discovery.location import JobLocation
from logtui.discovery.omissions import NO_OMISSIONS, Omissions
from logtui.discovery.walk import Search
from logtui.fleet.parallel import BATCH_SIZE, MIN_ITEMS
from logtui.fleet.tree_job import (
    ReaderPool,
    Reading,
    TreeJob,
    hash_of_versions,
    last_written,
    paths_of_logs,
    reading_of,
    taken_over,
)
from logtui.fleet.watch_list import WatchList
from logtui.jobs.reader import JobReader
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from logtui.jobs.stalls import as_of, may_change_with_time, usual_waits
from logtui.logs.rulebook import Rulebook
from logtui.support.background import SLICE_SECONDS, BackgroundTask, Steps

_FIND_AHEAD = 8
"""How many jobs are found for each that is read, so that the total is known early and the first rows come at once."""
_MAX_OPEN_READERS = 32
# Each pause is a multiple of the time that the work before it took, so that following takes a set share of a core.
EAGER_PAUSE_FACTOR = 20
"""For the pause between two rounds if something is known to have changed, or the user is waiting for that."""
_PAUSE_FACTOR = 200
"""For the pause between two rounds otherwise."""
_CHECK_PAUSE_FACTOR = 25
"""For the pause between two checks of the jobs that are active."""
_READ_PAUSE_FACTOR = 3
"""For the pause after reading those of them that have changed."""
_MAX_PAUSE_SECONDS = 30.0


class _ScannedJob(NamedTuple):
    """A job's latest reading, with the rules and shared logs that it was made from."""

    reading: Reading
    rulebook: Rulebook
    shared_sizes: tuple[int, ...] | None
    """The sizes of the shared logs, or None for a job that has ended with a known cause and needs no more of them."""


class _QueuedJob(NamedTuple):
    """A job that is to be read. The newest sorts first."""

    age: float
    position: int
    location: JobLocation


class TreeSnapshot(NamedTuple):
    """The jobs of a tree as they stood at one moment. It never changes: the next step publishes another."""

    jobs: tuple[TreeJob, ...] = ()
    """The jobs that have been read. It is the same tuple for as long as none of them changes."""
    found: int = 0
    """How many jobs are known of, read or not."""
    is_complete: bool = False
    """Whether every job has been read once."""
    rule_notes: tuple[str, ...] = ()
    """A note for each pattern of the user's rules that was dropped."""
    omissions: Omissions = NO_OMISSIONS


class TreeScanner(BackgroundTask[None]):
    """The task that reads every job of a tree, the newest first, round after round.

    Between rounds it checks only the files of the jobs that are active, and judges the live ones by the clock.

    It belongs to the reading thread. Other threads may read only `snapshot`, `selection` and `revision`.
    """

    REPORTED_ERRORS = ()

    def __init__(
        self,
        finder: JobFinder,
        shared_logs: SharedLogs,
        selection: Selection,
        pool: ReaderPool | None = None,
        pause_factor: float = _PAUSE_FACTOR,
    ) -> None:
        """The `pool` does most of the first round of a large tree, and is then closed."""
        super().__init__(self._round())
        self._pool = pool
        self.snapshot = TreeSnapshot()
        self._finder = finder
        self._shared_logs = shared_logs
        self.selection = selection
        self._scanned: dict[Path, _ScannedJob] = {}
        self._open_readers: dict[Path, JobReader] = {}
        self._has_changed = False
        self._found_count = 0
        self._is_complete = False
        self.rounds = 0
        """How many times every job has been looked at."""
        self._pause_factor = pause_factor
        self._round_ended_at = self._round_seconds = self._next_check_at = 0.0
        self._active = WatchList()
        self._given_folders = WatchList()
        self._timed: set[Path] = set()
        """The jobs that time alone may change."""
        self._positions: dict[Path, int] = {}
        """Where each job stands in the tree. The snapshot lists them so, in whatever order they were read."""
        self._listed: dict[int, TreeJob] = {}
        """Each job that has been read, by its position."""
        self._counter = count()
        # The rest is the state of the present round.
        self._walk: Search | None = None
        self._seen_keys: set[Path] = set()
        self._to_read: list[_QueuedJob] = []
        """The jobs that wait to be read, as a heap."""
        self._in_progress: Steps[None] | None = None
        """The remaining steps of the job that is being read."""
        self._rulebook = shared_logs.rulebook
        self._shared_sizes: tuple[int, ...] = ()

    def poll(self) -> None:
        """Start another round or another check, unless the last has not ended or was too recent for its cost."""
        if not self.is_done:
            return
        if self._rulebook is not self._shared_logs.rulebook or self._is_round_due():
            self._rulebook = self._shared_logs.rulebook
            self._shared_sizes = self._shared_logs.poll()
            self._start(self._round())
        elif self._finder.clock.monotonic() >= self._next_check_at:
            self._start(self._check())

    def close(self) -> None:
        self._close_pool()
        for reader in self._open_readers.values():
            reader.close()

    def _is_round_due(self) -> bool:
        """Whether the pause is over. It is shorter once a folder that the user gave has gained or lost an entry."""
        rested = self._finder.clock.monotonic() - self._round_ended_at
        if rested >= min(_MAX_PAUSE_SECONDS, self._pause_factor * self._round_seconds):
            return True
        return rested >= EAGER_PAUSE_FACTOR * self._round_seconds and any(self._given_folders.changed())

    def _check(self) -> Steps[None]:
        """Read the active jobs that have been written to."""
        clock = self._finder.clock
        started = clock.monotonic()
        for key in self._active.changed():
            self._queue(self._scanned[key].reading.listed.location)
        self._judge_by_clock()
        checked = clock.monotonic()
        while self._to_read or self._in_progress:
            self._read_some()
            yield
        pause = _CHECK_PAUSE_FACTOR * (checked - started) + _READ_PAUSE_FACTOR * (clock.monotonic() - checked)
        self._next_check_at = clock.monotonic() + min(_MAX_PAUSE_SECONDS, pause)

    def _judge_by_clock(self) -> None:
        """Take in which live jobs have got stuck, or have passed into another phase, with no line to say so."""
        now, usual = self._finder.clock.now(), self._shared_logs.usual_waits
        for key in self._timed:
            scanned = self._scanned[key]
            listed = scanned.reading.listed
            if (job := as_of(listed.job, now, usual)) is not listed.job:
                reading = scanned.reading._replace(listed=listed._replace(job=job))
                self._scanned[key], self._has_changed = scanned._replace(reading=reading), True
                self._listed[self._positions[key]] = reading.listed

    def _round(self) -> Steps[None]:
        """Find every job, and read those that are new or have changed."""
        self._walk, self._seen_keys, busy_seconds = self._finder.search(), set(), 0.0
        for folder in self._finder.folders:
            self._given_folders.watch(folder, [folder])
        while self._walk or self._to_read or self._in_progress or (self._pool and self._pool.is_busy):
            started = self._finder.clock.monotonic()
            self._find_some()
            if not self._share_out():
                self._read_some()
            busy_seconds += self._finder.clock.monotonic() - started
            yield
        self._end_round(busy_seconds)

    def _publish(self) -> None:
        jobs = self.snapshot.jobs
        if self._has_changed:
            jobs = tuple(map(self._listed.__getitem__, sorted(self._listed)))
        rule_notes, omissions = self._shared_logs.rulebook.notes, self.snapshot.omissions
        if self.is_done and omissions != self._finder.omissions:
            omissions, self._has_changed = self._finder.omissions, True
        self.snapshot = TreeSnapshot(jobs, self._found_count, self._is_complete, rule_notes, omissions)
        if self._has_changed:
            self._has_changed = False
            self.revision += 1

    def _find_some(self) -> None:
        """Walk on to the next few jobs, and queue those that are new or may have changed."""
        steps = list(islice(self._walk or (), _FIND_AHEAD))
        if not steps:
            self._walk = None
        for location in filter(None, steps):
            self._seen_keys.add(location.key)
            self._found_count = max(self._found_count, len(self._seen_keys))
            scanned = self._scanned.get(location.key)
            is_same = scanned and (scanned.reading.listed.location, scanned.rulebook) == (location, self._rulebook)
            self._positions.setdefault(location.key, next(self._counter))
            if not (scanned and is_same and self._is_unchanged(scanned)):
                self._queue(location)

    def _is_unchanged(self, scanned: _ScannedJob) -> bool:
        """Whether a job is known to be as it was read. For an active one, that takes no listing of its folder."""
        reading, location = scanned.reading, scanned.reading.listed.location
        if reading.is_settled:
            return hash_of_versions(paths_of_logs(location)) == reading.files_hash
        is_watched = location.key in self._active and reading.is_active
        is_untouched = is_watched and not self._active.has_changed(location.key)
        return is_untouched and self._is_current(scanned, location, reading.files_hash)

    def _queue(self, location: JobLocation) -> None:
        age = 0 if self._is_complete else -last_written(location)
        heappush(self._to_read, _QueuedJob(age, self._positions[location.key], location))

    def _share_out(self) -> bool:
        """Give the pool the next jobs and take its results. Say whether that leaves nothing for this thread to read."""
        pool = self._pool
        if pool is None or not pool.is_alive or self._found_count < MIN_ITEMS:
            return False
        # A job that was copied from a source is read here, since that source belongs to this process.
        while self._to_read and not (self._walk and len(self._to_read) < BATCH_SIZE):
            taken = [heappop(self._to_read) for _ in range(min(BATCH_SIZE, len(self._to_read)))]
            batch = list(takewhile(lambda location: not location.sources, (each.location for each in taken)))
            is_taken = bool(batch) and pool.offer(batch)
            for each in taken[len(batch) * is_taken :]:
                heappush(self._to_read, each)
            if not is_taken:
                break
        has_own_work = bool(self._in_progress or (self._to_read and self._to_read[0].location.sources))
        for location, reading in pool.results(timeout=0 if self._walk or has_own_work else SLICE_SECONDS):
            if reading:
                self._record(taken_over(reading, self._shared_logs))
            else:
                self._queue(location)
        return not has_own_work

    def _close_pool(self) -> None:
        if self._pool:
            self._pool.close()
            self._pool = None

    def _read_some(self) -> None:
        """Read on for a slice of time in the job that is in progress, or else in the next of the queue."""
        if self._in_progress is None and self._to_read:
            self._in_progress = self._start_reading(heappop(self._to_read).location)
        try:
            next(self._in_progress or iter(()))
        except StopIteration:
            self._in_progress = None

    def _start_reading(self, location: JobLocation) -> Steps[None] | None:
        """The steps that read a job. None if nothing that it is read from has changed since the last time."""
        scanned = self._scanned.get(location.key)
        paths = paths_of_logs(location)
        self._active.watch(location.key, paths if location.files else [location.folder, *paths])
        files_hash = hash_of_versions(paths)
        if scanned and self._is_current(scanned, location, files_hash):
            self._note_activity(scanned.reading)
            return None
        reader = self._open_readers.pop(location.key, None)
        if reader is None or reader.location != location:
            has_grown = scanned is not None and scanned.reading.files_hash != files_hash
            reader = JobReader(location, self._shared_logs, has_grown=has_grown, clock=self._finder.clock)
        reader.poll()
        return self._read(reader, files_hash)

    def _is_current(self, scanned: _ScannedJob, location: JobLocation, files_hash: int) -> bool:
        if self._finder.clock.monotonic() >= scanned.reading.changes_at:
            return False
        has_same_files = (scanned.reading.listed.location, scanned.reading.files_hash) == (location, files_hash)
        return (
            has_same_files and scanned.rulebook is self._rulebook and scanned.shared_sizes in (None, self._shared_sizes)
        )

    def _read(self, reader: JobReader, files_hash: int) -> Steps[None]:
        while reader.advance(SLICE_SECONDS):
            yield
        reading = yield from reading_of(reader, self.selection, files_hash)
        key = reader.location.key
        # A job that has changed once will again, so its reader is kept, to go on from where it is.
        if key in self._scanned and not reader.job.outcome.is_final and len(self._open_readers) < _MAX_OPEN_READERS:
            self._open_readers[key] = reader
        else:
            reader.close()
        self._record(reading)

    def _record(self, reading: Reading) -> None:
        key = reading.listed.location.key
        previous = self._scanned[key].reading if key in self._scanned else None
        # A file that the diagnosis does not read may have changed too, and a search has to know.
        if previous and (previous.listed, previous.files_hash) == (reading.listed, reading.files_hash):
            reading = reading._replace(listed=previous.listed)
        else:
            self._has_changed = True
        shared_sizes = None if previous and previous.is_explained else self._shared_sizes
        self._scanned[key] = _ScannedJob(reading, self._rulebook, shared_sizes)
        self._listed[self._positions[key]] = reading.listed
        self._note_activity(reading)

    def _note_activity(self, reading: Reading) -> None:
        key = reading.listed.location.key
        (self._timed.add if may_change_with_time(reading.listed.job) else self._timed.discard)(key)
        if not reading.is_active:
            self._active.forget(key)

    def _end_round(self, busy_seconds: float) -> None:
        """Drop the jobs that have gone, and note what the round cost. The second follows the first at once."""
        self._close_pool()
        dropped = self._keys_to_drop()
        for key in dropped:
            del self._scanned[key], self._listed[self._positions.pop(key)]
            self._active.forget(key)
        self._timed -= dropped
        if dropped or not self._is_complete:
            self._has_changed = True
        self._round_ended_at = self._finder.clock.monotonic()
        self._round_seconds = busy_seconds if self._is_complete else 0
        self._shared_logs.usual_waits = usual_waits(each.reading.listed.job for each in self._scanned.values())
        self._judge_by_clock()
        self.rounds += 1
        self._found_count = len(self._scanned)
        self._is_complete = True

    def _keys_to_drop(self) -> set[Path]:
        """The jobs to forget at the end of a round, which are usually those that it did not find.

        A tree that has wholly vanished is a lost mount, and what was read of it still holds. Then it is the unreadable
        jobs that were found instead that are dropped.
        """
        missing = self._scanned.keys() - self._seen_keys
        is_mount_lost = bool(missing) and all(
            self._scanned[key].reading.listed.job.unreadable for key in self._seen_keys
        )
        return self._seen_keys if is_mount_lost else missing
