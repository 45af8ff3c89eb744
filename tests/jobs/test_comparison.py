"""What `--against` pairs with what, what it says differed, and which lines it folds."""

import random
import re

import pytest

from logtui.support import limits
from logtui.support.background import finish
from logtui.view.comparison import OtherJob, compare_jobs
from logtui.view.filters import Compared
from tests.compose import RECORDED, SAMPLES, TRACEBACK, WORK, Events, append, archive, failed_job, session, write
from tests.systems.nextflow_logs import Launch

CRASH = f"{TRACEBACK}ValueError: no rows\n"


@pytest.fixture
def compared(logtui, tmp_path):
    """Compares one log's text with another's, and gives what is printed."""

    def run(bad, good, *options):
        write(tmp_path, {"bad/run.log": bad, "good/run.log": good})
        return logtui(tmp_path / "bad", "--against", tmp_path / "good", *options).out

    return run


def differences(out):
    return [" ".join(line.split()) for line in out.partition("Compared with")[2].split("\n\n")[0].split("\n")[1:]]


def test_attempts_that_differ_only_in_interleaving_and_addresses_compare_equal(logtui):
    out = logtui(SAMPLES / "file-grew", "--against", SAMPLES / "file-grew/restore.log.1").out
    assert "restore.log.0: 0 of 9,113 lines are not in the other's restore.log.1" in out
    assert "Only " not in out


def test_a_good_restore_shows_where_they_part(logtui):
    out = logtui(SAMPLES / "criu-only", "--against", RECORDED / "criu/ok-small").out
    assert re.search(
        r"both +137 +Receive fd for 2\n +here +138 ! File .* bad size 10006.*\n +there +138 .*validated", out
    )
    assert "restore.log.0: 3 of 140 lines" in out


@pytest.mark.parametrize("form", ["folder", "file", "archive"])
def test_events_are_compared_with_events_and_never_with_a_restore_log(logtui, tmp_path, form):
    events = str(Events().float(1).become("Completed"))
    write(tmp_path, {"good/job.events": events})
    good = {"folder": tmp_path / "good", "file": tmp_path / "good/job.events", "archive": tmp_path / "good.tar.gz"}
    archive(good["archive"], {"job.events": events})
    out = logtui(failed_job(tmp_path / "bad"), "--against", good[form]).out
    assert re.findall(r"(\S+): \d+ of \d+ lines are not in the other's (\S+)", out) == [("job.events", "job.events")]
    assert "Where they part, in job.events" in out
    assert "The other has no log like restore.log.0" in out


def test_the_failed_try_of_a_job_that_succeeded_is_nothing_to_go_by(logtui):
    out = logtui(SAMPLES / "file-grew", "--against", SAMPLES / "second-try-works").out
    assert "machine instance r6i.2xlarge here, r5.xlarge there" in differences(out)
    assert "the other's restore.log" not in out


def test_streams_pair_by_their_endings_whatever_the_jobs_are_called(logtui, tmp_path):
    write(tmp_path, {"a/fit-7.out": WORK, "a/fit-7.err": CRASH, "b/try.9.out": WORK, "b/try.9.err": "a warning\n"})
    out = logtui(tmp_path / "a", "--against", tmp_path / "b").out
    assert re.findall(r"(\S+): .* the other's (\S+)", out) == [("fit-7.err", "try.9.err"), ("fit-7.out", "try.9.out")]


def test_a_failed_task_is_compared_with_the_same_task_of_the_good_run(logtui, tmp_path):
    bad = Launch("a_b").submit("SUM (x)").fail(1, f"reading\n{CRASH}")
    good = (
        Launch("c_d").submit("SORT (x)").complete(0, "sorting\n").submit("SUM (x)").complete(0, "reading\nok\n").end()
    )
    out = logtui(write(tmp_path / "bad", bad.files), "--against", write(tmp_path / "good", good.files)).out
    assert f".command.err: 4 of 5 lines are not in the other's work/{good.folder()}/.command.err" in out


def test_what_differed_comes_by_topic_without_what_differs_in_any_two_runs(compared):
    head = "Running on {}\nSLURM_JOB_ID={}\nstart time: {}\nthreads: {}\ninput = {}\nInstalled numpy-{} six-1.1.0\n"
    bad, good = (
        head.format("n01", 5, "10:01", 8, "b.csv", "2.0.1"),
        head.format("n07", 6, "09:30", 4, "a.csv", "1.26.4"),
    )
    assert differences(compared(bad + CRASH, good)) == [
        "machine host n01 here, n07 there",
        "version numpy 2.0.1 here, 1.26.4 there",
        "resources threads 8 here, 4 there",
        "input input b.csv here, a.csv there",
    ]


def test_of_a_long_command_only_the_words_that_differ_are_told(compared):
    command = "Command: fit --data samples.csv --model linear --steps {} --verbose\n"
    assert differences(compared(command.format(90) + CRASH, command.format(10))) == [
        "input Command --steps 90 here, --steps 10 there"
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2025-01-09T03:00:12 step 4 of 10", "2026-11-30T23:59:01.5 step 1234 of 10"),
        ("[Tue Mar  4 09:00:05 2025] started", "[Sat Dec 13 19:10:45 2025] started"),
        ("Dec-30 10:00:00.100 issued kind-a/instance-rgxpykc8", "Jan-02 01:00:00.100 issued kind-a/instance-7er5h97b"),
        ("run 892248c1-f510-4745-a7ef-a1adee72ecfb at 0x7ffe", "run 3e2db92e-cadc-42c0-911c-76f52de44a6a at 0xffff"),
        ("[ab/cdefab] Submitted process", "[3f/0912e4] Submitted process"),
    ],
)
def test_lines_that_differ_only_in_numbers_ids_and_dates_are_shared(compared, one, other):
    assert "0 of 1 line are not" in compared(f"{one}\n", f"{other}\n")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ERROR: status 3", "ERROR: status 4"),
        ("mode is slow", "mode is quick"),
        ("disk 4 is dead", "disk 5 is added"),
        ("it was bad", "it was fed"),
    ],
)
def test_an_error_keeps_its_numbers_and_any_line_its_words(compared, one, other):
    assert "1 of 1 line are not" in compared(f"{one}\n", f"{other}\n")


@pytest.mark.parametrize("form", ["--print", "--markdown"])
def test_shared_lines_are_folded_below_what_differed(compared, form):
    out = compared(f"{WORK}something new\n{WORK}{CRASH}", WORK, form)
    assert re.search(r"(?s)Compared with .*1:? ▸ in both · 20 lines\n *21:? +something new\n *22:? ▸ in both · 20", out)


def test_exactly_the_new_lines_stay_unfolded_in_a_log_of_many_blocks_that_grows(tmp_path):
    chance = random.Random(3)
    words = [" ".join("".join(chance.choices("ghijklmnop", k=9)) for _ in range(8)) for _ in range(6000)]
    good, bad = words[:5000], chance.sample(words, 4000)
    write(tmp_path, {"good.log": "\n".join(good) + "\n", "bad.log": "\n".join(bad[:3000]) + "\n"})
    with session(tmp_path / "good.log") as other, session(tmp_path / "bad.log", live=True) as opened:
        against = OtherJob(other.reader.location, other.reader._shared_logs, "good")
        comparison = finish(compare_jobs(opened.reader, opened.job, None, against))
        opened.view_options = opened.view_options._replace(filters=(Compared(comparison),))
        append(tmp_path / "bad.log", "\n".join(bad[3000:]) + "\n")
        opened.reader.read()
        opened.sync()
        view = opened.finished_view(opened.job.main)
        is_shared = [line in set(good) for line in bad]
        assert [view.is_in_both(number) for number in range(1, 4001)] == is_shared
        rows = list(view.rows())
        assert [line for row in rows for line in range(row.first, row.last + 1)] == list(range(1, 4001))
        assert all(all(is_shared[row.first - 1 : row.last]) for row in rows if row.is_folded)
        assert len(rows) < 1500


def test_beyond_the_limit_lines_count_as_new_and_that_is_said(compared, monkeypatch):
    monkeypatch.setattr(limits, "COMPARED_KINDS", 5)
    assert "15 of 20 lines are not in the other's run.log; only 5 kinds were compared" in compared(WORK, WORK)


def test_several_jobs_or_none_are_refused(refusal, tmp_path):
    assert "jobs; give one of them" in refusal(SAMPLES / "file-grew", "--against", SAMPLES / "many-jobs")
    assert "has no job" in refusal(SAMPLES / "file-grew", "--against", tmp_path)


def test_the_good_run_is_never_written_over(refusal, tmp_path):
    write(tmp_path, {"bad/run.log": CRASH, "good/run.log": WORK})
    assert refusal(tmp_path / "bad", "--against", tmp_path / "good", "-o", tmp_path / "good/run.log", "--force")
    assert (tmp_path / "good/run.log").read_text() == WORK


@pytest.mark.parametrize(
    "setting",
    [
        'command: curl --retry 3 --silent --show-error -H "Authorization: Bearer {}" https://example.org/a',
        "args = mysql --host db1 --batch --quick --skip-column-names -p{} somedb",
        'config: run --verbose --threads 4 --alpha beta --gamma delta --password "first {}"',
        "dataset_password = {}",
    ],
)
def test_a_secret_that_is_the_difference_stays_out_of_the_report(compared, setting):
    own, other = (f"{setting.format(secret)}\n{WORK}" for secret in ("marigoldpetal", "bluebellstalk"))
    assert "marigoldpetal" in compared(own, other).partition("Where they part")[0]
    assert re.findall("marigold|bluebell", compared(own, other, "--markdown")) == []


def test_logs_beyond_the_limit_are_said_to_be_left_out(logtui, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "COMPARED_LOGS", 1)
    write(tmp_path, {"bad/run.out": WORK, "bad/run.err": CRASH, "good/run.out": WORK, "good/run.err": "fine\n"})
    assert "Only 1 of the job's 2 logs were compared" in logtui(tmp_path / "bad", "--against", tmp_path / "good").out
