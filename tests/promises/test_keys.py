"""The release's commands keep their names under [keys], and their default keys."""

import pytest

from logtui.ui.keys import EXPORT, JOB, LIST, PAGE, TRIAGE, WAITING, check_keymap
from tests.compose import write
from tests.promises.release import GREW, recorded, screen

KEYS = recorded("keys.json")
SCREENS = {"job": JOB, "triage": TRIAGE, "list": LIST, "page": PAGE, "export": EXPORT, "waiting": WAITING}
# Each step has a screen, a command, and words that are not on the terminal until the command has run.
TOUR = [
    ("job", "next_attempt", "line 9,115"),
    ("job", "previous_attempt", "line 9,109"),
    ("job", "errors_only", "errors only ×"),
    ("job", "unfilter", "7,175 lines"),
    ("job", "help", "Previous, next try"),
    ("page", "close", "Requeue job"),
    ("job", "export", "Redacted: 1 IP address"),
    ("export", "redaction", "Redaction is off"),
    ("export", "scope", "Only this try"),
    ("export", "copy_command", "Save the report first"),
    ("export", "save", "Save as"),
]


@pytest.mark.parametrize("name", KEYS)
def test_each_default_key_belongs_to_the_same_command_and_no_other(name):
    for command_name, keys in KEYS[name].items():
        for key in keys:
            owners = [command.id for command in SCREENS[name].by_id.values() if key in command.keys.split(",")]
            assert owners == [command_name], key


def test_every_command_can_be_given_another_key():
    for name in {name for commands in KEYS.values() for name in commands}:
        check_keymap({name: "f9"})


@pytest.mark.parametrize("name", ["job", "triage"])
def test_settings_that_spell_out_the_default_keys_are_accepted(name):
    others = KEYS["triage" if name == "job" else "job"]
    check_keymap({command: ",".join(keys) for command, keys in KEYS[name].items() if others.get(command, keys) == keys})


def take_tour(key_for):
    with screen(GREW) as run:
        run.shows("line 9,109")
        for name, command, words in TOUR:
            key = key_for(name, command)
            run.type({"backspace": "\x7f", "escape": "\x1b"}.get(key, key))
            run.shows(words)


def test_default_keys_run_their_commands():
    take_tour(lambda name, command: KEYS[name][command][0])


def test_commands_run_on_the_keys_that_are_stored_under_their_names(config):
    keys = dict(zip((command for _, command, _ in TOUR), "0123456789X", strict=True))
    write(config, {"config.toml": "[keys]\n" + "".join(f'{command} = "{key}"\n' for command, key in keys.items())})
    take_tour(lambda _, command: keys[command])


def test_a_key_stored_for_searching_leaves_the_previews_keys_alone(config):
    write(config, {"config.toml": '[keys]\nnext_match = "r"'})
    with screen(GREW) as run:
        for keys, words in (("", "line 9,109"), ("x", "Redacted: 1 IP address"), ("rc", "Save the report first")):
            run.type(keys)
            run.shows(words)
        run.shows("characters, as of")
        assert b"Redaction is off" in run.output
