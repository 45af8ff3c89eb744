"""Error codes, which are shown and are kept in a group's title."""

import pytest

from logtui.text.error_codes import error_codes
from logtui.text.masking import masked_except_codes


@pytest.mark.parametrize(
    ("message", "codes", "title"),
    [
        ("No seat for i-0ab1, limit 20 (code: 7042)", ["code 7042"], "No seat for *, limit * (code: 7042)"),
        (
            "step 3: exit status 125 (code: 9011)",
            ["exit status 125", "code 9011"],
            "step *: exit status 125 (code: 9011)",
        ),
        ("[Errno 28] No space: '/tmp/a'", ["errno 28"], "[Errno 28] No space: *"),
        ("make: *** [all] Error 2", ["error 2"], "make: *** [all] Error 2"),
        ("HTTP Error 503 after 12 tries", ["HTTP error 503"], "HTTP Error 503 after * tries"),
        ("error[E0308]: mismatched types", ["E0308"], "error[E0308]: mismatched types"),
        ("ORA-00942 at line 7", ["ORA-00942"], "ORA-00942 at line *"),
        ("exited with status 1", [], "exited with status 1"),
        ("error: 3 tests failed", [], "error: * tests failed"),
        ("Error 12 files were skipped", [], "Error * files were skipped"),
        ("status 2024-02-20 barcode 17", [], "status * barcode *"),
    ],
)
def test_codes_are_found_and_kept_and_other_numbers_are_masked(message, codes, title):
    assert (error_codes([message]), masked_except_codes(message)) == (codes, title)
