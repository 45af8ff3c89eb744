"""Builders for logs in each system's wording, and helpers that write, open and check the jobs made of them."""

import io
import sys
import tarfile
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from logtui.discovery.finder import JobFinder
from logtui.discovery.recognition import recognise_file
from logtui.jobs.reader import JobReader
from logtui.jobs.shared_logs import SharedLogs
from logtui.logs.scanned_log import ScannedLog
from logtui.systems.registry import load_rules
from logtui.text import blocks, line_index
from logtui.view.log_view import ViewOptions
from logtui.view.session import JobSession

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
RECORDED = ROOT / "tests" / "recorded"
EVERY_KIND_OF_JOB = [
    SAMPLES,
    *(RECORDED / "criu" / name for name in ("task-sigkilled", "truncated-pages-hang", "tcp-dump-no-iptables")),
    *(RECORDED / "slurm" / "22.05" / name for name in ("node-dead", "silent-exit-3", "oom-srun", "requeue-append")),
    *(RECORDED / name for name in ("podman/no-criu", "snakemake/v8-silent", "toil/chain-restart-5.11")),
]
"""The samples, and recorded jobs whose causes come from a record's state, a loop, or no line at all."""
GREW = SAMPLES / "file-grew"
COMMAND = [sys.executable, "-m", "logtui"]
FAST_COMMAND = [sys.executable, "-P", str(ROOT / "tests" / "clocks.py")]
"""The command with a `FastClock`."""
SAMPLE_JOBS = [
    "file-grew",
    "second-try-works",
    "own-error",
    "criu-only",
    "toil-run",
    "nextflow-run",
    "snakemake-run",
    "lsf-jobs/topics.log",
    "buildkite-builds/412",
    "slurm-jobs/slurm-7110.out",
    "airflow-logs/dag_id=retries_exhausted",
    "cromwell-run",
    "htcondor-jobs/retried",
    "kubernetes-pod",
    "systemd-unit",
    "json-lines",
]
JOB_ID = "a1b2c3d4e5f6g7h8i9j0k"
BAD_SIZE = "File srv/out.dat has bad size 8192 (expect 4096)"
WRAPPER = "Failed to restore: exit status 125 (code: 9011)"
TRACEBACK = 'Traceback (most recent call last):\n  File "run.py", line 1, in <module>\n    main()\n'
WORK = "".join(f"working on item {name}\n" for name in "ghijklmnopqrstuvwxyz")
SLOW_RULE = """
[[cause]]
id = "site.slow"
match = '^(a|aa)+$'
sample = "aa"
title = "Slow"
"""


def write(folder, files):
    """Write each name's text or bytes under the folder, and return the folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else str(content).encode())
    return folder


def append(path, content):
    with path.open("ab") as file:
        file.write(content if isinstance(content, bytes) else content.encode())


def archive(path, members):
    """Write a zip or tar file, as the path's ending says, and return the path."""
    members = {name: text.encode() if isinstance(text, str) else text for name, text in members.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
            for name, data in members.items():
                file.writestr(name, data)
        return path
    with tarfile.open(path, "w:" + path.suffix[1:].replace("tar", "")) as file:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            file.addfile(info, io.BytesIO(data))
    return path


def restore_log(error=BAD_SIZE, *, seconds=0.5, checkpoint=None, failed=True):
    """The log of a CRIU restore that took this long and, if it failed, did so with this error."""
    lines = ["(00.000036) Version: 3.18 (gitid 0)"]
    if checkpoint:
        lines.append(f"(00.000040) Dump CRIU run id = {checkpoint}")
    lines += [f"(00.001{n:03})     12: \tReceive fd for {n}" for n in range(30)]
    if failed:
        lines += [f"(00.002000)     12: Error (criu/files-reg.c:2175): {error}"]
        lines += ["(00.002010)     12: Error (criu/files.c:1221): Unable to open fd=3 id=0x6"]
    ending = (
        "Error (criu/cr-restore.c:2324): Restoring FAILED."
        if failed
        else "Restore finished successfully. Tasks resumed."
    )
    return "\n".join([*lines, f"({seconds:09.6f}) {ending}", ""])


GOOD_LOG = restore_log(failed=False)


def banner(why="", who="JOB 51", time="2025-01-09T03:00:12"):
    """The line that Slurm prints when it cancels a job or a step."""
    return f"slurmstepd: error: *** {who} ON node-4 CANCELLED AT {time}{why} ***\n"


def ago(seconds):
    """The time so long ago, as `Events` takes it for its start."""
    return f"{datetime.now(UTC) - timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S}"


class Events:
    """An MMCloud job.events file, built by chaining calls. Each `after` is in seconds since the line before."""

    def __init__(self, job_id=JOB_ID, start="2024-05-06T08:00:00", host=0):
        self.job_id = job_id
        self.now = datetime.fromisoformat(start)
        self.lines = []
        self.status = "Executing"
        self.hosts = host

    def __str__(self):
        return "".join(self.lines)

    @property
    def instance(self):
        return f"i-0{self.hosts:016x}"

    def say(self, message, after=1):
        self.now += timedelta(seconds=after)
        self.lines.append(f"{self.now.isoformat(timespec='milliseconds')}: {message}\n")
        return self

    def become(self, status, after=1):
        before, self.status = self.status, status
        return self.say(f"Job status changed: [{before} -> {status}]", after)

    def leave(self, after=3600):
        """Lose the instance, and take a checkpoint."""
        self.say(f"{self.instance} is interrrupted, will recover", after).become("Floating")
        return self.say(f"workload on 10.0.0.7 are checkpointed at 2024-05-06T08:00:00Z on {self.instance}", 40)

    def arrive(self, type="r5.xlarge", zone="us-east-1b"):
        """Get a new instance."""
        self.hosts += 1
        self.say(f"Created instance {self.instance}({type}-Spot) at {zone}, waiting for it to initialize")
        return self.become("Executing", 200).say(f"Job floated to instance {self.instance} (4 CPU/32 GB) (Spot)")

    def restores(self, *gaps):
        """Try to restore once for each gap, which is the seconds from that restore to the next line."""
        for gap in gaps:
            self.say(f"Requeue job {self.job_id}", 0).say(
                "Found previous container 0a1b2c3d4e5f with checkpoint, ready to resume", 0
            )
            self.now += timedelta(seconds=gap)
        return self

    def float(self, restores, **arrival):
        """Move to a new instance, and try this many times to restore there."""
        return self.leave().arrive(**arrival).restores(*[5] * restores)

    def fail(self):
        return self.become("FailToComplete", 0).say(f"Job failed. {WRAPPER}", 0)


def waiting_job(minutes, *, earlier_floats=0, job_id=JOB_ID):
    """The events of a job that has waited this long for an instance. Each earlier float waited 202 seconds."""

    def from_start(start):
        events = Events(job_id, start).say("Job is submitted to instance i-00000000000000000 successfully")
        for _ in range(earlier_floats):
            events.float(1)
        return events.leave()

    length = from_start("2024-01-01T00:00:00").now - datetime(2024, 1, 1)
    return from_start(ago(length.total_seconds() + 60 * minutes))


JOB_FILES = {"job.events": str(Events().float(3).fail())} | {f"restore.log.{n}": restore_log() for n in range(3)}
"""The text of each file of a job whose three restores failed alike."""


OWN_LOG = ".snakemake/log/2026-01-09T030000.000000.snakemake.log"
ODDLY_NAMED_RUN = {
    OWN_LOG: (
        "Building DAG of jobs...\n"
        "[Fri Jan  9 03:00:01 2026]\nrule count:\n    log: logs/count/S1.stats\n    jobid: 1\n\nFinished job 1.\n"
        "[Fri Jan  9 03:00:02 2026]\nrule count:\n    log: logs/count/S2.remarks\n    jobid: 2\n\n"
        "[Fri Jan  9 03:00:03 2026]\nError in rule count:\n    jobid: 2\n"
        "    log: logs/count/S2.remarks (check log file(s) for error details)\n\n"
        "Exiting because a job execution failed. Look above for error message\n"
    ),
    "logs/count/S1.stats": "counted 9011 reads\n",
    "logs/count/S2.remarks": f"{TRACEBACK}ValueError: no reads\n",
}
"""The files of a Snakemake run whose rule gives its logs names that no log has. One task worked, and one failed."""


def assert_is_the_job(found):
    """Check that a job from `--json` is that of `JOB_FILES`, with each try's log and start."""
    assert (found["outcome"], found["cause"]["id"]) == ("failed", "criu.file-size-changed")
    assert [bool(attempt["log"] and attempt["start"]) for attempt in found["attempts"]] == [True] * 3


def failed_job(folder, error=BAD_SIZE, events=None):
    """Write a job whose three restores failed with this error, and return its folder."""
    logs = {f"restore.log.{n}": restore_log(error) for n in range(3)}
    return write(folder, {"job.events": events or Events().float(3).fail(), **logs})


@contextmanager
def session(path, view_options=None, *, live=False, rules=(), lists_every_attempt=False):
    """A session on the first job at the path, read to its end in this thread."""
    location = next(JobFinder([str(path)]).locations())
    with JobReader(location, SharedLogs(rules), live=live, lists_every_attempt=lists_every_attempt) as reader:
        reader.read()
        yield JobSession(reader, view_options or ViewOptions())


def set_block_bytes(monkeypatch, size):
    """Have logs cut into blocks of this size, so that a short one has many."""
    for module in (blocks, line_index):
        monkeypatch.setattr(module, "BLOCK_BYTES", size)


def logs_of(job):
    return [attempt["log"] for attempt in job["attempts"]]


def cited(job):
    """The cause's line as it stands in the file, so that a wrong line number shows."""
    cause = job["cause"]
    return (Path(job["path"]) / cause["file"]).read_bytes().split(b"\n")[cause["line"] - 1].decode(errors="replace")


def unscanned_log(path, rule_files=()):
    """The log in a file, opened by itself and not as a job's."""
    rulebook = load_rules(rule_files)
    (file,) = recognise_file(path, path.name, rulebook)
    return ScannedLog(file, rulebook.rules_for(file.format))
