"""Telling a mount whose locks other machines do not see, where two writers of one file would undo each other's work."""

import os
from contextlib import suppress
from pathlib import Path

MOUNT_TABLE = Path("/proc/self/mountinfo")
_WITHOUT_SHARED_LOCKS = frozenset(
    {f"fuse.{name}" for name in ("s3fs", "gcsfuse", "goofys", "geesefs", "rclone", "sshfs")}
    | {"nolock", "local_lock=all", "local_lock=posix", "localflock", "noflock", "nobrl"}
)
"""The types of such mounts, and the options that make one of NFS, Lustre or SMB."""


def why_locks_are_not_shared(path: Path) -> str:
    """The type or the option of a file's mount that keeps its locks local. Empty if there is none, or off Linux."""
    with suppress(OSError):
        device = os.stat(os.path.dirname(os.path.realpath(path))).st_dev
        for line in MOUNT_TABLE.read_text(errors="replace").splitlines():
            mount, _, file_system = line.partition(" - ")
            if mount.split()[2:3] == [f"{os.major(device)}:{os.minor(device)}"]:
                kind, *_, options = file_system.split()
                return next((word for word in (kind, *options.split(",")) if word in _WITHOUT_SHARED_LOCKS), "")
    return ""
