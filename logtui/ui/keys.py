"""Every command with its keys: the one source of the bindings, the help, the hints and the command palette."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from textual.binding import Binding, BindingType
from textual.keys import Keys

from logtui.settings import config_file
from logtui.support.errors import LogtuiError


class Command(NamedTuple):
    """Something that the user can do on a screen."""

    id: str
    """The command's name under `[keys]` in config.toml, which must never change. Its method is `action_<id>`."""
    keys: str
    """The default keys, with commas between them."""
    help: str
    brief: str = ""
    """A few words for the help page, if `help` is too long. Commands with the same words share a line."""
    hint: str = ""
    """The label in the bottom line. Empty for a command that has no place there."""


CommandGroups = Mapping[str, Sequence[Command]]
"""A screen's commands, under the headings of its help page."""

_MOVING = (
    Command("down", "j,down", "Next line", "Line down, up"),
    Command("up", "k,up", "Previous line", "Line down, up"),
    Command("page_down", "space,pagedown,ctrl+f", "Page down", "Page down, up"),
    Command("page_up", "b,pageup,ctrl+b", "Page up", "Page down, up"),
    Command("half_down", "ctrl+d", "Half a page down", "Half a page down, up"),
    Command("half_up", "ctrl+u", "Half a page up", "Half a page down, up"),
    Command("top", "g,home", "Top", "Top, bottom"),
    Command("bottom", "G,end", "Bottom", "Top, bottom"),
)
_OTHER_PANE = Command("other_pane", "tab,shift+tab", "Other pane")
_EXPORT = Command("export", "x", "Export a report for a GitHub issue", "Report for GitHub", "export")
_SOLVE = Command("solve", "R", "Mark this cause as solved, or as open again", "Solve or reopen this cause")
_NOTE = Command("note", "A", "Add a note to this cause")
_REMEMBERING = (_SOLVE, _NOTE, Command("incidents", "I", "List all incidents"))
_COPY_IDS = Command("copy_ids", "y", "Copy this cause's job ids", hint="ids")
_ABOUT = Command("verdict", "i", "All that is known of this cause", "All about this cause", "about")
_CLOSE = Command("close", "escape,q", "Close", hint="close")
_QUIT = Command("quit", "q", "Quit (Ctrl+C does too)", hint="quit")
_GENERAL = (
    Command("theme", "T", "Choose a theme"),
    Command("help", "?,f1", "Help", hint="help"),
    Command("back", "escape", "Back"),
    _QUIT,
)

JOB: CommandGroups = {
    "Find the failure": (
        Command("cause", "c", "Go to the cause, then suspects", "The cause, then suspects"),
        Command("verdict", "i", "The whole verdict, and why"),
        Command("previous_attempt", "[", "Previous attempt", "Previous, next attempt", "attempt"),
        Command("next_attempt", "]", "Next attempt", "Previous, next attempt", "attempt"),
        Command("attempts", "a", "List the floats or tasks and their attempts", "List the attempts"),
        Command("next_error", "e", "Next error", "Next, previous error", "error"),
        Command("previous_error", "E", "Previous error", "Next, previous error"),
        Command("next_warning", "w", "Next warning", "Next, previous warning"),
        Command("previous_warning", "W", "Previous warning", "Next, previous warning"),
    ),
    "What else happened": (
        Command("merge", "M", "Merge all logs by time", hint="by time"),
        Command("widen", "O", "Widen or narrow a log that many jobs share", "Other jobs' lines too"),
        Command("open_file", "o", "Open another file of the job", "Open another file"),
        Command("task_job", "J", "Open the job that this try ran as", "The job this try ran as"),
        Command("trace", "*", "Trace an id on this line through all files", "Trace an id in all files"),
        Command("compare", "d", "Compare attempts"),
    ),
    "Dig in": (
        Command("fold", "z,enter", "Open or close this fold", "This fold, all folds", "fold"),
        Command("fold_all", "Z", "Open or close all folds", "This fold, all folds"),
        Command("search", "/", "Search", hint="search"),
        Command("next_match", "n", "Next match", "Next, previous match"),
        Command("previous_match", "N", "Previous match", "Next, previous match"),
        Command("filter", "&", "Filter; a leading ! excludes", "Filter; ! excludes", "filter"),
        Command("errors_only", "!", "Only errors, with context"),
        Command("one_process", "p", "Only this line's process or task", "Only this process or task"),
        Command("unfilter", "backspace", "Take off the last filter"),
    ),
    "Correct it": (
        Command("teach", "r", "Make a rule from this line", "Make a rule of this line"),
        Command("choose_cause", "C", "Make this line the cause"),
    ),
    "Share": (
        Command("mark", "m", "Mark this line for the report", "Mark a line for the report"),
        Command("next_mark", "u", "Next mark", "Next, previous mark"),
        Command("previous_mark", "U", "Previous mark", "Next, previous mark"),
        Command("select", "v", "Select lines", "Select, copy lines"),
        Command("copy", "y", "Copy the line, fold or selection", "Select, copy lines"),
        _EXPORT,
    ),
    "Look": (
        Command("wrap", "ctrl+w", "Wrap long lines"),
        Command("time", "t", "Log time, wall clock, or gap since the last line", "Log time, wall clock, gap"),
        Command("zoom", "+", "Give this pane the whole screen", "Zoom this pane"),
    ),
    "Move": (
        *_MOVING,
        Command("left", "h,left", "Scroll left", "Left, right"),
        Command("right", "l,right", "Scroll right", "Left, right"),
        Command("go_to_line", ":", "Go to a line by number"),
        _OTHER_PANE,
        Command("follow", "F", "Follow what is being written", "Follow new lines"),
    ),
    "Incidents": _REMEMBERING,
    "General": _GENERAL,
}
TRIAGE: CommandGroups = {
    "Jobs": (
        Command("choose", "enter", "Open the job", hint="open"),
        _OTHER_PANE._replace(brief="Causes or their jobs", hint="pane"),
        Command("sort", "s", "Sort the jobs by another column", "Sort, reverse", "sort"),
        Command("reverse", "S", "Reverse the order", "Sort, reverse"),
        Command("search", "/,&", "Keep the jobs whose row or logs have this", "Search jobs and their logs", "search"),
        _ABOUT,
    ),
    "Share": (
        _COPY_IDS,
        Command("export_cause", "X", "Export a report on just this cause", "Report on this cause"),
        _EXPORT,
    ),
    "Move": _MOVING,
    "Incidents": _REMEMBERING,
    "General": _GENERAL,
}
INCIDENTS: CommandGroups = {
    "Incidents": (
        _SOLVE,
        _NOTE,
        Command("search", "/,&", "Keep the incidents that have this text", "Search the incidents", "filter"),
        _ABOUT,
        _COPY_IDS,
        _EXPORT._replace(help="Export a page for a wiki", brief=""),
    ),
    "Move": _MOVING,
    "General": _GENERAL,
}
LIST: CommandGroups = {
    "": (
        *_MOVING,
        Command("choose", "enter", "Choose", hint="choose"),
        Command("search", "/", "Filter the list", hint="filter"),
        _CLOSE,
    )
}
PAGE: CommandGroups = {"": (*_MOVING, _CLOSE._replace(keys="escape,q,?,enter"))}
EXPORT: CommandGroups = {
    "": (
        *_MOVING,
        Command("save", "s,enter", "Save", hint="save"),
        Command("comment", "w", "Write a sentence of your own above the report", hint="your words"),
        Command("copy", "y", "Copy", hint="copy"),
        Command("copy_command", "c", "Copy the command for a new issue"),
        Command("copy_comment_command", "C", "Copy the command for a comment on an issue"),
        Command("redaction", "r", "Redaction on or off", hint="redaction"),
        Command("scope", "a", "This attempt or all", hint="one/all"),
        _CLOSE,
        Command("next_word", "n", "Show the next value that was replaced"),
        Command("put_back", "u", "Put that value back, or replace it again"),
    )
}
RULE: CommandGroups = {
    "": (
        *_MOVING,
        Command("save_rule", "enter", "Save the rule", hint="save"),
        Command("edit_pattern", "p", "Edit the pattern", hint="edit pattern"),
        Command("harmless", "h", "Call such lines harmless, or a cause", hint="harmless/cause"),
        _CLOSE,
    )
}
WAITING: CommandGroups = {"": (_QUIT,)}
PROMPT_ACTIONS = {"enter": "submit_answer", "escape": "cancel_question", "ctrl+r": "toggle_question"}
"""The keys of an open prompt, which are the same on every screen and cannot be changed."""

_PALETTE_KEY = "^P"
_FIXED_KEYS = (_PALETTE_KEY, "^C", "^Q", "^Z")
"""The application's own keys, which never reach a screen."""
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
    """A screen's default bindings. By their ids, Textual's keymap gives the user's keys to them."""
    # With priority, a key's action has run before the next key is looked at, so typing ahead is safe.
    return [Binding(each.keys, each.id, each.help, show=False, priority=True, id=each.id) for each in flat(groups)]


class Keymap:
    """The keys that a screen's commands answer to, as shown to the user. A default loses any key that the user sets."""

    def __init__(self, groups: CommandGroups, users_keys: Mapping[str, str]) -> None:
        self.groups = groups
        defaults = {command.id: _key_names(command.keys) for command in flat(groups)}
        chosen = {name: _key_names(keys) for name, keys in users_keys.items() if name in defaults}
        taken = {key for keys in chosen.values() for key in keys}
        left = {name: [key for key in keys if key not in taken] for name, keys in defaults.items()}
        self._keys = left | chosen

    def all_keys(self, command_id: str) -> list[str]:
        """The names of a command's keys, such as `^D`. A command that has lost them all is still in the palette."""
        return [key for key in self._keys[command_id] if key not in _FIXED_KEYS]

    def key(self, command_id: str) -> str:
        """The key to tell the user to press for a command: its first, or the palette's if it has none."""
        return next(iter(self.all_keys(command_id)), _PALETTE_KEY)


def check_keymap(users_keys: Mapping[str, str]) -> None:
    """Refuse a `[keys]` table that names an unknown command or key, or gives one key to two commands of a screen."""
    ids = {command.id for groups in (JOB, TRIAGE, LIST, EXPORT, RULE) for command in flat(groups)}
    for command_id, keys in users_keys.items():
        if command_id not in ids:
            raise _keymap_error(f"has no command {command_id!r}; the help (?) lists their names")
        for key in keys.split(","):
            _check_key(command_id, key)
    for groups in (JOB, TRIAGE):
        owners: dict[str, str] = {}
        for command_id in (command.id for command in flat(groups) if command.id in users_keys):
            for name in _key_names(users_keys[command_id]):
                if (owner := owners.setdefault(name, command_id)) != command_id:
                    raise _keymap_error(f"{name} is the key of both {owner} and {command_id}")


def _key_names(keys: str) -> list[str]:
    """The names that the user sees for keys that have commas between them."""
    names = (_NAMES.get(key) or (key if len(key) == 1 else key.title()) for key in map(str.strip, keys.split(",")))
    return [name.replace("Ctrl+", "^") for name in names]


def _check_key(command_id: str, key: str) -> None:
    if shifted := re.fullmatch(r"shift\+([A-Za-z])", key.strip()):
        raise _keymap_error(f"{command_id}: write {shifted[1].upper()} for {key!r}")
    bare = re.sub(r"^(?:(?:ctrl|shift|alt)\+)+", "", key.strip())
    if not (len(bare) == 1 or bare in _PUNCTUATION or any(bare == known.value for known in Keys)):
        raise _keymap_error(f"{command_id}: {key!r} is not a key; write j, ctrl+j, f2 or comma")


def _keymap_error(problem: str) -> LogtuiError:
    return LogtuiError(f"{config_file()}: [keys] {problem}")
