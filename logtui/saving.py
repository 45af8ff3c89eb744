"""Writing a file so that it holds either all that it held before or all that is new."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EIO)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` if the block ends well. Links are followed, and permissions kept."""
    try:
        earlier = path.stat()
    except FileNotFoundError:
        earlier = None
    if earlier and not stat.S_ISREG(earlier.st_mode):  # a pipe or a device has nothing to lose
        with path.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    if earlier and not os.access(target, os.W_OK):
        raise PermissionError(0, "Permission denied")
    with ExitStack() as cleanup:
        draft = _draft_for(target, cleanup)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        has_other_names = earlier and earlier.st_nlink > 1
        if has_other_names or not _rename(draft, target, earlier):
            shutil.copyfile(draft, target)


def _rename(draft: Path, target: Path, earlier: os.stat_result | None) -> bool:
    """False if the file or its folder is someone else's, or the mount cannot rename."""
    try:
        if earlier:
            _take_permissions(draft, earlier)
        draft.replace(target)
    except OSError as error:
        if error.errno in _DISK_FAULTS:
            raise
        return False
    return True


def _draft_for(target: Path, cleanup: ExitStack) -> Path:
    """An empty file beside the target or, if that exists in a folder that takes no new file, a temporary one."""
    draft = target.with_name(f".logtui-{os.urandom(6).hex()}")
    exists = target.exists()
    try:
        draft.touch(0o600 if exists else 0o666, exist_ok=False)
    except PermissionError:
        if not exists:
            raise
        import tempfile

        draft = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="logtui-")), "draft")
    cleanup.callback(_remove, draft)
    return draft


def _take_permissions(draft: Path, earlier: os.stat_result) -> None:
    status = draft.stat()
    if (status.st_uid, status.st_gid) != (earlier.st_uid, earlier.st_gid):
        os.chown(draft, earlier.st_uid, earlier.st_gid)
    draft.chmod(stat.S_IMODE(earlier.st_mode))


def _remove(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
