"""Which attempt, and which of a job's logs, the user's request comes down to."""

from logtui import formatting
from logtui.errors import LogtuiError
from logtui.model import Attempt, Job, LogRange


def find_attempt(job: Job, label: str) -> Attempt:
    """The attempt that `--attempt` names: N of the float or task that the verdict is about, or F.N of another."""
    notable = job.notable_attempts
    nearest = job.siblings(job.focus) if job.focus else []
    candidates = [a for a in nearest if str(a.number) == label]
    candidates += [a for a in notable if label in (job.label(a), f"{(a.episode or 0) + 1}.{a.number}")]
    if not candidates:
        have = (
            f"choose from {formatting.listing([job.label(a) for a in notable], 12)}"
            if notable
            else "it has none to choose"
        )
        raise LogtuiError(f"job {job.id} has no attempt {label}; {have}")
    return candidates[0]


def parts_of(job: Job, attempt: Attempt | None = None) -> list[LogRange]:
    """The logs that tell the job's story, each line once."""
    if attempt and attempt.log and job.main and attempt.log.log == job.main.log:
        return [attempt.log]
    attempts = [attempt] if attempt else job.notable_attempts
    causes = [attempt.cause] if attempt else list(job.causes())
    parts: dict[str, LogRange] = {}
    for part in [job.main, *(a.log for a in attempts), *job.related, *(LogRange(c.place.log) for c in causes if c)]:
        if part:
            is_piece = not attempt and part.only is None
            parts.setdefault(part.log, LogRange(part.log) if is_piece else part)
    return list(parts.values())
