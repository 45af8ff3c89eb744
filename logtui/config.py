"""The user's own settings, in $XDG_CONFIG_HOME/logtui/config.toml, and the reading of any TOML file of theirs."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from logtui.errors import LogtuiError, reason
from logtui.resources import packaged
from logtui.user_patterns import TimedPattern

FORMAT_VERSION = 1
"""The `version` of settings, theme and rule files that this release reads."""

Table = dict[str, Any]
"""A TOML table, as `tomllib` returns it."""
Schema = Mapping[str, type | tuple[type, ...]]
"""The keys that a table may have, each with the type or types that its value may have."""

_TYPE_NAMES = {str: "text", int: "a number", bool: "true or false", list: "a list", dict: "a table"}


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


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "logtui")


def config_file() -> Path:
    return config_folder() / "config.toml"


def theme_files() -> dict[str, Path]:
    """The file of each theme, by the theme's name. A user's theme replaces a built-in one of the same name."""
    folders = (packaged("themes"), config_folder() / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def read_toml(path: Path, schema: Schema) -> Table:
    """Read a TOML file and check its version and top-level keys. Raises `LogtuiError` for any fault."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise LogtuiError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise LogtuiError(f"{path}: {reason(error)}") from None
    version = table.pop("version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise LogtuiError(f"{path}: version {version!r} is not one that this logtui reads; upgrade logtui")
    check_table(table, schema, str(path))
    return table


def check_table(table: Table, schema: Schema, where: str) -> None:
    """Raise `LogtuiError` for an unknown key or a value of the wrong type. `where` starts the message."""
    for key, value in table.items():
        if key not in schema:
            raise LogtuiError(f"{where}: unknown key {key!r}; the keys are {', '.join(schema)}")
        expected = schema[key]
        if not isinstance(value, expected):
            kinds = expected if isinstance(expected, tuple) else (expected,)
            raise LogtuiError(f"{where}: {key} must be {' or '.join(_TYPE_NAMES[kind] for kind in kinds)}")


def load_settings() -> Settings:
    """The user's settings, checked, or the defaults if there is no settings file."""
    path = config_file()
    if not os.path.exists(path):
        return Settings()
    table = read_toml(path, {"theme": str, "root": str, "incidents": str, "keys": dict, "redact": dict})
    for name in ("keys", "redact"):
        entries = table.get(name, {})
        check_table(entries, dict.fromkeys(entries, str), f"{path}: [{name}]")
    for name, pattern in table.get("redact", {}).items():
        TimedPattern(pattern, f"{path}: [redact] {name}")  # raises if the pattern is invalid
    return Settings(**table)


def remember_theme(name: str) -> None:
    """Set `theme` in the settings file, and leave the rest as the user wrote it."""
    import tomlkit

    from logtui.saving import replacing

    path = config_file()
    try:
        text = path.read_bytes().decode("utf-8-sig") if path.exists() else f"version = {FORMAT_VERSION}\n"
        settings = tomlkit.parse(text)
        settings["theme"] = name
        Path(os.path.realpath(path)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(settings.as_string().encode())
    except (OSError, UnicodeError, tomlkit.exceptions.TOMLKitError) as error:
        raise LogtuiError(f"The theme cannot be remembered in {path}: {reason(error)}") from None
