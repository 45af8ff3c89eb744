"""Programs in a private tmux server, and what they cost."""

import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

LOGTUI = Path(sys.executable).with_name("logtui")
Command = Sequence[str | Path]
Figure = tuple[str, str]
"""What was measured, and the result."""


class Terminal:
    """One program at 200x50, from entering to leaving."""

    def __init__(self, command: Command, **environment: str) -> None:
        self._home = tempfile.TemporaryDirectory()
        environment = {
            "HOME": self._home.name,
            "XDG_CONFIG_HOME": self._home.name,
            "COLORTERM": "truecolor",
            **environment,
        }
        self._command = shlex.join(["env", *map("=".join, environment.items()), *map(str, command)])

    def __enter__(self) -> Self:
        self._tmux("new", "-d", "-x", "200", "-y", "50", "sleep 9999")
        self.started = time.perf_counter()
        self._tmux("respawn-pane", "-k", f"exec {self._command}")
        self._process = Path("/proc", self._tmux("display", "-p", "#{pane_pid}").strip())
        return self

    def __exit__(self, *_: object) -> None:
        self._tmux("kill-server")
        time.sleep(0.3)
        self._home.cleanup()

    def _tmux(self, *arguments: str) -> str:
        command = ["tmux", "-u", "-f", os.devnull, "-S", f"{self._home.name}/socket", *arguments]
        return subprocess.run(command, capture_output=True, check=False).stdout.decode(errors="replace")

    def text(self) -> str:
        return self._tmux("capture-pane", "-p")

    def press(self, *keys: str) -> float:
        pressed = time.perf_counter()
        self._tmux("send-keys", *keys)
        return pressed

    def until(self, condition: Callable[[str], object], since: float | None = None, pause: float = 0.01) -> float:
        """Seconds, by default from the start, until the screen meets the condition."""
        deadline = time.perf_counter() + (10 if pause < 0.01 else 1200)
        while not condition(text := self.text()):
            if time.perf_counter() > deadline:
                raise TimeoutError(f"{self._command} is stuck at:\n{text}")
            time.sleep(pause)
        return time.perf_counter() - (since or self.started)

    def shows(self, pattern: str, since: float | None = None) -> float:
        return self.until(re.compile(pattern).search, since)

    def key_time(self, key: str) -> float:
        """Seconds until the line below the panes changes, which each move of the cursor makes it do."""
        before = self.text().split("\n")[-4:-2]
        return self.until(lambda text: text.split("\n")[-4:-2] != before, self.press(key), pause=0.002)

    def peak_mb(self) -> float:
        statuses = ""
        for process in self._with_children():
            with suppress(OSError):  # it has just ended
                statuses += (process / "status").read_text()
        return sum(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses))) / 1024

    def cpu_seconds(self) -> float:
        tasks = (task for process in self._with_children() for task in (process / "task").iterdir())
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9

    def _with_children(self) -> list[Path]:
        children = []
        for file in self._process.glob("task/*/children"):
            with suppress(OSError):
                children += file.read_text().split()
        return [self._process, *(Path("/proc", pid) for pid in children)]


def time_to(command: Command, pattern: str) -> float:
    with Terminal(command) as terminal:
        return terminal.shows(pattern)


class Cost(NamedTuple):
    """What one run of a command took."""

    seconds: float
    peak_mb: float
    cpu_seconds: float


def run(command: Command) -> Cost:
    """Run a command. The output goes to a pipe: to /dev/null, grep would stop at its first match.

    A child's peak starts at that of this process, so inputs must be written piece by piece.
    """
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        while process.stdout and process.stdout.read(1 << 20):
            pass
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def median(measure: Callable[[], float], runs: int) -> float:
    return statistics.median(measure() for _ in range(runs))


def medians_in_turns(measures: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The median of each measure. They take turns, so that a machine that is slow for a while is slow for all."""
    results = [[measure() for measure in measures.values()] for _ in range(rounds)]
    return dict(zip(measures, map(statistics.median, zip(*results, strict=True)), strict=True))


def p95(values: Sequence[float]) -> float:
    return sorted(values)[int(len(values) * 0.95)]
