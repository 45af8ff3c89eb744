"""A Buildkite job's log, raw or copied from the web page."""

import re

from logtui import formatting
from logtui.diagnosis.findings import Collector, Finding
from logtui.diagnosis.log_format import FileSample
from logtui.patterns import lazy
from logtui.systems.plain.format import TextFormat, parse_text
from logtui.systems.slurm.format import SLURM_NEEDLES
from logtui.text.parsed_line import Level, ParsedLine
from logtui.text.timestamps import ISO_STAMP

_HIDDEN_STAMP = lazy(rb"\x1b_bk;t=(\d{13})")
_PREFIX = lazy(rf"[ \t]{{0,4}}(?:\[({ISO_STAMP})\] |({ISO_STAMP})? {{0,2}}\| ?)")
# A diff's header and Go's test results start the same way as a group.
_GROUP = lazy(r"(?:---|\+\+\+|~~~) +(?!FAIL:|PASS:|SKIP:|[ab]/|/dev/null)(.+)|([^|]{1,200}?) *\| (?:\d+[hms] ?){1,3}$")
_TELLING = lazy(
    r"(?m)🚨 Error: |^.{0,40}(?:\^\^\^ \+\+\+|~~~ (?:Running|Preparing)|user command error: )|\$ buildkite-agent "
    r"|^(?:Preparing working directory|Running (?:commands|global [\w-]+ hook)) *\| \d"
)
_FACTS = {
    "node": lazy(r"(?:/builds/|BUILDKITE_AGENT_NAME=\"?)([\w.-]+?)(?:-\d+)?[/\"]|SLURMD_NODENAME=\"?([\w.-]+)"),
    "build": lazy(r"BUILDKITE_BUILD_NUMBER=\"?(\d+)|buildkite\.com/[\w-]+/[\w.-]+/builds/(\d+)"),
}


def facts_in(text: str) -> dict[str, str]:
    return {name: found[1] or found[2] for name, pattern in _FACTS.items() if (found := pattern.search(text))}


class BuildCollector(Collector):
    def __init__(self) -> None:
        super().__init__()
        self.groups: list[tuple[int, str]] = []
        self.opened: set[int] = set()
        """The first lines of the groups that the log asks to have shown."""

    def see(self, finding: Finding) -> None:
        super().see(finding)
        message = finding.entry.message
        if group := _GROUP.match(message):
            self.groups.append((finding.line, re.sub(r":[a-z][\w+-]*: ?", "", group[1] or group[2]).strip()))
        if self.groups and message.startswith(("+++ ", "^^^ +++")):
            self.opened.add(self.groups[-1][0])


class BuildFormat(TextFormat):
    name = "buildkite-log"
    rule_sets = ("buildkite", "slurm", "plain")
    needles = (*SLURM_NEEDLES, b"--- ", b"+++", b"~~~ ", b"s\n", b"m\n", b"cancellation")
    collector = BuildCollector

    def recognises(self, sample: FileSample) -> bool:
        is_likely = any(sign in sample.text for sign in ("🚨", "^^^ +", "~~~ ", "user command", "buildkite", "| "))
        return b"\x1b_bk;" in sample.raw or (is_likely and bool(_TELLING.search(sample.text)))

    def parse(self, line: str) -> ParsedLine:
        prefix = _PREFIX.match(line)
        entry = parse_text(line[prefix.end() :] if prefix else line)
        level = Level.PLAIN if entry.message.startswith(("$ ", "# ", "--- :", "~~~ ", "+++ ")) else entry.level
        return ParsedLine(entry.message, level, (prefix and (prefix[1] or prefix[2])) or entry.stamp)

    def may_be_trouble(self, entry: ParsedLine) -> bool:
        return not entry.message.startswith("$ ")

    def hidden_stamp(self, raw: bytes) -> str:
        found = _HIDDEN_STAMP.search(raw)
        return (
            f"{formatting.clock(int(found[1]) // 1000, '%Y-%m-%dT%H:%M:%S')}.{found[1][-3:].decode()}" if found else ""
        )


BUILD = BuildFormat()
