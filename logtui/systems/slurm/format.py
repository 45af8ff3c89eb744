"""The format of a Slurm job's output, and the nodes that it names."""

import re
from collections.abc import Iterable

from logtui.logs.log_format import FileSample
from logtui.systems.plain.format import TextFormat, parse_text
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import ISO_STAMP
from logtui.verdict.segments import Segment

CANCEL_BANNER = re.compile(
    rf"\*\*\* (?:(?:JOB|STEP) (?P<job>\d+)\S* )(?:ON (?P<node>\S+) )?CANCELLED AT (?P<time>{ISO_STAMP})?"
)
"""The line with which Slurm announces that it has stopped a job or a step, for whatever reason."""
_PREFIX = re.compile(
    rf"(?: {{0,5}}(?P<rank>\d{{1,6}}): )?(?:\[(?P<stamp>{ISO_STAMP})\] )?"
    r"(?:(?P<program>slurmstepd[\w.-]{0,64}|srun|sbatch|salloc|yhrun): )?"
)
_SIGNATURE_LITERALS = ("slurm", "run: ", "sbatch", "salloc", "*** ", "oom", "execve(", "(exit code")
"""Literals that are sought before `_SIGNATURE` is tried, since that is quicker than the pattern."""
_SIGNATURE = re.compile(
    r"(?m)^.{0,40}?\b(?:slurmstepd[\w.-]{0,64}|srun|sbatch|salloc|yhrun|slurm_load_jobs error): "
    r"|\*\*\* (?:JOB|STEP) \d+\S* (?:ON \S+ )?CANCELLED AT|oom[_-]kill event|slurm_script: line"
    r"|\] error: execve\(\): |\*\*\* (?:JOB|STEP) \d+\S* STEPD TERMINATED|^State: [A-Z_]+ \(exit code \d"
)
"""Text that only Slurm writes."""
_NODE = re.compile(
    r"slurmstepd-([\w.-]+): |\*\*\* (?:JOB|STEP) \S+ ON (\S+)|srun: error: ([\w.-]+): tasks? \d|Node failure on (\S+)"
)
"""A node's name in one of Slurm's lines. The last group is a node that has failed."""
_ENDED_TASK = re.compile(r"run: error: \S+: tasks? ((?!0:)[\d,-]+): ")
"""srun's report on tasks of a parallel step. Task 0 alone may be a step's only one."""


def messages_in(segments: Iterable[Segment]) -> str:
    """The messages that the scan picked out of some segments, one on each line."""
    return "\n".join(finding.entry.message for each in segments for finding in each.findings())


def nodes_named_in(segments: Iterable[Segment]) -> list[str]:
    """The nodes that Slurm's lines name. After a node failure, only the dead one: the others merely report it."""
    matches = _NODE.findall(messages_in(segments))
    dead_nodes = {dead_node for *_, dead_node in matches if dead_node}
    return sorted(dead_nodes or {node for groups in matches for node in groups if node})


def job_id_in_name(usual_name: str) -> str:
    """The job's id in the name that Slurm gives an output file by default. Empty for any other name."""
    found = re.match(r"slurm-(\d[\d_]*)\.", usual_name)
    return found[1] if found else ""


def job_id_in_messages(text: str) -> str:
    """The job's id in the first of Slurm's lines that gives it. Empty if none does."""
    found = re.search(r"(?:\*\*\* JOB |\*\*\* STEP |StepId=)(\d+)", text)
    return found[1] if found else ""


class SlurmFormat(TextFormat):
    """A Slurm job's output: the program's own lines, with Slurm's among them under old and new prefixes."""

    name = "slurm-output"
    rule_sets = ("slurm", "plain")
    markers = (*TextFormat.markers, CANCEL_BANNER.pattern)
    message_start = r"(?<!: )(?:slurmstepd[\w.-]{0,64}|srun|sbatch|salloc): (?=error: |[A-Z]|\*|job )"
    volatile = re.compile(r"\d+")

    def recognises(self, sample: FileSample) -> bool:
        is_likely = any(literal in sample.text for literal in _SIGNATURE_LITERALS)
        return is_likely and bool(_SIGNATURE.search(sample.text))

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(r"slurm-\d[\d_]*\.(?:out|err)", name))

    def clues(self, sample: FileSample) -> tuple[str, ...]:
        """The number of the job that Slurm's last banner names."""
        return tuple(found["job"] for found in CANCEL_BANNER.finditer(sample.text))[-1:]

    def job_id_in(self, sample: FileSample) -> str:
        return job_id_in_name(sample.name) or job_id_in_messages(sample.text)

    def parse(self, line: str) -> ParsedLine:
        prefix = _PREFIX.match(line)
        assert prefix  # all of the pattern is optional
        rank, stamp, program = prefix.groups()
        # The name of Slurm's program stays in the message.
        message_start = prefix.start("program") if program else prefix.end()
        entry = parse_text(line[message_start:])
        stamp = stamp or entry.stamp
        # What follows the end of one task is the work of the others, and does not show that it recovered.
        ended_task = _ENDED_TASK.search(entry.message) if program else None
        actor = ended_task[1] if ended_task else rank or entry.actor
        if "***" in line and (banner := CANCEL_BANNER.search(line)):
            return ParsedLine(entry.message, Level.ERROR, stamp or banner["time"] or "", actor)
        return entry._replace(stamp=stamp, actor=actor)


OUTPUT = SlurmFormat()
