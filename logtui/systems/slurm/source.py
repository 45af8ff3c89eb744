"""The source for `slurm:ID` and `slurm:`, which keeps what Slurm says of each job, and links to the job's output."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from logtui.model import Outcome, Unread
from logtui.sources.listing import is_hidden, is_junk, may_be_file, modified_at, natural_order
from logtui.sources.mirror import ListedJob
from logtui.sources.scheduler import JobQuery, SchedulerMirror
from logtui.support import formatting, limits
from logtui.support.errors import LogtuiError
from logtui.systems.slurm.output_files import named_after_job, output_paths, possible_output
from logtui.systems.slurm.queries import JobText, SlurmClient, arrays_of, end_of
from logtui.systems.slurm.record_format import PROGRAMS
from logtui.systems.slurm.states import JOB_ID, OUTCOMES
from logtui.verdict.records import Record

_TIME = re.compile(r"(?:\||Time=)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?![^|\s])")
"""A time that Slurm printed. Its `Z` is added here, since sacct 22.05 cuts a time off at 19 characters."""
# How long after a job's end a write to its output file is doubted, if the name has the job's id and if it has not.
_LATE_WRITE_SECONDS = 600
_LATE_WRITE_SECONDS_IF_SHARED = 3
_CACHED_FOLDERS = 16
_SUBMISSION = "submission"
"""The file that says how a failed job was submitted. It stands apart from the records that reports quote."""


class SlurmMirror(SchedulerMirror):
    """A folder for each job or task, with its rows of sacct, its lines of scontrol, and links to its output."""

    poll_seconds = 3.0

    def __init__(self, query: JobQuery) -> None:
        super().__init__(query)
        if query.job_id and not re.fullmatch(JOB_ID, query.job_id):
            raise LogtuiError(f"{self.shown_path}: a Slurm job's id is a number, as in 1234 or, for a task, 1234_5")
        self._slurm = SlurmClient(query)
        self._listed: dict[str, ListedJob] = {}
        self._states: dict[str, str] = {}
        self._output_fields: dict[str, Mapping[str, str]] = {}
        """What Slurm has said of where the output is of each job that has started."""
        self._submit_lines: dict[str, str] = {}
        """The command that submitted each job that has failed. It is empty if Slurm does not say."""
        self._list_output = lru_cache(_CACHED_FOLDERS)(possible_output)
        """The listings of working folders, which the jobs of one fetch share."""

    def disconnect(self) -> None:
        self._slurm.close()

    def fetch(self) -> bool:
        self.show_progress("asking Slurm")
        texts = {job_id: each for job_id, each in self._slurm.jobs().items() if not self.is_job_over(job_id)}
        self.set_problem(self.folder, Unread(self._slurm.caveat))
        self._learn_output_fields(texts)
        failed = {job_id for job_id, each in texts.items() if any(map(_has_failed, each.values()))}
        self._submit_lines |= self._slurm.submit_lines(failed - self._submit_lines.keys())
        states_before = dict(self._states)
        self._list_output.cache_clear()
        for number, (job_id, by_program) in enumerate(texts.items()):
            self.show_progress(f"finding the output of job {number + 1:,} of {len(texts):,}")
            self._update_job(job_id, by_program)
        job_ids = sorted(self._listed.keys() - arrays_of(self._listed), key=natural_order)
        self.jobs = tuple(self._listed[job_id] for job_id in job_ids)
        self.note_ends(end_of([text.latest for text in by_program.values()]) for by_program in texts.values())
        return self._states != states_before

    def _learn_output_fields(self, texts: Mapping[str, Mapping[str, JobText]]) -> None:
        """Learn where each job's output is: from scontrol, or from sacct for a job that scontrol has forgotten."""
        for job_id, by_program in texts.items():
            if (shown := by_program.get("scontrol")) and shown.has_started:
                self._output_fields[job_id] = shown.latest.fields
        started = {job_id for job_id, each in texts.items() if any(text.has_started for text in each.values())}
        self._output_fields |= self._slurm.output_fields(started - self._output_fields.keys())

    def _update_job(self, job_id: str, by_program: Mapping[str, JobText]) -> None:
        folder = self.folder / job_id
        record = next(iter(by_program.values())).latest
        known = {name: value for name, value in record.fields.items() if value}
        known["restarts"] = str(max(text.restarts for text in by_program.values()))
        record = replace(record, fields={**self._output_fields.get(job_id, {}), **known})
        # The output comes first, so that a final state is never seen without it.
        if job_id in self._output_fields:
            self._link_output(folder, record)
        submitted = {"SubmitLine": self._submit_lines.get(job_id), "Command": record.fields.get("command")}
        if job_id in self._submit_lines and any(submitted.values()):
            self.write(folder / _SUBMISSION, _as_table(record, submitted).encode(errors="replace"))
        for program, printed in by_program.items():
            self.write(folder / program, _TIME.sub(r"\g<0>Z", printed.text).encode(errors="replace"))
        work_folder = record.fields.get("workdir")
        self._listed[job_id] = ListedJob(job_id, folder, Path(work_folder) if work_folder else None)
        self._states[job_id] = record.state

    def _link_output(self, folder: Path, record: Record) -> None:
        expected = output_paths(record)
        is_known = bool(record.fields.get("stdout"))
        is_found = is_known and any(os.path.exists(path) or may_be_file(path) for path in expected)
        candidates = expected if is_found else [*expected, *named_after_job(record, self._list_output)]
        paths = list(dict.fromkeys(filter(may_be_file, candidates)))
        folder.mkdir(exist_ok=True)
        for path in paths:
            link = folder / _link_name(path, paths)
            if not os.path.lexists(link):
                link.symlink_to(path)
        note = _note_on_output(record, paths, expected if is_found or (is_known and not paths) else [])
        if (
            not (is_known or paths)
            and (searched := record.fields.get("workdir"))
            and self._list_output(searched).is_cut
        ):
            note = Unread(f"Its output is not among the first {limits.JOB_OUTPUT_FILES:,} files in {searched}")
        self.set_problem(folder, note)


def _has_failed(text: JobText) -> bool:
    return OUTCOMES[text.latest.state] is Outcome.FAILED


def _as_table(record: Record, more: Mapping[str, str | None]) -> str:
    """A job's id and state with the first of some further fields that has a value, as sacct would print them."""
    name, value = next((name, value) for name, value in more.items() if value)
    return f"JobID|State|{name}\n{record.job_id}|{record.state}|{value}\n"


def _link_name(path: Path, all_paths: Sequence[Path]) -> str:
    """A file's own name, after its folder's if it would be taken for another file or be passed over."""
    is_taken = path.name in (*PROGRAMS, _SUBMISSION) or sum(other.name == path.name for other in all_paths) > 1
    is_passed_over = is_hidden(path.name) or is_junk(path.name)
    return f"{path.parent.name.lstrip('.')}-{path.name}".rstrip("~") if is_taken or is_passed_over else path.name


def _note_on_output(record: Record, paths: Sequence[Path], expected: Sequence[Path]) -> str:
    """A note on output that is missing, or may be another job's. Empty if all is well."""
    if Path(os.devnull) in expected:
        return f"{'Some of its' if paths else 'Its'} output was thrown away, into {os.devnull}"
    if missing := [str(path) for path in expected if path not in paths]:
        return f"Its output went to {formatting.listing(missing)}, which cannot be found from this machine"
    if not paths:
        return f"Slurm does not say where its output went, and no log in {record.fields.get('workdir')} has its id"
    _, has_ended, ended_at = end_of([record])
    if not (has_ended and ended_at):
        return ""
    for path in paths:
        has_id = record.job_id.partition("_")[0] in path.name
        allowed_seconds = _LATE_WRITE_SECONDS if has_id else _LATE_WRITE_SECONDS_IF_SHARED
        if modified_at(path) > ended_at + allowed_seconds:
            return f"{path.name} was written after this job ended, so it may be another's"
    return ""
