"""Clicks, drags and the wheel."""

from textual import events
from textual.widgets import OptionList

from logtui.settings import theme_files
from tests.compose import SAMPLES
from tests.ui.pilot import GREW, piloted, screen


def send(user, event_type, offset, button=0):
    """Posts a mouse event that the pilot has no method for, as the terminal's driver would."""
    user.app.post_message(event_type(None, *offset, 0, 0, button, False, False, False))


@piloted
async def test_a_click_chooses_a_tab_or_a_line():
    async with screen(GREW, sees="bad size") as user:
        await user.click(user.find("✖ try 3"))
        assert user.cursor == ("restore.log.2", 9117)
        await user.click((30, user.find(" 46 ┌2")[1]))
        assert (user.cursor, user.app.screen.state.attempt.number) == (("job.events", 46), 2)


@piloted
async def test_a_double_click_opens_a_fold():
    async with screen(GREW, sees="bad size") as user:
        await user.click(user.find("7,175 lines"), times=2)
        assert "7,175 lines" not in user.text


@piloted
async def test_a_drag_selects_lines():
    async with screen(GREW, sees="bad size") as user:
        x, y = user.find(" 46 ┌2")
        await user.pilot.mouse_down(offset=(x + 20, y))
        send(user, events.MouseMove, (x + 20, y + 1), button=1)
        await user.sees("line 47 of")
        await user.press("y")
        assert user.app.clipboard.split("\n") == (GREW / "job.events").read_text().split("\n")[45:47]


@piloted
async def test_the_wheel_moves_the_pane_under_it():
    async with screen(GREW, sees="bad size") as user:
        await user.press("tab", "g", "tab")
        send(user, events.MouseScrollDown, (20, 20))
        await user.sees("line 4 of")
        assert user.cursor == ("job.events", 4)


@piloted
async def test_a_click_on_a_hint_a_filter_or_the_verdict_runs_its_command():
    async with screen(GREW, sees="bad size") as user:
        home = user.app.screen
        await user.press("!")
        await user.click(user.find("errors only ×"))
        assert "errors only" not in user.text
        await user.click(user.find("? help"))
        await user.sees("Previous, next try")
        await user.click((0, 0))
        assert user.app.screen is home
        await user.click(user.find("What"))
        await user.sees("close")


@piloted
async def test_a_click_on_the_timeline_goes_to_that_moment():
    async with screen(GREW, sees="bad size") as user:
        await user.click(user.find("starting"))
        assert (user.cursor[0], user.cursor[1] < 20) == ("job.events", True)


@piloted
async def test_a_double_click_in_a_list_chooses_once_and_closes_only_the_list():
    async with screen(SAMPLES / "many-jobs", sees="29 jobs") as user:
        await user.press("enter")
        await user.sees("job.events")
        job_screen = user.app.screen
        await user.press("T")
        await user.sees("colour-blind")
        options = user.app.screen.query_one(OptionList)
        options.highlighted = 0
        for _ in range(2):
            options.action_select()
        await user.pilot.pause()
        assert (user.app.screen, user.app.screen.palette.name) == (job_screen, next(iter(theme_files())))


@piloted
async def test_a_second_click_on_a_job_opens_it():
    async with screen(SAMPLES / "many-jobs", sees="following") as user:
        await user.sees("Succeeded")  # the last row of causes, so the table of jobs has its final place
        row = user.find("q4k76dsg64hf6gnvn4794")
        await user.click(row)
        assert "29 jobs" in user.text
        await user.click(row)
        await user.sees("Esc back")
        assert user.app.screen.state.job.id == "q4k76dsg64hf6gnvn4794"
