"""A builder of Nextflow logs and work folders, composed after the messages in Nextflow's source."""

import hashlib

LAUNCHED_IN = "/data/pipe"


class Launch:
    """A launch folder that grows by one event with each call. `files` holds all that has been written."""

    def __init__(self, name="calm_heron", executor=None, work=f"{LAUNCHED_IN}/work"):
        self.executor, self.work, self.name = executor, work, name
        self.lines, self.task_files, self.attempts = [], {}, []
        self.log("$> nextflow run main.nf").log("N E X T F L O W  ~  version 24.10.2")
        self.log(f"Launching `main.nf` [{name}] DSL2 - revision: b45fd42081").log(f"Work-dir: {work} [xfs]")

    def __str__(self):
        return "".join(f"{line}\n" for line in self.lines)

    @property
    def files(self):
        return {".nextflow.log": str(self), **self.task_files}

    def log(self, message, level="DEBUG", thread="main", logger="nextflow.Session"):
        self.lines.append(f"Mar-04 09:{len(self.lines) % 60:02}:40.118 [{thread}] {level:5} {logger} - {message}")
        return self

    def folder(self, index=-1):
        """An attempt's work folder, from the folder that holds them all."""
        return self.attempts[index][1]

    def submit(self, name, *, again=False, job_id=None, folder=None):
        digest = hashlib.sha256(f"{self.name}{len(self.attempts)}".encode()).hexdigest()
        folder, job_id = folder or f"{digest[:2]}/{digest[2:32]}", job_id or 9000 + len(self.attempts)
        self.attempts.append((name, folder, job_id))
        if self.executor:
            message = f"[{self.executor}] submitted process {name} > jobId: {job_id}; workDir: {self.work}/{folder}"
            self.log(message, "DEBUG", "Task submitter", "nextflow.executor.GridTaskHandler")
        message = f"[{folder[:9]}] {'Re-submitted' if again else 'Submitted'} process > {name}"
        return self.log(message, "INFO", "Task submitter")

    def complete(self, status=0, stderr="", wrapper="", index=-1):
        name, folder, job_id = self.attempts[index]
        streams = {".command.err": stderr, ".command.log": stderr + wrapper, ".exitcode": str(status)}
        self.task_files |= {f"work/{folder}/{file}": text for file, text in streams.items()}
        job = f"jobId: {job_id}; " if self.executor else ""
        fields = f"{job}id: 1; name: {name}; status: COMPLETED; exit: {status}; error: -; workDir: {self.work}/{folder}"
        return self.log(
            f"Task completed > TaskHandler[{fields}]", "DEBUG", "Task monitor", "n.processor.TaskPollingMonitor"
        )

    def survive(self, status, stderr, how="Execution is retried (1)", index=-1):
        name, folder, _ = self.attempts[index]
        reason = f"Process `{name}` terminated with an error exit status ({status})"
        return self.complete(status, stderr, index=index).log(f"[{folder[:9]}] NOTE: {reason} -- {how}", "INFO")

    def fail(self, status, stderr, *, wrapper="", reason=None, script="run-it", index=-1):
        name, folder, _ = self.attempts[index]
        reason = reason or f"Process `{name}` terminated with an error exit status ({status})"
        self.complete(status, stderr, wrapper, index)
        self.log(error_block(name, reason, script, status, stderr, f"{self.work}/{folder}"), "ERROR")
        return self.log(f"Session aborted -- Cause: {reason}")

    def end(self):
        return self.log("> Execution complete -- Goodbye")


def error_block(name, reason, script, status, stderr, folder):
    def part(heading, text):
        return f"{heading}:\n" + "".join(f"  {line}\n" for line in text.splitlines()[-50:]) + "\n" if text else ""

    parts = {
        "Caused by": reason,
        "Command executed": script,
        "Command exit status": str(status),
        "Command output": "(empty)",
        "Command error": stderr,
        "Work dir": folder,
    }
    body = "".join(part(heading, text) for heading, text in parts.items())
    return f"Error executing process > '{name}'\n\n{body}Tip: you can replicate the issue by changing to the work dir"


TRACE_COLUMNS = "task_id hash native_id name status exit submit duration realtime %cpu peak_rss"


def trace_of(*attempts, hashes=None):
    """A trace file with a row for each (name, status). Each lasts 90 seconds, from the end of the one before."""
    rows = [TRACE_COLUMNS.split()]
    for number, (name, status) in enumerate(attempts):
        task_hash, submitted = hashes[number] if hashes else f"{number:02}/55aa10", 90 * number
        used = ["1m 28s", "99.0%", f"{number + 1} GB"] if status == "COMPLETED" else ["-"] * 3
        exit_status = {"FAILED": "137", "ABORTED": "-"}.get(status, "0")
        submit = f"2026-03-04 10:{submitted // 60:02}:{submitted % 60:02}.000"
        rows.append([str(number + 1), task_hash, str(701 + number), name, status, exit_status, submit, "1m 30s", *used])
    return "".join("\t".join(row) + "\n" for row in rows)
