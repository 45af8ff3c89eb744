"""What is said of a CRIU error: by a rule, or from its source file and errno. All logs here are composed."""

import re
import tomllib

import pytest

from logtui.logs.rulebook import built_in
from logtui.rules.templates import errno_words
from logtui.systems.criu.format import RESTORE
from tests.compose import ROOT

FAILED = "(00.900000) Error (criu/cr-restore.c:2324): Restoring FAILED.\n"


@pytest.fixture
def cause_of(one):
    """The cause of a failed restore that logged these errors, each as `file: message`."""

    def cause(*errors):
        lines = [f"(00.100000) Error ({error.replace(': ', ':1): ', 1)}\n" for error in errors]
        return one("".join(lines) + FAILED, "restore.log")["cause"]

    return cause


@pytest.mark.parametrize(
    ("error", "doing", "errno", "advice"),
    [
        ("criu/files-reg.c: Can't quux: -22", "open files", "EINVAL", "rejected the request"),
        ("files-reg.c: Can't quux: File exists", "open files", "EEXIST", "earlier try"),
        ("criu/filesystems.c: Can't quux: No such device", "mounts", "ENODEV", "type of file system"),
        ("criu/pie/restorer.c: Quux failed with 0xffffffffffffffef", "recreating", "EEXIST", "process id"),
        ("criu/pie/restorer.c: Can't quux (-13)", "recreating", "EACCES", "Permission was refused"),
        ("soccr/soccr.c: Can't quux: Operation not permitted", "sockets", "EPERM", "CAP_NET_ADMIN"),
        ("compel/src/lib/infect.c: Can't quux: Operation not permitted", "freezing", "EPERM", "CAP_SYS_PTRACE"),
        ("criu/arch/x86/crtools.c: Quux", "registers", "", "same CPU model"),
        ("criu/crtools.c: Quux failed with -1", "options", "", "command line"),
        ("criu/sk-unix.c: Can't quux: Address in use", "unix sockets", "EADDRINUSE", "stale socket file"),
        ("criu/new.c: Can't quux: Read-only file system", "", "EROFS", "read-only"),
    ],
)
def test_an_unknown_error_is_explained_by_its_file_and_errno(cause_of, error, doing, errno, advice):
    cause = cause_of(error)
    assert (cause["id"], cause["title"]) == ("criu.unknown-error", error.partition(": ")[2])
    assert doing in cause["detail"]
    assert re.findall(r"\bE[A-Z]{2,}", cause["detail"]) == errno.split()
    assert advice in cause["advice"]


def test_every_errno_that_is_explained_can_be_recognised():
    table = tomllib.loads((ROOT / "logtui/systems/criu/areas.toml").read_text())
    explained = {symbol for each in (table, *table["area"]) for symbol in each.get("errors", ())}
    assert explained <= {errno_words(str(number)).split()[0] for number in range(134)}


@pytest.mark.parametrize("rule", built_in("criu"), ids=lambda rule: rule.id)
def test_every_pattern_has_a_sample(rule):
    messages = [RESTORE.parse(line).message.strip() for sample in rule.sample for line in sample.split("\n")]
    assert [pattern.source for pattern in rule.match if not any(map(pattern.search, messages))] == []


@pytest.mark.parametrize(
    ("error", "id", "advice"),
    [
        ("criu/mount.c: mnt: Can't make a folder: Permission denied", "mount", "Permission was refused"),
        ("criu/mount.c: mnt: Can't mount at ./sys/fs/selinux: No such device", "mount", "load its module"),
        ("criu/mount.c: mnt: Can't remove deleted directory /a: Not a directory", "mount", "no longer a folder"),
        ("criu/files-reg.c: Can't lookup mount=9 for fd=5 path=/queue", "mount", "reopen /queue"),
        ("criu/cgroup.c: cg: Can't move 1 into cpuset/a: No space left on device", "cgroup", "no CPUs"),
        ("criu/sk-inet.c: inet: Can't bind inet socket (id 3): Permission denied", "unknown-error", "refused"),
        ("criu/filesystems.c: binfmt_misc: bad dump", "unknown-error", "mountinfo"),
        ("criu/files-reg.c: Can't stat srv/io_uring.c: Input/output error", "unknown-error", "dmesg"),
    ],
)
def test_a_word_or_an_errno_does_not_bring_another_faults_advice(cause_of, error, id, advice):
    cause = cause_of(error)
    assert cause["id"] == f"criu.{id}"
    assert advice in cause["advice"]


def test_a_failed_probe_is_blamed_on_its_own_error(cause_of):
    cause = cause_of(
        "criu/kerndat.c: Unable create a network namespace: Operation not permitted",
        "criu/kerndat.c: kerndat_link_nsid failed when initializing kerndat.",
    )
    assert (cause["line"], "privileges" in cause["advice"]) == (1, True)


def test_a_warning_about_the_cpu_is_not_the_cause(one):
    log = "Warn  (compel/arch/x86/src/lib/cpu.c:135): cpu: fpu: max xsave frame exceed xsave_struct (11008 4096)\n"
    assert (
        one(f"{log}Error (criu/mem.c:1): Quux\nError (criu/cr-restore.c:1): Restoring FAILED.\n")["cause"]["line"] == 2
    )


@pytest.mark.parametrize(
    "line",
    [
        "Error (criu/image.c:94): Need to set the --tcp-close options.",
        "Error (criu/image.c:198): Missing required plugin: cuda_plugin",
        "Error (criu/protobuf.c:72): Unexpected EOF on (empty-image)",
        "Error (criu/arch/x86/cpu.c:297): cpu: CPU capabilities do not match run time",
        "CRIU needs to have the CAP_SYS_ADMIN or the CAP_CHECKPOINT_RESTORE capability: ",
    ],
)
def test_an_early_failure_needs_no_last_word(one, line):
    assert one(f"{line}\n", "restore.log")["outcome"] == "failed"
