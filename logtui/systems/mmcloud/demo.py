"""`--demo`: a packaged sample, written out again as if its last float were happening now."""

import os
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from logtui import formatting
from logtui.resources import packaged
from logtui.sources import temp_folder
from logtui.text.timestamps import epoch_seconds

SECONDS = 20.0
_STAMP = r"\d{4}-\d\d-\d\dT[\d:]{8}(?:\.\d+)?"
_LOG_PIECES = 12
_LOG_WEIGHT = 2.0

Write = tuple[str, bytes, float]
"""A file, what is added to it, and the pause before, in relative units."""


def start(seconds: float) -> tuple[Path, threading.Thread]:
    sample = packaged("samples") / "file-grew"
    events = (sample / "job.events").read_text().splitlines(keepends=True)
    begin = max(index for index, line in enumerate(events) if "will recover" in line)
    folder = temp_folder.new_folder() / "demo"
    folder.mkdir()
    # Times are moved up to the present, so that the header's "for how long" is true.
    shift = time.time() - _time_of(events[begin])
    (folder / "job.events").write_text("".join(_stamped(line, _time_of(line) + shift) for line in events[:begin]))
    player = threading.Thread(target=_play, args=(folder, list(_script(sample, events[begin:])), seconds), daemon=True)
    player.start()
    return folder, player


def _time_of(line: str) -> float:
    return epoch_seconds(line.partition(": ")[0]) or 0.0


def _stamped(line: str, seconds: float) -> str:
    return re.sub(_STAMP, f"{formatting.clock(seconds, '%Y-%m-%dT%H:%M:%S')}.{int(seconds % 1 * 1000):03}", line)


def _script(sample: Path, events: list[str]) -> Iterator[Write]:
    tries = 0
    for previous, line in zip([None, *events], events, strict=False):
        gap = _time_of(line) - _time_of(previous) if previous else 60
        yield "job.events", line.encode(), 1.5 if gap > 10 else 0.8 if gap > 1 else 0.1
        if "ready to resume" in line:
            name = f"restore.log.{tries}"
            lines = (sample / name).read_bytes().splitlines(keepends=True)
            size = len(lines) // _LOG_PIECES + 1
            for first in range(0, len(lines), size):
                yield name, b"".join(lines[first : first + size]), _LOG_WEIGHT / _LOG_PIECES
            tries += 1


def _play(folder: Path, writes: list[Write], seconds: float) -> None:
    pace = seconds / sum(pause for _, _, pause in writes)
    for name, data, pause in writes:
        time.sleep(pause * pace)
        try:
            with open(os.path.join(folder, name), "ab") as file:
                file.write(_stamped(data.decode(), time.time()).encode() if name == "job.events" else data)
        except OSError:  # the program is ending, and the folder with it
            return
