"""Every command with its keys: the one source of the bindings, the help and the command palette."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from logtui.settings import config_file
from logtui.support.errors import LogtuiError

if TYPE_CHECKING:
    from textual.binding import BindingType


class Command(NamedTuple):
    """Something that the user can do on a screen."""

    id: str
    """The command's name under `[keys]` in config.toml, which must never change. Its method is `action_<id>`."""
    keys: str
    """The default keys, with commas between them."""
    help: str
    brief: str = ""
    """A few words for the help's table. Commands with the same words share a row, and one with none has no row."""


class CommandSet:
    """The commands of one kind of screen, in groups by what they are for. The most used come first."""

    def __init__(self, name: str, groups: Mapping[str, Sequence[Command]]) -> None:
        self.name = name
        self.groups = groups
        self.by_id = {command.id: command for group in groups.values() for command in group}

    def bindings(self, *command_ids: str) -> "list[BindingType]":
        """The default bindings of the commands that one widget carries out, or of all if none is named."""
        from textual.binding import Binding  # the first frame names keys, and is drawn before Textual is imported

        commands = (self.by_id[each] for each in command_ids or self.by_id)
        # With priority, a key's action has run before the next key is looked at, so typing ahead is safe.
        return [Binding(each.keys, each.id, each.help, priority=True, id=self.binding_id(each.id)) for each in commands]

    def binding_id(self, command_id: str) -> str:
        """A command's id in Textual's keymap. It differs by screen, as do the default keys that a user's key takes."""
        return f"{self.name}.{command_id}"


_MOVING = (
    Command("down", "j,down", "Next line", "Line down, up"),
    Command("up", "k,up", "Previous line", "Line down, up"),
    Command("page_down", "space,pagedown,ctrl+f", "Page down", "Page down, up"),
    Command("page_up", "b,pageup,ctrl+b", "Page up", "Page down, up"),
    Command("half_down", "ctrl+d", "Half a page down"),
    Command("half_up", "ctrl+u", "Half a page up"),
    Command("top", "g,home", "Top", "Top, bottom"),
    Command("bottom", "G,end", "Bottom", "Top, bottom"),
)
MOVING = tuple(command.id for command in _MOVING)
_OTHER_PANE = Command("other_pane", "tab,shift+tab", "Other pane", "Other pane")
_EXPORT = Command("export", "x", "Export a report for GitHub, to save or copy", "Report for GitHub")
_SOLVE = Command("solve", "R", "Mark this cause as solved, or as open again", "Solve or reopen this cause")
_NOTE = Command("note", "A", "Add a note to this cause", "Add a note to it")
_REMEMBERING = (_SOLVE, _NOTE, Command("incidents", "I", "List all incidents", "List all incidents"))
_COPY_IDS = Command("copy_ids", "y", "Copy this cause's job ids", "Copy this cause's job ids")
_ABOUT = Command("verdict", "i", "All that is known of this cause", "All about this cause")
_COPY_RERUN = Command("copy_rerun", "Y", "Copy the command that runs it again", "Copy the command to rerun")
_SEND = Command("send", "|", "Send the redacted report to a command of your own", "Send it to your command")
_CLOSE = Command("close", "escape,q", "Close")
_QUIT = Command("quit", "q", "Quit (Ctrl+C does too)", "Back, quit")
_GENERAL = (
    Command("theme", "T", "Choose a theme", "Theme"),
    Command("help", "?,f1", "Help"),
    Command("back", "escape", "Back", "Back, quit"),
    _QUIT,
)
GENERAL = (*(command.id for command in _GENERAL), _SOLVE.id, _NOTE.id)
"""The commands that the job, triage and incident screens have alike."""

JOB = CommandSet(
    "job",
    {
        "Find the failure": (
            Command("cause", "c", "Go to the cause, then suspects", "The cause, then suspects"),
            Command("verdict", "i", "The whole verdict, and a JSON line's fields", "The whole verdict, and why"),
            Command("previous_attempt", "[", "Previous try", "Previous, next try"),
            Command("next_attempt", "]", "Next try", "Previous, next try"),
            Command(
                "attempts", "a", "The history of floats, tries or tasks, or back to the logs", "History, or the tasks"
            ),
            Command("next_error", "e", "Next error", "Next, previous error"),
            Command("previous_error", "E", "Previous error", "Next, previous error"),
            Command("next_warning", "w", "Next warning"),
            Command("previous_warning", "W", "Previous warning"),
        ),
        "Share": (
            _EXPORT,
            _SEND,
            _COPY_RERUN,
            Command("mark", "m", "Mark this line for the report", "Mark a line for it"),
            Command("next_mark", "u", "Next mark"),
            Command("previous_mark", "U", "Previous mark"),
            Command("select", "v", "Select lines", "Select, copy lines"),
            Command("copy", "y", "Copy the line, fold or selection", "Select, copy lines"),
        ),
        "Dig in": (
            Command("search", "/", "Search", "Search; next, previous"),
            Command("next_match", "n", "Next match", "Search; next, previous"),
            Command("previous_match", "N", "Previous match", "Search; next, previous"),
            Command("filter", "&", "Filter; a leading ! excludes", "Filter; ! excludes"),
            Command("errors_only", "!", "Only errors, with context", "Only errors"),
            Command("one_process", "p", "Only this line's process or task", "Only this process or task"),
            Command("unfilter", "backspace", "Take off the last filter"),
            Command("fold", "enter,z", "Open or close this fold, or open a row of the history", "This fold, all folds"),
            Command("fold_all", "Z", "Open or close all folds", "This fold, all folds"),
        ),
        "Look around": (
            Command("open_file", "o", "Open another file of the job", "Open another file"),
            Command("merge", "M", "Merge all logs by time", "Merge all logs by time"),
            Command("widen", "O", "Widen or narrow a log that many jobs share", "Other jobs' lines too"),
            Command("task_job", "J", "Open the job that this try ran as", "The job this try ran as"),
            Command("trace", "*", "Trace an id on this line through all files", "Trace an id in all files"),
            Command("compare", "d", "Compare with another try, or with a good run", "Compare with a good run"),
            Command("pager", "P", "Open this line in $PAGER", "This line in pager, editor"),
            Command("editor", "ctrl+e", "Open this line in $EDITOR", "This line in pager, editor"),
        ),
        "In the history": (
            Command("sort_tasks", "s", "Sort the tasks by another column", "Sort tasks, reverse"),
            Command("reverse_tasks", "S", "Reverse their order", "Sort tasks, reverse"),
        ),
        "Correct the verdict": (
            Command("teach", "r", "Make a rule from this line", "Make a rule of this line"),
            Command("choose_cause", "C", "Make this line the cause", "Make this line the cause"),
        ),
        "Incidents": _REMEMBERING,
        "View": (
            _OTHER_PANE._replace(brief="Other pane, zoom"),
            Command("zoom", "+", "Give this pane the whole screen", "Other pane, zoom"),
            Command("wrap", "ctrl+w", "Wrap long lines", "Wrap; kind of time"),
            Command("time", "t", "Log time, wall clock, or gap since the last line", "Wrap; kind of time"),
            Command("follow", "F", "Follow what is being written", "Follow new lines"),
            *_GENERAL,
        ),
        "Move": (
            *_MOVING,
            Command("left", "h,left", "Scroll left"),
            Command("right", "l,right", "Scroll right"),
            Command("go_to_line", ":", "Go to a line by number"),
        ),
    },
)
TRIAGE = CommandSet(
    "triage",
    {
        "Jobs": (
            Command("choose", "enter", "Open the job", "Open the job"),
            _OTHER_PANE._replace(brief="Causes or their jobs"),
            Command("search", "/,&", "Keep the jobs whose row or logs have this", "Search jobs and their logs"),
            _ABOUT,
            Command("compare", "d", "Compare this job with one that succeeded", "Compare with a good job"),
            Command("sort", "s", "Sort the jobs by another column", "Sort, reverse"),
            Command("reverse", "S", "Reverse the order", "Sort, reverse"),
            Command("board", "B", "The board of running jobs, or back to the causes", "Running jobs"),
            Command(
                "group_by", "v", "Group the jobs by node, instance, zone, user or cause", "By node, instance, user…"
            ),
        ),
        "Share": (
            _EXPORT,
            Command("export_cause", "X", "Export a report on just this cause", "Report on this cause"),
            _SEND,
            _COPY_IDS,
            _COPY_RERUN._replace(help="Copy the commands that run this cause's jobs again"),
        ),
        "Incidents": _REMEMBERING,
        "General": _GENERAL,
        "Move": _MOVING,
    },
)
INCIDENTS = CommandSet(
    "incidents",
    {
        "Incidents": (
            _SOLVE,
            _NOTE,
            Command("search", "/,&", "Keep the incidents that have this text", "Search the incidents"),
            _ABOUT,
        ),
        "Share": (Command("export", "x", "Export a page for a wiki", "Page for a wiki"), _COPY_IDS),
        "General": _GENERAL,
        "Move": _MOVING,
    },
)
LIST = CommandSet(
    "list", {"": (*_MOVING, Command("choose", "enter", "Choose"), Command("search", "/", "Filter the list"), _CLOSE)}
)
PAGE = CommandSet("page", {"": (*_MOVING, _CLOSE._replace(keys="escape,q,?,enter"))})
EXPORT = CommandSet(
    "export",
    {
        "": (
            *_MOVING,
            Command("save", "s,enter", "Save"),
            Command("comment", "w", "Write a sentence of your own above the report"),
            Command("copy", "y", "Copy"),
            _SEND,
            Command("copy_command", "c", "Copy the command for a new issue"),
            Command("copy_comment_command", "C", "Copy the command for a comment on an issue"),
            Command("redaction", "r", "Redaction on or off"),
            Command("scope", "a", "This try or all"),
            Command("next_word", "n", "Show the next value that was replaced"),
            Command("put_back", "u", "Put that value back, or replace it again"),
            _CLOSE,
        )
    },
)
RULE = CommandSet(
    "rule",
    {
        "": (
            *_MOVING,
            Command("save_rule", "enter", "Save the rule"),
            Command("edit_pattern", "p", "Edit the pattern"),
            Command("harmless", "h", "Call such lines harmless, or a cause"),
            _CLOSE,
        )
    },
)
WAITING = CommandSet("waiting", {"": (_QUIT,)})
COMMAND_SETS = (JOB, TRIAGE, INCIDENTS, LIST, PAGE, EXPORT, RULE, WAITING)

PALETTE_KEY = "^P"
_FIXED_KEYS = (PALETTE_KEY, "^C", "^Q", "^Z")
"""The keys that no command can be given."""
_NO_KEY = "unbound"
"""A key that no terminal sends. Textual's keymap takes an empty entry to mean the default."""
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


class Keymap:
    """The keys that a screen's commands answer to. A default loses any key that the user gives to another command."""

    def __init__(self, commands: CommandSet, users_keys: Mapping[str, str]) -> None:
        self.commands = commands
        chosen = {name: _split(keys) for name, keys in users_keys.items() if name in commands.by_id}
        taken = {_name_of(key) for keys in chosen.values() for key in keys}
        left = {
            command.id: [key for key in _split(command.keys) if _name_of(key) not in taken]
            for command in commands.by_id.values()
        }
        self._keys = {
            name: [key for key in keys if _name_of(key) not in _FIXED_KEYS] for name, keys in (left | chosen).items()
        }

    def all_keys(self, command_id: str) -> list[str]:
        """The names of a command's keys, such as `^D`. A command that has lost them all is still in the palette."""
        return [_name_of(key) for key in self._keys[command_id]]

    def key(self, command_id: str) -> str:
        """The key to tell the user to press for a command: its first, or the palette's if it has none."""
        return next(iter(self.all_keys(command_id)), PALETTE_KEY)

    def changes(self) -> dict[str, str]:
        """The entries for Textual's keymap: the keys of each command that does not have its default ones."""
        return {
            self.commands.binding_id(name): ",".join(keys) or _NO_KEY
            for name, keys in self._keys.items()
            if keys != _split(self.commands.by_id[name].keys)
        }


def check_keymap(users_keys: Mapping[str, str]) -> None:
    """Refuse a `[keys]` table that names an unknown command or key, or gives one key to two commands of a screen."""
    for command_id, keys in users_keys.items():
        if not any(command_id in commands.by_id for commands in COMMAND_SETS):
            raise _keymap_error(f"has no command {command_id!r}; the palette (Ctrl+P) lists their names")
        for key in _split(keys):
            _check_key(command_id, key)
    for commands in (JOB, TRIAGE):
        owners: dict[str, str] = {}
        for command_id in (name for name in commands.by_id if name in users_keys):
            for name in map(_name_of, _split(users_keys[command_id])):
                if (owner := owners.setdefault(name, command_id)) != command_id:
                    raise _keymap_error(f"{name} is the key of both {owner} and {command_id}")


def _split(keys: str) -> list[str]:
    return [key.strip() for key in keys.split(",")]


def _name_of(key: str) -> str:
    """The name that the user sees for a key."""
    return (_NAMES.get(key) or (key if len(key) == 1 else key.title())).replace("Ctrl+", "^")


def _check_key(command_id: str, key: str) -> None:
    from textual.keys import Keys

    if shifted := re.fullmatch(r"shift\+([A-Za-z])", key):
        raise _keymap_error(f"{command_id}: write {shifted[1].upper()} for {key!r}")
    bare = re.sub(r"^(?:(?:ctrl|shift|alt)\+)+", "", key)
    if not (len(bare) == 1 or bare in _PUNCTUATION or any(bare == known.value for known in Keys)):
        raise _keymap_error(f"{command_id}: {key!r} is not a key; write j, ctrl+j, f2 or comma")


def _keymap_error(problem: str) -> LogtuiError:
    return LogtuiError(f"{config_file()}: [keys] {problem}")
