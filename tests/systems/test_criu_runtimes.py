"""CRIU under a container runtime: the runtime's message as evidence, and advice that its users can follow."""

import pytest

from tests.compose import BAD_SIZE, RECORDED, cited, logs_of, restore_log, write

PODMAN = RECORDED / "podman"
GHOST = "Can't dump ghost file /tmp/a of 8388608 size, increase limit"
LOCKS = "Some file locks are hold by dumping tasks! You can try --file-locks to dump them."
RPC = "(00.000000) Would overwrite RPC settings with values from /etc/criu/runc.conf\n"
LIBPOD = "(00.000100) cg: rewriting libpod_parent/libpod-9ab3 to /libpod_parent/libpod-9ab3\n"
DOCKER_SAYS = "Error response from daemon: Cannot checkpoint container a: criu failed: type NOTIFY errno 0\n"
PODMAN_SAYS = "Error: OCI runtime error: runc: criu failed: type RESTORE errno 0\n"


def dump_log(error, start=""):
    return f"{start}(00.100000) Error (criu/x.c:1): {error}\n(00.200000) Error (criu/cr-dump.c:1): Dumping FAILED.\n"


@pytest.mark.parametrize(
    ("recording", "status", "cause", "logs"),
    [
        ("crun-dump-tcp", "dump failed", "criu.tcp-established", ["dump.log.gz"]),
        ("crun-file-grew", "restore failed", "criu.file-size-changed", ["restore.log.gz"]),
        ("crun-volume-gone", "restore failed", "plain.container-path-missing", ["restore.log"]),
        ("no-criu", "dump failed", "plain.criu-unavailable", []),
    ],
)
def test_podmans_message_is_no_further_attempt_or_job(job, recording, status, cause, logs):
    found = job(PODMAN / recording)
    assert (found["status"], found["cause"]["id"], logs_of(found)) == (status, cause, logs)


@pytest.mark.parametrize(
    ("files", "says", "never"),
    [
        ({"dump.log": dump_log(GHOST)}, "`--ghost-limit SIZE`; under podman or docker", "no flag"),
        ({"dump.log": dump_log(GHOST, LIBPOD)}, "Give criu", "no flag"),
        ({"dump.log": dump_log(GHOST, RPC + LIBPOD)}, "`ghost-limit SIZE` to /etc/criu/runc.conf", "--ghost"),
        ({"dump.log": dump_log(LOCKS, RPC + LIBPOD)}, "podman's flag for that is `--file-locks`", "runc.conf"),
        ({"dump.log": dump_log(LOCKS), "out.txt": DOCKER_SAYS}, "`file-locks` to /etc/criu/runc.conf", "--file"),
    ],
    ids=["unknown", "by hand in a container", "podman", "podman's own flag", "docker"],
)
def test_advice_says_how_this_user_can_set_an_option(job, tmp_path, files, says, never):
    advice = job(write(tmp_path, files))["cause"]["advice"]
    assert says in advice
    assert never not in advice


def test_a_users_rule_may_name_an_option(job, tmp_path):
    rule = '[[cause]]\nid = "mine"\nmatch = "Quux"\nsample = "Quux"\ntitle = "Mine"\noption = "weak-sysctls"'
    write(tmp_path, {"site.toml": rule, "job/dump.log": dump_log("Quux")})
    assert "`--weak-sysctls`" in job(tmp_path / "job", "--rules", tmp_path / "site.toml")["cause"]["advice"]


def test_the_message_says_how_a_cut_log_ended(job, tmp_path):
    found = job(write(tmp_path, {"restore.log": restore_log().rpartition("(00.5")[0], "out.txt": PODMAN_SAYS}))
    assert (found["outcome"], found["cause"]["id"], found["notes"]) == ("failed", "criu.file-size-changed", [])


def test_a_restore_may_fail_before_it_has_a_log(job, tmp_path):
    found = job(write(tmp_path, {"dump.log": "(00.100000) Dumping finished successfully\n", "out.txt": PODMAN_SAYS}))
    assert (found["status"], found["cause"]["id"]) == ("restore failed", "plain.criu-failed")


def test_a_message_does_not_outweigh_a_good_restore(job, tmp_path):
    found = job(write(tmp_path, {"restore.log": restore_log(failed=False), "out.txt": PODMAN_SAYS}))
    assert (found["outcome"], found["cause"]) == ("succeeded", None)


def test_a_harmless_error_that_crun_quotes_shows_only_that_the_restore_failed(job):
    found = job(PODMAN / "crun-file-grew/podman-restore.stderr")
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "criu.unexplained")
    assert "podman inspect" in found["cause"]["advice"]


def test_a_real_error_that_crun_quotes_is_the_cause(one):
    error = "Can't open file a on restore: Permission denied"
    found = one(f"Error: crun: (00.003338)     12: Error (criu/files-reg.c:2353): {error}: OCI permission denied\n")
    assert (found["outcome"], found["cause"]["detail"]) == ("failed", "a: EACCES (permission denied)")


def test_a_quote_stands_in_for_an_empty_log(job, tmp_path):
    quote = f"Error: OCI runtime error: crun: (00.003338)     12: Error (criu/files-reg.c:2175): {BAD_SIZE}\n"
    assert logs_of(job(write(tmp_path, {"restore.log": "", "out.txt": quote}))) == ["out.txt"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (
            "CRIU checkpointing failed -52\nPlease check CRIU logfile /c/dump.log\n\n"
            "Error: `/usr/bin/crun checkpoint --image-path /c/checkpoint 9ab3` failed: exit status 1\n",
            "failed -52",
        ),
        ("ERRO[0000] container is not destroyed\nERRO[0000] criu failed: type NOTIFY errno 0\n", "criu failed"),
        ("CRIU failed with exit code 1 - check /snap/dump4.log\norg.crac.CheckpointException\n", "dump4.log"),
    ],
    ids=["podman", "runc", "CRaC"],
)
def test_a_message_alone_is_a_failed_job(one, text, line):
    found = one(text)
    assert found["outcome"] == "failed"
    assert line in cited(found)


def test_a_message_does_not_take_over_a_folder_of_other_jobs(jobs, tmp_path):
    write(tmp_path, {"podman.err": PODMAN_SAYS, "slurm-7.out": PODMAN_SAYS, "app.log": "ERROR: quux\n"})
    assert sorted(found["system"] for found in jobs(tmp_path)) == ["criu", "plain", "slurm"]


def test_a_container_that_fails_to_start_is_no_failed_restore(one):
    assert one("Error: crun: stat `/srv/a`: No such file or directory\n", "podman.log")["system"] == "plain"
