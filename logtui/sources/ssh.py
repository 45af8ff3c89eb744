"""Files on another machine, listed and read with the programs that every Unix has: find, stat, tail and head."""

import errno
import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath
from shlex import quote
from typing import NamedTuple

from logtui.sources.programs import Program
from logtui.sources.remote_files import ByteSpan, ListingProblem, LogFilter, RemoteFile, RemoteListing
from logtui.sources.remote_shell import RemoteShell
from logtui.support import limits
from logtui.support.errors import LogtuiError

# GNU's and BusyBox's stat take one kind of format, and that of the BSDs and macOS another.
_SETUP = """LC_ALL=C; export LC_ALL
if stat -c %s / >/dev/null 2>&1; then flag=-c format='%s %.9Y %i %n'; else flag=-f format='%z %Fm %i %N'; fi"""
_STAT = 'stat -L "$flag" "$format"'
_STAT_LINE = re.compile(r"(\d{1,18}) (-?\d{1,12}(?:\.\d+)?) (\d{1,20}) \./(.*)")
_COMPLAINT = re.compile(r"find: ('?)\./(?P<name>[^\\]+)\1: (?P<reason>[^:]+)")
_NO_LOSS = re.compile(r"^find: File system loop|: (?:No such file|Too many levels|Symbolic link loop)[^:]*$")
"""What is said of a link back to a folder above, and of a file that went while it was being listed."""
_FOLDER, _FILE = "folder", "file"


class SshAddress(NamedTuple):
    """A path on another machine."""

    host: str
    """The host as ssh is to be given it, with any user."""
    port: str
    path: str


class SshFiles:
    """The `RemoteFiles` at a path on a host that ssh can reach."""

    poll_seconds = 0.5

    def __init__(self, address: SshAddress, ssh: Program, logs: LogFilter) -> None:
        self._shell = RemoteShell(ssh, address.host, address.port, _SETUP)
        self._path = address.path
        self._logs = logs
        self._listing_text = ""
        self._is_single_file = False

    def list(self, more_patterns: Collection[str]) -> RemoteListing:
        """The files that may be logs. The far end sends nothing if they are as it last said."""
        list_files = self._listing_command(more_patterns)
        command = f'now=$({list_files}); [ "$now" = "$before" ] || printf "%s\\n" "$now"; before=$now'
        (answer,) = self._shell.run([command])
        self._listing_text = os.fsdecode(answer.output) or self._listing_text
        listing = _parse_listing(self._listing_text)
        self._is_single_file = listing.is_single_file
        return listing

    def read(self, spans: Sequence[ByteSpan]) -> Iterator[bytes | OSError]:
        for output, is_readable in self._shell.run([self._read_command(span) for span in spans]):
            yield output if is_readable else PermissionError(errno.EACCES, "Permission denied")

    def close(self) -> None:
        self._shell.close()

    def _listing_command(self, more_patterns: Collection[str]) -> str:
        path = PurePosixPath(self._path)
        whole, parent, name = _shell_word(self._path), _shell_word(str(path.parent)), quote(f"./{path.name}")
        return f"""exec 2>&1
if [ -d {whole} ]; then cd {whole} && echo {_FOLDER} && pwd && {_find_command(self._logs, more_patterns)}
elif [ -f {whole} ]; then cd {parent} && echo {_FILE} && pwd && {_STAT} {name}
else ls -dL {whole} >/dev/null && echo 'a device or socket, not a log'; fi"""

    def _read_command(self, span: ByteSpan) -> str:
        file = _shell_word(self._path if self._is_single_file else f"{self._path or '.'}/{span.name}")
        if span.start == span.end:  # the head of the BSDs refuses a count of 0
            return f"[ -r {file} ]"
        return f"[ -r {file} ] && tail -c +{span.start + 1} {file} 2>/dev/null | head -c {span.end - span.start}"


def _shell_word(path: str) -> str:
    """A path as one word of the shell, which no program takes for an option. Only a leading `~` keeps its meaning."""
    first, _, rest = path.partition("/")
    if re.fullmatch(r"~[A-Za-z0-9_.-]*", first):
        return f"{first}/{quote(rest)}"
    return quote(path if path.startswith("/") else f"./{path}")


def _find_command(logs: LogFilter, more_patterns: Collection[str]) -> str:
    """The command that lists what may be logs below the present folder, and enters no hidden folder in vain."""
    patterns = [PurePosixPath(pattern) for pattern in logs.hidden_logs]
    hidden = {str(folder) for each in patterns for folder in (each, *each.parents[:-1])}
    is_wanted_hidden = " -o ".join(f"-path {quote(f'*/{pattern}')}" for pattern in sorted(hidden))
    is_named_like_log = " -o ".join(f"-iname {quote(pattern)}" for pattern in (*logs.name_patterns, *more_patterns))
    # A name with a line end in it would pass for two entries.
    is_skipped = f"-path '*/.*' ! \\( {is_wanted_hidden} \\) -o -name '*\n*'"
    is_listed = f"-type f \\( {is_named_like_log} -o {is_wanted_hidden} \\)"
    depth = f"-maxdepth {limits.TREE_DEPTH + 1}"
    return f"find -L . {depth} \\( {is_skipped} \\) -prune -o {is_listed} -exec {_STAT} {{}} +"


def _parse_listing(text: str) -> RemoteListing:
    kind, folder, *lines = [*text.split("\n"), ""]
    if kind not in (_FOLDER, _FILE):
        words = kind.rpartition(": ")[2]
        raise LogtuiError(words[:1].lower() + words[1:] if words else "it cannot be listed")
    matches = [(line, _STAT_LINE.fullmatch(line)) for line in lines if line]
    files = [RemoteFile(found[4], int(found[1]), float(found[2]), int(found[3])) for _, found in matches if found]
    complaints = [line for line, found in matches if not (found or _NO_LOSS.search(line))]
    return RemoteListing(PurePosixPath(folder), files, kind == _FILE, list(map(_problem_in, complaints)))


def _problem_in(complaint: str) -> ListingProblem:
    found = _COMPLAINT.fullmatch(complaint)
    return ListingProblem(found["name"], found["reason"].lower()) if found else ListingProblem("", complaint)
