"""Sharing out a thread's prose among its jobs, so that each can show and search what was said of it."""

import io
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

from logtui.discovery.pastes.excerpts import Cutter
from logtui.discovery.pastes.mending import LogGatherer
from logtui.discovery.pastes.sorting import PastedJob
from logtui.text.line_index import PastedLines


def prose_by_job(jobs: Sequence[PastedJob], cutter: Cutter, chunks: Iterable[bytes]) -> dict[PastedJob, PastedLines]:
    """For each job, the lines around its logs that are in no job's log. One that is only linked to has that line.

    `chunks` are the thread's text.
    """
    starts, owners = _stretches(jobs)
    mentioned = defaultdict(list)
    for job in jobs:
        if not job.logs and job.id:
            mentioned[cutter.links[job.id]].append(job)
    is_shown = _lines_to_show(jobs, cutter)
    texts: dict[PastedJob, LogGatherer] = {}
    lines = enumerate((line for chunk in chunks for line in io.BytesIO(chunk)), 1)
    for number, line in compress(lines, is_shown[1:]):
        for job in {owners[bisect_right(starts, number) - 1], *mentioned.get(number, ())}:
            texts.setdefault(job, LogGatherer(number)).add(PastedLines(line.rstrip() + b"\n", number))
    return {job: text.finish() for job, text in texts.items()}


def _lines_to_show(jobs: Sequence[PastedJob], cutter: Cutter) -> bytearray:
    """A flag for each line's number, which is set for prose and for the excerpts that are no job's."""
    last = max([0, *cutter.prose_lines, *(excerpt.numbers[-1] for excerpt in cutter.excerpts)])
    flags = bytearray(last + 1)
    for flag, excerpts in ((b"\1", cutter.excerpts), (b"\0", [each for job in jobs for each in job.excerpts])):
        for numbers in (excerpt.numbers for excerpt in excerpts):
            flags[numbers.start : numbers.stop] = flag * len(numbers)
    for number in cutter.prose_lines:
        flags[number] = 1
    return flags


def _stretches(jobs: Sequence[PastedJob]) -> tuple[list[int], list[PastedJob]]:
    """The lines at which the thread turns to another job, at the post or heading above its log, and those jobs."""
    in_order = sorted(((each, job) for job in jobs for each in job.excerpts), key=lambda pair: pair[0].numbers.start)
    starts, owners, end_above = [0], [in_order[0][1] if in_order else jobs[0]], 0
    for excerpt, job in in_order:
        if job is not owners[-1]:
            starts.append(next((line for line in excerpt.openings if line > end_above), excerpt.numbers.start))
            owners.append(job)
        end_above = excerpt.numbers[-1]
    return starts, owners
