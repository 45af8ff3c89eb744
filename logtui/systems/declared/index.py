"""The index of the built-in declarations, which spares reading any until a file may be its system's."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property, lru_cache, partial

import tomli
from ahocorasick_rs import AhoCorasick

from logtui.logs.log_format import FileSample
from logtui.logs.rulebook import built_in_declaration
from logtui.rules.declaration import Declaration
from logtui.settings import packaged

_ESCAPE = b"\x1b"


class SystemKind(StrEnum):
    """What a declared system is to the others, which decides when it is asked to claim a file."""

    RUNNER = "runner"
    """A log with its signature is its own, whatever ran in it."""
    SCHEDULER = "scheduler"
    """A workflow's or a build's log stays that system's, and its rules apply there too."""
    RECORD = "record"
    """It keeps a record of its jobs, apart from their logs."""

    @classmethod
    def of(cls, declaration: Declaration) -> "SystemKind":
        return cls.RECORD if declaration.record else cls.SCHEDULER if declaration.scheduler else cls.RUNNER


@dataclass(frozen=True, eq=False)
class IndexEntry:
    """What is known of a declared system before its declaration is read. systems/index.toml describes the fields."""

    name: str
    kind: SystemKind
    load: Callable[[], Declaration]
    keywords: tuple[str, ...] = ()
    """Empty for a user's system, whose declaration has been read already and is always asked."""
    file_names: str = ""
    to_fetch: tuple[str, ...] = ()

    @classmethod
    def for_users(cls, declaration: Declaration) -> "IndexEntry":
        return cls(declaration.system, SystemKind.of(declaration), lambda: declaration, file_names=".*")

    @cached_property
    def declaration(self) -> Declaration:
        return self.load()

    def may_be_in(self, text: str) -> bool:
        """Whether a text may have the system's signature."""
        return not self.keywords or self.name in _systems_in(text)

    def is_shown_by(self, sample: FileSample) -> bool:
        """Whether a file has the system's signature."""
        as_written = sample.raw if _ESCAPE in sample.raw else sample.raw.partition(b"\n")[0]
        may_be = self.may_be_in(sample.text) or self.may_be_in(as_written.decode("latin-1"))
        return may_be and self.declaration.is_shown_by(sample.text, sample.raw)

    def may_name(self, file_name: str) -> bool:
        """Whether the system may know a file by its name or its path."""
        return bool(self.file_names and self._file_name_pattern.fullmatch(file_name))

    @cached_property
    def _file_name_pattern(self) -> re.Pattern[str]:
        return re.compile(self.file_names)


@cache
def built_in_entries() -> list[IndexEntry]:
    """The declared systems that come with logtui."""
    tables = tomli.loads((packaged("systems") / "index.toml").read_text(encoding="utf-8"))
    return [
        IndexEntry(
            name,
            SystemKind(table["kind"]),
            partial(built_in_declaration, name),
            tuple(table["keywords"]),
            table.get("file_names", ""),
            tuple(table.get("to_fetch", ())),
        )
        for name, table in tables.items()
    ]


@lru_cache(maxsize=2)  # each system is asked about the same sample in turn
def _systems_in(text: str) -> frozenset[str]:
    automaton, names = _keyword_search()
    return frozenset(names[number] for number, _, _ in automaton.find_matches_as_indexes(text, overlapping=True))


@cache
def _keyword_search() -> tuple[AhoCorasick, list[str]]:
    """A search for all systems' keywords at once, and the name of the system that each is of."""
    pairs = [(keyword, entry.name) for entry in built_in_entries() for keyword in entry.keywords]
    return AhoCorasick([keyword for keyword, _ in pairs]), [name for _, name in pairs]
