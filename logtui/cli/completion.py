"""Shell completion scripts, which shtab generates from the parser so that the two cannot drift apart."""

from argparse import Namespace

import shtab

from logtui.cli.arguments import build_parser
from logtui.cli.ignored_options import given_options
from logtui.settings import theme_files
from logtui.support.errors import LogtuiError

_PATH_COMPLETERS = {"PATH": shtab.FILE, "FILE": shtab.FILE, "LOG": shtab.FILE, "DIR": shtab.DIRECTORY}
"""The completer for each kind of path argument, by its metavar."""


def completion_script(options: Namespace) -> str:
    """The script for the shell that `--completion` names. Raises `LogtuiError` if any other argument was given."""
    if others := [*options.paths, *(flag for flag in given_options(options).values() if flag != "--completion")]:
        raise LogtuiError(f"--completion only prints its script, and does not go with {others[0]}")
    parser = build_parser()
    for action in parser._actions:  # argparse has no public list of a parser's actions
        if action.dest == "theme":
            # Theme names are file names and go into a shell script, so only harmless ones are offered.
            action.choices = [name for name in theme_files() if name.replace("-", "").isalnum()]
        elif action.metavar in _PATH_COMPLETERS:
            vars(action)["complete"] = _PATH_COMPLETERS[action.metavar]
    return shtab.complete(parser, options.completion)
