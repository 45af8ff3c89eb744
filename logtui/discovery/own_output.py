"""Knowing a file that logtui has written by its first lines."""

import re

from logtui.discovery.names import is_log_like
from logtui.discovery.pastes.reports import REPORT_MARK

_START_BYTES = 4096
_GLYPH = "(?:✖|✔|●|▲|[?])"
_FIRST_LINES = re.compile(
    "|".join(
        [
            REPORT_MARK,  # --markdown
            r'\{\n  "schema": \d+,\n  "(?:jobs|incidents)": ',  # --json
            rf"[^\n]{{1,300}}?  [^\n]{{1,100}}?  \([a-z]+(?:, .+)?\)\n{_GLYPH} ",  # --summary
            r"(?:[\d,]+ of )?[\d,]+ jobs? · .*\d causes?(?: · .+)?\n",  # --summary of many jobs
            r"[\d,]+ incidents?(?: · .+)?\n",  # --summary of an incident file
            r"==> .+ <==\n(?: {7} ── .+\n)*(?=[ \d]{7}) *\d+ (?:▸|✖|↳|▲|○|[?! ]) ",  # --print
            r"=== .+ · .+ ===\n",  # --print of many jobs
            rf"--- {_GLYPH} ",  # --print --follow
            r"(?:── .+\n)*(?P<log>\S{1,200}):\d+ +(?:▸|✖|↳|▲|○|[?! ]) ",  # --print --merged
        ]
    ).encode()
)


def is_own_output(head: bytes) -> bool:
    """Whether a file starts as one of logtui's printed forms does. `--ids` has no start to know it by."""
    found = _FIRST_LINES.match(head, 0, _START_BYTES)
    return bool(found and (found["log"] is None or is_log_like(found["log"].decode(errors="replace"))))
