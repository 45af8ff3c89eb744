"""What an unfinished job has printed last, as the samples of its files show it. No log is read for that."""

from collections.abc import Sequence
from dataclasses import replace

from logtui.logs.found_log import FoundLog
from logtui.model import Job, LastLine
from logtui.sources.listing import modified_at
from logtui.verdict.streams import is_named_like_stderr, is_named_like_stream

_LAST_LINE_CHARACTERS = 300
_END_CHARACTERS = 20_000


def with_newest_output(job: Job, files: Sequence[FoundLog]) -> Job:
    """The job with its `output`, standard output first, and its `last_line`."""
    main = job.main.log if job.main else ""
    written = [file for file in files if file.sample.text.strip() and not file.format.is_record]
    streams = [file for file in written if file.name != main and is_named_like_stream(file) and not job.is_workflow]
    streams.sort(key=is_named_like_stderr)
    telling = [*(file for file in written if file.name == main), *streams]
    newest = max(telling, key=lambda file: modified_at(file.path), default=None)
    last_line = _last_line(newest) if newest else None
    return replace(job, output=tuple(file.name for file in streams), last_line=last_line)


def _last_line(file: FoundLog) -> LastLine:
    lines = reversed(file.sample.text[-_END_CHARACTERS:].split("\n"))
    messages = (file.format.parse(line).message.strip() for line in lines)
    return LastLine(file.name, next(filter(None, messages), "")[:_LAST_LINE_CHARACTERS])
