"""Names that tell jobs apart, where their ids do not: two clusters may both have a job 17."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from logtui.model import Job


def unique_names(jobs: Sequence[Job]) -> list[str]:
    """Each job's id. An id that several jobs have is followed by the part in which their paths differ."""
    positions_by_id = defaultdict(list)
    for position, job in enumerate(jobs):
        positions_by_id[job.id].append(position)
    names = [job.id for job in jobs]
    for job_id, positions in positions_by_id.items():
        if len(positions) > 1:
            for position, place in zip(positions, _differing_parts([_place(jobs[n]) for n in positions]), strict=True):
                names[position] = f"{job_id} ({place})" if place else job_id
    return numbered_apart(names)


def numbered_apart(names: Iterable[str]) -> list[str]:
    """The names, with a number after each that repeats an earlier one."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} [{seen[name]}]" if seen[name] > 1 else name)
    return numbered


def _place(job: Job) -> tuple[str, ...]:
    """The parts of the path of a job's first file, from the top."""
    return PurePath(job.path, job.files[0].path if job.files else "").parts


def _differing_parts(paths: Sequence[tuple[str, ...]]) -> list[str]:
    """Each path without the parts that all of them start or end with."""
    start = _shared_length(paths)
    rests = [path[start:] for path in paths]
    end = _shared_length([rest[::-1] for rest in rests])
    return ["/".join(rest[: len(rest) - end]) for rest in rests]


def _shared_length(paths: Sequence[tuple[str, ...]]) -> int:
    """How many parts all the paths start with."""
    columns = list(zip(*paths, strict=False))
    return next((length for length, parts in enumerate(columns) if len(set(parts)) > 1), len(columns))
