"""The options that name the incident file and change its incidents. Without them, SQLite is never imported."""

import os
from argparse import Namespace
from typing import TYPE_CHECKING

from logtui.cli.arguments import PrintedForm, absolute_path
from logtui.incidents.incident import Edit
from logtui.settings import Settings, config_folder
from logtui.support.errors import LogtuiError

if TYPE_CHECKING:
    from logtui.incidents.incident_file import IncidentFile


def incident_file(options: Namespace, settings: Settings) -> "IncidentFile | None":
    """The file that `--incidents` or else the settings name. An empty name turns it off, and the demo has none."""
    if options.incidents is not None:
        path = absolute_path(os.path.expanduser(options.incidents)) if options.incidents else None
    else:
        path = config_folder() / os.path.expanduser(settings.incidents) if settings.incidents else None
    if path is None or options.demo:
        if has_edits(options):
            raise LogtuiError("--solve, --reopen and --note need an incident file; give --incidents FILE")
        return None
    from logtui.incidents.incident_file import IncidentFile
    from logtui.reports.incident_example import ExampleWriter

    return IncidentFile(path, ExampleWriter(settings.redact))


def check_options_without_paths(options: Namespace, mode: PrintedForm | None, incidents: "IncidentFile | None") -> None:
    """Raise `LogtuiError` unless there is an incident file to show, and all the options can apply to it."""
    if incidents is None:
        raise LogtuiError("give a job's folder or a log, or try --demo; see logtui --help")
    incidents.require_existing()
    for flag in ("baseline", "attempt", "against", *(["follow"] if mode else [])):
        if vars(options)[flag]:
            raise LogtuiError(f"--{flag} is for jobs, and with no path the incident file is shown; give a job's folder")


def has_edits(options: Namespace) -> bool:
    return bool(options.solve or options.reopen or options.note)


def edits(options: Namespace) -> "list[Edit]":
    """The changes that `--reopen`, `--solve` and `--note` ask for, in that order."""
    if not has_edits(options):
        return []
    return [
        *(Edit(incident, is_solved=False) for incident in options.reopen),
        *(Edit(incident, is_solved=True) for incident in options.solve),
        *(Edit(incident, note=text) for incident, text in options.note),
    ]
