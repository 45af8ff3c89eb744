"""The user's own settings, in $XDG_CONFIG_HOME/logtui/config.toml, and the reading of any TOML file of theirs."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from logtui.errors import LogtuiError, reason
from logtui.resources import packaged

FORMAT_VERSION = 1
DEFAULT_ROOT = "/mnt/memverge/slurm/work"

Table = dict[str, Any]
Schema = Mapping[str, type | tuple[type, ...]]

_TYPE_NAMES = {str: "text", int: "a number", bool: "true or false", list: "a list", dict: "a table"}


@dataclass(frozen=True, slots=True)
class Settings:
    theme: str | None = None
    root: str = DEFAULT_ROOT
    keys: Mapping[str, str] = field(default_factory=dict)
    redact: Mapping[str, str] = field(default_factory=dict)
    """Extra patterns, by the name of their placeholder."""


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "logtui")


def config_file() -> Path:
    return config_folder() / "config.toml"


def theme_files() -> dict[str, Path]:
    """The themes by name. One of the user's own replaces a built-in one of the same name."""
    folders = (packaged("themes"), config_folder() / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def read_toml(path: Path, schema: Schema) -> Table:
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
    for key, value in table.items():
        if key not in schema:
            raise LogtuiError(f"{where}: unknown key {key!r}; the keys are {', '.join(schema)}")
        expected = schema[key]
        if not isinstance(value, expected):
            kinds = expected if isinstance(expected, tuple) else (expected,)
            raise LogtuiError(f"{where}: {key} must be {' or '.join(_TYPE_NAMES[kind] for kind in kinds)}")


def load_settings() -> Settings:
    path = config_file()
    if not os.path.exists(path):
        return Settings()
    table = read_toml(path, {"theme": str, "root": str, "keys": dict, "redact": dict})
    for name in ("keys", "redact"):
        entries = table.get(name, {})
        check_table(entries, dict.fromkeys(entries, str), f"{path}: [{name}]")
    for name, pattern in table.get("redact", {}).items():
        try:
            re.compile(pattern)
        except re.error as error:
            raise LogtuiError(f"{path}: [redact] {name} is not a regular expression: {error}") from None
    return Settings(**table)


def remember_theme(name: str) -> None:
    """Set `theme` in the settings file, and leave the rest as the user wrote it."""
    path = config_file().resolve()
    text = path.read_text(encoding="utf-8-sig") if path.exists() else f"version = {FORMAT_VERSION}\n"
    setting = f"theme = {json.dumps(name, ensure_ascii=False)}"
    tables = re.search(r"^\s*\[", text, re.MULTILINE)
    end = tables.start() if tables else len(text)
    top, found = re.subn(r"""(?m)^[ \t]*["']?theme["']?\s*=\s*(["']).*?\1""", lambda _: setting, text[:end])
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(top + text[end:] if found else f"{setting}\n{text}", encoding="utf-8")
    if path.exists():
        draft.chmod(path.stat().st_mode)
    draft.replace(path)
