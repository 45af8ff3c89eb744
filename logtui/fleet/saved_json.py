"""Reading the causes back from what `--json` printed, in this release or an earlier one."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path, PurePath
from typing import Any

from logtui.discovery.location import JobLocation
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.logs.log_format import FileSample
from logtui.logs.rulebook import Rulebook
from logtui.model import JSON_SCHEMA
from logtui.rules.rule import RuleKind
from logtui.rules.templates import groups_in
from logtui.sources.file_reader import FileReader
from logtui.sources.listing import modified_at
from logtui.support import limits
from logtui.support.background import finish
from logtui.support.errors import LogtuiError

WHAT_IT_TAKES = "a baseline is a folder or an archive of jobs, or what --json printed for them"

SavedJob = Mapping[str, Any]
IdAndTitle = tuple[str, str]


def saved_causes(
    path: Path, shared_logs: SharedLogs, todays_jobs: Callable[[], Iterable[JobLocation]]
) -> tuple[list[IdAndTitle], set[str]]:
    """The causes of the jobs in a file of saved JSON, and the ids of today's `[[count]]` rules that it did not have.

    Those of the first release are brought up to date.
    """
    saved = _read_json(path)
    try:
        if saved["schema"] != JSON_SCHEMA:
            raise LogtuiError(f"its schema, {saved['schema']!r}, is not one that this logtui reads; upgrade logtui")
        jobs, uncounted = saved["jobs"], shared_logs.rulebook.count_rules.difference(saved.get("count_rules", ()))
        if jobs and "counted" not in jobs[0]:
            return _migrated(jobs, modified_at(path), shared_logs, todays_jobs()), uncounted
        return [_id_and_title(cause) for job in jobs for cause in (job["cause"], *job["counted"]) if cause], uncounted
    except (KeyError, TypeError, AttributeError):
        raise LogtuiError(f"it lacks the jobs and causes that --json prints; {WHAT_IT_TAKES}") from None


def _read_json(path: Path) -> Any:
    too_large = LogtuiError(f"it is over {limits.BASELINE_BYTES >> 20:,} MiB; give the folder of jobs instead")
    if path.stat().st_size > limits.BASELINE_BYTES:
        raise too_large
    with closing(FileReader(path)) as reader:
        if reader.size + reader.padding > limits.BASELINE_BYTES:
            raise too_large
        if not reader.encoding.to_utf8(reader.read(0, 1024)).lstrip().startswith(b"{"):
            raise LogtuiError(f"it is not JSON; {WHAT_IT_TAKES}")
        try:
            return json.loads(reader.read(0, reader.size))
        except (ValueError, RecursionError) as error:
            raise LogtuiError(f"it is cut short, or is not JSON ({error}); {WHAT_IT_TAKES}") from None


def _migrated(
    jobs: list[SavedJob], saved_at: float, shared_logs: SharedLogs, todays_jobs: Iterable[JobLocation]
) -> list[IdAndTitle]:
    """The causes that the first release's jobs would be given now. It had fewer rules, and often found no cause.

    A job that is among today's is diagnosed again. Of any other, only the cited line is left for the rules.
    """
    unmatched = dict(enumerate(jobs))
    numbers_by_name = defaultdict(list)
    for number, job in unmatched.items():
        for name in {PurePath(job["path"]).name, *(PurePath(file["path"]).name for file in job["files"])}:
            numbers_by_name[name].append(number)
    causes = []
    with closing(shared_logs.for_other_jobs()) as own_shared_logs:
        for location in todays_jobs:
            name = location.files[0].name if location.files else PurePath(location.shown_path).name
            if location.is_stream or name not in numbers_by_name:
                continue
            with JobReader(location, own_shared_logs) as reader:
                reader.read()
                alike = (number for number in numbers_by_name[name] if number in unmatched)
                same = next((number for number in alike if _is_same_job(jobs[number], reader, saved_at)), None)
                if same is not None:
                    del unmatched[same]
                    causes += [(cause.id, cause.title) for cause in reader.job.grouped_causes]
    return [*causes, *(_by_todays_rules(job, shared_logs.rulebook) for job in unmatched.values() if job["cause"])]


def _is_same_job(saved: SavedJob, reader: JobReader, saved_at: float) -> bool:
    """Whether a saved job had these very logs: as long, and with the line that it cited where it was."""
    job = reader.logs.with_line_counts(reader.job)
    lengths = {file.path: file.lines for file in job.files}
    if not saved["files"] or any(lengths.get(file["path"], -1) != file["lines"] for file in saved["files"]):
        return False
    if not (cause := saved["cause"]):  # an id with a number is one run's, where `run.log` may be any day's
        has_own_id = saved["id"] == job.id and any(map(str.isdecimal, job.id))
        return has_own_id or (job.modified or math.inf) <= saved_at
    names = {file.log for file in job.files if file.path == cause["file"]}
    quotes = (finish(log.quote(cause["line"])) for log in reader.log_files() if log.name in names)
    return any(quote and quote.text == cause["text"] for quote in quotes)


def _by_todays_rules(job: SavedJob, rulebook: Rulebook) -> IdAndTitle:
    """A job's cause under the rule that now names the reason in its line, or else as it was saved."""
    cause = job["cause"]
    format_names = {file["format"] for file in job["files"] if file["path"] == cause["file"]}
    line = FileSample("", b"", cause["text"])
    for format in rulebook.formats:
        if format.name in format_names or format.recognises(line):
            rule = rulebook.rules_for(format).trouble.first(format.parse(cause["text"]).message)
            if rule and rule.kind in (RuleKind.CAUSE, RuleKind.SYMPTOM) and rule.title and not groups_in(rule.title):
                return rule.id, rule.title
    return _id_and_title(cause)


def _id_and_title(cause: Mapping[str, Any]) -> IdAndTitle:
    return str(cause["id"]), str(cause["title"])
