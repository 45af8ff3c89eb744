"""The man page, which is made from the parser and the texts of `--help` so that the two cannot drift apart."""

import re
import textwrap
from argparse import Action, HelpFormatter, Namespace
from collections.abc import Iterable, Iterator
from datetime import date

from logtui import __version__
from logtui.cli.arguments import EXAMPLES, OTHER_PATHS, PURPOSE, ExitStatus, shared_parser
from logtui.cli.ignored_options import refuse_other_arguments
from logtui.support.exiting import SIGNAL_STATUS_BASE

_STATUSES = {
    0: "the logs were read, whatever became of the job; with --exit-status, every job succeeded",
    ExitStatus.CRASH: "a bug in logtui",
    ExitStatus.BAD_INPUT: "bad usage, or nothing could be read; one line on standard error says why",
    ExitStatus.JOB_FAILED: "with --exit-status: a job failed",
    ExitStatus.JOB_UNDECIDED: "with --exit-status: anything else, such as a job that is still running",
    f"{SIGNAL_STATUS_BASE}+N": "ended by signal N",
}
_ENVIRONMENT = {
    "XDG_CONFIG_HOME": "the folder to use in place of ~/.config",
    "TMPDIR": "where private copies of archives, pipes and remote logs are kept until logtui ends",
    "PAGER, VISUAL, EDITOR": "the programs in which the screen opens a line",
    "NO_COLOR": "if set, no colours, unless --theme is given",
    "LOGTUI_POLL": "if not empty, follow logs without file notifications",
    "LOGTUI_DEBUG": "if not empty, print the traceback of an internal error",
}
_FILES = {
    "~/.config/logtui/config.toml": "settings",
    "~/.config/logtui/rules.toml, ~/.config/logtui/rules/*.toml": "your own rules",
    "~/.config/logtui/themes/*.toml": "your own themes",
}
# Each of these would otherwise be an escape, or be typeset as a character that a shell does not take for it.
_ESCAPES = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "~": r"\(ti", "…": "..."})


def man_page(options: Namespace) -> str:
    """The page in roff. Raises `LogtuiError` if any argument but `--man` was given."""
    refuse_other_arguments(options, "--man", "page")
    return "\n".join(_lines())


def _lines() -> Iterator[str]:
    parser = shared_parser()
    yield f'.TH LOGTUI 1 {date.today()} "logtui {__version__}" "User Commands"'
    yield from (".nh", ".ad l")  # a flag must not be hyphenated
    yield from (".SH NAME", r"logtui \- explore a failed or running batch job")
    yield from (".SH SYNOPSIS", ".B logtui", _escaped((parser.usage or "").removeprefix("logtui ")))
    yield from (".SH DESCRIPTION", _escaped(PURPOSE), "On the screen, ? lists the keys.")
    yield from (".PP", "A PATH may also be:", *_table(OTHER_PATHS.items()))
    yield ".SH OPTIONS"
    for group in parser._action_groups:  # argparse has no public list of groups, or of their actions
        if group not in (parser._positionals, parser._optionals):
            yield f".SS {_escaped((group.title or '').capitalize())}"
        for action in group._group_actions:
            yield from (".TP", _usage_of(action), _escaped(action.help or ""))
    yield from (".SH EXIT STATUS", *_table(_STATUSES.items()))
    yield from (".SH ENVIRONMENT", *_table(_ENVIRONMENT.items()))
    yield from (".SH FILES", *_table(_FILES.items()))
    yield from (".SH EXAMPLES", *_table(EXAMPLES.items()))


def _usage_of(action: Action) -> str:
    """An argument's flags in bold, and then what it takes, as `--help` words it, in italics."""
    flags = ", ".join(rf"\fB{_escaped(flag)}\fR" for flag in action.option_strings)
    values = HelpFormatter("logtui")._format_args(action, action.dest.upper())
    italic_values = re.sub(r"\w+", r"\\fI\g<0>\\fR", values)
    return f"{flags} {italic_values}".strip()


def _table(rows: Iterable[tuple[object, str]]) -> Iterator[str]:
    for term, meaning in rows:
        yield from (".TP", rf"\fB{_escaped(str(term))}\fR", _escaped(meaning))


def _escaped(text: str) -> str:
    """The text in short lines that roff prints as they stand."""
    lines = textwrap.wrap(" ".join(text.split()).translate(_ESCAPES), break_long_words=False, break_on_hyphens=False)
    return "\n".join(rf"\&{line}" if line.startswith(".") else line for line in lines)
