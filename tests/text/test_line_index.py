"""Reading a log with a line that is too long to show."""

from tests.compose import restore_log, write


def test_a_very_long_line_is_cut_and_the_rest_is_read(job, logtui, tmp_path):
    write(tmp_path, {"restore.log": "x" * 2_000_000 + "\n" + restore_log()})
    found = job(tmp_path)
    assert (found["cause"]["line"], "is shown cut" in found["notes"][0]) == (33, True)
    assert len(logtui(tmp_path, "--print").out) < 20_000
