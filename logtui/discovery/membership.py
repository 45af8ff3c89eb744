"""Deciding which files make a job, and which system's job it is, both when finding jobs and when following one."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path, PurePath
from typing import NamedTuple

from logtui.discovery.hidden import hidden_logs_in, job_folder_of, system_that_hides
from logtui.discovery.location import JobLocation
from logtui.discovery.names import MARKER_FILES, is_log_like, is_marker_file, is_system_file, may_be_log, usual_name
from logtui.discovery.records import join_records, logs_of_listed_jobs
from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import PROSE
from logtui.logs.trees import JobTree
from logtui.model import Job, Unread
from logtui.sources.listing import FolderListing, file_version, is_hidden, list_folder
from logtui.sources.source import Source
from logtui.support import formatting, limits
from logtui.support.errors import reason
from logtui.systems.base import System
from logtui.systems.registry import FALLBACK, KNOWN_SYSTEMS, systems_for
from logtui.verdict.builder import build
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.records import RecordFormat
from logtui.verdict.streams import one_job_per_file

Recogniser = Callable[[Iterable[Path]], list[FoundLog]]
"""A function that gives the logs in some files. Each caller has its own, which remembers what has not changed."""

_MAX_SKIPPED_NOTES = 10
_FOLDER_OF_STREAM = re.compile(r"(?i)(?:[a-z]+[_-])?(?:log|(?:std)?out(?:put)?|(?:std)?err(?:or)?)s?")


class FilesByJob(NamedTuple):
    """Files that have been sorted into jobs, with one list of files for each job."""

    known: list[list[FoundLog]]
    """The jobs of known systems, and pastes."""
    plain: list[list[FoundLog]]
    """The logs that no known system claims."""
    is_whole_folder: bool
    """Whether there is one known job, of a system that takes its whole folder."""


class JobContents(NamedTuple):
    """What one job consists of now."""

    files: list[FoundLog]
    notes: list[str]
    """Notes on what its folder holds that was not examined."""


def system_of(files: Collection[FoundLog]) -> System:
    """The system that ran the job with these files. Its hidden logs outweigh whatever else lies in the folder."""
    hiding = {
        system
        for file in files
        if is_hidden(file.name) and (system := system_that_hides(file.path)) and system.owns(file)
    }
    if hiding and not any(is_marker_file(file.name) for file in files):
        return min(hiding, key=KNOWN_SYSTEMS.index)
    task_trees = {file.tree_format for file in files if file.place and file.place.is_of_task}
    for system in sorted(systems_for(files), key=lambda system: task_trees.isdisjoint(system.formats)):
        if any(map(system.owns, files)):
            return system
    # A shared log shows no job, but by itself it is still its system's.
    for system in KNOWN_SYSTEMS:
        if files and all(file.format in system.formats for file in files):
            return system
    return FALLBACK


def diagnose(inputs: DiagnosisInput) -> Job:
    """The verdict on the facts that a job's own system reports, and on any other scheduler's record of the job."""
    system = system_of([*inputs.files, *inputs.record_files])
    facts = system.facts(inputs)
    for scheduler in systems_for(inputs.record_files):
        if scheduler is not system and any(file.format in scheduler.formats for file in inputs.record_files):
            facts = scheduler.with_record(facts, inputs)
    return build(system.name, facts, inputs)


def is_marked_as_job(listing: FolderListing) -> bool:
    """Whether a folder's file names alone show that it, with all below it, is one job."""
    names = [*(path.name for path in listing.files), *listing.skipped]
    return sum(map(is_marker_file, names)) == 1


def has_marker_file(folder: Path) -> bool:
    """Whether a folder has a file with just the name that marks it as one job, which is known without listing it."""
    return any(os.path.exists(folder / name) for name in MARKER_FILES)


def holds_only_tasks(folder: Path) -> bool:
    """Whether a folder near a job's is one that a workflow manager keeps its tasks' own folders in."""
    patterns = (PurePath(system.layout.task_folders) for system in KNOWN_SYSTEMS if system.layout.task_folders)
    with suppress(OSError):
        return any(folder.match(str(each.parent)) and any(folder.glob(each.name)) for each in patterns)
    return False


def is_job_anywhere(file: FoundLog) -> bool:
    """Whether a file shows a job of its own even in another's folder: that of a scheduler, a workflow or a build."""
    if file.is_pasted or file.format.is_record or is_system_file(file.name):
        return False
    return any(system.owns(file) for system in systems_for([file]) if not system.layout.file_names)


def is_log_beside_workflow(file: FoundLog) -> bool:
    """Whether a file in a workflow's folder is a log, and neither data nor a paste nor logtui's own output."""
    return not (file.is_pasted or file.is_own_output) and (file.is_log_like or file.format not in FALLBACK.formats)


def possible_strays(listing: FolderListing, *, is_marked: bool) -> list[Path]:
    """The files in one job's folder that may be other jobs'. Most folders with a marker file have none."""
    if is_marked:
        return [path for path in listing.files if not is_system_file(path.name) and is_log_like(path.name)]
    return worth_recognising(listing.files)


def unpaired(jobs: Sequence[list[FoundLog]], taken: Sequence[FoundLog]) -> list[list[FoundLog]]:
    """Those of some jobs that are not just the other stream of a file that is taken."""
    pairs = one_job_per_file([*taken, *(file for job in jobs for file in job)])
    paired = {file for pair in pairs if pair[0] in taken for file in pair}
    return [job for job in jobs if job[0] not in paired]


def files_below(listing: FolderListing, own_files: Sequence[FoundLog], recognise: Recogniser) -> list[FoundLog]:
    """The logs in a folder's subfolders that may belong to the jobs which its own logs show."""
    found: list[FoundLog] = []
    for system in KNOWN_SYSTEMS:
        if any(map(system.owns, own_files)):
            below = recognise(_paths_below(listing, system.layout.subfolder_depth))
            pattern = system.layout.subfolder_files
            found += [file for file in below if system.owns(file) or (pattern and re.search(pattern, file.name))]
            if system.layout.owns_folder:
                return found
    if record_files := [file for file in own_files if file.format.is_record]:
        found += logs_of_listed_jobs(
            record_files, recognise([*_paths_below(listing, 1), *_paths_beside(record_files[0])])
        )
    return found


def split_into_jobs(files: list[FoundLog], *, are_given: bool = False) -> FilesByJob:
    """Sort files into jobs. Each job that a record file lists is one, with whatever logs are its own.

    Files that `are_given` by the user count as logs whatever their names.
    """
    # A record that is pasted beside logs only speaks of their job.
    pastes = {file.path for file in files if file.is_pasted and (file.pasted_job.number or not file.format.is_record)}
    record_files = [file for file in files if file.format.is_record and file.path not in pastes]
    jobs = _split_logs([file for file in files if file not in record_files])
    if not record_files:
        return jobs
    logs, others = list(jobs.known), list[list[FoundLog]]()
    for job in jobs.plain:
        if are_given or any(file.is_log_like for file in job):
            logs.append(job)
        else:
            others.append(job)
    # A job that takes its folder may have a record file of its tasks' jobs there.
    if jobs.is_whole_folder:
        return jobs._replace(known=join_records(logs, others, record_files)[:1])
    joined = join_records(logs, others, record_files)
    taken = {file for job in joined for file in job}
    return FilesByJob(joined, [job for job in others if job[0] not in taken], is_whole_folder=False)


def _split_logs(files: list[FoundLog]) -> FilesByJob:
    """Sort logs into jobs, by asking each system in turn about those that are left."""
    known: list[list[FoundLog]] = []
    plain: list[list[FoundLog]] = []
    # A paste is a whole job, so it is one of its own if there is anything else.
    recognised_paths = {file.path for file in files if file.is_pasted or file.format not in FALLBACK.formats}
    if len(recognised_paths) > 1 or any(file.pasted_job.number for file in files):
        pastes = _whole_job_pastes(files)
        for logs in pastes.values():
            # Any document may have examples of errors in it.
            jobs_of_its_kind = plain if all(file.format in FALLBACK.formats for file in logs) else known
            jobs_of_its_kind += (list(job) for _, job in groupby(logs, key=lambda file: file.pasted_job))
        files = [file for file in files if file.path not in pastes]
    takes_folder = False
    for system in systems_for(files):
        if any(map(system.owns, files)) and (jobs := system.split(_files_offered_to(system, files))):
            known += jobs
            takes_folder = system.layout.owns_folder
            taken = {file.path for job in jobs for file in job}
            files = [file for file in files if file.path not in taken]
    return FilesByJob(known, [*plain, *FALLBACK.split(files)], is_whole_folder=takes_folder and len(known) == 1)


def locate(files: Sequence[FoundLog], shared: Sequence[Path], sources: tuple[Source, ...] = ()) -> JobLocation:
    """The location of a job that consists of exactly these files."""
    paths = tuple(dict.fromkeys(file.path for file in files))
    folder = Path(os.path.commonpath([path.parent for path in paths]))
    job_id = next((file.job_id for file in files if file.job_id), "")
    others = tuple(path for path in shared if path not in paths)
    return JobLocation(folder, paths, others, sources, job_id=job_id, pasted_job=files[0].pasted_job.number)


def locate_given(files: Sequence[FoundLog], shared: Sequence[Path]) -> JobLocation:
    """The location of a job whose files the user named. Its folder is the one above any hidden folder of logs."""
    folder = os.path.commonpath([job_folder_of(file.path) for file in files])
    return locate(files, shared)._replace(folder=Path(folder))


def contents_of(
    location: JobLocation, recognise: Recogniser, deleted: Sequence[FoundLog] = (), followed_since: int | None = None
) -> JobContents:
    """The files that make the job at a location now. Those that were `deleted` while it was followed still count.

    So does any output that its record names, if that was written after `followed_since`, in nanoseconds.
    """
    notes: list[str] = []
    if location.tree:
        files = recognise(path for path in _paths_in(location.tree, notes) if path.is_relative_to(location.folder))
    elif location.files is not None:
        files = _without_repeats(recognise(location.files), notes)
        trees = dict.fromkeys(tree for file in files for tree in file.trees_beside)
        files += recognise(path for tree in trees for path in _paths_in(tree, notes) if path not in location.files)
        files += _new_output(location, files, recognise, followed_since) if followed_since else []
    else:
        listing = list_folder(location.folder)
        notes = _notes_on(listing)
        files = recognise(path for path in worth_recognising(listing.files) if path not in location.others)
        files = _without_repeats([file for file in files if not file.is_own_output], notes)
        hidden = hidden_logs_in(listing, location.system)
        if hidden and (location.system or not is_marked_as_job(listing)):
            notes += _notes_on_pastes(file for file in files if file.is_pasted and file.format not in FALLBACK.formats)
            # A workflow's folder is full of data, and its log says which of the files below it matter.
            files = [*filter(is_log_beside_workflow, files), *recognise(hidden)]
        else:
            files += files_below(listing, [*files, *deleted], recognise)
    if not location.pasted_job:
        threads = {file.path.name for file in files if file.pasted_job.number > 1 and may_be_log(file.path.name)}
        notes += [
            Unread(f"{name} holds several jobs, and only the first is read; give it by itself") for name in threads
        ]
    files = [file for file in files if file.pasted_job.number in (0, location.pasted_job or 1)]
    names = {file.name for file in files}
    return JobContents([*files, *(file for file in deleted if file.name not in names)], notes)


def possible_files(folder: Path) -> list[Path]:
    """Every file that could belong to a job that has this folder to itself, whatever its system."""
    listing = list_folder(folder)
    depth = max(system.layout.subfolder_depth for system in KNOWN_SYSTEMS)
    return [*listing.files, *hidden_logs_in(listing), *_paths_below(listing, depth)]


def _files_offered_to(system: System, files: list[FoundLog]) -> list[FoundLog]:
    """The files that a system may take: those that show no later system's job.

    The other stream of a file that it owns is offered too, whoever wrote to that.
    """
    if system.layout.owns_folder and not system.layout.file_names:
        return list(files)
    pairs = one_job_per_file(files)
    own = {file for streams in pairs if any(map(system.owns, streams)) for file in streams}
    if system.layout.owns_folder:
        jobs = [streams for streams in pairs if own.isdisjoint(streams) and any(map(is_job_anywhere, streams))]
        may_have_run_it = len(jobs) == 1 and not system.layout.marker_file
        left = set() if may_have_run_it else {file for streams in jobs for file in streams}
        return [file for file in files if file not in left]
    systems = systems_for(files)
    rivals = systems[systems.index(system) + 1 :]
    return [file for file in files if file in own or not any(rival.owns(file) for rival in rivals)]


def worth_recognising(paths: Iterable[Path]) -> list[Path]:
    """All files that are named like logs, and the first of the rest: a job may write millions."""
    chosen = []
    others = 0
    for path in paths:
        if is_log_like(path.name):
            chosen.append(path)
        elif others < limits.OTHER_FILES:
            chosen.append(path)
            others += 1
    return chosen


def _paths_below(listing: FolderListing, levels: int, max_folders: int | None = None) -> list[Path]:
    """The files that are named like logs or `.txt` in a folder's subfolders, down to this many levels."""
    if not levels:
        return []
    found: list[Path] = []
    for folder in listing.folders[:max_folders]:
        with suppress(OSError):
            below = list_folder(folder)
            found += [path for path in below.files if is_log_like(path.name) or path.suffix == ".txt"]
            found += _paths_below(below, levels - 1, limits.OTHER_FILES)
    return found


def _paths_beside(record_file: FoundLog) -> list[Path]:
    """The files in the folders for output and errors that lie beside a record file's own folder for logs."""
    folder = record_file.path.parent
    with suppress(OSError):
        if _FOLDER_OF_STREAM.fullmatch(folder.name):
            others = (each for each in list_folder(folder.parent).folders if _FOLDER_OF_STREAM.fullmatch(each.name))
            return [path for other in others if other != folder for path in list_folder(other).files]
    return []


def _paths_in(tree: JobTree, notes: list[str]) -> list[Path]:
    """The files in a job's tree. What cannot be read is added to `notes`."""
    problems: list[tuple[Path, OSError]] = []
    paths = list(islice(tree.paths(problems), limits.TREE_FILES + 1))
    if len(paths) > limits.TREE_FILES:
        notes.append(Unread(f"Only the first {limits.TREE_FILES:,} files of its tasks were read"))
    for folder, error in problems[:_MAX_SKIPPED_NOTES]:
        notes.append(Unread(f"{folder.relative_to(tree.folder.parent)} cannot be read: {reason(error)}"))
    return paths[: limits.TREE_FILES]


def _new_output(location: JobLocation, files: Sequence[FoundLog], recognise: Recogniser, since: int) -> list[FoundLog]:
    """The output of a job with a record that has appeared since a time, as it may only once the job is over."""
    record_files = [file for file in files if file.format.is_record]
    if not (record_files and location.job_id) or location.is_stream:
        return []
    known = {file.path for file in files}
    new = [path for path in _logs_near(record_files[0]) if path not in known and file_version(path)[1] > since]
    return logs_of_listed_jobs(record_files, recognise(new), location.job_id) if new else []


def output_beside(files: Sequence[FoundLog], recognise: Recogniser) -> list[FoundLog]:
    """The output that lies near some files, if all are records that their system keeps among its jobs' logs."""
    if not all(isinstance(file.format, RecordFormat) and file.format.is_kept_current for file in files):
        return []
    by_folder = {file.path.parent: file for file in files}
    near = dict.fromkeys(path for file in by_folder.values() for path in _logs_near(file))
    return logs_of_listed_jobs(files, recognise(near)) if near else []


def _logs_near(record_file: FoundLog) -> list[Path]:
    """The files that may be logs in a record file's folder, and in those next to it, if it can be listed."""
    try:
        near = [*list_folder(record_file.path.parent).files, *_paths_beside(record_file)]
    except OSError:
        return []
    return [path for path in near if may_be_log(path.name)]


def _notes_on(listing: FolderListing) -> list[str]:
    """Notes on the entries of a folder that were skipped or left out."""
    logs_first = sorted(listing.skipped.items(), key=lambda skipped: not is_log_like(skipped[0]))[:_MAX_SKIPPED_NOTES]
    notes = [(Unread if is_log_like(name) else str)(f"{name} was skipped: {why}") for name, why in logs_first]
    files = listing.files
    if len(files) > limits.OTHER_FILES and (left_out := len(files) - len(worth_recognising(files))):
        notes.append(f"{formatting.count(left_out, 'file')} not named like logs were not looked at")
    return notes


def _notes_on_pastes(files: Iterable[FoundLog]) -> list[str]:
    names = dict.fromkeys(file.path.name for file in files if not file.is_own_output)
    return [f"Passed over {name}: it is a paste beside a job's own logs; give it by itself" for name in names]


def _without_repeats(files: list[FoundLog], notes: list[str]) -> list[FoundLog]:
    """The files, without any report or paste that was saved beside the logs themselves, which is added to `notes`."""
    has_originals = any(not file.is_pasted and file.format.is_named(file.usual_name) for file in files)
    if not has_originals:
        return files
    repeats = _whole_job_pastes(files)
    notes += _notes_on_pastes(logs[0] for logs in repeats.values())
    return [file for file in files if file.path not in repeats]


def _whole_job_pastes(files: Sequence[FoundLog]) -> dict[Path, list[FoundLog]]:
    """The logs of each paste that stands for a job by itself, unlike a lone log under a title or a prompt."""
    format_counts = Counter(file.format for file in files)
    pastes = defaultdict(list)
    for file in files:
        if file.is_pasted and (file.format is not PROSE or file.pasted_job.number):
            pastes[file.path].append(file)

    def repeats_another(file: FoundLog) -> bool:
        return format_counts[file.format] > 1 and not file.format.is_named(usual_name(file.path.name))

    return {path: logs for path, logs in pastes.items() if len(logs) > 1 or repeats_another(logs[0])}
