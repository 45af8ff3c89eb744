"""Sorting a paste's excerpts into jobs. Each stands alone unless an id, a log's name or its times tie it to another."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from logtui.discovery.names import is_system_file, usual_name
from logtui.discovery.pastes import prose, titles
from logtui.discovery.pastes.excerpts import LEAD_IN_LINES, Excerpt
from logtui.discovery.pastes.pasted_log import Examiner, PastedLog, Shows
from logtui.discovery.pastes.signs import NAMED_FORMATS
from logtui.logs.log_format import LogFormat
from logtui.sources.listing import is_hidden
from logtui.systems.registry import FALLBACK, KNOWN_SYSTEMS
from logtui.verdict.streams import stream_stem

_OWNER = re.compile(r"(?i)(?:\b(?:of|from|for) |^)(?:job )?\W?(\w+)|(\w+)\W?['’]s\b")
"""A word that may say whose log follows: the first, one after "of" or the like, or one in the possessive."""
_LONGEST_ASIDE_BYTES = 1 << 20
_COMPARED_LOGS = 30
"""With how many of a job's latest logs the times of an excerpt are compared."""
_OUTPUT_WORD = re.compile(r"(?i)\b(?:std(?:err|out)|printed|output)\b")


@dataclass(eq=False)
class PastedJob:
    """The logs of one job."""

    id: str = ""
    """The id that its logs or the prose above them give."""
    folder: str = ""
    """The folder in the titles of its logs."""
    logs: list[PastedLog] = field(default_factory=list)
    has_own_id: bool = False
    """Whether a log gives the `id`, and not just the prose."""
    link: tuple[str, int] = ("", 0)
    """The id in the link above its first log, if there is one, and the line at which that log starts."""

    @property
    def excerpts(self) -> list[Excerpt]:
        return [excerpt for log in self.logs for excerpt in log.excerpts]

    @property
    def note(self) -> str:
        """What the user is told if the link above its first log is to another job. Otherwise empty."""
        linked, line = self.link
        if not (linked and self.has_own_id) or linked == self.id:
            return ""
        return f"The link above line {line:,} is to job {linked}, but the log there is of job {self.id}"

    @property
    def tailed_file(self) -> str:
        """The file of its first log, if `tail` has named that."""
        return self.logs[0].tailed_file if self.logs else ""

    @property
    def has_marker(self) -> bool:
        """Whether it has the log that a job of its system has just one of."""
        return any(log.marker_name for log in self.logs)

    def has(self, name: str) -> bool:
        return any(log.name == name for log in self.logs)

    def is_tied_to(self, new: PastedLog, *, touches: bool) -> bool:
        """Whether a log's times or its name tie it to this job. So does that it `touches` it, with no prose between."""
        if new.tailed_file and not any(log.has_fixed_name for log in (new, *self.logs[:_COMPARED_LOGS])):
            # Being listed together ties no files, but a run's log may lead to its tasks'.
            return any(log.format not in FALLBACK.formats for log in self.logs) and self._is_tied_by_name(new)
        follows = [
            (log, each) for log in self.logs[: -_COMPARED_LOGS - 1 : -1] if (each := new.follows_on(log)) is not None
        ]
        follows_own_kind = next((each for log, each in follows if log.format is new.format), None)
        if new.marker_name and self.has_marker:
            return follows_own_kind is not False
        dated = [each for log, each in follows if log.format in NAMED_FORMATS and not log.format.has_relative_clock]
        if dated and new.format in NAMED_FORMATS:
            return any(dated)
        if new.name and self.has(new.name) and not self.has_marker:
            return touches if follows_own_kind is None else follows_own_kind
        return touches or any(each for _, each in follows) or self._is_tied_by_name(new)

    def add(self, new: PastedLog) -> None:
        """Add a log or, if it only goes on with one that the job has, its excerpt to that."""
        old = next((log for log in reversed(self.logs) if _is_continued_by(log, new)), None)
        if old and (new.format not in NAMED_FORMATS or new.follows_on(old) or (new.marker_name and not new.times)):
            self.logs[self.logs.index(old)] = replace(new, name=old.name, excerpts=[*old.excerpts, *new.excerpts])
        else:
            self.logs.append(new)

    def _is_tied_by_name(self, new: PastedLog) -> bool:
        """Whether a log has a name that the job's system gives its files, or that one of the job's logs leads to."""
        fixed = [log for log in self.logs if log.has_fixed_name]
        if new.has_fixed_name and fixed:
            return self.has_marker or bool(new.marker_name or (new.name and fixed[-1].name))
        if new.format in NAMED_FORMATS and not new.marker_name:  # the log of a tool whose failure was just reported
            post = new.excerpts[0].openings.post
            return any(log.format in FALLBACK.formats and log.excerpts[-1].openings.post == post for log in self.logs)
        is_other_stream = any(log.name and stream_stem(log.name) == stream_stem(new.name) for log in self.logs)
        file_name = new.name.rpartition("/")[2].encode()
        return bool(new.name) and (is_other_stream or any(file_name in each.lines.text for each in self.excerpts))


class JobSorter:
    """One pass over the excerpts of a paste, in which each joins a log, starts a log, or starts a job."""

    def __init__(self, examiner: Examiner, *, is_thread: bool) -> None:
        self._examiner = examiner
        self._is_thread = is_thread
        self._current = PastedJob()
        """The job that the next excerpt may be tied to."""
        self._jobs_by_clue: dict[str, PastedJob] = {}
        """The job that has each id, and each of the clues of its logs."""
        self._names_above: list[str] = []
        """The names in the latest prose that had any, which may list the logs that follow."""
        self._unclaimed_ids: list[str] = []
        """The ids that the prose has listed together, and that no job has been given yet."""

    def sort(self, excerpts: Iterable[Excerpt]) -> list[PastedJob]:
        """The new jobs in the excerpts under one dated heading. Only an id ties those to jobs under another."""
        jobs, self._current = [], PastedJob()
        unused_lead_in: Sequence[str] = ()
        for log in (log for excerpt in excerpts for log in self._logs_in(excerpt)):
            (excerpt,) = log.excerpts
            lead_in = [*unused_lead_in, *excerpt.lead_in][-LEAD_IN_LINES:]
            is_aside = self._is_aside(log)
            job = PastedJob() if is_aside else self._job_of(log, lead_in)
            if not job.logs:
                jobs.append(job)
            job.add(log)
            self._current, unused_lead_in = (self._current, lead_in) if is_aside else (job, ())
            self._names_above = titles.names_in(excerpt.line_above) or self._names_above
        return jobs

    def _logs_in(self, excerpt: Excerpt) -> Iterator[PastedLog]:
        """An excerpt as one log or, if it may have lines of several jobs, as a log for each part."""
        whole = self.log_of(excerpt)
        serves_current_job = whole.format.is_shared and self._current.has_marker
        starts = whole.possible_job_starts() if self._is_thread and not serves_current_job else []
        return map(self.log_of, excerpt.split_at(starts)) if starts else iter([whole])

    def log_of(self, excerpt: Excerpt) -> PastedLog:
        """An excerpt as a log, under the nearest name above it that fits its text."""
        format = self._examiner.recognise("", excerpt.lines).format
        names_above = (titles.names_in(text) for text in reversed(excerpt.lead_in))
        if format in NAMED_FORMATS:
            listed = [] if any(excerpt.lead_in) else [name for name in self._names_above if not self._current.has(name)]
            fitting = ([name for name in each if _fits(name, format)] for each in (*names_above, listed))
            names = next(filter(None, fitting), [])
        elif excerpt.is_titled:
            names, path = next(filter(None, names_above), []), titles.tailed_file(excerpt.line_above)
            names = [path] if path and not any(map(is_system_file, names)) else names
        else:
            names = titles.names_led_to(excerpt.line_above) or self._output_names(excerpt.line_above)
        name = min(names, key=self._current.has, default="")
        format = self._examiner.recognise(name, excerpt.lines).format if name else format
        return PastedLog(name, [excerpt], format, self._examiner)

    def _output_names(self, line_above: str) -> list[str]:
        """The name that the job's system gives a program's own output, if some prose says that this follows."""
        formats = {log.format for log in self._current.logs} if _OUTPUT_WORD.search(line_above) else set()
        names = (system.layout.output_file for system in KNOWN_SYSTEMS if not formats.isdisjoint(system.formats))
        return [name for name in names if name and not self._current.has(name)]

    def _is_aside(self, log: PastedLog) -> bool:
        """Whether a log shows no failure and has nothing to tie it, or is a record of success, which excuses no log."""
        (excerpt,) = log.excerpts
        is_short = len(excerpt.lines.text) <= _LONGEST_ASIDE_BYTES
        is_loose = log.format in FALLBACK.formats and is_short and bool(excerpt.lead_in) and not (log.name or log.times)
        return self._is_thread and (is_loose or log.format.is_record) and log.gist.shows < Shows.FAILURE

    def _job_of(self, log: PastedLog, lead_in: Sequence[str]) -> PastedJob:
        """The job that a log is from: an earlier one by an id, the current one by another tie, or a new one."""
        (excerpt,), job, sample = log.excerpts, self._current, log.recognised().sample
        own_id, ids_above, clues = log.format.job_id_in(sample), self._ids_above(log, lead_in), log.format.clues(sample)
        if log.tailed_file and not log.has_fixed_name:  # `tail -f` comes back to a file, and a job may have two streams
            parent, _, name = log.tailed_file.rpartition("/")  # and a folder's hidden files are one task's
            clues = (*clues, f"==> {parent}/." if is_hidden(name) else f"==> {stream_stem(log.tailed_file)}")
        job_id = own_id or next(iter(ids_above), "")
        folder = titles.folder_in(excerpt.line_above) if excerpt.is_titled else ""
        touches = not (self._is_thread and excerpt.lead_in)
        has_other_id = bool(job_id and job.id) and (job.has_own_id or bool(excerpt.lead_in))
        with_clue = (each for clue in clues if (each := self._jobs_by_clue.get(clue)) and not (job_id and each.id))
        if folder and job.folder and folder != job.folder and job.has(log.name):
            job = PastedJob()
        elif earlier := self._jobs_by_clue.get(job_id) or next(with_clue, None):
            job = earlier
        elif (
            has_other_id or prose.speaks_of_another_job(excerpt.line_above) or not job.is_tied_to(log, touches=touches)
        ):
            job = PastedJob()
        job.folder = job.folder or folder
        self._give_id(job, own_id, ids_above)
        linked = [each for each in prose.jobs_linked_in(" ".join(lead_in)) if each not in self._jobs_by_clue]
        if linked and not job.logs and job.id not in linked[:-1]:
            job.link = linked[-1], excerpt.lines.first_line
        self._jobs_by_clue |= dict.fromkeys(filter(None, [job.id, *clues]), job)
        return job

    def _give_id(self, job: PastedJob, own_id: str, ids_above: Sequence[str]) -> None:
        """Give a job the id in its log or, if it has none yet, the one above that, or the next of a list."""
        job_id = own_id or next(iter(ids_above), "")
        listed = ids_above if len(ids_above) > 1 else self._unclaimed_ids
        self._unclaimed_ids = [each for each in listed if each != job_id and each not in self._jobs_by_clue]
        if own_id and not job.has_own_id:
            self._jobs_by_clue.pop(job.id, None)
            job.id, job.has_own_id = own_id, True
        job.id = job.id or job_id or (self._unclaimed_ids.pop(0) if self._unclaimed_ids and not job.logs else "")

    def _ids_above(self, log: PastedLog, lead_in: Sequence[str]) -> list[str]:
        """The ids that the prose above a log gives for its job, the new ones first. Links outrank bare ids."""
        if log.format in NAMED_FORMATS and self._current.logs and not (log.marker_name or self._current.has(log.name)):
            # Above a log that never starts a job, a sentence more likely compares the job with another.
            text = log.excerpts[0].line_above
            return prose.jobs_linked_in(text) or prose.job_ids_in(" ".join(map("".join, _OWNER.findall(text))))
        ids = (prose.jobs_linked_in(line) or prose.job_ids_in(line) for line in reversed(lead_in))
        return sorted(dict.fromkeys(next(filter(None, ids), [])), key=self._jobs_by_clue.__contains__)


def _is_continued_by(old: PastedLog, new: PastedLog) -> bool:
    """Whether nothing in the names and the formats of two logs of one job keeps them from being one."""
    if new.name not in ("", old.name) or old.format.is_record or new.format.is_record:
        return False
    return old.format is new.format or not (old.has_fixed_name or new.has_fixed_name)


def _fits(name: str, format: LogFormat) -> bool:
    """Whether a log of a format may have a name. A few lines may not show which of a program's logs they are from."""
    akin = (other for other in NAMED_FORMATS if format.paste_splitter and other.paste_splitter is format.paste_splitter)
    return any(each.is_named(usual_name(name)) for each in (format, *akin))
