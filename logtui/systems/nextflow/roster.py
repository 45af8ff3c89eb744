"""Every task of a run, from its log or from its trace file, and what the trace says that each asked for and used."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from logtui.logs.found_log import FoundLog
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, Outcome
from logtui.sources.listing import may_be_file
from logtui.support.errors import LogtuiError
from logtui.systems.nextflow.collector import RunCollector
from logtui.systems.nextflow.format import HASH
from logtui.systems.nextflow.trace import TRACE, TraceCollector, TraceColumns
from logtui.systems.nextflow.work_folders import find_work_folder, logs_in
from logtui.text.line_index import LineIndex
from logtui.verdict.history_table import HistoryRow, TaskUsage
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.roster import Roster, TaskStart
from logtui.verdict.task_evidence import places_in

_CACHED_MINUTES = 8
_HASH = re.compile(rf"\b{HASH}\b")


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
        self._trace: _TraceLines | None = None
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
        if self._trace is None or self._trace.is_replaced():
            self._trace = self._open_trace(inputs)
        return self._trace is not None and self._trace.advance()

    def usage_of(self, task_id: str, name: str) -> TaskUsage | None:
        return self._trace.usage_of(task_id, name) if self._trace else None

    def logs_of(self, task: HistoryRow, inputs: DiagnosisInput) -> Iterator[Path]:
        work_root = self.log.collector_as(RunCollector).run.work_root
        return logs_in(find_work_folder(inputs.links, work_root, "", task.id))

    def _open_trace(self, inputs: DiagnosisInput) -> "_TraceLines | None":
        """The trace that the log names or, failing that, the last by name of those among the job's files."""
        places = places_in(inputs.links.folder, self._trace_path) if self._trace_path else []
        named = (inputs.links.file(place) for place in places if may_be_file(place))
        for file in (*named, *reversed(inputs.files)):
            if file and file.format is TRACE:
                with suppress(OSError, LogtuiError):
                    return _TraceLines(file)
        return None


class TraceRoster(Roster):
    """The tasks in a trace file that was given with no log."""

    pattern = re.compile(r"\n(.+)")

    def __init__(self, log: ScannedLog) -> None:
        super().__init__(log, log.index.first)
        self._usage: dict[tuple[str, str], TaskUsage] = {}

    def usage_of(self, task_id: str, name: str) -> TaskUsage | None:
        return self._usage.get((task_id, name))

    def see(self, found: re.Match[str], line: int) -> None:
        columns = self.log.collector_as(TraceCollector).columns
        if row := columns.row(found[1]) if columns else None:
            task_id, started = row.hash or f"line {line}", row.started
            self.start(line, TaskStart(line, row.name, task_id, started, row.cells.get("native_id", "")))
            self._usage[task_id, row.name] = row.usage
            if row.status in ("COMPLETED", "CACHED"):
                self.end(line, None, "cached" if row.status == "CACHED" else "succeeded", row.seconds)

    def logs_of(self, task: HistoryRow, inputs: DiagnosisInput) -> Iterator[Path]:
        return logs_in(find_work_folder(inputs.links, "", "", task.id) if _HASH.fullmatch(task.id) else None)

    def without_end(self, job: Job) -> tuple[Outcome, str]:
        return Outcome.UNKNOWN, "cut off"


class _TraceLines:
    """The lines of a trace file by their hashes. Each is taken apart only when its task is shown."""

    def __init__(self, file: FoundLog) -> None:
        self._index = LineIndex.open(file.path, file.prefix, file.pasted)
        self._columns: TraceColumns | None = None
        self._lines: dict[str, str] = {}
        """The line with each hash or, if several have it, all of them with an LF between."""

    def is_replaced(self) -> bool:
        """Look for new lines, and say whether the file is another by now, or has gone."""
        try:
            return self._index.recheck() is not None
        except (OSError, LogtuiError):
            return True

    def advance(self) -> bool:
        """Read one more block, and say whether there was one."""
        index, lines = self._index, self._lines
        first = index.last + 1
        with suppress(OSError):
            index.grow(include_partial_line=False)
            for _, line in index.between(first, index.last):
                self._columns = self._columns or TraceColumns.of(line)
                if found := _HASH.search(line):
                    lines[found[0]] = f"{lines[found[0]]}\n{line}" if found[0] in lines else line
        return index.last >= first

    def usage_of(self, task_hash: str, name: str) -> TaskUsage | None:
        lines = self._lines.get(task_hash, "").split("\n")
        rows = list(filter(None, map(self._columns.row, lines))) if self._columns else []
        return next((row.usage for row in rows if len(rows) == 1 or row.name == name), None)
