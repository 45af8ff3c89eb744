"""Joining the jobs in a scheduler's record files with the logs that lie beside those files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from logtui.logs.found_log import FoundLog
from logtui.verdict.records import RecordFile, RecordFormat, read_record_file
from logtui.verdict.streams import is_named_like_stream, stream_stem

Files = list[FoundLog]


class _Records:
    """All the records in some files, in which the job that wrote any log can be looked up."""

    def __init__(self, record_files: Iterable[FoundLog]) -> None:
        self.by_file = {file: read_record_file(file) for file in record_files}
        by_format: dict[RecordFormat, list[RecordFile]] = defaultdict(list)
        for records in self.by_file.values():
            by_format[records.format].append(records)
        self.by_format = {format: RecordFile.combined(format, each) for format, each in by_format.items()}
        self._namesakes = {
            stream_stem(file.usual_name): records.job_ids[-1]
            for file, records in self.by_file.items()
            if records.format.is_kept_current and records.job_ids
        }
        """The last job in each file that is kept current, by the name that the file shares with that job's output."""

    def job_of(self, files: Sequence[FoundLog], *, is_only_job: bool = False) -> str:
        """The id of the job that wrote some logs, or "" if there is no record of it."""
        stems = (stream_stem(file.usual_name) for file in files if is_named_like_stream(file))
        by_name = (each.job_of(files, is_only_job=is_only_job) for each in self.by_format.values())
        return next(filter(None, map(self._namesakes.get, stems)), "") or next(filter(None, by_name), "")


def join_records(logs: Sequence[Files], others: Sequence[Files], record_files: Sequence[FoundLog]) -> list[Files]:
    """The files of each job: first of those that have logs, and then of those that have only a record.

    The `others` may not be logs at all, and count only if a record names them.
    """
    records = _Records(record_files)
    jobs: dict[object, Files] = defaultdict(list)
    for files in logs:
        jobs[records.job_of(files, is_only_job=len(logs) == 1) or files[0]] += files
    for files in others:
        if job_id := records.job_of(files):
            jobs[job_id] += files
    for file, own in records.by_file.items():
        for job_id in dict.fromkeys(map(records.by_format[own.format].job_named, own.by_job)):
            jobs[job_id].append(replace(file, job_id=job_id))
    # A record file that lists nothing is noted on the only job, or else is listed by itself.
    for file in (file for file, own in records.by_file.items() if not own.by_job):
        jobs[next(iter(jobs)) if len(jobs) == 1 else file].append(file)
    return list(jobs.values())


def logs_of_listed_jobs(record_files: Sequence[FoundLog], files: Iterable[FoundLog], only_id: str = "") -> Files:
    """The files that are logs of a job in one of the record files or, if it is given, of the job with `only_id`."""
    records = _Records(record_files)
    job_ids = ((file, records.job_of([file])) for file in files if not file.format.is_record)
    return [file for file, job_id in job_ids if job_id and only_id in ("", job_id)]
