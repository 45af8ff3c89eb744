"""From parsed arguments to the screen or a report."""

import os
import sys
import time
from argparse import Namespace
from pathlib import Path

from logtui.cli import headless
from logtui.cli.main import complain
from logtui.config import config_folder, load_settings, theme_files
from logtui.discovery.finder import JobFinder
from logtui.errors import LogtuiError, reason
from logtui.jobs.shared_logs import SharedLogs
from logtui.sources import archive, compression, file_reader
from logtui.view.filters import ErrorsOnly, Exclude, Filter, Include
from logtui.view.log_view import ViewOptions
from logtui.view.query import SearchQuery
from logtui.view.request import UserRequest

_PIPE_WAIT_SECONDS = 0.2


def run(options: Namespace) -> int:
    if options.completion:
        from logtui.cli.completion import script

        print(
            *script(options.completion, [name for name in theme_files() if name.replace("-", "").isalnum()]), sep="\n"
        )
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
    shared_logs = SharedLogs(rule_files, list(map(_absolute, options.opcenter_log)))
    against = shared_logs.open(Path(options.against)) if options.against else None
    is_live = mode is None or (mode == "print" and (options.follow or options.demo))
    paths, player = options.paths, None
    if options.demo:
        from logtui.systems.mmcloud import demo

        folder, player = demo.start() if is_live else demo.start(0)
        paths = [str(folder)]
        player.join(0 if is_live else None)
    finder = JobFinder(paths, Path(os.path.expanduser(options.root or settings.root)))
    if len(finder.problems) == len(set(paths)):
        raise LogtuiError(finder.problems[0])
    for problem in finder.problems:
        complain(problem)
    if not is_live or _is_packed(finder):
        finder.settle_pipes()
    return UserRequest(
        finder,
        shared_logs,
        settings,
        ViewOptions(tuple(filters), options.context, folding=not options.no_fold),
        attempt=options.attempt,
        against=against,
        follow=options.follow or (options.demo and is_live),
        redact=not options.no_redact,
        has_ended=lambda: (
            not player.is_alive() if player else bool(finder.pipes) and all(p.ended.is_set() for p in finder.pipes)
        ),
    )


def _absolute(path: str) -> Path:
    try:
        return Path(os.path.abspath(path))
    except OSError as error:  # the working folder is gone
        raise LogtuiError(f"{path}: {reason(error)}") from None


def _is_packed(finder: JobFinder) -> bool:
    """Whether a pipe starts like an archive, which can only be read whole."""
    deadline = time.monotonic() + _PIPE_WAIT_SECONDS
    for pipe in finder.pipes:
        while not pipe.path.stat().st_size and time.monotonic() < deadline and not pipe.ended.wait(0.01):
            pass
        with file_reader.open_regular(pipe.path) as file:
            head = file.read(compression.MAGIC_BYTES)
        if archive.is_archive(head) or compression.is_compressed(head):
            return True
    return False
