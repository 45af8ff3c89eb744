"""Every form shows the cause's message, once, and without its secrets."""

import pytest

from tests.compose import TRACEBACK, WORK, write

EXIT = "srun: error: n1: task 0: Exited with exit code 1\n"
R_ERROR = f"{WORK}Error in solve(grid) : \n  the grid is singular\nCalls: fit -> solve\nExecution halted\n"
PASSWORD = "plumtreelanternharbour"
TOKEN = "ghp_Zx81Lq0PwmN4vT7yKc2RbH9sDj5FgA3uEo6i"
KEY_LINE = "MIIEvQx7Lq0PwmN4vT7yKc2RbH9sDj5FgA3uEo6iZx81Bn+Ck3Vd/Wf5Yh7Tj9Ul2"


def two_jobs(folder, text):
    return write(folder / "jobs", {"slurm-1.out": text, "slurm-2.out": text})


def test_the_heading_stands_once_above_the_cited_line(logtui, tmp_path):
    jobs = two_jobs(tmp_path, R_ERROR)
    verdict = logtui(jobs / "slurm-1.out", "--markdown").out.partition("### Evidence")[0]
    for out in (logtui(jobs / "slurm-1.out", "--summary").out, verdict, logtui(jobs, "--markdown").out):
        lines = out.split("\n")
        (heading,) = (number for number, line in enumerate(lines) if "Error in solve" in line)
        assert "↳" not in lines[heading] and "✖" in lines[heading + 1] and "singular" in lines[heading + 1]


def test_json_gives_the_lines_of_the_message(job, tmp_path):
    first = WORK.count("\n") + 1
    cause = job(write(tmp_path / "r", {"a.log": R_ERROR}))["cause"]
    assert (cause["first_line"], cause["line"], cause["last_line"]) == (first, first + 1, first + 2)
    cause = job(write(tmp_path / "alone", {"a.log": f"{WORK}Segmentation fault (core dumped)\n"}))["cause"]
    assert cause["first_line"] == cause["line"] == cause["last_line"]


@pytest.mark.parametrize(("frames", "quoted"), [(15, range(15)), (300, [0, 5, 295, 299])])
def test_a_report_quotes_the_whole_message_or_both_of_its_ends(logtui, tmp_path, frames, quoted):
    trace = "".join(f'  File "/env/site-packages/step{n}.py", line 4, in run\n    go()\n' for n in range(frames))
    out = logtui(write(tmp_path, {"a.log": f"{WORK}{TRACEBACK}{trace}KeyError: 'a'\n"}), "--markdown").out
    assert all(f"step{n}.py" in out for n in quoted) and "Traceback (most" in out
    assert ("lines not shown" in out.partition("step0.py")[2]) == (frames == 300)


@pytest.mark.parametrize(
    ("body", "secret"),
    [
        (f"  -----BEGIN PRIVATE KEY-----\n  {KEY_LINE}\n  {KEY_LINE[::-1]}\n  -----END PRIVATE KEY-----", KEY_LINE),
        (f"  {KEY_LINE}\n  {KEY_LINE[::-1]}", KEY_LINE),
        (f"  password:\n    {PASSWORD}", PASSWORD),
        (f"  host: a\n  port: 5\n  password:\n\n    {PASSWORD}", PASSWORD),
        (f"  {'we tried ' * 11}{TOKEN} {'and so on ' * 30}", TOKEN),
        (f"  {'we tried ' * 30}{TOKEN} {'and so on ' * 10}", TOKEN),
        (f"  {'we tried ' * 30}password={PASSWORD} {'and so on ' * 10}", PASSWORD),
    ],
    ids=["key", "key's body", "below", "far below", "cut at its end", "cut at its start", "cut from its name"],
)
@pytest.mark.parametrize("prefix", ["", "[rank0]: ", "2025-01-09T03:00:12Z "])
def test_no_part_of_a_secret_in_a_message_gets_out(logtui, tmp_path, body, secret, prefix):
    lines = ["ERROR: the server refused us", *body.split("\n")]
    jobs = two_jobs(tmp_path, WORK + "".join(f"{line and prefix}{line}\n" for line in lines) + EXIT)
    incidents = ["--incidents", tmp_path / "incidents.db"]
    for arguments in ([jobs / "slurm-1.out"], [jobs, *incidents], incidents):
        out = logtui(*arguments, "--markdown").out
        assert "refused us" in out
        assert [
            line for line in out.split("\n") if any(secret[n : n + 8] in line for n in range(len(secret) - 7))
        ] == []


def test_a_secret_that_only_the_joined_lines_give_away_is_hidden_in_each_line(logtui, tmp_path):
    text = f"{WORK}ERROR: the server refused us\n  machine a.example login bob\n  password {PASSWORD}\n{EXIT}"
    assert PASSWORD not in logtui(write(tmp_path, {"slurm-1.out": text}), "--markdown").out
