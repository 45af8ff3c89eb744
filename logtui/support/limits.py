"""Bounds on what is read, set well above real use. docs/input.md lists them for users."""

LINE_CHARACTERS = 16_384
"""The longest line that is shown whole. A longer one has its middle cut out."""
UNPACKED_BYTES = 16 << 30
"""The most that is unpacked from one compressed file or archive, or fetched from one source."""
ARCHIVE_MEMBERS = 200_000
"""The most files that are unpacked from one archive, or fetched from one source."""
TREE_DEPTH = 32
"""How many folders deep a tree is searched, or an archive unpacked."""
PASTE_BYTES = 32 << 20
"""The largest file that is split into the logs that were pasted into it. A larger one is read as a single log."""
EXCERPTS = 10_000
"""The most excerpts of logs in one paste. One with more is refused."""
PROSE_LINES = 50_000
"""The most lines of prose in one thread. One with more is refused."""
OTHER_FILES = 200
"""How many files that are not named like logs are examined in one folder."""
KEPT_BYTES = 8 << 20
"""How much of the start of each followed log stays in memory, to be shown even after the file is overwritten."""
KEPT_END_BYTES = 1 << 20
"""How much of the end of each followed log stays in memory, since that is where the cause is."""
EARLIER_LOGS = 100
"""How many overwritten or replaced logs of a followed job can still be shown."""
DELETED_LOGS = 100
"""How many logs that were written and then deleted while a job was followed can still be shown."""
QUOTED_CODE_LINES = 5000
"""The most lines that a script which a log quotes is taken to have."""
SCRIPT_LINES = 40
"""How many lines of the script that a failed attempt ran are quoted with its cause."""
MESSAGE_LINES = 2000
"""The most lines that one message, such as a stack trace, is taken to have."""
MERGED_LOGS = 200
"""The most logs of a job that are merged by time. They are those that the verdict uses, and then the others."""
COMPARED_LOGS = 200
"""The most logs of a job that are compared with those of another."""
COMPARED_TASKS = 50_000
"""The most tasks of a run among which the like of one that failed is sought."""
COMPARED_KINDS = 3_000_000
"""The most kinds of line that are kept of a log to compare with. Lines of its further kinds count as new."""
RUN_LOGS = 10
"""How many logs of a workflow's runs are listed from a hidden folder that keeps one for each."""
EXAMINED_TASKS = 1000
"""The most failed tasks of one run whose causes are sought, since that means reading their logs."""
EXAMINED_ATTEMPTS = 1000
"""The most attempts of a declared system's job that are listed and examined. They are the latest."""
TREE_FILES = 100_000
"""The most files that are read of one job whose logs lie in a tree."""
LISTED_TASKS = 250_000
"""The most tasks of one run that its table lists, besides those that have failed."""
EXAMINED_TASK_JOBS = 500
"""The most jobs of one run's tasks that are diagnosed from their own folders."""
JOB_OUTPUT_FILES = 50_000
"""How many file names are searched for the output of a task's job, where the run's log does not say where that is."""
NODES = 200_000
"""The most nodes of one job that it is counted under. No machine has as many, but a garbled range may."""
RECORD_FILE_BYTES = 64 << 20
"""The largest file of a scheduler's records that is read."""
RECORDS = 50_000
"""The most records that one file of a scheduler's records may hold."""
LISTING_BYTES = 256 << 20
"""The longest listing of logs that is taken from another machine."""
OTHER_TEXT_BYTES = 8 << 20
"""The largest text file that is fetched from another machine's folder, though it is not named like a log."""
FETCHED_TASKS = 1000
"""The most folders of workflows' tasks that are fetched from another machine. They are the latest."""
OUTAGE_SECONDS = 900
"""How long a command without the screen goes on trying a source that has stopped answering."""
BASELINE_BYTES = 512 << 20
"""The largest saved JSON that is read as a baseline."""
SEND_SECONDS = 600
"""How long a command that is sent a report may print nothing for."""
ANSWER_BYTES = 1 << 20
"""How much is shown of the output of a command that is sent a report."""
NOTE_CHARACTERS = 4000
"""The longest note on an incident, or comment above a report."""
