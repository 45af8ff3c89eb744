"""Finding the jobs in the paths and job ids that the user gave."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from logtui.discovery import membership
from logtui.discovery.location import JobLocation
from logtui.discovery.old_files import OldFiles
from logtui.discovery.omissions import Omission, Omissions, Reason
from logtui.discovery.opening import USUAL_OPTIONS, SourceOptions, open_argument
from logtui.discovery.recognition import RecognitionCache
from logtui.discovery.strays import FailureCheck
from logtui.discovery.walk import Search, TreeWalk, WalkCache
from logtui.sources.file_reader import identity
from logtui.sources.mirror import Mirror, Outage
from logtui.sources.pasted_text import PastedText
from logtui.sources.pipe import STANDARD_INPUT
from logtui.sources.source import Source
from logtui.support.errors import LogtuiError, reason
from logtui.systems.registry import SCHEDULERS, load_rules

_ID_FOLDER_DEPTH = 3
"""The most levels of folders into which a system splits a job's id."""


class JobFinder:
    """The sources that the user's arguments name, and the search for the jobs in them.

    `locations` fills a cache, so once there is a reading thread no other may call it. Any thread may read the rest.
    """

    def __init__(self, arguments: Sequence[str], options: SourceOptions = USUAL_OPTIONS) -> None:
        """Open each argument's source, and fetch those that are elsewhere."""
        self.arguments: list[str] = []
        """The arguments that can be used. A link, which may hold a secret, has become the address that it names."""
        self.problems: list[str] = []
        """One message for each argument that cannot be used."""
        self.stdin = identity(os.fstat(0)) if STANDARD_INPUT in arguments else None
        """The identity of the file that standard input is. None if standard input is not read."""
        self.clock = options.clock
        """The clock by which the sources and their jobs are followed."""
        self._sources: list[Source] = []
        self._root = options.root
        self._old_files = OldFiles(options.since) if options.since and options.skips_old else None
        rulebook = options.rulebook or load_rules()
        self._cache = WalkCache(FailureCheck(rulebook), RecognitionCache(rulebook))
        for argument in dict.fromkeys(arguments):
            try:
                self._sources.append(self._open(argument, options))
            except LogtuiError as error:
                self.problems.append(str(error))
            except (OSError, ValueError) as error:
                self.problems.append(f"{argument}: {reason(error)}")
        self.omissions = Omissions(unusable_arguments=tuple(self.problems))
        """The files and folders that the latest finished search left out."""

    @classmethod
    def for_paste(cls, text: str) -> Self:
        """The finder of the jobs in a text that was pasted into the screen."""
        finder = cls([])
        finder._sources.append(PastedText(text.encode(errors="replace")))
        return finder

    @property
    def streams(self) -> list[Source]:
        return [source for source in self._sources if source.is_stream]

    @property
    def mirrors(self) -> list[Mirror]:
        return [source for source in self._sources if isinstance(source, Mirror)]

    @property
    def outage(self) -> Outage | None:
        """The longest outage of a source that is being followed, if there is one now."""
        return min(filter(None, (mirror.outage for mirror in self.mirrors)), key=lambda each: each.since, default=None)

    @property
    def only_file(self) -> Path | None:
        """The file that is the one source, if there is one source and it is neither a folder nor an archive."""
        is_one_file = len(self._sources) == 1 and not self._sources[0].is_folder
        return self._sources[0].local_path() if is_one_file else None

    @property
    def folders(self) -> list[Path]:
        """The folders that were given, or their copies if those are kept up to date. New jobs may appear in them."""
        local = (source for source in self._sources if source.is_folder and not source.shown_path)
        return [source.local_path() for source in (*local, *self.mirrors)]

    @property
    def folders_to_watch(self) -> list[Path]:
        """The folders to watch for changes: those that were given, and those that hold the other sources."""
        parents = (source.local_path().parent for source in self._sources if not source.is_folder)
        only_jobs = (mirror.jobs[0].folder for mirror in self.mirrors if mirror.jobs and len(mirror.jobs) == 1)
        return list({*self.folders, *parents, *only_jobs})

    def close(self) -> None:
        """Stop fetching, and end every program that was started for that."""
        for mirror in self.mirrors:
            mirror.close()

    def have_streams_ended(self) -> bool:
        """Whether there are streams, and all of each has arrived."""
        return bool(self.streams) and all(stream.has_ended() for stream in self.streams)

    def wait_for_streams(self) -> None:
        """Wait until every stream has ended, and from then on use the source that each has turned out to be."""
        self._sources = [source.wait_for_end() for source in self._sources]

    def locations(self) -> Iterator[JobLocation]:
        """The jobs that there are now. Each call searches again, but reads no file that has not changed."""
        return filter(None, self.search())

    def search(self) -> Search:
        """The jobs that there are now, with a None at each point at which the caller may pause the search."""
        roots = self._roots()
        return (location and location._replace(roots=roots) for location in self._search())

    def _roots(self) -> tuple[Path, ...]:
        """Where a task's job is sought by its id: under the root, and in and around each folder that was given."""
        usual_roots = [Path(system.default_root) for system in SCHEDULERS if system.default_root]
        around_given = (each for folder in self.folders for each in (folder, *folder.parents[:_ID_FOLDER_DEPTH]))
        return tuple(dict.fromkeys([*([self._root] if self._root else usual_roots), *around_given]))

    def _search(self) -> Search:
        streams = self.streams
        files = [source.local_path() for source in self._sources if not (source.is_folder or source.is_stream)]
        trees = [source for source in self._sources if source.is_folder]
        # Local folders come first, so that their jobs do not wait for anything to be fetched or unpacked.
        trees.sort(key=lambda source: source.shown_path is not None)
        found = self._cache.files.recognise(files)
        shared = tuple(file.path for file in found if file.format.is_shared)
        own_output = dict.fromkeys(file.path for file in found if file.is_own_output and not file.is_report)
        if len(own_output) == len(self._sources):  # with nothing else, it is what the user wants read
            own_output = {}
        files = [path for path in files if path not in own_output]
        if streams:
            yield from self._jobs_of_streams(streams, files)
        elif len(shared) < len(files) or not trees:  # shared logs that were given with a tree only serve its jobs
            yield from self._jobs_of_loose_files(files, shared)
        only_folder = self.folders if len(self._sources) == 1 else []  # if it is one old job, its time is worth telling
        walk = TreeWalk(self._cache, self._old_files, only_folder)
        for tree in trees:
            yield from walk.jobs_in(tree, (*shared, *tree.shared_logs), must_hold_logs=True)
        entries = (*(Omission(str(path), path, Reason.SAVED_REPORT) for path in own_output), *walk.omissions.values())
        top = (trees[0].shown_path or str(trees[0].local_path())) if len(trees) == len(self._sources) == 1 else ""
        self.omissions = Omissions(entries, tuple(self.problems), top and f"{top.removesuffix('/')}/")

    def _open(self, argument: str, options: SourceOptions) -> Source:
        source = open_argument(argument, options)
        if not (source.is_folder or source.is_stream or self._cache.files.recognise([source.local_path()])):
            raise LogtuiError(f"{argument}: a binary file, not a log")
        self.arguments.append(source.shown_path if isinstance(source, Mirror) else argument)
        return source

    def _jobs_of_streams(self, streams: Sequence[Source], files: Sequence[Path]) -> Iterator[JobLocation]:
        """The one job that all streams and files make, or each job if a stream holds several."""
        paths = (*(stream.local_path() for stream in streams), *files)
        location = JobLocation(paths[0].parent, paths, sources=tuple(streams))
        found = self._cache.files.recognise(paths) if self.have_streams_ended() else []
        may_be_several = any(file.format.is_record or file.pasted_job.number for file in found)
        jobs = membership.split_into_jobs(found, are_given=True) if may_be_several else None
        listed = [*jobs.known, *(job for job in jobs.plain if job[0].pasted_job.number)] if jobs else []
        if len(listed) < 2:
            yield location
        else:
            yield from (membership.locate(job, (), location.sources) for job in listed)

    def _jobs_of_loose_files(self, paths: Sequence[Path], shared: tuple[Path, ...]) -> Iterator[JobLocation]:
        """The jobs in files that were given one by one.

        The files are treated as one folder, unless a repeated name shows that they are from several.
        """
        files = self._cache.files.recognise(paths)
        if job_files := [file for file in files if not file.format.is_shared or file.is_pasted]:
            files = job_files  # a shared log is a job only when there is nothing else
        has_repeated_name = len({(file.name.lower(), file.pasted_job) for file in files}) < len(files)
        by_folder = defaultdict(list)
        for file in files:
            by_folder[file.path.parent if has_repeated_name else None].append(file)
        for folder_files in by_folder.values():
            output = membership.output_beside(folder_files, self._cache.files.recognise)
            jobs = membership.split_into_jobs([*folder_files, *output], are_given=True)
            yield from (membership.locate_given(job, shared) for job in [*jobs.known, *jobs.plain])
