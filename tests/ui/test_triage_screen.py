"""The screen for many jobs."""

import re

import pytest

from logtui.discovery.opening import SourceOptions
from logtui.fleet.baseline import load_baseline
from logtui.jobs.selection import Selection
from logtui.jobs.shared_logs import SharedLogs
from logtui.text.query import SearchQuery
from logtui.ui.keys import check_keymap
from logtui.view import job_discovery
from tests.compose import SAMPLES, Events, banner, write
from tests.ui.pilot import NARROW, WIDE, piloted, screen
from tests.weeks import ids

MANY = SAMPLES / "many-jobs"
MEDIUM = (120, 35)


def job_rows(user):
    return re.findall(r"(?m)^│ [✖✔●▲] (j\d{20}) .*", user.text)


@piloted
async def test_triage_opens_a_job_and_comes_back_to_the_same_place():
    async with screen(MANY, NARROW, sees="following") as user:
        await user.press("j", "tab", "s", "s", "s", "j")
        await user.sees("tried r7iz.*")
        before, chosen = user.text, user.app.screen.active_widget.current.id
        await user.press("enter")
        await user.sees("job.events")
        assert chosen in user.text
        await user.press("escape")
        await user.sees("29 jobs")
        assert user.text == before
        await user.press("/", *"NoAvail", "enter")
        assert "FailToComplete" not in user.text


@piloted
async def test_triage_shows_a_causes_whole_advice_on_a_small_screen():
    async with screen(MANY, NARROW, sees="following") as user:
        await user.press("j", "i")
        await user.sees('provider.denyList "r7iz*"')
        await user.press("escape", "enter")
        await user.sees("Esc back")


@pytest.mark.parametrize("size", [NARROW, MEDIUM, WIDE])
@piloted
async def test_a_search_finds_jobs_by_their_logs_and_shows_the_matching_line(week1, size):
    async with screen(week1, size, sees="following") as user:
        await user.press("/", *"9011", "enter")
        await user.sees("2 of 7 jobs")
        assert len(re.findall(r"(?m)^│ ✖ j\d{20} .*\(code: 9011\)", user.text)) == 2
        assert "q quit" in user.footer
        await user.press("escape")
        await user.sees(" 7 jobs · 5 failed")


@piloted
async def test_a_search_covers_own_lines_of_a_shared_log_and_jobs_that_come_later(week2):
    async with screen(week2, sees="following") as user:
        await user.press("/", *"new instance because (", "backspace", "backspace", "enter")
        await user.sees("4 of 9 jobs")
        assert "opcenter.log:" in user.text
        week2.with_bad_type("2024-03-01T08:00")
        await user.sees("5 of 10 jobs")


@piloted
async def test_a_search_that_is_too_slow_is_given_up_with_a_message(tmp_path):
    write(tmp_path, {f"run{n}.log": "a" * 80 + "b\n" for n in range(2)})
    async with screen(tmp_path, sees="following") as user:
        await user.press("/", *"^(a|aa)+$", "enter")
        await user.sees("takes too long")


@piloted
async def test_the_command_lines_conditions_hold_on_the_screen_even_for_one_job(week1):
    selection = Selection((SearchQuery("preempted"),))
    async with screen(week1, sees="2 of 7 jobs", selection=selection) as user:
        assert job_rows(user) == ids(4, 5) and "only containing preempted" in user.text
    async with screen(week1.path_of(ids(1)[0]), sees="0 of 1 job", selection=selection) as user:
        await user.press("enter", "y", "X", "i", "R", "tab", "j")
        assert job_rows(user) == []


@piloted
async def test_a_large_screen_is_filled_with_the_chosen_jobs_evidence():
    async with screen(MANY, sees="Receive fd for 2") as user:
        assert re.search(r"restore.log.0:138 ✖ .*has bad size", user.text)
        assert all(line.strip() for line in user.text.split("\n"))
        await user.press("j", "j")
        await user.sees("Attempt to find snapshot")
        assert "is preempted" in user.text and "has bad size" not in user.text


@piloted
async def test_the_columns_are_those_that_the_jobs_have(week2):
    def headings(user):
        return next(line for line in user.text.split("\n") if line.startswith("│   id")).strip("│ ").split()

    async with screen(week2, sees="following") as user:
        assert headings(user) == ["id", "time↓", "status", "instance", "user", "details"]
    async with screen(SAMPLES / "buildkite-builds", sees="following") as user:
        assert headings(user) == ["id", "time↓", "status", "node", "build"]


@piloted
async def test_at_120_columns_a_long_title_is_whole_and_its_rows_are_one_item(tmp_path):
    error = "the quick brown fox could not jump over the lazy dog because the fence around the yard was too high"
    write(tmp_path, {"a1.log": "FATAL: short\n", "a2.log": "FATAL: short\n", "b1.log": f"FATAL: {error}\n"})
    async with screen(tmp_path, MEDIUM, sees="following") as user:
        x, y = user.find(error)
        await user.click((x, y + 1))
        await user.sees("✖ b1.log")


@piloted
async def test_no_two_rows_have_the_same_name(tmp_path):
    middles = ["x" * 30 + letter + "x" * 30 for letter in "ab"]
    write(tmp_path, {f"{top}/slurm-51.out": banner(" DUE TO TIME LIMIT") for top in ["east", *middles]})
    async with screen(tmp_path, NARROW, sees="following") as user:
        assert len(set(re.findall(r"(?m)^│ ✖ (51 \(.+?)  ", user.text))) == 3


@piloted
async def test_marks_survive_going_back_and_visiting_other_jobs():
    async def open_job(*keys):
        await user.press(*keys, "enter")
        await user.waits_until(lambda: "Esc back" in user.text and "line 138" in user.text)

    async with screen(MANY, sees="following") as user:
        await open_job("tab")
        await user.press("j", "m")
        marked = user.cursor
        for _ in range(3):
            await open_job("escape", "j")
        await user.press("escape")
        await user.sees("marks")
        await open_job("g")
        await user.press("u")
        assert user.cursor == marked


@piloted
async def test_a_groups_ids_are_copied_and_just_its_cause_is_exported(week1):
    async with screen(week1, sees="following") as user:
        await user.press("j", "y")
        await user.sees("Copied 2 ids")
        assert user.app.clipboard.split("\n") == ids(4, 5)
        await user.press("X", "y")
        assert "2 of 7 jobs" in user.app.clipboard and "9011" in user.app.clipboard
        assert "quota" not in user.app.clipboard


@piloted
async def test_a_baseline_marks_causes_and_lists_those_that_are_gone(week1, week2):
    async with screen(
        week2, sees="gone", baseline=load_baseline(str(week1), SharedLogs(), SourceOptions(), list)
    ) as user:
        rows = [re.match(r"│ . +(\S+) +(\S+)  (.{16})", line).groups() for line in user.text.split("\n")[3:6]]
        assert rows == [
            ("4", "new", "The chosen insta"),
            ("2", "new", "Failed to get a "),
            ("1", "2", "The instance was"),
        ]
        await user.press("G", "enter", "y", "i")
        await user.sees("only the baseline has it")


def test_settings_that_give_the_new_commands_keys_to_others_are_accepted():
    check_keymap({"sort": "y", "reverse": "X", "help": "I", "theme": "R", "export": "A", "copy": "f9"})


@piloted
async def test_triage_names_what_it_passed_over(tmp_path):
    write(tmp_path, {"slurm-1.out": "MemoryError\n", "slurm-2.out": "MemoryError\n", "notes/setup.log": "ready\n"})
    async with screen(tmp_path, NARROW, sees="2 jobs") as user:
        await user.sees("Passed over notes/setup.log")


@piloted
async def test_a_second_job_that_is_found_after_the_first_screen_brings_up_the_triage(tmp_path, monkeypatch):
    monkeypatch.setattr(job_discovery, "_FIRST_SEARCH_SECONDS", 0)
    write(tmp_path, {"a/slurm-1.out": "MemoryError\n", "b/c/d/slurm-2.out": "MemoryError\n"})
    async with screen(tmp_path, NARROW, sees="2 jobs") as user:
        await user.sees("2 failed")


@piloted
async def test_a_small_screen_has_a_preview_and_gives_the_focused_table_more_rows():
    async with screen(MANY, NARROW, sees="has bad size 10006") as user:
        before = len(re.findall(r"(?m)^│ ✖ \w{21} ", user.text))
        await user.press("tab")
        assert len(re.findall(r"(?m)^│ ✖ \w{21} ", user.text)) > before > 0
        assert "has bad size 10006" in user.text


@piloted
async def test_the_histogram_has_a_time_axis_and_is_left_out_if_it_would_show_nothing(tmp_path):
    async with screen(MANY, MEDIUM, sees="following") as user:
        assert re.search("04-08 ─+ when ─+▸ 04-11", user.text)
    write(tmp_path, {f"slurm-{number}.out": banner(" DUE TO TIME LIMIT") for number in (1, 2)})
    async with screen(tmp_path, MEDIUM, sees="following") as user:
        assert not re.search("▸|█", user.text)


@piloted
async def test_a_stalled_job_with_a_cause_is_under_that_cause_and_on_the_board(tmp_path):
    stuck = Events().leave().say("Failed to create volume: VolumeLimitExceeded")
    write(tmp_path, {"stuck/job.events": stuck, "done/job.events": Events().become("Completed")})
    async with screen(tmp_path, MEDIUM, sees="following") as user:
        rows = re.findall(r"(?m)^│ . +1  (.*)", user.text)
        assert ("quota" in rows[0], "1 stalled" in rows[0]) == (True, True)
        assert [row.split()[0] for row in rows[1:]] == ["Stalled", "Succeeded"]
