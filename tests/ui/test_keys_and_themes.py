"""Commands, the user's own keys, and themes."""

import pytest
from textual.widgets import OptionList

from logtui.settings import load_settings, theme_files
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.screens.base import WaitingScreen
from logtui.ui.screens.dialogs import ListPicker, TextPage
from logtui.ui.screens.export import ExportScreen
from logtui.ui.themes import default_theme, load_palette
from tests.compose import SAMPLES, write
from tests.ui.pilot import GREW, NARROW, piloted, screen


@pytest.mark.parametrize(
    ("path", "commands"), [(GREW, keys.JOB), (SAMPLES / "own-error", keys.JOB), (SAMPLES / "many-jobs", keys.TRIAGE)]
)
@piloted
async def test_every_command_is_in_the_palette_and_runs(path, commands):
    async with screen(path, NARROW, sees="✖") as user:
        home = user.app.screen
        assert len(list(user.app.get_system_commands(home))) == len(keys.flat(commands))
        for command in keys.flat(commands)[:-1]:
            assert hasattr(home, f"action_{command.id}")
            await home.run_action(command.id)
            await user.pilot.pause()
            while user.app.screen is not home or home.question:
                await user.press("escape")


@piloted
async def test_keys_can_be_remapped_and_a_theme_is_remembered(config):
    write(config, {"config.toml": '[keys]\nnext_attempt = "L"', "themes/mine.toml": '[colours]\ncause = "#ff00ff"'})
    async with screen(GREW, sees="[ L attempt") as user:
        await user.press("]", "L", "T", "G", "enter")
        assert (user.cursor[0], user.app.palette.colours["cause"]) == ("restore.log.1", "#ff00ff")
    assert load_settings().theme == "mine"


@piloted
async def test_a_users_key_wins_over_a_default_and_the_screen_says_so(config):
    write(config, {"config.toml": '[keys]\nnext_attempt = "x,j"\nmark = "f2"\nfold = "ctrl+p"'})
    async with screen(GREW, sees="[ x attempt") as user:
        assert " export " not in user.text and " fold " not in user.text
        await user.press("x", "j")
        assert user.cursor[0] == "restore.log.2"
        await user.press("u")
        await user.sees("There are no marks; F2 sets one")
        await user.press("?")
        await user.sees("All keys")
        listed = " ".join(user.text.split())
        assert "^P Report for GitHub" in listed and "export none" in listed and "down ↓ " in listed


@piloted
async def test_the_prompt_keeps_enter_and_escape_when_their_commands_are_rebound(config):
    write(config, {"config.toml": '[keys]\nfold = "f"\nback = "B"'})
    async with screen(GREW, sees="bad size") as user:
        await user.press(":", "5", "enter")
        assert user.cursor[1] == 5
        await user.press(":", "7", "escape")
        assert (user.app.screen.question, user.cursor[1]) == (None, 5)


def test_two_of_the_users_own_keys_may_not_clash():
    with pytest.raises(LogtuiError, match="L is the key of both next_attempt and mark"):
        keys.check_keymap({"mark": "L", "next_attempt": "H, L"})


def test_faulty_themes_and_keys_are_refused(config):
    write(config, {"themes/bad.toml": '[colours]\ncause = "reddish"'})
    with pytest.raises(LogtuiError, match=r"bad\.toml: cause = 'reddish' is not a colour"):
        load_palette("bad")
    with pytest.raises(LogtuiError, match="no command 'jump'"):
        keys.check_keymap({"jump": "j"})
    with pytest.raises(LogtuiError, match="is not a key"):
        keys.check_keymap({"down": "ctrl-j"})
    assert set(theme_files()) == {"dark", "light", "colour-blind", "terminal", "bad"}


@pytest.mark.parametrize(
    ("environment", "theme"),
    [
        ({"TERM": "xterm-256color"}, "light"),
        ({"TERM": "screen"}, "terminal"),
        ({"TERM": "xterm-256color", "NO_COLOR": ""}, "terminal"),
    ],
)
def test_few_colours_choose_the_terminals_palette(environment, theme, monkeypatch):
    for name in ("COLORTERM", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert default_theme("light") == theme


def test_shift_and_a_letter_is_refused_as_a_key():
    with pytest.raises(LogtuiError, match="write L"):
        keys.check_keymap({"next_attempt": "shift+l"})


@pytest.mark.parametrize("dialog", [ListPicker, TextPage, ExportScreen, WaitingScreen])
def test_every_key_of_the_other_screens_has_its_action(dialog):
    assert [binding.action for binding in dialog.BINDINGS if not hasattr(dialog, f"action_{binding.action}")] == []


@piloted
async def test_the_command_palette_runs_a_command_and_shows_its_refusal():
    async with screen(GREW, sees="bad size") as user:
        await user.press("ctrl+p", *"Next mark")
        await user.waits_until(lambda: "Quit" not in user.text and user.text.count("Next mark") == 2)
        await user.press("enter")
        await user.sees("There are no marks; m sets one")


@piloted
async def test_enters_that_are_typed_ahead_in_the_palette_run_its_command_once():
    async with screen(GREW, sees="bad size") as user:
        await user.press("ctrl+p", *"theme")
        await user.waits_until(lambda: "Quit" not in user.text and "Search for commands" not in user.text)
        palette = user.app.screen
        for _ in range(3):
            palette.post_message(
                OptionList.OptionSelected(options := palette.query_one(OptionList), options.options[0], 0)
            )
        await user.sees("colour-blind")
        assert len(user.app.screen_stack) == 2
