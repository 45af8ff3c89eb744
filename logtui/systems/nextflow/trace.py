"""The trace file: a table with a row for each attempt that has ended, and the columns that the user has chosen."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.logs.log_format import FileSample, LogFormat
from logtui.support import formatting
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import epoch_seconds, seconds_in
from logtui.verdict.history_table import TaskUsage
from logtui.verdict.ledger import TaskAttempt, TaskEvent, TaskLedger, TaskState

STATUSES = ("COMPLETED", "CACHED", "FAILED", "ABORTED", "RUNNING", "SUBMITTED", "NEW")
_SEPARATORS = tuple(map(re.compile, ("\t", ",", ";", r"\|", r" {2,}")))
_TELLING_COLUMNS = frozenset(("hash", "native_id", "exit", "submit", "realtime", "%cpu", "peak_rss", "error_action"))
"""The columns that other tables with a `status` seldom have."""
_FEWEST_TELLING_COLUMNS = 2
_FAILED_CELL = re.compile(r"(?:^|[\t,;|\"]|  )FAILED(?:$|[\t,;|\"]|  )")
_HEADING_CHARACTERS = 2000
_HEADING_LINES = 3
"""How far down the heading may be, as below a title or the command that printed it."""
_LAST_MILLISECOND = 1000 << 32
_STOPPING_SECONDS = 60
_CACHED_USAGES = 1024


class TraceRow:
    """One attempt. With `trace.raw`, its times and sizes are plain numbers of milliseconds and bytes."""

    def __init__(self, cells: Mapping[str, str]) -> None:
        self.cells = cells
        self.status = cells["status"]
        self.hash = cells.get("hash", "")
        process, tag = cells.get("process", ""), cells.get("tag")
        self.name = cells.get("name") or (f"{process} ({tag})" if tag else process)

    @property
    def started(self) -> float | None:
        """When it was submitted or, if that is not among the columns, when it began to run."""
        stamp = self.cells.get("submit") or self.cells.get("start", "")
        return int(stamp) / 1000 if _is_number(stamp) and int(stamp) < _LAST_MILLISECOND else epoch_seconds(stamp)

    @property
    def seconds(self) -> float | None:
        length = self.cells.get("duration") or self.cells.get("realtime")
        return _seconds(length) if length else None

    @property
    def usage(self) -> TaskUsage:
        return _usage(*map(self.cells.get, ("cpus", "memory", "time", "%cpu", "peak_rss", "realtime", "hostname")))


class TraceColumns:
    """The heading of a trace file, by which its rows are read."""

    def __init__(self, separator: re.Pattern[str], names: list[str]) -> None:
        self._separator = separator
        self._names = names

    @classmethod
    def of(cls, heading: str) -> "TraceColumns | None":
        """The columns that a line names. None if it is not the heading of a trace that has each attempt's status."""
        for separator in _SEPARATORS:
            names = [name.strip('" ') for name in separator.split(heading[:_HEADING_CHARACTERS].strip())]
            if "status" in names and len(_TELLING_COLUMNS.intersection(names)) >= _FEWEST_TELLING_COLUMNS:
                return cls(separator, names)
        return None

    def row(self, line: str) -> TraceRow | None:
        """The attempt in a line. None for any other line, such as one of a `script` column's."""
        values = self._separator.split(line.strip())
        if (surplus := len(values) - len(self._names)) > 0 and "name" in self._names:  # Nextflow quotes nothing
            at = self._names.index("name")
            values[at : at + surplus + 1] = [",".join(values[at : at + surplus + 1])]
        cells = {name: value.strip('" ') for name, value in zip(self._names, values, strict=False) if value != "-"}
        return TraceRow(cells) if cells.get("status") in STATUSES else None


@dataclass(slots=True, eq=False)
class TracedAttempt(TaskAttempt):
    """An attempt as its row has it."""

    hash: str = ""
    exit_status: str = ""
    time: float | None = None
    seconds: float | None = None

    @property
    def id(self) -> str:
        return self.hash or self.task


class TraceLedger(TaskLedger[TracedAttempt]):
    """The attempts in a trace file. Only its name ties a retry to the attempt that failed."""

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.started: float | None = None
        self.ended: float | None = None
        self.has_aborted = False
        self._last_submitted = 0.0
        self._failed: dict[str, TracedAttempt] = {}
        """The latest failed attempt of each name that no other has followed."""

    def read_routine(self, line: int) -> None:
        """No line of a trace is set aside."""

    def went_on_after(self, task: str) -> bool:
        """Whether others were submitted well after a task's last attempt had ended. A failed run submits no more."""
        last = self.latest(task)
        if not (last and last.time and last.seconds is not None):
            return False
        return self._last_submitted > last.time + last.seconds + _STOPPING_SECONDS

    def see(self, row: TraceRow, line: int) -> None:
        cells, time, seconds = row.cells, row.started, row.seconds
        before = None if cells.get("attempt") == "1" else self._failed.pop(row.name, None)
        task = before.task if before else row.hash or f"line {line}"
        attempt = TracedAttempt(
            task if before or not self.latest(task) else f"{task}-{line}",
            row.hash or task,
            row.name,
            line,
            cells.get("native_id", ""),
            hash=row.hash,
            exit_status=cells.get("exit", ""),
            time=time,
            seconds=seconds,
        )
        events = [TaskEvent(TaskState.STARTED, line, machine=cells.get("hostname", ""))]
        if row.status in ("COMPLETED", "CACHED"):
            events.append(TaskEvent(TaskState.SUCCEEDED, line))
        elif row.status == "FAILED" and cells.get("error_action") == "IGNORE":
            events.append(TaskEvent(TaskState.IGNORED, line))
        elif row.status == "FAILED":
            events.append(TaskEvent(TaskState.FAILED, line))
            self._failed[row.name] = attempt
        self.has_aborted |= row.status == "ABORTED"
        if time and row.status != "CACHED":  # such a row has the times of the run that made it
            self.started, self._last_submitted = min(time, self.started or time), max(time, self._last_submitted)
            self.ended = max(time + (seconds or 0), self.ended or time)
        self.record(attempt, *events)


class TraceCollector(Collector):
    """A collector that also keeps a ledger of the rows."""

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.columns: TraceColumns | None = None
        self.ledger = TraceLedger(setting)

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message = finding.entry.message
        if self.columns is None:
            self.columns = TraceColumns.of(message)
        elif row := self.columns.row(message):
            self.ledger.see(row, finding.line)


class TraceFormat(LogFormat):
    """The file that `-with-trace` writes."""

    name = "nextflow-trace"
    rule_sets = ("nextflow",)
    markers = (*STATUSES, "status")

    def recognises(self, sample: FileSample) -> bool:
        top = sample.text[:_HEADING_CHARACTERS].lstrip().split("\n", _HEADING_LINES)[:_HEADING_LINES]
        return any("status" in line and TraceColumns.of(line) for line in top)

    def new_collector(self, setting: CollectorSetting) -> Collector:
        return TraceCollector(setting)

    def parse(self, line: str) -> ParsedLine:
        return ParsedLine(line, Level.ERROR if _FAILED_CELL.search(line) else Level.PLAIN)

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        return False


TRACE = TraceFormat()


@lru_cache(_CACHED_USAGES)
def _usage(*cells: str | None) -> TaskUsage:
    cpus, memory, limit, cpu_share, peak_memory, run_time, host = (cell or "" for cell in cells)
    asked = [_size(memory), cpus and f"{cpus} CPU", limit and formatting.short_duration(_seconds(limit))]
    percent = cpu_share.removesuffix("%").partition(".")[0]
    ran_for = run_time and formatting.short_duration(_seconds(run_time))
    used = [_size(peak_memory), percent and f"{percent}% CPU", ran_for]
    return TaskUsage(", ".join(filter(None, asked)), ", ".join(filter(None, used)), host)


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,18}", cell))


def _seconds(cell: str) -> float:
    return int(cell) / 1000 if _is_number(cell) else seconds_in(cell)


def _size(cell: str) -> str:
    return formatting.size(int(cell)) if _is_number(cell) else cell
