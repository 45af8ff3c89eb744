"""A scheduler's records: its own statements of how its jobs ended, which it prints when it is asked."""

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import FileSample, LogFormat
from logtui.logs.scanned_log import ScannedLog
from logtui.model import LogRange, Outcome, Unread
from logtui.sources.encoding import decode
from logtui.support import formatting, limits
from logtui.support.caching import LruCache
from logtui.support.errors import LogtuiError
from logtui.text.line_index import LineIndex
from logtui.text.parsed_line import ParsedLine
from logtui.verdict.facts import Authority, JobFacts, Statement
from logtui.verdict.inputs import DiagnosisInput

_CACHED_FILES = 16
_PAIR_OF_NUMBERS = re.compile(r"(?<!\d)(?=(\d+)[_.-](\d+))")
_PROMPT_OR_FENCE = re.compile(r"\s*(?:$|```|~~~|.{0,80}[$#%>] ?$)")


@dataclass(frozen=True, slots=True)
class Record:
    """What a scheduler says of one attempt of a job, or of one step of that attempt."""

    job_id: str
    state: str
    """The scheduler's own word for how it ended, or for what it is doing."""
    line: int
    """The line that gives the state."""
    lines: Sequence[int]
    """The numbers of the record's lines, with those of any heading that is needed to read them."""
    fields: Mapping[str, str]
    steps: list["Record"] = field(default_factory=list)
    aliases: tuple[str, ...] = ()
    """The job's other ids, and the names of its output files."""
    part_of: str = ""
    """The id of a job that this one is an attempt at. If there is a record of that, the two are one job."""


class RecordFormat(LogFormat):
    """The format of a record file. The file is parsed whole, and none of its lines is an error by itself."""

    is_record = True
    markers: tuple[str, ...] = ()
    is_kept_current = False
    """Whether the system adds to the file as things happen. Output that has the file's name is then its last job's."""

    def parse(self, line: str) -> ParsedLine:
        return ParsedLine(line)

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        return False

    @abstractmethod
    def records(self, lines: Sequence[str], first_line: int = 1) -> Iterable[Record]:
        """The records in the lines, each job's oldest first. Raises `LogtuiError` if they are damaged."""

    def parse_records(self, lines: Sequence[str], first_line: int = 1) -> list[Record]:
        """All of the `records`. Raises `LogtuiError` if there are too many, as one line can stand for millions."""
        records = list(islice(self.records(lines, first_line), limits.RECORDS + 1))
        if len(records) > limits.RECORDS:
            raise LogtuiError(f"it lists over {limits.RECORDS:,} jobs; ask for fewer")
        return records

    def job_id_in(self, sample: FileSample) -> str:
        """The id of the job in some records, if they are of only one."""
        with suppress(LogtuiError):
            first, *others = {record.job_id for record in self.parse_records(sample.text.split("\n"))} or [""]
            return "" if others else first
        return ""

    def job_shown_by(self, file: FoundLog) -> str:
        """The id of the job that wrote a log, if the log leaves no doubt of it. Otherwise empty."""
        return ""

    def names_of(self, file: FoundLog) -> Iterator[str]:
        """A log's name, and then the parts of it that may be a job's id, with an array's task before the array."""
        name = file.path.name
        yield name
        yield from map("_".join, _PAIR_OF_NUMBERS.findall(name))
        yield from sorted(re.findall(r"[0-9A-Za-z]+", name) + re.findall(r"\d+", name), key=len, reverse=True)


class RecordFile:
    """The records of one file, by job."""

    def __init__(self, format: RecordFormat, records: Iterable[Record] = (), problem: str = "") -> None:
        self.format = format
        self.by_job: dict[str, list[Record]] = defaultdict(list)
        self.parts: dict[str, list[str]] = defaultdict(list)
        """The ids of the jobs that are a part of each job, of which this file need have no record."""
        for record in records:
            self.by_job[record.job_id].append(record)
            if record.part_of:
                self.parts[record.part_of].append(record.job_id)
        wholes = {part: whole for whole, parts in self.parts.items() if whole in self.by_job for part in parts}
        self._ids_by_name: dict[str, str] = {}
        for record in chain.from_iterable(self.by_job.values()):
            job_id = wholes.get(record.job_id, record.job_id)
            for alias in record.aliases:  # a name that several jobs have is that of none
                self._ids_by_name[alias] = job_id if self._ids_by_name.get(alias, job_id) == job_id else ""
        self._ids_by_name |= {job_id: wholes.get(job_id, job_id) for job_id in self.by_job}
        self.job_ids = [job_id for job_id in self.by_job if job_id not in wholes]
        """The ids of its jobs, without those that are a part of another."""
        self.problem = problem or ("" if self.by_job else "it lists no job")
        """Why the file has no records. Empty if it has some."""
        self.is_unread = bool(problem)

    @classmethod
    def combined(cls, format: RecordFormat, files: Iterable["RecordFile"]) -> "RecordFile":
        """The records of several files as those of one, so that a name is looked up once, however many there are."""
        return cls(format, (record for file in files for records in file.by_job.values() for record in records))

    def job_named(self, name: str) -> str:
        """The id of the job that has a name, or that a job of that name is a part of. Empty if there is none."""
        return self._ids_by_name.get(name, "")

    def job_of(self, files: Sequence[FoundLog], *, is_only_job: bool = False) -> str:
        """The id of the job that wrote some logs, or "" if this file has no record of that job.

        With `is_only_job`, the logs go with a file's only job, unless a number in their names may be another job's id.
        """
        shown_ids = [job_id for file in files if (job_id := self.format.job_shown_by(file))]
        names = shown_ids or [name for file in files for name in self.format.names_of(file)]
        job_id = next(filter(None, map(self.job_named, names)), "")
        if not (job_id or shown_ids) and is_only_job and len(self.job_ids) == 1:
            (only_id,) = self.job_ids
            number = re.split(r"[_.]", only_id)[0]
            numbers = {each for file in files for each in re.findall(r"\d+", file.path.name)} - {number}
            return "" if number.isdecimal() and any(len(each) == len(number) for each in numbers) else only_id
        return job_id


class CitedRecord(NamedTuple):
    """A record, with the open log that holds it."""

    log: ScannedLog
    record: Record


class JobRecords(NamedTuple):
    """What all of a job's record files of one format say of the job."""

    by_file: list[list[CitedRecord]]
    """The job's records in each file that has any, oldest first."""
    notes: list[str]
    """A note on each file that says nothing of the job."""
    job_id: str = ""

    def added_to(self, facts: JobFacts) -> JobFacts:
        """The facts with the `notes` added, and with the job's own lines of each record file."""
        ranges = [
            LogRange(cited[0].log.name, only=tuple(lines_of(each.record for each in cited))) for cited in self.by_file
        ]
        *earlier, latest = facts.attempts
        if self.notes and not (ranges or facts.main or latest.output):
            nothing = Statement(Authority.SCHEDULER, Outcome.UNKNOWN, trouble_seen="no job's state could be read")
            latest = latest._replace(statements=[*latest.statements, nothing])
        return facts._replace(
            attempts=[*earlier, latest], records=[*facts.records, *ranges], notes=[*facts.notes, *self.notes]
        )


_record_files: LruCache[object, RecordFile] = LruCache(_CACHED_FILES)
"""The record files that were parsed last. The search and each of a thousand jobs may ask for the same one."""


def read_record_file(file: FoundLog) -> RecordFile:
    """Open and parse a record file. One that cannot be read has no records."""
    assert isinstance(file.format, RecordFormat)
    with suppress(OSError, LogtuiError):
        index = LineIndex.open(file.path, file.prefix, file.pasted)
        with closing(index.reader):
            return _records_in(file.format, index)
    return RecordFile(file.format)


def records_of_job(inputs: DiagnosisInput, format: RecordFormat, logs: Sequence[FoundLog]) -> JobRecords:
    """The records of the job that is being diagnosed. If its id is not known, it is the one that wrote `logs`."""
    logs_read = (log for file in inputs.record_files if file.format is format and (log := inputs.open(file)))
    # The job is diagnosed again once the rest have been read.
    files = {log: _records_in(format, log.index) for log in logs_read if log.index.indexed_bytes >= log.index.size}
    known_id = inputs.job_id
    if not known_id and any(file.parts for file in files.values()):
        known_id = RecordFile.combined(format, files.values()).job_of(logs, is_only_job=True)
    parts = dict.fromkeys(part for file in files.values() for part in file.parts.get(known_id, ()))
    found = JobRecords([], [], known_id)
    for log, file in files.items():
        ids = [job_id for job_id in (*parts, known_id) if job_id in file.by_job]
        ids = ids or list(filter(None, [file.job_of(logs, is_only_job=not (known_id and logs))]))
        if ids:
            found.by_file.append([CitedRecord(log, record) for job_id in ids for record in file.by_job[job_id]])
            found = found._replace(job_id=found.job_id or ids[-1])
        else:
            note = f"{log.name} was not used: {file.problem or 'it tells of other jobs'}"
            found.notes.append(Unread(note) if file.is_unread else note)
    return found


def lines_of(records: Iterable[Record]) -> list[int]:
    """The line numbers of some records and of their steps, in order."""
    return sorted({line for record in records for each in (record, *record.steps) for line in each.lines})


def is_saved_around(line: str, *programs: str) -> bool:
    """Whether a line is what people save around a program's output: its command, a prompt, a fence or a blank."""
    return bool(_PROMPT_OR_FENCE.match(line) or re.search(rf"(?:^|[ /])(?:{'|'.join(programs)})(?:\s|$)", line))


def _records_in(format: RecordFormat, index: LineIndex) -> RecordFile:
    return _record_files.get(index.version) or _record_files.put(index.version, _parse(format, index))


def _parse(format: RecordFormat, index: LineIndex) -> RecordFile:
    if index.size > limits.RECORD_FILE_BYTES:
        return RecordFile(format, problem=f"it is over {formatting.size(limits.RECORD_FILE_BYTES)}; ask for fewer jobs")
    while index.grow(include_partial_line=True):
        pass
    lines = [line for block in index.blocks for line in decode(index.text(block)).split("\n")[:-1]]
    try:
        return RecordFile(format, format.parse_records(lines, index.first))
    except LogtuiError as error:
        return RecordFile(format, problem=str(error))
