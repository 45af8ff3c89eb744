"""The sources for arguments that are no local paths: a job's id or link, a host, a bucket, or a user's command."""

import os
import re
import time

from logtui.discovery.remote_logs import RemoteLogs
from logtui.settings import Settings
from logtui.sources.command import CommandMirror
from logtui.sources.file_mirror import FileMirror
from logtui.sources.mirror import Mirror
from logtui.sources.object_store import ObjectStoreFiles
from logtui.sources.programs import Program
from logtui.sources.scheduler import JobQuery
from logtui.sources.ssh import SshAddress, SshFiles
from logtui.support.errors import LogtuiError
from logtui.systems.base import Scheduler
from logtui.systems.registry import SCHEDULERS

_USUAL_PERIOD_SECONDS = 86_400
# Neither a user nor a host starts with a dash, or has a character that ssh's own settings would hand to a shell.
_HOST = r"(?:(?P<user>\w[\w.@+-]*)@)?(?:(?P<host>\w[\w.+-]*)|\[(?P<ipv6>[0-9A-Fa-f:.]+)\])"
_SSH_URL = re.compile(rf"(?is)(?:ssh|sftp|scp)://{_HOST}(?::(?P<port>\d{{1,5}}))?(?P<path>/.*)?")
_SSH_PATH = re.compile(rf"(?s){_HOST}:(?P<port>)(?P<path>.*)")
_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?P<password>[^/@]*:[^/]*@)?")


def mirror_for(argument: str, settings: Settings, since: float | None) -> Mirror | None:
    """The source that an argument names, not yet opened. None if it is no address, and `LogtuiError` if a bad one."""
    name, is_prefixed, rest = argument.partition(":")
    if is_prefixed and name in settings.sources:
        return CommandMirror(argument, settings.sources[name], rest, settings.timeout)
    for system in SCHEDULERS:
        job_id = rest if is_prefixed and name == system.scheme else system.job_id_in_link(argument) or None
        if job_id is not None:
            return _scheduler_mirror(system, job_id.strip(), settings, since)
    if url := _URL.match(argument):
        return _mirror_for_url(argument, url, settings)
    # `run.log:12` is a line of a local file, and not a path on a host.
    if (address := _SSH_PATH.fullmatch(argument)) and not os.path.isfile(name):
        return _ssh_mirror(argument, address, settings)
    return None


def mirror_for_bare_id(job_id: str, settings: Settings) -> Mirror | None:
    """The source for an id of a scheduler whose program is installed, not yet opened. None if there is none."""
    for system in SCHEDULERS:
        if system.is_job_id(job_id) and any(Program.named(name, settings).is_installed for name in system.programs):
            return _scheduler_mirror(system, job_id, settings, since=None)
    return None


def _scheduler_mirror(system: Scheduler, job_id: str, settings: Settings, since: float | None) -> Mirror:
    start = time.time() - _USUAL_PERIOD_SECONDS if since is None else since
    return system.mirror(JobQuery(system.scheme, job_id, start, settings))


def _mirror_for_url(argument: str, url: re.Match[str], settings: Settings) -> Mirror:
    """The source for a URL. A refusal repeats only the scheme of a link, since the rest may hold a secret."""
    scheme = url["scheme"].lower()
    if scheme in ("http", "https"):
        raise LogtuiError(f"{scheme}://…: the link has no job's id; logtui opens no web address, so pipe a log into it")
    if url["password"]:
        raise LogtuiError(f"{scheme}://…: logtui takes no password; leave it out, and use a key or your usual login")
    if address := _SSH_URL.fullmatch(argument):
        return _ssh_mirror(argument, address, settings)
    if scheme in ("ssh", "sftp", "scp"):
        raise LogtuiError(f"{argument}: that is not a host's name; write ssh://HOST/PATH or ssh://USER@HOST:PORT/PATH")
    try:
        return FileMirror(argument, ObjectStoreFiles(scheme + argument[len(scheme) :], settings.timeout), RemoteLogs())
    except LogtuiError as error:
        raise LogtuiError(f"{argument}: {error}") from None


def _ssh_mirror(argument: str, found: re.Match[str], settings: Settings) -> Mirror:
    host = "@".join(filter(None, [found["user"], found["host"] or found["ipv6"]]))
    path = re.sub("^/(?=~)", "", found["path"] or "") if found.re is _SSH_URL else found["path"]
    logs = RemoteLogs()
    remote = SshFiles(SshAddress(host, found["port"] or "", path), Program.named("ssh", settings), logs)
    return FileMirror(argument, remote, logs)
