"""Telling what a file is, from a sample of its text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from logtui import limits
from logtui.diagnosis.log_format import FileSample, LogFormat
from logtui.discovery import pastes
from logtui.discovery.names import usual_name
from logtui.errors import reason
from logtui.formatting import listing
from logtui.sources import compression, file_reader
from logtui.sources.archive import is_archive
from logtui.text.control_characters import as_displayed, decode, is_binary
from logtui.text.line_index import ByteRange
from logtui.text.line_prefix import LinePrefix


@dataclass(frozen=True, eq=False)
class LogFile:
    """A log that has been recognised but not yet read."""

    path: Path
    name: str
    """Unique within its job: the file's name as given, or the title of a pasted log."""
    format: LogFormat
    sample: FileSample
    prefix: LinePrefix
    byte_range: ByteRange = ByteRange()  # noqa: RUF009 - a tuple
    clues: tuple[str, ...] = ()
    caveat: str = ""
    """What is ambiguous about its form."""
    problem: str = ""
    """Why it cannot be read."""

    @property
    def usual_name(self) -> str:
        return self.sample.name

    @property
    def is_pasted(self) -> bool:
        return self.byte_range.end is not None


def whole_jobs(files: Sequence[LogFile]) -> set[Path]:
    """The pastes among the files that stand for a job by themselves, unlike a lone log under a title or a prompt."""
    formats, pieces = Counter(file.format for file in files), Counter(file.path for file in files)
    return {file.path for file in files if file.is_pasted and (pieces[file.path] > 1 or _is_copy(file, formats))}


def _is_copy(file: LogFile, formats: Counter[LogFormat]) -> bool:
    return formats[file.format] > 1 and not file.format.is_named(usual_name(file.path.name))


def recognise_file(path: Path, name: str, formats: Sequence[LogFormat]) -> list[LogFile]:
    """The logs in a file: none if it is binary, several if it is a paste."""
    try:
        head, tail = file_reader.sample(path)
        if is_binary(head + tail) or is_archive(head):
            return []
        file = _recognise(path, name, ByteRange(), head, tail, formats)
        pasted = _pasted(file, formats) if pastes.may_hold_several(head, name) else []
        if not pasted and head.startswith(pastes.REPORT_MARK.encode()):
            return [replace(file, format=formats[-1], problem="it is a report with no job's logs in it")]
        return pasted or [file]
    except OSError as error:
        sample = FileSample(usual_name(path.name), b"", "")
        return [LogFile(path, name, _format_of(sample, formats), sample, LinePrefix(b""), problem=reason(error))]


def _recognise(
    path: Path, name: str, byte_range: ByteRange, head: bytes, tail: bytes, formats: Sequence[LogFormat]
) -> LogFile:
    text = as_displayed(head)
    prefix = LinePrefix(text)
    text = prefix.strip(text + as_displayed(tail if len(tail) < file_reader.SAMPLE_BYTES else b"\n" + tail))
    sample = FileSample(usual_name(name.rpartition("/")[2]), head, decode(text))
    format = _format_of(sample, formats)
    headers = re.findall(r"(?m)^==> (.{1,200}) <==$", sample.text) if "==> " in sample.text else []
    caveat = f"{name} holds {listing(headers)}, which are read as one log; give the files themselves" * (
        len(headers) > 1
    )
    return LogFile(path, name, format, sample, prefix, byte_range, format.clues(sample), caveat)


def _format_of(sample: FileSample, formats: Sequence[LogFormat]) -> LogFormat:
    *specific, fallback = formats
    recognised = next((format for format in specific if format.recognises(sample)), None)
    return recognised or next((format for format in specific if format.is_named(sample.name)), fallback)


def _pasted(whole: LogFile, formats: Sequence[LogFormat]) -> list[LogFile]:
    data = bytearray()
    with file_reader.open_regular(whole.path) as stream:
        try:
            for chunk in compression.unpacked(stream):
                data += chunk
                if len(data) > limits.PASTE_BYTES:
                    return []
        except compression.DamagedError:
            return []
    files: list[LogFile] = []
    for number, (title, byte_range) in enumerate(pastes.split(bytes(data)), 1):
        if title == "job.events" and any(file.name == title for file in files):
            caveat = f"{whole.name} goes on with a second job at line {byte_range.first_line}; only the first is read"
            files[0] = replace(files[0], caveat=caveat)
            break
        name = (
            title if title and all(file.name != title for file in files) else f"{title or whole.name} (part {number})"
        )
        text = bytes(data[byte_range.start : byte_range.end])
        head, rest = text[: file_reader.SAMPLE_BYTES], text[file_reader.SAMPLE_BYTES :]
        file = _recognise(whole.path, name, byte_range, head, rest[-file_reader.SAMPLE_BYTES :], formats)
        files += [file] if title or file.format is not formats[-1] else []
    # A log that merely mentions such a name is no paste: what follows a title must be what the title says.
    recognised = [file for file in files if file.format is not formats[-1] and file.format.recognises(file.sample)]
    is_titled = any(file.format.is_named(file.usual_name) for file in recognised)
    is_several_runs = len(recognised) > 1 and recognised[-1].format.has_relative_clock
    return files if is_titled or is_several_runs or pastes.REPORT_MARK in whole.sample.text else []
