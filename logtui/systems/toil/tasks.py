"""The tries of each task with their workers' files, and why each failed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from logtui.diagnosis.explain import explain
from logtui.diagnosis.inputs import DiagnosisInput
from logtui.diagnosis.log_file import LogFile
from logtui.diagnosis.ranking import likeliest_cause
from logtui.diagnosis.scanned_log import ScannedLog
from logtui.model import Cause
from logtui.patterns import lazy
from logtui.rules.rule import RuleKind
from logtui.systems.slurm.system import is_slurms_doing
from logtui.systems.toil.collector import TaskTry, worked_on
from logtui.systems.toil.format import SCHEDULER_FILE, WORKER
from logtui.systems.toil.leaders import TryRecord, by_task, join

_NAME_WITH_ID = lazy(r"(kind--.+-instance--\w+?)_v(\d+)\d{3}\.log")


def gather(inputs: DiagnosisInput, leaders: Sequence[ScannedLog]) -> list[TryRecord]:
    """Every try that a leader or a worker's file tells of."""
    records = join(leaders)
    workers = [file for file in inputs.files if file.format is WORKER or SCHEDULER_FILE.search(file.name)]
    return records + list(_attach(workers, records)) if workers else records


def identify(file: LogFile) -> tuple[str, int | None] | None:
    """Which task a worker's file is of. Its name is shared by many, so that counts only if the top is cut off."""
    if found := worked_on(file.sample.text):
        return found
    named = _NAME_WITH_ID.search(file.name)
    return ("-".join(part.replace("-", "/") for part in named[1].split("--")), int(named[2])) if named else None


def _attach(workers: Sequence[LogFile], records: Sequence[TryRecord]) -> Iterator[TryRecord]:
    """Give each worker file to its try, and make a try of each that no leader tells of."""
    tasks = by_task(records)
    batches = {record.told.batch: record for record in records}
    alone: set[tuple[str, int | None]] = set()
    for file in sorted(workers, key=lambda file: (identify(file) or ("", 0))[1] or 0):
        if scheduler := SCHEDULER_FILE.search(file.name):
            if record := batches.get(int(scheduler[1])):
                record.files = (*record.files, file)
            continue
        task, version = identify(file) or (file.name, None)
        # The version counts saves, so a worker may see a later one than was issued.
        earlier = [record for record in tasks.get(task, []) if (record.told.version or 0) <= (version or 0)]
        if earlier:
            earlier[-1].files = (file, *earlier[-1].files)
        elif (task, version) not in alone and (task != file.name or not records):
            alone.add((task, version))
            failed = "failed_" in file.name or "Exiting the worker because of a failed job" in file.sample.text
            name = re.search(r"Working on job '([^']+)'", file.sample.text)
            yield TryRecord(
                TaskTry(task, name[1] if name else "", version, None, None, "", failed=0 if failed else None),
                None,
                (file,),
            )


def cause_of(inputs: DiagnosisInput, record: TryRecord) -> Cause | None:
    record = replace(record.ending, files=record.files)
    told, leader = record.told, record.leader
    if leader is None or record.files or not all(last for _, last in told.blocks):  # more may come
        return _find_cause(inputs, record)
    key = (told, told.exit, told.blocks, min(leader.scanned, (told.failed or 0) + 2))
    if not isinstance(cause := inputs.cache_for(leader).get(key), Cause):
        cause = inputs.cache_for(leader)[key] = _find_cause(inputs, record)
    return cause


def _find_cause(inputs: DiagnosisInput, record: TryRecord) -> Cause | None:
    told, leader = record.told, record.leader
    inside = [likeliest_cause(leader, failed=True, first=first, last=last) for first, last in told.blocks if leader]
    unread = record.files if not any(inside) else [file for file in record.files if SCHEDULER_FILE.search(file.name)]
    logs = filter(None, map(inputs.open, unread))
    inside += [likeliest_cause(log, failed=True, first=log.index.first) for log in logs]
    # What the scheduler says it did to the job explains whatever the worker said as it died.
    found = sorted(filter(None, inside), key=lambda cause: (not is_slurms_doing(cause), cause.id.startswith("slurm.")))
    if leader is None or told.failed is None:
        return found[0] if found else None
    line = told.exit or told.failed
    said = [leader.finding(number) for number in (line + 1, line) if number <= leader.scanned]
    reason = next((f for f in said[:1] if f.entry.message.startswith("Exit reason") and f.kind is RuleKind.CAUSE), None)
    if found and (not reason or is_slurms_doing(found[0])):
        return replace(found[0], chain=(*found[0].chain, leader.quote(line)))
    if reason:
        return explain(leader, reason, [leader.quote(line)])
    return explain(
        leader,
        said[-1] if said[-1].kind is RuleKind.SYMPTOM else said[-1]._replace(rule=leader.rules["toil.unexplained"]),
    )
