"""The step that turns parsed arguments into a `UserRequest`, and hands it to the screen or to the headless output."""

import os
import re
import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from logtui.cli import incident_options
from logtui.cli.arguments import PrintedForm, absolute_path
from logtui.cli.exit_status import status_for
from logtui.cli.ignored_options import SCREEN, given_options, ignored_options
from logtui.cli.messages import is_terminal, print_message, show_progress
from logtui.cli.times import period_of
from logtui.discovery.finder import JobFinder
from logtui.discovery.opening import SourceOptions
from logtui.fleet.baseline import Baseline, load_baseline
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from logtui.rules.rulebook import Rulebook
from logtui.settings import config_folder, load_settings, theme_files
from logtui.support.errors import LogtuiError
from logtui.support.time_zone import set_zone
from logtui.systems.registry import start_demo
from logtui.text.query import SearchQuery
from logtui.view.filters import ErrorsOnly, Exclude, Filter, Include
from logtui.view.log_view import ViewOptions
from logtui.view.request import UserRequest

_MODE_BY_SUFFIX = {".md": PrintedForm.MARKDOWN, ".json": PrintedForm.JSON}


def run(options: Namespace) -> int:
    """Do what the options ask, and return the exit status. Of the screen and the reports, only one is imported."""
    if options.completion:
        return _print_completion(options)
    mode = options.mode or _default_mode(options)
    request = _build_request(options, mode)
    for message in ignored_options(options, mode or SCREEN, is_for_incidents=request.is_for_incidents):
        print_message(message)
    with closing(request.finder):
        if mode is None:
            from logtui.ui.terminal import show

            status, result = show(request, options.theme)
        else:
            from logtui.cli import headless

            output = Path(options.output) if options.output else None
            status, result = 0, headless.write(request, mode, output, incident_options.edits(options))
    if request.finder.omissions.unread:
        result = result._replace(is_search_complete=False)
    return status or (status_for(result) if options.exit_status else 0)


def _print_completion(options: Namespace) -> int:
    from logtui.cli.completion import completion_script

    if others := [*options.paths, *(flag for flag in given_options(options).values() if flag != "--completion")]:
        raise LogtuiError(f"--completion only prints its script, and does not go with {others[0]}")
    print(completion_script(options.completion))
    return 0


def _default_mode(options: Namespace) -> PrintedForm | None:
    """The output mode to use when no flag names one. None stands for the screen."""
    has_terminal = is_terminal(sys.stdout) and is_terminal(sys.stderr)
    if has_terminal and not (options.output or options.wait or incident_options.has_edits(options)):
        return None
    if options.follow and not options.wait:
        return PrintedForm.PRINT
    if options.output and (mode := _MODE_BY_SUFFIX.get(Path(options.output).suffix)):
        return mode
    row_options = options.errors, options.grep, options.exclude, options.no_fold, options.merged, options.widen
    wants_rows = (options.demo and not options.wait) or any(row_options)
    return PrintedForm.PRINT if wants_rows else PrintedForm.SUMMARY


def _build_request(options: Namespace, mode: PrintedForm | None) -> UserRequest:
    """Load the settings and rules, and open the inputs. A `mode` of None stands for the screen."""
    settings = load_settings()
    set_zone(settings.timezone)
    if options.theme and options.theme not in theme_files():
        raise LogtuiError(f"there is no theme {options.theme!r}; the themes are {', '.join(theme_files())}")
    view_options = _view_options(options)
    incidents = incident_options.incident_file(options, settings)
    if not (options.paths or options.demo):
        incident_options.check_options_without_paths(options, mode, incidents)
    shared_logs = SharedLogs(_rule_files(options), [absolute_path(path) for path in options.shared_logs])
    _warn_about_rules(shared_logs.rulebook, is_on_screen=mode is None)
    selection = _selection(options, shared_logs.rulebook)
    against = shared_logs.open(Path(options.against)) if options.against else None

    streams_rows = mode is PrintedForm.PRINT and (options.follow or (options.demo and not options.wait))
    if streams_rows and options.merged:
        raise LogtuiError("--merged needs the logs' ends; to follow them, use the screen, or --wait")
    if streams_rows and against:
        raise LogtuiError("--against needs the logs' ends; to follow them, use the screen, or --wait")
    is_live = mode is None or streams_rows or options.wait
    paths, demo_writer = options.paths, None
    if options.demo:
        folder, demo_writer = start_demo(in_real_time=is_live)
        paths = [str(folder)]
        if not is_live:
            demo_writer.join()
    root = Path(os.path.expanduser(named_root)) if (named_root := options.root or settings.root) else None
    sources = SourceOptions(settings, root, show_progress=show_progress, rulebook=shared_logs.rulebook)
    finder = _open_inputs(paths, sources._replace(since=selection.since, follow=is_live))
    baseline = _baseline(options.baseline, shared_logs, sources, finder)

    return UserRequest(
        finder,
        shared_logs,
        settings,
        view_options,
        attempt=options.attempt,
        against=against,
        follow=streams_rows or (mode is None and (options.follow or options.demo)),
        wait=options.wait,
        redact=not options.no_redact,
        force=options.force,
        has_ended=(lambda: not demo_writer.is_alive()) if demo_writer else finder.have_streams_ended,
        selection=selection,
        baseline=baseline,
        incidents=incidents,
    )


def _baseline(
    path: str | None, shared_logs: SharedLogs, options: SourceOptions, finder: JobFinder
) -> "Baseline | None":
    if path is None:
        return None
    return load_baseline(path, shared_logs, options, finder.locations)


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
