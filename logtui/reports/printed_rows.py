"""The choice between the two forms of `--print`: one log after another, or all merged by time."""

from collections.abc import Iterator

from logtui.model import Attempt
from logtui.reports.listing import RowPrinter
from logtui.reports.merged_rows import merged_lines
from logtui.view.session import JobSession


def printed_rows(session: JobSession, only_attempt: Attempt | None = None) -> Iterator[str]:
    if session.view_options.is_merged:
        return merged_lines(session)
    return RowPrinter(session).new_lines(only_attempt)
