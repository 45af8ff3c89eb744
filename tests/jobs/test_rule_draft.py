"""A rule that is drafted from a line matches that line and those like it, whatever characters they hold."""

import random
import re

import pytest

from logtui.errors import LogtuiError
from logtui.jobs.rule_draft import RuleDraft
from logtui.jobs.shared_logs import SharedLogs
from logtui.text.masking import as_pattern
from tests.compose import write


@pytest.mark.parametrize(
    ("message", "alike", "unlike"),
    [
        ("pid 12 lost /a/b.c (errno 5)", "pid 9 lost /x/y (errno 5)", "pid 9 lost /x/y (errno 28)"),
        ("died on Fri Dec 25 10:00:00", "died on Mon Jan  4 09:12:13", "died on Monday 4 09:12:13"),
        ("no column 'a b' in  t1", "no column 'c' in    t22", "no column 'c' in t22 yet"),
        ("lost i-0123456789abcdef0 [x|y]+", "lost i-0fedcba9876543210 [x|y]+", "lost i-0fedcba9876543210 x"),
    ],
)
def test_what_varies_is_masked_and_an_error_code_is_not(message, alike, unlike):
    pattern = as_pattern(message)
    assert [bool(re.search(pattern, each)) for each in (message, alike, unlike)] == [True, True, False]


def draft_of(folder, line):
    log = SharedLogs().open(write(folder, {"a.log": f"{line}\n"}) / "a.log")
    while log.advance():
        pass
    return RuleDraft.from_line(log, 1)


@pytest.mark.parametrize("seed", range(25))
def test_any_line_gives_a_rule_that_is_read_back_and_fires(tmp_path, seed, job):
    chance = random.Random(seed)
    pieces = ["\\", '"', "'", "'''", "{a}", "[", "(", "$", "é", "\t", "\x7f", "12", "/a/b", " ", "  ", "word " * 30]
    line = "ERROR: it broke " + "".join(chance.choices(pieces, k=12))
    rule_id, _ = draft_of(tmp_path, line)._replace(title="It broke").save()
    found = job(tmp_path / "a.log")
    assert (found["cause"] or found["suspects"][0])["id"] == rule_id


def test_a_second_rule_of_the_same_title_gets_a_file_and_an_id_of_its_own(tmp_path):
    draft = draft_of(tmp_path, "ERROR: it broke")._replace(title="../It broke!")
    assert [draft.save()[0] for _ in range(2)] == ["user.it-broke", "user.it-broke-2"]


def test_a_line_with_no_words_and_a_folder_that_cannot_be_made_are_refused(tmp_path, config):
    with pytest.raises(LogtuiError, match="no words"):
        draft_of(tmp_path, "12 0x1f /a/b")
    write(config, {"rules": "a file"})
    with pytest.raises(LogtuiError, match="cannot write to"):
        draft_of(tmp_path, "ERROR: it broke")._replace(title="T").save()
