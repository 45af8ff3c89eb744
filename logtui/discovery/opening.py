"""Opening the source that one of the user's arguments names, whatever its kind."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from logtui.discovery.names import SCHEDULER_PROGRAMS
from logtui.logs.rulebook import Rulebook
from logtui.settings import Settings, config_file
from logtui.sources.arguments import open_source
from logtui.sources.mirror import Mirror
from logtui.sources.pipe import STANDARD_INPUT
from logtui.sources.source import LocalFolder, Source
from logtui.support.clock import SYSTEM_CLOCK, Clock
from logtui.support.errors import LogtuiError
from logtui.systems.registry import FORMATS, HIDDEN_LOGS, SCHEDULERS

_PROGRAMS = ("ssh", *SCHEDULER_PROGRAMS)


class SourceOptions(NamedTuple):
    """How the arguments are to be opened."""

    settings: Settings = Settings()
    root: Path | None = None
    """The folder under which a job is sought by its id, if not its system's usual one."""
    since: float | None = None
    """The time from which a scheduler is to list its jobs, if the user has given one."""
    skips_old: bool = False
    """Whether local logs that were last written before `since` are passed over."""
    follow: bool = False
    """Whether copies of logs that are elsewhere are to be kept up to date."""
    show_progress: Callable[[str], object] = lambda _: None
    """A callback that is given words for what is being fetched, and "" when that is over."""
    rulebook: Rulebook | None = None
    """The rules that decide whether a log near a job ends in a failure. None means the built-in ones."""
    clock: Clock = SYSTEM_CLOCK


USUAL_OPTIONS = SourceOptions()


def open_argument(argument: str, options: SourceOptions) -> Source:
    """The source that an argument names, fetched if it is elsewhere. A local path of that name always comes first.

    Raises `OSError` or `LogtuiError` if the argument names no source.
    """
    if not argument or argument == STANDARD_INPUT or os.path.lexists(argument):
        return open_source(argument, HIDDEN_LOGS)
    if argument.startswith("file://"):
        return open_source(argument.removeprefix("file://"), HIDDEN_LOGS)
    if folder := _folder_of_job(argument, options.root):
        return folder
    from logtui.discovery import addresses  # slow to import, and not needed for a local path

    settings = options.settings
    _check_commands(settings)
    mirror = addresses.mirror_for(argument, settings, options.since) or addresses.mirror_for_bare_id(argument, settings)
    if mirror:
        return _opened(mirror, options)
    _refuse_job_id(argument, options.root)
    return open_source(argument, HIDDEN_LOGS)


def _opened(mirror: Mirror, options: SourceOptions) -> Mirror:
    try:
        mirror.open(
            follow=options.follow,
            clock=options.clock,
            show_progress=lambda words: options.show_progress(f"{mirror.shown_path}: {words}"),
        )
    finally:
        options.show_progress("")
    return mirror


def _check_commands(settings: Settings) -> None:
    if unknown := settings.commands.keys() - _PROGRAMS:
        raise LogtuiError(f"{config_file()}: [commands]: logtui runs no {min(unknown)!r}, only {', '.join(_PROGRAMS)}")


def _folder_of_job(job_id: str, given_root: Path | None) -> LocalFolder | None:
    """The folder under the root of the job with this id, if it is an id and there is one."""
    for system in SCHEDULERS:
        root = Path(os.path.abspath(given_root or system.default_root or "/"))
        for folder in filter(os.path.isdir, system.job_folders(root, job_id)):
            around = [parent for parent in folder.parents if parent.is_relative_to(root.parent)]
            return LocalFolder(folder, shared_logs=tuple(path for each in around for path in _shared_logs_in(each)))
    return None


def _shared_logs_in(folder: Path) -> Iterator[Path]:
    """The logs in a folder that are named like those which serve many jobs."""
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            if any(format.is_shared and format.is_named(name) for format in FORMATS):
                yield folder / name


def _refuse_job_id(job_id: str, given_root: Path | None) -> None:
    """Raise `LogtuiError` if the argument has the form of a job's id, for which no folder was found."""
    for system in SCHEDULERS:
        root = given_root or Path(system.default_root)
        if not system.job_folders(root, job_id):
            continue
        if str(root).startswith("~"):
            raise LogtuiError(
                f"{job_id}: no such file, and the root {root} is in the home of a user who does not exist"
            )
        raise LogtuiError(f"{job_id}: no such file, and no job with this id under {root}; give its root with --root")
