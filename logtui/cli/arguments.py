"""The command line's arguments: their definitions, their help text, and the checks on how they combine."""

import argparse
import os
import re
from collections.abc import Sequence
from enum import IntEnum, StrEnum
from functools import cache
from typing import NoReturn

from logtui import __version__
from logtui.cli.times import checked_time
from logtui.support.errors import LogtuiError

_SHELLS = ("bash", "zsh", "fish")
_DIMENSIONS = ("node", "instance", "zone", "user")
PURPOSE = """Explore a failed or running batch job: MMCloud and CRIU, Nextflow, Snakemake,
Toil, Cromwell, Airflow, Slurm, LSF, PBS, HTCondor, Kubernetes, AWS Batch,
systemd, GitHub Actions, Buildkite, or any log."""
EXAMPLES = {
    "logtui JOB-DIR": "why did it fail?",
    "logtui FOLDER-OF-JOBS": "sort many jobs by cause",
    "logtui -": "paste a thread, or pipe a log in",
    "logtui JOB-DIR --markdown -o issue.md": "write a GitHub issue",
    "logtui JOB-DIR --against GOOD-JOB": "what differed from the good run?",
    "logtui FOLDER --containing 9011 --ids": "which jobs had 9011?",
    "logtui FOLDER --by node": "is one node to blame?",
    "logtui FOLDER --baseline LAST-WEEK": "are any of these causes new?",
    "logtui FOLDER --incidents FILE": "remember their failures",
    "logtui slurm:ID --wait": "wait for its end",
}
OTHER_PATHS = {
    "float:ID, an OpCenter link, slurm:ID": "a job, through float or sacct",
    "float:, slurm:": "the jobs of the last day, or --since",
    "HOST:PATH, ssh://HOST/PATH, s3://…": "logs on another machine",
    "NAME:ID": "what a command in your settings prints",
}
_CLOSING = """The exit status is 0 when the logs were read, whatever became of the job,
and 2 when they were not. On the screen, ? lists the keys."""


class ExitStatus(IntEnum):
    """The exit statuses other than 0. The last two are used only with `--exit-status`."""

    CRASH = 1
    BAD_INPUT = 2
    JOB_FAILED = 3
    JOB_UNDECIDED = 4


class FormName(StrEnum):
    """The name of a printed form, which takes the place of the screen. Each value is also the name of its flag."""

    SUMMARY = "summary"
    PRINT = "print"
    MARKDOWN = "markdown"
    JSON = "json"
    IDS = "ids"


class _Parser(argparse.ArgumentParser):
    """An argument parser that raises `LogtuiError` where argparse would print the usage and exit."""

    def error(self, message: str) -> NoReturn:
        raise LogtuiError(f"{message}; see logtui --help")


def _line_count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of lines")
    return int(text)


def _attempt_label(text: str) -> str:
    if not re.fullmatch(r"(?:[1-9][0-9]*\.)?[1-9][0-9]*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not an attempt; they count from 1, as in 2, or 3.1 for float 3")
    return text


def _output_file(text: str) -> str:
    if not text or os.path.basename(text) in ("", ".", "..") or os.path.isdir(text):
        raise argparse.ArgumentTypeError(f"{text!r} names no file; give one, such as {os.path.join(text, 'issue.md')}")
    return text


def _not_empty(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("it was given an empty value")
    return text


def _two_columns(rows: dict[str, str]) -> str:
    width = max(map(len, [*EXAMPLES, *OTHER_PATHS]))
    return "\n".join(f"  {term:{width}}  {meaning}" for term, meaning in rows.items())


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="logtui",
        usage="logtui [options] PATH...",
        description=f"{PURPOSE}\n\n{_two_columns(EXAMPLES)}",
        epilog=f"a PATH may also be:\n{_two_columns(OTHER_PATHS)}\n\n{_CLOSING}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    _add_input_arguments(parser)
    _add_output_arguments(parser)
    _add_selection_arguments(parser)
    _add_view_arguments(parser)
    _add_history_arguments(parser)
    _add_settings_arguments(parser)
    return parser


def _add_input_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="folders, logs, archives, job ids, or -")
    add("-f", "--follow", action="store_true", help="keep reading, even when the job has ended")
    add("--wait", action="store_true", help="wait for the job's end, then print it")
    add("--exit-status", action="store_true", help="exit with 0 if it succeeded, 3 if it failed, else 4")
    add("--demo", nargs="?", const="job", metavar="fleet", help="play a sample float, or a fleet of them")
    add("--version", action="version", version=f"logtui {__version__}", help="print the version")


def _add_output_arguments(parser: argparse.ArgumentParser) -> None:
    output = parser.add_argument_group("output, in place of the screen")
    forms = output.add_mutually_exclusive_group()
    help_by_form = {
        FormName.SUMMARY: "the verdict as text; the default in a pipe",
        FormName.PRINT: "the folded, filtered rows; streams with --follow",
        FormName.MARKDOWN: "a report for a GitHub issue",
        FormName.JSON: "the analysis, for scripts",
        FormName.IDS: "only the jobs' ids, one a line",
    }
    for form, help_text in help_by_form.items():
        forms.add_argument(f"--{form}", dest="form", action="store_const", const=form, help=help_text)
    forms.add_argument("--send", metavar="NAME", type=_not_empty, help="give the report to your command of this name")
    output.add_argument("-o", "--output", metavar="FILE", type=_output_file, help="write to FILE")
    output.add_argument("--force", action="store_true", help="replace FILE though logtui did not write it")
    output.add_argument("--no-redact", action="store_true", help="leave secrets and addresses in a report")


def _add_selection_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("which jobs, on the screen too").add_argument
    add("--containing", metavar="REGEX", action="append", default=[], help="those whose logs hold it; may be repeated")
    add("--since", metavar="WHEN", type=checked_time, help="those from then on: 2024-02-21, '2024-02-21 04:00', 3d")
    add("--until", metavar="WHEN", type=checked_time, help="those up to and including then")
    add("--cause", metavar="ID", action="append", default=[], help="those with this cause; may be repeated")
    add("--by", choices=_DIMENSIONS, help="count jobs, failures and hours lost by this")


def _add_history_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what was seen before").add_argument
    add("--baseline", metavar="PATH", type=_not_empty, help="mark new causes, by earlier jobs or their saved --json")
    add("--incidents", metavar="FILE", help="record failures in FILE; with no PATH, show them")
    add("--solve", metavar="ID", action="append", default=[], help="mark an incident as solved, as of its last failure")
    add("--reopen", metavar="ID", action="append", default=[], help="take that back")
    add("--note", metavar=("ID", "TEXT"), nargs=2, action="append", default=[], help="add a note to an incident")


def _add_view_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("which lines, with --print and on the screen").add_argument
    add("--errors", action="store_true", help="only errors, with context")
    add("--grep", metavar="REGEX", action="append", default=[], help="only lines that match; may be repeated")
    add("--exclude", metavar="REGEX", action="append", default=[], help="no lines that match; may be repeated")
    add("-C", "--context", metavar="N", type=_line_count, help="lines around each match (2 with --errors, or else 0)")
    add("--attempt", metavar="N", type=_attempt_label, help="only try N; F.N for a try of another float or task")
    add("--no-fold", action="store_true", help="show routine lines too")
    add("--merged", action="store_true", help="all of the job's logs as one, by time")
    add("--widen", action="store_true", help="all of opcenter.log, and not only the job's own lines")
    add(
        "--against",
        metavar="JOB",
        type=_not_empty,
        help="say what differed from this good run, and fold what both have",
    )


def _add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("settings").add_argument
    add("--rules", metavar="FILE", action="append", default=[], help="more rules; may be repeated")
    add("--theme", metavar="NAME", type=_not_empty, help="dark, light, colour-blind, terminal, or your own")
    add(
        "--opcenter-log",
        dest="shared_logs",
        metavar="FILE",
        action="append",
        default=[],
        help="the OpCenter's log, for all jobs",
    )
    add("--root", metavar="DIR", type=_not_empty, help="where to look for a job id, or for a task's job")
    add("--completion", metavar="SHELL", choices=_SHELLS, help="print the completion script for bash, zsh or fish")
    add("--man", action="store_true", help="print the man page: logtui --man | man -l -")


@cache
def shared_parser() -> argparse.ArgumentParser:
    """The parser, built once. A caller that would change it must use `build_parser`."""
    return build_parser()


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Parse the arguments, or `sys.argv` if they are None. Raise `LogtuiError` if any is invalid or two conflict."""
    parser = shared_parser()
    options = parser.parse_intermixed_args(arguments)
    if options.send:
        options.form = FormName.MARKDOWN
        if options.no_redact:
            parser.error("--send gives only redacted reports; to do otherwise, pipe --markdown --no-redact yourself")
    if options.against == "-" and "-" in options.paths:
        parser.error("standard input cannot be both the job and the one to compare with")
    if options.demo is not None and (options.paths or options.demo not in ("job", "fleet")):
        parser.error("--demo brings its own job, so give no path; --demo fleet brings several")
    if "" in options.containing:
        parser.error("--containing needs a pattern, and was given an empty one")
    if both := set(options.solve) & set(options.reopen):
        parser.error(f"{min(both)} cannot be both solved and reopened")
    if options.follow and (options.solve or options.reopen or options.note):
        parser.error("--solve, --reopen and --note are done once, and do not go with --follow")
    if options.follow and not options.wait and options.form not in (None, FormName.PRINT):
        parser.error(f"--{options.form} is written once; --follow works on the screen and with --print; try --wait")
    if options.merged and options.attempt:
        parser.error("--merged shows all attempts, so it does not go with --attempt")
    if (options.wait or options.exit_status) and not (options.paths or options.demo):
        parser.error(f"{'--wait' if options.wait else '--exit-status'} needs a job")
    if options.against and options.form in (FormName.JSON, FormName.IDS):
        parser.error(
            f"--against has no place in --{options.form}; use it with --summary, --print, --markdown or the screen"
        )
    return options
