"""The command line: `python -m accuracy {score,cross-validate,fit} FOLDER...`."""

import argparse
import multiprocessing
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from accuracy import fitting
from accuracy.labelled_jobs import LabelledJob, read_labels, split_projects
from logtui.model import Confidence, Outcome

T = TypeVar("T")
_FOLDS = 5
_LINES_OFFERED = 3


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m accuracy", description="Score or fit logtui's choice of a cause.")
    parser.add_argument(
        "action",
        choices=["score", "cross-validate", "fit"],
        help="score the present weights; score each project with weights fitted to the others; or fit and save them",
    )
    parser.add_argument("folders", nargs="+", type=Path, metavar="folder", help="it holds the logs and labels.json")
    options = parser.parse_args()
    jobs = [job for folder in options.folders for job in read_labels(folder)]
    if options.action == "fit":
        fitted = fitting.fit(for_each(fitting.example_of, jobs))
        fitting.save(fitted)
        fitting.use(fitted)
    scored = cross_validate(jobs) if options.action == "cross-validate" else score(jobs)
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for job, counts in scored:
        totals[job.sample] += counts
    if len(totals) > 1:
        totals["all"] = sum(totals.values(), Counter())
    print(*(f"{name}: {describe(counts)}" for name, counts in totals.items()), sep="\n")


def for_each(function: Callable[[LabelledJob], T], jobs: Sequence[LabelledJob]) -> list[T]:
    """A function's result for each job, worked out by processes that inherit the weights in use."""
    with multiprocessing.get_context("fork").Pool() as pool:
        return pool.map(function, jobs, chunksize=4)


def score(jobs: Sequence[LabelledJob]) -> list[tuple[LabelledJob, Counter[str]]]:
    return list(zip(jobs, for_each(measures_met, jobs), strict=True))


def measures_met(labelled: LabelledJob) -> Counter[str]:
    """A count of one for each measure that logtui's verdict on a job meets."""
    job = labelled.diagnose().job
    offered = [labelled.is_marked(each.place, job) for each in (job.cause, *job.suspects) if each][:_LINES_OFFERED]
    is_right = job.cause is not None and offered[0]
    counts = Counter({job.cause.confidence: 1, f"right at {job.cause.confidence}": is_right} if job.cause else {})
    if not labelled.has_failed:
        return counts + Counter(good=1, blamed=job.cause is not None)
    is_missed = not (job.cause or job.suspects or job.trouble_seen)
    return counts + Counter(
        failed=1, right=is_right, offered=any(offered), called_failed=job.outcome is Outcome.FAILED, missed=is_missed
    )


def cross_validate(jobs: Sequence[LabelledJob]) -> list[tuple[LabelledJob, Counter[str]]]:
    """Like `score`, but with each part of the projects ranked by weights that were fitted to the other parts."""
    examples = for_each(fitting.example_of, jobs)
    scored = []
    for held_out in split_projects(jobs, _FOLDS):
        projects = {job.project for job in held_out}
        fitting.use(fitting.fit([example for example in examples if example.project not in projects]))
        scored += score(held_out)
    return scored


def describe(counts: Counter[str]) -> str:
    failed = counts["failed"] or 1
    lines = [
        f"{counts['failed']} failed jobs: cause right {counts['right'] / failed:.0%}, among three "
        f"{counts['offered'] / failed:.0%}, called failed {counts['called_failed']}, trouble-free {counts['missed']}",
        f"  {counts['good']} good runs: blamed {counts['blamed']}",
        "  " + "; ".join(f"{each} {counts[f'right at {each}']} right of {counts[each]}" for each in Confidence),
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    main()
