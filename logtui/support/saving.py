"""Writing a file so that it holds either all of its old contents or all of the new."""

import errno
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EIO)
"""Errors after which copying over the target would probably fail too, and lose its contents."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a draft file that replaces `path` if the `with` block ends without an error.

    Links are followed, and permissions are kept. Where the draft cannot be renamed into place, it is copied.
    """
    try:
        existing = path.stat()
    except FileNotFoundError:
        existing = None
    if existing and not stat.S_ISREG(existing.st_mode):  # a pipe or a device has nothing to lose
        with path.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    if existing and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "Permission denied")
    with ExitStack() as cleanup:
        draft = _create_draft(target, cleanup)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        # Renaming would leave the old contents under the other names.
        has_hard_links = existing is not None and existing.st_nlink > 1
        if has_hard_links or not _try_rename(draft, target, existing):
            shutil.copyfile(draft, target)


def _try_rename(draft: Path, target: Path, existing: os.stat_result | None) -> bool:
    """Rename the draft over the target, and return whether that worked.

    It does not if the file or its folder is someone else's, or the mount cannot rename.
    """
    try:
        if existing:
            _copy_permissions(draft, existing)
        draft.replace(target)
    except OSError as error:
        if error.errno in _DISK_FAULTS:
            raise
        return False
    return True


def _create_draft(target: Path, cleanup: ExitStack) -> Path:
    """Create an empty file beside the target, which `cleanup` removes.

    If the target exists in a folder that takes no new file, the draft is in a temporary folder instead.
    """
    draft = target.with_name(f".logtui-{os.urandom(6).hex()}")
    exists = target.exists()
    try:
        draft.touch(0o600 if exists else 0o666, exist_ok=False)
    except PermissionError:
        if not exists:
            raise
        draft = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="logtui-")), "draft")
    cleanup.callback(_remove, draft)
    return draft


def _copy_permissions(draft: Path, existing: os.stat_result) -> None:
    status = draft.stat()
    if (status.st_uid, status.st_gid) != (existing.st_uid, existing.st_gid):
        os.chown(draft, existing.st_uid, existing.st_gid)
    draft.chmod(stat.S_IMODE(existing.st_mode))


def _remove(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
