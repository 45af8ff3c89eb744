"""The formats of Toil's leader and worker logs, with each of the line prefixes that Toil has written."""

import re
from collections.abc import Iterable

from logtui.logs.findings import Collector, CollectorSetting
from logtui.logs.log_format import ANY_SCHEDULER, FileSample
from logtui.systems.plain.format import TROUBLE_MARKERS, TextFormat, level_of
from logtui.systems.toil.task_ids import TASK_ID, find_task_id
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import ISO_STAMP

_LEVEL_NAME = r"(?P<level>DEBUG|INFO|WARNING|ERROR|CRITICAL)"
_PREFIX = re.compile(rf"\[(?P<stamp>{ISO_STAMP})\] \[[^\]]{{1,80}}\] \[(?P<level>[TDIWEC])\] \[[^\]]{{1,100}}\] ?")
"""The usual prefix of a line: `[time] [thread] [level] [logger]`."""
_OLD_PREFIXES = (
    re.compile(rf"{_LEVEL_NAME}:[\w.-]{{1,80}}:(?P<stamp>)"),
    re.compile(rf"\S{{1,100}} (?P<stamp>{ISO_STAMP}) \S{{1,40}} {_LEVEL_NAME} [\w.-]{{1,80}}: ?"),
    re.compile(rf"(?P<stamp>{ISO_STAMP}) - [\w.-]{{1,80}} - {_LEVEL_NAME} - "),
)
"""The prefixes of earlier releases. Each has the groups `stamp` and `level`, as `_PREFIX` does."""
_OLD_QUOTE_PREFIX = re.compile(r"(\w/\w/job\w{4,12}|kind-\S{1,200}/instance\S{4,20}|[0-9a-f-]{36})    ")
"""The task's id and four spaces, which stood in front of each line of a quoted worker's log before Toil 4.0."""
_LONGEST_QUOTED_LINE = 2000
_LEVELS = {"W": Level.WARNING, "E": Level.ERROR, "C": Level.ERROR}
"""The level that each initial of a level's name stands for."""
_LEADER_SIGNATURE = re.compile(
    r"Issued job |Job failed with exit value|Finished toil run|Log from job |despite job failing"
    r"|Resolved Toil run paths|^toil\.[\w.]{1,80}\.(?:InsufficientSystemResources|FailedJobsException)"
    r"|\[toil\.(?:leader|common)\]|:toil\.leader:|^Processing job '|^Running Toil version|^Path to job store directory",
    re.MULTILINE,
)
"""Text that shows a log to be a leader's."""
_WORKER_SIGNATURE = re.compile(r"TOIL WORKER OUTPUT LOG|\[toil\.worker\]|:toil\.worker:")
"""Text that shows a log to be a worker's, unless it is a leader's that quotes one."""
_NAMED_TASK = re.compile(rf"(?:' |[Jj]ob: |ID )(?:{TASK_ID})")
"""A task's id where Toil puts it, as after the task's name."""
_WORKFLOW_START = re.compile(r"(?m)^(?!\s).{0,200}?Running Toil version")
_RANDOM_NAMES = re.compile(
    r"instance-{0,2}(\w{8})|toilwf-(\w+)|\b\w/\w/job(\w{4,12})|\b([0-9a-f]{8}-[0-9a-f-]{27}) v\d"
)
"""The random characters in the id of a task or a workflow, in whichever one of the groups matches."""
SCHEDULER_FILE = re.compile(r"toil_[\w-]{36}\.(?P<batch_id>\d+)\.(?P<job_id>\w+)\.(?:out|err)\.log")
"""The name of the file into which Toil has the scheduler write an attempt's output."""
ROTATION_CLUE = "rotated "
"""The prefix of the clue that ties a rotated log to its backup, in the same folder only."""


class ToilFormat(TextFormat):
    """The line syntax that Toil's leader and worker logs share."""

    rule_sets = ("toil", ANY_SCHEDULER, "plain")
    markers = (*TROUBLE_MARKERS, *(rf"\] \[{initial}\] \[" for initial in _LEVELS))
    message_start = (
        rf"(?<!: )(?:\[{ISO_STAMP}\] \[[^\]]{{1,80}}\] \[[TDIWEC]\] |(?:DEBUG|INFO|WARNING|ERROR):toil[\w.]*:)"
        r"|Exit reason: |=========>|<========="
    )
    actors_are_subjects = True
    volatile = re.compile(rf"{TASK_ID}|\bv\d+\b|(?<=host )\S+")
    boilerplate = re.compile(
        r"(?<=from job )at time \S+ [\d:]+(?=: )|(?<=' )kind-[\w.-]+/instance-|with (?:job batch system|ID kind-\S+)"
        r"|\(indicating failure\)|(?<= )file:\S+(?= kind-)|Due to failure we are|accelerators: \[\], preemptible: \w+"
    )

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """The random characters of each task's or workflow's id in the file's name and text."""
        names = ["".join(groups) for groups in _RANDOM_NAMES.findall(f"{sample.name} {sample.text}")]
        return tuple(dict.fromkeys(names))

    def writes(self, line: str) -> bool:
        """Whether a line names a task or is one of the leader's notices, which have no prefix in its own file."""
        from logtui.systems.toil.collector import COLLECTED_LINES

        return line.startswith(COLLECTED_LINES) or bool(_NAMED_TASK.search(line) or _LEADER_SIGNATURE.match(line))

    def new_collector(self, setting: CollectorSetting) -> Collector:
        from logtui.systems.toil.collector import LeaderCollector

        return LeaderCollector(setting)

    def collected_lines(self) -> Iterable[str]:
        from logtui.systems.toil.collector import COLLECTED_LINES

        return map(re.escape, COLLECTED_LINES)

    def parse(self, line: str) -> ParsedLine:
        """Parse a line. The message of one that is quoted from a worker's log starts with white space."""
        text = line.lstrip()
        indent = line[: len(line) - len(text)]
        prefix = _PREFIX.match(text) or _match_old_prefix(text)
        message = text[prefix.end() :] if prefix else text
        stamp = prefix["stamp"] if prefix else ""
        if quote := _OLD_QUOTE_PREFIX.match(message):
            quoted_line = message[quote.end() :][:_LONGEST_QUOTED_LINE]
            # A quote that directly holds another is dropped, which limits the recursion.
            is_nested = _OLD_QUOTE_PREFIX.match(message, quote.end())
            inner = self.parse("" if is_nested else quoted_line)
            return ParsedLine("\t" + inner.message, inner.level, stamp, quote[1])
        level = _LEVELS.get(prefix["level"][0], Level.PLAIN) if prefix else level_of(message)
        return ParsedLine(indent + message, level, stamp, find_task_id(message), prefix is not None and not level)


def _match_old_prefix(text: str) -> re.Match[str] | None:
    for pattern in _OLD_PREFIXES:
        if prefix := pattern.match(text):
            return prefix
    return None


class LeaderFormat(ToilFormat):
    """The log of the leader, the process that runs a workflow: its standard error, or its --logFile."""

    name = "toil-leader"
    lists_tasks = True

    def recognises(self, sample: FileSample) -> bool:
        # "Toil" and "job ", with or without a capital, are quicker to find than the pattern.
        is_likely = "oil" in sample.text or "ob " in sample.text
        return is_likely and bool(_LEADER_SIGNATURE.search(sample.text))

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """The random names in the file and, if it may be either half of a rotated log, the name that both share."""
        clues = super().clues(sample)
        may_be_rotated = sample.name.endswith(".1") or not _WORKFLOW_START.search(sample.text)
        if may_be_rotated:
            return (*clues, ROTATION_CLUE + sample.name.removesuffix(".1"))
        return clues


class WorkerFormat(ToilFormat):
    """The log of one attempt at a task, in a file of its own, as Toil or the scheduler saved it."""

    name = "toil-worker"

    def recognises(self, sample: FileSample) -> bool:
        return bool(_WORKER_SIGNATURE.search(sample.text))

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(r"failed_.+\d{3}\.log", name) or SCHEDULER_FILE.fullmatch(name))


LEADER = LeaderFormat()
WORKER = WorkerFormat()
