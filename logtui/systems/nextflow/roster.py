"""Every task of a run, from its log or from its trace file, and what the trace says that each asked for and used."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, Outcome
from logtui.sources.listing import may_be_file
from logtui.systems.nextflow.collector import HASH, RunCollector
from logtui.systems.nextflow.trace import TRACE, TraceCollector, TraceColumns, TraceRow
from logtui.systems.nextflow.work_folders import BOTH_STREAMS, STDERR, STDOUT, find_work_folder
from logtui.verdict.history_table import HistoryRow
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.roster import Roster, TaskStart
from logtui.verdict.task_evidence import places_in

_CACHED_MINUTES = 8


class RunRoster(Roster):
    """The tasks in a run's log. Two that run at once may share their hash, so each goes by its name too."""

    pattern = re.compile(
        r"\n(?:(?P<minute>\S{4,15} \d\d:\d\d):(?P<second>\d\d\.\d{3}) \[[^\]\n]{1,100}+\] \w++ ++\S++ - )?(?:"
        rf"\[(?:PROCESS (?P<agents>{HASH})\]|(?P<hash>{HASH})\] (?P<how>Submitted|Re-submitted|Cached) process >)"
        r" (?P<name>.*)"
        r"|Task completed > TaskHandler\[(?:jobId: (?P<on_grid>[^;\n]++); )?id: \d++; name: (?P<completed>.{0,1000}?)"
        rf"; status: \w++; exit: (?(on_grid)0|[0-]); error: -; workDir: .*/(?P<folder>{HASH})[0-9a-f]{{24}}"
        r"|\[\w++\] submitted process .{1,1000}? > jobId: (?P<job_id>[^;\n]{1,200})"
        r"|(?:Workflow started|Flow starting) -- trace file: (?P<trace>.{1,1000}))"
    )

    def __init__(self, log: ScannedLog, first_line: int) -> None:
        super().__init__(log, first_line)
        self._job_id = ""
        """The id from the line that comes just before a task's own start."""
        self._trace_path = ""
        self._trace: _TraceReader | None = None
        self._start_of_minute = lru_cache(_CACHED_MINUTES)(lambda minute: self.time_of(f"{minute}:00.000"))

    def see(self, found: re.Match[str], line: int) -> None:
        minute = self._start_of_minute(found["minute"]) if found["minute"] else None
        time = minute and minute + float(found["second"])
        if found["folder"]:
            self.end((found["folder"], found["completed"]), time)
        elif task_hash := found["hash"] or found["agents"]:
            key, is_cached = (task_hash, found["name"].strip()), found["how"] == "Cached"
            self.start(key, TaskStart(line, key[1], task_hash, None if is_cached else time, self._job_id))
            self._job_id = ""
            if is_cached:
                self.end(key, None, "cached")
        elif found["job_id"]:
            self._job_id = found["job_id"]
        else:
            self._trace_path = found["trace"].strip()

    def advance(self, inputs: DiagnosisInput) -> bool:
        if super().advance(inputs):
            return True
        trace = self._open_trace(inputs)
        if trace and (self._trace is None or self._trace.log is not trace):
            self._trace = _TraceReader(trace)
        rows = self._trace.next_rows() if self._trace else None
        self.usage |= {(row.hash, row.name): row.usage for row in rows or ()}
        return rows is not None

    def logs_of(self, task: HistoryRow, inputs: DiagnosisInput) -> Iterator[Path]:
        work_root = self.log.collector_as(RunCollector).run.work_root
        return _logs_in(find_work_folder(inputs.links, work_root, "", task.id))

    def _open_trace(self, inputs: DiagnosisInput) -> ScannedLog | None:
        """The trace that the log names or, failing that, the last by name of those among the job's files."""
        places = places_in(inputs.links.folder, self._trace_path) if self._trace_path else []
        named = (inputs.links.file(place) for place in places if may_be_file(place))
        files = (file for file in (*named, *reversed(inputs.files)) if file and file.format is TRACE)
        return next(map(inputs.open, files), None)


class TraceRoster(Roster):
    """The tasks in a trace file that was given with no log."""

    pattern = re.compile(r"\n(.+)")

    def see(self, found: re.Match[str], line: int) -> None:
        columns = self.log.collector_as(TraceCollector).columns
        if row := columns.row(found[1]) if columns else None:
            task_id, started = row.hash or f"line {line}", row.started
            self.start(line, TaskStart(line, row.name, task_id, started, row.cells.get("native_id", "")))
            self.usage[task_id, row.name] = row.usage
            if row.status in ("COMPLETED", "CACHED"):
                self.end(line, None, "cached" if row.status == "CACHED" else "succeeded", row.seconds)

    def logs_of(self, task: HistoryRow, inputs: DiagnosisInput) -> Iterator[Path]:
        return _logs_in(find_work_folder(inputs.links, "", "", task.id) if re.fullmatch(HASH, task.id) else None)

    def without_end(self, job: Job) -> tuple[Outcome, str]:
        return Outcome.UNKNOWN, "cut off"


class _TraceReader:
    """The rows of a trace file, a block at a time."""

    def __init__(self, log: ScannedLog) -> None:
        self.log = log
        self._columns: TraceColumns | None = None
        self._next_line = log.index.first

    def next_rows(self) -> list[TraceRow] | None:
        """The rows up to the end of the next block. None if there are no more lines."""
        index = self.log.index
        if self._next_line > index.last:
            return None
        last = index.blocks[index.block_at(self._next_line)].last
        lines = [text for _, text in index.between(self._next_line, last)]
        self._columns = self._columns or next(filter(None, map(TraceColumns.of, lines)), None)
        self._next_line = last + 1
        return list(filter(None, map(self._columns.row, lines))) if self._columns else []


def _logs_in(folder: Path | None) -> Iterator[Path]:
    return (folder / name for name in (BOTH_STREAMS, STDERR, STDOUT)) if folder else iter(())
