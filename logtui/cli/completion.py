"""Shell completion scripts, which shtab generates from the parser so that the two cannot drift apart."""

from argparse import Namespace

import shtab

from logtui.cli.arguments import build_parser
from logtui.cli.ignored_options import refuse_other_arguments
from logtui.settings import theme_files

_PATH_COMPLETERS = {"PATH": shtab.FILE, "FILE": shtab.FILE, "DIR": shtab.DIRECTORY}
"""The completer for each kind of path argument, by its metavar."""


def completion_script(options: Namespace) -> str:
    """The script for the shell that `--completion` names. Raises `LogtuiError` if any other argument was given."""
    refuse_other_arguments(options, "--completion", "script")
    parser = build_parser()
    for action in parser._actions:  # argparse has no public list of a parser's actions
        if action.dest == "theme":
            # Theme names are file names and go into a shell script, so only harmless ones are offered.
            action.choices = [name for name in theme_files() if name.replace("-", "").isalnum()]
        elif action.metavar in _PATH_COMPLETERS:
            vars(action)["complete"] = _PATH_COMPLETERS[action.metavar]
    return shtab.complete(parser, options.completion)
