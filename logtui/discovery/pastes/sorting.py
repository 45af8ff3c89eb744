"""Putting the pieces of a paste together as logs, and sorting those into jobs."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from logtui.discovery.names import MARKER_FILES, SYSTEM_FILE_NAMES, usual_name
from logtui.discovery.pastes import prose, titles
from logtui.discovery.pastes.lines import PasteLine, byte_range_of
from logtui.discovery.pastes.pieces import Piece
from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import LogFormat
from logtui.systems.registry import FALLBACK, FORMATS, KNOWN_SYSTEMS
from logtui.text.line_index import ByteRange

Recogniser = Callable[[str, ByteRange], FoundLog]
"""A function that tells what a part of the paste is, given a name for it."""

NAMED_FORMATS = [format for format in FORMATS if any(map(format.is_named, SYSTEM_FILE_NAMES))]
"""The formats whose files have fixed names. All of their lines have times, except where a long one goes on."""
_ANOTHER_JOB = re.compile(
    r"(?i)\b(?:another|other|second|third|fourth|next|different|separate) (?:failed )?(?:job|build)\b"
)
_OWNER = re.compile(r"(?i)(?:\b(?:of|from|for) |^)(?:job )?\W?(\w+)|(\w+)\W?['’]s\b")
"""A word that may say whose log follows: the first, one after "of" or the like, or one in the possessive."""
_OUTPUT_WORD = re.compile(r"(?i)\b(?:std(?:err|out)|printed|output)\b")
_MIN_OUTPUT_LINES = 3


@dataclass
class PastedLog:
    """The lines of one log, which prose may interrupt."""

    name: str
    """The name that the paste gives it. Empty if it gives none."""
    lines: list[PasteLine]
    latest: FoundLog
    """What its latest piece was recognised as."""
    format: LogFormat

    @property
    def has_ended(self) -> bool:
        splitter = self.format.paste_splitter
        return splitter is not None and splitter.has_ended(self.latest.sample.text)


@dataclass
class PastedJob:
    """The logs of one job."""

    id: str = ""
    """The id that its logs or the prose above them give."""
    folder: str = ""
    """The folder in the titles of its logs."""
    logs: list[PastedLog] = field(default_factory=list)

    def has(self, name: str) -> bool:
        return any(log.name == name for log in self.logs)

    @property
    def output_name(self) -> str:
        """The name that the job's system gives a program's own output, if it has one and no log has it yet."""
        systems = (system for system in KNOWN_SYSTEMS if any(log.format in system.formats for log in self.logs))
        return next((system.layout.output_file for system in systems if not self.has(system.layout.output_file)), "")

    def may_own(self, file: FoundLog, name: str) -> bool:
        """Whether nothing in a piece shows that it is from another job than this one's logs of its format."""
        same_format = [log for log in self.logs if log.format is file.format]
        # Only a job that has a log of its whole story is known to write one name twice.
        may_repeat_names = any(marker_file_of(log.format) for log in self.logs)
        if name and not may_repeat_names and any(log.name == name and log.has_ended for log in same_format):
            return False
        return not same_format or any(file.format.is_same_job(log.latest.sample, file.sample) for log in same_format)


class JobSorter:
    """One pass over the pieces of a paste, in which each joins a log, starts a log, or starts a job."""

    def __init__(self, recognise: Recogniser, *, keeps_any_text: bool) -> None:
        """Without `keeps_any_text`, a few lines of no known format are a remark, unless they have a name or a fence."""
        self._recognise = recognise
        self._keeps_any_text = keeps_any_text
        self._jobs: list[PastedJob] = []
        self._job = PastedJob()
        self._seen_lines: set[str] = set()
        self._names_above: list[str] = []
        """The names in the latest prose that had any, which may list the logs that follow."""
        self._unclaimed_ids: list[str] = []
        """The ids that the prose has listed together, and that no job has been given yet."""

    def sort(self, pieces: Iterable[Piece]) -> list[PastedJob]:
        unused_lead_in: Sequence[str] = ()
        for bare_piece in pieces:
            piece = bare_piece._replace(lead_in=[*unused_lead_in, *bare_piece.lead_in])
            unused_lead_in = () if self._take(piece) else piece.lead_in
            self._names_above = titles.names_in(piece.line_above) or self._names_above
        return self._jobs

    def _take(self, piece: Piece) -> bool:
        """Put a piece where it belongs, and say whether it belongs anywhere."""
        file = self._recognise("", byte_range_of(piece.lines))
        name = self._fixed_name_of(piece, file.format) if file.format in NAMED_FORMATS else self._free_name_of(piece)
        if name:
            file = self._recognise(name, file.byte_range)
        if self._is_quotation(piece, is_named=bool(name)):
            return False
        job = self._job_of(piece, file, name)
        if job is self._job and job.logs and not name and _continues(job.logs[-1], file):
            job.logs[-1].lines += piece.lines
            job.logs[-1].latest = file
            return True
        if not name and self._is_remark(piece, file.format, job):
            return False
        if not job.logs:
            self._jobs.append(job)
        job.logs.append(PastedLog(name, list(piece.lines), file, file.format))
        self._job = job
        return True

    def _fixed_name_of(self, piece: Piece, format: LogFormat) -> str:
        """The nearest name above a piece that fits its format, which is one of the `NAMED_FORMATS`."""
        for text in reversed(piece.lead_in):
            if names := [name for name in titles.names_in(text) if _fits(name, format)]:
                return min(names, key=self._job.has)
        listed = [] if piece.lead_in else self._names_above
        return next((name for name in listed if _fits(name, format) and not self._job.has(name)), "")

    def _free_name_of(self, piece: Piece) -> str:
        """The name of a piece of any other format, which only a title or the line just above it can give."""
        if piece.is_titled:
            names = next(filter(None, map(titles.names_in, reversed(piece.lead_in))), [])
        else:
            names = _names_led_to(piece.line_above)
        if names:
            return min(names, key=self._job.has)
        return self._job.output_name if _OUTPUT_WORD.search(piece.line_above) else ""

    def _is_remark(self, piece: Piece, format: LogFormat, job: PastedJob) -> bool:
        """Whether a piece with no name is only something that a person wrote."""
        if format not in FALLBACK.formats or piece.is_fenced or self._keeps_any_text:
            return False
        is_output = len(piece.lines) >= _MIN_OUTPUT_LINES and any(map(prose.looks_like_output, piece.lines))
        return not (job.logs and is_output)

    def _is_quotation(self, piece: Piece, *, is_named: bool) -> bool:
        """Note a piece's lines as seen, and say whether it only repeats lines from further up, as a reply does."""
        lines = {line.words for line in piece.lines}
        is_repeat = lines <= self._seen_lines
        self._seen_lines |= lines
        if not is_repeat or piece.is_titled:
            return False
        is_quoted = piece.lines[0].text.lstrip().startswith(">")
        if is_named:
            return is_quoted
        return bool(piece.lead_in) and (is_quoted or piece.lines[0].is_stamped)

    def _job_of(self, piece: Piece, file: FoundLog, name: str) -> PastedJob:
        """The job that a piece is from: the present one, an earlier one by its id, or a new one."""
        job = self._job
        ids_above = self._ids_above(piece, file.format, name)
        job_id = file.format.job_id_in(file.sample) or next(iter(ids_above), "")
        folder = titles.folder_in(piece.line_above) if piece.is_titled else ""
        is_in_other_folder = bool(folder and job.folder) and folder != job.folder and job.has(name)
        earlier = next((each for each in self._jobs if job_id and each.id == job_id), None)
        if earlier and not (earlier is job and is_in_other_folder):
            return earlier
        has_other_id = bool(job_id and job.id)
        is_called_another = any(map(_ANOTHER_JOB.search, piece.lead_in))
        if job.logs and (is_in_other_folder or has_other_id or is_called_another or not job.may_own(file, name)):
            job = PastedJob()
        self._update_unclaimed_ids(ids_above, job_id)
        if not job_id and not job.logs and self._unclaimed_ids:
            job_id = self._unclaimed_ids.pop(0)
        job.id = job.id or job_id
        job.folder = job.folder or folder
        return job

    def _update_unclaimed_ids(self, ids_above: list[str], claimed_id: str) -> None:
        """Take over a new list of several ids, and drop those that a job has."""
        listed = ids_above if len(ids_above) > 1 else self._unclaimed_ids
        claimed = {claimed_id, *(job.id for job in self._jobs)}
        self._unclaimed_ids = [each for each in listed if each not in claimed]

    def _ids_above(self, piece: Piece, format: LogFormat, name: str) -> list[str]:
        """The ids that the prose above a piece gives for its job, the likeliest first."""
        may_start_job = marker_file_of(format) or self._job.has(name) or format not in NAMED_FORMATS
        # Above a log that never starts a job, a sentence more likely compares the job with another.
        return self._ids_in(piece.lead_in) if may_start_job else _ids_of_owner(piece.line_above)

    def _ids_in(self, lines: Sequence[str]) -> list[str]:
        """The ids in the last line of some prose that has any, the new ones first. Links outrank bare ids."""
        known = {job.id for job in self._jobs}
        for line in reversed(lines):
            if ids := prose.jobs_linked_in(line) or prose.job_ids_in(line):
                return sorted(dict.fromkeys(ids), key=lambda job_id: job_id in known)
        return []


def marker_file_of(format: LogFormat) -> str:
    """The name of a format's file, if that is the one that each job of its system has just one of."""
    return next(filter(format.is_named, MARKER_FILES), "")


def _names_led_to(text: str) -> list[str]:
    """The names of logs in a line of prose, unless it is a finished sentence that only mentions them on its way."""
    names = titles.names_in(text)
    only_mentions = text.endswith((".", "?", "!")) and not text.rstrip(".`*").endswith(tuple(names))
    return [] if only_mentions else names


def _ids_of_owner(text: str) -> list[str]:
    """The jobs that a sentence links to, or says that a log is of."""
    owners = (found[1] or found[2] for found in _OWNER.finditer(text))
    return prose.jobs_linked_in(text) or prose.job_ids_in(" ".join(owners))


def _fits(name: str, format: LogFormat) -> bool:
    """Whether a log of a format may have a name. A few lines may not show which of a program's logs they are from."""
    akin = (other for other in NAMED_FORMATS if format.paste_splitter and other.paste_splitter is format.paste_splitter)
    return any(each.is_named(usual_name(name)) for each in (format, *akin))


def _continues(log: PastedLog, file: FoundLog) -> bool:
    """Whether a piece with no name goes on from the end of a log."""
    if log.format.is_record or file.format.is_record:
        return False
    if log.format not in NAMED_FORMATS:
        return file.format not in NAMED_FORMATS
    if file.format is not log.format and file.format not in FALLBACK.formats:
        return False
    if log.has_ended:
        return False
    before, after = _times(log.format, log.latest), _times(log.format, file)
    return bool(before and after) and before[-1] <= after[0]


def _times(format: LogFormat, file: FoundLog) -> Sequence[float]:
    """The times in a piece's first and last lines, if those are read in this format."""
    times = (format.seconds(format.parse(line).stamp) for line in file.sample.text.split("\n"))
    return [time for time in times if time is not None]
