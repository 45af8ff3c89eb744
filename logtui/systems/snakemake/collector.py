"""The collector that reads the notices in Snakemake's log, and sorts them into runs."""

import re
from bisect import bisect_left
from itertools import compress

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.systems.snakemake.ledger import SnakemakeRun
from logtui.systems.snakemake.notices import FIELD, NOTICE_LINES, ROUTINE, Notice, NoticeKind, notice_at
from logtui.text.skimming import SkimmedLines

_GROUP_MEMBERS = re.compile(r"^\s+jobs:$")
"""The line below which the failure of a group of jobs lists them, in blocks like those with which they started."""
_USER = re.compile(r"^  User: (?P<user>\S{1,100})$")
_VERSION = re.compile(r"^\s+Snakemake version: (?P<version>\S{1,40})")
_COPIED_LOG = re.compile(r"^\s*Logfile .{1,1000}:$")
_RULER = re.compile(r"^\s*==========+$")
COLLECTED_LINES = (*NOTICE_LINES, *(each.pattern for each in (_GROUP_MEMBERS, _COPIED_LOG, _RULER, _USER, _VERSION)))


class NoticeCollector(Collector):
    """A collector that also follows each run that has written to the log."""

    routine = ROUTINE

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.first_notice_line: int | None = None
        self.version = ""
        self.user = ""
        self._stamp = ""
        self._stamp_line = 0
        self._block: Notice | None = None
        """The block that the next fields belong to."""
        self._waiting_block: Notice | None = None
        """The same block, while the runs have not been given it because fields that they need may follow."""
        self._is_block_early = False
        """Whether the block was given to the runs only because the log ended there."""
        self._last_failure: Notice | None = None
        self._runs = [SnakemakeRun(setting, setting.first_line)]
        self._launch: Notice | None = None
        """A launch in the middle of a run. It is that of a copy of Snakemake, unless it goes on to plan a run."""
        self._loose_fields: dict[str, str] = {}
        """The fields since the last timestamp that are in no block, which are those of a group's failure."""
        self._is_in_failed_group = False
        self._copy_heading_line: int | None = None
        self._copy_ruler: Finding | None = None
        """The line that opened the copy of a log that is being read."""
        self._copy_edges: list[int] = []
        """The lines that have opened and closed such copies, in turn."""

    def is_quoted(self, line: int) -> bool:
        """Whether a line is that of a job's script or of its copied log, and so not the run's own."""
        return bisect_left(self._copy_edges, line) % 2 == 1 or line in self.quoted_code

    def runs(self, *, is_at_end: bool) -> list[SnakemakeRun]:
        """The runs so far, oldest first. At the end of the log, a failure's block is taken to be complete."""
        if is_at_end and self._waiting_block and self._waiting_block.kind is NoticeKind.FAILED:
            self._pass_on_block()
            self._is_block_early = True
        return self._runs

    @property
    def takes_routine(self) -> bool:
        is_in_doubt = self._copy_ruler or self._launch or not self.first_notice_line
        return super().takes_routine and not is_in_doubt and self._runs[-1].is_at_work

    def see_routine(self, lines: SkimmedLines) -> None:
        self._end_block()
        run = self._runs[-1]
        if None in lines.tasks:
            run.note_selection()
        if any(lines.tasks):
            run.see_routine(*lines.with_task())
            run.last_work_line = max(compress(lines.lasts, lines.tasks))

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message = finding.entry.message.rstrip()
        if self._is_copied(finding, message):
            return
        if finding.entry.stamp:
            self._stamp, self._stamp_line = finding.entry.stamp, finding.line
        if not message:
            self._end_block()
        elif found := FIELD.match(message):
            self._see_field(found, finding.line)
        elif _GROUP_MEMBERS.match(message):
            self._is_in_failed_group = True
        elif version := _VERSION.match(message):
            self.version = version["version"]
        elif (user := _USER.match(message)) and not self.version:  # the header names the user first
            self.user = user["user"]
        elif notice := notice_at(
            finding.line, message, self._stamp, is_below_stamp=finding.line - self._stamp_line <= 1
        ):
            self._see_heading(notice, is_indented=message[0].isspace())

    def _is_copied(self, finding: Finding, message: str) -> bool:
        """Whether a line belongs to a job's log that is copied into this one, between two equal rulers."""
        if opening := self._copy_ruler:
            if message == opening.entry.message.rstrip():
                self._copy_ruler = None
                self._copy_edges.append(finding.line)
                if self._last_failure:
                    self._last_failure.copied_logs.append((opening.line + 1, finding.line - 1))
                    self._runs[-1].note_trouble(finding.line)
            return True
        if _COPIED_LOG.match(message):
            self._copy_heading_line = finding.line
        elif self._copy_heading_line == finding.line - 1 and _RULER.match(message):
            self._copy_ruler = finding
            self._copy_edges.append(finding.line)
        return self._copy_ruler is not None

    def _see_field(self, found: re.Match[str], line: int) -> None:
        name, value = found["name"], found["value"]
        if (block := self._block) is None:
            self._loose_fields[name] = value
            return
        block.add_field(name, value, line)
        if block.kind is NoticeKind.FAILED:
            self._runs[-1].note_trouble(line)
            if self._is_block_early and (name == "jobid" or (name, block.fields.get("jobid", "0")) == ("output", "0")):
                self.must_start_again = True  # it may have been taken for another job's
            elif not self._waiting_block:
                self._runs[-1].see_more_of_failure(block)
        elif not self._waiting_block:
            self._runs[-1].see_more_of_start(block)
        elif name == "jobid":
            self._pass_on_block()

    def _see_heading(self, notice: Notice, *, is_indented: bool) -> None:
        self._pass_on_block()
        self.first_notice_line = self.first_notice_line or notice.line
        if notice.kind is NoticeKind.STARTED and notice.is_block and self._is_in_failed_group and is_indented:
            notice.kind = NoticeKind.FAILED
            if "log" in self._loose_fields:
                notice.fields["group_log"] = self._loose_fields["log"]
        if notice.kind is NoticeKind.FAILED:
            self._last_failure = notice
        self._block = self._waiting_block = notice if notice.is_block else None
        self._is_block_early = False
        if not notice.is_block:
            self._pass_on(notice)

    def _end_block(self) -> None:
        self._pass_on_block()
        self._block, self._loose_fields, self._is_in_failed_group = None, {}, False

    def _pass_on_block(self) -> None:
        if self._waiting_block:
            self._pass_on(self._waiting_block)
            self._waiting_block = None

    def _pass_on(self, notice: Notice) -> None:
        """Give a notice to the latest run, or to a new one if it shows that the launch above it was a run's."""
        run = self._runs[-1]
        if notice.kind is NoticeKind.LAUNCHED:
            self._launch = notice
        elif notice.kind in (NoticeKind.STARTED, NoticeKind.FINISHED, NoticeKind.FAILED):
            self._launch = None
        if self._launch and not (run.count or run.is_over):
            run.has_start, self._launch = True, None
        elif self._launch and (run.has_stopped or notice.kind in (NoticeKind.PLANNED, NoticeKind.RAN_NOTHING)):
            run = SnakemakeRun(self.setting, self._launch.line)
            run.has_start, self._launch = True, None
            self._runs.append(run)
        run.see(notice)
