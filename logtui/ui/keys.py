"""Every command with its keys: the one source of the bindings, the help, the hints and the command palette."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from textual.binding import Binding, BindingType
from textual.keys import Keys

from logtui.config import config_file
from logtui.errors import LogtuiError


class Command(NamedTuple):
    """Something that the user can do on a screen."""

    id: str
    """Its name under `[keys]` in config.toml, which must never change. The screen runs it as `action_<id>`."""
    keys: str
    """Its default keys, with commas between them."""
    help: str
    hint: str = ""
    """Its label in the bottom line, if it has a place there."""
    yields_key: bool = False
    """Whether it goes without its default key if the user has given that to another, as a newer command must."""


CommandGroups = Mapping[str, Sequence[Command]]
"""A screen's commands, under the headings of its help page."""

MOVING = (
    Command("down", "j,down", "Next line"),
    Command("up", "k,up", "Previous line"),
    Command("page_down", "space,pagedown,ctrl+f", "Page down"),
    Command("page_up", "b,pageup,ctrl+b", "Page up"),
    Command("half_down", "ctrl+d", "Half a page down"),
    Command("half_up", "ctrl+u", "Half a page up"),
    Command("top", "g,home", "Top"),
    Command("bottom", "G,end", "Bottom"),
)
_OTHER_PANE = Command("other_pane", "tab,shift+tab", "Other pane")
_EXPORT = Command("export", "x", "Export a report for a GitHub issue", "export")
TASK_JOB = Command("task_job", "J", "Open the job that this try ran as", yields_key=True)
SOLVE = Command("solve", "R", "Mark this cause as solved, or as open again", yields_key=True)
NOTE = Command("note", "A", "Add a note to this cause", yields_key=True)
_REMEMBERING = (SOLVE, NOTE, Command("incidents", "I", "List all recorded incidents", yields_key=True))
_COPY_IDS = Command("copy_ids", "y", "Copy the ids of this cause's jobs", "ids", yields_key=True)
_ABOUT = Command("verdict", "i", "All that is known of this cause", "about")
BACK = Command("back", "escape", "Back")
QUIT = Command("quit", "q", "Quit (Ctrl+C does too)", "quit")
_GENERAL = (
    Command("theme", "T", "Choose a theme"),
    Command("help", "?,f1", "Help", "help"),
    BACK,
    QUIT,
)

JOB: CommandGroups = {
    "Move": (
        *MOVING,
        Command("go_to_line", ":", "Go to a line by number"),
        Command("left", "h,left", "Scroll left"),
        Command("right", "l,right", "Scroll right"),
        _OTHER_PANE,
        Command("follow", "F", "Follow what is being written"),
    ),
    "Find the failure": (
        Command("previous_attempt", "[", "Previous attempt", "attempt"),
        Command("next_attempt", "]", "Next attempt", "attempt"),
        Command("attempts", "a", "List the floats or tasks and their attempts"),
        TASK_JOB,
        Command("cause", "c", "Go to the cause, then suspects"),
        Command("next_error", "e", "Next error", "error"),
        Command("previous_error", "E", "Previous error"),
        Command("next_warning", "w", "Next warning"),
        Command("previous_warning", "W", "Previous warning"),
        Command("verdict", "i", "The whole verdict, and why"),
        Command("open_file", "o", "Open another file of the job"),
    ),
    "Look": (
        Command("fold", "z,enter", "Open or close this fold", "fold"),
        Command("fold_all", "Z", "Open or close all folds"),
        Command("wrap", "ctrl+w", "Wrap long lines"),
        Command("time", "t", "Log time, wall clock, or gap since the last line"),
        Command("zoom", "+", "Give this pane the whole screen"),
    ),
    "Dig in": (
        Command("search", "/", "Search", "search"),
        Command("next_match", "n", "Next match"),
        Command("previous_match", "N", "Previous match"),
        Command("filter", "&", "Filter; a leading ! excludes", "filter"),
        Command("errors_only", "!", "Only errors, with context"),
        Command("one_process", "p", "Only this line's process or task"),
        Command("unfilter", "backspace", "Take off the last filter"),
        Command("trace", "*", "Trace an id on this line through all files"),
        Command("compare", "d", "Compare attempts"),
    ),
    "Share": (
        Command("mark", "m", "Mark this line for the report"),
        Command("next_mark", "u", "Next mark"),
        Command("previous_mark", "U", "Previous mark"),
        Command("select", "v", "Select lines"),
        Command("copy", "y", "Copy the line, fold or selection"),
        _EXPORT,
    ),
    "Incidents": _REMEMBERING,
    "General": _GENERAL,
}
TRIAGE: CommandGroups = {
    "Move": (*MOVING, _OTHER_PANE._replace(hint="pane")),
    "Jobs": (
        Command("choose", "enter", "Open the job", "open"),
        Command("sort", "s", "Sort the jobs by another column", "sort"),
        Command("reverse", "S", "Reverse the order"),
        Command("search", "/,&", "Keep the jobs whose row or logs have this", "search"),
        _ABOUT,
    ),
    "Share": (
        _COPY_IDS,
        Command("export_cause", "X", "Export a report on just this cause", yields_key=True),
        _EXPORT,
    ),
    "Incidents": _REMEMBERING,
    "General": _GENERAL,
}
INCIDENTS: CommandGroups = {
    "Move": MOVING,
    "Incidents": (
        SOLVE,
        NOTE,
        Command("search", "/,&", "Keep the incidents that have this text", "filter"),
        _ABOUT,
        _COPY_IDS,
        _EXPORT._replace(help="Export a page for a wiki"),
    ),
    "General": _GENERAL,
}
LIST: CommandGroups = {
    "": (
        *MOVING,
        Command("choose", "enter", "Choose", "choose"),
        Command("search", "/", "Filter the list", "filter"),
        Command("close", "escape,q", "Close", "close"),
    )
}
PAGE: CommandGroups = {"": (*MOVING, Command("close", "escape,q,?,enter", "Close", "close"))}
NEXT_WORD = Command("next_word", "n", "Next random-looking word")
COPY_CREATE = Command("copy_command", "c", "Copy the command for a new issue")
COPY_COMMENT = Command("copy_comment_command", "C", "Copy the command for a comment on an issue", yields_key=True)
EXPORT: CommandGroups = {
    "": (
        *MOVING,
        Command("save", "s,enter", "Save", "save"),
        Command("copy", "y", "Copy", "copy"),
        Command("comment", "w", "Write a sentence of your own above the report", "add words", yields_key=True),
        COPY_CREATE,
        COPY_COMMENT,
        Command("redaction", "r", "Redaction on or off", "redaction"),
        Command("scope", "a", "This attempt or all", "one/all tries"),
        Command("close", "escape,q", "Close", "close"),
        NEXT_WORD,
    )
}
WAITING: CommandGroups = {"": (QUIT,)}
PROMPT_ACTIONS = {"enter": "submit_answer", "escape": "cancel_question", "ctrl+r": "toggle_question"}
"""The keys of an open prompt, which are the same on every screen and cannot be changed."""

_NO_KEY = "none"
"""A key that no keyboard has. A command with only this one is run from the command palette."""
_PUNCTUATION = {"comma": ",", "plus": "+"}
_NAMES = {
    "escape": "Esc",
    "pagedown": "PgDn",
    "pageup": "PgUp",
    "down": "↓",
    "up": "↑",
    "left": "←",
    "right": "→",
} | _PUNCTUATION


def flat(groups: CommandGroups) -> list[Command]:
    return [command for group in groups.values() for command in group]


def bindings(groups: CommandGroups) -> list[BindingType]:
    """A screen's bindings: its commands' and the prompt's. Their ids let Textual's keymap apply the user's keys."""
    # With priority, a key's action has run before the next key is looked at, so typing ahead is safe.
    return [
        *(Binding(each.keys, each.id, each.help, show=False, priority=True, id=each.id) for each in flat(groups)),
        *(Binding(key, action, show=False, priority=True) for key, action in PROMPT_ACTIONS.items()),
    ]


def key_names(command: Command, keymap: Mapping[str, str]) -> list[str]:
    """A command's keys as they are shown to the user, such as `^D`. The keymap has the keys that the user has set."""
    keys = [key.strip() for key in with_keys_yielded(keymap).get(command.id, command.keys).split(",")]
    names = (_NAMES.get(key) or (key if len(key) == 1 else key.title()) for key in keys)
    return [name.replace("Ctrl+", "^") for name in names]


def has_key(command: Command, keymap: Mapping[str, str]) -> bool:
    """Whether a command still has a key, and has not yielded it."""
    return with_keys_yielded(keymap).get(command.id) != _NO_KEY


def with_keys_yielded(keymap: Mapping[str, str]) -> dict[str, str]:
    """The user's keys, and none for each command that `yields_key` and whose key they have given to another."""
    if not keymap:
        return {}
    yielded = []
    for commands in map(flat, (JOB, TRIAGE, EXPORT)):
        taken = {key.strip() for command in commands for key in keymap.get(command.id, "").split(",")}
        yielded += [command.id for command in commands if command.yields_key and command.keys in taken]
    return dict.fromkeys(yielded, _NO_KEY) | dict(keymap)


def check_keymap(keymap: Mapping[str, str]) -> None:
    """Refuse a `[keys]` table that names an unknown command or key, or gives one key to two commands of a screen."""
    ids = {command.id for groups in (JOB, TRIAGE, LIST, EXPORT) for command in flat(groups)}
    for command_id, keys in keymap.items():
        if command_id not in ids:
            raise _keymap_error(f"has no command {command_id!r}; the help (?) lists their names")
        for key in keys.split(","):
            _check_key(command_id, key)
    for groups in (JOB, TRIAGE):
        owners: dict[str, str] = {}
        for command in flat(groups):
            for name in key_names(command, keymap) if has_key(command, keymap) else ():
                owner = owners.setdefault(name, command.id)
                if owner != command.id:
                    raise _keymap_error(f"{name} is the key of both {owner} and {command.id}")


def _check_key(command_id: str, key: str) -> None:
    if shifted := re.fullmatch(r"shift\+([A-Za-z])", key.strip()):
        raise _keymap_error(f"{command_id}: write {shifted[1].upper()} for {key!r}")
    bare = re.sub(r"^(?:(?:ctrl|shift|alt)\+)+", "", key.strip())
    if not (len(bare) == 1 or bare in _PUNCTUATION or any(bare == known.value for known in Keys)):
        raise _keymap_error(f"{command_id}: {key!r} is not a key; write j, ctrl+j, f2 or comma")


def _keymap_error(problem: str) -> LogtuiError:
    return LogtuiError(f"{config_file()}: [keys] {problem}")
