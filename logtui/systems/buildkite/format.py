"""The format of a Buildkite job's log, and the collector that finds its groups."""

import re
from typing import NamedTuple

from logtui.logs.findings import Collector, CollectorSetting, Finding
from logtui.logs.log_format import FileSample
from logtui.rules.rule import RuleKind
from logtui.systems.plain.format import TROUBLE_MARKERS, TextFormat, parse_text
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import ISO_STAMP, utc_stamp

_HIDDEN_STAMP = re.compile(rb"\x1b_bk;t=(\d{13})")
"""The escape sequence in which a raw log gives a line's time, in milliseconds since the epoch."""
_PREFIX = re.compile(rf"[ \t]{{0,4}}(?:\[({ISO_STAMP})\] |({ISO_STAMP})? {{0,2}}\| ?)")
"""What comes before a message: `[time] `, or a `|` with or without a time before it."""
_EXPANSION = re.compile(r"\+\+\+ |\^\^\^ \+\+\+")
"""The start of a line that asks for its group to be shown."""
_EMOJI_CODE = re.compile(r":[a-z][\w+-]*: ?")
_SIGNATURE_LITERALS = ("🚨", "^^^ +", "~~~ ", "user command", "buildkite", "| ")
"""Literals that are sought before `_SIGNATURE` is tried, since that is quicker than the pattern."""
_SIGNATURE = re.compile(
    r"(?m)🚨 Error: |^.{0,40}(?:\^\^\^ \+\+\+|~~~ (?:Running|Preparing)|user command error: )|\$ buildkite-agent "
    r"|^(?:Preparing working directory|Running (?:commands|global [\w-]+ hook)) *\| \d"
)
"""Text that only Buildkite writes."""
_FACTS = {
    "node": re.compile(r"(?:/builds/|BUILDKITE_AGENT_NAME=\"?)([\w.-]+?)(?:-\d+)?[/\"]|SLURMD_NODENAME=\"?([\w.-]+)"),
    "build": re.compile(r"BUILDKITE_BUILD_NUMBER=\"?(\d+)|buildkite\.com/[\w-]+/[\w.-]+/builds/(\d+)"),
    "user": re.compile(r"SLURM_JOB_USER=\"?([\w.-]+)|BUILDKITE_BUILD_CREATOR=\"?(\w[\w .'-]{0,60}\w)"),
}
"""The pattern for each fact about a job. One of its two groups is the value."""


def facts_in(text: str) -> dict[str, str]:
    """The job's node, build number and user, as far as the text gives them."""
    return {name: found[1] or found[2] for name, pattern in _FACTS.items() if (found := pattern.search(text))}


class Group(NamedTuple):
    """A titled section of a log, which lasts until the next one starts."""

    first: int
    """The line of its header."""
    title: str


class BuildCollector(Collector):
    """A collector that also notes the log's groups."""

    def __init__(self, setting: CollectorSetting) -> None:
        super().__init__(setting)
        self.groups: list[Group] = []
        self.expanded: set[int] = set()
        """The first lines of the groups that the log asks to have shown."""

    def see(self, finding: Finding) -> None:
        super().see(finding)
        if finding.kind is RuleKind.STEP and (title := finding.captured("group")):
            self.groups.append(Group(finding.line, _EMOJI_CODE.sub("", title).strip()))
        if self.groups and _EXPANSION.match(finding.entry.message):
            self.expanded.add(self.groups[-1].first)


class BuildFormat(TextFormat):
    """A Buildkite job's log, raw or copied from the web page."""

    name = "buildkite-log"
    rule_sets = ("buildkite", "slurm", "plain")
    markers = (*TROUBLE_MARKERS, _EXPANSION.pattern)
    collector = BuildCollector

    def recognises(self, sample: FileSample) -> bool:
        is_likely = any(literal in sample.text for literal in _SIGNATURE_LITERALS)
        return b"\x1b_bk;" in sample.raw or (is_likely and bool(_SIGNATURE.search(sample.text)))

    def parse(self, line: str) -> ParsedLine:
        prefix = _PREFIX.match(line)
        entry = parse_text(line[prefix.end() :] if prefix else line)
        stamp = (prefix[1] or prefix[2]) if prefix else None
        # An echoed command, a comment or a group's header is no error, whatever words it holds.
        level = Level.PLAIN if entry.message.startswith(("$ ", "# ", "--- :", "~~~ ", "+++ ")) else entry.level
        return entry._replace(level=level, stamp=stamp or entry.stamp, actor="")

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        """Whether the line is anything but an echoed command."""
        return not entry.message.startswith("$ ")

    def hidden_stamp(self, raw: bytes) -> str:
        found = _HIDDEN_STAMP.search(raw)
        if not found:
            return ""
        seconds, milliseconds = divmod(int(found[1]), 1000)
        return f"{utc_stamp(seconds)}.{milliseconds:03}Z"


BUILD = BuildFormat()
