"""Joining the jobs that a scheduler's accounts tell of with the logs that lie beside them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from logtui.logs.found_log import FoundLog
from logtui.verdict.records import Account, Record, RecordFormat, read_record_file

Files = list[FoundLog]


def join_records(logs: Sequence[Files], others: Sequence[Files], account_files: Sequence[FoundLog]) -> list[Files]:
    """The files of each job: first of those that have logs, and then of those that only an account tells of.

    The `others` may not be logs at all, and count only if an account names them.
    """
    accounts = {file: read_record_file(file) for file in account_files}
    accounts_by_job: dict[str, Files] = defaultdict(list)
    for file, account in accounts.items():
        for job_id in account.runs:
            accounts_by_job[job_id].append(replace(file, job_id=job_id))
    combined = _combined(accounts.values())

    jobs: dict[object, Files] = defaultdict(list)
    for files in logs:
        job_ids = (each.job_of(files, is_only_job=len(logs) == 1) for each in combined)
        jobs[next(filter(None, job_ids), files[0])] += files
    for files in others:
        if job_id := next(filter(None, (each.job_of(files) for each in combined)), ""):
            jobs[job_id] += files
    for job_id, files in accounts_by_job.items():
        jobs[job_id] += files
    # An account that lists nothing is noted on the only job, or else is listed by itself.
    for file in (file for file, account in accounts.items() if not account.runs):
        jobs[next(iter(jobs)) if len(jobs) == 1 else file].append(file)
    return list(jobs.values())


def logs_of_listed_jobs(account_files: Sequence[FoundLog], files: Iterable[FoundLog]) -> Files:
    """Those of some files that are the logs of a job that the accounts tell of."""
    combined = _combined(map(read_record_file, account_files))
    return [file for file in files if not file.format.is_record and any(each.job_of([file]) for each in combined)]


def _combined(accounts: Iterable[Account]) -> list[Account]:
    """One account for each scheduler, so that a log is looked up once, however many files there are."""
    records: dict[RecordFormat, list[Record]] = defaultdict(list)
    for account in accounts:
        records[account.format] += (record for runs in account.runs.values() for record in runs)
    return [Account(format, each) for format, each in records.items()]
