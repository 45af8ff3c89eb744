"""Toil's lines, in each of the forms that it has written them."""

import re

from logtui.diagnosis.log_format import FileSample
from logtui.patterns import lazy
from logtui.systems.plain.format import TextFormat, level_of
from logtui.systems.slurm.format import SLURM_NEEDLES
from logtui.systems.toil.collector import JOB_ID, TaskCollector, find_job_id
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import ISO_STAMP

_WORD = r"(?P<level>DEBUG|INFO|WARNING|ERROR|CRITICAL)"
_PREFIXES = [
    lazy(prefix)
    for prefix in (
        rf"\[(?P<stamp>{ISO_STAMP})\] \[[^\]]{{1,80}}\] \[(?P<level>[TDIWEC])\] \[[^\]]{{1,100}}\] ?",
        rf"{_WORD}:[\w.-]{{1,80}}:(?P<stamp>)",
        rf"\S{{1,100}} (?P<stamp>{ISO_STAMP}) \S{{1,40}} {_WORD} [\w.-]{{1,80}}: ?",
        rf"(?P<stamp>{ISO_STAMP}) - [\w.-]{{1,80}} - {_WORD} - ",
    )
]
# Before 4.0 a worker's log was quoted with the job's id and four spaces in front of each line.
_QUOTED = lazy(r"(\w/\w/job\w{4,12}|kind-\S{1,200}/instance\S{4,20}|[0-9a-f-]{36})    ")
_LEVELS = {"W": Level.WARNING, "E": Level.ERROR, "C": Level.ERROR}
_LEADER = lazy(
    r"Issued job |Job failed with exit value|Finished toil run|Log from job |despite job failing"
    r"|Resolved Toil run paths|^toil\.[\w.]{1,80}\.(?:InsufficientSystemResources|FailedJobsException)"
    r"|\[toil\.(?:leader|common)\]|:toil\.leader:|^Processing job '|^Running Toil version|^Path to job store directory",
    re.MULTILINE,
)
_START = lazy(r"(?m)^(?!\s).{0,200}?Running Toil version")
_RANDOM_NAMES = lazy(r"instance-{0,2}(\w{8})|toilwf-(\w+)|\b\w/\w/job(\w{4,12})|\b([0-9a-f]{8}-[0-9a-f-]{27}) v\d")
SCHEDULER_FILE = lazy(r"toil_[\w-]{36}\.(\d+)\.\w+\.(?:out|err)\.log")
ROTATED = "rotated "
"""Starts the clue that ties a log to its backup, in the same folder only."""
_WORKER = lazy(r"TOIL WORKER OUTPUT LOG|\[toil\.worker\]|:toil\.worker:")


class ToilFormat(TextFormat):
    rule_sets = ("toil", "slurm", "plain")
    needles = (
        *SLURM_NEEDLES,
        b"issued job ",
        b"log from job",
        b"insufficientsystem",
        b"batch system left",
        b"] [w] [",
        b"] [e] [",
        b"] [c] [",
        b"=====",
        b"exit reason",
        b"toil run",
        b"toil version",
        b"toil worker ",
    )
    collector = TaskCollector
    volatile = lazy(rf"{JOB_ID}|\bv\d+\b|(?<=host )\S+")

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map("".join, _RANDOM_NAMES.findall(f"{sample.name} {sample.text}"))))

    def parse(self, line: str) -> ParsedLine:
        text = line.lstrip()
        indent = line[: len(line) - len(text)]
        prefix = _PREFIXES[0].match(text) or next(filter(None, (old.match(text) for old in _PREFIXES[1:])), None)
        message = text[prefix.end() :] if prefix else text
        if quoted := _QUOTED.match(message):
            inner = self.parse(message[quoted.end() :][:2000] if not _QUOTED.match(message, quoted.end()) else "")
            return ParsedLine("\t" + inner.message, inner.level, prefix["stamp"] if prefix else "", quoted[1])
        task = find_job_id(message)
        level = _LEVELS.get(prefix["level"][0], Level.PLAIN) if prefix else level_of(message)
        return ParsedLine(indent + message, level, prefix["stamp"] if prefix else "", task[0] if task else "")


class LeaderFormat(ToilFormat):
    name = "toil-leader"

    def recognises(self, sample: FileSample) -> bool:
        is_likely = "oil" in sample.text or "ob " in sample.text
        return is_likely and bool(_LEADER.search(sample.text))

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        is_half = sample.name.endswith(".1") or not _START.search(sample.text)
        return (*super().clues(sample), *[ROTATED + sample.name.removesuffix(".1")] * is_half)


class WorkerFormat(ToilFormat):
    name = "toil-worker"

    def recognises(self, sample: FileSample) -> bool:
        return bool(_WORKER.search(sample.text))

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(r"failed_.+\d{3}\.log", name) or SCHEDULER_FILE.fullmatch(name))


LEADER = LeaderFormat()
WORKER = WorkerFormat()
