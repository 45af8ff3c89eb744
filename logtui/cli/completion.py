"""Shell completion, which shtab makes from the parser so that the two cannot drift apart."""

import shtab

from logtui.cli.arguments import build_parser
from logtui.config import theme_files

_PATH_COMPLETERS = {"PATH": shtab.FILE, "FILE": shtab.FILE, "LOG": shtab.FILE, "DIR": shtab.DIRECTORY}
"""By the name that an argument's value has in --help."""


def completion_script(shell: str) -> str:
    parser = build_parser()
    for action in parser._actions:  # argparse has no public list of them
        if action.dest == "theme":
            # A file's name goes into the script, so only a harmless one may.
            action.choices = [name for name in theme_files() if name.replace("-", "").isalnum()]
        elif action.metavar in _PATH_COMPLETERS:
            vars(action)["complete"] = _PATH_COMPLETERS[action.metavar]
    return shtab.complete(parser, shell)
