"""Searching trees of folders, and the archives in them, for jobs. Every log ends up in a job or among the omissions."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from logtui.discovery import membership
from logtui.discovery.claims import Claims
from logtui.discovery.hidden import folders_of_unlisted_runs, hidden_logs_by_system, unreadable_hidden_folders
from logtui.discovery.location import JobLocation
from logtui.discovery.names import is_log_like, may_be_log
from logtui.discovery.old_files import OldFiles, may_need_neighbours
from logtui.discovery.omissions import Omission, Reason
from logtui.discovery.recognition import RecognitionCache
from logtui.discovery.scope import FolderScope
from logtui.discovery.strays import FailureCheck, Workflow, jobs_among_strays
from logtui.discovery.undecided import Undecided, decide
from logtui.logs.found_log import FoundLog
from logtui.sources.archive import Archive
from logtui.sources.file_reader import Identity, identity
from logtui.sources.listing import FolderListing, list_folder
from logtui.sources.mirror import Mirror
from logtui.sources.source import Source
from logtui.support import limits
from logtui.support.errors import LogtuiError, reason
from logtui.systems.base import System
from logtui.systems.registry import HIDDEN_LOGS
from logtui.verdict.streams import one_job_per_file

Search = Iterator[JobLocation | None]
"""Jobs as they are found. Each None is a point at which the caller may pause the search."""
Files = Sequence[FoundLog]

_ARCHIVE_ENDINGS = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
_FEWEST_OLD_LOGS = 20
"""The fewest old logs that are passed over in a folder that is searched. Fewer may be one job's, and cost little."""
_ENVIRONMENT_MARKS = {"conda-meta", "pyvenv.cfg"}


@dataclass
class WalkCache:
    """The results that one walk keeps for the next, so that following a tree costs little."""

    failures: FailureCheck
    files: RecognitionCache
    copies: dict[str, Source] = field(default_factory=dict)
    """The sources that have temporary copies, by the path that the user knows."""
    job_folders: set[Path] = field(default_factory=set)
    """The folders that are marked as one job each and hold nothing else, and need not be listed again."""
    workflows: dict[tuple[Path, System], Workflow] = field(default_factory=dict)


class TreeWalk:
    """One pass over some trees. It comes to each folder and file once, however many paths and links lead there."""

    def __init__(self, cache: WalkCache, old_files: OldFiles | None, kept_folders: Iterable[Path]) -> None:
        """With `old_files`, the local logs that it judges to be old are passed over, but no `kept_folders`."""
        self._old_files = old_files
        self.omissions: dict[Path, Omission] = {}
        self._cache = cache
        self._visited: set[Identity] = set()
        self._addresses: set[str] = set()
        self._claims = Claims()
        self._claimed_folders: set[Path] = set(kept_folders)
        """The folders that are never passed over for their age, such as those that hold claimed files."""
        self._job_folders: set[Path] = set()
        self._undecided: dict[Path, Undecided] = {}
        """The undecided logs of the tree that is being walked, by their first file and their place in it."""
        self._top = Path()
        """The folder that the tree which is being walked starts at."""
        self._without_run_log: list[JobLocation] = []
        """The jobs in trees of logs that are held back, since the log of their run may yet be found."""

    def jobs_in(self, source: Source, shared: tuple[Path, ...], *, must_hold_logs: bool) -> Search:
        """The jobs in a source that is a folder.

        A source that cannot be copied gives one unreadable job. So does a copy that holds no job, if the source has
        notes to show or `must_hold_logs` is set.
        """
        if source.shown_path is None:
            yield from self._jobs_in_tree(source.local_path(), FolderScope(self.omissions, shared, sources=()))
        elif isinstance(source, Mirror):
            yield from self._jobs_in_mirror(source, shared)
        else:
            source = self._cache.copies.setdefault(source.shown_path, source)
            yield from self._jobs_in_copy(source, shared, must_hold_logs=must_hold_logs)

    def _jobs_in_mirror(self, mirror: Mirror, shared: tuple[Path, ...]) -> Search:
        if mirror.jobs is None:
            yield from self._jobs_in_tree(mirror.folder, FolderScope(self.omissions, shared, sources=(mirror,)))
        for job in mirror.jobs or ():
            if (address := mirror.shown_path_of(job.folder)) not in self._addresses:
                self._addresses.add(address)
                yield JobLocation(job.folder, None, shared, (mirror,), job_id=job.id, work_folder=job.work_folder)

    def _jobs_in_copy(self, source: Source, shared: tuple[Path, ...], *, must_hold_logs: bool) -> Search:
        path = Path(source.shown_path or "")
        try:
            top = source.local_path()
        except (OSError, LogtuiError) as error:
            yield JobLocation(path.parent, (path,), problem=f"{path.name}: {reason(error)}")
            return
        locations = filter(None, self._jobs_in_tree(top, FolderScope(self.omissions, shared, sources=(source,))))
        if first := next(locations, None):
            yield first
            yield from locations
        elif source.notes(top) or must_hold_logs:
            yield JobLocation(top, (), sources=(source,), problem="" if source.notes(top) else "it holds no logs")

    def _jobs_in_tree(self, top: Path, scope: FolderScope) -> Search:
        """The jobs of known systems as they are found, and then those of the other files that count as jobs."""
        outer = self._undecided, self._top, self._without_run_log  # an archive is a tree within a tree
        self._undecided, self._top, self._without_run_log = {}, top, []
        visited_before, jobs = len(self._visited), []
        omitted_before = len(self.omissions)
        for location in self._jobs_in_folder(top, scope):
            jobs += [location] if location else []
            yield location
        alone = [each for each in self._without_run_log if each.tree and not self._claims.run_logs[each.tree]]
        jobs += alone
        yield from alone
        undecided = [each for each in self._undecided.values() if each.path not in self._claims.files]
        self._undecided, self._top, self._without_run_log = outer
        has_old = any(each.reason is Reason.TOO_OLD for each in islice(self.omissions.values(), omitted_before, None))
        if not (jobs or undecided or has_old) and len(self._visited) > visited_before:
            scope.omit(top, Reason.NO_LOGS)
        yield from decide(undecided, top, jobs, self._job_folders, self._cache.failures, has_old_jobs=has_old)

    def _jobs_in_folder(self, folder: Path, scope: FolderScope) -> Search:
        """The jobs of known systems in and below a folder that has not been visited. Other logs are left undecided."""
        try:
            folder_id = identity(folder.stat())
            if folder_id in self._visited:
                return
            self._visited.add(folder_id)
            if self._claims.covers(folder):
                scope.omit(folder, Reason.WORKFLOWS_OWN)
                return
            if problem := scope.location_of(folder).problem_of(folder):
                raise OSError(0, problem)
            if self._is_old(folder, scope):
                scope.omit(folder, Reason.TOO_OLD)
                yield None
                return
            listing = None if folder in self._cache.job_folders else list_folder(folder)
        except OSError as error:
            yield from self._unreadable(folder, reason(error), scope)
            return
        if listing is None:
            self._job_folders.add(folder)
            yield scope.location_of(folder)
        elif scope.workflows and _is_environment(listing):
            scope.omit(folder, Reason.ENVIRONMENT)
        else:
            hidden = hidden_logs_by_system(listing)
            yield from self._omit_hidden(listing, [path for paths in hidden.values() for path in paths], scope)
            if hidden or membership.is_marked_as_job(listing):
                yield from self._jobs_in_owned_folder(folder, listing, hidden, scope)
            else:
                yield from self._jobs_in_open_folder(folder, listing, scope)

    def _unreadable(self, folder: Path, problem: str, scope: FolderScope) -> Search:
        """Yield an unreadable job for a folder that cannot be read or, inside a workflow's folder, omit it."""
        if scope.workflows:
            scope.omit(folder, problem)
        else:
            yield JobLocation(folder, (), sources=scope.sources, problem=f"The folder cannot be read: {problem}")

    def _omit_hidden(self, listing: FolderListing, read: Sequence[Path], scope: FolderScope) -> Search:
        for path in listing.hidden:
            if os.path.isdir(path):
                scope.omit(path, Reason.HIDDEN_FOLDER)
            elif path not in read and is_log_like(path.name):
                scope.omit(path, Reason.HIDDEN_LOG)
        for folder in folders_of_unlisted_runs(listing):
            scope.omit(folder, Reason.EARLIER_RUNS)
        for folder, problem in unreadable_hidden_folders(listing, scope.location_of(Path()).problem_of):
            yield from self._unreadable(folder, problem, scope)

    def _jobs_in_owned_folder(
        self, folder: Path, listing: FolderListing, hidden: dict[System, list[Path]], scope: FolderScope
    ) -> Search:
        """The jobs that own a folder, as a marker file or hidden logs show, and then any others in and below it."""
        self._job_folders.add(folder)
        is_marked = membership.is_marked_as_job(listing)
        is_one_task = any(path.name in system.layout.task_files for system, paths in hidden.items() for path in paths)
        workflows = [self._workflow(system, folder, paths) for system, paths in hidden.items()]
        files = [] if is_one_task else self._recognise(membership.possible_strays(listing, is_marked=is_marked), scope)
        inner = scope.entering(files, workflows)
        claimed: dict[Workflow, set[Path]] = {}
        for workflow in inner.workflows if files else ():
            yield from workflow.learn_task_logs()
            claimed[workflow] = workflow.claimed_among(files)
        taken = set(inner.shared).union(*claimed.values())
        unclaimed = [file for file in files if file.path not in taken]
        strays = jobs_among_strays(unclaimed, self._cache.failures, is_marked=is_marked)
        taken = {file.path for job in strays for file in job if not file.format.is_record}
        taken = taken.union(*(claimed.get(workflow, ()) for workflow in workflows))

        location = scope.location_of(folder)
        if is_marked:
            yield location._replace(others=frozenset(taken))
        for workflow in workflows:
            own_files = (*hidden[workflow.system], *listing.files)
            if (old_files := self._old_files_for(folder, scope)) and old_files.are_all_old(own_files):
                scope.omit(folder, Reason.TOO_OLD)
                continue
            others = frozenset(listing.files if is_marked else taken).difference(claimed.get(workflow, ()))
            yield location._replace(system=workflow.system.name, others=others)
        yield from (membership.locate(job, inner.shared, scope.sources) for job in strays)

        if not (is_marked or is_one_task):
            self._pass_over_archives(listing, scope)
            yield from self._jobs_in_subfolders(folder, listing.folders, inner)
        elif listing.folders or listing.hidden or taken:
            yield from self._jobs_in_subfolders(
                folder, self._marked_among(listing.folders, scope), scope.entering(files)
            )
        else:
            self._cache.job_folders.add(folder)

    def _workflow(self, system: System, folder: Path, paths: Iterable[Path]) -> Workflow:
        workflow = Workflow(system, folder, self._cache.files.recognise(paths))
        known = self._cache.workflows.get((folder, system))
        self._cache.workflows[folder, system] = known if known and known.version == workflow.version else workflow
        return self._cache.workflows[folder, system]

    def _marked_among(self, subfolders: Sequence[Path], scope: FolderScope) -> list[Path]:
        """The subfolders of one job's own folder that are plainly other jobs'. The rest, perhaps vast, are omitted."""
        marked = list(filter(membership.has_marker_file, subfolders))
        for subfolder in subfolders:
            if subfolder not in marked:
                scope.omit(subfolder, Reason.IN_JOB_FOLDER)
        return marked

    def _jobs_in_open_folder(self, folder: Path, listing: FolderListing, scope: FolderScope) -> Search:
        """The jobs of a folder's own files, then those in its archives, then those in its subfolders."""
        if scope.workflows:
            paths = [path for path in listing.files if may_be_log(path.name)]
            for workflow in scope.workflows if listing.files else ():
                yield from workflow.learn_task_logs()
            files = self._without_workflows_own(listing.files, membership.worth_recognising(paths), scope)
        else:
            paths = listing.files
            files = self._recognise_recent(membership.worth_recognising(paths), scope)
        yield from self._jobs_of_trees(files, scope)
        if self._claims.covers(folder):
            return
        files = [file for file in files if file.path not in self._claims.files]
        inner = scope.entering(files)
        for file in files:
            if file.path in inner.shared:
                self._undecided[file.path] = Undecided([file], scope._replace(shared=()))
        is_one_job = False
        for location in self._jobs_of_files(folder, listing, [f for f in files if f.path not in inner.shared], inner):
            is_one_job = location.files is None
            yield location
        if not is_one_job:  # a job that owns the folder notes these itself
            self._omit_unexamined(folder, listing, paths, scope)
        if folder in self._job_folders or scope.workflows:  # an archive there is a checkpoint, or data
            self._pass_over_archives(listing, scope)
        else:
            yield from self._jobs_in_archives(folder, listing, inner)
        yield None
        yield from self._jobs_in_subfolders(folder, listing.folders, inner)

    def _jobs_of_trees(self, files: Files, scope: FolderScope) -> Search:
        """The jobs whose logs lie in trees that the paths of some files show. Each claims all of its files at once."""
        for file in files:
            is_new = file.place and file.place.tree not in self._claims.run_logs and file.path not in self._claims.files
            if file.place and file.tree_format and is_new:
                tree = file.place.tree
                self._claims.add_tree(tree, run_log=None)
                self._job_folders.add(file.place.top if file.place.is_of_task else tree.folder)
                location = scope.location_of(max(tree.folder, self._top))._replace(tree=tree)
                if file.tree_format.leads_to_trees:
                    self._without_run_log.append(location)
                else:
                    yield location

    def _is_old(self, folder: Path, scope: FolderScope) -> bool:
        """Whether a folder can be passed over whole. A workflow's own subfolders may be vast, and are not judged."""
        old_files = None if scope.workflows else self._old_files_for(folder, scope)
        return old_files is not None and old_files.holds_only_old_logs(folder)

    def _old_files_for(self, folder: Path, scope: FolderScope) -> OldFiles | None:
        """The test for a folder's age, or None if it is read whatever its age. A copy's times may mean nothing."""
        return None if not self._old_files or scope.sources or folder in self._claimed_folders else self._old_files

    def _recognise_recent(self, paths: Sequence[Path], scope: FolderScope) -> list[FoundLog]:
        """The logs at some paths of one folder, without the old ones unless a recent one may need them."""
        old = self._old_files.old_logs_among(paths) if self._old_files and not scope.sources else set()
        if len(old) < _FEWEST_OLD_LOGS:
            return self._recognise(paths, scope)
        recent = self._recognise([path for path in paths if path not in old], scope)
        if any(map(may_need_neighbours, recent)):
            return self._recognise(paths, scope)
        for path in filter(old.__contains__, paths):
            scope.omit(path, Reason.TOO_OLD)
        return recent

    def _without_workflows_own(
        self, all_paths: Sequence[Path], paths: Sequence[Path], scope: FolderScope
    ) -> list[FoundLog]:
        """The logs at some paths below a workflow's folder, without the workflow's own."""
        own = {path for path in all_paths if any(workflow.has_task_log(path) for workflow in scope.workflows)}
        files = self._recognise([path for path in paths if path not in own], scope)
        own = own.union(*(workflow.claimed_among(files) for workflow in scope.workflows))
        for path in all_paths:
            if path in own:
                scope.omit(path, Reason.WORKFLOWS_OWN)
        return [file for file in files if file.path not in own and (file.is_log_like or not file.is_pasted)]

    def _omit_unexamined(self, folder: Path, listing: FolderListing, paths: Sequence[Path], scope: FolderScope) -> None:
        for name, why in listing.skipped.items():
            scope.omit(folder / name, why if is_log_like(name) else Reason.NOT_A_LOG)
        if len(paths) > limits.OTHER_FILES and len(paths) > len(membership.worth_recognising(paths)):
            scope.omit(folder, Reason.TOO_MANY_FILES)

    def _jobs_in_subfolders(self, folder: Path, subfolders: Sequence[Path], scope: FolderScope) -> Search:
        if subfolders and scope.depth > limits.TREE_DEPTH:
            problem = f"Folders over {limits.TREE_DEPTH} deep are not searched; give this one"
            yield JobLocation(folder, (), sources=scope.sources, problem=problem)
            return
        is_near_job = bool(scope.workflows) or not self._job_folders.isdisjoint([folder, folder.parent])
        # Links come last, so that a job is found under its real name.
        for subfolder in sorted(subfolders, key=os.path.islink):
            if is_near_job and membership.holds_only_tasks(subfolder):
                scope.omit(subfolder, Reason.WORKFLOWS_OWN)
            elif scope.workflows and os.path.islink(subfolder):
                scope.omit(subfolder, Reason.LINK)
            else:
                yield from self._jobs_in_folder(subfolder, scope)

    def _recognise(self, paths: Iterable[Path], scope: FolderScope) -> list[FoundLog]:
        """The logs in the files that no job has taken. A binary file that is named like a log becomes an omission."""
        location, files = scope.location_of(Path()), []
        for path in paths:
            if path not in self._claims.files:
                files += location.with_problem(found := self._cache.files.recognise([path]))
                if not found and is_log_like(path.name):
                    scope.omit(path, Reason.BINARY)
        return files

    def _jobs_of_files(
        self, folder: Path, listing: FolderListing, files: Files, scope: FolderScope
    ) -> Iterator[JobLocation]:
        """The jobs of known systems that a folder's files show. The other files are left undecided."""
        below = membership.files_below(listing, files, lambda paths: self._recognise(paths, scope))
        logs = [file for file in (*files, *below) if not file.is_own_output]
        known, plain, is_whole_folder = membership.split_into_jobs(logs)
        self._claims.files.update(file.path for job in known for file in job)
        self._claimed_folders.update(parent for file in below for parent in file.path.parents)
        if is_whole_folder:
            strays = [job for job in membership.unpaired(plain, known[0]) if self._cache.failures.has_failed(job)]
            others = frozenset(file.path for job in strays for file in job)
            self._job_folders.add(folder)
            yield scope.location_of(folder)._replace(others=others)
            known, plain = strays, []
        for job in known:
            self._job_folders.add(folder)
            if not self._claims.take_trees_beside(job):
                scope.omit(job[0].path, Reason.WORKFLOWS_OWN)
            else:
                yield membership.locate(job, scope.shared, scope.sources)
        for job in [*plain, *one_job_per_file([file for file in files if file.is_own_output])]:
            self._undecided[job[0].path / str(job[0].pasted_job.number)] = Undecided(job, scope)

    def _pass_over_archives(self, listing: FolderListing, scope: FolderScope) -> None:
        for path in _archives_in(listing):
            scope.omit(path, Reason.ARCHIVE)

    def _jobs_in_archives(self, folder: Path, listing: FolderListing, scope: FolderScope) -> Search:
        for path in _archives_in(listing):
            mirror = scope.location_of(folder).mirror
            if scope.sources and not mirror:
                problem = f"{path.name} is an archive in an archive; unpack the outer one"
                yield JobLocation(folder, (path,), sources=scope.sources, problem=problem)
            else:
                archive = Archive(path, HIDDEN_LOGS, shown_path=mirror.shown_path if mirror else None)
                yield from self.jobs_in(archive, scope.shared, must_hold_logs=False)


def _is_environment(listing: FolderListing) -> bool:
    return any(path.name in _ENVIRONMENT_MARKS for path in (*listing.files, *listing.folders))


def _archives_in(listing: FolderListing) -> list[Path]:
    return [path for path in listing.files if path.name.lower().endswith(_ARCHIVE_ENDINGS)]
