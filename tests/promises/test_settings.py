"""Settings and themes that were stored with the release still have their effect."""

import tomllib

import pytest

from logtui.ui.themes import load_palette
from tests.compose import JOB_ID, failed_job, write
from tests.promises.release import GREW, draws_in, recorded, screen, text

DOCUMENTED = text("settings/documented.toml")
ROOT_SETTING = tomllib.loads(DOCUMENTED)["root"]


@pytest.mark.parametrize("name", ["documented", "remembered"])
def test_the_stored_theme_is_used(config, name):
    write(config, {"config.toml": text(f"settings/{name}.toml")})
    with screen(GREW) as run:
        draws_in(run, load_palette("light").colours["background"])


def test_a_job_id_is_looked_for_under_the_stored_root(job, config, tmp_path):
    write(config, {"config.toml": DOCUMENTED.replace(ROOT_SETTING, str(tmp_path))})
    folder = failed_job(tmp_path / JOB_ID)
    assert job(JOB_ID)["path"] == str(folder)


def test_stored_keys_replace_the_default_ones(config):
    write(config, {"config.toml": DOCUMENTED})
    with screen(GREW) as run:
        run.shows("H L try")
        for keys, cause in (("]L", "line 9,115"), ("\x0e", "line 9,117"), ("[H", "line 9,115")):
            run.type(keys)
            run.shows(cause)


def test_a_stored_pattern_is_redacted_under_its_name(logtui, config, tmp_path):
    write(tmp_path, {"a.log": "loading PRJ-4711\nMemoryError\n"})
    assert "loading PRJ-4711" in logtui(tmp_path, "--markdown").out
    write(config, {"config.toml": DOCUMENTED})
    assert "loading [project-1]" in logtui(tmp_path, "--markdown").out


def test_only_the_value_group_of_a_stored_pattern_is_redacted(logtui, config, tmp_path):
    write(config, {"config.toml": "[redact]\ndonor = 'from donor (?P<value>\\w+)'"})
    write(tmp_path, {"a.log": "reads from donor D17\nMemoryError\n"})
    assert "reads from donor [donor-1]" in logtui(tmp_path, "--markdown").out


def test_an_own_theme_changes_only_its_colours_of_the_one_it_extends(config):
    write(config, {"themes/mine.toml": text("themes/documented.toml")})
    mine, light = load_palette("mine"), load_palette("light")
    assert (mine.is_dark, mine.colours) == (False, {**light.colours, "cause": "#b00020"})


def test_an_own_theme_may_set_every_colour(config):
    theme = text("themes/every-colour.toml")
    write(config, {"themes/mine.toml": theme})
    mine = load_palette("mine")
    assert not mine.is_dark
    assert mine.colours.items() >= tomllib.loads(theme)["colours"].items()


@pytest.mark.parametrize("name", ["documented", "every-colour"])
def test_an_own_theme_reaches_the_screen(config, name):
    theme = text(f"themes/{name}.toml")
    write(config, {"themes/mine.toml": theme, "config.toml": 'theme = "mine"'})
    with screen(GREW) as run:
        draws_in(run, tomllib.loads(theme)["colours"]["cause"])


@pytest.mark.parametrize(("name", "theme"), recorded("themes/built-in.json").items())
def test_a_built_in_theme_can_be_chosen_and_extended(logtui, config, name, theme):
    write(config, {"themes/mine.toml": f'extends = "{name}"'})
    assert logtui(GREW, "--theme", name).status == 0
    assert load_palette(name).is_dark == theme["dark"]
    assert load_palette("mine").colours == load_palette(name).colours
