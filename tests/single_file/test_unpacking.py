"""Where the single file unpacks, and what it does when it cannot."""

import errno
import os
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import shiv.bootstrap

from single_file.launcher import places
from single_file.launcher.copies import STAMP, CannotUnpackError, unpacked_packages

PLACE = f"logtui-unpacked-{os.geteuid()}"
SOURCE = "answer = 42\n"
ANOTHER_USER = 4242
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")


@pytest.fixture
def box(tmp_path, monkeypatch):
    """A home, a shared temporary folder, and a small archive in shiv's layout."""
    box = SimpleNamespace(home=tmp_path / "home", shared=tmp_path / "tmp", archive=tmp_path / "a.pyz")
    box.home.mkdir(mode=0o755)
    box.shared.mkdir()
    box.shared.chmod(0o1777)
    with zipfile.ZipFile(box.archive, "w") as archive:
        archive.writestr("site-packages/module.py", SOURCE)
    monkeypatch.setenv("HOME", str(box.home))
    for name in ("XDG_CACHE_HOME", "TMPDIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(places, "_SHARED_FOLDERS", (str(box.shared),))
    monkeypatch.setitem(sys.modules, "_bootstrap", shiv.bootstrap)
    return box


def unpack(box):
    return Path(unpacked_packages(str(box.archive), "build"))


def test_it_unpacks_and_compiles_in_the_cache_folder_only_once(box):
    packages = unpack(box)
    box.archive.unlink()
    assert packages == unpack(box) == box.home / ".cache" / PLACE / "build" / "site-packages"
    assert list(packages.glob("__pycache__/module.*.pyc"))


@pytest.mark.parametrize("variable", ["XDG_CACHE_HOME", "TMPDIR"])
def test_a_named_folder_comes_before_the_shared_ones(box, monkeypatch, variable):
    monkeypatch.setenv("HOME", str(box.home / "missing"))
    monkeypatch.setenv(variable, str(box.home))
    assert unpack(box).is_relative_to(box.home / PLACE)


def test_a_relative_cache_folder_is_ignored(box, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "cache")
    assert unpack(box).is_relative_to(box.home / ".cache")


def test_a_missing_home_or_temporary_folder_is_not_made(box, monkeypatch):
    box.home.rmdir()
    monkeypatch.setenv("TMPDIR", str(box.home))
    assert unpack(box).is_relative_to(box.shared) and not box.home.exists()


def swap_for_a_link(place):
    place.symlink_to(place.rename(place.with_name("elsewhere")))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (swap_for_a_link, "is a link"),
        (lambda place: place.chmod(0o770), "open to other users"),
        (lambda place: place.chmod(0o705), "open to other users"),
        (lambda place: place.parent.chmod(0o777), "another user can change it"),
        (lambda place: place.parent.parent.chmod(0o770), "another user can change it"),
        pytest.param(lambda place: os.chown(place, ANOTHER_USER, -1), "another user's", marks=as_root),
        pytest.param(lambda place: os.chown(place.parent, ANOTHER_USER, -1), "another user can", marks=as_root),
    ],
)
def test_a_copy_that_another_user_could_have_changed_is_never_used(box, spoil, reason):
    box.home.rmdir()
    assert unpack(box).is_relative_to(box.shared / PLACE)
    spoil(box.shared / PLACE)
    with pytest.raises(CannotUnpackError, match=f"nowhere to unpack .*{reason}.*XDG_CACHE_HOME"):
        unpack(box)


@as_root
def test_under_sudo_nothing_is_made_in_the_users_home(box):
    os.chown(box.home, ANOTHER_USER, -1)
    assert unpack(box).is_relative_to(box.shared) and list(box.home.iterdir()) == []


def test_a_noexec_mount_is_named_as_the_reason(box, monkeypatch):
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_flag=os.ST_NOEXEC))
    with pytest.raises(CannotUnpackError, match="mounted noexec"):
        unpack(box)


def test_a_full_cache_folder_is_left_empty_and_not_tried_again(box, monkeypatch):
    extract, tried = zipfile.ZipFile.extract, []

    def fill_the_home(archive, name, folder):
        tried.append(folder)
        extracted = extract(archive, name, folder)
        if folder.is_relative_to(box.home):
            raise OSError(errno.ENOSPC, "No space left on device")
        return extracted

    monkeypatch.setattr(zipfile.ZipFile, "extract", fill_the_home)
    assert unpack(box).is_relative_to(box.shared) and unpack(box).is_relative_to(box.shared)
    assert len(tried) == 2 and list(box.home.rglob("*.py")) == []


def test_a_copy_that_a_cleaner_has_thinned_out_is_made_again(box):
    packages = unpack(box)
    (packages.parent / STAMP).unlink()
    (packages / "module.py").unlink()
    assert (unpack(box) / "module.py").read_text() == SOURCE


def test_a_damaged_file_is_called_that(box):
    box.archive.write_bytes(box.archive.read_bytes().replace(b"42", b"43"))
    with pytest.raises(CannotUnpackError, match="damaged"):
        unpack(box)
