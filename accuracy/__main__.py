"""The command line: `python -m accuracy {score,cross-validate,fit} FOLDER`."""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from accuracy import fitting
from accuracy.labelled_logs import LabelledLog, read_labels, split_projects
from logtui.model import Confidence

_FOLDS = 5
_LINES_OFFERED = 3


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m accuracy", description="Score or fit logtui's choice of a cause.")
    parser.add_argument(
        "action",
        choices=["score", "cross-validate", "fit"],
        help="score the present weights; score each project with weights fitted to the others; or fit and save them",
    )
    parser.add_argument("folder", type=Path, help="the folder that holds the logs")
    parser.add_argument("--labels", type=Path, help="the file that marks their lines (default: FOLDER/labels.json)")
    parser.add_argument("--half", type=int, choices=[1, 2], help="use every other project, from the first or second")
    options = parser.parse_args()
    logs = read_labels(options.folder, options.labels or options.folder / "labels.json")
    if options.half:
        logs = split_projects(logs, 2)[options.half - 1]
    if options.action == "fit":
        fitted = fitting.fit([fitting.example_of(log) for log in logs])
        fitting.save(fitted)
        fitting.use(fitted)
    print(describe(cross_validate(logs) if options.action == "cross-validate" else score(logs)))


def score(logs: Iterable[LabelledLog]) -> Counter[str]:
    """How many logs there are, and how many of them meet each measure."""
    counts: Counter[str] = Counter()
    for log in logs:
        cause, suspects, _ = log.assess().ranking
        offered = [each for each in (cause, *suspects) if each][:_LINES_OFFERED]
        counts.update(logs=1, offered=any(log.is_marked(each.place.line) for each in offered))
        if cause:
            is_right = log.is_marked(cause.place.line)
            counts.update({"right": is_right, cause.confidence: 1, f"right at {cause.confidence}": is_right})
    return counts


def cross_validate(logs: list[LabelledLog]) -> Counter[str]:
    """Like `score`, but with each part of the projects ranked by weights that were fitted to the other parts."""
    examples = [fitting.example_of(log) for log in logs]
    counts: Counter[str] = Counter()
    for held_out in split_projects(logs, _FOLDS):
        projects = {log.project for log in held_out}
        fitting.use(fitting.fit([example for example in examples if example.project not in projects]))
        counts += score(held_out)
    return counts


def describe(counts: Counter[str]) -> str:
    total = counts["logs"]
    lines = [f"{total} logs: cause right {counts['right'] / total:.0%}, among three {counts['offered'] / total:.0%}"]
    lines += [
        f"{degree}: given to {counts[degree] / total:.0%}, right in {counts[f'right at {degree}'] / counts[degree]:.0%}"
        for degree in Confidence
        if counts[degree]
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    main()
