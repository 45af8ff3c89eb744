"""A container runtime's own message that a checkpoint or a restore failed, as evidence beside CRIU's logs."""

import re
from typing import NamedTuple

from logtui.logs.log_format import FileSample
from logtui.model import Cause
from logtui.systems.criu.format import CriuFormat
from logtui.systems.criu.runs import is_quoted_by_runtime, read_run
from logtui.systems.criu.runtimes import CONTAINER_OUTPUT, is_runtime_message
from logtui.systems.plain.format import TextFormat
from logtui.verdict.assessment import Assessment
from logtui.verdict.inputs import DiagnosisInput
from logtui.verdict.segments import Segment

_NAME_WORDS = ("podman", "docker", "crun", "runc", "crictl", "checkpoint", "restore")
_SUBJECT = re.compile(r"(?i)checkpoint|restor|criu")
"""Words that tell a failed checkpoint or restore from a container that merely failed to start."""
_MAX_MESSAGE_LINES = 40
_RESTORE_SIGN = re.compile(r"(?i)(?<!checkpoint[/-])restor|start --checkpoint|container pid|Error: crun: ")


class MessageFormat(TextFormat):
    """A short file that was saved from a runtime's standard error, under a name that says so.

    The same words in a file of any other name may be part of a batch job's output, which its own system must get.
    """

    name = "runtime-message"

    def recognises(self, sample: FileSample) -> bool:
        if not any(word in sample.name for word in _NAME_WORDS) or sample.text.count("\n") >= _MAX_MESSAGE_LINES:
            return False
        return is_runtime_message(sample.text) and bool(_SUBJECT.search(f"{sample.name} {sample.text}"))


MESSAGE = MessageFormat()


class RuntimeMessage(NamedTuple):
    """A runtime's report of a failure."""

    action: str
    """What failed: "dump" or "restore"."""
    cause: Cause


def find_message(inputs: DiagnosisInput) -> RuntimeMessage | None:
    """The report of failure among a job's files that says the most, if there is any."""
    messages = []
    for file in inputs.files:
        if file.usual_name == CONTAINER_OUTPUT or not is_runtime_message(file.sample.text):
            continue
        if not (log := inputs.open(file)):
            continue
        if isinstance(file.format, CriuFormat):
            cause = read_run(inputs, log).cause if is_quoted_by_runtime(log) else None
        else:
            cause = Assessment([Segment.of(log)], has_failed=True).cause
        if cause:
            is_restore = _RESTORE_SIGN.search(f"{file.usual_name} {file.sample.text}")
            messages.append(RuntimeMessage("restore" if is_restore else "dump", cause))
    return min(messages, key=lambda message: message.cause.vagueness, default=None)
