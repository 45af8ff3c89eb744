"""Stand-ins for `float` and for Slurm's programs, which print what is in a folder and note how they were called.

Slurm's replay recorded output. That for `float` is composed: the real program was not at hand.
Run as a script, this file is any of them.
"""

import json
import os
import re
import sys
from pathlib import Path


class StandIns:
    """The programs, on the PATH, and the folder from which they answer."""

    def __init__(self, folder, monkeypatch, *names):
        self.folder = folder
        (folder / "bin").mkdir(parents=True)
        for name in names:
            script = folder / "bin" / name
            script.write_text(f'#!/bin/sh\nexec "{sys.executable}" -SI "{__file__}" "{folder}" {name} "$@"\n')
            script.chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder / 'bin'}:{os.environ['PATH']}")

    @property
    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def put(self, name, text):
        """Give a file new contents in one step."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        (self.folder / "draft").write_text(str(text))
        (self.folder / "draft").replace(path)


def _float(folder, arguments):
    if (folder / "refusal").exists():
        sys.exit((folder / "refusal").read_text())
    if "list" in arguments:
        shown = [dict(re.findall(r"(?m)^(id|status): (.*)", path.read_text())) for path in folder.glob("*/show")]
        return json.dumps(shown, indent=2) if shown else "No jobs"
    job = folder / arguments[arguments.index("-j") + 1]
    if not job.is_dir():
        sys.exit("Error: Invalid argument, invalid job ID (code: 1003)")
    name = "show" if "show" in arguments else "ls" if "ls" in arguments else arguments[-1]
    if (job / f"{name} fails").exists():
        sys.exit((job / f"{name} fails").read_text())
    return (job / name).read_text() if (job / name).exists() else sys.exit("Error: no such log")


def _sacct(folder, arguments):
    table = folder / (f"sacct of {arguments[arguments.index('-M') + 1]}" if "-M" in arguments else "sacct")
    if not table.exists():
        sys.exit("Slurm accounting storage is disabled")
    names, *rows = (line.split("|") for line in table.read_text().splitlines())
    wanted = arguments[arguments.index("-o") + 1].split(",")
    if unknown := set(wanted) - {*names, "User"}:
        sys.exit(f'sacct: error: Invalid field requested: "{min(unknown)}"')
    job_ids = arguments[arguments.index("-j") + 1].replace(",", "|") if "-j" in arguments else r"\d+"
    # By period, the real one leaves out the tasks that never became eligible.
    tasks = r"(?:_\d+|_\[.*\])?" if "-j" in arguments else r"(?:_\d+)?"
    is_asked_for = re.compile(f"(?:{job_ids}){tasks}" + ("" if "-X" in arguments else r"(?:\.\w+)?")).fullmatch
    records = [dict(zip(names, row, strict=True)) for row in rows if is_asked_for(row[0])]
    return "".join(
        "|".join(row) + "\n" for row in [wanted, *([each.get(name, "") for name in wanted] for each in records)]
    )


def _scontrol(folder, _arguments):
    path = folder / "scontrol"
    return path.read_text() if path.exists() else sys.exit("slurm_load_jobs error: Invalid job id specified")


def _squeue(folder, _arguments):
    return (folder / "squeue").read_text() if (folder / "squeue").exists() else ""


if __name__ == "__main__":
    _, place, program, *rest = sys.argv
    with Path(place, "calls").open("a") as calls:
        calls.write(json.dumps([program, *rest]) + "\n")
    programs = {"float": _float, "sacct": _sacct, "scontrol": _scontrol, "squeue": _squeue}
    sys.stdout.write(programs[program](Path(place), rest))
