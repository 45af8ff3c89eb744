"""Every job that a run's log starts."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from logtui.logs.scanned_log import ScannedLog
from logtui.systems.snakemake.collector import NoticeCollector
from logtui.systems.snakemake.job_logs import paths_of_logs
from logtui.systems.snakemake.ledger import job_id_in
from logtui.text.timestamps import CTIME_STAMP, ctime_as_iso
from logtui.verdict.history_table import HistoryRow
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.roster import UNNAMED, Roster, TaskStart, asked_in


class SnakemakeRoster(Roster):
    """The jobs of one run. A job's block is read a line at a time, since it may lie across two blocks of the file."""

    pattern = re.compile(
        rf"\n *(?:\[(?P<stamp>{CTIME_STAMP})\]$"
        r"|(?:local)?(?:rule|checkpoint) (?P<rule>[^\s:,]{1,300}):$"
        r"|(?P<field>jobid|log|wildcards|threads|resources): (?P<value>.+)"
        r"|Finished job(?:id:)? (?P<finished>\d+)(?: \(Rule: (?P<finished_rule>[^\s)]+)\))?"
        r"|Job (?P<with_message>\d+): "
        r"|(?:Job|Submitted job) (?P<submitted>\d+) (?:has been submitted )?with \w+ jobid "
        r"(?P<external>'[^'\n]+|\S+)(?: \(log: (?P<job_log>.+)\))?"
        r"|(?P<failure>Error in (?:rule|group) ))",
        re.MULTILINE,
    )

    def __init__(self, log: ScannedLog, first_line: int, end_line: int) -> None:
        super().__init__(log, first_line, end_line)
        self._stamp, self._stamp_line = "", 0
        self._time: float | None = None
        self._heading: tuple[int, str] | None = None
        """The line and the rule of the block whose fields are being read."""
        self._fields: dict[str, str] = {}
        self._is_in_failure = self._has_failures = False

    @classmethod
    def of_latest_run(cls, log: ScannedLog) -> "SnakemakeRoster | None":
        """The roster of the last run in a log that was no dry run or the like, if it has one."""
        runs = log.collector_as(NoticeCollector).runs(is_at_end=False)
        ends = [*(run.first_line for run in runs[1:]), sys.maxsize]
        real = [(run.first_line, end) for run, end in zip(runs, ends, strict=True) if not run.ran_nothing]
        return cls(log, *real[-1]) if real else None

    def see(self, found: re.Match[str], line: int) -> None:
        if found["field"]:
            self._fields[found["field"]] = found["value"].rstrip()
            return
        self._end_block()
        if self._has_failures and self.log.collector_as(NoticeCollector).is_quoted(line):
            return
        if stamp := found["stamp"]:
            if stamp != self._stamp:
                self._time = self.time_of(ctime_as_iso(stamp))
            self._stamp, self._stamp_line, self._is_in_failure = stamp, line, False
        elif found["rule"]:  # a group's failure lists its jobs in such blocks too
            is_start = not (self._is_in_failure and found[0].startswith("\n "))
            self._heading, self._fields = (line, found["rule"]) if is_start else None, {}
        elif number := found["finished"]:
            if found["finished_rule"] and (task := self.under_way.get(number)) and task.name == UNNAMED:
                self.under_way[number] = task._replace(name=sys.intern(found["finished_rule"]))
            self.end(number, self._time)
        elif (number := found["with_message"]) and line == self._stamp_line + 1:
            self.start(number, TaskStart(line, UNNAMED, f"jobid {number}", self._time))
        elif task := self.under_way.get(found["submitted"]):
            job_id = job_id_in(found["external"].strip("'"))
            paths = ", ".join(filter(None, [task.log_paths, found["job_log"]]))
            self.under_way[found["submitted"]] = task._replace(job_id=job_id, log_paths=paths)
        elif found["failure"]:
            self._is_in_failure = self._has_failures = True

    def advance(self, inputs: DiagnosisInput) -> bool:
        if super().advance(inputs):
            return True
        self._take_in_block()  # the log may end in it
        return False

    def logs_of(self, task: HistoryRow, inputs: DiagnosisInput) -> Iterator[Path]:
        return paths_of_logs(inputs.links.folder, task.log_paths, task.job_id)

    def _end_block(self) -> None:
        self._take_in_block()
        self._heading = None

    def _take_in_block(self) -> None:
        """Start the job whose block is being read, or bring it up to date."""
        fields = self._fields
        if self._heading and (number := fields.get("jobid")):
            line, rule = self._heading
            name = f"{rule} ({fields['wildcards']})" if "wildcards" in fields else rule
            threads = f"threads={fields['threads']}, " if "threads" in fields else ""
            asked = asked_in(threads + fields.get("resources", ""))
            task = TaskStart(line, name, f"jobid {number}", self._time, "", asked, fields.get("log", ""))
            self.start(number, task)
            if self.under_way[number].line == line:
                self.under_way[number] = task
