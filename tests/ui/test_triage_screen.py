"""The screen for many jobs."""

from tests.compose import SAMPLES
from tests.ui.pilot import NARROW, piloted, screen


@piloted
async def test_triage_opens_a_job_and_comes_back_to_the_same_place():
    async with screen(SAMPLES / "many-jobs", NARROW, sees="29 jobs") as user:
        await user.press("j", "tab", "s", "s", "s", "s", "j")
        await user.sees("were floating to r7iz.*")
        before = user.text
        await user.press("enter")
        await user.sees("job.events")
        assert "v6qhj12qd31iu65srvggg" in user.text
        await user.press("escape")
        await user.sees("29 jobs")
        assert user.text == before
        await user.press("/", *"NoAvail", "enter")
        assert "FailToComplete" not in user.text


@piloted
async def test_triage_shows_a_causes_whole_advice_on_a_small_screen():
    async with screen(SAMPLES / "many-jobs", NARROW, sees="following") as user:
        await user.press("j", "i")
        await user.sees('provider.denyList "r7iz*"')
        await user.press("escape", "enter")
        await user.sees("Esc back")
