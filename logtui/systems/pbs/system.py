"""The diagnosis of a job that PBS has killed."""

from collections.abc import Sequence

from logtui.logs.found_log import FoundLog
from logtui.systems.pbs.format import OUTPUT
from logtui.systems.plain.system import Plain
from logtui.verdict.single_file_jobs import one_job_per_log


class Pbs(Plain):
    """The PBS schedulers. `NAME.oID` and `NAME.eID` are one job, which is read like any program's output."""

    name = "pbs"
    formats = (OUTPUT,)

    def owns(self, file: FoundLog) -> bool:
        return file.format is OUTPUT

    def split(self, files: Sequence[FoundLog]) -> list[list[FoundLog]]:
        return one_job_per_log(files, self.owns)
