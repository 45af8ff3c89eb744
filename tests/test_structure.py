"""Rules for the source itself that neither ruff nor the import linter can check."""

import ast
import inspect
import re
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pkgutil import walk_packages

from textual.dom import DOMNode

from logtui import __version__
from logtui.systems.registry import KNOWN_SYSTEMS
from tests.compose import ROOT

PACKAGE = ROOT / "logtui"
MODULES = sorted(PACKAGE.rglob("*.py"))
# The registry lists the systems, the help says which there are, and a declared system's logs may hold Slurm's lines.
MAY_NAME_SYSTEMS = (
    PACKAGE / "systems" / "registry.py",
    PACKAGE / "systems" / "declared" / "attempts.py",
    PACKAGE / "cli" / "arguments.py",
)
ALSO_PLATFORMS = {"airflow", "kubernetes", "systemd"}
"""The systems that also wrap other logs, or whose names redaction must know."""


def test_every_module_and_class_has_a_docstring():
    undescribed = [
        f"{path.relative_to(ROOT)} {getattr(node, 'name', '')}"
        for path in MODULES
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Module | ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert MODULES and undescribed == []


def test_no_two_classes_share_a_name():
    nodes = (node for path in MODULES for node in ast.walk(ast.parse(path.read_text())))
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert names and [name for name, count in names.items() if count > 1] == []


def test_the_tests_have_a_folder_for_each_layer():
    layers = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert layers and layers <= {path.parent.name for path in (ROOT / "tests").glob("*/test_*.py")}


def test_only_a_systems_package_names_it_or_its_files():
    names = [name for system in KNOWN_SYSTEMS for name in (system.name, *system.layout.file_names)]
    names = [name for name in names if name not in ALSO_PLATFORMS]
    any_name = re.compile("|".join(map(re.escape, names)), re.IGNORECASE)
    packages = [PACKAGE / "systems" / system.name for system in KNOWN_SYSTEMS]
    elsewhere = [path for path in MODULES if path.parent not in packages and path not in MAY_NAME_SYSTEMS]
    named = [f"{path.relative_to(ROOT)}: {name}" for path in elsewhere for name in any_name.findall(path.read_text())]
    assert elsewhere and named == []


def test_the_changelog_starts_with_this_series_of_versions():
    latest = re.search(r"(?m)^## (\d+\.\d+)\.", (ROOT / "CHANGELOG.md").read_text())[1]
    assert __version__.startswith(f"{latest}.")


def test_a_usual_job_imports_nothing_that_it_has_no_use_for():
    program = "import sys, logtui.cli.main, logtui.ui.terminal; logtui.cli.main.main(); print(*sys.modules)"
    command = [sys.executable, "-c", program, ROOT / "samples/file-grew", "--summary"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split()
    unwanted = re.compile(r"textual|multiprocessing|sqlite3|regex|.*\.(?:collector|paste|prose|roster)")
    assert "logtui.ui.first_frame" in modules
    assert list(filter(unwanted.fullmatch, modules)) == []


def test_no_widget_uses_a_private_name_of_textuals():
    modules = (import_module(module.name) for module in walk_packages([str(PACKAGE / "ui")], "logtui.ui."))
    classes = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    ours = [each for each in classes if issubclass(each, DOMNode) and each.__module__.startswith("logtui")]
    used = []
    for widget in ours:
        base = next(each for each in widget.__mro__ if each.__module__.startswith("textual"))
        names = set(re.findall(r"(?:\.|def )(_[a-z]\w*)", inspect.getsource(widget)))
        used += [f"{widget.__name__}.{name}" for name in names & {*dir(base), *vars(base())}]
    assert ours and used == []
