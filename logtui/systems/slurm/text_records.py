"""Reading the tables of `sacct`, in columns or with a delimiter, and the pairs of `scontrol show job`.

A record's fields have sacct's names in lower case, whichever program printed them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from logtui.systems.slurm.states import NO_TASK, state_in
from logtui.verdict.records import Record

_FIRST_DELIMITER = re.compile(r'[ "]*+[A-Za-z]++[ "]*+([^\w "]{1,3})')
_AROUND_CELL = ' "'
"""What a spreadsheet may have put around a value."""
_RULE = re.compile(r"\s*-{2,}(?: +-{2,})+\s*")
_ROW_ID = re.compile(r"\d{1,10}(?:[_+][\d\[\],:%.+-]*?)?(?:\.[\w+-]+)?\+?")
_LOOSE_ROW = re.compile(r"\s*(?P<jobid>\S+)\s.*?(?P<state>[A-Z_]{6,20}\+?)\s+(?P<exitcode>\d+:\d+)")
"""A row of the usual table whose spaces have been collapsed, as a chat program does."""
_FREE_TEXT_FIELDS = ("submitline", "comment", "jobname", "workdir", "reqtres", "alloctres", "nodelist")
"""The columns whose values may hold the delimiter."""
_PAIR = re.compile(r"(?:^|\s)([A-Za-z][\w:/]*)=")
_JOB_NAME = re.compile(r" JobName=(.*?)(?= UserId=\S{1,100}\(\d+\) |$)")
"""A job's name, which may look like further pairs."""
_SCONTROL_NAMES = {
    "jobid": "jobidraw",
    "jobstate": "state",
    "userid": "user",
    "runtime": "elapsed",
    "reason": "statereason",
    "submittime": "submit",
    "eligibletime": "eligible",
    "starttime": "start",
    "endtime": "end",
}
"""sacct's name for some of scontrol's keys. sacct's own Reason is why a job once waited, so it is kept apart."""
_WHOLE_LINE_KEYS = ("Command=", "SubmitLine=", "Comment=", "WorkDir=", "StdOut=", "StdErr=", "StdIn=")
_TASK_RANGE = re.compile(r"(\d{1,10})(?:-(\d{1,10})(?::([1-9]\d{0,9}))?)?")


class _RecordTable(NamedTuple):
    """The heading of a table, by which its rows are read."""

    lines: tuple[int, ...]
    names: list[str]
    delimiter: str = ""
    columns: Sequence[slice] = ()

    def readings(self, row: str) -> Iterator[Mapping[str, str]]:
        """The ways in which a row may divide into fields, likeliest first."""
        if not self.delimiter:
            yield {name: row[column].strip() for name, column in zip(self.names, self.columns, strict=False)}
            if loose := _LOOSE_ROW.match(row):
                yield loose.groupdict()
            return
        cells = _cells(row, self.delimiter)
        surplus = len(cells) - len(self.names)
        may_hold_surplus = [name for name in _FREE_TEXT_FIELDS if name in self.names] if surplus > 0 else []
        for start in map(self.names.index, may_hold_surplus):
            end = start + surplus + 1
            joined = [*cells[:start], self.delimiter.join(cells[start:end]), *cells[end:]]
            yield dict(zip(self.names, joined, strict=True))
        yield dict(zip(self.names, cells, strict=False))


class TextRecords:
    """The records in the output of any number of calls of sacct and scontrol."""

    def __init__(self, lines: Sequence[str], first_line: int = 1) -> None:
        self.other_lines: list[str] = []
        """The lines that neither program wrote."""
        self.has_table = False
        self.row_count = 0
        self._records: list[Record] = []
        self._table: _RecordTable | None = None
        self._pairs: dict[int, str] = {}
        """The lines read so far of scontrol's current job, by number."""
        for index, line in enumerate(lines):
            following = lines[index + 1] if index + 1 < len(lines) else ""
            self._read(first_line + index, line, following)
        self._end_pairs()

    @property
    def records(self) -> Iterator[Record]:
        """The records, with one for each task of an array that Slurm lists as a range."""
        return (task for record in self._records for task in each_task(record))

    def _read(self, number: int, line: str, following: str) -> None:
        if line.lstrip().startswith("JobId="):
            self._end_pairs()
            self._pairs = {number: line}
        elif self._pairs and _PAIR.match(line.lstrip()):
            self._pairs[number] = line
        elif table := _heading(number, line, following):
            self._end_pairs()
            self._table, self.has_table = table, True
        elif not (self._table and (number in self._table.lines or self._read_row(self._table, number, line))):
            self.other_lines.append(line)

    def _read_row(self, table: _RecordTable, number: int, line: str) -> bool:
        """Take in a job's or a step's row, and say whether the line is one."""
        for fields in table.readings(line):
            row_id = fields.get("jobid") or fields.get("jobidraw", "")
            if (state := state_in(fields.get("state", ""))) and _ROW_ID.fullmatch(row_id):
                self._add_row(Record(row_id, state, number, (*table.lines, number), fields, aliases=aliases_in(fields)))
                self.row_count += 1
                return True
        return False

    def _add_row(self, row: Record) -> None:
        job = self._records[-1] if self._records else None
        job_id, is_step, _ = row.job_id.replace("...", "").partition(".")
        is_cut = job_id.endswith("+")
        if job and (is_step or (is_cut and not row.fields.get("partition"))):
            if job.job_id == job_id or (is_cut and job.job_id.startswith(job_id[:-1])):
                job.steps.append(row)
        elif not is_step:  # two ids that were cut to the same text are still two jobs
            is_ambiguous = is_cut and "[" not in job_id
            self._records.append(replace(row, job_id=f"{job_id} (line {row.line})") if is_ambiguous else row)

    def _end_pairs(self) -> None:
        name = _JOB_NAME.search(next(iter(self._pairs.values()), ""))
        pairs = {number: _JOB_NAME.sub("", text) for number, text in self._pairs.items()}
        self._pairs = {}
        fields = _scontrol_fields(list(pairs.values())) | {"jobname": name[1] if name else ""}
        # What is left of an array whose waiting tasks were cancelled does not say which they were.
        if (state := state_in(fields.get("state", ""))) and fields.get("arraytaskid") != NO_TASK:
            line = next(number for number, text in pairs.items() if "JobState=" in text)
            self._records.append(
                Record(_scontrol_id(fields), state, line, tuple(pairs), fields, aliases=aliases_in(fields))
            )


def each_task(record: Record) -> Iterator[Record]:
    """The record itself or, if its id is like `17_[3-9:2,12%4]`, a record for each of those tasks."""
    array, is_range, ranges = record.job_id.partition("_[")
    if not is_range:
        yield record
        return
    fields = {name: value for name, value in record.fields.items() if name not in ("jobidraw", "stdout", "stderr")}
    for part in ranges.partition("%")[0].removesuffix("]").split(","):
        if found := _TASK_RANGE.fullmatch(part):
            first, last, step = found.groups()
            for task in range(int(first), int(last or first) + 1, int(step or 1)):
                yield replace(record, job_id=f"{array}_{task}", fields=fields, aliases=())


def _heading(number: int, line: str, following: str) -> _RecordTable | None:
    """The table that a line is the heading of, if it has the columns for an id and a state."""
    line = line.lower()
    if delimited := "state" in line and _FIRST_DELIMITER.match(line):
        table = _RecordTable((number,), _cells(line, delimited[1]), delimited[1])
    elif _RULE.fullmatch(following):
        columns = [slice(*dashes.span()) for dashes in re.finditer("-+", following)]
        table = _RecordTable((number, number + 1), line.split(), columns=columns)
    else:
        return None
    return table if "state" in table.names and {"jobid", "jobidraw"} & {*table.names} else None


def _cells(row: str, delimiter: str) -> list[str]:
    return [cell.strip(_AROUND_CELL) for cell in row.split(delimiter)]


def _scontrol_fields(lines: Sequence[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for line in map(str.strip, lines):
        _, *parts = _PAIR.split(line, maxsplit=1 if line.startswith(_WHOLE_LINE_KEYS) else 0)
        for key, value in zip(parts[::2], parts[1::2], strict=True):
            fields.setdefault(_SCONTROL_NAMES.get(key.lower(), key.lower()), value.strip())
    memory = re.search(r"\bmem=([^,]+)", fields.get("reqtres") or fields.get("tres", ""))
    return fields | {"user": fields.get("user", "").partition("(")[0], "reqmem": memory[1] if memory else ""}


def _scontrol_id(fields: Mapping[str, str]) -> str:
    """The id that sacct gives the same job."""
    if "arrayjobid" in fields:
        tasks = fields.get("arraytaskid", "")
        return f"{fields['arrayjobid']}_{tasks if tasks.isdecimal() else f'[{tasks}]'}"
    if "hetjobid" in fields:
        return f"{fields['hetjobid']}+{fields.get('hetjoboffset', 0)}"
    return fields["jobidraw"]


def aliases_in(fields: Mapping[str, str]) -> tuple[str, ...]:
    """The job's own number, which differs from its id in an array, and the names of its output files."""
    names = (fields.get(name, "").rpartition("/")[2] for name in ("jobidraw", "stdout", "stderr"))
    return tuple(filter(None, names))
