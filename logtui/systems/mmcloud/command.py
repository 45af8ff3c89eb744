"""The output of the `float` command, saved or pasted, when the OpCenter has refused what it asked for."""

import re

from logtui.logs.log_format import FileSample
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, Outcome
from logtui.systems.mmcloud.records import JOB_ID
from logtui.systems.plain.format import TextFormat
from logtui.verdict.facts import AttemptFacts, Authority, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.ranking import Candidate, Ranking, rank, rule_signs
from logtui.verdict.streams import job_id_from_file

_MAX_LINES = 60
"""A longer file is the log of something that runs `float`, and is left to that program's system."""
_REFUSAL = re.compile(r"(?m)^.{0,40}\bError: .{1,400} \(code: (\d{4})\)\.?$")
_COMMAND = re.compile(
    r"(?m)(?:^|[ /])(?:mm)?float (?:-|submit|sbatch|show|list|log|cancel|migrate|modify|resume|rerun)"
)
_OWN_CODES = ("8", "9")
"""The first digits of codes that are MMCloud's even with no command in sight. WebSocket has 1000 and up."""
_SUBMITTED = re.compile(rf'\s*"?id"?: "?{JOB_ID.pattern}\b')
"""The line with which `float submit` gives the new job's id."""


class CommandFormat(TextFormat):
    """A few lines with an error of the `float` command, such as `Error: Invalid argument (code: 1003)`."""

    name = "mmcloud-command"
    rule_sets = ("mmcloud",)

    def recognises(self, sample: FileSample) -> bool:
        if "(code: " not in sample.text or "autosave" in sample.name or sample.text.count("\n") > _MAX_LINES:
            return False
        refusal = _REFUSAL.search(sample.text)
        return refusal is not None and (refusal[1].startswith(_OWN_CODES) or bool(_COMMAND.search(sample.text)))


COMMAND = CommandFormat()


def refused_job(inputs: DiagnosisInput, log: ScannedLog) -> JobFacts:
    """The job that a command's output stands for. It failed with the last error, unless a job was submitted later."""
    refused_at = None
    for line, text in log.index.between(log.index.first, log.last_scanned_line):
        if _REFUSAL.match(text):
            refused_at = line
        elif _SUBMITTED.match(text):
            refused_at = None
    said = Statement(
        Authority.SCHEDULER,
        Outcome.FAILED if refused_at else Outcome.UNKNOWN,
        [_refusal(log, refused_at)] if refused_at else [],
        time=log.time_near(log.last_scanned_line),
        trouble_seen="A command was refused, and a job was submitted after that",
    )
    return JobFacts(job_id_from_file(inputs), [AttemptFacts([said])], main=LogRange(log.name))


def _refusal(log: ScannedLog, line: int) -> Ranking:
    finding = log.finding(line)
    return rank([Candidate(log, finding, {**rule_signs(finding), "stopped_the_job": 1})])
