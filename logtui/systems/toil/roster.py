"""Every task that a leader log issues."""

import re
import sys

from logtui.model import Job, Outcome
from logtui.systems.toil.collector import LeaderCollector
from logtui.systems.toil.task_ids import TASK_ID
from logtui.verdict.roster import Roster, TaskStart, asked_in


class ToilRoster(Roster):
    """The tasks of one leader. Toil logs nothing when one succeeds, and keeps no log of it."""

    pattern = re.compile(
        r"\n(?:\[(?P<stamp>[^\]\n]{19,32})\] )?(?:\S[^\n']{0,200}? )??"
        rf"Issued job '(?P<name>[^'\n]{{1,200}})' (?:.{{1,200}}? )??(?P<id>{TASK_ID})"
        r"(?:.{0,100}? ID: \d+ and (?P<resources>.*))?"
    )

    def see(self, found: re.Match[str], line: int) -> None:
        task, asked = found["id"], asked_in(found["resources"] or "")
        self.start(task, TaskStart(line, sys.intern(found["name"]), task, self.time_of(found["stamp"]), asked=asked))

    def without_end(self, job: Job) -> tuple[Outcome, str]:
        if self.log.collector_as(LeaderCollector).ending:
            return Outcome.SUCCEEDED, "succeeded"
        return Outcome.UNKNOWN, "issued"
