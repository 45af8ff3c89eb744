"""The user's own settings, in $XDG_CONFIG_HOME/logtui/config.toml, and the finding and reading of TOML files."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any

import tomli

from logtui.support.errors import LogtuiError, reason
from logtui.support.saving import replacing
from logtui.support.user_patterns import TimedPattern

FORMAT_VERSION = 1
"""The `version` of settings, theme and rule files that this release reads."""

Table = dict[str, Any]
"""A TOML table, as `tomli` returns it."""
Schema = Mapping[str, type | tuple[type, ...]]
"""The keys that a table may have, each with the type or types that its value may have."""

TEXTS = (str, list)
"""The types, in a `Schema`, of a key that takes one text or a list of them."""

_TYPE_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "a table"}
_SETTINGS_SCHEMA: Schema = {
    **dict.fromkeys(["theme", "root", "incidents", "timezone"], str),
    **dict.fromkeys(["keys", "redact", "commands", "sources", "send", "links"], dict),
    "timeout": int,
}
_LONGEST_TIMEOUT = 86_400
_SHELL_OPERATORS = {"|", "||", "&&", ";", ">", "<", "2>&1"}


@dataclass(frozen=True, slots=True)
class Settings:
    """The contents of config.toml. docs/settings.md describes them for users."""

    theme: str | None = None
    """The name of the colour theme."""
    root: str | None = None
    """The folder in which to search for a job that is given by its id."""
    incidents: str | None = None
    """The incident file. A relative path starts from the folder of the settings."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The keys of remapped commands, separated by commas, by the command's name."""
    redact: Mapping[str, str] = field(default_factory=dict)
    """Extra patterns to redact from reports, by the name of their placeholder."""
    commands: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The words to run in place of a program, by the program's usual name."""
    sources: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The words of the command that prints a job's log, by the NAME in `NAME:ID`."""
    send: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The words of each command that a report can be sent to, by the user's name for it."""
    timeout: float = 30
    """How many seconds a program or another machine may take to answer."""
    timezone: tzinfo | None = None
    """The zone of the logs whose times have none, if it is not this machine's."""
    links: Mapping[str, str] = field(default_factory=dict)
    """The web addresses for reports to link to, with `{id}` in each: a job's by its system's name, and a build's."""

    def command_to_send_to(self, name: str) -> Sequence[str]:
        """The words of one of the `send` commands. Raises `LogtuiError` if there is none of this name."""
        if name not in self.send:
            known = f"; it has {', '.join(self.send)}" if self.send else ""
            raise LogtuiError(f"there is no command {name!r} under [send] in {config_file()}{known}")
        return self.send[name]


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "logtui")


def config_file() -> Path:
    return config_folder() / "config.toml"


def timeout_remedy() -> str:
    """The end of a message about a program or a store that did not answer in time."""
    return f"try again, or raise timeout in {config_file()}"


def packaged(name: str) -> Path:
    """The path of a data folder, which is inside the package in a wheel but may be beside it in a checkout."""
    installed = Path(__file__).parent / name
    return installed if installed.exists() else Path(__file__).parents[1] / name


def theme_files() -> dict[str, Path]:
    """The file of each theme, by the theme's name. A user's theme replaces a built-in one of the same name."""
    folders = (packaged("themes"), config_folder() / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def read_toml(path: Path, schema: Schema) -> Table:
    """Read a TOML file and check its version and top-level keys. Raises `LogtuiError` for any fault."""
    try:
        table = tomli.loads(_text_of(path))
    except UnicodeDecodeError:
        raise LogtuiError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, tomli.TOMLDecodeError) as error:
        raise LogtuiError(f"{path}: {reason(error)}") from None
    version = table.pop("version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise LogtuiError(f"{path}: version {version!r} is not one that this logtui reads; upgrade logtui")
    check_table(table, schema, str(path))
    return table


def _text_of(path: Path) -> str:
    """A TOML file's text, which is UTF-8 by definition, without the byte-order mark that some editors add."""
    return path.read_bytes().decode("utf-8-sig")


def check_table(table: Table, schema: Schema, where: str) -> None:
    """Raise `LogtuiError` for an unknown key or a value of the wrong type. `where` starts the message."""
    for key, value in table.items():
        if key not in schema:
            raise LogtuiError(f"{where}: unknown key {key!r}; the keys are {', '.join(schema)}")
        expected = schema[key]
        if not isinstance(value, expected):
            kinds = expected if isinstance(expected, tuple) else (expected,)
            raise LogtuiError(f"{where}: {key} must be {' or '.join(_TYPE_NAMES[kind] for kind in kinds)}")


def read_texts(table: Table, key: str, where: str) -> tuple[str, ...]:
    """The value of a key that takes one text or a list of them. It is empty if the table lacks the key."""
    texts = [table[key]] if isinstance(table.get(key), str) else table.get(key, ())
    if not all(isinstance(text, str) for text in texts):
        raise LogtuiError(f"{where}: {key} must be text or a list of texts")
    return tuple(texts)


def load_settings() -> Settings:
    """The user's settings, checked, or the defaults if there is no settings file."""
    path = config_file()
    if not os.path.exists(path):
        return Settings()
    table = read_toml(path, _SETTINGS_SCHEMA)
    for name in ("keys", "redact", "links"):
        entries = table.get(name, {})
        check_table(entries, dict.fromkeys(entries, str), f"{path}: [{name}]")
    for name, pattern in table.get("redact", {}).items():
        TimedPattern(pattern, f"{path}: [redact] {name}")  # raises if the pattern is invalid
    for name in table.keys() & {"commands", "sources", "send"}:
        table[name] = {key: _words(command, f"{path}: [{name}] {key}") for key, command in table[name].items()}
    if not 1 <= table.get("timeout", 1) <= _LONGEST_TIMEOUT:
        raise LogtuiError(f"{path}: timeout must be from 1 to {_LONGEST_TIMEOUT:,} seconds")
    for name, address in table.get("links", {}).items():
        if not (re.fullmatch(r"https?://[^\s<>\\]{1,500}", address) and re.findall(r"{.*?}", address) == ["{id}"]):
            raise LogtuiError(f"{path}: [links] {name} must be an http or https address with {{id}} in it once")
    if "timezone" in table:
        table["timezone"] = _zone(table["timezone"], f"{path}: timezone")
    return Settings(**table)


def _zone(name: str, where: str) -> tzinfo:
    from zoneinfo import ZoneInfo  # few users name a zone

    try:
        return ZoneInfo("UTC" if name.lower() == "utc" else name)
    except (LookupError, ValueError, OSError):
        raise LogtuiError(f"{where}: this machine knows no zone {name!r}; write a name like Europe/Berlin") from None


def _words(command: object, where: str) -> list[str]:
    """A command's words. Given as text, it is split as a shell would split it, but nothing in it is expanded."""
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise LogtuiError(f"{where}: {reason(error).lower()}") from None
    if not (isinstance(words, list) and words and all(isinstance(word, str) for word in words) and words[0]):
        raise LogtuiError(f"{where} must be a command, as text or as a list of words")
    if isinstance(command, str) and (operators := _SHELL_OPERATORS.intersection(words)):
        raise LogtuiError(f"{where}: no shell runs it, so {min(operators)} does not work; put the command in a script")
    return words


def remember_theme(name: str) -> None:
    """Set `theme` in the settings file, and leave the rest as the user wrote it."""
    import tomlkit  # slow to import, and only this needs it

    path = config_file()
    try:
        text = _text_of(path) if path.exists() else f"version = {FORMAT_VERSION}\n"
        settings = tomlkit.parse(text)
        settings["theme"] = name
        Path(os.path.realpath(path)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(settings.as_string().encode())
    except (OSError, UnicodeError, tomlkit.exceptions.TOMLKitError) as error:
        raise LogtuiError(f"The theme cannot be remembered in {path}: {reason(error)}") from None
