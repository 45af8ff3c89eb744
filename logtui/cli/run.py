"""Turning parsed arguments into a `UserRequest`, and handing it to the screen or to a printed form.

The screen, the printed forms, the baseline and the incident file are slow to import, so each waits until it is needed.
"""

import os
import re
import sys
from argparse import Namespace
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.cli.arguments import ExitStatus, FormName
from logtui.cli.ignored_options import SCREEN, ignored_options
from logtui.cli.messages import is_terminal, print_message, show_progress
from logtui.cli.times import period_of
from logtui.discovery.finder import JobFinder
from logtui.discovery.opening import SourceOptions
from logtui.fleet.by_value import Dimension
from logtui.incidents.incident import Edit
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from logtui.logs.rulebook import Rulebook
from logtui.model import Outcome
from logtui.settings import Settings, config_folder, load_settings, theme_files
from logtui.support.clock import Clock
from logtui.support.errors import LogtuiError, reason
from logtui.support.time_zone import set_zone
from logtui.systems.registry import start_demo
from logtui.text.query import SearchQuery
from logtui.view.filters import ErrorsOnly, Exclude, Filter, Include
from logtui.view.log_view import ViewOptions
from logtui.view.request import JobsRead, UserRequest

if TYPE_CHECKING:
    from logtui.fleet.baseline import Baseline
    from logtui.incidents.incident_file import IncidentFile
    from logtui.view.comparison import OtherJob

_FORM_BY_SUFFIX = {".md": FormName.MARKDOWN, ".json": FormName.JSON}


def run(options: Namespace, clock: Clock) -> int:
    """Do what the options ask, and return the exit status."""
    form = options.form or _default_form(options)
    with ExitStack() as resources:
        request = _build_request(options, form, clock, resources)
        for message in ignored_options(options, form or SCREEN, is_for_incidents=request.is_for_incidents):
            print_message(message)
        if form is None:
            from logtui.ui.terminal import show

            status, result = show(request, options.theme)
        else:
            from logtui.cli.headless import write

            output = None if options.output in (None, "-") else Path(options.output)
            status, result = 0, write(request, form, output, _edits(options))
    if request.finder.omissions.unread:
        result = result._replace(is_search_complete=False)
    return status or (_outcome_status(result) if options.exit_status else 0)


def _outcome_status(result: JobsRead) -> int:
    """The status for `--exit-status`. It is 0 only if there are jobs, all succeeded, and nothing was left unread."""
    outcomes = {job.outcome for job in result.jobs}
    if Outcome.FAILED in outcomes:
        return ExitStatus.JOB_FAILED
    is_all_read = result.is_search_complete and not any(job.unread for job in result.all_jobs)
    return 0 if is_all_read and outcomes == {Outcome.SUCCEEDED} else ExitStatus.JOB_UNDECIDED


def _default_form(options: Namespace) -> FormName | None:
    """The printed form to use when no flag names one. None stands for the screen."""
    has_terminal = is_terminal(sys.stdout) and is_terminal(sys.stderr)
    if has_terminal and not (options.output or options.wait or _edits(options)):
        return None
    if options.follow and not options.wait:
        return FormName.PRINT
    if options.output and (form := _FORM_BY_SUFFIX.get(Path(options.output).suffix)):
        return form
    row_options = options.errors, options.grep, options.exclude, options.no_fold, options.merged, options.widen
    wants_rows = (options.demo == "job" and not options.wait) or any(row_options)
    return FormName.PRINT if wants_rows else FormName.SUMMARY


def _build_request(options: Namespace, form: FormName | None, clock: Clock, resources: ExitStack) -> UserRequest:
    """Load the settings and rules, and open the inputs, which `resources` closes. No `form` stands for the screen."""
    settings = load_settings()
    set_zone(settings.timezone)
    if options.theme and options.theme not in theme_files():
        raise LogtuiError(f"there is no theme {options.theme!r}; the themes are {', '.join(theme_files())}")
    view_options = _view_options(options)
    incidents = _incident_file(options, settings)
    if not (options.paths or options.demo):
        _check_options_without_paths(options, form, incidents)
    shared_logs = SharedLogs(_rule_files(options), [_absolute_path(path) for path in options.shared_logs])
    _warn_about_rules(shared_logs.rulebook, is_on_screen=form is None)
    selection = _selection(options, shared_logs.rulebook)
    if options.send:
        settings.command_to_send_to(options.send)  # before any waiting

    streams_rows = form is FormName.PRINT and (options.follow or (options.demo == "job" and not options.wait))
    if streams_rows and (options.merged or options.against):
        flag = "--merged" if options.merged else "--against"
        raise LogtuiError(f"{flag} needs the logs' ends; to follow them, use the screen, or --wait")
    is_live = form is None or streams_rows or options.wait
    paths, demo_writer = options.paths, None
    if options.demo:
        folder, demo_writer = start_demo(is_fleet=options.demo == "fleet", in_real_time=is_live)
        paths = [str(folder)]
        if not is_live:
            demo_writer.join()
    root = Path(os.path.expanduser(named_root)) if (named_root := options.root or settings.root) else None
    sources = SourceOptions(settings, root, show_progress=show_progress, rulebook=shared_logs.rulebook, clock=clock)
    skips_old = not options.baseline  # a cause is gone only if no job has it, however old
    finder = _open_inputs(paths, sources._replace(since=selection.since, skips_old=skips_old, follow=is_live))
    resources.callback(finder.close)
    against = _other_job(options.against, shared_logs, sources, resources) if options.against else None
    baseline = _baseline(options.baseline, shared_logs, sources, finder)

    return UserRequest(
        finder,
        shared_logs,
        settings,
        view_options,
        attempt=options.attempt,
        against=against,
        send_to=options.send,
        follow=streams_rows or (form is None and (options.follow or bool(options.demo))),
        wait=options.wait,
        redact=not options.no_redact,
        force=options.force,
        has_ended=(lambda: not demo_writer.is_alive()) if demo_writer else finder.have_streams_ended,
        selection=selection,
        by=Dimension(options.by) if options.by and form not in (FormName.PRINT, FormName.IDS) else None,
        baseline=baseline,
        incidents=incidents,
    )


def _other_job(path: str, shared_logs: SharedLogs, options: SourceOptions, resources: ExitStack) -> "OtherJob":
    """The one job that `--against` names. Raises `LogtuiError` if there is none, or there are several."""
    from logtui.view.comparison import OtherJob

    finder = resources.enter_context(closing(_open_inputs([path], options)))
    locations = list(finder.locations())
    if len(locations) != 1:
        found = f"{len(locations):,} jobs; give one of them" if locations else "no job; give a job's folder or a log"
        raise LogtuiError(f"--against: {finder.arguments[0]} has {found}")
    return OtherJob(locations[0], shared_logs, finder.arguments[0])


def _baseline(
    path: str | None, shared_logs: SharedLogs, options: SourceOptions, finder: JobFinder
) -> "Baseline | None":
    if path is None:
        return None
    from logtui.fleet.baseline import load_baseline

    return load_baseline(path, shared_logs, options, finder.locations)


def _incident_file(options: Namespace, settings: Settings) -> "IncidentFile | None":
    """The file that `--incidents` or else the settings name. An empty name turns it off, and the demo has none."""
    if options.incidents is not None:
        path = _absolute_path(os.path.expanduser(options.incidents)) if options.incidents else None
    else:
        path = config_folder() / os.path.expanduser(settings.incidents) if settings.incidents else None
    if path is None or options.demo:
        if _edits(options):
            raise LogtuiError("--solve, --reopen and --note need an incident file; give --incidents FILE")
        return None
    from logtui.incidents.incident_file import IncidentFile
    from logtui.reports.incident_example import ExampleWriter

    return IncidentFile(path, ExampleWriter(settings.redact))


def _edits(options: Namespace) -> list[Edit]:
    """The changes to incidents that `--reopen`, `--solve` and `--note` ask for, in that order."""
    return [
        *(Edit(incident, is_solved=False) for incident in options.reopen),
        *(Edit(incident, is_solved=True) for incident in options.solve),
        *(Edit(incident, note=text) for incident, text in options.note),
    ]


def _check_options_without_paths(options: Namespace, form: FormName | None, incidents: "IncidentFile | None") -> None:
    """Raise `LogtuiError` unless there is an incident file to show, and all the options can apply to it."""
    if incidents is None:
        raise LogtuiError("give a job's folder or a log, or try --demo; see logtui --help")
    incidents.require_existing()
    for flag in ("baseline", "attempt", "against", *(["follow"] if form else [])):
        if vars(options)[flag]:
            raise LogtuiError(f"--{flag} is for jobs, and with no path the incident file is shown; give a job's folder")


def _selection(options: Namespace, rulebook: Rulebook) -> Selection:
    """Which jobs are wanted. Ids are not checked for an incident file, which may have those of others' rules."""
    for key in options.cause if options.paths else ():
        rulebook.check_cause_id(re.sub(":[0-9a-f]{8}$", "", key), "--cause")
    since, until = period_of(options.since, options.until)
    return Selection(tuple(map(SearchQuery, options.containing)), since, until, tuple(options.cause))


def _warn_about_rules(rulebook: Rulebook, *, is_on_screen: bool) -> None:
    if is_on_screen:
        rulebook.notes += tuple(rulebook.warnings)
    else:
        for warning in rulebook.warnings:
            print_message(f"warning: {warning}")


def _view_options(options: Namespace) -> ViewOptions:
    filters: list[Filter] = [ErrorsOnly()] if options.errors else []
    filters += [Include(SearchQuery(pattern)) for pattern in options.grep]
    filters += [Exclude(SearchQuery(pattern)) for pattern in options.exclude]
    return ViewOptions(
        tuple(filters), options.context, folding=not options.no_fold, is_widened=options.widen, is_merged=options.merged
    )


def _rule_files(options: Namespace) -> list[Path]:
    """The user's rule files: those given with `--rules`, and then those in the configuration folder."""
    return [
        *map(Path, options.rules),
        *sorted(config_folder().glob("rules/*.toml")),
        *config_folder().glob("rules.toml"),
    ]


def _open_inputs(paths: list[str], options: SourceOptions) -> JobFinder:
    """Open the paths, and wait for streams to end unless they will be followed.

    A path that cannot be used is only reported, as long as another can be.
    """
    finder = JobFinder(paths, options)
    if paths and len(finder.problems) == len(set(paths)):
        raise LogtuiError(finder.problems[0])
    for problem in finder.problems:
        print_message(problem)
    if not options.follow or not all(stream.can_be_followed() for stream in finder.streams):
        finder.wait_for_streams()
    return finder


def _absolute_path(path: str) -> Path:
    try:
        return Path(os.path.abspath(path))
    except OSError as error:  # the working folder is gone
        raise LogtuiError(f"{path}: {reason(error)}") from None
