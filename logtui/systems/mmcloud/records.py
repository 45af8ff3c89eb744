"""The OpCenter's records of its jobs: the output of `float show`, in YAML or JSON, and the JSON of `float list`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from logtui.logs.findings import Finding
from logtui.logs.log_format import FileSample
from logtui.model import Outcome, Phase
from logtui.rules.rule import Situation
from logtui.systems.mmcloud.history import STATUSES, WAITING_FOR_LICENCE, outcome_of, status_in_words
from logtui.text.json_objects import json_objects
from logtui.text.timestamps import epoch_seconds
from logtui.verdict.facts import Authority, Statement
from logtui.verdict.records import CitedRecord, JobRecords, Record, RecordFormat, is_saved_around

JOB_ID = re.compile(r"[0-9A-Za-z]{21}")

_SUBMIT_LINE = re.compile(r'(?m)^inputArgs:.*(?:\n++[ \t-].*)*+|"inputArgs":\s*"(?:[^"\\]|\\.)*+"')
"""The field, in YAML or JSON, that holds the command which submitted the job, with any password that was on it."""
_ID_FIELD = re.compile(rf"""\bid"?: ?["']?{JOB_ID.pattern}\b""")
_STATUS_FIELD = re.compile(r"""status"?: ?["']?([A-Z]\w+)""")
_TYPICAL_FIELDS = ("imageID", "workingHost", "submitTime")
_YAML_FIELD = re.compile(r"([A-Za-z]\w*):(?: +(.*))?")
_JSON_START = re.compile(r"(?m)^[ \t]*+(?:\[\s*+)?\{")


class ShowFormat(RecordFormat):
    """What `float show` printed, and nothing else. A script may print the same amid its own output."""

    name = "mmcloud-account"
    rule_sets = ("mmcloud",)

    def recognises(self, sample: FileSample) -> bool:
        text = sample.text
        status = None if "autosave" in sample.name else _STATUS_FIELD.search(text)
        if not (status and _ID_FIELD.search(text) and (status[1] in STATUSES or any(map(text.count, _TYPICAL_FIELDS)))):
            return False
        lines = [line for line in text.split("\n") if not is_saved_around(line, "float", "mmfloat")]
        if lines and lines[0].lstrip().startswith(("{", "[")):
            return bool(_JSON_START.match("\n".join(lines))) and any(map(text.count, _TYPICAL_FIELDS))
        odd_lines = sum(not (_YAML_FIELD.fullmatch(line) or line.startswith((" ", "-"))) for line in lines)
        return odd_lines <= sample.cut_lines and any(self.records(lines))

    def records(self, lines: Sequence[str], first_line: int = 1) -> Iterable[Record]:
        text = "\n".join(lines)
        first_field = next((line for line in lines if _YAML_FIELD.fullmatch(line)), None)
        start = None if first_field else _JSON_START.search(text)
        records = _json_records(text, start.start(), first_line) if start else _yaml_records(lines, first_line)
        # The submit line is none of the job's own lines, so that no report quotes it.
        kept = zip(lines, without_submit_line(text).split("\n"), strict=True)
        hidden = {number for number, (line, rest) in enumerate(kept, first_line) if line != rest}
        for record in records:
            if JOB_ID.fullmatch(record.job_id) and record.state:
                yield replace(
                    record, lines=[line for line in record.lines if line == record.line or line not in hidden]
                )


SHOW = ShowFormat()


def without_submit_line(text: str) -> str:
    """The output of `float show` with the job's submit line blanked, and with the same number of lines."""

    def blanked(field: re.Match[str]) -> str:
        return field[0].partition(":")[0] + ': "(not kept)"' + "\n" * field[0].count("\n")

    return _SUBMIT_LINE.sub(blanked, text)


def _json_records(text: str, start: int, first_line: int) -> Iterator[Record]:
    for job in json_objects(text, start, first_line):
        fields = {name: str(value) for name, value in job.value.items() if isinstance(value, str | int | float)}
        yield _record(fields, job.line_of(r'"status":'), job.lines)


def _yaml_records(lines: Sequence[str], first_line: int) -> Iterator[Record]:
    """A record for each series of top-level fields. A field that comes again starts the next record."""
    fields: dict[str, str] = {}
    start = status_line = first_line
    for number, line in enumerate(lines, first_line):
        if found := _YAML_FIELD.fullmatch(line):
            if found[1] in fields:
                yield _record(fields, status_line, range(start, number))
                fields, start = {}, number
            fields[found[1]] = (found[2] or "").strip().strip("\"'")
            status_line = number if found[1] == "status" else status_line
    yield _record(fields, status_line, range(start, first_line + len(lines)))


def _record(fields: Mapping[str, str], status_line: int, lines: range) -> Record:
    return Record(fields.get("id", ""), fields.get("status", ""), status_line, lines, fields)


def outcome_of_record(record: Record) -> Outcome:
    """The outcome that a record's status stands for. A status that is not known stands for none."""
    return outcome_of(record.state if record.state in STATUSES else None)


def end_of(record: Record) -> float | None:
    """When the job ended, if it has and the record says when."""
    has_ended = outcome_of_record(record).is_final
    return epoch_seconds(record.fields.get("endTime", ""), is_utc=True) if has_ended else None


def latest_record(records: JobRecords) -> CitedRecord | None:
    """The record to go by: one that says how the job ended, if any does."""
    latest_first = reversed([cited for in_file in records.by_file for cited in in_file])
    return max(latest_first, key=lambda cited: outcome_of_record(cited.record).is_final, default=None)


def ending_of(cited: CitedRecord) -> Finding:
    """The line that gives a failed job's status, with the rule that words it."""
    log, record = cited
    rule = log.rules.for_state([record.state]) or log.rules.standing_for(Situation.UNEXPLAINED)
    return log.finding(record.line).with_rule(rule)


def record_facts(record: Record) -> dict[str, str]:
    """The job's instance type, user, memory and duration, as far as the record has them, for `Job.facts`."""
    fields = record.fields
    memory = f"{fields['memUsed']} of {fields['memGB']} GB" if fields.get("memUsed") and fields.get("memGB") else ""
    facts = {"instance": fields.get("instanceType"), "user": fields.get("user"), "run time": fields.get("duration")}
    return {name: value for name, value in {**facts, "memory": memory}.items() if value}


def statement_in(record: Record) -> Statement:
    """What a record says of how its job stands."""
    outcome, exit_code = outcome_of_record(record), record.fields.get("rc", "0")
    has_script_failed = outcome is Outcome.SUCCEEDED and re.fullmatch(r"[1-9]\d*", exit_code)
    phase = Phase(status_in_words(record.state), since=None)
    return Statement(
        Authority.SCHEDULER,
        outcome,
        status=record.state,
        phase=phase,
        stalled=phase.text if record.state == WAITING_FOR_LICENCE else "",
        notes=[f"Its status is {record.state}, but its script ended with exit code {exit_code}"]
        if has_script_failed
        else [],
    )
