"""Listing a folder."""

from logtui.sources.listing import list_folder
from tests.compose import write


def test_files_are_in_natural_order(tmp_path):
    names = ["2", "10", "10a", "a", "a1", "a" + "9" * 40, "log", "log.2", "log.2.gz", "log.10", "log.x", "log²"]
    write(tmp_path, dict.fromkeys(reversed(names), ""))
    assert [path.name for path in list_folder(tmp_path).files] == names
