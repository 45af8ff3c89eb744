"""Commands, the user's own keys, and themes."""

import re

import pytest
from textual import events

from logtui.settings import load_settings, theme_files
from logtui.support.errors import LogtuiError
from logtui.ui import keys
from logtui.ui.export.screen import ExportScreen
from logtui.ui.screens.base import WaitingScreen
from logtui.ui.screens.dialogs import Picker, TextPage
from logtui.ui.themes import default_theme, load_palette
from tests.compose import ROOT, SAMPLES, write
from tests.ui.pilot import GREW, NARROW, piloted, screen


@pytest.mark.parametrize(
    ("path", "commands"), [(GREW, keys.JOB), (SAMPLES / "own-error", keys.JOB), (SAMPLES / "many-jobs", keys.TRIAGE)]
)
@piloted
async def test_every_command_has_one_widget_that_carries_it_out(path, commands):
    async with screen(path, NARROW, sees="✖") as user:
        home = user.app.screen
        bound = [binding.action for node in user.app.focused.ancestors_with_self[:-1] for binding in node.BINDINGS]
        assert sorted(bound) == sorted(commands.by_id.keys() - {"sort_tasks", "reverse_tasks"})  # the history's
        for command_id in sorted({*bound} - {"quit", "attempts"}):
            await home.run_command(command_id)
            await user.pilot.pause()
            while user.app.screen is not home or home.footer.question:
                await user.press("escape")


@piloted
async def test_keys_can_be_remapped_and_a_theme_is_remembered(config):
    write(config, {"config.toml": '[keys]\nnext_attempt = "L"', "themes/mine.toml": '[colours]\ncause = "#ff00ff"'})
    async with screen(GREW, sees="[ L try") as user:
        await user.press("]", "L", "T", "G", "enter")
        assert (user.cursor[0], user.app.screen.palette.colours["cause"]) == ("restore.log.1", "#ff00ff")
    assert load_settings().theme == "mine"


@piloted
async def test_a_users_key_wins_over_a_default_and_the_screen_says_so(config):
    write(config, {"config.toml": '[keys]\nnext_attempt = "x,j"\nmark = "f2"\nfold = "ctrl+p"'})
    async with screen(GREW, sees="[ x try") as user:
        assert " export " not in user.text and " fold " not in user.text
        await user.press("x", "j")
        assert user.cursor[0] == "restore.log.2"
        await user.press("u")
        await user.sees("There are no marks; F2 sets one")
        await user.press("?")
        await user.sees("Find the failure")
        listed = " ".join(user.text.split())
        assert "^P Report for GitHub" in listed and "↓ k Line down, up" in listed
        await user.press("escape", "ctrl+p", *"export", "enter")
        await user.sees("Report for a GitHub issue")


@piloted
async def test_the_prompt_keeps_enter_and_escape_when_their_commands_are_rebound(config):
    write(config, {"config.toml": '[keys]\nfold = "f"\nback = "B"'})
    async with screen(GREW, sees="bad size") as user:
        await user.press(":", "5", "enter")
        assert user.cursor[1] == 5
        await user.press(":", "7", "escape")
        assert (user.app.screen.footer.question, user.cursor[1]) == (None, 5)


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


@pytest.mark.parametrize("dialog", [Picker, TextPage, ExportScreen, WaitingScreen])
def test_every_key_of_the_other_screens_has_its_action(dialog):
    assert [binding.action for binding in dialog.BINDINGS if not hasattr(dialog, f"action_{binding.action}")] == []


@piloted
async def test_the_palette_runs_a_command_and_shows_its_refusal():
    async with screen(GREW, sees="bad size") as user:
        await user.press("G", "ctrl+p", *"error next", "enter")
        await user.sees("There is no error below this line")
        assert "x export" in user.footer  # a message leaves the hints that fit beside it


@piloted
async def test_the_palette_lists_the_most_used_first_and_before_those_the_last_chosen():
    def first_names():
        return [line.strip("│ ").split()[-1] for line in user.text.split("\n")[1:3]]

    async with screen(GREW, NARROW, sees="bad size") as user:
        await user.press("ctrl+p")
        await user.waits_until(lambda: first_names() == ["cause", "verdict"])
        await user.press(*"try", "down", "enter")
        assert user.cursor[0] == "restore.log.1"
        await user.press("ctrl+p")
        await user.waits_until(lambda: first_names() == ["next_attempt", "cause"])


@piloted
async def test_what_cannot_work_is_in_neither_the_footer_nor_the_palette_nor_the_help(tmp_path):
    async with screen(write(tmp_path, {"a.log": "one\nMemoryError\n"}), sees="ran out") as user:
        offered = {command.id for command in user.app.screen.offered_commands()}
        assert {"cause", "export", "search"} <= offered
        assert offered.isdisjoint({"solve", "incidents", "next_attempt", "open_file", "merge", "other_pane", "compare"})
        assert not re.search("try|files|pane|merge|solve", user.footer)
        await user.press("?")
        await user.sees("Find the failure")
        assert not re.search("Solve|next try|Merge", user.text)
        await user.press("escape", "ctrl+p", *"solve")
        assert "as solved" not in user.text and "nothing matches" in user.text


@piloted
async def test_the_footer_follows_the_focus_and_what_the_user_has_begun():
    async with screen(GREW, NARROW, sees="bad size") as user:
        assert all(each in user.footer for each in ("c cause", "[ ] try", "a tries", "o files", "^P more"))
        for pressed, start in ("k", " Enter unfold"), ("jv", " y copy  m mark  Esc unselect"), ("v!", " Esc unfilter"):
            await user.press(*pressed)
            await user.waits_until(lambda start=start: user.footer.startswith(start))
    async with screen(SAMPLES / "many-jobs", (120, 35), sees="following") as user:
        assert ("y copy ids" in user.footer, "s sort" in user.footer) == (True, False)
        await user.press("tab")
        assert ("y copy ids" in user.footer, "s sort" in user.footer) == (False, True)


@piloted
async def test_keys_that_are_typed_ahead_act_in_order_across_prompts_and_screens():
    async with screen(GREW, sees="bad size") as user:
        for key in ("o", "q", "ctrl+p", *"number", "enter", *"512", "backspace", "enter", "j", "T", "G", "enter", "j"):
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await user.waits_until(lambda: user.app.screen.palette.name != "dark" and user.cursor.line == 53)
        assert len(user.app.screen_stack) == 1


@piloted
async def test_keys_reach_the_pane_after_the_terminal_has_lost_the_focus_and_got_it_back():
    async with screen(GREW, sees="bad size") as user:
        user.app.post_message(events.AppBlur())
        await user.pilot.pause()
        await user.press("j")
        assert user.cursor.line == 9110


def test_the_manual_lists_every_commands_name():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "settings.md").read_text()))
    assert {name for commands in keys.COMMAND_SETS for name in commands.by_id} - listed == set()
