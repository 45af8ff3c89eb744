"""Slurm's ids and states of a job, and what each state means for its outcome."""

from logtui.model import Outcome
from logtui.verdict.records import Record

JOB_ID = r"[1-9][0-9]{0,9}(?:[_+][0-9]{1,10})?"
"""The source of a pattern for the id of a job, of a task of an array, or of a part of a heterogeneous job."""
NO_TASK = "4294967294"
"""Slurm's value for the index of a job that is not one task of an array."""
NO_NODES = ("", "None assigned", "(null)")
RESTARTED = frozenset({"REQUEUED", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL"})
"""The states of an attempt after which the same job may run again."""

_FAILED = ("FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE")
_UNFINISHED = (
    *("PENDING", "RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING", "STAGE_OUT", "EXPEDITING", "RESIZING", "STOPPED"),
    *("REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD", "SIGNALING"),
)
OUTCOMES = {
    "COMPLETED": Outcome.SUCCEEDED,
    **dict.fromkeys(_FAILED, Outcome.FAILED),
    **dict.fromkeys(_UNFINISHED, Outcome.RUNNING),
    "REVOKED": Outcome.UNKNOWN,  # it runs on another cluster of a federation
}


def has_started(record: Record) -> bool:
    """Whether an attempt got as far as a node. A record with no list of nodes is judged by its state alone."""
    return record.state != "PENDING" and ("nodelist" not in record.fields or record.fields["nodelist"] not in NO_NODES)


def state_in(text: str) -> str:
    """The state that a cell gives, such as `CANCELLED by 0` or the cut `OUT_OF_ME+`. Empty if it gives none."""
    word = text.strip().partition(" ")[0]
    if word.endswith("+") and len(word) > 1:
        return next((state for state in OUTCOMES if state.startswith(word[:-1])), "")
    return word if word in OUTCOMES else ""
