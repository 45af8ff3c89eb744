"""The manual: its links resolve, and its examples work when they are pasted."""

import re
from urllib.parse import unquote

import pytest

from logtui.settings import load_settings
from tests.compose import GREW, ROOT, SAMPLES, write
from tests.ui.pilot import piloted, screen

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", SAMPLES / "README.md", *sorted(DOCS.rglob("*.md"))]
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")


def examples(page, language):
    return [text for kind, text in FENCED.findall((DOCS / page).read_text()) if kind == language]


def links(page):
    """The files and anchors of this repository that a page links to."""
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", page.read_text()))
    for address in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        path, _, anchor = unquote(address).partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", FENCED.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    assert [(path, anchor) for path, anchor in links(page) if anchor and anchor not in anchors(path)] == []


def test_every_page_can_be_reached_from_the_readme():
    listed = {path for path, _ in links(ROOT / "README.md")}
    reached = listed | {path for page in listed if page.suffix == ".md" and page.exists() for path, _ in links(page)}
    assert set(PAGES) - reached - {ROOT / "README.md"} == set()


def test_the_command_lines_page_has_every_option(logtui, capsysbinary):
    with pytest.raises(SystemExit):
        logtui("--help")
    options = set(re.findall(r"--[a-z-]+", capsysbinary.readouterr().out.decode())) - {"--help"}
    assert options and options - set(re.findall(r"--[a-z-]+", (DOCS / "command-line.md").read_text())) == set()


@pytest.mark.parametrize("form", ["--summary", "--markdown", "--json"])
def test_the_example_settings_work_as_pasted_and_change_nothing(logtui, config, tmp_path, monkeypatch, form):
    monkeypatch.setenv("HOME", str(tmp_path))
    without = logtui(GREW, form)
    write(config, {"config.toml": examples("settings.md", "toml")[0]})
    assert logtui(GREW, form) == (0, without.out, "")
    assert [path.name for path in config.iterdir()] == ["config.toml"] and list(tmp_path.iterdir()) == []
    settings = load_settings()
    assert not (settings.send or settings.commands or settings.incidents)


def test_the_example_settings_work_with_every_line_uncommented(logtui, config, tmp_path):
    write(config, {"config.toml": re.sub(r"(?m)^# ", "", examples("settings.md", "toml")[0])})
    result = logtui(write(tmp_path, {"a.log": "FATAL: PRJ-12 has no input\n"}), "--markdown")
    assert (result.status, result.err) == (0, "") and "[project-1]" in result.out
    assert (config / "incidents.db").exists() and load_settings().send


@piloted
async def test_the_example_keys_and_theme_work_on_the_screen(config):
    settings, theme = examples("settings.md", "toml")
    write(config, {"config.toml": settings, "themes/mine.toml": theme})
    async with screen(GREW, sees="bad size") as user:
        for key, log in (("]", 1), ("L", 2), ("[", 1), ("H", 0)):
            await user.press(key)
            assert user.cursor[0] == f"restore.log.{log}"
        await user.press("T", "G", "enter")
        assert user.app.screen.palette.colours["cause"] == "#b00020"


@pytest.mark.parametrize(
    ("name", "example"),
    [
        *(("rules.toml", example) for example in examples("rules.md", "toml")),
        ("rules/forge.toml", examples("declaring-a-system.md", "toml")[0]),
        ("rules/forge.toml", "\n".join(examples("declaring-a-system.md", "toml"))),
        *(("config.toml", example) for page in ("advice.md", "sources.md") for example in examples(page, "toml")),
    ],
    ids=lambda text: text if "\n" not in text else "",
)
def test_the_other_examples_load_without_a_warning(logtui, config, name, example):
    write(config, {name: example})
    result = logtui(SAMPLES / "own-error", "--summary")
    assert (result.status, result.err) == (0, "")


@piloted
async def test_the_walk_through_quotes_the_screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    evidence, tabs, command, causes = examples("walkthrough.md", "text")

    def missing(user, quoted):
        shown = " ".join(user.text.split())
        return [line for line in quoted.splitlines() if " ".join(line.rstrip("…").split()) not in shown]

    async with screen(GREW, (120, 32), sees="bad size") as user:
        await user.sees("7,175 lines")
        assert missing(user, evidence + tabs) == []
        await user.press("x")
        await user.sees("Redacted: 1 IP address")
        await user.press("s", "enter")
        await user.sees("gh issue create")
        assert missing(user, command) == []
    async with screen(SAMPLES / "many-jobs", (120, 32), sees="29 jobs · 24 failed") as user:
        assert missing(user, causes) == []
