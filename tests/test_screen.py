import asyncio
import functools
import threading
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from logtui import limits
from logtui.config import load_settings, theme_files
from logtui.discovery.finder import JobFinder
from logtui.errors import LogtuiError
from logtui.jobs.shared_logs import SharedLogs
from logtui.sources import read_timeout
from logtui.sources.file_reader import FileReader
from logtui.ui import keys
from logtui.ui.app import LogtuiApp
from logtui.ui.themes import default_theme, load_palette
from logtui.view.log_view import ViewOptions
from logtui.view.request import UserRequest
from tests.compose import SAMPLES, SLOW_RULE, WORK, Events, append, failed_job, restore_log, write

GREW = SAMPLES / "file-grew"
WIDE, NARROW = (200, 50), (80, 24)


def piloted(test):
    @functools.wraps(test)
    def run(*arguments, **options):
        asyncio.run(test(*arguments, **options))

    return run


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def cursor(self):
        pane = self.app.screen.state.pane
        return pane.view.log.name, pane.row.first

    async def press(self, *names):
        await self.pilot.press(*names)

    async def sees(self, text):
        deadline = time.monotonic() + 10
        while text not in self.text:
            assert time.monotonic() < deadline, f"{text!r} is not in:\n{self.text}"
            self.app.worker.poll_now()
            await asyncio.sleep(0.02)


@asynccontextmanager
async def screen(path, size=WIDE, *, sees="quit", theme="dark", rules=(), **options):
    request = UserRequest(
        JobFinder([str(path)], Path("/")), SharedLogs(rules), load_settings(), ViewOptions(), **options
    )
    app = LogtuiApp(request, load_palette(theme))
    async with app.run_test(size=size) as pilot:
        user = User(pilot)
        await user.sees(sees)
        yield user
    assert app.crash is None


@pytest.mark.parametrize(
    ("size", "theme"), [(WIDE, "dark"), (NARROW, "terminal"), (NARROW, "light"), (WIDE, "colour-blind")]
)
@piloted
async def test_opens_on_the_cause(size, theme):
    async with screen(GREW, size, sees="has bad size 14096 (expect 4096)", theme=theme) as user:
        assert user.cursor == ("restore.log.0", 9109)
        for words in (
            "FailToComplete",
            "same in all 3 attempts",
            "platform",
            "┌1",
            "3 ✖ restore.log.2",
            "7,175 lines · fd 5,468",
        ):
            assert words in user.text


@piloted
async def test_the_panes_move_together_both_ways():
    async with screen(GREW, sees="bad size") as user:
        await user.press("]")
        assert user.cursor == ("restore.log.1", 9115)
        await user.press("tab")
        assert user.cursor == ("job.events", 47)
        await user.press("j", "tab")
        assert user.cursor == ("restore.log.2", 9117)
        await user.press("[", "[", "[")
        await user.sees("went well and left no log")
        await user.press("c")
        assert user.cursor == ("restore.log.0", 9109)


@piloted
async def test_jumps_folds_and_times():
    async with screen(GREW, sees="bad size") as user:
        await user.press("k", "z")
        assert "7,175 lines" not in user.text
        await user.press("j", "enter")
        assert "7,175 lines" in user.text
        await user.press("g", "e")
        assert user.cursor[1] == 12
        await user.press(":", *"5000", "enter")
        assert user.cursor[1] == 5000
        await user.press("c", "t")
        assert "10:56:09.876" in user.text


@piloted
async def test_search_counts_opens_folds_and_can_be_abandoned():
    async with screen(GREW, sees="bad size") as user:
        await user.press("/", *"id 0x712", "enter")
        await user.sees("1 of 2")
        assert "Collected [srv/job/data/in890] ID 0x712" in user.text
        await user.press("c", "/", *"vma")
        await user.sees(" of ")
        await user.press("escape")
        assert user.cursor[1] == 9109
        await user.press("/", "(", "enter")
        await user.sees("Bad regex")


@piloted
async def test_filters_stack_and_come_off_one_by_one():
    async with screen(GREW, sees="bad size") as user:
        await user.press("!", "&", *"!Unable", "enter")
        await user.sees("errors only ×")
        await user.sees("Restoring FAILED")
        assert "Unable to open" not in user.text
        await user.press("backspace")
        await user.sees("Unable to open")
        assert "errors only" in user.text


@piloted
async def test_trace_compare_and_other_files():
    async with screen(GREW, sees="bad size") as user:
        await user.press("j", "*", "enter")
        await user.sees("12 mentions")
        await user.press("enter")
        assert user.cursor == ("restore.log.0", 1836)
        await user.press("d", "enter")
        await user.sees("Errors and warnings in both: 5 kinds")
        await user.press("escape", "o", "G", "enter")
        await user.sees("262 lines like: region 1 of 400")


@piloted
async def test_copies_the_original_text():
    async with screen(GREW, sees="bad size") as user:
        await user.press("v", "j", "y")
        assert user.app.clipboard.split("\n") == (GREW / "restore.log.0").read_text().split("\n")[9108:9110]


@piloted
async def test_export_is_the_same_bytes_and_never_overwrites_unasked(tmp_path, monkeypatch, logtui):
    expected = logtui(GREW, "--markdown", "--errors").out
    monkeypatch.chdir(tmp_path)
    saved = tmp_path / "logtui-k3v9x2mq7hwd4tn8bz5rc.md"
    saved.write_text("mine")
    async with screen(GREW, sees="bad size") as user:
        await user.press("!", "x")
        await user.sees("Redacted: 1 IP address")
        await user.press("s", "enter")
        await user.sees("Overwrite it?")
        await user.press("enter")
        assert saved.read_text() == "mine"
        await user.press("enter", "y", "enter")
        await user.sees("gh issue create --title")
    assert saved.read_text() == expected


@piloted
async def test_the_mouse_chooses_tabs_and_lines():
    async with screen(GREW, sees="bad size") as user:
        lines = user.text.split("\n")
        row = next(y for y, line in enumerate(lines) if "3 ✖ restore.log.2" in line)
        await user.pilot.click(offset=(lines[row].index("restore.log.2"), row))
        assert user.cursor == ("restore.log.2", 9117)
        await user.pilot.click(offset=(30, next(y for y, line in enumerate(user.text.split("\n")) if " 46 ┌2" in line)))
        assert (user.cursor, user.app.screen.state.attempt.number) == (("job.events", 46), 2)


@piloted
async def test_log_text_and_names_are_never_markup(tmp_path):
    evil = "[/proc/1] [bold]x \x1b[2J"
    write(failed_job(tmp_path, f"{evil}\x9b went wrong"), {"[red] [@click=app.quit].log": evil})
    async with screen(tmp_path, sees="[/proc/1] [bold]x") as user:
        for key in "oiax":
            await user.press(key)
            await user.sees("[red]" if key == "o" else "[/proc/1]")
            assert not {"\x1b", "\x9b"} & set(user.text)
            await user.press("escape")


@pytest.mark.parametrize(
    ("path", "commands"), [(GREW, keys.JOB), (SAMPLES / "own-error", keys.JOB), (SAMPLES / "many-jobs", keys.TRIAGE)]
)
@piloted
async def test_every_command_is_in_the_palette_and_runs(path, commands):
    async with screen(path, NARROW, sees="✖") as user:
        home = user.app.screen
        assert len(list(user.app.get_system_commands(home))) == len(keys.flat(commands))
        for command in keys.flat(commands)[:-1]:
            assert home.handler(command.id), command.id
            home.action_command(command.id)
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
def test_few_colours_choose_the_terminals_palette(environment, theme):
    assert default_theme("light", environment) == theme


@piloted
async def test_following_pauses_for_a_reader_and_rings_once(tmp_path):
    events = Events().float(1)
    async with screen(write(tmp_path, {"job.events": events}), sees="following") as user:
        bells = []
        user.app.bell = lambda: bells.append(1)
        await user.press("k", "m")
        cursor = user.cursor
        write(tmp_path, {"restore.log.0": restore_log()})
        append(tmp_path / "job.events", "".join(events.tries(5).fail().lines[-4:]))
        await user.sees("paused · 38 new lines")
        assert (user.cursor, "●" in user.text) == (cursor, True)
        await user.press("F")
        append(tmp_path / "job.events", events.say("Ready to reclaim host i-0123456789").lines[-1])
        await user.sees("Ready to reclaim host")
        assert bells == [1]


@piloted
async def test_a_paused_reader_stays_with_a_log_that_is_overwritten(tmp_path):
    async with screen(
        write(tmp_path, {"job.events": Events().float(2), "restore.log.0": restore_log()}), sees="following"
    ) as user:
        await user.press("c")
        write(tmp_path, {"restore.log.0": restore_log("Something else")})
        await user.sees("restore.log.0 was")
        assert user.cursor == ("restore.log.0 (earlier)", 32)


@piloted
async def test_an_empty_folder_that_fills_later(tmp_path):
    async with screen(tmp_path, sees="Waiting for logs", follow=True) as user:
        failed_job(tmp_path)
        await user.sees("same in all 3 attempts")


@piloted
async def test_a_hung_read_leaves_the_keys_alive(monkeypatch):
    monkeypatch.setattr(limits, "KEPT_BYTES", 0)
    monkeypatch.setattr("logtui.text.lru_cache.LruCache.get", lambda *_: None)
    answers, read = threading.Event(), FileReader.read
    async with screen(SAMPLES / "criu-only", sees="bad size") as user:
        monkeypatch.setattr(FileReader, "read", lambda *arguments: answers.wait() and read(*arguments))
        read_timeout.set_impatient(True)
        try:
            await user.press("]")
            await user.sees("The disk does not answer")
            await user.press("?")
            await user.sees("Previous attempt")
        finally:
            answers.set()
            read_timeout.set_impatient(False)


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


@pytest.mark.parametrize("path", [GREW, SAMPLES / "many-jobs", SAMPLES / "toil-run"])
@piloted
async def test_no_size_is_too_small(path):
    async with screen(path, sees="✖") as user:
        for size in ((29, 24), (12, 5), (3, 2), WIDE):
            await user.pilot.resize_terminal(*size)
            await user.press("j", "?", "escape")
        await user.sees("quit")


@piloted
async def test_a_bad_regex_keeps_the_prompt_open_to_be_mended():
    async with screen(GREW, sees="bad size") as user:
        await user.press("&", *"(expect", "enter")
        await user.sees("Bad regex")
        await user.press("ctrl+r", "enter")
        await user.sees("matching (expect")


@piloted
async def test_triage_shows_a_causes_whole_advice_on_a_small_screen():
    async with screen(SAMPLES / "many-jobs", NARROW, sees="following") as user:
        await user.press("j", "i")
        await user.sees('provider.denyList "r7iz*"')
        await user.press("escape", "enter")
        await user.sees("Esc back")


@piloted
async def test_in_a_short_log_the_edge_marks_stand_beside_their_lines(tmp_path):
    async with screen(write(tmp_path, {"a.log": "one\nMemoryError\n"}), sees="ran out") as user:
        assert [line[-1] for line in user.text.split("\n") if "✖ 2 MemoryError" in line] == ["█"]


def test_shift_and_a_letter_is_refused_as_a_key():
    with pytest.raises(LogtuiError, match="write L"):
        keys.check_keymap({"next_attempt": "shift+l"})


@piloted
async def test_saving_never_offers_to_overwrite_a_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hard.md").hardlink_to(failed_job(tmp_path / "job") / "restore.log.0")
    async with screen(tmp_path / "job", sees="bad size") as user:
        await user.press("x", "s", "ctrl+u", *"hard.md", "enter")
        await user.sees("hard.md is one of the logs")
        assert "Overwrite" not in user.text
    assert (tmp_path / "hard.md").read_text() == restore_log()


@piloted
async def test_the_preview_keeps_its_report_when_the_causes_log_is_rewritten(tmp_path):
    async with screen(failed_job(tmp_path), sees="bad size") as user:
        home = user.app.screen
        await user.press("x", "y")
        before = user.app.clipboard
        write(tmp_path, {"restore.log.0": "(00.000036) Version: 3.19 (gitid 0)\n"})
        while not home.state.session.reader.snapshot.file_events.total:
            await user.pilot.pause(0.02)
        await user.press("r")
        await user.sees("Redaction is off")
        await user.press("r", "y")
        assert ("has bad size" in before, user.app.clipboard) == (True, before)


@piloted
async def test_the_preview_points_out_a_random_word_and_goes_to_it(tmp_path):
    write(tmp_path, {"a.log": f"{WORK}got Hq4wXr7TnZ2kLb9Vd back\nMemoryError\n"})
    async with screen(tmp_path, NARROW, sees="ran out") as user:
        await user.press("x")
        await user.sees("1 random-looking word is left in")
        assert "got Hq4w" not in user.text
        await user.press("n")
        await user.sees("got Hq4w")


@piloted
async def test_a_rule_that_would_hang_is_dropped_and_named(tmp_path):
    write(tmp_path, {"site.toml": SLOW_RULE, "a.log": f"{'a' * 80}!\nMemoryError\n"})
    async with screen(tmp_path / "a.log", sees="ran out", rules=[tmp_path / "site.toml"]) as user:
        await user.sees("rule 'site.slow'")
