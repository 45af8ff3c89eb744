"""Jobs on another machine, over ssh on loopback."""

import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks import logs
from benchmarks.terminal import LOGTUI, Figure, Terminal

if TYPE_CHECKING:
    from tests.ssh import Relay

_APPENDS = 20
_APPENDED_LINES = 1000


def remote(folder: Path) -> Iterator[Figure]:
    from tests import ssh  # only now, since this process's memory counts towards the peak of each child

    if missing := ssh.what_is_missing():
        yield "over ssh", f"not measured: it needs {missing}"
        return
    with tempfile.TemporaryDirectory() as name, ssh.serving(Path(name)) as server:
        config = Path(name, "logtui")
        config.mkdir()
        with server.relayed(config) as relay:
            yield from _usual_job(relay, ssh.HOST, name)
            yield from _following(relay, ssh.HOST, name, logs.CRIU.finished(folder, 100 * logs.MB))


def _usual_job(relay: "Relay", host: str, config_home: str) -> Iterator[Figure]:
    def time_to_cause(path: str) -> float:
        with Terminal([LOGTUI, path], XDG_CONFIG_HOME=config_home) as terminal:
            return terminal.shows("bad size")

    rounds = [(time_to_cause(str(logs.JOB)), time_to_cause(f"{host}:{logs.JOB}")) for _ in range(15)]
    local, over_ssh = map(statistics.median, zip(*rounds, strict=True))
    yield "a usual job's cause on screen: local, over ssh", f"{local:.2f} s, {over_ssh:.2f} s"
    yield "connections for each run", f"{relay.connections / len(rounds):g}"


def _following(relay: "Relay", host: str, config_home: str, log: Path) -> Iterator[Figure]:
    size, delays = log.stat().st_size, []
    try:
        with Terminal([LOGTUI, "-f", f"{host}:{log}"], XDG_CONFIG_HOME=config_home) as terminal:
            yield "100 MB over ssh: the cause on screen", f"{terminal.shows('has bad size'):.2f} s"
            time.sleep(1)
            moved_before = relay.bytes_to_client
            for number in range(_APPENDS):
                with log.open("a") as file:
                    file.write(
                        "(09.000000) more of the same\n" * _APPENDED_LINES + f"(09.000000) batch {'z' * number}!\n"
                    )
                delays.append(terminal.shows(f"batch {'z' * number}!", time.perf_counter()))
                time.sleep(0.13 * (number % 5))
            added, moved = log.stat().st_size - size, relay.bytes_to_client - moved_before
            yield "following it: bytes appended, bytes received", f"{added:,}, {moved:,}"
            yield "write to screen: median, worst", f"{statistics.median(delays):.2f} s, {max(delays):.2f} s"
    finally:
        os.truncate(log, size)
