"""The job for `--demo`: a packaged sample, written out again as if its last float were happening now."""

import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from logtui.settings import packaged
from logtui.sources import temp_folder
from logtui.text.timestamps import epoch_seconds, utc_stamp

SECONDS = 20.0
"""How long the demo plays when it is watched."""
EVENTS_FILE, OUTPUT_FILE = "job.events", "stdout.autosave"
_STAMP = r"\d{4}-\d\d-\d\dT[\d:]{8}(?:\.\d+)?"
_WRITES_PER_RESTORE_LOG = 12

# Pauses are in relative units, which are scaled to fill the demo's length.
_LONG_PAUSE = 1.5
_MEDIUM_PAUSE = 0.8
_SHORT_PAUSE = 0.1
_RESTORE_LOG_PAUSE = 2.0 / _WRITES_PER_RESTORE_LOG
# The real gaps between two events above which they get a long or a medium pause.
_LONG_GAP_SECONDS = 10
_MEDIUM_GAP_SECONDS = 1


class Write(NamedTuple):
    """One step of the demo: a pause, and then some bytes appended to a file."""

    file_name: str
    data: bytes
    pause: float


def start(seconds: float) -> tuple[Path, threading.Thread]:
    """Write the sample up to its last float, and start a thread that writes the rest over this many seconds.

    Returns the job's folder and the thread.
    """
    events, folder = sample_events(), temp_folder.new_folder() / "demo"
    float_start = max(index for index, line in enumerate(events) if "will recover" in line)
    pause = _time_of(events[float_start]) - _time_of(events[float_start - 1])
    write_past(folder, events[:float_start], time.time() - pause)
    return folder, play(folder, list(writes_of(events[float_start:])), seconds)


def sample_events() -> list[str]:
    return (_sample() / EVENTS_FILE).read_text().splitlines(keepends=True)


def write_past(folder: Path, events: list[str], last_time: float) -> None:
    """Make a job's folder with these events, moved so that the last is at this time."""
    folder.mkdir(parents=True)
    shift = last_time - _time_of(events[-1])
    (folder / EVENTS_FILE).write_text("".join(_with_time(line, _time_of(line) + shift) for line in events))


def play(folder: Path, writes: list[Write], seconds: float) -> threading.Thread:
    """Start a thread that carries out the writes over this many seconds."""
    player = threading.Thread(target=_play, args=(folder, writes, seconds), daemon=True)
    player.start()
    return player


def _sample() -> Path:
    return packaged("samples") / "file-grew"


def _time_of(line: str) -> float:
    return epoch_seconds(line.partition(": ")[0], is_utc=True) or 0.0


def _with_time(line: str, seconds: float) -> str:
    """The line with each of its timestamps replaced by this time, in seconds since the epoch."""
    milliseconds = int(seconds % 1 * 1000)
    return re.sub(_STAMP, f"{utc_stamp(seconds)}.{milliseconds:03}", line)


def writes_of(events: list[str]) -> Iterator[Write]:
    """A write for each event. If the job is to fail, each restore is followed by the writes of its log."""
    log_number, fails = 0, any("Job failed" in line for line in events)
    for previous, line in zip([None, *events], events, strict=False):
        yield Write(EVENTS_FILE, line.encode(), _pause_between(previous, line) if previous else _LONG_PAUSE)
        if fails and "ready to resume" in line:
            yield from _restore_log_writes(_sample() / f"restore.log.{log_number}")
            log_number += 1


def _pause_between(previous: str, line: str) -> float:
    gap = _time_of(line) - _time_of(previous)
    if gap > _LONG_GAP_SECONDS:
        return _LONG_PAUSE
    return _MEDIUM_PAUSE if gap > _MEDIUM_GAP_SECONDS else _SHORT_PAUSE


def _restore_log_writes(log: Path) -> Iterator[Write]:
    lines = log.read_bytes().splitlines(keepends=True)
    lines_per_write = len(lines) // _WRITES_PER_RESTORE_LOG + 1
    for first in range(0, len(lines), lines_per_write):
        yield Write(log.name, b"".join(lines[first : first + lines_per_write]), _RESTORE_LOG_PAUSE)


def _play(folder: Path, writes: list[Write], seconds: float) -> None:
    """Carry out the writes over this many seconds, giving each event the time at which it is written."""
    seconds_per_unit = seconds / (sum(write.pause for write in writes) or 1)
    for write in writes:
        time.sleep(write.pause * seconds_per_unit)
        data = write.data
        if write.file_name == EVENTS_FILE:
            data = _with_time(data.decode(), time.time()).encode()
        try:
            with (folder / write.file_name).open("ab") as file:
                file.write(data)
        except OSError:  # the program is ending, and the folder with it
            return
