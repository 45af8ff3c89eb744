"""The source for `slurm:ID` and `slurm:`, which asks sacct and scontrol, and links to the jobs' output files."""

import getpass
import os
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from logtui import formatting
from logtui.diagnosis.accounts import Record, lines_of
from logtui.errors import LogtuiError
from logtui.sources.listing import is_hidden, is_junk, modified_at, natural_order
from logtui.sources.mirror import ListedJob
from logtui.sources.programs import Program, ProgramFailedError
from logtui.sources.scheduler import JobEnd, JobQuery, SchedulerMirror
from logtui.systems.slurm.account_format import ACCOUNT, PROGRAMS
from logtui.systems.slurm.output_files import named_after_job, output_paths
from logtui.systems.slurm.states import JOB_ID, OUTCOMES, has_started
from logtui.text.timestamps import epoch_seconds

# Slurm prints times with no zone, so it is asked for them in UTC. It would also cut a long list of tasks short.
_ENVIRONMENT = {"TZ": "UTC0", "SLURM_TIME_FORMAT": "standard", "SLURM_BITSTR_LEN": "0"}
_COLUMNS = "JobID,State,ExitCode,Submit,Start,End,Elapsed,Timelimit,ReqMem,MaxRSS,NodeList,User,JobName,WorkDir"
_OUTPUT_COLUMNS = ("StdOut,StdErr", "SubmitLine", "JobName")
"""The columns that tell where a job's output is, as far as the version has them: from 24.05, from 21.08, and before."""
_COMMAND_KEYS = ("Command=", "SubmitLine=")
"""The lines of scontrol's that are not kept, because they may hold a password."""
_MOST_SINGLE_QUERIES = 10
"""For more jobs than this, scontrol is asked once for all of the cluster's."""
_REUSED_FILE_SECONDS = 600


class _JobText(NamedTuple):
    """What one program printed of one job."""

    latest: Record
    text: str
    has_run: bool
    """Whether any of its runs has started, so that there may be output."""


class SlurmMirror(SchedulerMirror):
    """A folder for each job or task, with its rows of sacct, its lines of scontrol, and links to its output."""

    poll_seconds = 3.0

    def __init__(self, query: JobQuery) -> None:
        super().__init__(query)
        if query.job_id and not re.fullmatch(JOB_ID, query.job_id):
            raise LogtuiError(f"{self.shown_path}: a Slurm job's id is a number, as in 1234 or, for a task, 1234_5")
        self._sacct, self._scontrol = (Program.named(name, query.settings, _ENVIRONMENT) for name in PROGRAMS)
        self._listed: dict[str, ListedJob] = {}
        self._states: dict[str, list[str]] = {}
        self._output_fields: dict[str, Mapping[str, str]] = {}
        """What Slurm has said of where each job's output is."""

    def disconnect(self) -> None:
        self._sacct.close()
        self._scontrol.close()

    def fetch(self) -> bool:
        texts = {job_id: each for job_id, each in self._ask().items() if not self.is_job_over(job_id)}
        self._learn_output_fields(texts)
        states_before, fetched_at = dict(self._states), time.monotonic()
        for number, (job_id, by_program) in enumerate(texts.items()):
            self.show_progress(f"finding the output of job {number + 1:,} of {len(texts):,}")
            self._update_job(job_id, by_program, fetched_at)
        self.jobs = tuple(self._listed[job_id] for job_id in sorted(self._listed, key=natural_order))
        self.note_ends(_end_of(job_id, [each.latest for each in texts[job_id].values()]) for job_id in texts)
        return self._states != states_before

    def _ask(self) -> dict[str, dict[str, _JobText]]:
        """What each of the two programs says of each job. Either may be missing, or may not know the job."""
        self.show_progress("asking Slurm")
        answers: dict[str, dict[str, _JobText]] = {}
        errors = []
        try:
            answers["sacct"] = _by_job(self._sacct.output(*self._sacct_arguments(), "-D", "-o", _COLUMNS))
        except LogtuiError as error:
            errors.append(error)
        try:
            answers["scontrol"] = self._ask_controller(answers.get("sacct"))
        except LogtuiError as error:
            errors.append(error)
        jobs: dict[str, dict[str, _JobText]] = defaultdict(dict)
        for program, texts in answers.items():
            for job_id, text in texts.items():
                jobs[job_id][program] = text
        if not jobs and (self.query.job_id or not answers):
            raise _no_job_error(errors, has_accounting="sacct" in answers)
        is_partial = self.lists_jobs and "sacct" not in answers
        self.set_problem(self.folder, f"Jobs that ended a while ago are missing ({errors[0]})" if is_partial else "")
        return jobs

    def _sacct_arguments(self) -> list[str]:
        since = formatting.clock(self.query.since, "%Y-%m-%dT%H:%M:%S")
        return [*(["-j", self.query.job_id] if self.query.job_id else ["-S", since, "-E", "now"]), "-P", "--noconvert"]

    def _ask_controller(self, accounted: Mapping[str, _JobText] | None) -> dict[str, _JobText]:
        """What scontrol says of the jobs. It knows those that wait, and forgets one minutes after it has ended."""
        if self.query.job_id:
            return _by_job(self._scontrol.output("show", "job", self.query.job_id))
        if accounted is None:
            everyones = _by_job(self._scontrol.output("show", "job"))
            return {job_id: each for job_id, each in everyones.items() if self._is_asked_for(each.latest)}
        changed = {
            job_id for job_id, each in accounted.items() if self._states.get(job_id, [""])[0] != each.latest.state
        }
        whole_jobs = {job_id.partition("_")[0] for job_id in changed}
        texts: dict[str, _JobText] = {}
        for arguments in [[]] if len(whole_jobs) > _MOST_SINGLE_QUERIES else [[job_id] for job_id in whole_jobs]:
            with suppress(ProgramFailedError):
                texts |= _by_job(self._scontrol.output("show", "job", *arguments))
        return {job_id: text for job_id, text in texts.items() if job_id in accounted}

    def _is_asked_for(self, run: Record) -> bool:
        """Whether sacct would have listed a job: it is the user's own, or the user is root, and it is recent."""
        end = _end_of(run.job_id, [run])
        is_recent = not end.has_ended or (end.time or self.query.since) >= self.query.since
        return is_recent and (os.getuid() == 0 or run.fields.get("user") == getpass.getuser())

    def _learn_output_fields(self, texts: Mapping[str, Mapping[str, _JobText]]) -> None:
        """Note where the output is of each job that has started. sacct is asked only of those that scontrol forgot."""
        for job_id, by_program in texts.items():
            if (shown := by_program.get("scontrol")) and shown.has_run:
                self._output_fields[job_id] = shown.latest.fields
        started = (job_id for job_id, each in texts.items() if any(text.has_run for text in each.values()))
        unknown = {job_id for job_id in started if job_id not in self._output_fields}
        for columns in _OUTPUT_COLUMNS if unknown else ():
            with suppress(ProgramFailedError):
                table = self._sacct.output(*self._sacct_arguments(), "-X", "-o", f"JobID,JobIDRaw,State,{columns}")
                found = {job_id: each.latest.fields for job_id, each in _by_job(table).items()}
                self._output_fields |= {job_id: found.get(job_id, {}) for job_id in unknown}
                return

    def _update_job(self, job_id: str, by_program: Mapping[str, _JobText], fetched_at: float) -> None:
        folder = self.folder / job_id
        runs = [each.latest for each in by_program.values()]
        run = replace(runs[0], fields={**runs[0].fields, **self._output_fields.get(job_id, {})})
        # The output comes first, so that a final state is never seen without it.
        if job_id in self._output_fields:
            self._link_output(folder, run, fetched_at)
        for program, (_, text, _) in by_program.items():
            self.write(folder / program, text.encode(errors="replace"))
        work_folder = run.fields.get("workdir")
        self._listed[job_id] = ListedJob(job_id, folder, Path(work_folder) if work_folder else None)
        self._states[job_id] = [each.state for each in runs]

    def _link_output(self, folder: Path, run: Record, fetched_at: float) -> None:
        expected = output_paths(run)
        is_known = bool(run.fields.get("stdout"))
        paths = list(filter(os.path.isfile, expected))
        if not is_known:
            paths = list(dict.fromkeys([*paths, *filter(os.path.isfile, named_after_job(run, fetched_at))]))
        for path in paths:
            link = folder / _link_name(path, paths)
            if not os.path.lexists(link):
                self.draft_for(link)
                link.symlink_to(path)
        self.set_problem(folder, _note_on_output(run, paths, expected if is_known else []))


def _by_job(output: str) -> dict[str, _JobText]:
    """A program's output, divided among the jobs that it tells of."""
    lines = output.split("\n")
    runs = defaultdict(list)
    for record in ACCOUNT.parse_records(lines, first_line=0):
        if re.fullmatch(JOB_ID, record.job_id):  # it becomes the name of a folder
            runs[record.job_id].append(record)
    texts = {}
    for job_id, records in runs.items():
        own_lines = (lines[number] for number in sorted({number for each in records for number in lines_of(each)}))
        kept = (line for line in own_lines if not line.lstrip().startswith(_COMMAND_KEYS))
        has_run = any(has_started(each) or each.fields.get("restarts", "0") != "0" for each in records)
        texts[job_id] = _JobText(records[-1], "".join(f"{line}\n" for line in kept), has_run)
    return texts


def _end_of(job_id: str, runs: Sequence[Record]) -> JobEnd:
    """A job has ended once both programs say so: sacct does while its processes are still being killed."""
    return JobEnd(
        job_id, all(OUTCOMES[run.state].is_final for run in runs), epoch_seconds(runs[0].fields.get("end", ""))
    )


def _no_job_error(errors: Sequence[LogtuiError], *, has_accounting: bool) -> LogtuiError:
    if has_accounting:
        said = "".join(f" ({error})" for error in errors)
        return LogtuiError(f"Slurm knows no such job{said}; check the id, and that this is its cluster")
    if not any(isinstance(error, ProgramFailedError) for error in errors):
        return errors[0]
    return LogtuiError(f"{'; '.join(map(str, errors))}; if the job has ended, give its output file")


def _link_name(path: Path, all_paths: Sequence[Path]) -> str:
    """A file's own name, after its folder's if it would be taken for another file or be passed over."""
    is_taken = path.name in PROGRAMS or sum(other.name == path.name for other in all_paths) > 1
    is_passed_over = is_hidden(path.name) or is_junk(path.name)
    return f"{path.parent.name.lstrip('.')}-{path.name}".rstrip("~") if is_taken or is_passed_over else path.name


def _note_on_output(run: Record, paths: Sequence[Path], expected: Sequence[Path]) -> str:
    """A note on output that is missing, or may be another job's. Empty if all is well."""
    end = _end_of(run.job_id, [run])
    if missing := [str(path) for path in expected if path not in paths]:
        return f"Its output went to {formatting.listing(missing)}, which cannot be found from this machine"
    if not paths:
        return f"Slurm does not say where its output went, and no log in {run.fields.get('workdir')} has its id"
    later = [
        path.name
        for path in paths
        if end.has_ended and end.time and modified_at(path) > end.time + _REUSED_FILE_SECONDS
    ]
    return f"{later[0]} was written after this job ended, so it may be another's" if later else ""
