"""A Slurm job's output: the program's own lines, with Slurm's among them under old and new prefixes."""

import re

from logtui.diagnosis.log_format import FileSample
from logtui.patterns import lazy
from logtui.systems.plain.format import NEEDLES, TextFormat, parse_text
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import ISO_STAMP

SLURM_NEEDLES = (*NEEDLES, b"*** ", b"srun: ", b"oom")
BANNER = lazy(rf"\*\*\* (?:(?:JOB|STEP) (?P<job>\d+)\S* )(?:ON (?P<node>\S+) )?CANCELLED AT (?P<time>{ISO_STAMP})")
_PREFIX = lazy(
    rf"(?: {{0,5}}(\d{{1,6}}): )?(?:\[({ISO_STAMP})\] )?(?:(slurmstepd[\w.-]{{0,64}}|srun|sbatch|salloc|yhrun): )?"
)
_TELLING = lazy(
    r"(?m)^.{0,40}?\b(?:slurmstepd[\w.-]{0,64}|srun|sbatch|salloc|yhrun|slurm_load_jobs error): "
    r"|\*\*\* (?:JOB|STEP) \d+\S* (?:ON \S+ )?CANCELLED AT|oom[_-]kill event|slurm_script: line"
)
_NODE = lazy(
    r"slurmstepd-([\w.-]+): |\*\*\* (?:JOB|STEP) \S+ ON (\S+)|srun: error: ([\w.-]+): tasks? \d|Node failure on (\S+)"
)


def nodes_in(text: str) -> set[str]:
    """The nodes that Slurm's lines name. After a node failure, only the dead one: the others merely report it."""
    found = _NODE.findall(text)
    return {names[3] for names in found if names[3]} or {name for names in found for name in names if name}


class SlurmFormat(TextFormat):
    name = "slurm-output"
    rule_sets = ("slurm", "plain")
    needles = SLURM_NEEDLES
    volatile = lazy(r"\d+")

    def recognises(self, sample: FileSample) -> bool:
        is_likely = any(word in sample.text for word in ("slurm", "run: ", "sbatch", "salloc", "*** ", "oom"))
        return is_likely and bool(_TELLING.search(sample.text))

    def is_named(self, name: str) -> bool:
        return bool(re.fullmatch(r"slurm-\d[\d_]*\.(?:out|err)", name))

    def parse(self, line: str) -> ParsedLine:
        prefix = _PREFIX.match(line)
        assert prefix  # every part is optional
        rank, stamp, program = prefix.groups()
        entry = parse_text(line[prefix.start(3) if program else prefix.end() :])
        banner = BANNER.search(line) if "***" in line else None
        level = Level.ERROR if banner else entry.level
        return ParsedLine(
            entry.message, level, stamp or entry.stamp or (banner["time"] if banner else ""), rank or entry.actor
        )


OUTPUT = SlurmFormat()
