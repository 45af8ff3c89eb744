"""A program that writes an incident file of many failures: `python -m benchmarks.incident_file FILE FAILURES`.

The failures are those of the samples' jobs under new ids, over a year and 500 nodes. A tenth have one of 100 errors
that no rule knows.
"""

import random
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.logs import SAMPLES
from logtui.discovery.finder import JobFinder
from logtui.incidents.incident_file import IncidentFile
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.model import Job, Outcome
from logtui.reports.incident_example import ExampleWriter

_START = 1_700_000_000
_YEAR_SECONDS = 365 * 86_400


def _failed_samples() -> list[Job]:
    jobs, shared_logs = [], SharedLogs()
    for location in JobFinder([str(SAMPLES)]).locations():
        with JobReader(location, shared_logs) as reader:
            jobs.append(reader.read())
    return [job for job in jobs if job.outcome is Outcome.FAILED]


def _variation(job: Job, chance: random.Random) -> Job:
    cause = job.cause
    if cause and chance.random() < 0.1:
        error = f"The frobnicator failed (code: {7000 + chance.randrange(100)})"
        cause = replace(cause, id="plain.unknown-error", title=error, variant=error, known=False)
    return replace(
        job,
        id="".join(chance.choices("abcdefghijklmnopqrstuvwxyz0123456789", k=21)),
        cause=cause,
        time=_START + chance.random() * _YEAR_SECONDS,
        facts={"node": f"node-{chance.randrange(500)}"},
    )


def main() -> None:
    path, failures = Path(sys.argv[1]), int(sys.argv[2])
    samples, chance = _failed_samples(), random.Random(0)
    IncidentFile(path, ExampleWriter({})).record([_variation(chance.choice(samples), chance) for _ in range(failures)])


main()
