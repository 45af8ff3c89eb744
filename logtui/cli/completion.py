"""Shell completion, made from the parser so that the two cannot drift apart."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logtui.cli.arguments import SHELLS, build_parser

_TYPED = ("N", "REGEX")
"""Values that no file name is."""


class _Option(NamedTuple):
    flags: Sequence[str]
    help: str
    value: str
    """The name of its value, if it takes one."""
    choices: str


def script(shell: str, themes: Sequence[str]) -> Iterator[str]:
    choices = {"NAME": " ".join(themes), "SHELL": " ".join(SHELLS)}
    options = [
        _Option(action.option_strings, (action.help or "").replace("'", ""), value, choices.get(value, ""))
        for action in build_parser()._actions
        if action.option_strings
        for value in [str(action.metavar or "")]
    ]
    return {"bash": _bash, "zsh": _zsh, "fish": _fish}[shell](options)


def _bash(options: Sequence[_Option]) -> Iterator[str]:
    yield "_logtui() {"
    yield "    local word=${COMP_WORDS[COMP_CWORD]#=} flag=${COMP_WORDS[COMP_CWORD-1]} choices="
    yield "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD-2]}"
    yield "    case $flag in"
    yield f"        {'|'.join(f for o in options if o.value in _TYPED for f in o.flags)}) compopt +o default ;;"
    yield from (f"        {'|'.join(o.flags)}) choices='{o.choices}' ;;" for o in options if o.choices)
    yield f"        *) [[ $word == -* ]] && choices='{' '.join(flag for o in options for flag in o.flags)}' ;;"
    yield "    esac"
    yield '    COMPREPLY=($(compgen -W "$choices" -- "$word"))'
    yield "}"
    yield "complete -o default -F _logtui logtui"


def _zsh(options: Sequence[_Option]) -> Iterator[str]:
    yield "_logtui() {"
    yield "    _arguments \\"
    for option in options:
        action = {"FILE": "_files", "LOG": "_files", "DIR": "_files -/"}.get(option.value, f"({option.choices})")
        value = f":{option.value}:{action}" if option.value else ""
        yield from (
            f"        '*{flag}{'=' * bool(value and flag[1] == '-')}[{option.help}]{value}' \\" for flag in option.flags
        )
    yield "        '*:PATH:_files'"
    yield "}"
    yield "compdef _logtui logtui"


def _fish(options: Sequence[_Option]) -> Iterator[str]:
    for option in options:
        flags = " ".join(f"-l {flag[2:]}" if flag.startswith("--") else f"-s {flag[1:]}" for flag in option.flags)
        value = (
            f" -x -a '{option.choices}'" if option.choices or option.value in _TYPED else " -r" if option.value else ""
        )
        yield f"complete -c logtui {flags}{value} -d '{option.help}'"
