"""Damaged logs, and what must hold for any of them. The property tests and the fuzzer share these."""

import gzip
import io
import json
import re
from contextlib import redirect_stdout
from pathlib import Path

from logtui.cli.main import main
from logtui.discovery.finder import JobFinder
from logtui.model import LogRange
from logtui.redaction.redactor import Redactor
from logtui.reports.github_markdown import MarkdownWriter
from logtui.reports.job_markdown import job_report
from tests.compose import JOB_ID, RECORDED, SAMPLES, Events, restore_log, session, write
from tests.systems.nextflow_logs import trace_of
from tests.unsafe_characters import unsafe_in

_PASTE = f"job.events\n```\n{Events().float(2).fail()}```\nrestore.log.0\n{restore_log()}".encode()
_NEIGHBOURS = {
    "job.events": {f"restore.log.{n}": restore_log() for n in range(3)},
    "opcenter.log": {"job.events": (SAMPLES / "many-jobs/work/x2/7n/0zf1kury66bbc5ywo/job.events").read_bytes()},
}
SEEDS = {
    "criu": ("restore.log", (RECORDED / "criu/tcp-port-in-use/restore.log").read_bytes()[-3000:]),
    "events": ("job.events", (SAMPLES / "file-grew/job.events").read_bytes()),
    "opcenter": ("opcenter.log", (SAMPLES / "many-jobs/opcenter.log").read_bytes()),
    "toil": ("toil.log", (RECORDED / "toil/restart-same-files-5.11/toil.log").read_bytes()),
    "nextflow": (".nextflow.log", (SAMPLES / "nextflow-run/.nextflow.log").read_bytes()),
    "nextflow-trace": ("trace.txt", trace_of(("A (1)", "FAILED"), ("A (1)", "COMPLETED"), ("B", "FAILED")).encode()),
    "snakemake": ("run.err", (RECORDED / "snakemake/v7-run-block/snakemake.err").read_bytes()),
    "lsf": ("topics.log", (SAMPLES / "lsf-jobs/topics.log").read_bytes()),
    "slurm": ("slurm-1.out", (SAMPLES / "slurm-jobs/slurm-7110.out").read_bytes()),
    "sacct": ("sacct.txt", (RECORDED / "slurm/26.05/oom-srun/sacct-wide.txt").read_bytes()),
    "sacct-columns": ("sacct.txt", (RECORDED / "slurm/22.05/array/sacct.txt").read_bytes()),
    "sacct-json": ("sacct.json", gzip.decompress((RECORDED / "slurm/26.05/oom-srun/sacct.json.gz").read_bytes())),
    "scontrol": ("scontrol.txt", (RECORDED / "slurm/26.05/dependency-never/scontrol.txt").read_bytes()),
    "float-show": (
        "show.txt",
        f'id: {JOB_ID}\nstatus: Timedout\ninputArgs: a\n  b\nendTime: "2025-02-03T14:41:18Z"\n'.encode(),
    ),
    "buildkite": ("build.log", (SAMPLES / "buildkite-builds/412/build.log").read_bytes()),
    "records": (
        "app.log",
        b'{"level":50,"time":1700000000000,"msg":"a"}\nlevel=error msg="b \\" c"\n{"ts":1.7e9}\n' * 3,
    ),
    "json-lines": ("export.log", (SAMPLES / "json-lines/export.log").read_bytes()),
    "airflow": (
        "attempt=1.log",
        next(SAMPLES.glob("airflow-logs/*=retries*/*/*=transform/attempt=1.log")).read_bytes(),
    ),
    "airflow-json": ("attempt=1.log", next(SAMPLES.glob("airflow-logs/*=bash*/*/*/attempt=1.log")).read_bytes()),
    "cromwell": ("cromwell.log", (SAMPLES / "cromwell-run/cromwell.log").read_bytes()),
    "htcondor": ("job.log", (SAMPLES / "htcondor-jobs/retried/job.log").read_bytes()),
    "kubernetes": ("describe.txt", (SAMPLES / "kubernetes-pod/describe.txt").read_bytes()),
    "aws-batch": ("jobs.json", (SAMPLES / "aws-batch-jobs/describe-jobs.json").read_bytes()),
    "systemd": ("journal.txt", (SAMPLES / "systemd-unit/journal.txt").read_bytes()),
    "paste": ("issue.txt", _PASTE),
}
_SPLINTERS = [
    b"\n",
    b"\r",
    b"\0\0",
    b"\xff",
    b"\x1b[",
    b"9" * 30,
    b"\t",
    b'"',
    b"> ",
    b": ",
    b"0000-00-00T00:00:00",
    b"9999",
    b"\xd9\xa3",
    "\a\b\x7f\x9b\u202e".encode(),
]
_COLOUR_OR_TIMESTAMP = re.compile(r"\x1b\[[\d;]*m|\x1b_bk;t=\d+\a")
# What a quote need not give as it stands: NULs, byte-order marks, stray bytes, and all after an unknown escape.
_DAMAGE = re.compile(r"[\0\ufeff\udc80-\udcff]+|\r*\x1b.*")


def mutated(data, chance):
    """The log after a few of its lines were dropped, repeated, cut short or had odd bytes put in."""
    lines = data.splitlines(keepends=True)
    for _ in range(chance.randint(1, 6)):
        start, other = chance.randrange(len(lines) or 1), chance.randrange(len(lines) or 1)
        line = b"".join(lines[start : start + 1])
        cut = chance.randint(0, len(line))
        match chance.randrange(5):
            case 0:
                del lines[start : start + chance.choice([1, 3, 30])]
            case 1:
                lines[other:other] = lines[start : start + chance.choice([1, 5])]
            case 2:
                lines[start : start + 1] = [line[:cut]]
            case 3:
                lines[start : start + 1] = [
                    line[:cut] + chance.choice(_SPLINTERS) + line[cut + chance.choice([0, 4]) :]
                ]
            case 4:
                lines = lines[start:] if chance.random() < 0.5 else lines[: start + 1]
    return b"".join(lines)


def check(folder, name, data):
    """Check that each printed form is safe for a terminal, each quote is true, and no view loses a line."""
    write(folder, {name: data, **_NEIGHBOURS.get(name, {})})
    if not (locations := list(JobFinder([str(folder)]).locations())):
        return
    with session(folder) as opened:
        for file in opened.job.files:
            if view := opened.finished_view(LogRange(file.log)):
                covered = [line for row in view.rows() for line in range(row.first, row.last + 1)]
                assert covered == list(range(view.first, view.last + 1))
        if opened.job.unreadable or len(locations) > 1:  # otherwise, --markdown gives this very report
            assert len(job_report(opened, MarkdownWriter(Redactor())).body) <= 65_536
    if not opened.job.unreadable:  # the command refuses such a job, and prints nothing
        _check_output(folder)


def _check_output(folder):
    outputs = {mode: _printed(folder, mode) for mode in ("--summary", "--print", "--markdown", "--json")}
    for mode, output in outputs.items():
        assert not unsafe_in(output), mode
    assert len(outputs["--markdown"]) <= 65_536
    for job in json.loads(outputs["--json"])["jobs"]:
        for quote in _quotes(job):
            _check_quote(Path(job["path"]), quote)


def _printed(folder, mode):
    """What the command writes to standard output, which has to be UTF-8."""
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())) as out:
        assert main([str(folder), mode]) == 0
    return out.buffer.getvalue().decode()


def _quotes(job):
    """Each cause of a job from `--json`, and each line that followed from one."""
    for cause in [job["cause"], *job["other_causes"], *(attempt["cause"] for attempt in job["attempts"])]:
        if cause:
            yield cause
            yield from cause["chain"]


def _check_quote(job_path, quote):
    """Check a quote's text against the line that it cites, read from the disk without any of logtui's code."""
    path = job_path / quote["file"] if job_path.is_dir() else job_path.parent / quote["file"]
    text = path.read_bytes().decode(errors="surrogateescape")
    if "\n" not in text and "\r" in text:  # its lines may end in CR, or it may be one progress meter
        return
    line = _COLOUR_OR_TIMESTAMP.sub("", text.split("\n")[quote["line"] - 1]).rstrip("\r")
    intact_pieces = _DAMAGE.split(line)
    assert re.fullmatch(".*?".join(map(re.escape, intact_pieces)), quote["text"]), (line, quote)
