"""Saying which of the given options have no effect on what was asked for."""

from argparse import Namespace
from collections.abc import Iterator

from logtui.cli.arguments import FormName, shared_parser
from logtui.support.errors import LogtuiError

SCREEN = "screen"
_ROWS = (SCREEN, FormName.PRINT, FormName.MARKDOWN)
_ROW_OPTIONS = ("grep", "exclude", "errors", "context", "no_fold", "merged", "widen")
_FORMS_BY_OPTION = {
    **dict.fromkeys(_ROW_OPTIONS, _ROWS),
    "attempt": (*_ROWS, FormName.SUMMARY, FormName.JSON),
    **dict.fromkeys(["baseline", "by"], (SCREEN, FormName.SUMMARY, FormName.MARKDOWN, FormName.JSON)),
    "theme": (SCREEN,),
}
"""The forms of output in which an option has an effect. An option that is not listed has one in all."""
_ONLY_FOR_JOBS = (*_ROW_OPTIONS, "rules", "shared_logs", "root", "by")
_GREP_REMEDY = "; --containing picks jobs by their lines"


def ignored_options(options: Namespace, form: str, *, is_for_incidents: bool) -> Iterator[str]:
    """Yield a warning for each given option that has no effect in this form of output, or with the other options."""
    given = _given_options(options)
    for name, flag in given.items():
        forms = _FORMS_BY_OPTION.get(name, (form,))
        remedy = _GREP_REMEDY if name == "grep" else ""
        if is_for_incidents and name in _ONLY_FOR_JOBS:
            yield f"the list of incidents ignores {flag}, which is for jobs{remedy}"
        elif form not in forms:
            others = " or ".join("the screen" if each == SCREEN else f"--{each}" for each in forms)
            yield f"--{form} ignores {flag}, which is for {others}{remedy}"
        elif name == "context" and form != SCREEN and given.keys().isdisjoint(["grep", "exclude", "errors"]):
            yield f"{flag} is ignored without --grep, --exclude or --errors"
    if "force" in given and options.output in (None, "-"):
        yield "--force is ignored without -o FILE"
    if options.demo and options.incidents:
        yield "--demo ignores --incidents: the sample is never recorded"


def refuse_other_arguments(options: Namespace, flag: str, printed: str) -> None:
    """Raise `LogtuiError` if anything was given beside a flag that only prints something about logtui itself."""
    if others := [*options.paths, *(other for other in _given_options(options).values() if other != flag)]:
        raise LogtuiError(f"{flag} only prints its {printed}, and does not go with {others[0]}")


def _given_options(options: Namespace) -> dict[str, str]:
    """The flag of each option that does not have its default, by the option's name in `options`."""
    actions = (action for action in shared_parser()._actions if action.option_strings and action.dest in options)
    return {
        action.dest: f"--{options.form}" if action.dest == "form" else action.option_strings[-1]
        for action in actions
        if vars(options)[action.dest] != action.default
    }
