"""The telling words are the last to be cut, room goes to what needs it, and time is shown honestly."""

import random

import pytest
from rich.text import Text

from logtui.ui.fitting import abbreviated, wrapped, wrapped_keeping_end
from logtui.ui.panes.log_pane import LogPane
from tests.compose import SAMPLES, Events, failed_job, write
from tests.ui.pilot import NARROW, piloted, screen

PATH = "home/user/output/fine_mapping/susie_twas/cohort_2024_release3.chr11_ENSG0073921.univariate_twas_weights.rds"
LONG_ERROR = f"File {PATH} has bad size 228579328 (expect 101941248)"
SIZES = [NARROW, (120, 35), (200, 50)]


def test_paths_and_ids_lose_their_middles_and_numbers_and_words_do_not():
    text = Text(f"i-0f719198f9136af97 {PATH} incomprehensibilities 228579328000000 ends")
    assert abbreviated(text, 76).plain == "i-0f71…6af97 home/u…s_weights.rds incomprehensibilities 228579328000000 ends"
    assert abbreviated(text, 100).plain.endswith("weights.rds incomprehensibilities 228579328000000 ends")
    assert "susie" in abbreviated(text, 100, keep=[(45, 50)]).plain


@pytest.mark.parametrize("seed", range(20))
def test_fitted_text_keeps_to_its_room_and_a_cause_keeps_its_end(seed):
    chance = random.Random(seed)
    text = Text(" ".join([*chance.choices([PATH, "word", "i-0f719198f9136af97", "x" * 90, "12"], k=9), "why"]))
    width, count = chance.randrange(20, 130), chance.randrange(2, 5)
    cause = wrapped_keeping_end(text, width, 2, count, indent=4)
    for lines in (cause, wrapped(text, width, count, indent=4)):
        assert len(lines) <= count and max(line.cell_len for line in lines) <= width
    assert cause[-1].plain.endswith("why")


@pytest.mark.parametrize("size", SIZES)
@piloted
async def test_a_long_path_cuts_neither_the_verdict_nor_the_cause_nor_a_change_of_status(tmp_path, size):
    async with screen(failed_job(tmp_path, LONG_ERROR), size, sees="weights.rds") as user:
        assert ("grew by 120.8 MiB" in user.text, "101941248)" in user.text) == (True, True)
        await user.press("tab", "g")
        await user.sees("[Executing -> Floating]")


@piloted
async def test_a_small_screen_shows_both_panes_and_the_whole_line_once_the_user_moves(tmp_path):
    async with screen(failed_job(tmp_path, LONG_ERROR), NARROW, sees="weights.rds") as user:
        assert (user.text.count("weights.rds"), "Found previous container" in user.text) == (2, True)
        await user.press("j", "k")
        assert PATH in user.text.replace(" \n ", "")


@piloted
async def test_a_short_log_is_wrapped_into_the_free_rows_and_so_is_the_advice(tmp_path):
    events = (
        Events().say(f"Mounted vol-06d13af96f0d4214d:/{PATH} read-only").say("Failed to restore: no snapshots found")
    )
    events.say("Host not found (code: 8001)").become("FailToComplete")
    async with screen(write(tmp_path, {"job.events": events}), NARROW, sees="FailToComplete") as user:
        assert ("read-only" in user.text, "i more" in user.text, "the last start." in user.text) == (True, False, True)


@piloted
async def test_a_new_day_and_a_long_pause_stand_between_the_events(tmp_path):
    events = Events(start="2024-05-06T23:59:00").say("one").say("two", 120).say("three", 3 * 86_400 + 600)
    write(tmp_path, {"job.events": events.say("four", 7200).become("Completed")})
    async with screen(tmp_path, sees="four") as user:
        breaks = [line.partition("┄┄ ")[2].strip(" │") for line in user.text.split("\n") if "┄┄" in line]
        assert breaks == ["Tue 2024-05-07", "Fri 2024-05-10 · 3 days later", "2 h 0 min later"]


@piloted
async def test_a_quoted_worker_log_is_shown_once_and_a_try_is_no_negative_number():
    async with screen(SAMPLES / "toil-run", sees="bad header") as user:
        assert (user.text.count("calling variants on chr2"), "#1 " in user.text) == (1, True)
        assert "✖ log of try 1: The job raised RuntimeError · 31 lines" in user.text
        await user.press("tab", ":", *"20", "enter")
        assert user.text.count("calling variants on chr2") == 2


@piloted
async def test_the_runs_of_a_requeued_job_share_one_pane():
    async with screen(SAMPLES / "slurm-jobs/slurm-7110.out", sees="try 2 of 2") as user:
        assert user.text.count("Terminating StepId") == 1
        await user.press("[")
        assert ("try 1 of 2" in user.text, user.cursor) == (True, ("slurm-7110.out", 1))


def test_a_number_stays_with_its_unit():
    assert [line.plain for line in wrapped(Text("it grew by 120.8 MiB today"), 17)] == ["it grew by", "120.8 MiB today"]


def pane_tops(user):
    return [y for y, line in enumerate(user.text.split("\n")) for _ in range(line.count("╭"))]


@pytest.mark.parametrize(
    ("sample", "size", "is_stacked"),
    [("toil-run", (120, 35), True), ("toil-run", (200, 50), False), ("file-grew", (160, 45), False)],
)
@piloted
async def test_panes_are_stacked_unless_both_can_be_read_side_by_side(sample, size, is_stacked):
    async with screen(SAMPLES / sample, size, sees="try 2") as user:
        first, second = pane_tops(user)
        assert (first < second) is is_stacked


@piloted
async def test_of_stacked_panes_the_focused_one_is_the_larger():
    async with screen(SAMPLES / "toil-run", (120, 35), sees="try 2") as user:
        for _ in range(2):
            focused, *others = sorted(user.app.screen.query(LogPane), key=lambda pane: pane is not user.app.focused)
            assert focused.size.height > max(pane.size.height for pane in others) > 3
            await user.press("tab")


@piloted
async def test_a_long_line_loses_its_boilerplate_before_its_end_but_not_what_a_search_matches():
    async with screen(SAMPLES / "toil-run", (120, 35), sees="try 2") as user:
        await user.press("tab", ":", *"53", "enter")
        await user.sees("reducing the remaining try count of job 'call_variants' …g0on0988 v2 … to 1")
        await user.press("/", *"Due to", "enter")
        await user.sees("08:50:33 Due to failure we are reducing")


@piloted
async def test_a_small_card_gives_each_kind_of_row_a_line_and_says_that_there_is_more():
    async with screen(SAMPLES / "snakemake-run", (60, 15), sees="FileNotFoundError") as user:
        card = [line for line in user.text.split("\n") if line[0] in "┃┗"]
        assert [line.split()[1] for line in card[:-1]] == ["What", "Where", "Do", "Also"]
        assert "●●● sure" in card[-1] and "i more" in card[-1]
