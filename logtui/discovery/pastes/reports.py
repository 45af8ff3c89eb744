"""Reading back the logs that a report of logtui's own quotes."""

import html
import re
from collections.abc import Sequence

from logtui.discovery.pastes.lines import PasteLine, byte_range_of, without_blank_ends
from logtui.text.line_index import ByteRange

REPORT_MARK = "<!-- logtui report -->"
"""The text by which a report of logtui's own is known."""
SAME_AS = "failed the same way as"
"""The words by which a report refers to a log that it quotes, in place of quoting another like it."""

_TITLE = re.compile(r"<summary><code>(.+?)</code>")
_SAME_AS = re.compile(rf"- `(.+?)` {SAME_AS} `(.+?)`")


def logs_in_report(lines: Sequence[PasteLine]) -> dict[str, ByteRange]:
    """Where each log is, by its name. It stands in a code fence below its title."""
    logs: dict[str, ByteRange] = {}
    name = open_fence = ""
    body: list[PasteLine] = []
    for line in lines:
        if open_fence and line.fence == open_fence:
            if name and (filled := without_blank_ends(body)):
                logs.setdefault(name, byte_range_of(filled))
            name = open_fence = ""
        elif open_fence:
            body.append(line)
        elif line.fence:
            open_fence, body = line.fence, []
        elif title := _TITLE.search(line.text):
            name = html.unescape(title[1])
        elif same_as := _SAME_AS.search(line.text):
            unquoted_name, quoted_name = same_as.groups()
            if quoted_name in logs:
                logs.setdefault(unquoted_name, logs[quoted_name])
    return logs
