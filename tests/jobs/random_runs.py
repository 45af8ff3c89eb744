"""Seeded runs of each system, in which many tasks or floats go well and a few do not. Each is a list of pieces."""

from tests.compose import TRACEBACK, WORK, Events, banner
from tests.systems.nextflow_logs import Launch

_STEPS = 150
SNAKEMAKE_STAMP = "[Fri Dec 25 15:59:15 2026]\n"


def toil_line(message, level="I", thread="MainThread", logger="toil.leader"):
    return f"[2026-01-05T10:00:00+0000] [{thread}] [{level}] [{logger}] {message}\n"


def toil_task(number, version=1):
    return f"'align' kind-align/instance-{number:08} v{version}"


def toil_issue(number, version=1):
    return toil_line(
        f"Issued job {toil_task(number, version)} with job batch system ID: {number}{version} and disk: 1 Mi"
    )


def toil_cpu_warning(number):
    message = f"Job {toil_task(number, 2)} used 3.1x more CPU than the requested 1 cores."
    message = f"Got message from job at time 01-05-2026 10:00:00: {message}"
    return toil_line(message, "W", "Thread-4 (statsAndLoggingAggregator)", "toil.statsAndLogging")


def toil_failure(number, error, version=1):
    task = toil_task(number, version)
    quoted = "".join(f"\t{line}\n" for line in f"{TRACEBACK}{error}".split("\n"))
    return [
        toil_line(f"Job failed with exit value 1: {task}", "W"),
        toil_line(f"The job seems to have left a log file, indicating failure: {task}", "W"),
        toil_line(f'Log from job "{task}" follows:', "W") + "=========>\n",
        quoted,
        "<=========\n",
    ]


TOIL_START = toil_line("Running Toil version 9.6.0 on host node1.", logger="toil")


def toil(chance):
    pieces, versions = [TOIL_START], {}
    for number in range(_STEPS):
        earlier = chance.choice([*versions, number])
        match chance.choices(["new", "again", "fail", "retry", "warn", "restart"], [60, 10, 2, 4, 20, 0.5])[0]:
            case "new":
                versions[number] = 1
                pieces.append(toil_issue(number))
            case "warn":
                pieces.append(toil_cpu_warning(earlier))
            case "restart":
                pieces.append(TOIL_START)
            case action:
                if action != "again":
                    pieces += toil_failure(earlier, f"ValueError: bad row {number}", versions.get(earlier, 1))
                if action != "fail":
                    versions[earlier] = versions.get(earlier, 1) + 2
                    pieces.append(toil_issue(earlier, versions[earlier]))
    endings = ["Finished toil run with 1 failed jobs.", "Finished toil run successfully.", "0 jobs are running"]
    return "leader.log", [*pieces, toil_line(chance.choice(endings))]


def nextflow(chance):
    run, running = Launch(executor=chance.choice([None, "SLURM"])), []
    for number in range(_STEPS):
        action = chance.choices(["new", "done", "retry", "ignore", "no output"], [50, 40, 4, 1, 1])[0]
        if action == "new" or not running:
            running.append(len(run.attempts))
            run.submit(f"TILE ({number})")
            continue
        index = running.pop(chance.randrange(len(running)))
        name, folder, _ = run.attempts[index]
        if action == "done":
            run.complete(index=index)
        elif action == "ignore":
            run.survive(1, "", "Error is ignored", index)
        else:
            if action == "retry":
                run.survive(137, "", index=index)
            else:
                note = f"Missing output file(s) `a.txt` expected by process `{name}` -- Execution is retried (1)"
                run.complete(index=index).log(f"[{folder[:9]}] NOTE: {note}", "INFO")
            running.append(len(run.attempts))
            run.submit(name, again=True)
    if running and (status := chance.choice([0, 1, None])) is not None:
        run.fail(status, "OSError: No space left on device\n", index=running[0]).end()
    return ".nextflow.log", [f"{line}\n" for line in run.lines]


def snakemake_start(number):
    fields = [f"output: S{number}.txt", f"jobid: {number}", f"wildcards: sample=S{number}", "resources: mem_mb=300"]
    return ["Execute 1 jobs...\n\n", SNAKEMAKE_STAMP, "rule trim:\n", *(f"    {field}\n" for field in fields)]


def snakemake(chance):
    stamp, has_cluster = SNAKEMAKE_STAMP, chance.random() < 0.5
    pieces, running = ["Building DAG of jobs...\nJob stats:\n"], []

    def start(number):
        running.append(number)
        with_message = ["Execute 1 jobs...\n", stamp, f"Job {number}: trimming\n"]
        submission = f"Job {number} has been submitted with SLURM jobid 7{len(pieces)} (log: {number}.log).\n"
        return [*(snakemake_start(number) if number % 7 else with_message), *[submission] * has_cluster]

    for number in range(1, _STEPS):
        action = chance.choices(["new", "done", "retry", "fail", "warn"], [50, 42, 4, 1, 3])[0]
        if action == "new" or not running:
            pieces += start(number)
            continue
        if action == "warn":
            pieces += ["WARNING: few reads\n"]
            continue
        jobid = running.pop(chance.randrange(len(running)))
        if action == "done":
            pieces += [stamp, f"Finished jobid: {jobid} (Rule: trim)\n", f"{number} of 999 steps (9%) done\n"]
            continue
        pieces += [f"trim: error: bad read {number}\n"]
        if jobid % 7 and chance.random() < 0.3:  # from the copy of Snakemake that runs a `run:` block
            pieces += [stamp, "Error in rule trim:\n", "    jobid: 0\n", f"    output: S{jobid}.txt\n"]
            pieces += ["Exiting because a job execution failed. Look above\n"]
        pieces += [stamp, "Error in rule trim:\n", f"    jobid: {jobid}\n", f"    output: S{jobid}.txt\n"]
        if chance.random() < 0.3:  # a script, and a copied log, with lines like the run's own
            lines = "".join([*snakemake_start(1000), stamp, "Finished job 1000.\n"])
            script = f"    shell:\n{stamp}Job 1001: quoted\n(command exited with non-zero exit code)\n"
            pieces += [script, f"Logfile a.log:\n{'=' * 20}\n{lines}{'=' * 20}\n"]
        if action == "retry":
            pieces += [f"Trying to restart job {jobid}.\n", *start(jobid)]
    return "snakemake.err", [*pieces, chance.choice(["\n", "Exiting because a job execution failed. Look above\n"])]


def mmcloud(chance):
    events = Events()
    for _ in range(12):
        events.leave(after=chance.choice([10, 3600])).arrive().restores(
            *chance.choices([5, 400], k=chance.randrange(3))
        )
        if chance.random() < 0.2:
            events.say(f"Failed to get job status from {events.instance}")
    return "job.events", (events.fail() if chance.random() < 0.5 else events).lines


def slurm(chance):
    pieces = []
    for day in range(10, 24):
        why = chance.choice([" DUE TO PREEMPTION", " DUE TO JOB REQUEUE", " DUE TO TIME LIMIT"])
        pieces += [WORK, WORK, banner(why, time=f"2025-01-{day}T03:00:12")]
    return "slurm-51.out", pieces
