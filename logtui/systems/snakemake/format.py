"""The format of Snakemake's log, which is also that of its standard error and of the output of its cluster jobs."""

import re
from collections.abc import Iterable

from logtui.logs.findings import Collector, CollectorSetting
from logtui.logs.log_format import ANY_SCHEDULER, FileSample
from logtui.systems.plain.format import TextFormat
from logtui.systems.slurm.format import OUTPUT as SLURM_OUTPUT
from logtui.systems.toil.format import LEADER as TOIL_LEADER
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import CTIME_STAMP, ctime_as_iso

LOG_SUFFIX = ".snakemake.log"
START_FIELD = r"    (?:input|output|log|jobid|benchmark|reason|wildcards|priority|threads|resources): "
"""The start of any line below the heading of a job's start."""
_STAMP_LINE = re.compile(rf"^\s*\[({CTIME_STAMP})\]\s*$")
_SIGNATURE_LITERALS = ("DAG of jobs", "rule ", "nakefile", ".smk", "Snakemake", " steps (", "a job execution")
_OWN_EXCEPTIONS = ("WorkflowError:", "RuleException:", "CreateCondaEnvironmentException:", "IncompleteFilesException:")
"""The headings by which an excerpt is known that has nothing but an exception."""
_SIGNATURE = re.compile(
    r"(?m)^(?:Building DAG of jobs|Error in rule \S+:\s*$|Exiting because a job execution failed|SNAKEMAKE\s+=="
    r"|\d+ of \d+ steps \([\d.]+%\) done|\w+(?:Error|Exception) in (?:rule \S+ +in )?(?:file|line) .*(?:nakefile|\.smk)"
    rf"|\[{CTIME_STAMP}\]\s+(?:local)?rule \S+:|(?:Missing|Ambiguous)?(?:{'|'.join(_OWN_EXCEPTIONS)})\s*$)"
)
_RUN_CLUE = re.compile(
    r"(?m)^Complete log(?:\(s\))?: .*?([^/\s]+\.snakemake\.log)|^  Workflow ID: (\S+)"
    rf"|^\[({CTIME_STAMP})\]\n(?:.*\n){{0,4}}?(?:    jobid:|Job) ([1-9]\d*)\b"
)
"""What a run's log shares with its standard error alone. In the output of a cluster job, the job's number is 0."""
_LOGGER_LEVEL = re.compile(r"\[(?:DEBUG|INFO|WARNING|ERROR)\] ")
"""What follows the time when a program that runs Snakemake logs Snakemake's lines as its own."""
_TOIL_PREFIX_CHARACTERS = 120
_JOB_DETAIL = re.compile(rf"{START_FIELD}|Job \d+: |(?:local)?(?:rule|checkpoint) \S+:$")
"""A line that describes a job, in names that the user chose. A word such as `ERROR` in it means nothing."""


class SnakemakeFormat(TextFormat):
    """Snakemake's own lines, among those of the programs that it runs and of the scheduler that runs it."""

    name = "snakemake"
    rule_sets = ("snakemake", "nextflow", "toil", ANY_SCHEDULER, "plain")
    markers = (*SLURM_OUTPUT.markers, r"\[(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) ")
    message_start = (
        rf"\[{CTIME_STAMP}\]|Building DAG of jobs|Error in rule \S+:|Shutting down, this might|Complete log\S*: "
        r"|Exiting because a job execution|(?:Rule|MissingInput|MissingOutput)Exception(?::| in )"
    )
    lists_tasks = True
    actors_are_subjects = True
    volatile = re.compile(r"\d+")

    def recognises(self, sample: FileSample) -> bool:
        is_likely = any(literal in sample.text for literal in (*_SIGNATURE_LITERALS, *_OWN_EXCEPTIONS))
        return sample.name.endswith(LOG_SUFFIX) or (is_likely and bool(_SIGNATURE.search(sample.text)))

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """The name of the run's log, the run's id, and the times at which its jobs started."""
        return tuple(dict.fromkeys(" ".join(groups).strip() for groups in _RUN_CLUE.findall(sample.text)))

    def new_collector(self, setting: CollectorSetting) -> Collector:
        from logtui.systems.snakemake.collector import NoticeCollector

        return NoticeCollector(setting)

    def collected_lines(self) -> Iterable[str]:
        from logtui.systems.snakemake.collector import COLLECTED_LINES

        return COLLECTED_LINES

    def parse(self, line: str) -> ParsedLine:
        if stamp := _STAMP_LINE.match(line):
            return ParsedLine("", stamp=ctime_as_iso(stamp[1]))
        is_toils = "] [toil" in line[:_TOIL_PREFIX_CHARACTERS]
        entry = (TOIL_LEADER if is_toils else SLURM_OUTPUT).parse(line)
        if entry.level and _JOB_DETAIL.match(line):
            return entry._replace(level=Level.PLAIN)
        level = _LOGGER_LEVEL.match(entry.message) if entry.stamp else None
        return entry._replace(message=entry.message[level.end() :]) if level else entry


LOG = SnakemakeFormat()
