"""Logs of no known system. The verdict is cautious: nothing says how such a job ended."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from logtui.model import Job, Outcome, Part
from logtui.patterns import lazy
from logtui.systems.document import Document
from logtui.systems.files import LogFile
from logtui.systems.plain.grammar import JsonFormat, LogfmtFormat, TextFormat
from logtui.systems.plain.reasoning import is_fatal, likeliest_cause
from logtui.systems.system import Case, System
from logtui.words import count

_STREAM = lazy(r"(?:^|[._-])(?:std)?(?:out|err)(?:\.(?:log|txt))?$|\.[oe](?=\d+$)")


def one_job_a_file(files: Sequence[LogFile]) -> list[list[LogFile]]:
    """Each file is a job, except that `x.out` and `x.err` are two streams of one."""
    jobs = defaultdict(list)
    for file in files:
        jobs[
            file.path.parent, _STREAM.sub("", file.usual_name) if _STREAM.search(file.usual_name) else file.name
        ].append(file)
    return list(jobs.values())


def streams(case: Case) -> list[Document]:
    """The job's logs, standard error first."""
    documents = case.documents(*{file.format for file in case.files})
    return sorted(documents, key=lambda document: not re.search(r"err\b|\.e\d+$", document.file.usual_name))


def file_job_id(case: Case) -> str:
    """A name like `build.log` says nothing without its folder's."""
    name = Path(case.files[0].name).name if case.files else ""
    return name if re.search(r"\d", name) or not case.path.name else f"{case.path.name}/{name}".rstrip("/")


class Plain(System):
    name = "plain"
    formats = (JsonFormat(), LogfmtFormat(), TextFormat())

    def owns(self, file: LogFile) -> bool:
        return True

    def split(self, files: Sequence[LogFile]) -> list[list[LogFile]]:
        return one_job_a_file(files)

    def diagnose(self, case: Case) -> Job:
        documents = streams(case)
        blamed = ((document, likeliest_cause(document, failed=False)) for document in documents)
        main, cause = next((pair for pair in blamed if pair[1]), (documents[0] if documents else None, None))
        errors = sum(len(document.errors) for document in documents)
        return Job(
            id=file_job_id(case),
            path=str(case.path),
            system=self.name,
            outcome=Outcome.FAILED if main and cause and is_fatal(main, cause) else Outcome.UNKNOWN,
            cause=cause,
            main=Part(main.name) if main else None,
            notes=(f"The log goes on after its {count(errors, 'error line')}, so none is blamed",)
            if errors and not cause
            else (),
            time=main.time_near(main.scanned) if main else None,
        )
