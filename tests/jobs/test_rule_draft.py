"""A rule that is drafted from a line matches that line and those like it, whatever characters they hold."""

import random
import re

import pytest

from logtui.jobs.rule_draft import RuleDraft
from logtui.redaction.redactor import Redactor
from logtui.rules.rule import RuleKind
from logtui.support.errors import LogtuiError
from logtui.text.masking import as_pattern
from tests.compose import unscanned_log, write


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
    log = unscanned_log(write(folder, {"a.log": f"{line}\n"}) / "a.log")
    while log.advance():
        pass
    redactor = Redactor()
    redactor.learn_logs([log.file.path])
    return RuleDraft.from_line(log, line.count("\n") + 1, redactor)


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


@pytest.mark.parametrize("kind", [RuleKind.CAUSE, RuleKind.HARMLESS])
@pytest.mark.parametrize(
    ("lines", "secret"),
    [
        ("ERROR: login failed with token=@ at last", "Hq4wXr7TnZ2kLb9Vd"),
        ("DB_PASSWORD=@\nERROR: @ was refused", "sunflower"),
        ("ERROR: login failed for password: @", "correct horse battery"),
        ("ERROR: login failed from /home/@/run", "user7x"),
        ("10:00:01 host @ app[1]: ERROR: login failed", "198.51.100.7"),
    ],
)
def test_a_saved_rule_holds_no_secret_and_matches_its_line(tmp_path, kind, lines, secret):
    draft = draft_of(tmp_path, lines.replace("@", secret))
    _, path = draft._replace(kind=kind, title="Refused").save()
    assert not [word for word in secret.split() if word in path.read_text() + path.name]
    assert re.search(draft.match, draft.message)


def test_the_sample_fits_a_pattern_that_the_user_has_edited(tmp_path):
    draft = draft_of(tmp_path, "ERROR: 198.51.100.7 refused token=Maple8821xq")
    assert draft.sample == "ERROR: [ip-1] refused token=[secret-1]"
    assert draft.with_pattern(r"token=\w+$").sample == "ERROR: 000.00.000.0 refused token=Aaaaa0000aa"
    assert draft.with_pattern(r"198\.51\.100\.7 refused").sample == "ERROR: 198.51.100.7 refused token=[secret-1]"
    with pytest.raises(LogtuiError, match="depends on a secret"):
        draft.with_pattern("token=Map")
