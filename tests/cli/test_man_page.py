"""The page that `--man` prints."""

import re
import shutil
import subprocess

import pytest

from logtui.cli.arguments import ExitStatus, shared_parser
from tests.compose import GREW, ROOT


@pytest.fixture
def sections(logtui):
    """The text of each of the page's sections, without changes of font and with plain hyphens."""
    plain = re.sub(r"\\f[BIR]", "", logtui("--man").out).replace(r"\-", "-")
    return dict(section.split("\n", 1) for section in plain.split("\n.SH ")[1:])


def terms_of(section):
    return re.findall(r"(?m)^\.TP\n(.*)", section)


def test_it_has_the_usual_sections_in_the_usual_order(sections):
    usual = ["NAME", "SYNOPSIS", "DESCRIPTION", "OPTIONS", "EXIT STATUS", "ENVIRONMENT", "FILES", "EXAMPLES"]
    assert list(sections) == usual


def test_every_option_of_the_help_has_an_entry(sections):
    flag = r"(?<![\w-])--?[a-zA-Z][\w-]*"
    in_help = set(re.findall(flag, shared_parser().format_help().replace("man -l", "")))
    assert "--man" in in_help and set(re.findall(flag, " ".join(terms_of(sections["OPTIONS"])))) == in_help


@pytest.mark.parametrize("term", ["-o, --output FILE", "--note ID TEXT", "--demo [fleet]", "--wait"])
def test_an_option_is_shown_with_what_it_takes(sections, term):
    assert term in terms_of(sections["OPTIONS"])


def test_it_has_the_examples_of_the_help(sections):
    assert terms_of(sections["EXAMPLES"]) == re.findall(r"(?m)^  (logtui .*?)  ", shared_parser().format_help())


def test_every_exit_status_is_explained(sections):
    assert terms_of(sections["EXIT STATUS"]) == ["0", *(str(status.value) for status in ExitStatus), "128+N"]


def test_every_variable_of_logtuis_own_is_explained(sections):
    source = "".join(path.read_text() for path in (ROOT / "logtui").rglob("*.py"))
    read = set(re.findall(r'environ\.get\("(LOGTUI_\w+)', source))
    assert read and read <= set(terms_of(sections["ENVIRONMENT"]))


def test_it_is_ascii_so_that_any_man_can_show_it(logtui):
    assert logtui("--man").out.isascii()


@pytest.mark.skipif(not shutil.which("groff"), reason="groff is not installed")
def test_groff_typesets_it_without_a_warning(logtui):
    command = ["groff", "-man", "-ww", "-Tutf8", "-P-cbou"]
    typeset = subprocess.run(command, input=logtui("--man").out, capture_output=True, text=True, check=True)
    assert typeset.stderr == "" and "'2024-02-21 04:00'" in " ".join(typeset.stdout.split())


def test_it_goes_with_no_other_argument(refusal):
    assert "--man only prints its page, and does not go with" in refusal("--man", GREW)
