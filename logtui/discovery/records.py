"""Joining the jobs in a scheduler's record files with the logs that lie beside those files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from logtui.logs.found_log import FoundLog
from logtui.verdict.records import Record, RecordFile, RecordFormat, read_record_file

Files = list[FoundLog]


def join_records(logs: Sequence[Files], others: Sequence[Files], record_files: Sequence[FoundLog]) -> list[Files]:
    """The files of each job: first of those that have logs, and then of those that have only a record.

    The `others` may not be logs at all, and count only if a record names them.
    """
    parsed = {file: read_record_file(file) for file in record_files}
    record_files_by_job: dict[str, Files] = defaultdict(list)
    for file, records in parsed.items():
        for job_id in records.by_job:
            record_files_by_job[job_id].append(replace(file, job_id=job_id))
    combined = _combined(parsed.values())

    jobs: dict[object, Files] = defaultdict(list)
    for files in logs:
        job_ids = (each.job_of(files, is_only_job=len(logs) == 1) for each in combined)
        jobs[next(filter(None, job_ids), files[0])] += files
    for files in others:
        if job_id := next(filter(None, (each.job_of(files) for each in combined)), ""):
            jobs[job_id] += files
    for job_id, files in record_files_by_job.items():
        jobs[job_id] += files
    # A record file that lists nothing is noted on the only job, or else is listed by itself.
    for file in (file for file, records in parsed.items() if not records.by_job):
        jobs[next(iter(jobs)) if len(jobs) == 1 else file].append(file)
    return list(jobs.values())


def logs_of_listed_jobs(record_files: Sequence[FoundLog], files: Iterable[FoundLog]) -> Files:
    """The files that are logs of a job in one of the record files."""
    combined = _combined(map(read_record_file, record_files))
    return [file for file in files if not file.format.is_record and any(each.job_of([file]) for each in combined)]


def _combined(record_files: Iterable[RecordFile]) -> list[RecordFile]:
    """All records of each scheduler as one file, so that a log is looked up once, however many files there are."""
    records: dict[RecordFormat, list[Record]] = defaultdict(list)
    for file in record_files:
        records[file.format] += chain.from_iterable(file.by_job.values())
    return [RecordFile(format, each) for format, each in records.items()]
