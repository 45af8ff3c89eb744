"""The format of Slurm's record files: the output of `sacct` or of `scontrol show job`."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import FileSample
from logtui.systems.slurm.format import OUTPUT, job_id_in_name
from logtui.systems.slurm.json_records import json_records
from logtui.systems.slurm.text_records import TextRecords
from logtui.verdict.records import Record, RecordFormat, is_saved_around

PROGRAMS = ("sacct", "scontrol", "squeue")
_LITERALS = ("JobID", "JobState=", "JOBID", "jobid|", "jobid,")
_OUTPUT_NAME = re.compile(r"\.(?:out|err|log|[oe]\d)")
_REMARK_LINES = 4
"""How many lines a person may have put around a table, such as a title."""
_ROWS_FOR_EACH_ODD_LINE = 10
"""A table may have a few other lines, since a job's command line can hold line ends."""


class SlurmRecordFormat(RecordFormat):
    """What sacct or scontrol printed, and nothing else. Many jobs print the same amid their own output."""

    name = "slurm-account"
    rule_sets = ("slurm",)

    def recognises(self, sample: FileSample) -> bool:
        if _is_json(sample.text):
            return True
        if not any(map(sample.text.__contains__, _LITERALS)) or job_id_in_name(sample.name):
            return False
        return _holds_only_records(
            sample.text, sample.cut_lines, is_named_as_output=bool(_OUTPUT_NAME.search(sample.name))
        )

    def records(self, lines: Sequence[str], first_line: int = 1) -> Iterable[Record]:
        text = "\n".join(lines)
        return json_records(text, first_line) if _is_json(text) else TextRecords(lines, first_line).records

    def job_shown_by(self, file: FoundLog) -> str:
        return job_id_in_name(file.usual_name) or (next(iter(file.clues), "") if file.format is OUTPUT else "")


@lru_cache(maxsize=4)  # each job of a large file recognises it again
def _holds_only_records(text: str, cut_lines: int, *, is_named_as_output: bool) -> bool:
    parsed = TextRecords(text.split("\n"))
    odd_lines = sum(not is_saved_around(line, *PROGRAMS) for line in parsed.other_lines)
    has_records = parsed.has_table or any(parsed.records)
    remarks = _REMARK_LINES if parsed.row_count and not is_named_as_output else 0
    return has_records and odd_lines <= cut_lines + remarks + parsed.row_count // _ROWS_FOR_EACH_ODD_LINE


def _is_json(text: str) -> bool:
    return '"derived_exit_code"' in text and '"jobs"' in text and text.lstrip().startswith("{")


RECORDS = SlurmRecordFormat()
