"""Whole runs on a real pty."""

import os
import re
import shlex
import signal
import subprocess
import sys
import time

import pytest

from tests.compose import ROOT, SAMPLES, Events, append, write
from tests.terminal import FAST_LOGTUI, LOGTUI, terminal

GREW = shlex.quote(str(SAMPLES / "file-grew"))
WRITER = """
import sys, time
from pathlib import Path
from tests.compose import Events, append, restore_log
folder, events = Path(sys.argv[1]), Events().leave()
for step in (events.arrive, lambda: events.restores(5), lambda: events.restores(5), events.fail):
    sys.stdin.readline()
    known = len(events.lines)
    append(folder / "job.events", "".join(step().lines[known:]))
    if "ready to resume" in events.lines[-1]:
        append(folder / f"restore.log.{len(list(folder.glob('restore*')))}", restore_log())
"""


@pytest.mark.parametrize(("way_out", "status"), [("q", 0), ("\x03", 0), (signal.SIGTERM, 143), (signal.SIGHUP, 129)])
def test_every_way_out_restores_the_terminal_and_leaves_nothing(tmp_path, way_out, status):
    with terminal(f"{LOGTUI} --demo", TMPDIR=str(tmp_path)) as run:
        run.shows("following")
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o700]
        run.type(way_out) if isinstance(way_out, str) else run.process.send_signal(way_out)
        assert (run.status(), run.is_restored(), os.listdir(tmp_path)) == (status, True, [])


@pytest.fixture
def held_at_first_frame(tmp_path):
    """A run on the usual job whose import of Textual waits, and the function that lets that go on."""
    os.mkfifo(gate := tmp_path / "gate")
    program = f"""
import sys, logtui.cli.main
sys.addaudithook(lambda event, details: event == "import" and details[0] == "textual" and open({str(gate)!r}).read())
sys.exit(logtui.cli.main.main())
"""
    with terminal(f"{shlex.join([sys.executable, '-c', program])} {GREW}") as run:
        run.shows("has bad size 14096")
        yield run, lambda: gate.write_text("")


def test_the_verdict_comes_before_textual_and_keys_typed_at_it_are_kept(held_at_first_frame):
    run, go_on = held_at_first_frame
    run.shows("┏━ ✖ A file changed size after the checkpoint")
    run.type("/Receive fd\r?")
    go_on()
    run.shows("Previous, next try")
    run.type("qq")
    assert (run.status(), run.is_restored(), run.output.count(b"\x1b[?1049h")) == (0, True, 1)


def test_a_signal_at_the_first_frame_restores_the_terminal(held_at_first_frame):
    run, _ = held_at_first_frame
    run.process.terminate()
    assert (run.status(), run.has_its_modes()) == (143, True)
    assert run.output.rfind(b"\x1b[?1049l") > run.output.rfind(b"\x1b[?1049h") >= 0


def test_closing_the_terminal_ends_the_program(tmp_path):
    with terminal(f"{LOGTUI} --demo", TMPDIR=str(tmp_path)) as run:
        run.shows("following")
        run.hang_up()
        assert (run.status() != 0, os.listdir(tmp_path)) == (True, [])


def test_a_crash_restores_the_terminal_and_prints_no_log_contents():
    sabotage = "import sys, logtui.cli.main, logtui.ui.panes.log_pane as pane;"
    sabotage += "pane.LogPane.action_top = lambda self: int(self._state.job.cause.text);"
    sabotage += "sys.exit(logtui.cli.main.main())"
    with terminal(f"{shlex.join([sys.executable, '-c', sabotage])} {GREW}") as run:
        run.shows("bad size")
        run.type("g")
        assert (run.status(), run.is_restored()) == (1, True)
        last_words = run.output.rpartition(b"\x1b[?1049l")[2]
        assert (b"internal error (ValueError" in last_words, b"bad size" in last_words) == (True, False)


@pytest.mark.parametrize("command", ["{logtui} - < <({cat})", "{logtui} <({cat})"])
def test_a_pipe_leaves_the_keyboard_alive(command):
    with terminal(command.format(logtui=LOGTUI, cat=f"cat {GREW}/job.events; sleep 5")) as run:
        run.shows("FailToComplete")
        run.type("?")
        run.shows("Previous, next try")


@pytest.mark.parametrize("polling", ["", "1"], ids=["with notifications", "by polling alone"])
def test_follows_a_float_that_another_process_writes(tmp_path, polling):
    write(tmp_path, {"job.events": Events().leave()})
    writer = subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdin=subprocess.PIPE, bufsize=0, cwd=ROOT)
    with writer, terminal(f"{FAST_LOGTUI} {tmp_path}", LOGTUI_POLL=polling) as run:
        for phase in ("for an instance", "to restore", "✖ try 1", "try 2 failed"):
            run.shows(phase)
            assert not run.bells
            writer.stdin.write(b"\n")
        run.shows("FailToComplete")
        run.shows("same in both attempts")
        run.until(lambda: run.bells)
        assert run.bells == [1]


def test_no_color_draws_in_the_terminals_own_colours():
    with terminal(f"{LOGTUI} {GREW}", NO_COLOR="1") as run:
        run.shows("bad size")
        run.type("?")
        run.shows("Previous, next try")
        run.type("q\x10")
        run.shows("Find a command")
        run.shows("Next error")
        assert not re.search(rb"\x1b\[(?:\d+;)*[34][0-8](?:;\d+)*m", run.output)


def test_an_empty_pipe_is_not_good_news():
    with terminal(f"{LOGTUI} - < <(true)") as run:
        run.shows("Nothing has been logged")
        run.type("q")
        assert run.status() == 2


def test_the_screen_is_drawn_again_after_ctrl_z():
    with terminal(f"{LOGTUI} {GREW}") as run:
        run.shows("bad size")
        run.type("\x1a")
        run.until(run.is_restored)
        before = len(run.output)
        run.process.send_signal(signal.SIGCONT)
        run.until(lambda: b"FailToComplete" in run.output[before:])


def test_a_run_that_was_stopped_for_a_while_goes_on_without_a_traceback(tmp_path):
    write(tmp_path, {"job.log": "started\n"})
    with terminal(f"{LOGTUI} {tmp_path}/job.log --follow --print") as run:
        run.shows("started")
        run.process.send_signal(signal.SIGSTOP)
        time.sleep(1.2)  # past the end of any wait that was under way
        run.process.send_signal(signal.SIGCONT)
        append(tmp_path / "job.log", "went on\n")
        run.shows("went on")
        run.process.send_signal(signal.SIGTERM)
        assert (run.status(), b"Traceback" in run.output) == (143, False)


def test_with_256_colours_the_dark_theme_stays_grey():
    with terminal(f"{LOGTUI} {GREW}", COLORTERM="") as run:
        run.shows("bad size")
        assert min(map(int, re.findall(rb"48;5;(\d+)", run.output))) >= 232


@pytest.mark.parametrize(("way_out", "status"), [("q", 0), (signal.SIGTERM, 143)])
def test_a_watcher_that_stalls_with_the_interpreters_lock_freezes_nothing(tmp_path, way_out, status):
    stall = f"open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid())); ctypes.PyDLL(None).sleep(100)"
    write(tmp_path, {"watchfiles.py": f"import ctypes, os\ndef watch(*_, **__): {stall}"})
    with terminal(f"{LOGTUI} {GREW}", PYTHONPATH=str(tmp_path)) as run:
        run.until((tmp_path / "pid").exists)
        run.type("?")
        run.shows("Previous, next try")
        run.type("qq") if way_out == "q" else run.process.send_signal(way_out)
        assert (run.status(), run.is_restored()) == (status, True)
        state = ["ps", "-o", "state=", "-p", (tmp_path / "pid").read_text()]
        run.until(lambda: subprocess.run(state, capture_output=True, check=False).stdout[:1] in b"Z")


def test_a_note_that_is_typed_just_before_quitting_is_kept(analysis_of, tmp_path):
    file = tmp_path / "incidents.db"
    with terminal(f"{LOGTUI} {GREW} --incidents {shlex.quote(str(file))}") as run:
        run.shows("seen once")
        run.type("ATicket 812\rRq")
        assert run.status() == 0
    (incident,) = analysis_of("--incidents", file)["incidents"]
    assert (incident["note"], incident["status"]) == ("Ticket 812", "solved")


def test_keys_that_are_typed_before_a_screen_is_up_reach_its_prompt():
    with terminal(f"{LOGTUI} {GREW}") as run:
        run.type("&mnt\r")
        run.shows("matching mnt ×")
    with terminal(f"{LOGTUI} {shlex.quote(str(SAMPLES / 'many-jobs'))}") as run:
        run.shows("following")
        run.type("j\r&instance\r")
        run.shows("matching instance ×")
