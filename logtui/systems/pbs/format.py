"""The format of a PBS job's standard error."""

import re

from logtui.logs.log_format import FileSample
from logtui.systems.plain.format import TextFormat

_SIGNATURE = re.compile(r"(?m)^(?!\s).{0,200}=>> PBS: |^Cgroup \w+ limit exceeded: ")


class PbsFormat(TextFormat):
    """Output with a line of PBS's in it. File names do not count, since other schedulers use the same."""

    name = "pbs-output"
    rule_sets = ("pbs", "plain")

    def recognises(self, sample: FileSample) -> bool:
        is_likely = "=>> PBS: " in sample.text or "Cgroup " in sample.text
        return is_likely and bool(_SIGNATURE.search(sample.text))


OUTPUT = PbsFormat()
