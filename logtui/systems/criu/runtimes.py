"""The container runtimes that run CRIU: how each is recognised, and how its users reach CRIU's options and logs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from logtui.logs.found_log import FoundLog

CONTAINER_OUTPUT = "ctr.log"
"""The name of the file in which podman keeps a container's output, beside CRIU's logs."""

_FAILURE_REPORT = re.compile(
    r"criu failed: |CRIU (?:restoring|checkpointing|pre-dump) failed|--- excerpt from CRIU log"
    r"|Error: (?:OCI runtime error: )?(?:\S{0,80}/)?(?:crun|runc): |(?:crun|runc) checkpoint .{0,2000}` failed"
    r"|Error response from daemon: .{0,200}(?:heckpoint|restore|container pid)"
    r"|Error: .{0,200}(?:checkpoint/restore|cannot (?:checkpoint|restore)|ing a container requires root)"
    r"|failed to (?:checkpoint|restore) container"
)
_FAILURE_REPORT_WORDS = ("riu failed", "CRIU ", "Error: ", "from daemon", "failed to ")
"""One of these is in every report of failure. They are much quicker to look for."""
_QUOTED_FIRST_ERROR = re.compile(r"crun: \(\d{2,9}\.\d{4,6}\) ")
_CONTAINER_SIGN = re.compile(r"RPC settings with values from /etc/criu/|-containers/\w{1,64}/userdata|criu-dump\.log")
"""Text or a path that shows that a runtime ran CRIU. Other traces of one are also there if CRIU ran in a container."""
_PODMAN_SIGN = re.compile(
    r"libpod|podman|OCI runtime error|OCI permission denied|Error: (?:crun: |runc: |`/)|/ctr\.log\b"
)
_MMCLOUD_FILE = "job.events"
_CONFIG_FILE = "/etc/criu/runc.conf"
_KEEP_LOG = f"add the line `log-file /tmp/criu.log` to {_CONFIG_FILE} and try again"


class Runtime(NamedTuple):
    """A way of running CRIU, with advice for its users. In the advice, `{}` is an option without the dashes."""

    by_option: str
    """How to set one of CRIU's options."""
    how_to_find_log: str
    by_own_flag: str = ""
    """How to set one of `own_flags`."""
    own_flags: tuple[str, ...] = ()
    """The options of CRIU's for which the runtime has a flag of the same name."""

    def how_to_set(self, option: str) -> str:
        """A sentence that says how to set an option, such as "ghost-limit 1G"."""
        return (self.by_own_flag if option in self.own_flags else self.by_option).replace("{}", option)


_PODMAN_FLAGS = ("tcp-established", "tcp-close", "file-locks")
PODMAN = Runtime(
    by_option=f"podman has no flag for that: add the line `{{}}` to {_CONFIG_FILE}"
    " (crun prefers crun.conf, and before 1.26 reads only default.conf).",
    by_own_flag="podman's flag for that is `--{}`.",
    own_flags=_PODMAN_FLAGS,
    how_to_find_log="Open CRIU's dump.log or restore.log, which podman keeps after a failure in the container's"
    " userdata folder: see StaticDir in `podman inspect`.",
)
MMCLOUD = Runtime(
    by_option=f"MMCloud runs CRIU through podman, so the line `{{}}` must be in {_CONFIG_FILE} on its instances.",
    how_to_find_log="Open the dump.log or restore.log in the job's folder.",
)
OTHER_RUNTIME = Runtime(
    by_option=f"To set that under docker, Kubernetes or runc, add the line `{{}}` to {_CONFIG_FILE}.",
    how_to_find_log=f"Open the CRIU log that the message names. If it names none or that is gone, {_KEEP_LOG}.",
)
UNKNOWN_RUNTIME = Runtime(
    by_option=f"Give criu `--{{}}`; under podman or docker, add the line `{{}}` to {_CONFIG_FILE}.",
    by_own_flag=f"Give criu or podman `--{{}}`; under docker, add the line `{{}}` to {_CONFIG_FILE}.",
    own_flags=_PODMAN_FLAGS,
    how_to_find_log=f"Open CRIU's own log. If a runtime has removed it, {_KEEP_LOG}.",
)


def is_runtime_message(text: str) -> bool:
    """Whether the text holds a container runtime's report that a checkpoint or a restore failed."""
    return any(word in text for word in _FAILURE_REPORT_WORDS) and bool(_FAILURE_REPORT.search(text))


def quotes_first_error(text: str) -> bool:
    """Whether the text holds podman's report of a failure under crun, which is one Error line of CRIU's."""
    return bool(_QUOTED_FIRST_ERROR.search(text))


def detect_runtime(files: Sequence[FoundLog]) -> Runtime:
    """The runtime that ran CRIU, going by the paths of a job's files and the text at their ends."""
    if any(file.usual_name == _MMCLOUD_FILE for file in files):
        return MMCLOUD
    texts = [text for file in files for text in (str(file.path), file.sample.text)]
    if not any(_CONTAINER_SIGN.search(text) or is_runtime_message(text) for text in texts):
        return UNKNOWN_RUNTIME
    return PODMAN if any(map(_PODMAN_SIGN.search, texts)) else OTHER_RUNTIME
