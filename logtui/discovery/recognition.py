"""Telling what a file is, from a sample of its text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from logtui.discovery.names import SYSTEM_EXTENSIONS, is_log_like, name_prefix, usual_name
from logtui.discovery.pastes.signs import NAMED_FORMATS, REPORT_MARK, paste_kind
from logtui.logs.found_log import FoundLog
from logtui.logs.log_format import PROSE, FileSample, LogFormat
from logtui.logs.rulebook import Rulebook
from logtui.sources import file_reader
from logtui.sources.compression import is_archive
from logtui.sources.encoding import FileEncoding, decode
from logtui.sources.listing import FileVersion, file_version
from logtui.support import formatting
from logtui.support.errors import reason
from logtui.systems.registry import FORMATS
from logtui.text.control_characters import as_displayed, is_binary
from logtui.text.line_index import PastedLines
from logtui.text.line_prefix import LinePrefix

if TYPE_CHECKING:
    from logtui.discovery.pastes.reports import QuotedLogs

FALLBACK_FORMAT = FORMATS[-1]
"""The format of a file that no other format claims."""
_OWN_OUTPUT_BYTES = 4096
_GLYPH = "(?:✖|✔|●|▲|[?])"
_OWN_OUTPUT_START = re.compile(
    "|".join(
        [
            REPORT_MARK,  # --markdown
            r'\{\n  "schema": \d+,\n  "(?:jobs|incidents)": ',  # --json
            rf"[^\n]{{1,300}}?  [^\n]{{1,100}}?  \([a-z][\w-]*(?:, .+)?\)\n{_GLYPH} ",  # --summary
            r"(?:[\d,]+ of )?[\d,]+ jobs? · .*\d causes?(?: · .+)?\n",  # --summary of many jobs
            r"[\d,]+ incidents?(?: · .+)?\n",  # --summary of an incident file
            r"==> .+ <==\n(?: {7} ── .+\n)*(?=[ \d]{7}) *\d+ (?:▸|✖|↳|▲|○|[?! ]) ",  # --print
            r"=== .+ · .+ ===\n",  # --print of many jobs
            rf"--- {_GLYPH} ",  # --print --follow
            r"(?:── .+\n)*(?P<log>\S{1,200}):\d+ +(?:▸|✖|↳|▲|○|[?! ]) ",  # --print --merged
        ]
    ).encode()
)


class RecognitionCache:
    """A cache of what each file was recognised as, which holds until the file changes."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self._versions: dict[Path, FileVersion] = {}
        self._logs: dict[Path, list[FoundLog]] = {}

    def recognise(self, paths: Iterable[Path]) -> list[FoundLog]:
        """The logs in the files, without their samples, which would add up over ten thousand files."""
        files = []
        for path in paths:
            version = file_version(path)
            if self._versions.get(path) != version:
                found = list(map(_without_sample, _logs_in(path, path.name, self._rulebook)))
                with_logs = {file.pasted_job for file in found if file.format is not PROSE}
                # Prose stands for a job only if that has no log.
                self._logs[path] = [
                    file for file in found if file.format is not PROSE or file.pasted_job not in with_logs
                ]
                self._versions[path] = version
            files += self._logs[path]
        return files


def recognise_file(path: Path, name: str, rulebook: Rulebook, pasted_job: int = 0) -> list[FoundLog]:
    """The logs in a file: none if it is binary, and several if it is a paste, of which one job may be asked for."""
    return list(_logs_in(path, name, rulebook, pasted_job))


def _logs_in(path: Path, name: str, rulebook: Rulebook, pasted_job: int = 0) -> Iterable[FoundLog]:
    formats = rulebook.formats
    try:
        head, tail = file_reader.sample(path)
        if is_binary(head + tail) or is_archive(head):
            return []
        file = _with_place(_recognise(formats, path, name, head, tail), formats, path)
        pasted = iter(()) if file.place else _pasted_logs(file, rulebook, pasted_job)
    except OSError as error:
        return [replace(_with_place(_recognise(formats, path, name, b"", b""), formats, path), problem=reason(error))]
    first, has_mark = next(pasted, None), head.startswith(REPORT_MARK.encode())
    if has_mark and not first:
        file = replace(file, format=FALLBACK_FORMAT, problem="it is a report with no job's logs in it")
    logs = chain([first or file], pasted)
    # A job's own script may have run logtui first.
    if is_own_output(head) and not any(format.is_named(file.usual_name) for format in formats):
        return (replace(each, is_own_output=True, is_report=has_mark and bool(first)) for each in logs)
    return logs


def _pasted_logs(file: FoundLog, rulebook: Rulebook, pasted_job: int) -> Iterator[FoundLog]:
    """The logs that were pasted into a file. There are none in any other."""
    if (kind := paste_kind(file)) is None:
        return iter(())
    from logtui.discovery.pastes.paste import pasted_logs
    from logtui.discovery.pastes.pasted_log import Examiner

    formats, path = rulebook.formats, file.path
    examiner = Examiner(partial(_recognise_pasted, formats, path), partial(_recognise_quoted, formats, path), rulebook)
    return pasted_logs(file, kind, examiner, pasted_job)


def _with_place(file: FoundLog, formats: Sequence[LogFormat], path: Path) -> FoundLog:
    for format in formats:
        if place := format.place_of(path, file.sample):
            return replace(file, place=place, tree_format=format)
    return file


def _without_sample(file: FoundLog) -> FoundLog:
    return replace(file, sample=FileSample(file.usual_name, b"", ""))


def _recognise(
    formats: Sequence[LogFormat],
    path: Path,
    name: str,
    head: bytes,
    tail: bytes,
    *,
    is_numbered: bool = False,
    otherwise: LogFormat | None = None,
) -> FoundLog:
    """Work out one log's format and line prefix from its first and last bytes.

    It is of the format `otherwise` if its text shows none.
    """
    tail_follows_head, encoding = len(tail) < file_reader.SAMPLE_BYTES, FileEncoding()
    head, tail = encoding.to_utf8(head), encoding.to_utf8(tail)
    displayed_head = as_displayed(head)
    prefix = LinePrefix.detect(displayed_head, SYSTEM_EXTENSIONS, is_numbered=is_numbered)
    displayed_tail = as_displayed(tail if tail_follows_head else b"\n" + tail)
    displayed = displayed_head + displayed_tail
    sample = FileSample(usual_name(name.rpartition("/")[2]), head, decode(prefix.strip(displayed)))
    format = _format_by_text(formats, sample)
    if format is None and (shorter := prefix.without_bare_time()):
        # The time is the log's own if a format knows the lines by it.
        timed_sample = sample._replace(text=decode(shorter.strip(displayed)))
        if format := _format_by_text(formats, timed_sample):
            prefix, sample = shorter, timed_sample
    format = format or otherwise or _format_by_name(formats, sample.name)
    prefix = prefix.without_own_indentation(displayed_head) if format.is_record else prefix
    return FoundLog(
        path,
        name,
        format,
        sample,
        prefix,
        clues=format.clues(sample),
        other_stream=format.other_stream(sample),
        caveat=_tail_caveat(name, sample.text),
        name_prefix=name_prefix(name),
        is_log_like=is_log_like(name),
    )


def _format_by_text(formats: Sequence[LogFormat], sample: FileSample) -> LogFormat | None:
    """The first format that recognises the text, other than the fallback. One with a fixed name for it is first."""
    expected = _formats_with_fixed_name(sample.name)
    return next((format for format in (*expected, *formats[:-1]) if format.recognises(sample)), None)


@lru_cache(maxsize=1024)  # the jobs of a tree have the same few names
def _formats_with_fixed_name(name: str) -> list[LogFormat]:
    return [format for format in NAMED_FORMATS if format.is_named(name)]


def _format_by_name(formats: Sequence[LogFormat], name: str) -> LogFormat:
    """The first format that knows a usual name, or else the fallback."""
    return next((format for format in formats[:-1] if format.is_named(name)), FALLBACK_FORMAT)


def _tail_caveat(name: str, text: str) -> str:
    """A warning if the text is what `tail` or `head` prints for several files. Otherwise empty."""
    headers = re.findall(r"(?m)^==> (.{1,200}) <==$", text) if "==> " in text else []
    if len(headers) < 2:
        return ""
    return f"{name} holds {formatting.listing(headers)}, which are read as one log; give the files themselves"


def _recognise_pasted(formats: Sequence[LogFormat], path: Path, name: str, lines: PastedLines) -> FoundLog:
    """Work out what one log of a paste is."""
    return replace(_recognise(formats, path, name, *_ends_of(lines)), pasted=lines)


def _recognise_quoted(formats: Sequence[LogFormat], path: Path, quoted: "QuotedLogs", name: str) -> FoundLog:
    """Work out what one log of a report is. Its name there keeps its place in any tree of logs."""
    own_formats = [format for format in formats if quoted.system in format.rule_sets[:1]]
    record = next((format for format in own_formats if format.is_record and name in quoted.records), None)
    file = _recognise(formats, path, name, *_ends_of(quoted.logs[name]), is_numbered=True, otherwise=record)
    return _with_place(replace(file, pasted=quoted.logs[name]), own_formats, path / name)


def _ends_of(lines: PastedLines) -> tuple[bytes, bytes]:
    size = file_reader.SAMPLE_BYTES
    return lines.text[:size], lines.text[max(size, len(lines.text) - size) :]


def is_own_output(head: bytes) -> bool:
    """Whether a file starts as one of logtui's printed forms does. `--ids` has no start to know it by."""
    found = _OWN_OUTPUT_START.match(head, 0, _OWN_OUTPUT_BYTES)
    return bool(found and (found["log"] is None or is_log_like(found["log"].decode(errors="replace"))))
