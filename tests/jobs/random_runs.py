"""Seeded runs of each system, in which many tasks or floats go well and a few do not. Each is a list of pieces."""

from tests.compose import TRACEBACK, WORK, Events, banner
from tests.systems.nextflow_logs import Launch

_STEPS = 150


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
            running.append(len(run.tries))
            run.submit(f"TILE ({number})")
            continue
        index = running.pop(chance.randrange(len(running)))
        name, folder, _ = run.tries[index]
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
            running.append(len(run.tries))
            run.submit(name, again=True)
    if running and (status := chance.choice([0, 1, None])) is not None:
        run.fail(status, "OSError: No space left on device\n", index=running[0]).end()
    return ".nextflow.log", [f"{line}\n" for line in run.lines]


def snakemake(chance):
    stamp = "[Fri Dec 25 15:59:15 2026]\n"
    pieces, running = ["Building DAG of jobs...\nJob stats:\nExecute 1 jobs...\n"], []

    def start(number):
        running.append(number)
        return [stamp, "rule trim:\n", f"    jobid: {number}\n", f"    wildcards: sample=S{number}\n"]

    for number in range(1, _STEPS):
        action = chance.choices(["new", "done", "retry", "fail"], [50, 42, 4, 1])[0]
        if action == "new" or not running:
            pieces += start(number)
            continue
        jobid = running.pop(chance.randrange(len(running)))
        if action == "done":
            pieces += [stamp, f"Finished jobid: {jobid} (Rule: trim)\n"]
            continue
        pieces += [f"trim: error: bad read {number}\n", stamp, "Error in rule trim:\n", f"    jobid: {jobid}\n"]
        pieces += [f"    output: S{jobid}.txt\n"]
        if action == "retry":
            pieces += [f"Trying to restart job {jobid}.\n", *start(jobid)]
    return "snakemake.err", [*pieces, chance.choice(["\n", "Exiting because a job execution failed. Look above\n"])]


def mmcloud(chance):
    events = Events()
    for _ in range(12):
        events.leave(after=chance.choice([10, 3600])).arrive().tries(*chance.choices([5, 400], k=chance.randrange(3)))
        if chance.random() < 0.2:
            events.say(f"Failed to get job status from {events.instance}")
    return "job.events", (events.fail() if chance.random() < 0.5 else events).lines


def slurm(chance):
    pieces = []
    for day in range(10, 24):
        why = chance.choice([" DUE TO PREEMPTION", " DUE TO JOB REQUEUE", " DUE TO TIME LIMIT"])
        pieces += [WORK, WORK, banner(why, time=f"2025-01-{day}T03:00:12")]
    return "slurm-51.out", pieces
