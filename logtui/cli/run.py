"""From parsed arguments to the screen or a report."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from logtui.cli import headless
from logtui.cli.main import complain
from logtui.config import config_folder, load_settings, theme_files
from logtui.discovery.finder import JobFinder
from logtui.errors import LogtuiError, reason
from logtui.jobs.shared_logs import SharedLogs
from logtui.systems.registry import start_demo
from logtui.view.filters import ErrorsOnly, Exclude, Filter, Include
from logtui.view.log_view import ViewOptions
from logtui.view.query import SearchQuery
from logtui.view.request import UserRequest


def run(options: Namespace) -> int:
    if options.completion:
        from logtui.cli.completion import completion_script

        print(completion_script(options.completion))
        return 0
    mode = options.mode or _default_mode(options)
    request = _request(options, mode)
    if mode is None:
        from logtui.ui.terminal import show

        return show(request, options.theme)
    headless.write(request, mode, Path(options.output) if options.output else None)
    return 0


def _default_mode(options: Namespace) -> str | None:
    has_terminal = sys.stdout.isatty() and sys.stderr.isatty() and os.environ.get("TERM", "") not in ("", "dumb")
    if has_terminal and not options.output:
        return None
    is_shaped = options.follow or options.demo or options.errors or options.grep or options.exclude or options.no_fold
    by_ending = {".md": "markdown", ".json": "json"}.get(Path(options.output or "").suffix)
    return (None if options.follow else by_ending) or ("print" if is_shaped else "summary")


def _request(options: Namespace, mode: str | None) -> UserRequest:
    settings = load_settings()
    if options.theme and options.theme not in theme_files():
        raise LogtuiError(f"there is no theme {options.theme!r}; the themes are {', '.join(theme_files())}")
    filters: list[Filter] = [ErrorsOnly()] if options.errors else []
    filters += [Include(SearchQuery(pattern)) for pattern in options.grep]
    filters += [Exclude(SearchQuery(pattern)) for pattern in options.exclude]
    rule_files = [
        *map(Path, options.rules),
        *sorted(config_folder().glob("rules/*.toml")),
        *config_folder().glob("rules.toml"),
    ]
    shared_logs = SharedLogs(rule_files, list(map(_absolute, options.shared_logs)))
    against = shared_logs.open(Path(options.against)) if options.against else None
    is_live = mode is None or (mode == "print" and (options.follow or options.demo))
    paths, demo_writer = options.paths, None
    if options.demo:
        folder, demo_writer = start_demo(in_real_time=is_live)
        paths = [str(folder)]
        if not is_live:
            demo_writer.join()
    root = options.root or settings.root
    finder = JobFinder(paths, Path(os.path.expanduser(root)) if root else None)
    if len(finder.problems) == len(set(paths)):
        raise LogtuiError(finder.problems[0])
    for problem in finder.problems:
        complain(problem)
    if not is_live or not all(stream.can_be_followed() for stream in finder.streams):
        finder.wait_for_streams()
    return UserRequest(
        finder,
        shared_logs,
        settings,
        ViewOptions(tuple(filters), options.context, folding=not options.no_fold),
        attempt=options.attempt,
        against=against,
        follow=options.follow or (options.demo and is_live),
        redact=not options.no_redact,
        has_ended=(lambda: not demo_writer.is_alive()) if demo_writer else finder.have_streams_ended,
    )


def _absolute(path: str) -> Path:
    try:
        return Path(os.path.abspath(path))
    except OSError as error:  # the working folder is gone
        raise LogtuiError(f"{path}: {reason(error)}") from None
