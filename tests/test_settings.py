"""Reading the settings file, and saving a theme in it."""

from dataclasses import replace

import pytest

from logtui.settings import load_settings, remember_theme
from tests.compose import GREW, write


def test_faulty_settings_are_named(refusal, config):
    write(config, {"config.toml": "them = 'x'"})
    assert "config.toml: unknown key 'them'" in refusal(GREW)


def test_a_timeout_with_a_fraction_is_told_to_be_whole(refusal, config):
    write(config, {"config.toml": "timeout = 2.5"})
    assert "timeout must be a whole number" in refusal(GREW)


@pytest.mark.parametrize(
    "setting",
    [
        "",
        "theme = 'dark'\n",
        'theme = """dark"""\n',
        "'theme' = '''\ndark'''\n",
        'root = """\n[not a table]\ntheme = "x"\n"""\n',
    ],
)
@pytest.mark.parametrize(
    "as_saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "Windows"]
)
def test_remembering_a_theme_keeps_the_rest_of_the_settings(config, setting, as_saved):
    write(config, {"config.toml": as_saved(f"# mine\n{setting}[keys]\ntheme = 'T'\n")})
    before = load_settings()
    remember_theme("light")
    assert load_settings() == replace(before, theme="light")
    assert "# mine" in (config / "config.toml").read_text()
