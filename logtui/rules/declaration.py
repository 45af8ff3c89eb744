"""What a rule file says of a system that it declares. docs/declaring-a-system.md describes it for users."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from logtui.rules.rule import Match, Rule, RuleKind, RulePattern, Scope, Search, groups_of, named_groups
from logtui.rules.templates import fill_first
from logtui.text.timestamps import NO_YEAR, epoch_seconds, unix_stamp

UNIX_TIME = "unix"
"""The `time_format` of seconds or milliseconds since the epoch."""
ISO_TIME = "iso"


class Patterns(tuple[RulePattern, ...]):
    """Patterns that are alternatives to each other."""

    def search(self, text: str) -> "Match | None":
        """The match of the first pattern that is found in the text."""
        for pattern in self:
            if found := pattern.search(text):
                return found
        return None

    @cached_property
    def in_line(self) -> "Search":
        """The same as `search`, but quicker for one line after another."""
        searches = [pattern.line_search for pattern in self]

        def first_match(line: str) -> "Match | None":
            for search in searches:
                if found := search(line):
                    return found
            return None

        return searches[0] if len(searches) == 1 else first_match

    def values_in(self, text: str) -> dict[str, str]:
        """The named groups that all of the patterns find in a text. The first of a name wins."""
        return groups_of(pattern.search(text) for pattern in self)


class JobEvent(StrEnum):
    """What a line of a declared system can say has happened to the job."""

    QUEUED = "queued"
    STARTED = "started"
    PAUSED = "paused"
    """The attempt waits, and is the same one when it starts again."""
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    RETRIED = "retried"
    """The attempt failed, and another is to follow."""

    @property
    def is_failure(self) -> bool:
        return self in (JobEvent.FAILED, JobEvent.RETRIED)

    @property
    def is_end(self) -> bool:
        return self.is_failure or self is JobEvent.SUCCEEDED


class EventPatterns(NamedTuple):
    """The lines that say one thing of the job."""

    says: JobEvent
    match: Patterns
    unless_after: Patterns = Patterns()
    """Patterns for a line directly above, after which such a line says nothing."""
    status: str = ""
    vague: bool = False
    """Whether it counts only if nothing else has happened since the start."""
    final: bool = False
    """For a success, whether it holds even if a crash follows."""
    summary: bool = False
    """Whether it counts only in a log that has no other event."""


class EventMatch(NamedTuple):
    """What one line says of a job."""

    event: EventPatterns
    status: str
    """The system's own word for the job's state."""
    job_id: str
    """The job that it is about, if it names one."""


class RecordKeys(NamedTuple):
    """The table `[record]`, of a system that keeps a record of its jobs. Each field is the key of the same name."""

    entry: Patterns
    last: Patterns
    attempt: Patterns
    reason: Patterns
    output_name: Patterns
    earlier_output: Patterns


class TreeKeys(NamedTuple):
    """The table `[tree]`, of a system that keeps a job's logs in folders. Each field is the key of the same name."""

    path: Patterns
    beside: tuple[str, ...] = ()
    needs_signature: bool = False


@dataclass(frozen=True, eq=False)
class Declaration:
    """How a system's logs look, and what their lines say of a job. Each field is the key of the same name."""

    system: str
    signature: Patterns
    file_name: Patterns
    prefix: Patterns
    hidden_time: Patterns
    errors: Patterns
    warnings: Patterns
    commands: Patterns
    headings: Patterns
    section: Patterns
    opens_section: Patterns
    not_in_title: Patterns
    writer: Patterns
    facts: Patterns
    events: tuple[EventPatterns, ...]
    record: RecordKeys | None = None
    tree: TreeKeys | None = None
    id: tuple[str, ...] = ()
    name: str = ""
    scheduler: bool = False
    time_format: tuple[str, ...] = ()
    utc: bool = False
    is_current: bool = False
    dated_by_cause: bool = False
    unknown_errors: str = ""

    def is_shown_by(self, text: str, raw: bytes) -> bool:
        """Whether a sample of a file is of this system. `raw` is its start, with all that `text` has lost."""
        first_line = raw.partition(b"\n")[0].decode(errors="replace")
        return bool(self.signature.search(text) or self.signature.search(first_line) or self.hidden_stamp(raw))

    def hidden_stamp(self, raw: bytes) -> str:
        """The first `hidden_time` in some bytes, in ISO 8601 form. Empty if they hold none."""
        found = self.hidden_time.search(raw.decode("latin-1")) if self.hidden_time and b"\x1b" in raw else None
        return unix_stamp(found.groupdict().get("time") or "") if found else ""

    def split_line(self, line: str) -> tuple[str, str]:
        """A line's `prefix`, which may be empty, and its time in ISO 8601 form if that prefix gives one."""
        found = self.prefix.in_line(line)
        if found is None or found.start():
            return "", ""
        return found[0], self.iso_stamp(found.groupdict().get("time") or "")

    def iso_stamp(self, time: str) -> str:
        """A time that is in any `time_format`, in ISO 8601 form and with `NO_YEAR` if it has none. Else empty."""
        if not (time and self.time_format):
            return time
        return next(filter(None, (_as_iso(time, each) for each in self.time_format)), "")

    def id_in(self, facts: Mapping[str, str]) -> str:
        """The id of the job that some facts are about. Empty if they do not give it."""
        return fill_first(self.id, facts) or facts.get("id", "")

    def failure_rules(self) -> list[Rule]:
        """Rules by which the events that say that the job failed count in any log that the system's rules apply to."""
        title = "The job failed, and its output does not say why"
        rule = Rule(f"{self.system}.failed", RuleKind.SYMPTOM, title=title, fatal=True, ends=Scope.JOB, wraps=True)
        failures = (event for event in self.events if event.says.is_failure and not self.record)
        return [replace(rule, match=event.match, requeues=event.says is JobEvent.RETRIED) for event in failures]

    def said_in(self, texts: Iterable[str]) -> EventMatch | None:
        """What some texts say of the job, going by the first event that matches any of them."""
        texts = list(texts)
        for event in self.events:
            if found := next(filter(None, map(event.match.search, texts)), None):
                groups = named_groups(found)
                return EventMatch(event, groups.get("status", event.status), groups.get("id", ""))
        return None


def _as_iso(time: str, time_format: str) -> str:
    if time_format == UNIX_TIME:
        return unix_stamp(time)
    if time_format == ISO_TIME:
        return time if epoch_seconds(time) is not None else ""
    if not re.search("%[YyGcx]", time_format):
        time, time_format = f"{NO_YEAR} {time}", f"%Y {time_format}"
    with suppress(ValueError, re.error):
        return datetime.strptime(time, time_format).isoformat()
    return ""
