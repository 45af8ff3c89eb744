"""One log of a paste, and what it says by itself, which decides where it belongs."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.membership import diagnose
from logtui.discovery.names import MARKER_FILES, is_system_file
from logtui.discovery.pastes.excerpts import Excerpt
from logtui.discovery.pastes.mending import LogGatherer
from logtui.discovery.pastes.prose import Voice, is_cut, voice_of
from logtui.discovery.pastes.reports import QuotedLogs
from logtui.discovery.pastes.signs import NAMED_FORMATS
from logtui.discovery.pastes.titles import tailed_file
from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import FileSample, LogFormat
from logtui.logs.rulebook import Rulebook
from logtui.logs.scanned_log import ScannedLog
from logtui.model import Job, Outcome
from logtui.sources.encoding import decode
from logtui.text.line_index import PastedLines
from logtui.verdict.inputs import DiagnosisInput, NoLinks

Recogniser = Callable[[str, PastedLines], FoundLog]
"""A function that tells what some lines of a paste are, given a name for them."""
QuoteRecogniser = Callable[[QuotedLogs, str], FoundLog]
"""A function that tells what the log with some name in a report is."""

_CLEAN_UP_SECONDS = 120
"""How long after a job's end its logs may go on."""
_LONGEST_PAUSE_SECONDS = 6 * 3600
"""How long a job may be silent between two excerpts that nothing but their times tie."""
_LONGEST_CUT_SECONDS = 3 * 86_400
"""How long a job may be silent between two excerpts that have no prose between them."""
_LONGEST_MIXED_LINES = 2000
"""The length beyond which an excerpt is a whole log, and not lines of several jobs that someone has gathered."""
_TIMED_LINES = 50
"""How near to each end of an excerpt a time is sought."""


class Shows(IntEnum):
    """How much some logs show of a failure."""

    NOTHING = 0
    TROUBLE = 1
    FAILURE = 2
    """A failure, and not its reason."""
    ERROR = 3
    """An error that no rule knows, with no sign that it is from a run that failed."""
    REASON = 4


class Gist(NamedTuple):
    """What is kept of the verdict on some logs."""

    shows: Shows
    has_ended: bool
    failure: tuple[str, str] | None
    """The identity of the cause, which is the same wherever that is quoted."""


class Examiner(NamedTuple):
    """The means to find out what some lines of a paste are, and what they say."""

    recognise: Recogniser
    recognise_quoted: QuoteRecogniser
    rulebook: Rulebook

    def gist_of(self, files: Sequence[FoundLog]) -> Gist:
        job = self._diagnose(files)
        return Gist(_what_is_shown(job), job.outcome.is_final, job.cause.group_identity if job.cause else None)

    def _diagnose(self, files: Sequence[FoundLog]) -> Job:
        with ExitStack() as cleanup:
            logs = {file: ScannedLog(file, self.rulebook.rules_for(file.format)) for file in files}
            for log in logs.values():
                cleanup.callback(log.index.reader.close)
                while log.advance():
                    pass
            inputs = DiagnosisInput(
                path=Path(),
                files=(),
                open=logs.get,
                shared=[log for log in logs.values() if log.format.is_shared],
                earlier=(),
                cache_for=lambda _: {},
                state_besides=lambda _: None,
                links=NoLinks(files[0].path.parent),
                rulebook=self.rulebook,
            )
            return diagnose(inputs.with_files(files))


@dataclass(eq=False)
class PastedLog:
    """The excerpts of one log. What is said of its format, its times and its gist is said of the latest."""

    name: str
    """The name that the paste gives it. Empty if it gives none."""
    excerpts: list[Excerpt]
    format: LogFormat
    examiner: Examiner

    def recognised(self) -> FoundLog:
        """Its latest excerpt as a log. That is not kept, since the samples of thousands would add up."""
        return self.examiner.recognise(self.name, self.excerpts[-1].lines)

    @property
    def lines(self) -> PastedLines:
        if len(self.excerpts) == 1:
            return self.excerpts[0].lines
        log = LogGatherer(self.excerpts[0].lines.first_line)
        for excerpt in self.excerpts:
            log.add(excerpt.lines)
        return log.finish()

    @property
    def marker_name(self) -> str:
        """The name of its format's file, if that is the one that each job of its system has just one of."""
        return next(filter(self.format.is_named, MARKER_FILES), "")

    @property
    def tailed_file(self) -> str:
        """The path that `tail` has given above it. Empty if there is none."""
        return tailed_file(self.excerpts[0].line_above)

    @property
    def has_fixed_name(self) -> bool:
        return self.format in NAMED_FORMATS or is_system_file(self.name)

    @cached_property
    def gist(self) -> Gist:
        return self.examiner.gist_of([self.recognised()])

    @cached_property
    def times(self) -> tuple[float, float] | None:
        """Its first and its last time, as its format counts them."""
        lines = self.recognised().sample.text.split("\n")
        first, last = self._first_time(lines[:_TIMED_LINES]), self._first_time(lines[: -_TIMED_LINES - 1 : -1])
        return None if first is None or last is None else (first, last)

    def follows_on(self, earlier: "PastedLog") -> bool | None:
        """Whether its times go on from those of a log of its kind, or run beside another's. None if that is unknown."""
        has_relative_clock = self.format.has_relative_clock or earlier.format.has_relative_clock
        if not (self.times and earlier.times) or (has_relative_clock and self.format is not earlier.format):
            return None
        pause = self.times[0] - earlier.times[1]
        if self.format is not earlier.format:
            return max(pause, earlier.times[0] - self.times[1]) <= _CLEAN_UP_SECONDS
        if earlier.gist.has_ended:
            return not has_relative_clock and 0 <= pause <= _CLEAN_UP_SECONDS
        return 0 <= pause <= (_LONGEST_PAUSE_SECONDS if self.excerpts[-1].lead_in else _LONGEST_CUT_SECONDS)

    def possible_job_starts(self) -> list[int]:
        """The indexes of the lines at which another job's may begin: where the id changes, or a date follows a cut."""
        if len(self.excerpts[-1].numbers) > _LONGEST_MIXED_LINES or self.format.is_record:
            return []
        lines = decode(self.excerpts[-1].lines.text).split("\n")
        said = [(index, line.strip()) for index, line in enumerate(lines) if line.strip()]
        ids = [
            (n, each) for n, (_, line) in enumerate(said) if (each := self.format.job_id_in(FileSample("", b"", line)))
        ]
        starts = {said[n + 1][0] for (n, job_id), (_, next_id) in pairwise(ids) if job_id != next_id}
        if self.marker_name:
            starts |= {index for (_, above), (index, line) in pairwise(said) if is_cut(above) and not is_cut(line)}
        return sorted(starts)

    def _first_time(self, lines: Iterable[str]) -> float | None:
        times = (self.format.seconds(self.format.parse(line).stamp) for line in lines)
        return next((time for time in times if time is not None), None)


def under_names(logs: Sequence[PastedLog], paste_name: str) -> dict[str, PastedLines]:
    """The lines of each of a job's logs, under a name that no other of them has."""
    named: dict[str, PastedLines] = {}
    for part, log in enumerate(logs, 1):
        name = log.name or log.marker_name
        if not name and log.format not in NAMED_FORMATS and paste_name not in named:
            name = paste_name
        elif not name or name in named:
            name = f"{name or paste_name} (part {part})"
        named[name] = log.lines
    return named


def _what_is_shown(job: Job) -> Shows:
    cause, has_failed = job.cause, job.outcome is Outcome.FAILED
    if cause is None and not has_failed:
        return Shows.TROUBLE if job.suspects or job.trouble_seen else Shows.NOTHING
    if cause is None or cause.is_unexplained:
        return Shows.FAILURE
    if cause.is_guess and not cause.known and voice_of(cause.text.strip()) is not Voice.PROGRAM:
        return Shows.TROUBLE
    is_from_a_run = has_failed or job.time or any(attempt.seconds for attempt in job.attempts)
    return Shows.REASON if cause.known or is_from_a_run else Shows.ERROR
